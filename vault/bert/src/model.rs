//! A model's folder, and running batches through it.

use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use candle_core::Tensor;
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
    /// One run uses every core, or the GPU, so a second would only take memory.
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
        Ok(Self {
            config: serde_json::from_slice(&config).map_err(|error| Error::file(&path, error))?,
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

    /// Each sequence's rows of `head`'s output, those of its two edges included.
    pub(crate) fn run(
        &self,
        sequences: &[Vec<u32>],
        head: impl Fn(&Encoder, &Tensor) -> Result<Tensor> + Sync,
    ) -> Result<Vec<Vec<Vec<f32>>>> {
        if sequences.is_empty() {
            return Ok(Vec::new());
        }
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let encoder = self.encoder()?;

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
        // A lone batch would stay on this thread, and wake the pool anew for each product.
        let outputs: Vec<_> =
            rayon::scope(|_| batches.par_iter().map(run_batch).collect::<Result<_>>())?;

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
