//! What can go wrong. No message holds a real value.

/// The result of a vault operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the vault refused or failed. Nothing may be sent after one of these.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Text or pixels that another vault masked were about to be sent.
    #[error("the content was masked for another conversation, so it is not sent")]
    Foreign,
    /// The text is longer than [`MAX_TEXT_BYTES`](crate::MAX_TEXT_BYTES).
    #[error("the text is over the limit of 16 MB; mask it in parts")]
    TooLong,
    /// A placeholder that this conversation never gave out.
    #[error("[{0}] is an unknown placeholder: it stands for no value in this conversation")]
    UnknownPlaceholder(String),
    /// A placeholder names a part that can't be told, or stands where it can't be restored.
    #[error("[{placeholder}] can't be used: {why}")]
    Unusable {
        /// As it was written, without brackets.
        placeholder: String,
        /// What is wrong, and what to do instead.
        why: String,
    },
    /// A custom pattern can't be used.
    #[error("the masking pattern for {kind} is not valid: {reason}")]
    Pattern {
        /// The pattern's kind, as written.
        kind: String,
        /// What is wrong with it.
        reason: String,
    },
    /// The name model could not be loaded or run.
    #[error("the name model failed: {0}")]
    NameModel(String),
    /// The contacts could not be read.
    #[error("the contacts could not be read: {0}")]
    Contacts(String),
}
