//! The windows on screen, and which of them input would reach.

use crate::platform::Platform;
use crate::{Error, Point, Result, Window, WindowId, own};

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
    let windows = platform.windows()?.into_iter();
    let mut windows = windows.skip_while(|other| other.id != window.id).skip(1);
    Ok(windows.find(|other| !other.popup && !other.chrome && other.same_app(window)))
}
