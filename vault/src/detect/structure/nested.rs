//! `"zip": [97205, 97206]`, `"name": {"last": "Brook"}` and `name: PIN` beside `value: 4821`.

use std::ops::Range;

use super::Labelled;
use super::cells::line_end;
use super::keys::{end_of_key, key_before, quoted};
use crate::labels::{Field, holds_a_value, inherited, names_a_value};
use crate::text::{Gap, Text, before, slice};

/// In tokens: from the key of a label to the key of its value, or back.
const REACH: usize = 40;
/// In tokens.
const LONGEST_BARE: usize = 24;

/// An item of a list, or a member of an object.
struct Member {
    key: Option<Range<usize>>,
    value: Range<usize>,
}

/// What the key before `mark` labels, other than a plain value after it.
pub(super) fn find(text: &Text, mark: usize, labelled: &mut Vec<Labelled>) {
    let start = mark + 1;
    let opens = text.is_mark(start, "[{") || text.at(start).gap == Gap::Line;
    if holds_a_value(text.word(end_of_key(text, mark))) && !opens {
        labelled.extend(label_beside(text, mark).zip(scalar(text, mark).map(|(value, _)| value)));
    } else if opens && let Some(key) = key_before(text, mark) {
        for Member { key: inner, value } in members(text, mark) {
            let inner = inner.map(|it| text.written(it));
            let label = inherited(text.written(key.clone()), inner);
            labelled.extend(label.and_then(Field::of_column).map(|field| (field, value)));
        }
    }
}

/// The label that another key of the same object or element gives, before this one or after.
fn label_beside(text: &Text, mark: usize) -> Option<Field> {
    let is_inside = |at: &usize| {
        let starts_item = text.is_mark(*at, "-") && text.at(*at).gap >= Gap::Line;
        *at < text.len() && !text.is_mark(*at, "{}<>") && !starts_item
    };
    let earlier = (mark.saturating_sub(REACH)..mark)
        .rev()
        .take_while(is_inside);
    let later = (mark + 1..mark + REACH).take_while(is_inside);
    let label = |at: usize| {
        let key = text.is_mark(at, ":=").then(|| key_before(text, at))??;
        let (label, _) = names_a_value(text.word(key.end - 1)).then(|| scalar(text, at))??;
        Field::of_column(text.written(label))
    };
    earlier.chain(later).find_map(label)
}

/// The string or the number after the token `lead`, without its quotes, and the token after it.
fn scalar(text: &Text, lead: usize) -> Option<(Range<usize>, usize)> {
    let start = lead + 1;
    if text.is_mark(start, "\"'") {
        return quoted(text, start).map(|it| (it.clone(), it.end + 1));
    }
    let rest = start + 1..start + LONGEST_BARE;
    let end = rest.clone().find(|at| text.at(*at).gap >= Gap::Line);
    // In YAML, a value has the rest of its line. Anywhere else, a bare word is a variable.
    let is_yaml =
        text.is_mark(lead, ":-") && !text.glued(start) && !text.is_mark(before(lead, 1), "\"'");
    let end = match end.filter(|end| is_yaml && !text.is_mark(end - 1, ",;{}()")) {
        Some(end) => end,
        None => (rest
            .into_iter()
            .find(|at| text.is_mark(*at, ",]}") || !text.glued(*at)))
        .filter(|_| text.at(start).is_digits())?,
    };
    Some((start..end, end))
}

/// Those up to the first that is no string or number.
fn members<'t>(text: &'t Text, mark: usize) -> impl Iterator<Item = Member> + 't {
    let is_flow = text.is_mark(mark + 1, "[{");
    let margin = indent(text, line_start(text, mark));
    let mut start = mark + 1 + usize::from(is_flow);
    std::iter::from_fn(move || {
        let is_item = text.is_mark(start, "-") && !text.glued(start + 1);
        if start >= text.len() || !is_flow && indent(text, start)? + usize::from(is_item) <= margin?
        {
            return None;
        }
        let colon = match is_flow {
            true => text
                .is_mark(mark + 1, "{")
                .then(|| (start..start + 8).find(|at| text.is_mark(*at, ":"))),
            false => {
                (!is_item).then(|| (start..line_end(text, start)).find(|at| text.is_mark(*at, ":")))
            }
        };
        let (key, lead) = match colon {
            Some(colon) => (Some(key_before(text, colon?)?), colon?),
            None => (None, start - usize::from(is_flow)),
        };
        let (value, next) = scalar(text, lead)?;
        let is_an_object = !is_flow
            && is_item
            && value
                .clone()
                .any(|at| text.is_mark(at, ":") && !text.glued(at + 1));
        start = if !is_flow {
            next
        } else if text.is_mark(next, ",") {
            next + 1
        } else {
            text.len()
        };
        (!is_an_object).then_some(Member { key, value })
    })
}

/// The first token of a short line, or else one in the middle of it.
fn line_start(text: &Text, index: usize) -> usize {
    let mut tokens = (index.saturating_sub(LONGEST_BARE)..=index).rev();
    tokens
        .find(|at| text.at(*at).gap >= Gap::Line)
        .unwrap_or(index)
}

/// `None` for a token that starts no line.
fn indent(text: &Text, index: usize) -> Option<usize> {
    let above = slice(text.as_str(), 0..text.at(index).range().start);
    (text.at(index).gap >= Gap::Line)
        .then(|| above.len() - above.trim_end_matches([' ', '\t']).len())
}
