//! Windows, and which of them input would reach.

use std::time::Duration;

use crate::platform::{Platform, wait_until};
use crate::{Area, Error, Point, Result, WindowId, elements, own};

const RAISE_LIMIT: Duration = Duration::from_secs(5);
const FOCUS_LIMIT: Duration = Duration::from_secs(1);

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

pub(crate) fn list(platform: &impl Platform) -> Result<Vec<Window>> {
    let mut windows = platform.windows()?;
    own::mark(&mut windows, &platform.processes()?);
    Ok(windows)
}

pub(crate) fn find(windows: &[Window], id: WindowId) -> Result<&Window> {
    let found = windows.iter().find(|window| window.id == id);
    found.ok_or(Error::WindowGone)
}

/// The window that a click at `point` would reach.
pub(crate) fn at(platform: &impl Platform, point: Point) -> Result<Option<Window>> {
    let top = platform.under(point)?;
    Ok(list(platform)?
        .into_iter()
        .find(|window| Some(window.id) == top))
}

/// For a menu or a sheet, the window that it belongs to: its app's frontmost ordinary one.
pub(crate) fn owner(platform: &impl Platform, window: &Window) -> Result<Option<Window>> {
    if !window.popup && !window.chrome {
        return Ok(None);
    }
    let mut windows = platform.windows()?.into_iter();
    Ok(windows.find(|other| !other.popup && !other.chrome && other.same_app(window)))
}

/// The same app's next ordinary window.
pub(crate) fn behind(platform: &impl Platform, window: &Window) -> Result<Option<Window>> {
    let mut windows = platform
        .windows()?
        .into_iter()
        .skip_while(|other| other.id != window.id)
        .skip(1);
    Ok(windows.find(|other| !other.popup && !other.chrome && other.same_app(window)))
}

/// Brings a window to the front, and waits until it is there.
pub(crate) fn raise(platform: &impl Platform, window: &Window) -> Result<()> {
    let in_front = || Ok(platform.active()? == Some(window.id));
    if window.popup || window.chrome || in_front()? {
        return Ok(());
    }
    platform.activate(window)?;
    if !wait_until(RAISE_LIMIT, in_front)? {
        return Err(Error::FocusMoved);
    }
    // The app learns of it a moment later, and until then reports that nothing has the focus.
    if platform.root(window)?.is_some() {
        wait_until(FOCUS_LIMIT, || {
            Ok(elements::context(platform, window)?.focused.is_some())
        })?;
    }
    Ok(())
}
