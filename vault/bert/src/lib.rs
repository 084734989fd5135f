//! A BERT encoder on candle: a [`Tagger`] for the vault and the gate, and an [`Embedder`] for the memory. It runs
//! on the CPU everywhere: candle's Metal needs macOS 15, and these models are small.
//!
//! The layers are read when they are first run, and the table of word vectors stays on disk. A batch
//! is packed without padding.

mod embedder;
mod encoder;
mod few_rows;
mod gelu;
mod model;
mod tagger;
mod unigram;
mod weights;

use std::path::{Path, PathBuf};

pub use embedder::Embedder;
pub use tagger::Tagger;
pub use unigram::Piece;

/// The result of loading or running a model.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be loaded or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file of the model is missing or is not what it should be.
    #[error("{}: {reason}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The text could not be cut into pieces.
    #[error("the tokenizer failed: {0}")]
    Tokenizer(tokenizers::Error),
    /// The computation failed.
    #[error(transparent)]
    Candle(#[from] candle_core::Error),
}

impl Error {
    fn file(path: &Path, reason: impl ToString) -> Self {
        Self::File {
            path: path.to_owned(),
            reason: reason.to_string(),
        }
    }
}

/// The parts of `config.json` that matter here.
#[derive(serde::Deserialize)]
struct Config {
    num_hidden_layers: usize,
    num_attention_heads: std::num::NonZeroUsize,
    max_position_embeddings: usize,
    layer_norm_eps: f32,
}
