//! Cuts a line into its cells.

use std::ops::Range;

use crate::text::{Gap, Shape, Text, before, slice};

/// In tokens.
pub(super) const LONGEST_HEADER: usize = 7;
/// In tokens. A quote that is open for longer is a stray one.
const LONGEST_QUOTE: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Separator {
    Mark(u8),
    Tab,
    Spaces,
}

/// What ends a line's first cell, if that is as short as a header.
pub(super) fn first_separator(text: &Text, line: Range<usize>) -> Option<Separator> {
    let by_two_spaces = |at| is_spaced_out(text, at).then_some(Separator::Spaces);
    (line.take(LONGEST_HEADER + 1))
        .find_map(|at| separator_at(text, at).or_else(|| by_two_spaces(at)))
}

pub(super) fn separator_at(text: &Text, index: usize) -> Option<Separator> {
    match (text.at(index).gap, text.at(index).shape) {
        (_, Shape::Mark(mark @ (b',' | b';' | b'|'))) => Some(Separator::Mark(mark)),
        (Gap::Wide, _) if tabs_before(text, index) > 0 => Some(Separator::Tab),
        (Gap::Wide, _) => Some(Separator::Spaces),
        _ => None,
    }
}

pub(super) fn line_end(text: &Text, start: usize) -> usize {
    (start + 1..text.len())
        .find(|at| text.at(*at).gap >= Gap::Line)
        .unwrap_or(text.len())
}

fn tabs_before(text: &Text, index: usize) -> usize {
    let start = index
        .checked_sub(1)
        .map_or(0, |previous| text.at(previous).range().end);
    let gap = slice(text.as_str(), start..text.at(index).range().start);
    gap.bytes()
        .rev()
        .take_while(|byte| *byte != b'\n')
        .filter(|byte| *byte == b'\t')
        .count()
}

/// The cells of the row at `start`, without their quotes, and where the next row starts.
pub(super) fn row(text: &Text, start: usize, separator: Separator) -> (Vec<Range<usize>>, usize) {
    let (mut cells, mut cell, mut index) = (Vec::new(), start..start, start);
    while index < text.len() && (index == start || text.at(index).gap < Gap::Line) {
        let breaks = match separator {
            Separator::Tab if text.at(index).gap >= Gap::Wide => tabs_before(text, index),
            Separator::Spaces => {
                usize::from(text.at(index).gap == Gap::Wide || is_spaced_out(text, index))
            }
            _ => 0,
        };
        for _ in 0..breaks {
            cells.push(std::mem::replace(&mut cell, index..index));
        }
        let closes = |at: &usize| {
            text.is_mark(*at, "\"")
                && (text.at(at + 1).gap >= Gap::Wide || text.is_mark(at + 1, ",;|"))
        };
        let quoted = (cell.is_empty() && text.is_mark(index, "\""))
            .then(|| (index + 1..index + LONGEST_QUOTE).find(closes));
        if let Some(end) = quoted.flatten() {
            (cell, index) = (index + 1..end, end);
        } else if matches!((separator, text.at(index).shape), (Separator::Mark(one), Shape::Mark(other)) if one == other)
        {
            cells.push(std::mem::replace(&mut cell, index + 1..index + 1));
        } else {
            cell.end = index + 1;
        }
        index += 1;
    }
    cells.push(cell);
    (cells, index)
}

/// The cells of a line of headers, which may be parted otherwise than its rows are.
pub(super) fn header_row(
    text: &Text,
    line: Range<usize>,
    separator: Separator,
) -> Vec<Range<usize>> {
    let (cells, end) = row(text, line.start, separator);
    let is_doubled =
        || cells.len() % 2 == 1 && cells.iter().skip(1).step_by(2).all(Range::is_empty);
    match separator {
        // A wiki's `||Name||Plan||`.
        Separator::Mark(b'|') if is_doubled() => cells.into_iter().step_by(2).collect(),
        // A quote may have carried the row past its line.
        Separator::Spaces if end == line.end && text.at(end).gap == Gap::Line => {
            let words = Vec::from_iter(line.clone().map(|at| at..at + 1));
            let (words, below) = (
                extents(text, &words),
                extents(text, &row(text, line.end, separator).0),
            );
            (cells.into_iter())
                .flat_map(|cell| {
                    parted(
                        cell.start,
                        &words[cell.start - line.start..cell.end - line.start],
                        &below,
                    )
                })
                .collect()
        }
        _ => cells,
    }
}

/// One space may be all that follows a header that is wider than its values. So words that stand
/// over two cells, and are flush with one, are two headers.
fn parted(first: usize, words: &[Range<usize>], below: &[Range<usize>]) -> Vec<Range<usize>> {
    let (mut cells, mut start) = (Vec::new(), 0);
    for (next, pair) in (1..).zip(words.windows(2)) {
        let (space, end) = (pair[0].end..pair[1].start, words[words.len() - 1].end);
        let right = below.partition_point(|it| it.start < space.end);
        if let (Some(left), Some(right)) = (below[..right].last(), below.get(right))
            && !space.is_empty()
            && (words[start].start + 1..=space.start).contains(&left.end)
            && right.start < end
            && (left.end == space.start || right.start == space.end)
        {
            cells.push(first + std::mem::replace(&mut start, next)..first + next);
        }
    }
    cells.push(first + start..first + words.len());
    cells
}

/// Two spaces follow a column's widest cell, and also a typist's full stop.
fn is_spaced_out(text: &Text, index: usize) -> bool {
    let previous = before(index, 1);
    text.at(index).gap == Gap::Space
        && text.at(index).range().start - text.at(previous).range().end > 1
        && !text.is_mark(previous, ".!?:")
}

/// The columns of letters that each of a line's cells takes up.
pub(super) fn extents(text: &Text, cells: &[Range<usize>]) -> Vec<Range<usize>> {
    let first = cells
        .first()
        .map_or(0, |it| text.at(it.start).range().start);
    let mut byte = slice(text.as_str(), 0..first)
        .rfind('\n')
        .map_or(0, |at| at + 1);
    let mut column = 0;
    let mut column_at = |next: usize| {
        column += slice(text.as_str(), byte..next).chars().count();
        byte = byte.max(next);
        column
    };
    let bytes = cells.iter().map(|cell| text.bytes(cell.clone()));
    bytes
        .map(|it| column_at(it.start)..column_at(it.end))
        .collect()
}

/// In prose, a space follows a comma.
pub(super) fn may_part_cells(text: &Text, index: usize) -> bool {
    match text.at(index).shape {
        Shape::Mark(b',') => text.glued(index + 1),
        Shape::Mark(b';' | b'|') => true,
        _ => false,
    }
}

pub(super) fn has_spaced_comma(text: &Text, cells: &[Range<usize>]) -> bool {
    let mut ends = cells
        .iter()
        .map(|it| it.end + usize::from(text.is_mark(it.end, "\"")));
    ends.any(|at| text.is_mark(at, ",") && text.at(at + 1).gap == Gap::Space)
}
