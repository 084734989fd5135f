//! A key chord, parsed once so that the gate and the keyboard agree on what it is.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// One key and the modifiers held with it, written `cmd+shift+d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Keys {
    /// The modifiers.
    pub modifiers: Modifiers,
    /// The key.
    pub key: Key,
}

/// The modifier keys that are held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    /// The platform's command key: Command on macOS, Control on Linux.
    pub cmd: bool,
    /// Control.
    pub ctrl: bool,
    /// Option or Alt.
    pub alt: bool,
    /// Shift.
    pub shift: bool,
}

/// A key that is not a modifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are those on the keys")]
pub enum Key {
    /// A printable character; a letter is in lower case.
    Char(char),
    /// F1 to F20.
    Function(u8),
    Return,
    Tab,
    Space,
    Escape,
    Backspace,
    /// Forward delete.
    Delete,
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
    PageUp,
    PageDown,
}

/// Text that is not a key chord.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a key; write modifiers and one key, such as \"return\" or \"cmd+shift+t\"")]
pub struct KeysError(String);

/// Each key's names, the usual one first.
const NAMES: &[(Key, &[&str])] = &[
    (Key::Return, &["return", "enter", "kpenter", "↩", "⏎"]),
    (Key::Tab, &["tab", "⇥"]),
    (Key::Space, &["space", "spacebar"]),
    (Key::Escape, &["escape", "esc", "⎋"]),
    (Key::Backspace, &["backspace", "⌫"]),
    (Key::Delete, &["delete", "del", "forwarddelete", "⌦"]),
    (Key::Up, &["up", "arrowup", "uparrow", "↑"]),
    (Key::Down, &["down", "arrowdown", "downarrow", "↓"]),
    (Key::Left, &["left", "arrowleft", "leftarrow", "←"]),
    (Key::Right, &["right", "arrowright", "rightarrow", "→"]),
    (Key::Home, &["home"]),
    (Key::End, &["end"]),
    (Key::PageUp, &["pageup", "pgup"]),
    (Key::PageDown, &["pagedown", "pgdn"]),
    (Key::Char('+'), &["plus"]),
    (Key::Char('-'), &["minus"]),
    (Key::Char('='), &["equal", "equals"]),
    (Key::Char(','), &["comma"]),
    (Key::Char('.'), &["period"]),
    (Key::Char('/'), &["slash"]),
    (Key::Char('\\'), &["backslash"]),
    (Key::Char('`'), &["grave", "backtick"]),
];

impl Keys {
    /// A key with no modifiers.
    pub fn plain(key: Key) -> Self {
        Self {
            modifiers: Modifiers::default(),
            key,
        }
    }

    /// The character that the chord types, if it types one.
    pub(crate) fn character(self) -> Option<char> {
        let Modifiers {
            cmd,
            ctrl,
            alt,
            shift,
        } = self.modifiers;
        match self.key {
            _ if cmd || ctrl || alt => None,
            Key::Char(letter) if shift => {
                letter.is_alphabetic().then(|| letter.to_ascii_uppercase())
            }
            Key::Char(character) => Some(character),
            Key::Space => Some(' '),
            _ => None,
        }
    }

    /// The chord as shortcut tables write it: Control is the command key on Linux, and Mac users
    /// call Backspace "delete".
    pub(crate) fn portable(mut self) -> Self {
        if self.modifiers.ctrl && !self.modifiers.cmd {
            (self.modifiers.cmd, self.modifiers.ctrl) = (true, false);
        }
        if self.key == Key::Delete {
            self.key = Key::Backspace;
        }
        self
    }
}

impl Key {
    fn named(name: &str) -> Option<Self> {
        let joined = name.replace(['_', '-', ' '], "");
        if let Some((key, _)) = NAMES
            .iter()
            .find(|(_, names)| names.contains(&joined.as_str()))
        {
            return Some(*key);
        }
        let mut chars = name.chars();
        match (chars.next()?, chars.as_str()) {
            (only, "") if !only.is_control() => Some(Self::Char(only)),
            ('f', number) => number
                .parse()
                .ok()
                .filter(|n| (1..=20).contains(n))
                .map(Self::Function),
            _ => None,
        }
    }
}

impl FromStr for Keys {
    type Err = KeysError;

    fn from_str(text: &str) -> Result<Self, KeysError> {
        let error = || KeysError(text.chars().take(40).collect());
        let lower = text.trim().to_lowercase();
        let mut rest = lower.as_str();
        let mut modifiers = Modifiers::default();
        let mut function = false;
        while let Some((name, after)) = rest.split_once(['+', '-']) {
            match name.trim() {
                "cmd" | "command" | "meta" | "super" | "win" | "⌘" => modifiers.cmd = true,
                "ctrl" | "control" | "⌃" => modifiers.ctrl = true,
                "alt" | "option" | "opt" | "⌥" => modifiers.alt = true,
                "shift" | "⇧" => modifiers.shift = true,
                "fn" => function = true,
                _ => break,
            }
            rest = after.trim();
        }
        let key = match (function, Key::named(rest).ok_or_else(error)?) {
            (true, Key::Backspace) => Key::Delete,
            (true, Key::Up) => Key::PageUp,
            (true, Key::Down) => Key::PageDown,
            (true, Key::Left) => Key::Home,
            (true, Key::Right) => Key::End,
            (true, Key::Char(_)) => return Err(error()),
            (_, key) => key,
        };
        Ok(Self { modifiers, key })
    }
}

impl fmt::Display for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Modifiers {
            cmd,
            ctrl,
            alt,
            shift,
        } = self.modifiers;
        for (held, name) in [
            (cmd, "cmd+"),
            (ctrl, "ctrl+"),
            (alt, "alt+"),
            (shift, "shift+"),
        ] {
            if held {
                f.write_str(name)?;
            }
        }
        match self.key {
            Key::Char(character) => write!(f, "{character}"),
            Key::Function(number) => write!(f, "f{number}"),
            named => {
                let names = NAMES.iter().find(|(key, _)| *key == named);
                f.write_str(
                    names
                        .and_then(|(_, names)| names.first())
                        .ok_or(fmt::Error)?,
                )
            }
        }
    }
}

impl TryFrom<String> for Keys {
    type Error = KeysError;

    fn try_from(text: String) -> Result<Self, KeysError> {
        text.parse()
    }
}

impl From<Keys> for String {
    fn from(keys: Keys) -> Self {
        keys.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_chord_has_one_form() {
        for (written, usual) in [
            ("Shift + Command + D", "cmd+shift+d"),
            ("Enter", "return"),
            ("ctrl-c", "ctrl+c"),
            ("cmd++", "cmd++"),
            ("cmd+-", "cmd+-"),
            ("cmd+plus", "cmd++"),
            ("Page_Down", "pagedown"),
            ("page-up", "pageup"),
            ("fn+backspace", "delete"),
            ("option+F4", "alt+f4"),
            ("f", "f"),
        ] {
            let keys: Keys = written.parse().unwrap();
            assert_eq!(keys.to_string(), usual);
            assert_eq!(usual.parse(), Ok(keys));
        }
    }

    #[test]
    fn anything_but_one_chord_is_refused() {
        for text in [
            "",
            "cmd",
            "cmd+",
            "a+b",
            "cmd+a backspace",
            "f99",
            "hyper+x",
            "\u{3}",
        ] {
            assert!(text.parse::<Keys>().is_err(), "{text:?}");
        }
    }
}
