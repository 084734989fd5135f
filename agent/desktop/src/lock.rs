//! One process at a time acts on the desktop.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::error::Doing;
use crate::{Error, Result};

/// The right to act on the desktop, until it is dropped or the process ends.
#[derive(Debug)]
#[must_use = "the lock is released when this is dropped"]
pub struct DesktopLock {
    _file: File,
}

impl DesktopLock {
    /// Takes the lock that lives in `folder`, or fails at once with [`Error::Busy`].
    pub fn take(folder: &Path) -> Result<Self> {
        let file = hushgate_audit::private::open(&folder.join("desktop.lock"))
            .doing("open the desktop's lock file")?;
        match file.try_lock() {
            Ok(()) => Ok(Self { _file: file }),
            Err(TryLockError::WouldBlock) => Err(Error::Busy),
            Err(TryLockError::Error(cause)) => Err(Error::system("lock the desktop", cause)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_taker_is_refused_until_the_first_lets_go() {
        let folder = tempfile::tempdir().unwrap();
        let first = DesktopLock::take(folder.path()).unwrap();
        assert!(matches!(DesktopLock::take(folder.path()), Err(Error::Busy)));
        drop(first);
        assert!(DesktopLock::take(folder.path()).is_ok());
    }
}
