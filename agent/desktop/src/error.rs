//! What can go wrong on a desktop. No message holds text that was read or typed.

use std::fmt::Display;

/// The result of a desktop call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a desktop call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no screen to work on.
    #[error("there is no display; Hushgate needs a macOS or X11 session to use the screen")]
    NoDisplay,
    /// The system has not granted a permission.
    #[error("{name} is not allowed. {fix}")]
    NotAllowed {
        /// The permission, as the system names it.
        name: &'static str,
        /// How to grant it.
        fix: String,
    },
    /// Another process holds the [`DesktopLock`](crate::DesktopLock).
    #[error("another Hushgate is using the desktop; wait for it or stop it")]
    Busy,
    /// The user stopped the task.
    #[error("stopped")]
    Stopped,
    /// The permit was not used in time.
    #[error("the approval expired before it was used, so nothing was done")]
    Expired,
    /// The window that was judged has closed.
    #[error("the window has closed")]
    WindowGone,
    /// Input would have reached another window than the one that was judged.
    #[error("another window is in front, so no further input was sent")]
    FocusMoved,
    /// The pointer is no longer over what was judged.
    #[error("the pointer was moved, so nothing was clicked")]
    PointerMoved,
    /// A file is no recording that this Hushgate reads.
    #[error("that is not a recording from `hushgate preview --record`: {0}")]
    BadRecording(String),
    /// The user holds a modifier, which would turn the input into something else.
    #[error("a modifier key is being held down, so no further input was sent")]
    KeysHeld,
    /// Input was aimed at a Hushgate terminal or console.
    #[error("Hushgate never operates its own terminal or console")]
    OwnWindow,
    /// The action is not one for the desktop, or lacks its window or point.
    #[error("the desktop can't perform this action: {0}")]
    Unfit(&'static str),
    /// No key of the current layout gives the chord.
    #[error("the keyboard layout has no key for {0}")]
    NoSuchKey(String),
    /// No installed app has the name.
    #[error("no installed app has that name")]
    NoSuchApp,
    /// The accessibility tree could not be read as far as the gate needs.
    #[error("the app is not answering accessibility requests")]
    Unresponsive,
    /// A grid point is out of range.
    #[error("({0}, {1}) is off the grid, which runs from 0 to 1000")]
    OffGrid(f64, f64),
    /// The operating system refused or failed.
    #[error("could not {doing}: {cause}")]
    System {
        /// What was tried, such as "capture the screen".
        doing: &'static str,
        /// What the system said.
        cause: String,
    },
}

impl Error {
    pub(crate) fn system(doing: &'static str, cause: impl Display) -> Self {
        Self::System {
            doing,
            cause: cause.to_string(),
        }
    }
}

/// Names what was being done when a system call failed.
pub(crate) trait Doing<T> {
    fn doing(self, doing: &'static str) -> Result<T>;
}

impl<T, E: Display> Doing<T> for Result<T, E> {
    fn doing(self, doing: &'static str) -> Result<T> {
        self.map_err(|cause| Error::system(doing, cause))
    }
}
