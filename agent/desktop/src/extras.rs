//! A Mac's menu-bar item and Touch ID.

use std::sync::Arc;

use crate::native;

/// What the menu-bar item shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Menu {
    /// The name of one of the system's symbols.
    pub symbol: &'static str,
    /// What VoiceOver says for it.
    pub label: String,
    /// The lines of its menu.
    pub items: Vec<MenuItem>,
}

/// A line of the menu.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MenuItem {
    /// Its words.
    pub title: String,
    /// What choosing it reports. Without one, it is only to be read.
    pub choice: Option<usize>,
}

/// An item in the menu bar, until this is dropped.
pub struct MenuBarItem(native::MenuBarItem);

impl MenuBarItem {
    /// `None` where there is no menu bar. `chosen` must not block.
    pub fn add(chosen: impl Fn(usize) + Send + Sync + 'static) -> Option<Self> {
        native::MenuBarItem::add(Arc::new(chosen)).map(Self)
    }

    /// Replaces what it shows.
    pub fn show(&self, menu: &Menu) {
        self.0.show(menu);
    }
}

/// The system's prompt for a fingerprint, which closes when this is dropped.
pub struct TouchId {
    _prompt: native::Sensor,
}

impl TouchId {
    /// Whether there is a sensor within reach, with a finger enrolled.
    pub fn is_ready() -> bool {
        native::Sensor::is_ready()
    }

    /// `reason` completes "Hushgate is trying to". `ended` learns whether the owner's finger was read.
    pub fn prompt(reason: &str, ended: impl Fn(bool) + Send + Sync + 'static) -> Option<Self> {
        native::Sensor::prompt(reason, Box::new(ended)).map(|prompt| Self { _prompt: prompt })
    }
}
