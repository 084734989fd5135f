//! A program's label with only notation between it and its value: `lastName: Optional("Pond")`,
//! `{"S": "Pond"}`, `name="surname">Pond`. Each language has its own, so none is parsed.

use std::ops::Range;

use super::Labelled;
use super::keys::{key_before, quoted};
use super::series::suits;
use crate::Kind;
use crate::labels::{self, Field};
use crate::text::{Gap, Shape, Text, before};

/// In tokens.
const LONGEST_NOTATION: usize = 12;
const LONGEST_BARE: usize = 16;
/// A shorter number is a length or an index.
const FEWEST_DIGITS: usize = 4;
/// Types and wrappers, besides any word that ends in "Value".
const WORDS: &[&str] = &[
    "s", "n", "i", "v", "str", "string", "text", "int", "integer", "long", "number", "date",
    "some", "optional", "just",
];
/// What a browser's driver calls to type into a field.
const FILLERS: &[&str] = &["fill", "type", "sendKeys", "send_keys", "val", "value"];

/// The value that starts at `start`, if it is a literal and a label leads to it.
pub(super) fn value_at(text: &Text, start: usize) -> Option<Labelled> {
    if !matches!(text.at(before(start, 1)).shape, Shape::Mark(_)) {
        return None;
    }
    let value = literal(text, start)?;
    let label = label_before(text, start)?;
    let field = Field::of_column(text.written(label.clone()))?;
    let written = text.written(value.clone());
    // A list has more than two items, and a field may be paired with its title or another field.
    let is_a_pair = text.is_mark(label.end + 1, ",");
    let is_closed = text.is_mark(
        value.end + usize::from(text.is_mark(value.end, "\"'")),
        ")]",
    );
    let is_a_label = || {
        Field::of_column(written).is_some_and(|it| !it.is_street())
            && !field.takes_as_surname(written)
    };
    let is_placed = (is_closed || !is_a_pair) && !is_a_label();
    let is_in_doubt = is_a_pair && !is_in_a_setter(text, label.start);
    (is_placed && looks_right(text, &field, &value, is_in_doubt)).then_some((field, value))
}

/// Whether the label is the first argument of a call such as `put` or `setProperty`.
fn is_in_a_setter(text: &Text, label: usize) -> bool {
    let open = (1..=3).map(|back| before(label, back));
    let open = open.into_iter().find(|at| !text.is_mark(*at, "\"'#"));
    open.is_some_and(|open| {
        let name = text.word(before(open, 1));
        let verb = name.split(char::is_uppercase).next().unwrap_or_default();
        text.is_mark(open, "(") && (["put", "set"].contains(&verb) || FILLERS.contains(&name))
    })
}

/// `.fill` or `.send_keys`, which give a value to the field that was just looked up.
fn is_in_a_filler(text: &Text, index: usize) -> bool {
    let mut starts = (index.saturating_sub(3)..=index).filter(|at| text.is_mark(*at, "."));
    starts.next_back().is_some_and(|dot| {
        let end = dot + 2 + 2 * usize::from(text.joins(dot + 2, "_"));
        index < end
            && text.is_mark(before(dot, 1), ")")
            && FILLERS.contains(&text.written(dot + 1..end))
    })
}

/// A program's own words stand in such places too, and in a pair most of all.
fn looks_right(text: &Text, field: &Field, value: &Range<usize>, is_in_a_pair: bool) -> bool {
    let (first, written) = (text.at(value.start), text.written(value.clone()));
    let has_digit = text.has_digit_in(value.clone());
    let is_telling = match field.kind {
        _ if field.needs_digits() => written.len() >= FEWEST_DIGITS,
        Kind::Secret if field.is_a_password() && !is_in_a_pair => {
            labels::Shape::Password.fits(written)
        }
        Kind::Secret => has_digit && !written.contains(' ') && labels::Shape::Token.fits(written),
        _ if field.is_one_word() => {
            !is_in_a_pair && first.is_alphanumeric() && !written.contains('/')
        }
        Kind::Person => field.is_certain() && first.shape == Shape::Title,
        _ => field.is_certain() && (has_digit || first.shape == Shape::Title),
    };
    is_telling && suits(text, field, value)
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

    let is_before_a_flag =
        text.is_mark(last + 1, "-") && !text.glued(last + 1) && text.glued(last + 2);
    let is_a_programs = is_quoted
        || labels::has_hump(text.word(last))
        || text.is_mark(before(last, 1), "_-:") && text.glued(last)
        || text.is_mark(last + 1, "<=:]")
        || is_before_a_flag;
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
    if is_in_a_filler(text, index) {
        return true;
    }
    if let Shape::Mark(mark) = token.shape {
        return b"\"'()[]{}<>=:;,/-$!".contains(&mark)
            || mark == b'_' && text.is(index + 1, &["value"]);
    }
    // Not the end of `birth_date`.
    let is_apart = token.gap >= Gap::Line
        || !text.at(previous).is_alphanumeric() && !text.joins(previous, "_-");
    // A string's length or its place in a list. Before a number, it may be an area code.
    let is_a_count = token.is_digits()
        && token.len() < FEWEST_DIGITS
        && text.is_mark(index + 1, "):")
        && text.is_mark(index + 2, "\"");
    let is_a_type = text.is(index, WORDS)
        || word.ends_with("Value")
        || text.is_mark(previous, "$") && word.starts_with("number");
    let closes_a_tag = text.is_mark(previous, "/")
        && text.is(index, &["key", "name"])
        && text.is_mark(index + 1, ">");
    (is_a_count || is_a_type) && is_apart || closes_a_tag || text.is(index, &["value"])
}

/// A string, an element's text, or a bare value up to the end of its bracket, statement or line.
fn literal(text: &Text, start: usize) -> Option<Range<usize>> {
    let (lead, token) = (start - 1, text.at(start));
    let is_a_quote = text.is_mark(lead, "\"'");
    if is_a_quote && text.glued(start) {
        let closes = text.glued(lead) && text.at(before(lead, 1)).is_alphanumeric()
            || text.is_mark(start, "\"',:;)]}>");
        let value = (!closes).then(|| quoted(text, lead))??;
        let after = value.end + 1;
        let is_a_type = value.len() == 1 && is_notation(text, start);
        // Lisp's keys start with the colon.
        let is_a_key = text.is_mark(after, ":=")
            && (text.glued(after) || !(text.glued(after + 1) && text.at(after + 1).is_word()));
        return (!is_a_key && !is_a_type).then_some(value);
    }
    // A word in brackets is a variable, one after a colon may be a type, and only a name is assigned bare.
    let is_text = is_a_quote && token.gap == Gap::Paragraph
        || text.is_mark(lead, ">") && text.glued(start) && !text.is_mark(before(lead, 1), "=-");
    let is_a_number = token.is_digits() && token.len() >= FEWEST_DIGITS;
    let is_a_name = token.shape == Shape::Title && text.is_mark(lead, "=>");
    if !(is_text || is_a_number || is_a_name)
        || text.is_mark(start, "<")
        || token.is_word() && is_notation(text, start)
    {
        return None;
    }
    let is_inside = |at: &usize| match text.at(*at).gap {
        Gap::None if is_text => !text.is_mark(*at, "<"),
        Gap::None | Gap::Space => text.at(*at).is_alphanumeric() || text.joins(*at, "-'/"),
        _ => false,
    };
    let end = start
        + 1
        + (start + 1..start + LONGEST_BARE)
            .take_while(is_inside)
            .count();
    let is_ended = text.at(end).gap >= Gap::Line
        || text.is_mark(end, if is_a_number { ";),}" } else { ";" })
        || text.is_mark(end, "<") && text.is_mark(end + 1, "/");
    is_ended.then_some(start..end)
}
