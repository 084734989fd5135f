//! Why a task cannot go on.

use crate::model::{HOW_TO_CONNECT, ModelError};

/// The gate said no, the user said stop, or a safeguard failed. In each case nothing more is sent or done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Halt {
    /// The gate stopped it.
    #[error(transparent)]
    Gated(#[from] Gated),
    /// The user said stop.
    #[error("Stopped.")]
    Stopped,
    /// What the gate had judged was gone when the time came to act.
    #[error("the target changed after the gate had judged it, so nothing was done")]
    Changed,
    /// The request is longer than any that a person makes.
    #[error("the request is over the limit of 32 kB; put long text in a file, and name the file")]
    TooLong,
    /// The rules can't be read.
    #[error("the gate is closed until the rules are mended: {0}")]
    Rules(String),
    /// The log can't be opened or written.
    #[error("the audit log can't be written, so nothing more is sent or done: {0}")]
    Log(String),
    /// Masking or restoring failed.
    #[error(transparent)]
    Vault(#[from] hushgate_vault::Error),
    /// Names are to be masked, and the model that finds them is missing.
    #[error("the name model is missing, so nothing is sent; restart Hushgate to download it")]
    NoNameModel,
    /// A prompt held an image in text-only mode.
    #[error("text-only mode is on, so no image may be sent")]
    TextOnly,
    /// No model is connected.
    #[error("{HOW_TO_CONNECT}")]
    NoModel,
    /// The model failed.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The task has cost as much as it may.
    #[error(
        "this task has reached its spend cap of ${0}; `spend` under [limits] in config.toml sets it"
    )]
    SpendCap(f64),
    /// The task has taken as many steps as it may.
    #[error(
        "this task has reached its limit of {0} steps; `steps` under [limits] in config.toml sets it"
    )]
    StepCap(u32),
    /// The action's target or arguments could not be resolved. Nothing was done, and the task may go on.
    #[error("{0}")]
    Unresolved(String),
    /// An action broke off, and may have happened. The task ends, so that nothing tries it again.
    #[error("{0}")]
    Unclear(String),
    /// An API client's request can't be masked.
    #[error(transparent)]
    Relay(#[from] hushgate_vault::relay::Refusal),
    /// The system has no random numbers to give.
    #[error("the system's random number source failed")]
    NoRandomness,
}

/// How the gate stopped a task.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Gated {
    /// A rule forbids it.
    #[error("Denied by rule {rule}: {reason}")]
    Denied {
        /// The deciding rule.
        rule: String,
        /// Its reason.
        reason: String,
    },
    /// A person said no.
    #[error("Refused, so it was not done.")]
    Refused,
    /// Nobody answered in time.
    #[error("The question went unanswered, so it was not done.")]
    Expired,
    /// There was nobody to ask.
    #[error(
        "That needs a person's yes, and with no terminal the question is unanswered, so it was not done."
    )]
    Unattended,
}

impl Halt {
    pub(crate) fn log(cause: impl std::fmt::Display) -> Self {
        Self::Log(cause.to_string())
    }
}
