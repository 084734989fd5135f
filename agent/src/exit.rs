//! The exit codes that scripts rely on.

use std::fmt;
use std::process::ExitCode;

use hushgate_gateway::Halt;
use hushgate_gateway::model::ModelError;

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

impl Exit {
    pub(crate) fn of(halt: &Halt) -> Self {
        match halt {
            Halt::Gated(_) | Halt::Changed => Self::Gated,
            Halt::Rules(_) | Halt::TooLong | Halt::Model(ModelError::Config(_)) => Self::Misuse,
            _ => Self::Failed,
        }
    }

    pub(crate) fn of_error(error: &anyhow::Error) -> Self {
        match error.downcast_ref() {
            Some(halt) => Self::of(halt),
            None if error.is::<Misuse>() => Self::Misuse,
            None => Self::Failed,
        }
    }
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
