//! Bringing a window forward.

use std::time::Duration;

use crate::platform::{Platform, wait_until};
use crate::{Error, Result, Window, elements};

const RAISE_LIMIT: Duration = Duration::from_secs(5);
const FOCUS_LIMIT: Duration = Duration::from_secs(1);

/// Brings a window to the front, and waits until it is there.
pub(crate) fn raise(platform: &impl Platform, window: &Window) -> Result<()> {
    let in_front = || Ok(platform.active()? == Some(window.id));
    if !window.is_an_apps() || in_front()? {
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
