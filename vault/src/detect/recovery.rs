//! A wallet's recovery phrase, and lists of backup codes.

use bip39::Language;

use super::Scan;
use crate::Kind;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, Token, before, runs};

const FEWEST_WORDS: usize = 12;
const MOST_WORDS: usize = 33;
/// How many tokens of a sentence may lie between a label and the first code.
const REACH: usize = 30;
const LONGEST_CODE: usize = 11;

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    for index in text.keyword("codes") {
        if text.is(before(index, 1), &["backup", "recovery", "scratch"]) {
            codes(scan, index + 1);
        }
    }
    let may_be_inside =
        |it: Token| (it.shape == Shape::Lower) & (3..=8).contains(&it.len()) | !it.is_word();
    // Prose seldom has that many such words in a row.
    if runs(text.tokens(), FEWEST_WORDS, may_be_inside)
        .next()
        .is_none()
    {
        return;
    }
    let mut index = 0;
    while index < text.len() {
        index = match text.at(index).shape {
            Shape::Lower if text.len() - index >= FEWEST_WORDS => phrase(scan, index),
            _ => index + 1,
        };
    }
}

/// Takes the run of short words at `start` if it is a phrase. Gives the token to go on from.
fn phrase(scan: &mut Scan, start: usize) -> usize {
    let text = scan.text;
    let is_word =
        |at: usize| text.at(at).shape == Shape::Lower && (3..=8).contains(&text.at(at).len());
    let is_numbering = |at: &usize| {
        text.at(*at).is_digits() && text.at(*at).len() <= 2 || text.is_mark(*at, ".,)")
    };
    let next = |at: &usize| {
        (at + 1..at + 5)
            .find(|at| !is_numbering(at))
            .filter(|at| is_word(*at))
    };
    let words =
        || std::iter::successors(Some(start).filter(|at| is_word(*at)), next).take(MOST_WORDS);
    if words().nth(FEWEST_WORDS - 1).is_none() {
        return words().last().unwrap_or(start) + 1;
    }
    let label = (1..=6)
        .map(|back| before(start, back))
        .find(|at| text.at(*at).is_word() && !text.is(*at, &["is", "are"]));
    let is_labelled = label.is_some_and(|at| text.is(at, &["seed", "phrase", "mnemonic", "words"]));
    // Prose has "the" or "and" long before its twelfth word, and the standard list has neither.
    let belongs = |at: &usize| {
        Language::English.find_word(text.word(*at)).is_some()
            || is_labelled && !text.has(*at, Class::FUNCTION)
    };
    match words().take_while(belongs).enumerate().last() {
        Some((count, last)) if count + 1 >= FEWEST_WORDS => {
            scan.add(start..last + 1, Kind::Secret);
            last + 1
        }
        _ => start + 1,
    }
}

fn codes(scan: &mut Scan, mut index: usize) {
    let (text, mut limit) = (scan.text, index + REACH);
    while index < limit.min(text.len()) {
        match code_at(text, index).filter(|_| scan.is_free(index)) {
            Some(end) => {
                scan.add(index..end, Kind::Secret);
                // Only a bullet or a number comes between two codes.
                (index, limit) = (end, end + 4);
            }
            None => index += 1,
        }
    }
}

/// `8k2jd-91mqa`, `4821 9930`.
fn code_at(text: &Text, start: usize) -> Option<usize> {
    let is_group = |at: usize| text.at(at).is_alphanumeric() && text.at(at).len() >= 4;
    let mut end = start + 1;
    while end < start + LONGEST_CODE && text.joins(end, "-") && is_group(end + 1) {
        end += 2;
    }
    let is_half = |at: usize| text.at(at).has_digit() && text.at(at).len() <= 5 && is_group(at);
    if end == start + 1 && is_half(start) && is_half(end) && text.at(end).gap == Gap::Space {
        end += 1;
    }
    let is_odd = |at: usize| {
        text.at(at).has_digit()
            || end > start + 1 && text.at(at).is_word() && !text.is_plain_word(at)
    };
    (is_group(start) && text.bytes(start..end).len() >= 6 && (start..end).any(is_odd))
        .then_some(end)
}
