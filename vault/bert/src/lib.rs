//! A BERT encoder on candle: token classification for the vault, and sentence embeddings for the
//! memory. It runs on Metal on a Mac, and on the CPU elsewhere.
//!
//! [`Bert::open`] reads only the vocabulary. The layers are read when they are first run, and the
//! table of word vectors stays on disk. A batch is packed without padding.

mod encoder;
mod gelu;
mod weights;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use candle_core::Tensor;
use encoder::Encoder;
use rayon::prelude::*;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::{Model, Tokenizer};
use weights::Weights;

/// The pieces in one batch: enough to fill the matrix kernels, few enough to stay in the cache.
const BATCH_PIECES: usize = 512;
const WORD_VECTORS: &str = "embeddings.word_embeddings.weight";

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
    #[serde(default)]
    id2label: BTreeMap<usize, String>,
}

/// A model in a folder.
pub struct Bert {
    config: Config,
    config_path: PathBuf,
    tokenizer: Tokenizer,

    /// `[CLS]` and `[SEP]`.
    edges: [u32; 2],
    weights: Weights,
    encoder: OnceLock<Encoder>,
    /// One run uses every core, or the GPU, so a second would only take memory.
    turn: Mutex<()>,
}

impl Bert {
    /// Opens a folder that holds `config.json`, `vocab.txt` and `model.safetensors`.
    pub fn open(folder: &Path) -> Result<Self> {
        let config_path = folder.join("config.json");
        let config =
            std::fs::read(&config_path).map_err(|error| Error::file(&config_path, error))?;
        let config =
            serde_json::from_slice(&config).map_err(|error| Error::file(&config_path, error))?;

        let path = folder.join("vocab.txt");
        let vocabulary = WordPiece::from_file(&path.to_string_lossy())
            .build()
            .map_err(|error| Error::file(&path, error))?;
        let id = |token| {
            vocabulary
                .token_to_id(token)
                .ok_or_else(|| Error::file(&path, format!("it has no {token}")))
        };
        let edges = [id("[CLS]")?, id("[SEP]")?];
        let is_uncased = vocabulary.token_to_id("The").is_none();

        let mut tokenizer = Tokenizer::new(vocabulary);
        tokenizer
            .with_normalizer(Some(BertNormalizer::new(true, true, None, is_uncased)))
            .map_err(Error::Tokenizer)?;
        tokenizer.with_pre_tokenizer(Some(BertPreTokenizer));

        let weights = Weights::open(&folder.join("model.safetensors"))?;
        Ok(Self {
            config,
            config_path,
            tokenizer,
            edges,
            weights,
            encoder: OnceLock::new(),
            turn: Mutex::new(()),
        })
    }

    /// The ids of the pieces of `text`.
    pub fn pieces(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self
            .tokenizer
            .encode_fast(text, false)
            .map_err(Error::Tokenizer)?
            .get_ids()
            .to_vec())
    }

    /// The most pieces in one sequence.
    pub fn max_pieces(&self) -> usize {
        self.config
            .max_position_embeddings
            .saturating_sub(self.edges.len())
    }

    /// The labels of an entity, such as `B-PER` and `I-PER` for `PER`, as indices into what
    /// [`classify`](Self::classify) gives.
    pub fn labels_of(&self, entity: &str) -> Result<Vec<usize>> {
        let count = self
            .weights
            .shape("classifier.bias")?
            .first()
            .copied()
            .unwrap_or(0);
        let labels = self
            .config
            .id2label
            .range(..count)
            .filter(|(_, label)| label.rsplit('-').next() == Some(entity));
        let labels: Vec<_> = labels.map(|(index, _)| *index).collect();
        if labels.is_empty() {
            return Err(Error::file(
                &self.config_path,
                format!("the model has no {entity} label"),
            ));
        }
        Ok(labels)
    }

    /// For each piece of each sequence, the probability of each label.
    pub fn classify(&self, sequences: &[Vec<u32>]) -> Result<Vec<Vec<Vec<f32>>>> {
        let mut rows = self.run(sequences, |encoder, hidden| encoder.classify(hidden))?;
        for sequence in &mut rows {
            sequence.pop();
            sequence.remove(0);
        }
        Ok(rows)
    }

    /// A vector of length one for each text: the mean of its pieces. A long text is cut short.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let pieces = texts.iter().map(|text| {
            let mut pieces = self.pieces(text)?;
            pieces.truncate(self.max_pieces());
            Ok(pieces)
        });
        let sequences = pieces.collect::<Result<Vec<_>>>()?;
        let means = self
            .run(&sequences, |_, hidden| Ok(hidden.clone()))?
            .into_iter()
            .map(|rows| {
                let sum: Vec<f32> = (0..rows[0].len())
                    .map(|column| rows.iter().map(|row| row[column]).sum())
                    .collect();
                let length = sum
                    .iter()
                    .map(|part| part * part)
                    .sum::<f32>()
                    .sqrt()
                    .max(f32::EPSILON);
                sum.into_iter().map(|part| part / length).collect()
            });
        Ok(means.collect())
    }

    /// Each sequence's rows of `head`'s output, those of its two edges included.
    fn run(
        &self,
        sequences: &[Vec<u32>],
        head: impl Fn(&Encoder, &Tensor) -> Result<Tensor> + Sync,
    ) -> Result<Vec<Vec<Vec<f32>>>> {
        if sequences.is_empty() {
            return Ok(Vec::new());
        }
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let encoder = match self.encoder.get() {
            Some(encoder) => encoder,
            None => {
                let encoder = Encoder::load(&self.config, &self.weights)?;
                self.encoder.get_or_init(|| encoder)
            }
        };

        // Sequences of one length share their attention's matrix products, so they go together.
        let mut order: Vec<usize> = (0..sequences.len()).collect();
        order.sort_by_key(|index| sequences[*index].len());
        let mut filled = 0;
        let batches = order.split_inclusive(|index| {
            filled = if filled >= BATCH_PIECES { 0 } else { filled }
                + sequences[*index].len()
                + self.edges.len();
            filled >= BATCH_PIECES
        });
        let batches: Vec<&[usize]> = batches.collect();

        let run_batch = |batch: &&[usize]| -> Result<Vec<Vec<f32>>> {
            let [first, last] = self.edges;
            let framed = batch
                .iter()
                .flat_map(|index| [&[first], sequences[*index].as_slice(), &[last]].concat());
            let words = self
                .weights
                .rows(WORD_VECTORS, &framed.collect::<Vec<_>>())?;
            let lengths: Vec<_> = batch
                .iter()
                .map(|index| sequences[*index].len() + self.edges.len())
                .collect();
            Ok(head(encoder, &encoder.forward(&words, &lengths)?)?.to_vec2()?)
        };
        let outputs: Vec<_> = if encoder.is_on_cpu() {
            batches.par_iter().map(run_batch).collect::<Result<_>>()?
        } else {
            batches.iter().map(run_batch).collect::<Result<_>>()?
        };

        let mut rows = outputs.into_iter().flatten();
        let mut results = vec![Vec::new(); sequences.len()];
        for index in order {
            results[index] = rows
                .by_ref()
                .take(sequences[index].len() + self.edges.len())
                .collect();
        }
        Ok(results)
    }
}
