//! Runs the name model on as little text as it can, and remembers what it said.
//!
//! The model costs some thousand times more than the patterns, so it reads only the words around
//! one that is in no English dictionary, and a window that it has read is never read again.

mod cache;
mod capitals;
mod strings;
mod windows;

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hushgate_bert::Tagger;
use unicode_normalization::UnicodeNormalization;

use self::cache::Cache;
use super::scan::Scan;
use crate::hash::Hashed;
use crate::text::{Gap, Text};
use crate::{Error, Result};

/// `vault/training` makes it.
const ADAPTER: &[u8] = include_bytes!("adapter.safetensors");
/// The pieces that stood for a new line and for a wide gap in training.
const LINE_BREAK: u32 = 2;
const COLUMN_BREAK: u32 = 768;
/// A longer word is a hash or a key, and its start says as much.
const LONGEST_WORD: usize = 24;
/// In 255ths. Any capitalised words score a little with no context, as a setting's title does.
const LEAST_PERSON_ALONE: u8 = 25;
const LEAST_ADDRESS_ALONE: u8 = 128;

/// The model's probabilities for one token: of a person, an address and a handle, in 255ths.
type Score = [u8; 3];

/// What the model made of a text's tokens.
#[derive(Default)]
pub(super) struct Scores {
    /// Empty without the model. `None` for a token that it did not read.
    read: Vec<Option<Score>>,
    open: Vec<bool>,
}

impl Scores {
    pub(super) fn is_read(&self, index: usize) -> bool {
        self.read.get(index).is_some_and(Option::is_some)
    }

    /// Whether the token is one that the model was asked about, and not only context.
    pub(super) fn is_open(&self, index: usize) -> bool {
        self.open.get(index) == Some(&true)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.read.is_empty()
    }

    /// Streets are named after people, so before a number the model may take a name for one. What it
    /// mostly takes for an address, and has not become one, therefore counts as a person.
    pub(super) fn person(&self, index: usize) -> f32 {
        let as_address = Some(self.address(index)).filter(|share| *share > 0.5);
        self.share(index, 0) + as_address.unwrap_or(0.0)
    }

    pub(super) fn address(&self, index: usize) -> f32 {
        self.share(index, 1)
    }

    pub(super) fn handle(&self, index: usize) -> f32 {
        self.share(index, 2)
    }

    fn share(&self, index: usize, label: usize) -> f32 {
        let score = self.read.get(index).copied().flatten();
        score.map_or(0.0, |score| f32::from(score[label]) / 255.0)
    }
}

pub(super) struct NameModel {
    folder: PathBuf,
    tagger: OnceLock<Tagger>,
    hasher: RandomState,
    cache: Mutex<Cache>,
}

impl NameModel {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            tagger: OnceLock::new(),
            hasher: RandomState::new(),
            cache: Mutex::default(),
        }
    }

    pub(super) fn score(&self, scans: &[Scan]) -> Result<Vec<Scores>> {
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut results, mut unread, mut planned) = (Hashed::default(), Vec::new(), Vec::new());
        for scan in scans {
            let (text, open) = (scan.text, windows::open_tokens(scan));
            let mut plan = |tokens: &Range<usize>| {
                let key = self.hasher.hash_one(text.written(tokens.clone()));
                results.entry(key).or_insert_with(|| {
                    cache().get(key).unwrap_or_else(|| {
                        unread.push((key, text, tokens.clone()));
                        Arc::default()
                    })
                });
                key
            };
            let windows = windows::around(text, &open).into_iter();
            let windows = Vec::from_iter(windows.map(|it| (plan(&it.read), it)));
            let strings = strings::worth_reading(text, &open).into_iter();
            let strings = Vec::from_iter(strings.map(|it| (plan(&it), it)));
            planned.push((open, windows, strings));
        }
        if !unread.is_empty() {
            let read = self.load().and_then(|tagger| read(tagger, &unread));
            for ((key, ..), scores) in unread
                .iter()
                .zip(read.map_err(|error| Error::NameModel(error.to_string()))?)
            {
                cache().insert(*key, scores.clone());
                results.insert(*key, scores);
            }
        }
        let scores = planned.into_iter().map(|(open, windows, strings)| {
            let mut read = vec![None; if windows.is_empty() { 0 } else { open.len() }];
            for (key, window) in windows {
                for (index, score) in window.read.zip(results[&key].iter()) {
                    // Where windows overlap, the one that has the token at its middle counts.
                    if read[index].is_none() || window.middle.contains(&index) {
                        read[index] = Some(*score);
                    }
                }
            }
            for (key, string) in strings {
                for (index, &[person, address, _]) in string.zip(results[&key].iter()) {
                    let in_code = read[index].get_or_insert_default();
                    if person >= LEAST_PERSON_ALONE {
                        in_code[0] = person.max(in_code[0]);
                    }
                    if address >= LEAST_ADDRESS_ALONE {
                        in_code[1] = address.max(in_code[1]);
                    }
                }
            }
            Scores { read, open }
        });
        Ok(scores.collect())
    }

    /// A failure is not kept, so a model that is mended works without a restart.
    fn load(&self) -> hushgate_bert::Result<&Tagger> {
        if let Some(tagger) = self.tagger.get() {
            return Ok(tagger);
        }
        let tagger = Tagger::open(&self.folder, ADAPTER)?;
        Ok(self.tagger.get_or_init(|| tagger))
    }
}

/// A score for each token of each window: the mean of its pieces'.
fn read(
    tagger: &Tagger,
    windows: &[(u64, &Text, Range<usize>)],
) -> hushgate_bert::Result<Vec<Arc<[Score]>>> {
    let (sequences, places): (Vec<_>, Vec<_>) = windows
        .iter()
        .map(|(_, text, tokens)| encode(tagger, text, tokens.clone()))
        .unzip();
    let scores = tagger
        .classify(&sequences)?
        .into_iter()
        .zip(places)
        .map(|(rows, places)| {
            let score = |pieces: Range<usize>| {
                let count = pieces.len().max(1) as f32;
                [1, 2, 3].map(|label| {
                    (rows[pieces.clone()]
                        .iter()
                        .map(|row| row[label])
                        .sum::<f32>()
                        / count
                        * 255.0)
                        .round() as u8
                })
            };
            places.into_iter().map(score).collect()
        });
    Ok(scores.collect())
}

/// The window's pieces, and which of them each token is in.
fn encode(tagger: &Tagger, text: &Text, tokens: Range<usize>) -> (Vec<u32>, Vec<Range<usize>>) {
    let (mut sequence, mut places) = (Vec::new(), Vec::new());
    for run in Vec::from_iter(tokens.clone()).chunk_by(|_, next| text.glued(*next)) {
        match text.at(run[0]).gap {
            _ if run[0] == tokens.start => {}
            Gap::Line | Gap::Paragraph => sequence.push(LINE_BREAK),
            Gap::Wide => sequence.push(COLUMN_BREAK),
            Gap::None | Gap::Space => {}
        }
        let (mut spelt, mut words) = (String::new(), Vec::new());
        for index in run {
            let start = spelt.len();
            let mut letters = text.word(*index).chars().take(LONGEST_WORD).nfkc().fuse();
            spelt.extend(letters.by_ref().take(capitals::kept(text, *index, &tokens)));
            spelt.extend(letters.flat_map(char::to_lowercase));
            words.push(start..spelt.len());
        }
        let pieces = tagger.pieces(&spelt);
        places.extend(words.iter().map(|word| {
            let first = pieces.partition_point(|piece| piece.bytes.end <= word.start);
            let end = pieces.partition_point(|piece| piece.bytes.start < word.end);
            sequence.len() + first..sequence.len() + end
        }));
        sequence.extend(pieces.iter().map(|piece| piece.id));
    }
    (sequence, places)
}
