//! A program's strings that may hold a name or an address. The model learnt that code has none, and
//! misses most in `alt="…"` or `editor = {…}`, so it reads these alone as well.

use std::ops::Range;

use crate::lexicon::{Class, dictionary};
use crate::text::{Gap, Shape, Text, before};

/// In tokens, on each side of the word.
const REACH: usize = 16;

pub(super) fn worth_reading(text: &Text, open: &[bool]) -> Vec<Range<usize>> {
    let mut strings = Vec::<Range<usize>>::new();
    for index in (0..open.len()).filter(|at| open[*at] && text.at(*at).is_word()) {
        if strings.last().is_some_and(|last| index < last.end) {
            continue;
        }
        let string = in_quotes(text, index).or_else(|| in_brackets(text, index));
        let string = string.filter(|it| !is_in_prose(text, it) && stands_out(text, index, it));
        strings.extend(string.or_else(|| named_value(text, index)));
    }
    strings
}

/// A known name and another word that are all of a key's value, or of an element: `Artist : Dmitri Winter`.
/// Among a photo's settings, the model takes them for one more.
fn named_value(text: &Text, index: usize) -> Option<Range<usize>> {
    let (lead, end) = (before(index, 1), index + 2);
    let is_whole = text.is_mark(lead, ":=") && text.at(end).gap >= Gap::Line
        || text.is_mark(lead, ">\"") && text.is_mark(end, "<\"") && text.glued(end);
    let is_a_pair = (index..end).all(|at| text.at(at).shape == Shape::Title)
        && text.at(index + 1).gap == Gap::Space;
    let is_named = || match is_a_word(text, index) {
        true => text.has(index, Class::WORD_GIVEN) && text.has(index + 1, Class::WORD_NAME),
        false => text.has(index, Class::GIVEN) || dictionary::has_name(text.word(index)),
    };
    (is_whole && is_a_pair && is_named()).then_some(index..end)
}

/// Most strange words in strings are a program's own: `"utf8"`, `"Deref"`, `"serde json"`.
fn stands_out(text: &Text, index: usize, string: &Range<usize>) -> bool {
    let (token, word) = (text.at(index), text.word(index));
    let has_space = string.clone().skip(1).any(|at| !text.glued(at));
    // `"Max Width"`, `"Bill To"`.
    let is_english = |at: usize| !text.at(at).is_word() || is_a_word(text, at);
    if string.clone().all(is_english) {
        return false;
    }
    let is_listed = text.has(index, Class::GIVEN) || dictionary::has_name(word);
    let others = || {
        string
            .clone()
            .filter(|at| *at != index)
            .map(|at| text.at(at))
    };
    let is_with_others =
        token.is_capitalised() && others().any(|it| it.shape == token.shape || it.is_digits());
    !word.is_ascii()
        || is_listed && (token.shape == Shape::Title || has_space)
        || is_with_others && has_space
}

fn is_a_word(text: &Text, index: usize) -> bool {
    text.has(index, Class::WORD_NAME) || text.is_plain_word(index)
}

/// There, the words before a title or a remark tell what it is.
fn is_in_prose(text: &Text, string: &Range<usize>) -> bool {
    let (opener, previous) = (string.start - 1, before(string.start, 2));
    // Chinese has no space there.
    let is_apart = text.at(opener).gap == Gap::Space || !text.word(previous).is_ascii();
    is_apart && text.at(previous).is_word() && !text.is_mark(opener, "=")
}

fn in_quotes(text: &Text, index: usize) -> Option<Range<usize>> {
    let inside = around(text, index, ",.-/#:!?&()")?;
    let opener = inside.start - 1;
    let is_closed = text.is_mark(opener, "\"'") && text.word(inside.end) == text.word(opener);
    (is_closed && text.glued(inside.start)).then_some(inside)
}

/// Also between a path's slashes, and from an equals sign to the end of its line.
fn in_brackets(text: &Text, index: usize) -> Option<Range<usize>> {
    let inside = around(text, index, ",.-")?;
    let opener = inside.start - 1;
    // Commas part types and arguments, but a bibliography has `author = {Pond, Summer}`.
    let is_a_list =
        inside.clone().any(|at| text.is_mark(at, ",")) && !text.is_mark(before(opener, 1), "=");
    let is_closed = match text.is_mark(opener, "=") {
        true => text.at(inside.end).gap >= Gap::Line,
        false => text.is_mark(opener, "{([/") && text.is_mark(inside.end, "})]/") && !is_a_list,
    };
    is_closed.then_some(inside)
}

/// The words, numbers and `marks` around `index` on its line, if some other token comes before them.
fn around(text: &Text, index: usize, marks: &str) -> Option<Range<usize>> {
    let is_wording =
        |at: usize| text.at(at).is_alphanumeric() || text.is_mark(at, marks) || text.joins(at, "'");
    let is_near = |at: usize| text.at(at).gap <= Gap::Space;
    let mut left = (index.saturating_sub(REACH)..index)
        .rev()
        .take_while(|at| is_near(at + 1));
    let opener = left.find(|at| !is_wording(*at))?;
    let end = (index + 1..=index + REACH).find(|at| !is_wording(*at) || !is_near(*at))?;
    Some(opener + 1..end)
}
