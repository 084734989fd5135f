//! Rows of a table, whatever parts their cells.

use std::ops::Range;

use super::Labelled;
use super::cells::{Separator, has_spaced_comma, line_end, may_part_cells, row, separator_at};
use super::headers::Table;
use super::rows::Rows;
use super::sideways::{self, Lie};
use crate::detect::Scan;
use crate::labels::is_certain;
use crate::text::{Gap, Text};

/// `lists` are the rows that have been read already, in order.
pub(super) fn find(
    scan: &mut Scan,
    rows: &mut Rows,
    lists: &[Range<usize>],
    labelled: &mut Vec<Labelled>,
) {
    let text = scan.text;
    let (mut start, mut table) = (0, None::<Table>);
    let (mut after_row, mut is_sideways) = (None, false);
    let mut last_line = 0..0;
    while start < text.len() {
        let end = line_end(text, start);
        let previous = std::mem::replace(&mut last_line, start..end);
        if previous.end == start
            && !previous.is_empty()
            && let Some(headers) = Table::wrapped(text, previous, start..end)
        {
            (start, table, is_sideways) = (end, Some(headers), false);
            continue;
        }
        let follows_a_gap = text.at(start).gap == Gap::Paragraph;
        is_sideways &= !follows_a_gap;
        let above = table.as_ref().filter(|_| !follows_a_gap);
        let mut headers = Table::at(text, start..end, above.is_some());
        headers.take_if(|it| above.is_some_and(|above| it.is_a_row_of(text, above)));
        let mut lie = Lie::Upright;
        if let Some(line) = sideways::Line::at(text, start..end) {
            lie = match &headers {
                // A statement has a record at its top, and then a table.
                Some(it) if it.cells.len() > 2 && it.sure_fields().count() > 1 => Lie::Upright,
                Some(_) if !is_sideways => line.lie(text, end),
                None if !is_sideways && table.as_ref().is_some_and(Table::starts_surely) => {
                    Lie::Upright
                }
                _ => Lie::Sideways,
            };
            if lie != Lie::Upright {
                labelled.extend(line.labelled(text));
                is_sideways = true;
            }
        }
        if let Some(headers) = headers.filter(|_| lie != Lie::Sideways) {
            let is_sure = |cell: &&Range<usize>| is_certain(text.written((*cell).clone()));
            let sure = Vec::from_iter(headers.cells.iter().filter(is_sure).cloned());
            // "Mill Street" ends as a label does, and inside a table it is a value.
            if !sure.is_empty() || table.is_none() || follows_a_gap {
                for cell in sure {
                    // What follows in brackets may be anything.
                    let end = cell.clone().find(|at| text.is_mark(*at, "("));
                    scan.clear(cell.start..end.unwrap_or(cell.end));
                }
                (start, table, is_sideways) = (end, Some(headers), lie == Lie::Either);
                continue;
            }
        }
        // A table may have empty rows. A sentence after one has as many cells only by chance.
        table = table.filter(|_| !(follows_a_gap && text.is_mark(end - 1, ".!?:")));
        let Some(headers) = &table else {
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
        let (cells, next) = row(text, start, headers.separator);
        let labels = headers.labels(text, &cells);
        let follows = after_row.replace(next) == Some(start);
        rows.add(
            scan,
            &cells,
            labels.as_deref().unwrap_or_default(),
            follows,
            labelled,
        );
        if labels.is_none() && follows_a_gap {
            table = None;
        }
        start = next;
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
    let is_prose = || {
        !text.is_mark(line.start, "\"")
            && has_spaced_comma(text, &row(text, line.start, separator).0)
    };
    (count >= 2 && !is_prose()).then_some(separator)
}
