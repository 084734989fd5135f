//! Why a tool gave no result.

use std::fmt::Write;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a tool gave no result. The text may hold real values, so mask it like any result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The arguments are wrong, and nothing was done.
    #[error("{0}")]
    Invalid(String),
    /// A service or program failed or refused, and nothing was done.
    #[error("{0}")]
    Failed(String),
    /// The action may or may not have happened. It must not be tried again.
    #[error("{0}; it may have gone through, so check before trying again")]
    Unclear(String),
    /// The permit ran out, or the user said stop.
    #[error("the tool was stopped")]
    Stopped,
}

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::Invalid(message.into())
}

pub(crate) fn failed(message: impl Into<String>) -> Error {
    Error::Failed(message.into())
}

/// An error with all its causes, since libraries keep the telling one at the bottom.
pub(crate) fn causes(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    let mut next = error.source();
    while let Some(cause) = next {
        if !text.contains(&cause.to_string()) {
            let _ = write!(text, ": {cause}");
        }
        next = cause.source();
    }
    text
}

/// Turns a library's error into ours.
pub(crate) trait Attempt<T> {
    /// `attempt` completes "could not …".
    fn could_not(self, attempt: &str) -> Result<T>;
}

impl<T, E: std::error::Error> Attempt<T> for Result<T, E> {
    fn could_not(self, attempt: &str) -> Result<T> {
        self.map_err(|error| failed(format!("could not {attempt}: {}", causes(&error))))
    }
}

/// Runs blocking work off the runtime's threads. A panic in a parser becomes an error.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let outcome = tokio::task::spawn_blocking(work).await;
    outcome.could_not("finish the work")?
}
