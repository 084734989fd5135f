//! Reads placeholders as models write them: with the brackets dropped, or escaped for Markdown,
//! HTML or a URL.

use std::ops::Range;

use crate::parts;
use crate::text::{has_byte, slice};

/// The longest name that a kind may have.
pub(crate) const MAX_KIND_LEN: usize = 32;

/// Escaped pairs come first, since `\[` ends in `[`.
const BRACKETS: [(&str, &str); 8] = [
    ("\\[", "\\]"),
    ("&#91;", "&#93;"),
    ("&#091;", "&#093;"),
    ("&#x5B;", "&#x5D;"),
    ("&lsqb;", "&rsqb;"),
    ("&lbrack;", "&rbrack;"),
    ("%5B", "%5D"),
    ("[", "]"),
];
const UNDERSCORES: [&str; 6] = ["_", "\\_", "&#95;", "&#x5F;", "&lowbar;", "%5F"];

/// A placeholder in a text.
pub(crate) struct Found {
    /// Where it is, brackets included.
    pub(crate) range: Range<usize>,
    pub(crate) kind: String,
    pub(crate) number: usize,
    /// What follows the dot in `[PERSON_1.first]`.
    pub(crate) part: Option<String>,
    pub(crate) bracketed: bool,
}

/// Each way to write an underscore has one of these, and most text has none.
pub(crate) const MARKS: &str = "_&%";

/// The placeholders in `text` whose kind `is_kind` accepts, in order.
pub(crate) fn find<'a>(
    text: &'a str,
    is_kind: impl Fn(&str) -> bool + 'a,
) -> impl Iterator<Item = Found> + 'a {
    let bytes = text.as_bytes();
    let may_hold_one = has_byte(bytes, |it| MARKS.bytes().any(|mark| mark == it));
    let mut at = if may_hold_one { 0 } else { bytes.len() };
    let mut floor = 0;
    std::iter::from_fn(move || {
        while at < bytes.len() {
            if bytes[at].is_ascii_uppercase()
                && let Some(found) = read(text, floor, at)
                && is_kind(&found.kind)
            {
                at = found.range.end;
                floor = at;
                return Some(found);
            }
            at += 1;
        }
        None
    })
}

/// Whether `character` can be part of a placeholder in any spelling, or of a word that touches one.
pub(crate) fn may_hold(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_[]\\&#;%.@-".contains(character)
}

/// Reads a placeholder whose kind starts at `start`. Bytes before `floor` belong to another.
fn read(text: &str, floor: usize, start: usize) -> Option<Found> {
    let bytes = text.as_bytes();
    let before = &bytes[floor..start];
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let after_word = before.last().is_some_and(in_word);
    if after_word && !ends_with(before, "%5B") {
        return None;
    }

    let mut parts = Vec::new();
    let mut at = start;
    let last = loop {
        let len = bytes[at..]
            .iter()
            .take(MAX_KIND_LEN + 1)
            .take_while(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
            .count();
        let part = slice(text, at..at + len);
        at += len;
        match UNDERSCORES
            .iter()
            .find(|mark| starts_with(&bytes[at..], mark))
        {
            Some(mark) if len > 0 && parts.len() < MAX_KIND_LEN => {
                parts.push(part);
                at += mark.len();
            }
            _ => break part,
        }
    };
    if parts.is_empty() || last.starts_with('0') {
        return None;
    }
    let number = last.parse().ok()?;

    let kind = parts.join("_");
    let closed_at = |end: usize| {
        let fits = |(open, close): &&(&str, &str)| {
            ends_with(before, open) && starts_with(&bytes[end..], close)
        };
        let (open, close) = BRACKETS.iter().find(fits)?;
        Some(start - open.len()..end + close.len())
    };
    // In brackets any word is meant as a part, so that a wrong one is an error and is not typed.
    let part = slice(text, at..text.len())
        .strip_prefix('.')
        .and_then(|rest| {
            rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .next()
        })
        .filter(|part| {
            !part.is_empty() && closed_at(at + 1 + part.len()).is_some()
                || parts::names(&kind).contains(part)
        });
    at += part.map_or(0, |part| 1 + part.len());
    let bracketed = closed_at(at);
    if bracketed.is_none() && (after_word || bytes.get(at).is_some_and(in_word)) {
        return None;
    }
    Some(Found {
        bracketed: bracketed.is_some(),
        range: bracketed.unwrap_or(start..at),
        kind,
        number,
        part: part.map(str::to_ascii_lowercase),
    })
}

fn starts_with(bytes: &[u8], prefix: &str) -> bool {
    bytes
        .get(..prefix.len())
        .is_some_and(|head| head.eq_ignore_ascii_case(prefix.as_bytes()))
}

fn ends_with(bytes: &[u8], suffix: &str) -> bool {
    bytes
        .len()
        .checked_sub(suffix.len())
        .is_some_and(|at| starts_with(&bytes[at..], suffix))
}
