//! A program's label with only notation between it and its value: `lastName: Optional("Pond")`,
//! `{"S": "Pond"}`, `name="surname">Pond`. Each language has its own, so none is parsed.

use std::ops::Range;

use super::Labelled;
use super::keys::{key_before, quoted};
use super::series::suits;
use crate::Kind;
use crate::labels::Field;
use crate::text::{Gap, Shape, Text, before};

/// In tokens.
const LONGEST_NOTATION: usize = 12;
const LONGEST_BARE: usize = 8;
/// A shorter number is a length or an index.
const FEWEST_DIGITS: usize = 4;
/// Types and wrappers, besides any word that ends in "value".
const WORDS: &[&str] = &[
    "s", "n", "i", "v", "str", "string", "text", "int", "integer", "long", "number", "date",
    "some", "optional", "just",
];

/// The value that starts at `start`, if it is a literal and a label leads to it.
pub(super) fn value_at(text: &Text, start: usize) -> Option<Labelled> {
    let token = text.at(start);
    let may_be_one =
        token.shape == Shape::Title || token.has_digit() && token.len() >= FEWEST_DIGITS;
    if !may_be_one
        || !matches!(text.at(before(start, 1)).shape, Shape::Mark(_))
        || is_notation(text, start)
    {
        return None;
    }
    let label = label_before(text, start)?;
    let value = literal(text, start)?;
    let field = Field::of_column(text.written(label.clone()))?;
    // A list of fields, or a field and its title.
    let is_a_label = || {
        Field::of_column(text.written(value.clone())).is_some()
            && !field.takes_as_surname(text.written(value.clone()))
    };
    let is_telling = field.needs_digits() || field.is_certain() && !field.is_one_word();
    let is_a_pair = !text.is_mark(label.end + 1, ",")
        || text.is_mark(
            value.end + usize::from(text.is_mark(value.end, "\"'")),
            ")]",
        );
    (is_telling
        && is_a_pair
        && suits(text, &field, &value)
        && (field.kind != Kind::Person || !is_a_label()))
    .then_some((field, value))
}

fn label_before(text: &Text, value: usize) -> Option<Range<usize>> {
    let mut earlier = (value.saturating_sub(LONGEST_NOTATION)..value).rev();
    let last = earlier.find(|at| !is_notation(text, *at))?;
    let words = key_before(text, last + 1)?;
    let is_quoted = text.is_mark(last + 1, "\"'") && text.glued(last + 1);
    let start = words
        .clone()
        .rfind(|at| !text.glued(*at))
        .filter(|_| !is_quoted)
        .unwrap_or(words.start);
    let has_hump = text
        .word(last)
        .as_bytes()
        .windows(2)
        .any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    let is_a_programs =
        is_quoted || has_hump || text.joins(before(last, 1), "_-:") || text.is_mark(last + 1, "<=");
    let is_a_header = text.at(start).is_capitalised() && !text.is_mark(before(start, 2), "(");
    // These end a member or a statement, except between a pair's halves and in PHP's `"key";s:4:"Pond"`.
    let ends = |at: usize| match text.at(at).shape {
        Shape::Mark(b',') => !(is_quoted && at == last + 2 && !is_a_header),
        Shape::Mark(b';') => !(is_quoted && at == last + 2 && text.glued(at + 1)),
        Shape::Mark(b'}') => true,
        _ => false,
    };
    // `<label for="surname">` has the field's title in it.
    let is_a_title = text.is(before(start, 3), &["for"]);
    (is_a_programs && !is_a_title && !(last + 1..value).any(ends)).then_some(start..last + 1)
}

fn is_notation(text: &Text, index: usize) -> bool {
    let (token, word, previous) = (text.at(index), text.word(index), before(index, 1));
    if let Shape::Mark(mark) = token.shape {
        return b"\"'()[]{}<>=:;,/-$!".contains(&mark)
            || mark == b'_' && text.is(index + 1, &["value"]);
    }
    // Not the end of `birth_date`.
    let is_apart = token.gap >= Gap::Line
        || !text.at(previous).is_alphanumeric() && !text.joins(previous, "_-");
    let is_a_count =
        token.is_digits() && token.len() < FEWEST_DIGITS && text.is_mark(index + 1, "):");
    let is_a_type = text.is(index, WORDS)
        || word.ends_with("Value")
        || text.is_mark(previous, "$") && word.starts_with("number");
    let closes_a_tag = text.is_mark(previous, "/")
        && text.is(index, &["key", "name"])
        && text.is_mark(index + 1, ">");
    (is_a_count || is_a_type) && is_apart || closes_a_tag || text.is(index, &["value"])
}

/// A string, an element's text, or bare words up to the end of their bracket, statement or line.
fn literal(text: &Text, start: usize) -> Option<Range<usize>> {
    let lead = start - 1;
    if text.is_mark(lead, "\"'") && text.glued(start) {
        let value = quoted(text, lead)?;
        let after = value.end + 1;
        let is_a_key = text.is_mark(after, ":=")
            && (text.glued(after) || !(text.glued(after + 1) && text.at(after + 1).is_word()));
        return (!is_a_key).then_some(value);
    }
    let is_inside = |at: &usize| {
        text.at(*at).gap <= Gap::Space && (text.at(*at).is_alphanumeric() || text.joins(*at, "-'/"))
    };
    let end = start
        + 1
        + (start + 1..start + LONGEST_BARE)
            .take_while(is_inside)
            .count();
    let is_ended = text.at(end).gap >= Gap::Line
        || text.is_mark(end, ";")
        || text.is_mark(end, "<") && text.is_mark(end + 1, "/");
    // A word in brackets is a variable, and one after a colon may be a type.
    let is_a_value = match text.at(start).has_digit() {
        true => is_ended || text.is_mark(end, "),}"),
        false => is_ended && text.is_mark(lead, "=>\""),
    };
    is_a_value.then_some(start..end)
}
