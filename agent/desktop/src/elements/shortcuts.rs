//! Which menu item a chord chooses.

use hushgate_policy::{Key, Keys};

use super::words::tidy;
use crate::platform::Platform;
use crate::{Result, Window};

/// `None` unless exactly one item that can be chosen has these keys.
pub(crate) fn menu_item<P: Platform>(
    platform: &P,
    window: &Window,
    mut keys: Keys,
) -> Result<Option<String>> {
    let held = &mut keys.modifiers;
    if cfg!(not(target_os = "macos")) {
        (held.cmd, held.ctrl) = (held.cmd || held.ctrl, false);
    }
    // Reading a menu bar takes a while, and keys that move or type are too common to wait for it.
    if !(held.cmd || held.ctrl || held.alt || matches!(keys.key, Key::Function(_))) {
        return Ok(None);
    }
    let Some(root) = platform.root(window)? else {
        return Ok(None);
    };
    let items = platform.shortcuts(&root)?.into_iter();
    let mut labels: Vec<_> = items
        .filter(|it| it.keys == keys && !it.disabled)
        .map(|it| tidy(&it.label))
        .collect();
    labels.dedup();
    Ok(labels
        .pop()
        .filter(|label| labels.is_empty() && !label.is_empty()))
}
