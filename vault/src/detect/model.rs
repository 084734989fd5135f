//! Runs the name model on as little text as it can, and remembers what it said.
//!
//! The model costs some thousand times more than the patterns, so it reads only the words around
//! one that could be a name, and a line that it has read is never read again.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hushgate_bert::Bert;

use super::Scan;
use crate::hash::Hashed;
use crate::name_words::needs_model;

use crate::text::{Gap, Shape, Text, slice};
use crate::{Error, Result};

/// The tokens on each side of a possible name that the model reads with it.
const CONTEXT: usize = 4;
/// The most tokens scored in one run. Attention is quadratic, so this keeps long lines linear.
const MAX_WINDOW: usize = 48;
/// The most pieces of one word. A longer one is a hash or a key.
const MAX_PIECES: usize = 8;
/// The scores that each generation of the cache may hold; a line counts as one more.
const CACHE_SIZE: usize = 200_000;

/// The model's probabilities for one token, in 255ths.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Score {
    person: u8,
    place: u8,
    /// Whether the word is too rare to be one piece.
    is_rare: bool,
}

/// The scores of a text's tokens. Without the model, all are zero.
#[derive(Default)]
pub(super) struct Scores(Vec<Score>);

impl Scores {
    pub(super) fn person(&self, index: usize) -> f32 {
        self.0
            .get(index)
            .map_or(0.0, |score| f32::from(score.person) / 255.0)
    }

    pub(super) fn is_rare(&self, index: usize) -> bool {
        self.0.get(index).is_some_and(|score| score.is_rare)
    }

    pub(super) fn place(&self, index: usize) -> f32 {
        self.0
            .get(index)
            .map_or(0.0, |score| f32::from(score.place) / 255.0)
    }
}

/// The scores above zero in one line, by the token's position in it.
type LineScores = Arc<[(u32, Score)]>;

/// Scores by a salted hash of their line, so no text is kept. When the newer generation is full,
/// the older one is dropped.
#[derive(Default)]
struct Cache {
    newer: Hashed<LineScores>,
    older: Hashed<LineScores>,
    size: usize,
}

impl Cache {
    fn get(&mut self, key: u64) -> Option<LineScores> {
        if let Some(scores) = self.older.remove(&key) {
            self.insert(key, scores);
        }
        self.newer.get(&key).cloned()
    }

    fn insert(&mut self, key: u64, scores: LineScores) {
        if self.size >= CACHE_SIZE {
            self.older = std::mem::take(&mut self.newer);
            self.size = 0;
        }
        self.size += 1 + scores.len();
        self.newer.insert(key, scores);
    }
}

struct Loaded {
    bert: Bert,

    person_labels: Vec<usize>,
    place_labels: Vec<usize>,
}

pub(super) struct NameModel {
    folder: PathBuf,
    loaded: OnceLock<Loaded>,
    hasher: RandomState,
    cache: Mutex<Cache>,
}

/// A line that may hold a name.
struct Line<'t> {
    text: &'t Text<'t>,
    tokens: Range<usize>,
    /// The positions in it of the words that may be names.
    open: Vec<usize>,
    key: u64,
}

impl NameModel {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            loaded: OnceLock::new(),
            hasher: RandomState::new(),
            cache: Mutex::default(),
        }
    }

    pub(super) fn score(&self, scans: &[Scan]) -> Result<Vec<Scores>> {
        let lines: Vec<Vec<Line>> = scans.iter().map(|scan| self.lines(scan)).collect();
        let mut results = Hashed::<LineScores>::default();
        let mut unread = Vec::new();
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        for line in lines.iter().flatten() {
            results.entry(line.key).or_insert_with(|| {
                cache().get(line.key).unwrap_or_else(|| {
                    unread.push(line);
                    LineScores::default()
                })
            });
        }
        if !unread.is_empty() {
            let read = self.load().and_then(|loaded| loaded.read(&unread));
            for (line, scores) in unread
                .iter()
                .zip(read.map_err(|error| Error::NameModel(error.to_string()))?)
            {
                cache().insert(line.key, scores.clone());
                results.insert(line.key, scores);
            }
        }
        let scores = scans.iter().zip(&lines).map(|(scan, lines)| {
            let mut all = vec![Score::default(); scan.text.len()];
            for line in lines {
                for (position, score) in results
                    .get(&line.key)
                    .into_iter()
                    .flat_map(|scores| scores.iter())
                {
                    if let Some(slot) = all.get_mut(line.tokens.start + *position as usize) {
                        *slot = *score;
                    }
                }
            }
            Scores(all)
        });
        Ok(scores.collect())
    }

    fn lines<'t>(&self, scan: &Scan<'t>) -> Vec<Line<'t>> {
        let text = scan.text;
        let mut end = 0;
        let lines = text
            .tokens()
            .chunk_by(|_, next| next.gap < Gap::Line)
            .filter_map(|line| {
                end += line.len();
                // Marks that quote or list a line only confuse the model.
                let start =
                    (end - line.len()..end).find(|index| text.at(*index).is_alphanumeric())?;
                // In a line of code, only a capitalised word is worth a run.
                let is_code = (start..end)
                    .filter(|index| text.is_mark(*index, "{}=;_`"))
                    .count()
                    >= 3;
                let is_open = |index: &usize| {
                    scan.is_free(*index)
                        && (!is_code || text.at(*index).shape == Shape::Title)
                        && needs_model(text, *index)
                };
                let open: Vec<_> = (start..end)
                    .filter(is_open)
                    .map(|index| index - start)
                    .collect();
                (!open.is_empty()).then(|| {
                    let key = self
                        .hasher
                        .hash_one((slice(text.as_str(), text.bytes(start..end)), &open));
                    Line {
                        text,
                        tokens: start..end,
                        open,
                        key,
                    }
                })
            });
        lines.collect()
    }

    /// A failure is not kept, so a model that is mended works without a restart.
    fn load(&self) -> hushgate_bert::Result<&Loaded> {
        if let Some(loaded) = self.loaded.get() {
            return Ok(loaded);
        }
        let bert = Bert::open(&self.folder)?;
        let loaded = Loaded {
            person_labels: bert.labels_of("PER")?,
            place_labels: bert.labels_of("LOC")?,
            bert,
        };
        Ok(self.loaded.get_or_init(|| loaded))
    }
}

impl Line<'_> {
    /// The tokens to score around each possible name, and the tokens to read for them.
    fn windows(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let mut stretches: Vec<Range<usize>> = Vec::new();
        for index in self
            .open
            .iter()
            .map(|position| self.tokens.start + position)
        {
            match stretches.last_mut() {
                Some(last)
                    if index <= last.end + 2 * CONTEXT && index - last.start < MAX_WINDOW =>
                {
                    last.end = index + 1
                }
                _ => stretches.push(index..index + 1),
            }
        }
        let widen = |tokens: &Range<usize>, by: usize| {
            tokens.start.saturating_sub(by).max(self.tokens.start)
                ..(tokens.end + by).min(self.tokens.end)
        };
        stretches
            .into_iter()
            .map(move |tokens| (widen(&tokens, 2), widen(&tokens, CONTEXT)))
    }
}

/// A stretch of a line for the model to read.
struct Window {
    line: usize,
    /// The tokens whose scores are kept; a little more is read on each side.
    scored: Range<usize>,
    /// For each piece, the token that it is from.
    owners: Vec<usize>,
}

impl Loaded {
    fn read(&self, lines: &[&Line]) -> hushgate_bert::Result<Vec<LineScores>> {
        let (mut windows, mut sequences) = (Vec::new(), Vec::new());
        for (number, line) in lines.iter().enumerate() {
            for (scored, read) in line.windows() {
                let (mut owners, mut sequence) = (Vec::new(), Vec::new());
                for index in read {
                    let word = line.text.word(index);
                    let pieces = self
                        .bert
                        .pieces(slice(word, 0..word.floor_char_boundary(64)))?;
                    // A hash or a number says as much in two pieces as in twenty.
                    let most = if line.text.at(index).has_digit() {
                        2
                    } else {
                        MAX_PIECES
                    };
                    let room = self.bert.max_pieces().saturating_sub(sequence.len());
                    sequence.extend(pieces.into_iter().take(most.min(room)));
                    owners.resize(sequence.len(), index);
                }
                windows.push(Window {
                    line: number,
                    scored,
                    owners,
                });
                sequences.push(sequence);
            }
        }

        let mut scores = vec![Vec::new(); lines.len()];
        for (window, pieces) in windows.iter().zip(self.bert.classify(&sequences)?) {
            let share = |labels: &[usize], piece: &[f32]| {
                (labels.iter().map(|label| piece[*label]).sum::<f32>() * 255.0).round() as u8
            };
            let mut next = 0;
            for word in window.owners.chunk_by(|one, other| one == other) {
                // The model was taught on each word's first piece.
                let (index, piece) = (&word[0], &pieces[next]);
                next += word.len();
                if !window.scored.contains(index) {
                    continue;
                }
                let score = Score {
                    person: share(&self.person_labels, piece),
                    place: share(&self.place_labels, piece),
                    is_rare: word.len() > 1,
                };
                if score != Score::default() {
                    scores[window.line]
                        .push(((index - lines[window.line].tokens.start) as u32, score));
                }
            }
        }
        Ok(scores.into_iter().map(LineScores::from).collect())
    }
}
