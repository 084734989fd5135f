//! What to make of the model's answer.

use std::ops::Range;

use super::{MAX_NAME_TOKENS, inverted, short};
use crate::detect::Scan;
use crate::detect::model::Scores;
use crate::lexicon::{Class, dictionary};
use crate::name_words::{ABBREVIATION, is_file_ending};
use crate::text::{Gap, Shape, Text, before};

/// The probability that makes a name of a capitalised word that is in no dictionary. It is low, because
/// a missed name leaves the machine and a wrong one only gets a placeholder.
const SUSPECT: f32 = 0.09;
/// The same in scripts that may have no capitals.
const UNMARKED: f32 = 0.2;
/// The same in lower case, or in capitals throughout.
const LIKELY: f32 = 0.3;
/// The same where the words around it, or the list of people's names, say that it is a person.
const POSSIBLE: f32 = 0.03;
/// The same for an English word.
const CLEAR: f32 = 0.4;
/// The same for a comma, a line break or a change of letter case inside a name.
const SURE: f32 = 0.6;
/// The tokens on each side of a word that tell its language.
const NEAR: usize = 6;

pub(super) fn is_name(
    text: &Text,
    scores: &Scores,
    index: usize,
    is_worded: impl Fn() -> bool,
) -> bool {
    let share = scores.person(index);
    // Alone, two letters or a few capitals are more often an abbreviation, or an icon that OCR has read.
    let is_acronym = is_in_capitals_alone(text, index);
    let is_slight = text.word(index).is_ascii()
        && text.at(index).len() <= if is_acronym { ABBREVIATION } else { 2 };
    let is_word = text.has(index, Class::ORDINARY) || text.is_plain_word(index) || is_slight;
    let least = || match is_word {
        _ if short::is_name(text, index, || is_among_english(text, index)) => POSSIBLE / 3.0,
        _ if inverted::is_surname(text, scores, index, SURE) => POSSIBLE,
        true => CLEAR,
        false => least_for_strange(text, scores, index),
    };
    // The list's "hans" and "tom" are plain words in Swedish, but nothing else in English.
    let is_listed = || text.has(index, Class::GIVEN) && is_among_english(text, index);
    scores.is_open(index) && share >= least() || (share >= POSSIBLE || is_listed()) && is_worded()
}

/// The probability that makes a name of a word that is in no dictionary.
fn least_for_strange(text: &Text, scores: &Scores, index: usize) -> f32 {
    let (token, is_english) = (text.at(index), is_among_english(text, index));
    // The model knows few rare names by sight. In another language, a listed one may be a plain word.
    let is_listed = (is_english || is_alone(text, index)) && is_someones(text, index);
    let is_a_pair = token.shape == Shape::Title
        && text.at(index + 1).shape == Shape::Title
        && text.at(index + 1).gap == Gap::Space;
    match token.shape {
        _ if is_a_pair && is_listed_pair(text, index) => 0.0,
        Shape::Title if is_listed || is_a_pair && is_whole_pair(text, index) => POSSIBLE / 3.0,
        Shape::Upper if is_listed && token.len() > ABBREVIATION => POSSIBLE / 3.0,
        _ if is_listed => POSSIBLE,
        // English gives few words but names a capital.
        Shape::Title if is_english => SUSPECT / 2.0,
        Shape::Title if is_a_pair && scores.person(index + 1) >= POSSIBLE => SUSPECT / 2.0,
        // Among other capitals, as on a statement, most strange words are shops.
        Shape::Upper if token.len() > ABBREVIATION && is_in_capitals_alone(text, index) => SUSPECT,
        Shape::Upper if text.word(index).is_ascii() => LIKELY,
        _ if token.is_capitalised() => SUSPECT,
        _ if text.word(index).is_ascii() => LIKELY,
        _ => UNMARKED,
    }
}

fn is_in_capitals_alone(text: &Text, index: usize) -> bool {
    let is_capitals = |at: usize| text.at(at).shape == Shape::Upper;
    is_capitals(index) && !is_capitals(before(index, 1)) && !is_capitals(index + 1)
}

/// Whether the word is on the list of people's names, and no part of a file's or a package's.
fn is_someones(text: &Text, index: usize) -> bool {
    let is_joined = [before(index, 1), index + 1]
        .iter()
        .any(|at| text.joins(*at, "-_./:"));
    (!is_joined || text.at(index).shape == Shape::Title) && dictionary::has_name(text.word(index))
}

/// Whether the word fills its line, as in a greeting or a signature.
fn is_alone(text: &Text, index: usize) -> bool {
    let next = index + 1 + usize::from(text.is_mark(index + 1, ",:-."));
    text.at(index).gap >= Gap::Line && text.at(next).gap >= Gap::Line
}

/// Whether most words near `index` are English. Only there does a word stand out by being in no dictionary.
fn is_among_english(text: &Text, index: usize) -> bool {
    let near = (index.saturating_sub(NEAR)..=index + NEAR)
        .filter(|at| *at != index && text.at(*at).is_word());
    let english = near.clone().filter(|at| text.is_plain_word(*at)).count();
    let all = near.count();
    // In a short line, the one other strange word may be the rest of the name.
    english >= 2 && english * 5 >= all * 3 || english >= 1 && all == english + 1
}

/// Whether the two words from `index` fill a cell or a row, or own something. Few pairs but names do.
fn is_whole_pair(text: &Text, index: usize) -> bool {
    text.at(index).gap >= Gap::Wide && text.at(index + 2).gap >= Gap::Wide
        || text.is_mark(index + 2, "'") && text.is(index + 3, &["s"])
}

/// Whether the two words from `index` are all the value of a key such as `name`.
fn is_whole_value(text: &Text, index: usize) -> bool {
    let key = (1..=4)
        .map(|back| before(index, back))
        .find(|at| !text.is_mark(*at, ":=\"'"));
    key.is_some_and(|it| it + 1 < index && text.has(it, Class::PERSON_LABEL))
        && (text.at(index + 2).gap >= Gap::Wide
            || text.is_mark(index + 2, "\"'") && text.glued(index + 2))
}

/// Whether a listed name and an English word, or two listed names, are a whole pair: "Sven Trust".
fn is_listed_pair(text: &Text, index: usize) -> bool {
    let is_a_surname = is_someones(text, index + 1)
        || dictionary::contains(text.word(index + 1)) && !text.has(index + 1, Class::ORDINARY);
    is_whole_pair(text, index) && is_someones(text, index) && is_a_surname
}

/// The whole name around the word at `index`.
pub(super) fn grow(scan: &Scan, scores: &Scores, index: usize) -> Range<usize> {
    let text = scan.text;
    let is_part = |at: usize| {
        let token = text.at(at);
        let ends_a_pair = at == index + 1
            && token.shape == Shape::Title
            && text.at(index).shape == Shape::Title
            && (is_whole_pair(text, index) || is_whole_value(text, index));
        let least = match token.is_capitalised() == text.at(index).is_capitalised() {
            true if ends_a_pair && (is_listed_pair(text, index) || is_whole_value(text, index)) => {
                0.0
            }
            true if ends_a_pair => POSSIBLE / 3.0,
            true if token.is_capitalised()
                && !text.is_plain_word(at)
                && !token.class.has(Class::FUNCTION) =>
            {
                POSSIBLE.max(scores.person(index) / 12.0)
            }
            true if token.is_capitalised()
                && at == index + 1
                && !token.class.has(Class::FUNCTION) =>
            {
                SUSPECT / 2.0
            }
            // A given name that is also a word, with a capital that no full stop explains.
            true if token.shape == Shape::Title
                && at + 1 == index
                && !text.starts_sentence(at)
                && !token.class.has(Class::FUNCTION) =>
            {
                SUSPECT
            }
            _ if token.class.has(Class::PARTICLE) && text.joins(at + 1, "-") => POSSIBLE,
            _ if token.class.has(Class::PARTICLE) => CLEAR,
            // A surname that was typed without its capital.
            _ if at == index + 1
                && token.shape == Shape::Lower
                && text.word(at).is_ascii()
                && !token.class.has(Class::ORDINARY)
                && !text.is_plain_word(at) =>
            {
                let ends_a_line = text.at(at + 1).gap >= Gap::Line;
                if ends_a_line && is_someones(text, index) {
                    0.0
                } else if is_someones(text, at) && is_among_english(text, at) {
                    POSSIBLE / 3.0
                } else {
                    SUSPECT
                }
            }
            true if token.is_capitalised() || !token.class.has(Class::FUNCTION) => CLEAR,
            _ => SURE,
        };
        let is_ending = text.joins(before(at, 1), "'") && text.is(at, &["s", "d", "ll", "ve"]);
        token.is_word()
            && scan.is_free(at)
            && !is_ending
            && !(token.class.has(Class::MONTH) && text.at(before(at, 1)).is_digits() && at < index)
            && !is_file_ending(text, at)
            && (at > index || !token.class.has(Class::HONORIFIC))
            && !token.class.has(Class::RELATION)
            && scores.person(at) >= least
    };
    let is_link = |mark: usize| {
        let is_initial = text.word(before(mark, 1)).chars().nth(1).is_none();
        let is_capitals = |at: usize| text.at(at).shape == Shape::Upper;
        text.joins(mark, "-'")
            || text.joins(mark, "/") && is_capitals(mark - 1) && is_capitals(mark + 1)
            || text.is_mark(mark, ".") && text.glued(mark) && is_initial
            || ["·", "・", "•"].contains(&text.word(mark)) && text.glued(mark)
    };
    let mut start = index;
    while index - start < MAX_NAME_TOKENS && text.at(start).gap <= Gap::Space {
        let previous = before(start, 1 + usize::from(is_link(before(start, 1))));
        // One letter tells the model little, and the first of "W.H.S." may lie outside what it read.
        let is_initial = text.at(previous).len() == 1
            && text.at(previous).is_capitalised()
            && text.at(start).is_capitalised()
            && (previous + 1 < start || !text.is(previous, &["a", "i"]))
            && (!text.glued(previous) || text.is_mark(before(previous, 1), ".(\""))
            && scan.is_free(previous);
        if !is_part(previous) && !is_initial {
            break;
        }
        start = previous;
    }
    let mut end = index + 1;
    while end - index < MAX_NAME_TOKENS {
        if let Some(surname) =
            after_nickname(scan, scores, end).or(after_particles(scan, scores, end))
        {
            end = surname + 1;
            continue;
        }
        // "Okafor, Maria", and a name that wraps. In a list, each entry has more than one word, or its own line.
        let is_half = end == start + 1 && scores.person(start) >= SURE;
        let next = end
            + usize::from(
                is_link(end) || is_half && text.is_mark(end, ",") && scores.person(end) >= SURE,
            );
        let wraps = is_half
            && text.at(next).gap == Gap::Line
            && text.at(start).gap <= Gap::Space
            && scores.person(next) >= SURE;
        if !is_part(next) || text.at(next).gap > Gap::Space && !wraps {
            break;
        }
        end = next + 1;
    }
    let initials =
        inverted::initials_end(text, start).filter(|it| end == start + 1 && scan.is_free(it - 1));
    start..initials.unwrap_or(end)
}

/// The surname after two particles from `first`. The model may take "von der" for plain words.
fn after_particles(scan: &Scan, scores: &Scores, first: usize) -> Option<usize> {
    let (text, surname) = (scan.text, first + 2);
    let is_whole = (first..surname).all(|at| text.has(at, Class::PARTICLE))
        && (first..=surname).all(|at| text.at(at).gap == Gap::Space && scan.is_free(at))
        && text.at(surname).is_capitalised();
    (is_whole && scores.person(surname) >= SUSPECT).then_some(surname)
}

/// The surname after a nickname in quotes that opens at `quote`: Lena "Sparks" Moreau.
fn after_nickname(scan: &Scan, scores: &Scores, quote: usize) -> Option<usize> {
    let text = scan.text;
    let is_quote = |at: usize| ["\"", "“", "”"].contains(&text.word(at));
    let closing = (quote + 2..=quote + 3).find(|at| is_quote(quote) && is_quote(*at))?;
    let mut words = (quote + 1..closing).chain([closing + 1]);
    let is_whole = words.all(|at| text.at(at).is_capitalised() && scan.is_free(at))
        && (quote..=closing + 1).all(|at| text.at(at).gap <= Gap::Space);
    (is_whole && scores.person(closing + 1) >= SURE).then_some(closing + 1)
}
