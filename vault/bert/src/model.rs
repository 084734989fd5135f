//! A model's folder, and running batches through it.

use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::prelude::*;

use crate::encoder::Encoder;
use crate::weights::Weights;
use crate::{Config, Error, Result};

/// The pieces in one batch: enough to fill the matrix kernels, few enough to stay in the cache.
const BATCH_PIECES: usize = 384;
const WORD_VECTORS: &str = "embeddings.word_embeddings.weight";

pub(crate) struct Model {
    config: Config,
    /// The pieces that start and end a sequence.
    edges: [u32; 2],
    weights: Weights,
    adapter: Option<&'static [u8]>,
    encoder: OnceLock<Encoder>,
    /// One run uses every core, so a second would only take memory.
    turn: Mutex<()>,
}

impl Model {
    pub(crate) fn open(
        folder: &Path,
        edges: [u32; 2],
        adapter: Option<&'static [u8]>,
    ) -> Result<Self> {
        let path = folder.join("config.json");
        let config = std::fs::read(&path).map_err(|error| Error::file(&path, error))?;
        let config: Config =
            serde_json::from_slice(&config).map_err(|error| Error::file(&path, error))?;
        if config.hidden_size.get() % config.num_attention_heads != 0 {
            return Err(Error::file(&path, "its heads do not divide its width"));
        }
        Ok(Self {
            config,
            edges,
            weights: Weights::open(&folder.join("model.safetensors"))?,
            adapter,
            encoder: OnceLock::new(),
            turn: Mutex::new(()),
        })
    }

    /// The most pieces in one sequence.
    pub(crate) fn max_pieces(&self) -> usize {
        self.config
            .max_position_embeddings
            .saturating_sub(self.edges.len())
    }

    /// How many word vectors there are, and their width.
    pub(crate) fn shape(&self) -> Result<&[usize]> {
        self.weights.shape(WORD_VECTORS)
    }

    pub(crate) fn encoder(&self) -> Result<&Encoder> {
        if let Some(encoder) = self.encoder.get() {
            return Ok(encoder);
        }
        let encoder = Encoder::load(&self.config, &self.weights, self.adapter)?;
        Ok(self.encoder.get_or_init(|| encoder))
    }

    /// Each sequence's rows of the encoder's output, those of its two edges included.
    pub(crate) fn run(&self, sequences: &[Vec<u32>]) -> Result<Vec<Vec<Vec<f32>>>> {
        if sequences.is_empty() {
            return Ok(Vec::new());
        }
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let encoder = self.encoder()?;

        let mut filled = 0;
        let batches = sequences.split_inclusive(|pieces| {
            filled = if filled >= BATCH_PIECES { 0 } else { filled } + self.framed_length(pieces);
            filled >= BATCH_PIECES
        });
        let batches = Vec::from_iter(batches);
        let run_batch = |batch: &&[Vec<u32>]| {
            let [first, last] = self.edges;
            let framed = (batch.iter()).flat_map(|it| [&[first], it.as_slice(), &[last]].concat());
            let width = self.config.hidden_size.get();
            let words = (self.weights).rows(WORD_VECTORS, &Vec::from_iter(framed), width)?;
            let lengths = Vec::from_iter(batch.iter().map(|it| self.framed_length(it)));
            encoder.forward(words, &lengths)
        };
        // A lone batch would stay on this thread, and wake the pool anew for each product.
        let outputs: Vec<_> =
            rayon::scope(|_| batches.par_iter().map(run_batch).collect::<Result<_>>())?;

        let mut rows = outputs.into_iter().flatten();
        let own = |pieces: &Vec<u32>| rows.by_ref().take(self.framed_length(pieces)).collect();
        Ok(sequences.iter().map(own).collect())
    }

    fn framed_length(&self, pieces: &[u32]) -> usize {
        pieces.len() + self.edges.len()
    }
}

/// The mean of a sequence's rows.
pub(crate) fn mean(rows: &[Vec<f32>]) -> Vec<f32> {
    let of_column = |column| rows.iter().map(|row| row[column]).sum::<f32>() / rows.len() as f32;
    (0..rows.first().map_or(0, Vec::len))
        .map(of_column)
        .collect()
}
