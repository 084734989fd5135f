//! The system's sandbox. A command in it can read what it names and write a folder of its own, and no more.

#[cfg(target_os = "linux")]
mod linux;
mod reach;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;
#[cfg(target_os = "linux")]
mod syscalls;

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use hushgate_policy::Sandbox;
use tempfile::TempDir;
use tokio::process::Command;

#[cfg(target_os = "linux")]
pub(crate) use self::linux::status;
use self::reach::Reach;
#[cfg(target_os = "macos")]
pub(crate) use self::seatbelt::status;

/// The sandbox for one command.
pub(super) struct Cell {
    reach: Reach,
    scratch: TempDir,
}

impl Cell {
    pub(super) fn build(sandbox: &Sandbox, home: &Path) -> Result<Self> {
        const MAKE: &str = "could not make a temporary folder";
        let parent = std::env::temp_dir().canonicalize().context(MAKE)?;
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let scratch = tempfile::Builder::new()
            .permissions(private)
            .tempdir_in(parent)
            .context(MAKE)?;
        Ok(Self {
            reach: Reach::of(sandbox, home),
            scratch,
        })
    }

    /// The words that go before the program.
    pub(super) fn launcher(&self) -> Vec<OsString> {
        #[cfg(target_os = "macos")]
        return seatbelt::launcher(&self.reach, self.scratch.path());
        #[cfg(target_os = "linux")]
        Vec::new()
    }

    pub(super) fn confine(&self, command: &mut Command) -> Result<()> {
        command.env("TMPDIR", self.scratch.path());
        #[cfg(target_os = "linux")]
        linux::confine(command, &self.reach, self.scratch.path())?;
        Ok(())
    }
}
