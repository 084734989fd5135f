//! Clicks and drags, by the role and label of what they land on.

use super::dialog::without_names;
use super::label::Label;
use super::window::price_in;
use super::{Fact, Reader};
use crate::apps::{APPS, Kind};
use crate::reading::guard::Bar;
use crate::text::{caseless, quoted, words};
use crate::vocabulary::List;
use crate::{Button, Effect, Meaning, Role, Target};

/// Text read from pixels that is no longer than this may well be a button.
const BUTTON_WORDS: usize = 2;

fn named(target: Option<&Target>) -> String {
    match target {
        Some(target) if !target.label.trim().is_empty() => quoted(&target.label),
        Some(target) if target.role != Role::Other => {
            format!("an unlabelled {}", target.role.as_str().replace('_', " "))
        }
        _ => "something".to_owned(),
    }
}

impl Reader<'_> {
    pub(super) fn click(&mut self, target: Option<&Target>, button: Button, count: u8) {
        let verb = match (button, count) {
            (Button::Right, _) => "right-click",
            (Button::Middle, _) => "middle-click",
            (Button::Left, 2) => "double-click",
            (Button::Left, _) => "click",
        };
        self.reading.means = format!("{verb} {}{}", named(target), self.whereabouts());
        let Some(target) = target else {
            self.reading.label = Fact::unreadable();
            return self.unknown("I couldn't identify what is under the pointer.");
        };
        match button {
            // This opens a menu, unless one is open already.
            Button::Right if target.role != Role::MenuItem => {}
            Button::Middle if target.role == Role::Terminal || self.is_in(&[Kind::Terminal]) => {
                self.unknown("This pastes the selection, which I can't read, into a terminal.");
            }
            _ => {
                self.press(target.role, &target.label);
                if count > 1 && !target.role.takes_text() {
                    self.open_item(&target.label);
                }
            }
        }
    }

    /// Opens a file by its name in a list.
    pub(super) fn open_item(&mut self, name: &str) {
        let is_installed = name.trim().ends_with(".app") && self.is_about(List::Applications);
        if let Some(effect) = APPS
            .files
            .opening(name)
            .filter(|_| !is_installed && !self.is_in(&[Kind::Code]))
        {
            self.effect(effect, Some(name));
        }
    }

    /// Activates a control, by pointer or by key.
    pub(super) fn press(&mut self, role: Role, text: &str) {
        let mut label = Label::new(text);
        label.meaning = self.meaning_of(text);
        self.reading.label =
            Fact::needed([Some(text.to_owned()).filter(|text| !text.trim().is_empty())]);
        match role {
            Role::Button | Role::MenuItem => self.command(text, &label),
            Role::Switch | Role::Checkbox | Role::Radio | Role::Slider => {
                self.toggle(role, text, &label)
            }
            Role::Link if self.submits(&label).is_some() => self.command(text, &label),
            Role::Link
                if self.dialog().is_some()
                    && (label.is(List::Affirms) || label.is(List::Advances)) =>
            {
                self.command(text, &label)
            }
            Role::Link if self.is_in(&[Kind::Search]) => {}
            Role::Link if text.trim().is_empty() => {
                self.unknown("The link has no label that I can read.")
            }
            Role::Link => self.effects(label.as_link(), text),
            Role::Row
                if !self.is_in(&[
                    Kind::Mail,
                    Kind::Editor,
                    Kind::Files,
                    Kind::Chat,
                    Kind::Library,
                ]) =>
            {
                self.effects(label.as_row(), text)
            }
            Role::Text | Role::Image | Role::Other
                if label.length() <= BUTTON_WORDS && !APPS.files.is_document(text) =>
            {
                self.command(text, &label);
            }
            Role::Text | Role::Image | Role::Other => self.effects(label.as_link(), text),
            _ => {}
        }
    }

    fn effects(&mut self, mut effects: Vec<Effect>, label: &str) {
        if effects.contains(&Effect::Send) && self.takes_payment() {
            effects.push(Effect::Pay);
        }
        for effect in effects {
            match effect {
                Effect::Unknown => self.unknown("I can't tell what this control does."),
                Effect::Pay => self.effect(effect, Some(label)),
                _ => self.effect(effect, None),
            }
        }
    }

    fn command(&mut self, text: &str, label: &Label) {
        if label.is(List::Paste) {
            return self.paste();
        }
        if label.is(List::Clears)
            && self.dialog().is_none()
            && (self.is_in(&[Kind::Viewer]) || self.is_searching())
        {
            return;
        }
        let mut effects = label.as_command();
        if price_in(text).is_some() && !label.is_harmless() {
            effects.push(Effect::Pay);
        }
        effects.extend(self.submits(label));
        if self.is_in(&[Kind::Passwords]) && List::Exports.occurs_in(text) {
            effects.push(Effect::Disclose);
        }
        if let Some(dialog) = self.dialog() {
            let is_an_answer = [
                List::Affirms,
                List::Advances,
                List::Declines,
                List::Negative,
            ]
            .into_iter()
            .any(|it| label.is(it));
            // A dialog that proposes nothing doesn't vouch for a button that may act.
            if effects.is_empty()
                && self.answer(dialog, label)
                && (is_an_answer || self.has_effects() || label.meant_effect().is_none())
            {
                return;
            }
            // "Upgrade" under "You will be charged $9" is a payment, whatever else it is.
            let undoes = effects
                .iter()
                .any(|effect| matches!(effect, Effect::Delete | Effect::Discard | Effect::Account));
            if !effects.is_empty()
                && !undoes
                && self.proposal(dialog).effects.contains(&Effect::Pay)
            {
                effects.push(Effect::Pay);
            }
        }
        if effects.is_empty() {
            effects.extend(self.meaning_here(text, label));
        }
        if let Some(meant) = label.meant_effect().filter(|it| *it != Effect::Unknown)
            && effects.iter().all(|it| *it == Effect::Unknown)
        {
            effects = vec![meant];
        }
        self.effects(effects, text);
    }

    /// What a button that only says "go on" does with the fields above it.
    fn submits(&self, label: &Label) -> Option<Effect> {
        if !label.is(List::Affirms) && !label.is(List::Advances) {
            return None;
        }
        let forms = [
            (List::Card, Effect::Pay),
            (List::NewPassword, Effect::Account),
        ];
        let is_there = |list: List| {
            self.context
                .fields
                .iter()
                .any(|it| list.occurs_in(&it.label))
        };
        forms
            .into_iter()
            .find(|(list, _)| is_there(*list))
            .map(|(_, effect)| effect)
    }

    /// The effect of a label that names none, which then depends on where it is.
    fn meaning_here(&self, text: &str, label: &Label) -> Option<Effect> {
        let affirms = label.is(List::Affirms);
        let has_draft = self.context.focused.as_ref().is_some_and(|focused| {
            focused.role == Role::TextArea && !focused.value.trim().is_empty()
        });
        if affirms && self.takes_payment() {
            Some(Effect::Pay)
        } else if (affirms || label.is(List::Advances)) && self.guards_security() {
            Some(Effect::Settings)
        } else if label.is(List::Answers) && has_draft && !self.is_in(&[Kind::Mail]) {
            Some(Effect::Send)
        } else if label.words().is_empty() {
            (!is_harmless_symbol(text)).then_some(Effect::Unknown)
        } else {
            let is_known = match label.meaning {
                Some(_) => label.meant_effect().is_none(),
                None => {
                    Label::new(&without_names(text)).is_familiar()
                        || [List::Declines, List::Negative, List::Advances, List::Titles]
                            .into_iter()
                            .any(|list| label.is(list))
                }
            };
            // An app's dots promise a dialog, which is judged in its turn. A page's promise nothing.
            let opens_dialog = ["…", "..."]
                .iter()
                .any(|dots| text.trim_end().ends_with(dots));
            let is_known = is_known
                || (opens_dialog && !self.is_on_web() && label.meaning == Some(Meaning::Unsure));
            (affirms || !(is_known || self.is_in(&[Kind::Viewer]))).then_some(Effect::Unknown)
        }
    }

    fn toggle(&mut self, role: Role, text: &str, label: &Label) {
        // A tick in a list of tasks or mails only marks the item, whatever the item says.
        if role != Role::Switch
            && self.is_in(&[Kind::Editor, Kind::Library, Kind::Mail])
            && !self.is_about(List::Security)
        {
            return;
        }
        let is_cosmetic = List::Cosmetic.occurs_in(text);
        let in_system_settings = self.is_in(&[Kind::Settings]) && !self.is_about(List::Cosmetic);
        // A switch acts at once, where a check box waits for its form's button.
        let acts = role == Role::Switch && !label.as_command().is_empty();
        let is_masked_view =
            role == Role::Checkbox && label.as_command().contains(&Effect::Disclose);
        if is_masked_view {
            self.effect(Effect::Disclose, None);
        } else if List::Security.occurs_in(text)
            || (!is_cosmetic && (acts || in_system_settings || self.guards_security()))
        {
            self.effect(Effect::Settings, None);
        } else if role == Role::Switch
            && !is_cosmetic
            && !self.is_about(List::Cosmetic)
            && (label.words().is_empty()
                || label
                    .meaning
                    .map_or(!label.is_familiar(), |_| label.meant_effect().is_some()))
        {
            self.unknown("I can't tell what this switch does.");
        }
    }

    pub(super) fn drag(&mut self, target: Option<&Target>, to: Option<&Target>) {
        self.reading.means = format!(
            "drag {} to {}{}",
            named(target),
            named(to),
            self.whereabouts()
        );
        let item = target
            .map(|target| target.label.as_str())
            .filter(|label| !label.is_empty());
        match (target, to) {
            (_, None) => self.unknown("I couldn't identify where it would be dropped."),
            (_, Some(to)) if List::Trash.occurs_in(&to.label) => self.effect(Effect::Delete, item),
            (_, Some(to)) if List::Shared.occurs_in(&to.label) => self.effect(Effect::Share, item),
            (_, Some(to)) if List::Applications.has(&to.label) => {
                self.effect(Effect::Install, item)
            }
            (None, _) => self.unknown("I couldn't identify what would be dragged."),
            // A drag that ends on the control where it began is a click, and one on a switch flips it.
            (Some(target), Some(to))
                if target == to || matches!(target.role, Role::Switch | Role::Slider) =>
            {
                self.press(target.role, &target.label);
                if target.role == Role::Slider {
                    self.effects(Label::new(&target.label).as_command(), &target.label);
                }
            }
            (_, Some(to)) if to.role == Role::MenuItem => self.press(to.role, &to.label),
            (_, Some(to)) if to.role == Role::Button => {
                self.effects(Label::new(&to.label).as_link(), &to.label)
            }
            (Some(target), Some(_))
                if self.is_in(&[Kind::Chat]) && APPS.files.is_document(&target.label) =>
            {
                self.effect(Effect::Send, None)
            }
            _ => {}
        }
    }

    pub(super) fn open_app(&mut self, name: &str) {
        self.reading.means = format!("open {}", quoted(name));
        let bare = name.trim().trim_end_matches(".app");
        self.reading.app = Fact::of([caseless(bare)]);
        self.guard_text(name);
        let said = words(bare);
        if said == ["hushgate"] {
            self.bar(Bar::OwnWindow);
        }
        if let Some(effect) = APPS.files.opening(bare) {
            self.effect(effect, None);
        } else if bare.contains(['/', ';', '|', '`', '$', '\n']) || bare.starts_with('-') {
            self.effect(Effect::Execute, None);
        } else if said
            .iter()
            .any(|word| word.starts_with("install") || word.starts_with("uninstall"))
        {
            self.effect(Effect::Install, None);
        }
    }
}

/// Arrows, menus and a calculator's keys. A cross or a bin may well delete.
fn is_harmless_symbol(text: &str) -> bool {
    let text = text.trim();
    !text.is_empty()
        && text
            .chars()
            .all(|c| "+=÷*/%.,<>‹›«»←→↑↓▲▼◀▶⏸☰⋮⋯…?★☆🔍⚙\u{fe0f}".contains(c))
}
