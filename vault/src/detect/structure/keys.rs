//! `"lastName": "Rivers"`, `zip=97214`, `Surname: Rivers` and `<zip>97214</zip>`.

use super::{Labelled, written};
use crate::labels::Field;
use crate::name_words::is_code;
use crate::text::{Gap, Text, before};

const LONGEST_KEY: usize = 7;
const LONGEST_VALUE: usize = 24;

/// Where an arrow or a row of dots that ends at `mark` begins. Three dots are prose.
fn start_of_marks(text: &Text, mark: usize) -> Option<usize> {
    if !text.is_mark(mark, ".") {
        let is_arrow = text.is_mark(mark, ">") && text.is_mark(before(mark, 1), "=");
        return Some(mark - usize::from(is_arrow));
    }
    if text.is_mark(mark + 1, ".") {
        return None;
    }
    let dots = (0..=mark)
        .rev()
        .take_while(|at| text.is_mark(*at, "."))
        .count();
    (dots > 3).then(|| mark + 1 - dots)
}

/// The value after the mark at `index`, if the key before it is a known one.
pub(super) fn value_after(text: &Text, mark: usize) -> Option<Labelled> {
    let first_mark = start_of_marks(text, mark)?;
    let last = before(
        first_mark,
        1 + usize::from(text.is_mark(before(first_mark, 1), "\"'")),
    );
    if !text.at(last).is_alphanumeric()
        || text.at(last).is_digits() && text.at(last).len() > 1
        || text.at(mark + 1).gap >= Gap::Line
        || text.is_mark(mark + 1, ":=/")
    {
        return None;
    }
    let in_key = |at: &usize| {
        (text.at(*at).is_alphanumeric() || text.is_mark(*at, "_-"))
            && text.at(at + 1).gap <= Gap::Space
    };
    let first = (last.saturating_sub(LONGEST_KEY)..last)
        .rev()
        .take_while(in_key)
        .last()
        .unwrap_or(last);
    let is_element = text.is_mark(first_mark, ">");
    let field = (!is_element || text.is_mark(before(first, 1), "<"))
        .then(|| Field::after_key(written(text, first..last + 1)))??;

    let start = mark + 1;
    let within = |start: usize| {
        (start..start + LONGEST_VALUE)
            .take_while(move |at| *at == start || text.at(*at).gap <= Gap::Space)
    };
    let tokens = if is_element {
        start..within(start).find(|at| text.is_mark(*at, "<"))?
    } else if text.is_mark(start, "\"'") {
        let closes = |at: &usize| text.word(*at) == text.word(start) && !text.joins(*at, "'");
        // The text may be cut short, or be one leaf of JSON.
        let ends = within(start + 1)
            .last()
            .filter(|last| last + 1 == text.len());
        start + 1
            ..within(start + 1)
                .find(closes)
                .or(ends.map(|last| last + 1))?
    } else {
        // With spaces around it, an equals sign is a program's, and a street is the address finder's.
        let is_assignment = text.is_mark(mark, "=") && !(text.glued(mark) && text.glued(start));
        if is_assignment
            || field.needs_bounds()
            || text.glued(start + 1) && text.is_mark(start + 1, "(<[")
        {
            return None;
        }
        let carries_on = |at: &usize| {
            let token = text.at(*at);
            let is_next_key = text.is_mark(at + 1, ":=");
            text.joins(*at, "-'./_")
                || token.is_alphanumeric()
                    && (text.glued(*at)
                        || !field.is_one_word()
                            && !is_next_key
                            && (token.is_capitalised() || token.has_digit()))
        };
        let end = within(start)
            .skip(1)
            .take_while(carries_on)
            .last()
            .unwrap_or(start)
            + 1;
        let is_variable = !field.is_one_word()
            && !text.at(start).has_digit()
            && (is_code(text, start)
                || !text.at(start).is_capitalised() && text.is_plain_word(start));
        (text.at(start).is_alphanumeric() && !is_variable).then_some(start..end)?
    };
    // A translation has a label for its value.
    (!tokens.is_empty() && Field::after_key(written(text, tokens.clone())).is_none())
        .then_some((field, tokens))
}
