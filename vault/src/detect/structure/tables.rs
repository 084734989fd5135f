//! Rows of a table, whatever parts their cells.

use std::ops::Range;

use super::cells::{
    LONGEST_HEADER, Separator, extents, first_separator, line_end, row, separator_at,
};
use super::rows::Rows;
use super::{Labelled, literals, sideways, written};
use crate::detect::Scan;
use crate::labels::{Field, is_certain};
use crate::text::{Gap, Shape, Text, before};

/// A line of headers.
struct Table {
    separator: Separator,
    fields: Vec<Option<Field>>,
    cells: Vec<Range<usize>>,
    /// Where each header stands in its line.
    extents: Vec<Range<usize>>,
}

impl Table {
    /// `None` if no header is a label.
    fn new(text: &Text, separator: Separator, cells: Vec<Range<usize>>) -> Option<Self> {
        let names = cells.iter().map(|cell| written(text, cell.clone()));
        let fields = Field::of_columns(&Vec::from_iter(names));
        fields.iter().any(Option::is_some).then(|| Self {
            separator,
            fields,
            extents: extents(text, &cells),
            cells,
        })
    }

    /// The label of each of a row's cells. `None` if it is no row of this table.
    fn labels(&self, text: &Text, cells: &[Range<usize>]) -> Option<Vec<Option<Field>>> {
        let is_short = cells.len() < self.fields.len() && self.separator == Separator::Tab;
        if cells.len() == self.fields.len() || is_short && cells.len() > 1 {
            return Some(self.fields.clone());
        }
        if self.separator != Separator::Spaces || cells.len() < 2 {
            return None;
        }
        // Spaces show neither an empty cell nor an empty header, so a cell is known by its place.
        let headers = &self.extents;
        let label = |cell: Range<usize>| {
            let at = headers.partition_point(|it| it.end <= cell.start);
            let is_above = |at: usize| headers.get(at).is_some_and(|it| it.start < cell.end);
            (!is_above(at + 1)).then(|| is_above(at).then(|| self.fields[at].clone()).flatten())
        };
        extents(text, cells).into_iter().map(label).collect()
    }

    fn sure_fields(&self) -> impl Iterator<Item = bool> {
        self.fields.iter().flatten().map(Field::is_certain)
    }
}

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
    while start < text.len() {
        let end = line_end(text, start);
        let follows_a_gap = text.at(start).gap == Gap::Paragraph;
        is_sideways &= !follows_a_gap;
        let headers = headers(text, start..end).or_else(|| of_a_dump(text, start..end));
        if let Some(line) = sideways::Line::at(text, start..end) {
            is_sideways |= match headers {
                Some(_) => line.heads_a_record(text, end),
                None => table.as_ref().and_then(|it| it.sure_fields().next()) != Some(true),
            };
            if is_sideways {
                labelled.extend(line.labelled(text));
            }
        }
        if let Some(headers) =
            headers.filter(|it| !is_sideways || it.sure_fields().skip(1).any(|it| it))
        {
            let is_sure = |cell: &&Range<usize>| is_certain(written(text, (*cell).clone()));
            let sure = Vec::from_iter(headers.cells.iter().filter(is_sure).cloned());
            // "Mill Street" ends as a label does, and inside a table it is a value.
            if !sure.is_empty() || table.is_none() || follows_a_gap {
                sure.into_iter().for_each(|cell| scan.clear(cell));
                (start, table, is_sideways) = (end, Some(headers), false);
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

/// `COPY people (id, last_name) FROM stdin;`, after which PostgreSQL writes rows with tabs.
fn of_a_dump(text: &Text, line: Range<usize>) -> Option<Table> {
    if !text.is(line.start, &["copy"]) || !text.is(before(line.end, 2), &["stdin"]) {
        return None;
    }
    let (cells, _) = line.into_iter().find_map(|at| literals::list(text, at))?;
    Table::new(text, Separator::Tab, cells)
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

fn headers(text: &Text, line: Range<usize>) -> Option<Table> {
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
    // Programmers line up a map's entries with spaces.
    if separator == Separator::Spaces && text.is_mark(line.end - 1, ",;") {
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
    Table::new(text, separator, cells)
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
