//! Input to a terminal, which is a shell command once Return follows it.

use std::sync::LazyLock;

use regex::Regex;

use super::Reader;
use crate::apps::{APPS, Kind};
use crate::text::words;
use crate::vocabulary::List;
use crate::{Key, Keys, Role};

/// The stock prompts of bash, zsh and fish. A prompt that doesn't fit stays on the line, which
/// then reads as an unknown program, so the error is always towards asking.
static PROMPT: LazyLock<Regex> = LazyLock::new(|| {
    let name = "[A-Za-z0-9_.-]+";
    let folder = "[^ ;&|<>`$#%]*";
    let marked = format!(
        r"\[{name}@{name} {folder}\]|{name}@{name}(?:[: ]{folder})?(?: \({folder}\))? ?|{name}:{folder} {name}|(?:ba|z)?sh-[0-9.]+|~{folder} ?"
    );
    crate::expression(&format!(
        r"^(?:\({name}\) )?(?:(?:{marked})[$%#❯]|{name}@{name} {folder}>|[$%#❯]|➜ +{folder}(?: git:\({folder}\))?(?: ✗)?)(?: +|$)"
    ))
});

impl Reader<'_> {
    pub(super) fn is_in_terminal(&self) -> bool {
        let is_terminal_app = self.is_in(&[Kind::Terminal]);
        match &self.context.focused {
            Some(focused) if focused.role == Role::Terminal => true,
            // Editors and web shells expose their terminals as text fields.
            Some(focused) if matches!(focused.role, Role::TextArea | Role::TextField) => {
                let is_named_so = words(&focused.label)
                    .first()
                    .is_some_and(|word| word == "terminal");
                (is_terminal_app && !List::SearchBox.has(&focused.label))
                    || (is_named_so
                        && (self.is_in(&[Kind::Code]) || focused.role == Role::TextArea))
            }
            Some(focused) if !matches!(focused.role, Role::Other | Role::Document | Role::Text) => {
                false
            }
            _ => is_terminal_app && self.dialog().is_none(),
        }
    }

    /// What is on the line before the new input: as the screen shows it, and as the agent typed
    /// it. Empty if neither is known.
    fn lines_so_far(&self) -> Vec<String> {
        let screen = self
            .context
            .focused
            .as_ref()
            .map_or("", |focused| &focused.value);
        let shown = screen
            .trim_end_matches(['\n', '\r'])
            .rsplit('\n')
            .next()
            .filter(|line| !line.trim().is_empty());
        let typed = self.facts.typed.as_str();
        let is_lost = typed.contains(char::REPLACEMENT_CHARACTER);
        match shown.map(|line| PROMPT.replace(line, "").into_owned()) {
            // The screen may lag behind the keys, hide them, or give only the end of a wrapped line.
            Some(shown) if !shown.contains(typed.trim()) && !is_lost => {
                vec![shown, typed.to_owned()]
            }
            // The screen drops the space that ends a line, and a space changes what follows.
            Some(shown) if typed.ends_with(' ') && !shown.ends_with(' ') => vec![shown + " "],
            Some(shown) => vec![shown],
            None => Vec::from_iter((!typed.is_empty()).then(|| typed.to_owned())),
        }
    }

    pub(super) fn terminal_text(&mut self, text: &str) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if text.contains(|c: char| c.is_control() && !"\n\t".contains(c)) {
            self.unknown("The text holds control characters, which a terminal acts on.");
        }
        let Some((entered, _)) = text.rsplit_once('\n') else {
            return;
        };
        let mut lines = self.lines_so_far();
        if lines.is_empty() {
            if entered
                .split('\n')
                .next()
                .is_some_and(|first| first.trim().is_empty())
            {
                self.unknown("I couldn't read what is already on the terminal's line.");
            }
            lines.push(String::new());
        }
        for line in lines {
            let command = format!("{line}{entered}");
            if command.contains(['\t', char::REPLACEMENT_CHARACTER]) {
                self.unknown("The line was completed or edited in a way that I couldn't follow.");
            }
            let is_plain = |after: &str| after.starts_with([' ', '=', '"', '\'']);
            if command.starts_with('^') || !command.split('!').skip(1).all(is_plain) {
                self.unknown("The shell may replace part of this with an earlier command.");
            }
            self.run(&command, None);
        }
    }

    pub(super) fn terminal_key(&mut self, keys: Keys) {
        let control = keys.modifiers.ctrl || keys.modifiers.cmd;
        match keys.key {
            Key::Return => self.terminal_text("\n"),
            // A terminal takes each of these as Return.
            Key::Char('m' | 'j' | 'o') if control && !keys.modifiers.shift => {
                self.terminal_text("\n")
            }
            _ => {
                let shortcut = APPS.shortcut(keys.portable(), &[Kind::Terminal], true);
                if let Some(effect) = shortcut.and_then(|shortcut| shortcut.effect) {
                    self.effect(effect, None);
                }
            }
        }
    }
}
