//! Decides which parts of a line to hide, from the spans that the detectors found in it.

use std::ops::Range;

use super::{Hidden, Line, PaintedBox, PixelRect, Word};
use crate::stamp::Stamp;
use crate::text::slice;
use crate::{Masked, Span};

/// The values in one line.
#[derive(Clone, Default)]
pub(super) struct Found {
    /// In the line's own bytes.
    pub(super) spans: Vec<Span>,
    /// Whether the first began in an earlier line.
    pub(super) continues: bool,
}

/// The boxes for a line, and its text as it reads with them on.
pub(super) fn line(line: &Line, Found { spans, continues }: &Found) -> (Vec<PaintedBox>, Masked) {
    let text = line.text.expose();
    let mut parts = Vec::<(Range<usize>, PaintedBox)>::new();
    for (bytes, word) in line.placed_words() {
        let inside: Vec<_> = spans
            .iter()
            .filter(|span| span.range.start < bytes.end && bytes.start < span.range.end)
            .collect();
        if inside.is_empty() && is_doubtful(word, &bytes, spans) {
            add(
                &mut parts,
                text,
                bytes.clone(),
                PaintedBox::new(word.rect, Hidden::Unreadable),
            );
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
            // Punctuation stays in the text, but is too narrow to be spared by the paint.
            let is_trim =
                |rest: &str| rest.chars().count() <= 2 && !rest.contains(char::is_alphanumeric);
            let start = if is_trim(before) {
                0
            } else {
                part.start - bytes.start
            };
            let end = if is_trim(after) {
                bytes.len()
            } else {
                part.end - bytes.start
            };
            add(
                &mut parts,
                text,
                part,
                PaintedBox::of_span(word.rect_of(start..end), span),
            );
        }
    }

    let (mut masked, mut done) = (String::new(), 0);
    for (bytes, painted) in &parts {
        masked.push_str(slice(text, done..bytes.start));
        if !(*continues && bytes.start == 0) {
            masked.push_str(&painted.placeholder);
        }
        done = bytes.end;
    }
    masked.push_str(slice(text, done..text.len()));
    (
        parts.into_iter().map(|(_, painted)| painted).collect(),
        Stamp::default().on(masked.trim_start()),
    )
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
    nearest.is_some_and(char::is_alphanumeric)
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
            same.rect = PixelRect::union(same.rect, painted.rect);
        }
        _ => parts.push((bytes, painted)),
    }
}
