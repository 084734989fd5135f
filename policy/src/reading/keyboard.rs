//! Keys and typed text, by the app and by what has the focus.

use std::collections::BTreeSet;

use super::{LONGEST_TEXT, Reader, parse_address};
use crate::apps::{APPS, Kind};
use crate::reading::guard::Bar;
use crate::text::quoted;
use crate::vocabulary::List;
use crate::{Action, Effect, Focused, Key, Keys, Modifiers, Role};

const LINE_BREAKS: [char; 2] = ['\n', '\r'];

/// Apps in which keys go into a document unless something else has the focus.
const WRITING: &[Kind] = &[Kind::Editor, Kind::Sheet, Kind::Code];

impl<'a> Reader<'a> {
    fn focus(&self) -> Option<&'a Focused> {
        self.context.focused.as_ref()
    }

    fn role(&self) -> Role {
        self.focus().map_or(Role::Other, |focused| focused.role)
    }

    fn focus_is(&self, list: List) -> bool {
        self.focus()
            .is_some_and(|focused| list.occurs_in(&focused.label))
    }

    pub(super) fn is_searching(&self) -> bool {
        let is_one_line = matches!(self.role(), Role::TextField | Role::ComboBox)
            || (self.role() == Role::TextArea && self.is_in(&[Kind::Launcher, Kind::Search]));
        self.role() == Role::SearchField
            || (is_one_line && (self.focus_is(List::SearchBox) || self.is_in_address_bar()))
    }

    fn is_in_address_bar(&self) -> bool {
        self.is_on_web() && self.role() != Role::TextArea && self.focus_is(List::AddressBar)
    }

    /// Whether plain keys only edit text.
    fn is_in_text(&self) -> bool {
        let in_document =
            matches!(self.role(), Role::Other | Role::Document) && self.dialog().is_none();
        self.role().takes_text()
            || (in_document && self.is_in(WRITING) && !self.is_in(&[Kind::Library]))
    }

    pub(super) fn type_text(&mut self, text: &str) {
        let is_secret = self.role() == Role::SecureField
            || self.facts.values.iter().any(|value| value.kind == "SECRET");
        let shown = if is_secret {
            "a secret".to_owned()
        } else {
            quoted(text)
        };
        let field = self.focus().filter(|focused| !focused.label.is_empty());
        let field = field
            .map(|focused| format!(" into {}", quoted(&focused.label)))
            .unwrap_or_default();
        let then = if text.ends_with(LINE_BREAKS) {
            " and press Return"
        } else {
            ""
        };
        self.reading.means = format!("type {shown}{field}{}{then}", self.whereabouts());
        if self.role() != Role::SecureField {
            self.detail("Typed", text);
        }
        self.enter_text(text);
    }

    pub(super) fn paste(&mut self) {
        match &self.facts.clipboard {
            Some(text) if text.len() > LONGEST_TEXT => self.bar(Bar::TooLarge),
            Some(text) if self.is_in_terminal() || self.role().takes_text() => {
                self.enter_text(text);
                if self.has_effects() {
                    self.detail("Clipboard", text);
                }
            }
            None if self.is_in_terminal() => {
                self.unknown("I couldn't read the clipboard, which would go into a terminal.")
            }
            _ => {}
        }
    }

    fn enter_text(&mut self, text: &str) {
        if self.is_in_terminal() {
            return self.terminal_text(text);
        }
        if text.contains(|c: char| c.is_control() && !"\n\r\t".contains(c)) {
            self.unknown("The text holds control characters, which may act as shortcuts.");
        }
        let only_indents = |line: &str| {
            !line.contains('\t') || (!line.trim().is_empty() && !line.trim_start().contains('\t'))
        };
        let is_pasted_code = self.role() == Role::TextArea
            && self.context.takes_as_paste(text)
            && text.split(LINE_BREAKS).all(only_indents);
        let keeps_tabs = is_pasted_code
            || self.is_in(&[Kind::Sheet])
            || (self.role() != Role::TextField && self.is_in_text() && self.is_in(WRITING));
        let (here, elsewhere) = text
            .split_once('\t')
            .filter(|_| !keeps_tabs)
            .unwrap_or((text, ""));
        let line = here.split(LINE_BREAKS).next().unwrap_or_default();
        // "Go to Folder" and file dialogs take a path.
        if self.role() != Role::TextArea && line.starts_with(['/', '~']) {
            self.guard_text(line);
        }
        if !self.is_in_text() {
            for character in here
                .chars()
                .filter(|c| !c.is_control())
                .collect::<BTreeSet<_>>()
            {
                self.plain_key(if character == ' ' {
                    Key::Space
                } else {
                    Key::Char(character.to_ascii_lowercase())
                });
            }
        }
        if here.contains(LINE_BREAKS) {
            self.enter(Modifiers::default(), line);
            let keeps_focus = self.role() == Role::TextArea
                || self.is_in(WRITING)
                || self.is_in(&[Kind::Library]);
            if !keeps_focus
                && here.matches('\n').count().max(here.matches('\r').count()) > 1
                && !self.has_effects()
            {
                self.unknown(
                    "The text goes on after Return, and I can't tell where the rest would land.",
                );
            }
        }
        // In a mail's header, one Tab only leads to the next field.
        let stays_in_fields = self.is_in(&[Kind::Mail])
            && self.role() == Role::TextField
            && !elsewhere.contains('\t');
        if elsewhere.contains(['\n', '\r', ' ']) && !stays_in_fields {
            if self.takes_payment() {
                self.effect(Effect::Pay, None);
            } else if self.is_chatting() {
                self.effect(Effect::Send, None);
            }
            self.unknown("Tab moves the focus, so a later Return or space may press a control that I can't see.");
        }
    }

    pub(super) fn key(&mut self, keys: Keys) {
        self.reading.means = format!("press {keys}{}", self.whereabouts());
        let portable = keys.portable();
        let Modifiers { cmd, alt, .. } = portable.modifiers;
        if cmd && portable.key == Key::Char('v') && !(alt && self.is_in(&[Kind::Files])) {
            return self.paste();
        }
        if self.is_in_terminal() {
            return self.terminal_key(keys);
        }
        let is_dont_save = cmd && matches!(portable.key, Key::Char('d') | Key::Backspace);
        if is_dont_save
            && self
                .dialog()
                .is_some_and(|dialog| self.proposal(dialog).offers_to_save)
        {
            return self.effect(Effect::Discard, None);
        }
        // A page may take the keys before the browser's menu does, and text takes plain ones.
        let is_typing = self.is_in_text() && !cmd && !matches!(portable.key, Key::Function(_));
        if let Some(item) = self.context.menu_item.as_deref().filter(|_| !is_typing) {
            self.note(format!("It is the shortcut for {}.", quoted(item)));
            self.press(Role::MenuItem, item);
            if !self.is_on_web() && self.dialog().is_none() && portable.key != Key::Return {
                return;
            }
        }
        if self.shortcut(portable) {
            return;
        }
        match (portable.key, self.dialog()) {
            (Key::Return, _) => self.enter(portable.modifiers, ""),
            (Key::Backspace, _) => self.erase(),
            (Key::Down | Key::Char('o'), _) if cmd && self.is_in(&[Kind::Files]) => {
                self.open_selection()
            }
            // These move a radio button's or a slider's value.
            (Key::Up | Key::Down | Key::Left | Key::Right, _)
                if matches!(self.role(), Role::Radio | Role::Slider) =>
            {
                self.press_focus()
            }
            (
                Key::Up
                | Key::Down
                | Key::Left
                | Key::Right
                | Key::Home
                | Key::End
                | Key::PageUp
                | Key::PageDown
                | Key::Tab
                | Key::Escape,
                _,
            ) => {}
            (Key::Space | Key::Char(_), _) if !cmd && !alt => self.plain_key(portable.key),
            (Key::Char(digit), _) if digit.is_ascii_digit() => {}
            // In a dialog, a letter with a modifier may press the button that starts with it.
            (Key::Char(letter), Some(dialog))
                if letter.is_alphabetic() && (alt || "dr".contains(letter)) =>
            {
                self.agree_to(dialog)
            }
            _ if APPS.harmless_keys.contains(&portable) => {}
            _ => self.unknown(format!("I don't know what {keys} does here.")),
        }
    }

    /// Returns whether the tables know the keys in this app.
    fn shortcut(&mut self, keys: Keys) -> bool {
        let shortcut = APPS.shortcut(keys, &self.kinds, self.is_in_text());
        if let Some(effect) = shortcut.and_then(|shortcut| shortcut.effect) {
            self.effect(effect, None);
        }
        shortcut.is_some()
    }

    fn plain_key(&mut self, key: Key) {
        if self.is_in_text() || self.shortcut(Keys::plain(key)) {
            return;
        }
        match (key, self.dialog()) {
            (Key::Space, _) if self.is_on_control() => self.press_focus(),
            // Space presses the focused button, and a letter may be a button's mnemonic.
            (Key::Space | Key::Char('y' | 'o' | 'd'), Some(dialog)) => self.agree_to(dialog),
            (Key::Char(letter), None)
                if letter.is_alphabetic()
                    && self.is_on_web()
                    && self.is_in(&[Kind::Mail, Kind::Library, Kind::Files])
                    && !APPS.harmless_letters.contains(letter) =>
            {
                self.unknown(format!("I don't know what {letter} does on this page."))
            }
            _ => {}
        }
    }

    fn is_on_control(&self) -> bool {
        matches!(
            self.role(),
            Role::Button
                | Role::MenuItem
                | Role::Link
                | Role::Switch
                | Role::Checkbox
                | Role::Radio
        )
    }

    fn press_focus(&mut self) {
        if let Some(focused) = self.focus() {
            self.note(format!("{} has the focus.", quoted(&focused.label)));
            self.press(focused.role, &focused.label);
        }
    }

    fn open_selection(&mut self) {
        if let Some(focused) = self.focus() {
            self.open_item(&focused.value);
            self.open_item(&focused.label);
        }
    }

    fn erase(&mut self) {
        let has_items = self.is_in(&[
            Kind::Mail,
            Kind::Files,
            Kind::Library,
            Kind::Passwords,
            Kind::Settings,
            Kind::Chat,
        ]);
        match self.role() {
            _ if self.is_in_text() => {}
            Role::List | Role::Row | Role::Image => self.effect(Effect::Delete, None),
            _ if has_items => self.effect(Effect::Delete, None),
            _ if self.is_in(&[Kind::Viewer, Kind::Launcher, Kind::Search]) => {}
            _ => self.unknown("I can't tell what is selected, and this key may delete it."),
        }
    }

    /// Return, after `typed` has gone into the focused element.
    fn enter(&mut self, modifiers: Modifiers, typed: &str) {
        let line = format!(
            "{}{typed}",
            self.focus().map_or("", |focused| &focused.value)
        );
        if self.is_on_control() && !modifiers.cmd {
            self.press_focus();
            // Outside a page, Return goes to a dialog's default button, wherever the focus is.
            let is_button = matches!(self.role(), Role::Button | Role::Link | Role::MenuItem);
            match self.dialog() {
                Some(dialog) if !(is_button && self.is_on_web()) => self.press_default(dialog),
                None if !is_button => self.submit_field(),
                _ => {}
            }
            return;
        }
        if self.is_searching() {
            // Typing may add to the address bar's text, or replace it.
            if !typed.is_empty() && typed != line {
                self.search(typed);
            }
            return if typed.is_empty() || typed == line {
                self.search(&line)
            } else {
                self.guard_text(&line)
            };
        }
        if self.focus_is(List::CommandBox) && self.role().takes_text() && !self.is_chatting() {
            self.guard_text(&line);
            return self.effect(Effect::Execute, None);
        }
        if let Some(dialog) = self.dialog().filter(|_| self.role() != Role::TextArea) {
            self.press_default(dialog);
            if !self.is_on_web() && self.role() != Role::SecureField && !modifiers.cmd {
                return;
            }
        }
        if let Some(label) = self.context.default_button.as_deref()
            && self.dialog().is_none()
            && self.role() != Role::TextArea
        {
            self.press_default_button(label);
        }
        match self.role() {
            Role::SecureField if self.takes_payment() => self.effect(Effect::Pay, None),
            Role::SecureField => self.effect(Effect::Account, None),
            _ if modifiers.cmd => self.submit(),
            Role::List | Role::Row | Role::Tab | Role::Menu | Role::Image => self.open_selection(),
            _ if (modifiers.shift || modifiers.alt)
                && (self.is_chatting() || self.role() == Role::TextArea) => {}
            Role::TextField | Role::ComboBox => self.submit_field(),
            _ => self.new_line(),
        }
    }

    /// A launcher runs its top hit, whatever that is.
    pub(super) fn launch(&mut self, action: &Action) {
        let Some(name) = self.context.to_launch(action) else {
            return;
        };
        if !self
            .context
            .launches_app
            .unwrap_or_else(|| APPS.lists(&name))
        {
            self.note("It runs what the launcher has found, which may be a script or a command.");
            self.effect(Effect::Execute, None);
        }
    }

    fn search(&mut self, query: &str) {
        let query = query.trim();
        let is_address = parse_address(query).is_some_and(|url| {
            APPS.schemes.effect_of(url.scheme()) == Some(Effect::Execute)
                || (!query.contains(' ')
                    && (query.contains("://") || (url.has_host() && query.contains(['.', ':']))))
        });
        if is_address {
            self.visit(query);
        }
    }

    fn is_chatting(&self) -> bool {
        let breaks_lines = self.is_in(&[Kind::Mail, Kind::Forum]);
        self.is_in(&[Kind::Chat]) || (self.focus_is(List::MessageBox) && !breaks_lines)
    }

    fn submit_field(&mut self) {
        let only_edits = self.is_in(WRITING)
            || self.is_in(&[Kind::Mail, Kind::Library])
            || self.focus_is(List::NamingBox);
        if self.is_chatting() {
            self.submit();
        } else if self.takes_payment() || (self.is_on_web() && self.focus_is(List::Payment)) {
            self.effect(Effect::Pay, None);
        } else if self.guards_security() {
            self.effect(Effect::Settings, None);
        } else if self.is_on_web() && !only_edits {
            self.note("Return submits the form.");
            self.effect(Effect::Send, None);
        }
    }

    fn submit(&mut self) {
        if self.takes_payment() {
            self.effect(Effect::Pay, None);
        }
        self.effect(Effect::Send, None);
    }

    fn new_line(&mut self) {
        let writes = self.is_in(WRITING)
            || self.is_in(&[
                Kind::Mail,
                Kind::Forum,
                Kind::Library,
                Kind::Files,
                Kind::Viewer,
            ]);
        if self.is_chatting() {
            self.effect(Effect::Send, None);
        } else if !(writes || (self.role() == Role::TextArea && self.focus_is(List::WritingBox))) {
            self.unknown("I can't tell whether Return sends or confirms something here.");
        }
    }
}
