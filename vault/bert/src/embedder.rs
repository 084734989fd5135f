//! Sentence embeddings.

use std::path::Path;

use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::{Model as _, Tokenizer};

use crate::model::{Model, mean};
use crate::{Error, Result};

/// An uncased model that gives a text's meaning as a vector.
pub struct Embedder {
    model: Model,
    tokenizer: Tokenizer,
}

impl Embedder {
    /// Opens a folder that holds `config.json`, `vocab.txt` and `model.safetensors`.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("vocab.txt");
        let vocabulary = WordPiece::from_file(&path.to_string_lossy())
            .build()
            .map_err(|error| Error::file(&path, error))?;
        let id = |token| {
            vocabulary
                .token_to_id(token)
                .ok_or_else(|| Error::file(&path, format!("it has no {token}")))
        };
        let model = Model::open(folder, [id("[CLS]")?, id("[SEP]")?], None)?;
        let mut tokenizer = Tokenizer::new(vocabulary);
        tokenizer
            .with_normalizer(Some(BertNormalizer::default()))
            .map_err(Error::Tokenizer)?;
        tokenizer.with_pre_tokenizer(Some(BertPreTokenizer));
        Ok(Self { model, tokenizer })
    }

    /// A vector of length one for each text: the mean of its pieces. A long text is cut short.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let pieces = texts.iter().map(|text| {
            let encoding = self
                .tokenizer
                .encode_fast(*text, false)
                .map_err(Error::Tokenizer)?;
            let mut pieces = encoding.get_ids().to_vec();
            pieces.truncate(self.model.max_pieces());
            Ok(pieces)
        });
        let sequences = pieces.collect::<Result<Vec<_>>>()?;
        let means = self.model.run(&sequences)?.into_iter().map(|rows| {
            let mean = mean(&rows);
            let length = mean.iter().map(|part| part * part).sum::<f32>().sqrt();
            (mean.iter().map(|part| part / length.max(f32::EPSILON))).collect()
        });
        Ok(means.collect())
    }
}
