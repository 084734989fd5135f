//! Text that was read from an image, and where it is.

use std::ops::Range;

use super::{PixelRect, draw};
use crate::Plain;

/// A run of words with no wide gap: a line of a paragraph, a cell or a button's label.
#[derive(Clone)]
#[non_exhaustive]
pub struct Line {
    /// The real text.
    pub text: Plain,
    /// The bounds of its ink.
    pub rect: PixelRect,
    /// Its words, from the left.
    pub words: Vec<Word>,
}

/// One word of a [`Line`].
#[derive(Clone)]
#[non_exhaustive]
pub struct Word {
    /// The real text.
    pub text: Plain,
    /// Its columns, at the full height of its line.
    pub rect: PixelRect,
    /// False if OCR had little confidence in it, and the app did not confirm it.
    pub sure: bool,
    /// OCR saw a space before it that the app says is not there.
    pub(super) glued: bool,
}

impl Line {
    pub(super) fn new(words: Vec<Word>) -> Option<Self> {
        let rect = words
            .iter()
            .map(|word| word.rect)
            .reduce(PixelRect::union)?;
        Some(Self {
            text: Self::spell(&words),
            rect,
            words,
        })
    }

    pub(super) fn spell(words: &[Word]) -> Plain {
        let mut text = String::new();
        for (range, word) in placed(words) {
            if text.len() < range.start {
                text.push(' ');
            }
            text.push_str(word.text.expose());
        }
        text.into()
    }

    /// Each word, with its bytes in the line's text.
    pub(super) fn placed_words(&self) -> impl Iterator<Item = (Range<usize>, &Word)> {
        placed(&self.words)
    }
}

fn placed(words: &[Word]) -> impl Iterator<Item = (Range<usize>, &Word)> {
    words.iter().scan(0, |end, word| {
        let start = *end + usize::from(*end > 0 && !word.glued);
        *end = start + word.text.expose().len();
        Some((start..*end, word))
    })
}

impl Word {
    pub(super) fn new(text: String, rect: PixelRect, sure: bool) -> Self {
        Self {
            text: text.into(),
            rect,
            sure,
            glued: false,
        }
    }

    /// Whether this is a doubtful reading of something long enough to be a value, not of an icon.
    pub(super) fn is_unreadable(&self) -> bool {
        !self.sure && self.rect.width * 2 >= self.rect.height * 5
    }

    /// Columns that are certain to hold these bytes of the word. The font is unknown, so both a
    /// fixed and a proportional one are assumed, and the wider answer is taken.
    pub(super) fn rect_of(&self, part: Range<usize>) -> PixelRect {
        let text = self.text.expose();
        let shares = |end: usize| {
            let before = text.get(..end).unwrap_or(text);
            let fixed = before.chars().count() as f32 / text.chars().count().max(1) as f32;
            let proportional = draw::text_width(before, 1.0) / draw::text_width(text, 1.0).max(0.1);
            (fixed.min(proportional), fixed.max(proportional))
        };
        let column = |share: f32| self.rect.x + (share * self.rect.width as f32).round() as u32;
        let slack = self.rect.height / 6;
        let left = column(shares(part.start).0).saturating_sub(slack);
        let right = column(shares(part.end).1) + slack;
        self.rect
            .with_columns(left.max(self.rect.x), right.min(self.rect.right()))
    }
}
