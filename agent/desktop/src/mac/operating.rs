//! What only input needs to know of an app: what is under a point, where its caret is, and what its shortcuts do.

use std::ops::Range;

use hushgate_policy::{Key, Keys, Modifiers};

use super::ax::{Ax, Value};
use super::node::Handle;
use crate::platform::{LONGEST_EDITED, Shortcut};
use crate::{Point, Result};

/// Menus such as History have no end. They are read breadth first, so shortcuts come early.
const MOST_ITEMS: usize = 1500;

impl<E: Ax> Handle<E> {
    /// The element at a point and its ancestors, if it is under this one.
    pub(crate) fn hit(&self, point: Point) -> Result<Vec<Self>> {
        let mut chain = Vec::new();
        for element in self.app.element.at(point)?.into_iter().flat_map(E::lineage) {
            chain.push(self.at(element));
            if chain.last() == Some(self) {
                return Ok(chain);
            }
        }
        Ok(Vec::new())
    }

    /// AX counts in UTF-16, and everyone else here in characters.
    pub(crate) fn caret(&self) -> Result<Option<(String, Range<usize>)>> {
        let Some([Value::Text(text), Value::Range(start, length)]) =
            self.element.get_all(["AXValue", "AXSelectedTextRange"])?
        else {
            return Ok(None);
        };
        let characters = |units| char::decode_utf16(text.encode_utf16().take(units)).count();
        let range = characters(start)..characters(start.saturating_add(length));
        Ok((text.len() <= LONGEST_EDITED).then_some((text, range)))
    }

    pub(crate) fn select(&self, range: Range<usize>) -> Result<()> {
        let text = self.element.get("AXValue")?.text();
        let [start, end] = [range.start, range.end]
            .map(|at| text.chars().take(at).map(char::len_utf16).sum::<usize>());
        self.element.set(
            "AXSelectedTextRange",
            &Value::Range(start, end.saturating_sub(start)),
        );
        Ok(())
    }

    pub(crate) fn shortcuts(&self) -> Result<Vec<Shortcut>> {
        shortcuts(&self.app.element)
    }
}

fn shortcuts(app: &impl Ax) -> Result<Vec<Shortcut>> {
    let mut waiting = std::collections::VecDeque::from_iter(app.get("AXMenuBar")?.element());
    let mut shortcuts = Vec::new();
    for _ in 0..MOST_ITEMS {
        let Some(element) = waiting.pop_front() else {
            break;
        };
        let names = [
            "AXChildren",
            "AXTitle",
            "AXMenuItemCmdChar",
            "AXMenuItemCmdModifiers",
            "AXEnabled",
        ];
        let Some([children, title, character, modifiers, enabled]) = element.get_all(names)? else {
            continue;
        };
        waiting.extend(children.elements());
        if let Some((key, mask)) = menu_key(&character.text()).zip(modifiers.number()) {
            // Command is held unless the fourth bit says that it is not.
            let has = |bit: u32| mask as u32 & bit != 0;
            let modifiers = Modifiers {
                shift: has(1),
                alt: has(2),
                ctrl: has(4),
                cmd: !has(8),
            };
            shortcuts.push(Shortcut {
                keys: Keys { modifiers, key },
                label: title.text(),
                disabled: !enabled.is_true(),
            });
        }
    }
    Ok(shortcuts)
}

fn menu_key(character: &str) -> Option<Key> {
    Some(match character.chars().next()? {
        '\u{8}' | '\u{7f}' => Key::Backspace,
        '\r' => Key::Return,
        ' ' => Key::Space,
        function @ '\u{f704}'..='\u{f717}' => Key::Function((function as u32 - 0xf703) as u8),
        other => Key::Char(other.to_lowercase().next()?),
    })
}
