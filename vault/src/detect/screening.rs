//! Rules out words that can't be names, at a millionth of the cost of running the model.
//!
//! The model's table of word vectors knows some twenty thousand whole words. Names lie in one
//! direction from ordinary words, and the word lists give that direction.

use std::sync::atomic::{AtomicU8, Ordering};

use hushgate_bert::{Bert, Result};

use super::names;
use crate::lexicon::{self, Class};
use crate::text::Text;

/// How far from ordinary words (0) towards names (1) a word must lie to be worth a run.
const THRESHOLD: f32 = 0.3;
/// The same for a word whose capital or context suggests a name.
const THRESHOLD_IN_CONTEXT: f32 = 0.2;
/// Every word of the lists would give the same direction, more slowly.
const SAMPLE_STEP: usize = 3;

pub(super) struct Screening {
    direction: Vec<f32>,
    origin: f32,
    /// Each word's likeness in hundredths, plus one, once it has been worked out.
    likeness: Vec<AtomicU8>,
}

impl Screening {
    pub(super) fn new(bert: &Bert) -> Result<Self> {
        let (names, words) = (centre(bert, Class::GIVEN)?, centre(bert, Class::COMMON)?);
        let mut direction: Vec<f32> = names
            .iter()
            .zip(&words)
            .map(|(name, word)| name - word)
            .collect();
        let length = dot(&direction, &direction);
        direction.iter_mut().for_each(|part| *part /= length);
        let likeness = std::iter::repeat_with(AtomicU8::default)
            .take(bert.vocabulary_size())
            .collect();
        Ok(Self {
            origin: dot(&direction, &words),
            direction,
            likeness,
        })
    }

    pub(super) fn may_be_name(&self, bert: &Bert, text: &Text, index: usize) -> Result<bool> {
        let token = text.at(index);
        let pieces = bert.pieces(text.word(index))?;
        let [piece] = pieces.as_slice() else {
            return Ok(true);
        };
        let Some(slot) = self.likeness.get(*piece as usize) else {
            return Ok(true);
        };
        if slot.load(Ordering::Relaxed) == 0 {
            let likeness = dot(&self.direction, &unit(bert.word_vector(*piece)?)) - self.origin;
            // A model whose vectors give no direction rules nothing out.
            let hundredths = if likeness.is_nan() {
                100
            } else {
                (likeness.clamp(0.0, 1.0) * 100.0) as u8
            };
            slot.store(hundredths + 1, Ordering::Relaxed);
        }
        let likeness = f32::from(slot.load(Ordering::Relaxed) - 1) / 100.0;
        let in_context = token.is_capitalised() && !text.starts_sentence(index)
            || names::is_addressed(text, index);
        Ok(likeness
            >= if in_context {
                THRESHOLD_IN_CONTEXT
            } else {
                THRESHOLD
            }
            || in_context && token.class.has(Class::WORD_NAME))
    }
}

/// The mean direction of a section's words.
fn centre(bert: &Bert, section: Class) -> Result<Vec<f32>> {
    let mut vectors = Vec::new();
    for (word, _) in lexicon::words()
        .filter(|(_, class)| *class == section)
        .step_by(SAMPLE_STEP)
    {
        if let [piece] = bert.pieces(word)?.as_slice() {
            vectors.push(unit(bert.word_vector(*piece)?));
        }
    }
    let width = vectors.first().map_or(0, Vec::len);
    Ok((0..width)
        .map(|part| vectors.iter().map(|vector| vector[part]).sum::<f32>() / vectors.len() as f32)
        .collect())
}

fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt();
    vector.iter_mut().for_each(|part| *part /= length);
    vector
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}
