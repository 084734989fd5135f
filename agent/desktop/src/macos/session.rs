//! The login session, and whether its user is at the screen.

use objc2_core_graphics::CGSessionCopyCurrentDictionary;

use super::{ax, main_thread};
use crate::{Error, Result};

pub(super) fn join() -> Result<()> {
    // There is no session over ssh, or in a daemon.
    CGSessionCopyCurrentDictionary().ok_or(Error::NoDisplay)?;
    main_thread::serve()
}

/// The lock screen only covers the windows, and so does another user's session. They could still
/// be listed, read and captured for anyone within earshot.
pub(super) fn is_locked() -> bool {
    CGSessionCopyCurrentDictionary().is_none_or(|session| {
        // The first key is there only while the screen is locked.
        ax::entry(&session, "CGSSessionScreenIsLocked").is_true()
            || !ax::entry(&session, "kCGSSessionOnConsoleKey").is_true()
    })
}

pub(super) fn check_unlocked() -> Result<()> {
    if is_locked() {
        return Err(Error::system("use the screen", "it is locked"));
    }
    Ok(())
}
