//! Words in capitals throughout, as on a bank statement or a ticket.
//!
//! The model knows `Okafor` and `payment`, but cuts `OKAFOR` and `PAYMENT` into pieces that say little.
//! So it is given each such word as people usually write it.

use std::ops::Range;

use crate::lexicon::dictionary;
use crate::name_words::ABBREVIATION;
use crate::text::{Gap, Shape, Text, before};

/// How many of the word's letters keep their case. The rest are made small.
pub(super) fn kept(text: &Text, index: usize, window: &Range<usize>) -> usize {
    if !is_shouted(text, index, window) {
        return usize::MAX;
    }
    // In another script every word is strange, and with a capital each would look like a name.
    let is_latin = text.word(index).contains(|it: char| it.is_ascii());
    usize::from(is_latin && !text.is_plain_word(index))
}

/// It looks no further than the window, since that is what the model's answer is cached by.
fn is_shouted(text: &Text, index: usize, window: &Range<usize>) -> bool {
    let is_capitals = |at: usize| window.contains(&at) && text.at(at).shape == Shape::Upper;
    let is_a_pair = |first: usize, second: usize| {
        is_capitals(first)
            && is_capitals(second)
            && (first + 1..=second).all(|at| text.at(at).gap <= Gap::Space)
            && (first + 1..second).all(|at| text.is_mark(at, ",-'./"))
    };
    let is_in_a_constant = |mark: usize| window.contains(&mark) && text.joins(mark, "_");
    let is_among_others =
        (1..=2).any(|it| is_a_pair(before(index, it), index) || is_a_pair(index, index + it));
    let length = text.at(index).len();
    is_capitals(index)
        && length > 1
        && !is_in_a_constant(before(index, 1))
        && !is_in_a_constant(index + 1)
        && (length > ABBREVIATION
            || dictionary::has_name(text.word(index))
            || is_among_others && (length == ABBREVIATION || text.is_plain_word(index)))
}
