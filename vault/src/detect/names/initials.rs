//! Initials that sign a message. One or two letters tell the model nothing.

use std::ops::Range;

use crate::lexicon::Class;
use crate::text::{Gap, Shape, Source, Text, before};

/// The fewest tokens in a line of prose, with its full stop.
const PROSE: usize = 5;

/// The initials from `index`, if they have a line to themselves that ends a paragraph of prose.
pub(super) fn signing(text: &Text, index: usize) -> Option<Range<usize>> {
    let token = text.at(index);
    // OCR reads many an icon as a letter or two.
    if token.len() > 2 || !token.is_capitalised() || text.source == Source::Ocr {
        return None;
    }
    let has_dash = token.gap < Gap::Line && text.is_mark(before(index, 1), "-~");
    let first = index - usize::from(has_dash);
    let is_dotted = text.joins(index + 1, ".") && text.at(index + 2).len() == 1;
    let end = index + if is_dotted { 3 } else { 1 };
    let end = end + usize::from(is_dotted && text.is_mark(end, "."));
    let is_a_line = text.at(first).gap >= Gap::Line && text.at(end).gap >= Gap::Line;
    let follows_prose = first >= PROSE
        && text.is_mark(first - 1, ".?!")
        && (first + 1 - PROSE..first).all(|at| text.at(at).gap <= Gap::Space);
    // A lone letter may be a list's, and "No" a button.
    let is_marked = has_dash || is_dotted || token.shape == Shape::Upper && token.len() == 2;
    let is_a_word = token.len() == 2 && text.has(index, Class::ORDINARY);
    (is_a_line && follows_prose && is_marked && !is_a_word).then_some(index..end)
}
