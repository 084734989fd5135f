//! Labels for each piece of a text, from multilingual MiniLM and an adapter.

use std::path::Path;
use std::sync::Arc;

use crate::layers::softmax;
use crate::model::{Model, mean};
use crate::unigram::{Piece, Unigram};
use crate::{Error, Result};

const EDGES: [u32; 2] = [0, 2];
const BASE_SHAPE: [usize; 2] = [250_037, 384];

/// The base model, with an adapter's changes to its lower layers and the adapter's head.
pub struct Tagger {
    model: Model,
    unigram: Arc<Unigram>,
}

impl Tagger {
    /// Opens a folder that holds `config.json`, `tokenizer.json` and `model.safetensors`.
    pub fn open(folder: &Path, adapter: &'static [u8]) -> Result<Self> {
        let model = Model::open(folder, EDGES, Some(adapter))?;
        if model.shape()? != BASE_SHAPE {
            return Err(Error::file(
                folder,
                "it is not paraphrase-multilingual-MiniLM-L12-v2, the only model that the adapter fits",
            ));
        }
        let (unigram, loaded) = rayon::join(
            || Unigram::shared(&folder.join("tokenizer.json")),
            || model.encoder().map(drop),
        );
        loaded.and(unigram).map(|unigram| Self { model, unigram })
    }

    /// The pieces of a run of text that is in NFKC and has no white space.
    pub fn pieces(&self, run: &str) -> Vec<Piece> {
        self.unigram.pieces(run)
    }

    /// The probability of each label for each whole sequence, from the mean of its pieces.
    pub fn classify_whole(&self, sequences: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let scores = self.model.run(sequences)?;
        let mut means = Vec::from_iter(scores.iter().map(|rows| mean(rows)));
        means.iter_mut().for_each(|it| softmax(it));
        Ok(means)
    }

    /// For each piece of each sequence, the probability of each label.
    pub fn classify(&self, sequences: &[Vec<u32>]) -> Result<Vec<Vec<Vec<f32>>>> {
        let parts = sequences
            .iter()
            .flat_map(|pieces| pieces.chunks(self.model.max_pieces().max(1)));
        let parts = Vec::from_iter(parts.map(<[u32]>::to_vec));
        let mut outputs = self.model.run(&parts)?;
        outputs.iter_mut().flatten().for_each(|it| softmax(it));
        let mut rows = outputs
            .into_iter()
            .zip(&parts)
            .flat_map(|(rows, part)| rows.into_iter().skip(1).take(part.len()));
        Ok(sequences
            .iter()
            .map(|pieces| rows.by_ref().take(pieces.len()).collect())
            .collect())
    }
}
