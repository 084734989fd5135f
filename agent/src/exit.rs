//! The exit codes that scripts rely on.

use std::fmt;
use std::process::ExitCode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 0,
    /// Failed, or a check found a fault.
    Failed = 1,
    /// Wrong usage, config or rules.
    Misuse = 2,
    /// Denied, refused or unanswered.
    Gated = 3,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// An error in usage, config or rules. Any other error exits with [`Exit::Failed`].
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Misuse(String);

pub(crate) fn misuse(cause: impl fmt::Display) -> anyhow::Error {
    Misuse(cause.to_string()).into()
}
