//! A window.

use serde::{Deserialize, Serialize};

use crate::{Area, WindowId};

/// A window on screen. It has no `Debug`, since a title is personal data.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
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
    /// Where it lies among the others.
    pub level: Level,
    /// It is the terminal of a running Hushgate, or a Hushgate console.
    pub own: bool,
}

/// Where a window lies among the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// The wallpaper, the desktop's files or a widget.
    Backdrop,
    /// A window that people work in.
    Ordinary,
    /// One that stays on top, such as a video or a reminder.
    Floating,
    /// The menu bar, the Dock or a panel.
    Bar,
    /// A menu, a tooltip or a sheet, which belongs to another window and is never raised.
    Popup,
}

impl Window {
    /// Whether it is a menu, a tooltip or a sheet.
    pub fn is_popup(&self) -> bool {
        self.level == Level::Popup
    }

    /// Whether it is part of the desktop itself.
    pub fn is_chrome(&self) -> bool {
        matches!(self.level, Level::Backdrop | Level::Bar)
    }

    /// Whether it is an app's window in its own right.
    pub fn is_an_apps(&self) -> bool {
        matches!(self.level, Level::Ordinary | Level::Floating)
    }

    /// Whether it is that window, or a popup of its app.
    pub fn belongs_to(&self, owner: &Self) -> bool {
        self.id == owner.id || (self.is_popup() && self.same_app(owner))
    }

    pub(crate) fn same_app(&self, other: &Self) -> bool {
        self.pid.is_some() && self.pid == other.pid
    }
}
