//! A BERT encoder on rten's kernels: a [`Tagger`] for the vault and the gate, and an [`Embedder`] for the
//! memory. It runs on the CPU everywhere, since these models are small.
//!
//! The layers are read when they are first run, and the table of word vectors stays on disk. A batch
//! is packed without padding.

mod adapter;
mod embedder;
mod encoder;
mod layers;
mod model;
mod tagger;
mod unigram;
mod weights;

use std::num::NonZeroUsize;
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
    /// The adapter could not be read.
    #[error("the adapter is damaged: {0}")]
    Adapter(String),
    /// Two matrices do not fit each other.
    #[error("a product failed: {0}")]
    Product(#[from] rten_gemm::GemmError),
    /// Numbers do not fill their matrix.
    #[error("a matrix has the wrong size: {0}")]
    Size(#[from] rten_tensor::errors::FromDataError),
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
    num_attention_heads: NonZeroUsize,
    hidden_size: NonZeroUsize,
    intermediate_size: NonZeroUsize,
    max_position_embeddings: usize,
    layer_norm_eps: f32,
}
