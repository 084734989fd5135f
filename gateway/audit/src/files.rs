//! The log's files: their names, and the lock between processes.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::{Error, Result, private};

pub(crate) const DATABASE: &str = "audit.db";
pub(crate) const WRITE_AHEAD: &str = "audit.db-wal";
pub(crate) const SHARED_MEMORY: &str = "audit.db-shm";
pub(crate) const HEAD: &str = "audit.head";
pub(crate) const FORWARDED: &str = "audit.forwarded";
pub(crate) const CLOCK: &str = "audit.clock";
pub(crate) const CLOCK_LOCK: &str = "audit.clock.lock";
pub(crate) const KEY: &str = "key";
pub(crate) const WRITE_LOCK: &str = "audit.lock";
pub(crate) const FORWARD_LOCK: &str = "audit.forward.lock";

/// How long to wait for another process before giving up.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    private::create_folder(folder).map_err(Error::file(folder))
}

pub(crate) fn open_private(path: &Path) -> Result<File> {
    private::open(path).map_err(Error::file(path))
}

pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::file(path)(error)),
    }
}

/// Writes a file whole or not at all. The caller holds a lock, so the draft's name can be fixed.
pub(crate) fn replace(folder: &Path, name: &str, content: &[u8]) -> Result<()> {
    let path = folder.join(name);
    private::replace(&path, content).map_err(Error::file(&path))
}

/// Excludes other processes until it is dropped, or its process dies.
pub(crate) struct Lock(File);

impl Lock {
    /// Polls, because a blocking lock would hang for as long as its holder is suspended.
    pub(crate) fn take(folder: &Path, name: &str) -> Result<Self> {
        let path = folder.join(name);
        let file = open_private(&path)?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(error)) => return Err(Error::file(&path)(error)),
                Err(TryLockError::WouldBlock) if started.elapsed() > PATIENCE => {
                    return Err(Error::Busy);
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(500)),
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that was just forked shares the descriptor.
        let _ = self.0.unlock();
    }
}
