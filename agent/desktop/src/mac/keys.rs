//! Which key code and flags give a chord or a character, on a layout such as Dvorak or Cyrillic.

use hushgate_policy::{Key, Keys};

/// The keys of the main block. The keypad repeats some of their characters, but not as shortcuts.
const MAIN_KEYS: [std::ops::RangeInclusive<u16>; 2] = [0x00..=0x32, 0x5d..=0x5e];
/// The codes of F1 to F20.
const FUNCTION_KEYS: [u16; 20] = [
    0x7a, 0x78, 0x63, 0x76, 0x60, 0x61, 0x62, 0x64, 0x65, 0x6d, 0x67, 0x6f, 0x69, 0x6b, 0x71, 0x6a,
    0x40, 0x4f, 0x50, 0x5a,
];

/// The bits of `CGEventFlags`.
const SHIFT: u64 = 1 << 17;
const CONTROL: u64 = 1 << 18;
const OPTION: u64 = 1 << 19;
const COMMAND: u64 = 1 << 20;
const KEYPAD: u64 = 1 << 21;
const FUNCTION: u64 = 1 << 23;

/// A key, with the flags that go with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stroke {
    pub code: u16,
    pub flags: u64,
}

/// What a key code gives, while Command and Shift are or are not held.
pub(crate) type Layout<'a> = &'a dyn Fn(u16, bool, bool) -> Option<char>;

/// Some layouts change while Command is held.
pub(crate) fn character(layout: Layout<'_>, wanted: char, command: bool) -> Option<Stroke> {
    [false, true].into_iter().find_map(|shift| {
        let code = MAIN_KEYS
            .into_iter()
            .flatten()
            .find(|code| layout(*code, command, shift) == Some(wanted))?;
        Some(Stroke {
            code,
            flags: if shift { SHIFT } else { 0 },
        })
    })
}

/// `None` if the layout has no such key. A guess would be another shortcut than the one approved.
pub(crate) fn chord(layout: Layout<'_>, keys: Keys) -> Option<Stroke> {
    let held = keys.modifiers;
    // A keyboard sends these keys with these flags, and the system's shortcuts expect them.
    let mut flags = match keys.key {
        Key::Left | Key::Right | Key::Down | Key::Up => FUNCTION | KEYPAD,
        Key::Function(_) | Key::Home | Key::End | Key::PageUp | Key::PageDown | Key::Delete => {
            FUNCTION
        }
        _ => 0,
    };
    for (is_held, flag) in [
        (held.cmd, COMMAND),
        (held.ctrl, CONTROL),
        (held.alt, OPTION),
        (held.shift, SHIFT),
    ] {
        flags |= if is_held { flag } else { 0 };
    }
    let code = match keys.key {
        Key::Char(wanted) => {
            // Layouts without Latin letters give them to Control as they do to Command.
            let as_command = || held.ctrl.then(|| character(layout, wanted, true))?;
            let stroke = character(layout, wanted, held.cmd).or_else(as_command)?;
            flags |= stroke.flags;
            stroke.code
        }
        Key::Function(number) => *FUNCTION_KEYS.get(usize::from(number).checked_sub(1)?)?,
        Key::Return => 0x24,
        Key::Tab => 0x30,
        Key::Space => 0x31,
        Key::Backspace => 0x33,
        Key::Escape => 0x35,
        Key::Home => 0x73,
        Key::PageUp => 0x74,
        Key::Delete => 0x75,
        Key::End => 0x77,
        Key::PageDown => 0x79,
        Key::Left => 0x7b,
        Key::Right => 0x7c,
        Key::Down => 0x7d,
        Key::Up => 0x7e,
    };
    Some(Stroke { code, flags })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortcut_follows_the_layout_and_is_never_guessed() {
        // The key that is V on a US keyboard, and the one that is V on Dvorak.
        let (us_v, dvorak_v) = (0x09, 0x2f);
        let dvorak = |code, _, shift| (code == dvorak_v).then_some(if shift { 'V' } else { 'v' });
        let russian = |code, command, _| (code == us_v).then_some(if command { 'v' } else { 'м' });
        let press = |layout: Layout<'_>, keys: &str| {
            chord(layout, keys.parse().unwrap()).map(|it| (it.code, it.flags))
        };
        assert_eq!(press(&dvorak, "cmd+v"), Some((dvorak_v, COMMAND)));
        assert_eq!(press(&russian, "cmd+v"), Some((us_v, COMMAND)));
        assert_eq!(press(&russian, "ctrl+v"), Some((us_v, CONTROL)));
        assert_eq!(press(&russian, "v"), None);
        assert_eq!(press(&dvorak, "cmd+a"), None);
        assert_eq!(
            press(&dvorak, "shift+left"),
            Some((0x7b, SHIFT | FUNCTION | KEYPAD))
        );
        assert_eq!(
            character(&dvorak, 'V', false),
            Some(Stroke {
                code: dvorak_v,
                flags: SHIFT
            })
        );
    }
}
