//! An API client's request, rebuilt from an allow-list with all of its content masked.

mod outgoing;
mod replies;
mod shape;
mod walk;

use std::collections::HashMap;

pub use self::replies::Replies;
pub use self::shape::{Shape, is_identifier};
pub use self::walk::mask;
use crate::pixels::MaskedImage;
use crate::{Masked, Plain};

/// The masked request, and what the gate and the log need to know of it.
#[derive(Default)]
#[non_exhaustive]
pub struct Relayed {
    /// What to send.
    pub body: Vec<u8>,
    /// The user's latest words, which name the task in the log.
    pub request: Masked,
    /// Every text of the user's, oldest first.
    pub user_words: Vec<Plain>,
    /// How many of those came before the model's last turn.
    pub answered: usize,
    /// The tools' results.
    pub results: Vec<Plain>,
    /// All the text in the body.
    pub sent: Masked,
    /// All the images in it.
    pub images: Vec<MaskedImage>,
    /// The client's name for each tool, by the name that is sent.
    pub tool_names: HashMap<String, String>,
}

/// Why a request can't be masked.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// It does not fit the allow-list. This may quote its field names.
    #[error("{0}")]
    Invalid(String),
    /// It holds an image, and none may be sent.
    #[error("text-only mode is on, so no image may be sent")]
    TextOnly,
    /// OCR or painting failed.
    #[error("an image could not be redacted, so nothing was sent: {0}")]
    Redaction(crate::pixels::Error),
    /// Masking its text failed.
    #[error(transparent)]
    Vault(#[from] crate::Error),
}
