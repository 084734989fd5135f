//! Text that was read from an image, and where it is.

use std::ops::Range;

use super::PixelRect;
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
}

/// From the top, and each row from the left.
pub(super) fn in_reading_order<T>(lines: &mut [T], rect: impl Fn(&T) -> PixelRect) {
    lines.sort_by_key(|line| rect(line).y);
    for row in
        lines.chunk_by_mut(|a, b| rect(b).y - rect(a).y <= rect(a).height.min(rect(b).height) / 4)
    {
        row.sort_by_key(|line| rect(line).x);
    }
}
