//! Reads a service's failures, and says which are worth another try.

use std::error::Error;
use std::time::Duration;

pub(crate) use hushgate_gateway::model::ModelError;

/// Whether another model at the same service might succeed.
pub(crate) fn another_model_may_help(error: &ModelError) -> bool {
    !matches!(
        error,
        ModelError::Config(_)
            | ModelError::Credentials(_)
            | ModelError::Unreachable(_)
            | ModelError::Filtered
    )
}

/// How many times in all a call that fails this way is tried.
pub(crate) fn attempts(error: &ModelError) -> u32 {
    match error {
        ModelError::Throttled { .. } | ModelError::Unavailable(_) | ModelError::Unreachable(_) => 3,
        ModelError::Failed(_) => 2,
        _ => 1,
    }
}

/// Reads an error reply. Both dialects use the same statuses.
pub(crate) fn from_status(status: u16, message: &str, retry_after: Option<&str>) -> ModelError {
    let detail = match one_line(message) {
        message if message.is_empty() => format!("HTTP {status}"),
        message => format!("HTTP {status}: {message}"),
    };
    let said = message.to_lowercase();
    let is_too_long = [
        "input tokens exceeded",
        "too long",
        "context length",
        "context window",
        "context size",
    ]
    .iter()
    .any(|it| said.contains(it));
    match status {
        400 | 422 if is_too_long => ModelError::TooLarge(detail),
        401..=403 => ModelError::Denied(detail),
        404 => ModelError::NotFound(detail),
        408 => ModelError::Failed(format!("it timed out; {detail}")),
        413 => ModelError::TooLarge(detail),
        424 => ModelError::Failed(detail),
        429 => ModelError::Throttled {
            detail,
            retry_after: retry_after
                .and_then(|seconds| seconds.parse().ok())
                .map(Duration::from_secs),
        },
        500.. => ModelError::Unavailable(detail),
        _ => ModelError::Invalid(detail),
    }
}

/// The innermost cause, which is the one that says "connection refused" or "token expired".
pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    one_line(&causes.last().unwrap_or(error).to_string())
}

/// A service's words reach the terminal, so they lose their control characters and their length.
pub(crate) fn one_line(text: &str) -> String {
    const LONGEST: usize = 300;
    text.trim()
        .chars()
        .map(|c| if c.is_control() { ' ' } else { c })
        .take(LONGEST)
        .collect()
}
