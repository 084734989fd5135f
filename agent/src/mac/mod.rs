//! The two channels that only a Mac has: the menu bar and Touch ID.

mod menu;
mod touch_id;

use serde::Deserialize;

pub(crate) use self::menu::attach_menu;
pub(crate) use self::touch_id::attach_touch_id;

/// The `[mac]` table of config.toml.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    menu_bar: bool,
    /// Whether every question prompts for it. The prompt takes the keyboard, and closes an open menu.
    touch_id: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            menu_bar: true,
            touch_id: false,
        }
    }
}
