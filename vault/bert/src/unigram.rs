//! Cuts text into a SentencePiece vocabulary's likeliest pieces.
//!
//! The `tokenizers` crate gives the same pieces, but first builds a trie of the 250,000 entries,
//! which would cost every short-lived process more time and memory than the model does.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use serde::Deserialize;

use crate::{Error, Result};

const WORD_START: char = '▁';
/// In characters.
const LONGEST_PIECE: usize = 16;
/// The id of a character that has no piece, and a score below any other.
const UNKNOWN: (u32, f32) = (3, -30.0);
/// `<s>` and the like, which no text may spell.
const CONTROL_PIECES: usize = 4;

/// One piece of a run of text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Its row in the model's table.
    pub id: u32,
    /// Its bytes in the run. It has none if it only marks the start.
    pub bytes: Range<usize>,
}

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    model: Vocabulary<'a>,
}

#[derive(Deserialize)]
struct Vocabulary<'a> {
    #[serde(borrow)]
    vocab: Vec<(Cow<'a, str>, f32)>,
}

pub(crate) struct Unigram(HashMap<Box<str>, (u32, f32)>);

impl Unigram {
    /// Adapters on one model use one copy.
    pub(crate) fn shared(path: &Path) -> Result<Arc<Self>> {
        static LATEST: Mutex<(PathBuf, Weak<Unigram>)> = Mutex::new((PathBuf::new(), Weak::new()));
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(unigram) = latest.1.upgrade().filter(|_| latest.0 == path) {
            return Ok(unigram);
        }
        let unigram = Arc::new(Self::open(path)?);
        *latest = (path.to_owned(), Arc::downgrade(&unigram));
        Ok(unigram)
    }

    fn open(path: &Path) -> Result<Self> {
        let json = std::fs::read_to_string(path).map_err(|error| Error::file(path, error))?;
        let file: File = serde_json::from_str(&json).map_err(|error| Error::file(path, error))?;
        let entries = file.model.vocab.into_iter().zip(0..).skip(CONTROL_PIECES);
        Ok(Self(
            entries
                .map(|((piece, score), id)| (piece.into(), (id, score)))
                .collect(),
        ))
    }

    pub(crate) fn pieces(&self, run: &str) -> Vec<Piece> {
        let text = format!("{WORD_START}{run}");
        let bounds = Vec::from_iter(text.char_indices().map(|(at, _)| at).chain([text.len()]));
        // For each bound, the best score of a way there, and the start and id of its last piece.
        let mut best = vec![(0.0, 0, 0)];
        for end in 1..bounds.len() {
            let ways = (end.saturating_sub(LONGEST_PIECE)..end).filter_map(|start| {
                let known = self.0.get(text.get(bounds[start]..bounds[end])?).copied();
                let (id, score) = known.or((start + 1 == end).then_some(UNKNOWN))?;
                Some((best[start].0 + score, start, id))
            });
            let way = ways.max_by(|one: &(f32, _, _), other| one.0.total_cmp(&other.0));
            best.extend(way);
        }
        let in_run = |bound: usize| bounds[bound].saturating_sub(WORD_START.len_utf8());
        let (mut pieces, mut end) = (Vec::new(), bounds.len() - 1);
        while end > 0 {
            let (_, start, id) = best[end];
            pieces.push(Piece {
                id,
                bytes: in_run(start)..in_run(end),
            });
            end = start;
        }
        pieces.reverse();
        pieces
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pieces_are_those_of_the_library_that_training_uses() {
        let models = std::env::var_os("HUSHGATE_MODELS").expect("`make test` sets it");
        let path = Path::new(&models)
            .join("sentence-transformers--paraphrase-multilingual-MiniLM-L12-v2/tokenizer.json");
        let (ours, theirs) = (
            Unigram::open(&path).unwrap(),
            tokenizers::Tokenizer::from_file(&path).unwrap(),
        );
        for run in "Kjærgaard's <k.ito@example.com>; 请把合同发给王小明。 佐藤さんに Баррозу, Hauptstraße 12b/4 x_y=0x1F".split(' ') {
            let (pieces, wanted) = (ours.pieces(run), theirs.encode(run, false).unwrap());
            assert_eq!(Vec::from_iter(pieces.iter().map(|it| it.id)), wanted.get_ids(), "{run}");
            assert_eq!(String::from_iter(pieces.iter().filter_map(|it| run.get(it.bytes.clone()))), run);
        }
    }
}
