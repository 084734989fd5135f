//! Tells a table's headers from prose and from code, and says which of them a cell is under.

use std::ops::Range;

use super::cells::{
    LONGEST_HEADER, Separator, extents, first_separator, has_spaced_comma, header_row, line_end,
    may_part_cells, row, separator_at,
};
use super::literals;
use crate::labels::{Field, is_certain};
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, before};

/// In tokens.
const LONGEST_QUESTION: usize = 40;

/// A line of headers.
pub(super) struct Table {
    pub separator: Separator,
    fields: Vec<Option<Field>>,
    pub cells: Vec<Range<usize>>,
    /// Where each header stands in its line.
    extents: Vec<Range<usize>>,
}

impl Table {
    /// The one that this line heads. Inside another, only a line that leaves no doubt does.
    pub(super) fn at(text: &Text, line: Range<usize>, is_inside: bool) -> Option<Self> {
        (short_headers(text, line.clone()).or_else(|| of_a_dump(text, line.clone())))
            .or_else(|| (!is_inside).then(|| wordy_headers(text, line))?)
    }

    /// The one whose headers run from the line `above` into this one, as on a printed page.
    pub(super) fn wrapped(text: &Text, above: Range<usize>, line: Range<usize>) -> Option<Self> {
        let is_worded = |at: usize| text.at(at).is_word() || text.is_mark(at, "./()#'-");
        if text.at(line.start).gap != Gap::Line
            || !(above.start..line.end).all(is_worded)
            || first_separator(text, line.clone()) != Some(Separator::Spaces)
        {
            return None;
        }
        let [uppers, cells] = [above, line].map(|it| row(text, it.start, Separator::Spaces).0);
        let (places, extents) = (extents(text, &uppers), extents(text, &cells));
        let mut is_wrapped = false;
        let fields = Vec::from_iter(cells.iter().zip(&extents).map(|(cell, extent)| {
            let at = places.partition_point(|it| it.end <= extent.start);
            let upper = places
                .get(at)
                .filter(|it| it.start < extent.end)
                .map(|_| text.written(uppers[at].clone()));
            let lower = text.written(cell.clone());
            let whole = upper.and_then(|it| Field::of_wrapped(it, lower));
            is_wrapped |= whole.is_some();
            (whole.or_else(|| Field::of_column(lower))).or_else(|| Field::of_column(upper?))
        }));
        is_wrapped.then_some(Self {
            separator: Separator::Spaces,
            fields,
            cells,
            extents,
        })
    }

    /// `None` if no header is a label.
    fn new(text: &Text, separator: Separator, cells: Vec<Range<usize>>) -> Option<Self> {
        let names = cells.iter().map(|cell| text.written(cell.clone()));
        let fields = Field::of_columns(&Vec::from_iter(names));
        fields.iter().any(Option::is_some).then(|| Self {
            separator,
            fields,
            extents: extents(text, &cells),
            cells,
        })
    }

    /// The label of each of a row's cells. `None` if it is no row of this table.
    pub(super) fn labels(&self, text: &Text, cells: &[Range<usize>]) -> Option<Vec<Option<Field>>> {
        // A row may leave out its last cells, or have empty ones after them.
        let is_ragged = || {
            self.separator != Separator::Spaces
                && cells.len() > 1
                && cells.iter().skip(self.fields.len()).all(Range::is_empty)
                && !has_spaced_comma(text, cells)
                && (self.separator == Separator::Tab
                    || text.at(cells[0].start).gap < Gap::Paragraph
                        && self.sure_fields().any(|it| it))
        };
        if cells.len() == self.fields.len() || is_ragged() {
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

    /// Whether its only labels are surnames, in columns of names of the table `above`.
    pub(super) fn is_a_row_of(&self, text: &Text, above: &Self) -> bool {
        let is_a_name = |column: usize| {
            let header = above.fields.get(column).and_then(Option::as_ref);
            header.is_some_and(|it| it.takes_as_surname(text.written(self.cells[column].clone())))
        };
        self.separator == above.separator
            && (0..self.cells.len()).all(|it| self.fields[it].is_none() || is_a_name(it))
    }

    pub(super) fn starts_surely(&self) -> bool {
        self.sure_fields().next() == Some(true)
    }

    pub(super) fn sure_fields(&self) -> impl Iterator<Item = bool> {
        self.fields.iter().flatten().map(Field::is_certain)
    }
}

fn short_headers(text: &Text, line: Range<usize>) -> Option<Table> {
    if line.end == text.len() {
        return None;
    }
    // Wide headers leave no gap to show their separator.
    let is_worded = |at: usize| text.at(at).is_alphanumeric() || text.joins(at, "_-.");
    let below = || {
        line.clone()
            .all(is_worded)
            .then(|| first_separator(text, line.end..line_end(text, line.end)))?
    };
    let separator = first_separator(text, line.clone())
        .or_else(|| below().filter(|it| *it == Separator::Spaces))?;
    let is_prose =
        |at: usize| text.is_mark(at, "!?={") || text.at(at).is_digits() && text.at(at).len() > 1;
    if line.clone().any(is_prose) {
        return None;
    }
    let cells = header_row(text, line.clone(), separator);
    // `user,` on a line of code heads nothing.
    let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
    if filled < 2 || cells.iter().any(|cell| cell.len() > LONGEST_HEADER) {
        return None;
    }
    if is_an_entry(text, line.clone(), separator) || is_help(text, &cells, separator) {
        return None;
    }
    // "Surname, Weight(kg)" looks like code too, but the row under it does not.
    let is_labelled = || cells.iter().any(|it| is_certain(text.written(it.clone())));
    // `apt  2.6.1  package manager` is a row that only ends as a label does.
    let is_in_a_version = |at: usize| {
        text.joins(at, ".") && text.at(at - 1).is_digits() && text.at(at + 1).is_digits()
    };
    if line.clone().any(is_in_a_version) && !is_labelled() {
        return None;
    }
    let heads_values = || {
        let (_, end) = row(text, line.end, separator);
        !(line.end..end).any(|at| text.is_mark(at, "={") || is_a_call(text, at))
    };
    if is_code(text, line.clone()) && !(is_labelled() && heads_values()) {
        return None;
    }
    // A sentence's commas head a table only if a row follows at once, and a comment's or a list's never.
    let is_a_programs = || text.is_mark(line.start, "#/*([") || text.is_mark(line.end - 1, ",");
    if has_spaced_comma(text, &cells)
        && (is_a_programs() || row(text, line.end, separator).0.len() != cells.len())
    {
        return None;
    }
    Table::new(text, separator, cells)
}

/// A file's first line, whose headers may be questions or years. Its rows vouch for it.
fn wordy_headers(text: &Text, line: Range<usize>) -> Option<Table> {
    let parts = |at: &usize| text.at(*at).gap == Gap::Wide || may_part_cells(text, *at);
    let first = (line
        .clone()
        .take(LONGEST_QUESTION)
        .take_while(|_| line.end < text.len()))
    .find(parts)?;
    let separator = separator_at(text, first).filter(|it| *it != Separator::Spaces)?;
    let is_data =
        |at: usize| text.is_mark(at, "@={") || text.at(at).is_digits() && text.at(at).len() > 4;
    let is_a_date = |at: usize| text.joins(at, "-/.") && text.at(at + 1).is_digits();
    if line.clone().any(|at| is_data(at) || is_a_date(at))
        || is_code(text, line.clone())
        || is_an_entry(text, line.clone(), separator)
    {
        return None;
    }
    let (cells, next) = row(text, line.start, separator);
    let has_rows = cells.iter().filter(|it| !it.is_empty()).count() > 1
        && row(text, next, separator).0.len() == cells.len()
        && !has_spaced_comma(text, &cells);
    let table = has_rows.then(|| Table::new(text, separator, cells))??;
    let is_sure = table.sure_fields().any(|it| it);
    is_sure.then_some(table)
}

/// `COPY people (id, last_name) FROM stdin;`, after which PostgreSQL writes rows with tabs.
fn of_a_dump(text: &Text, line: Range<usize>) -> Option<Table> {
    if !text.is(line.start, &["copy"]) || !text.is(before(line.end, 2), &["stdin"]) {
        return None;
    }
    let (cells, _) = line.into_iter().find_map(|at| literals::list(text, at))?;
    Table::new(text, Separator::Tab, cells)
}

/// A line of a program's list or map. Only a file with commas may end its headers with one.
fn is_an_entry(text: &Text, line: Range<usize>, separator: Separator) -> bool {
    let is_open = text.is_mark(line.end - 1, ",");
    match separator {
        Separator::Mark(b',') => is_open && text.is_mark(before(line.end, 2), "'"),
        Separator::Spaces => is_open || text.is_mark(line.end - 1, ";"),
        _ => is_open || text.is_mark(line.end - 1, "'\\"),
    }
}

/// A command and what it does: `login    Log in to a registry`. Headers are alike in their letter case.
fn is_help(text: &Text, cells: &[Range<usize>], separator: Separator) -> bool {
    matches!(cells, [command, remark] if separator == Separator::Spaces
        && text.at(command.start).shape == Shape::Lower
        && text.at(remark.start).shape == Shape::Title
        && remark.clone().any(|at| text.has(at, Class::FUNCTION)))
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
