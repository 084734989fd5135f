//! A window.

use crate::{Area, WindowId};

/// A window on screen. It has no `Debug`, since a title is personal data.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct Window {
    /// The system's number for it.
    pub id: WindowId,
    /// The app's name.
    pub app: String,
    /// The app's bundle id on macOS, or its window class on X11.
    pub bundle_id: Option<String>,
    /// The title, which may be empty.
    pub title: String,
    /// The process that owns it.
    pub pid: Option<u32>,
    /// Where it is, title bar included.
    pub area: Area,
    /// It floats above the ordinary windows and is never raised: a menu or a tooltip.
    pub popup: bool,
    /// It is part of the desktop itself: the menu bar, the Dock, a panel or the wallpaper.
    pub chrome: bool,
    /// It is the terminal of a running Hushgate, or a Hushgate console.
    pub own: bool,
}

impl Window {
    pub(crate) fn same_app(&self, other: &Self) -> bool {
        self.pid.is_some() && self.pid == other.pid
    }
}
