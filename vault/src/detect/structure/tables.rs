//! Rows of a table, whatever parts their cells.

use std::ops::Range;

use super::cells::{LONGEST_HEADER, Separator, first_separator, line_end, row, separator_at};
use super::rows::Rows;
use super::{Labelled, sideways, written};
use crate::detect::Scan;
use crate::labels::{Field, is_certain};
use crate::text::{Gap, Shape, Text};

/// `lists` are the rows that have been read already, in order.
pub(super) fn find(
    scan: &mut Scan,
    rows: &mut Rows,
    lists: &[Range<usize>],
    labelled: &mut Vec<Labelled>,
) {
    let text = scan.text;
    let (mut start, mut table) = (0, None::<(Separator, Vec<Option<Field>>)>);
    let (mut after_row, mut is_sideways) = (None, false);
    while start < text.len() {
        let end = line_end(text, start);
        is_sideways &= text.at(start).gap < Gap::Paragraph;
        let headers = headers(text, start..end);
        if let Some(line) = sideways::Line::at(text, start..end) {
            let is_a_value = |(_, fields): &(_, Vec<Option<Field>>)| {
                fields
                    .iter()
                    .flatten()
                    .next()
                    .is_some_and(Field::is_certain)
            };
            is_sideways = is_sideways
                || (!table.as_ref().is_some_and(is_a_value) && headers.is_none())
                || (headers.is_some() && line.heads_a_record(text, end));
            if is_sideways {
                labelled.extend(line.labelled(text));
            }
        }
        if let Some(headers) = headers.filter(|(_, fields)| {
            !is_sideways || fields.iter().skip(1).flatten().any(Field::is_certain)
        }) {
            let cells = row(text, start, headers.0)
                .0
                .into_iter()
                .filter(|cell| !cell.is_empty());
            let sure = Vec::from_iter(cells.filter(|cell| is_certain(written(text, cell.clone()))));
            // "Mill Street" ends as a label does, and inside a table it is a value.
            if !sure.is_empty() || table.is_none() || text.at(start).gap == Gap::Paragraph {
                sure.into_iter().for_each(|cell| scan.clear(cell));
                (start, table, is_sideways) = (end, Some(headers), false);
                continue;
            }
        }
        // A table may have empty rows. A sentence after one has as many cells only by chance.
        let follows_a_gap = text.at(start).gap == Gap::Paragraph;
        table = table.filter(|_| !(follows_a_gap && text.is_mark(end - 1, ".!?:")));
        let Some((separator, fields)) = &table else {
            let list = lists.get(lists.partition_point(|it| it.end <= start));
            if list.is_none_or(|it| it.start >= end)
                && let Some(separator) = separator_of(text, start..end)
            {
                let follows = after_row.replace(end) == Some(start);
                rows.add(scan, &row(text, start, separator).0, &[], follows, labelled);
            }
            start = end;
            continue;
        };
        let (cells, next) = row(text, start, *separator);
        let is_short =
            cells.len() > 1 && cells.len() < fields.len() && *separator == Separator::Tab;
        let fits = cells.len() == fields.len() || is_short;
        let follows = after_row.replace(next) == Some(start);
        rows.add(
            scan,
            &cells,
            if fits { fields } else { &[] },
            follows,
            labelled,
        );
        if !fits && follows_a_gap {
            table = None;
        }
        start = next;
    }
}

/// In prose, a space follows a comma.
pub(super) fn may_part_cells(text: &Text, index: usize) -> bool {
    match text.at(index).shape {
        Shape::Mark(b',') => text.glued(index + 1),
        Shape::Mark(b';' | b'|') => true,
        _ => false,
    }
}

/// What parts a line that has no header to say so: whatever does it most often.
fn separator_of(text: &Text, line: Range<usize>) -> Option<Separator> {
    const ALL: [Separator; 5] = [
        Separator::Spaces,
        Separator::Mark(b','),
        Separator::Mark(b';'),
        Separator::Mark(b'|'),
        Separator::Tab,
    ];
    let mut counts = [0; ALL.len()];
    let found = line
        .clone()
        .filter(|at| text.at(*at).gap == Gap::Wide || may_part_cells(text, *at));
    for separator in found.filter_map(|at| separator_at(text, at)) {
        (ALL.iter().zip(&mut counts))
            .for_each(|(it, count)| *count += usize::from(*it == separator));
    }
    let (separator, count) = ALL
        .into_iter()
        .zip(counts)
        .max_by_key(|(_, count)| *count)?;
    // "It cost 1,200, or 1,350 with tax" has commas of both sorts, and a file has one.
    let is_prose = || has_spaced_comma(text, &row(text, line.start, separator).0);
    (count >= 2 && !is_prose()).then_some(separator)
}

fn has_spaced_comma(text: &Text, cells: &[Range<usize>]) -> bool {
    (cells.iter()).any(|it| text.is_mark(it.end, ",") && text.at(it.end + 1).gap == Gap::Space)
}

fn headers(text: &Text, line: Range<usize>) -> Option<(Separator, Vec<Option<Field>>)> {
    let separator = first_separator(text, line.clone())?;
    let is_prose =
        |at: usize| text.is_mark(at, "!?={") || text.at(at).is_digits() && text.at(at).len() > 1;
    if line.end == text.len() || line.clone().any(is_prose) {
        return None;
    }
    let (cells, _) = row(text, line.start, separator);
    // `user,` on a line of code heads nothing.
    let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
    if filled < 2 || cells.iter().any(|cell| cell.len() > LONGEST_HEADER) {
        return None;
    }
    // "Surname, Weight(kg)" looks like code too, but the row under it does not.
    let is_labelled = || cells.iter().any(|it| is_certain(written(text, it.clone())));
    let heads_values = || {
        let (_, end) = row(text, line.end, separator);
        !(line.end..end).any(|at| text.is_mark(at, "={") || is_a_call(text, at))
    };
    if is_code(text, line.clone()) && !(is_labelled() && heads_values()) {
        return None;
    }
    // A sentence's commas head a table only if a row follows at once.
    if has_spaced_comma(text, &cells) && row(text, line.end, separator).0.len() != cells.len() {
        return None;
    }
    let names = cells.into_iter().map(|cell| written(text, cell));
    let fields = Field::of_columns(&Vec::from_iter(names));
    fields
        .iter()
        .any(Option::is_some)
        .then_some((separator, fields))
}

/// Programmers put a space after a comma, and none before a bracket.
fn is_code(text: &Text, line: Range<usize>) -> bool {
    let any = |test: &dyn Fn(usize) -> bool| line.clone().any(test);
    let is_a_path = |at: usize| is_a_call(text, at) || text.joins(at, ".");
    let is_spaced = |at: usize| text.is_mark(at, ",;") && text.at(at + 1).gap > Gap::None;
    any(&is_a_path) && any(&is_spaced) && !any(&|at| may_part_cells(text, at) && !is_spaced(at))
}

fn is_a_call(text: &Text, index: usize) -> bool {
    text.is_mark(index, "(") && text.glued(index)
}
