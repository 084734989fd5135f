//! Decides what a line reads as once its values are gone, and whether its pixels may stay.

use std::ops::Range;

use super::{Hidden, Line, PaintedBox, PixelRect, Word};
use crate::lexicon::dictionary;
use crate::stamp::Stamp;
use crate::text::slice;
use crate::{Kind, Masked, Span};

/// The values in one line.
#[derive(Clone, Default)]
pub(super) struct Found {
    /// In the line's own bytes.
    pub(super) spans: Vec<Span>,
    /// Whether the first began in an earlier line.
    pub(super) continues: bool,
}

/// A line as a model may know it.
pub(super) struct Rewritten {
    pub(super) rect: PixelRect,
    pub(super) text: Masked,
    /// What was taken out. Only if this is empty do the line's own pixels stay.
    pub(super) hidden: Vec<PaintedBox>,
    /// Whether `rect` is a field's or a cell's, and not tight around ink.
    pub(super) is_element: bool,
}

impl Rewritten {
    /// A line that reads as nothing but this box's placeholder.
    pub(super) fn hiding(hidden: PaintedBox) -> Self {
        Self {
            rect: hidden.rect,
            text: Stamp::default().on(&hidden.placeholder),
            hidden: vec![hidden],
            is_element: false,
        }
    }
}

/// Rewrites these words of a line, each with its bytes in the line's text.
pub(super) fn words(
    line: &Line,
    words: &[(Range<usize>, &Word)],
    Found { spans, continues }: &Found,
) -> Option<Rewritten> {
    let text = line.text.expose();
    let rect = words
        .iter()
        .map(|(_, it)| it.rect)
        .reduce(PixelRect::union)?;
    let is_valued = |bytes: &Range<usize>| {
        spans
            .iter()
            .any(|it| it.range.start < bytes.end && bytes.start < it.range.end)
    };
    let is_spoilt = words
        .iter()
        .any(|(bytes, it)| it.is_unreadable() && !is_valued(bytes));
    let mut parts = Vec::<(Range<usize>, PaintedBox)>::new();
    for (bytes, word) in words {
        let inside: Vec<_> = spans
            .iter()
            .filter(|span| span.range.start < bytes.end && bytes.start < span.range.end)
            .collect();
        let is_lost = is_strange(word) && (is_spoilt || starts_an_email(word, bytes, spans));
        if inside.is_empty() && (is_lost || is_doubtful(word, bytes, spans)) {
            let unread = PaintedBox::new(rect, Hidden::Unreadable);
            add(&mut parts, text, bytes.clone(), unread);
        }
        for (index, span) in inside.iter().enumerate() {
            let mut part = span.range.start.max(bytes.start)..span.range.end.min(bytes.end);
            let before = slice(text, bytes.start..part.start);
            if index == 0
                && !before.ends_with(['=', ':'])
                && is_part_of_value(word, before, before.chars().next_back())
            {
                part.start = bytes.start;
            }
            let after = slice(text, part.end..bytes.end);
            if index + 1 == inside.len() && is_part_of_value(word, after, after.chars().next()) {
                part.end = bytes.end;
            }
            add(&mut parts, text, part, PaintedBox::of_span(rect, span));
        }
    }

    // Where much of a line is unread, the rest may be a piece of the same value.
    let unread = words
        .iter()
        .filter(|(_, it)| it.is_unreadable())
        .map(|(_, it)| it.rect.width);
    if unread.sum::<u32>() * 5 >= rect.width * 2
        && parts.iter().all(|(_, it)| it.kind == Hidden::Unreadable)
        && !parts.is_empty()
    {
        return Some(Rewritten::hiding(PaintedBox::new(rect, Hidden::Unreadable)));
    }

    let (mut masked, mut done) = (String::new(), words.first()?.0.start);
    for (bytes, painted) in &parts {
        masked.push_str(slice(text, done..bytes.start));
        if !(*continues && bytes.start == 0) {
            masked.push_str(&painted.placeholder);
        }
        done = bytes.end;
    }
    masked.push_str(slice(text, done..words.last()?.0.end));
    Some(Rewritten {
        rect,
        text: Stamp::default().on(masked.trim_start()),
        hidden: parts.into_iter().map(|(_, painted)| painted).collect(),
        is_element: false,
    })
}

/// Whether a word could be a misread piece of a name.
fn is_strange(word: &Word) -> bool {
    let letters = word
        .text
        .expose()
        .trim_matches(|it: char| !it.is_alphanumeric());
    letters.chars().count() >= 3 && !dictionary::contains(&letters.to_lowercase())
}

/// An underline can hide the underscore in an address, which then reads as two words.
fn starts_an_email(word: &Word, bytes: &Range<usize>, spans: &[Span]) -> bool {
    word.text
        .expose()
        .chars()
        .all(|it| it.is_ascii_lowercase() || it.is_ascii_digit())
        && spans
            .iter()
            .any(|it| it.kind == Kind::Email && it.range.start == bytes.end + 1)
}

/// A short doubtful word is usually an icon, but next to a value it may be the rest of it.
fn is_doubtful(word: &Word, bytes: &Range<usize>, spans: &[Span]) -> bool {
    let touches =
        |span: &Span| span.range.end + 1 == bytes.start || bytes.end + 1 == span.range.start;
    let letters = word
        .text
        .expose()
        .chars()
        .filter(|letter| letter.is_alphanumeric())
        .count();
    word.is_unreadable() || (!word.sure && letters >= 2 && spans.iter().any(touches))
}

/// Whether the rest of a word that holds a value must go with it.
fn is_part_of_value(word: &Word, rest: &str, nearest: Option<char>) -> bool {
    // Chinese and Japanese put no spaces between words.
    nearest.is_some_and(|it| it.is_alphanumeric() && it < '\u{2e80}')
        || (!word.sure && rest.contains(char::is_alphanumeric))
}

/// Adds a part, or extends the last one if this is more of the same.
fn add(
    parts: &mut Vec<(Range<usize>, PaintedBox)>,
    text: &str,
    bytes: Range<usize>,
    painted: PaintedBox,
) {
    match parts.last_mut() {
        Some((last, same))
            if same.placeholder == painted.placeholder
                && slice(text, last.end..bytes.start).trim().is_empty() =>
        {
            last.end = bytes.end;
        }
        _ => parts.push((bytes, painted)),
    }
}
