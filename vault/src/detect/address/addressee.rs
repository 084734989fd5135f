//! The name above an address. The model takes it for a building's, and a form needs the two apart.

use std::ops::Range;

use crate::detect::Scan;
use crate::detect::model::Scores;
use crate::lexicon::{Class, dictionary};
use crate::text::{Gap, Text, before};

/// What is often called after someone.
const BUILDINGS: &[&str] = &[
    "house", "cottage", "lodge", "farm", "tower", "hotel", "school", "hospital", "centre", "center",
];
/// The probability at which a word before the model's address belongs to the same name.
const SAME_NAME: f32 = 0.5;

/// The name and the address proper, if `tokens` open with a name that a comma or a line ends.
pub(super) fn part(
    scan: &Scan,
    scores: &Scores,
    tokens: Range<usize>,
) -> Option<(Range<usize>, Range<usize>)> {
    let text = scan.text;
    let end = (tokens.start + 1..tokens.end).find(|at| ends_line(text, *at))?;
    let mut start = tokens.start;
    while let Some(earlier) = earlier_word(scan, scores, start) {
        start = earlier;
    }
    let rest = (end..tokens.end).find(|at| text.at(*at).is_alphanumeric())?..tokens.end;
    let is_free = (start..end).all(|at| scan.is_free(at));
    (is_free && is_a_name(text, start..end) && has_a_street(text, rest.clone()))
        .then_some((start..end, rest))
}

/// The model's address may start in the middle of the name.
fn earlier_word(scan: &Scan, scores: &Scores, index: usize) -> Option<usize> {
    let text = scan.text;
    let links = |at: usize| text.has(at, Class::PARTICLE) || text.joins(at, "-'");
    let word = (index.saturating_sub(3)..index).rfind(|at| !links(*at))?;
    let is_near = (word + 1..=index).all(|at| text.at(at).gap <= Gap::Space);
    let is_a_name = text.at(word).is_capitalised() && scores.person(word) >= SAME_NAME;
    (is_near && is_a_name && scan.is_free(word)).then_some(word)
}

fn ends_line(text: &Text, index: usize) -> bool {
    text.is_mark(index, ",") || text.at(index).gap >= Gap::Wide
}

fn is_a_name(text: &Text, tokens: Range<usize>) -> bool {
    let (first, last) = (tokens.start, before(tokens.end, 1));
    let words = tokens.filter(|at| !text.is_mark(*at, "-'."));
    let may_be_one = |at: usize| {
        let is_a_thing = text.has(at, Class::ORDINARY) && !text.has(at, Class::WORD_NAME)
            || text.has(at, Class::UNIT)
            || text.is(at, BUILDINGS);
        text.has(at, Class::PARTICLE)
            || text.at(at).is_word() && text.at(at).is_capitalised() && !is_a_thing
    };
    let is_listed = |at: usize| {
        text.has(at, Class::GIVEN | Class::WORD_GIVEN) || dictionary::has_name(text.word(at))
    };
    first < last
        && !text.has(first, Class::STREET_PREFIX)
        && !text.has(last, Class::STREET)
        && words.clone().all(may_be_one)
        // After a particle it may be any noun: "Ministerio de Salud".
        && words.take_while(|at| *at == first || !text.has(*at, Class::PARTICLE)).any(is_listed)
}

/// With only a number after it, the name may be the street's: "Benito Juarez, 12, Centro".
fn has_a_street(text: &Text, mut tokens: Range<usize>) -> bool {
    let start = tokens.start;
    let mut line = tokens
        .clone()
        .take_while(|at| *at == start || !ends_line(text, *at));
    let street = Class::STREET | Class::MINOR_STREET | Class::STREET_PREFIX;
    text.has_digit_in(tokens.clone())
        && (line.any(|at| text.at(at).is_word()) || tokens.any(|at| text.has(at, street)))
}
