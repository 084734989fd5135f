//! A table as one series of cells, whatever stands between them: TeX's ampersands, a wiki's bars, or the
//! line breaks of a table that was copied from a page. Its rows show by where each label's values recur.

mod cut;
mod pairs;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::cmp::Reverse;
use std::iter::successors;
use std::ops::Range;

use super::Labelled;
use super::cells::LONGEST_HEADER;
use super::rows::Rows;
use crate::Kind;
use crate::detect::Scan;
use crate::labels::{Field, Shape};
use crate::lexicon::Class;
use crate::text::{self, Gap, Text};

const MOST_COLUMNS: usize = 24;
const MOST_REMARKS: usize = 8;
/// Where a value may be, from where it is due: an empty cell leaves no trace, and a long one wraps.
/// The second order is for a row in which the next cell would suit as well.
const SHIFTS: [[isize; 6]; 2] = [[0, -1, 1, -2, 2, -3], [-1, 0, -2, 1, -3, 2]];
/// The credit for a value that is where it is due.
const IN_PLACE: usize = 4;
/// "Open" may be a name, but less so than what is beside it.
const PLAIN_WORD: usize = 2;
/// How many cells after the headers settle a table's spacing.
const TRIED_CELLS: usize = 3 * MOST_COLUMNS;

type Cell = Range<usize>;

pub(super) fn find(scan: &mut Scan, rows: &mut Rows, labelled: &mut Vec<Labelled>) {
    let text = scan.text;
    let cells = cut::cells(text);
    // A reader that knows the separator sees empty cells too, so its tables are left to it.
    let mut ends = vec![0; text.len()];
    for (_, tokens) in labelled.iter().filter(|it| !it.1.is_empty()) {
        if let Some(end) = ends.get_mut(tokens.start) {
            *end = tokens.end;
        }
    }
    let is_labelled = |cell: &Cell| ends[cell.start] == cell.end;
    // Headers lie in a run of words, which the first row's first number ends.
    let (mut words, mut index) = (0, 0);
    while let Some(cell) = cells.get(index) {
        index += 1;
        if may_be_a_header(text, cell) {
            words += 1;
            continue;
        }
        let run = index - 1 - std::mem::take(&mut words).min(2 * MOST_COLUMNS)..index - 1;
        if is_labelled(cell) {
            continue;
        }
        let tables = Table::headed_by(text, &cells, run);
        let spaced = tables.iter().filter_map(|it| Some((it.spacing()?, it)));
        let Some(((_, spacing), table)) = spaced.min_by_key(|((credit, _), _)| Reverse(*credit))
        else {
            continue;
        };
        let records = table.records(spacing);
        index = index.max(records.last().map_or(0, |it| it.end));

        let mut values = records.iter().flat_map(|it| &it.cells);
        if values.all(|it| it.is_empty() || !text.has_digit_in(it.clone()) || is_labelled(it)) {
            continue;
        }
        for (number, record) in records.iter().enumerate() {
            let fields = table.labels(scan, record);
            rows.add(scan, &record.cells, &fields, number > 0, labelled);
        }
    }
    pairs::find(text, &cells, labelled);
}

struct Table<'a> {
    text: &'a Text<'a>,
    cells: &'a [Cell],
    /// The labels, each with the number of its column.
    columns: Vec<(usize, Field)>,
    /// The place in `cells` after the last label.
    after: usize,
    /// Of the first cells after that, since each is asked about at every spacing.
    worths: Vec<OnceCell<usize>>,
}

#[derive(Clone, Copy)]
struct Spacing {
    /// The place after the headers.
    start: usize,
    /// How many cells lie between one row's last labelled cell and the next row's first.
    unlabelled: usize,
}

/// A row's labelled cells.
struct Record {
    cells: Vec<Cell>,
    /// The place after its last.
    end: usize,
    /// More for each value, and less for each that is out of its place.
    credit: usize,
}

impl<'a> Table<'a> {
    /// Each table that the run may head, since its last label may be the first row's Mr Street.
    fn headed_by(text: &'a Text<'a>, cells: &'a [Cell], run: Range<usize>) -> Vec<Self> {
        if run.len() < 2 || !text.has_digit_in(cells[run.end].clone()) {
            return Vec::new();
        }
        // A header that wraps goes on in lower case.
        let wraps = |at: &usize, next: &usize| {
            let (upper, lower) = (text.at(cells[*at].start), text.at(cells[*next].start));
            upper.is_capitalised()
                && lower.shape == text::Shape::Lower
                && lower.gap == Gap::Line
                && Field::of_wrapped(
                    text.written(cells[*at].clone()),
                    text.written(cells[*next].clone()),
                )
                .is_some()
        };
        let run = Vec::from_iter(run);
        let headers = Vec::from_iter(run.chunk_by(wraps));
        let line = |at: &usize| text.written(cells[*at].clone());
        let written = |lines: &&[usize]| match lines {
            [only] => Cow::from(line(only)),
            _ => Vec::from_iter(lines.iter().map(line)).join(" ").into(),
        };
        let names = Vec::from_iter(headers.iter().map(written));
        let fields = Field::of_columns(&Vec::from_iter(names.iter().map(Cow::as_ref)));
        let columns = Vec::from_iter(
            (0..)
                .zip(fields)
                .filter_map(|(at, field)| Some((at, field?))),
        );
        let counts = (2..=columns.len()).rev().take(2);
        // Only numbers and dates show where a row is, since any word may be a name.
        let telling = counts.filter(|count| columns[..*count].iter().any(|it| it.1.needs_digits()));
        Vec::from_iter(telling.map(|count| {
            let last = headers[columns[count - 1].0];
            Self {
                text,
                cells,
                columns: columns[..count].to_vec(),
                after: last[0] + last.len(),
                worths: vec![OnceCell::new(); count * (TRIED_CELLS + MOST_COLUMNS)],
            }
        }))
    }

    /// The one that explains the first rows best, with its credit, if that comes to a whole row's.
    fn spacing(&self) -> Option<(usize, Spacing)> {
        // Most labels that stand together head nothing, and this is quicker to find out.
        let mut anchors = (0..self.columns.len()).filter(|it| self.columns[*it].1.needs_digits());
        if !anchors.any(|column| (0..TRIED_CELLS).any(|it| self.worth(column, self.after + it) > 0))
        {
            return None;
        }
        let credit = |spacing: Spacing| {
            let first = self.record(spacing.start, spacing.unlabelled);
            let records = successors(first, |it| self.record(it.end, spacing.unlabelled));
            records
                .take_while(|it| it.end <= self.after + TRIED_CELLS)
                .map(|it| it.credit)
                .sum::<usize>()
        };
        // Units, types or markup may stand between the headers and the first row.
        let starts = self.after..self.after + MOST_REMARKS;
        let spacings = starts.flat_map(|start| {
            (0..MOST_COLUMNS).map(move |unlabelled| Spacing { start, unlabelled })
        });
        let best = spacings
            .map(|it| (credit(it), it))
            .min_by_key(|(credit, _)| Reverse(*credit));
        best.filter(|(credit, _)| self.is_whole(*credit))
    }

    /// A town with no address is kept from the detectors. Here it may be a name that has slid into its place.
    fn labels(&self, scan: &Scan, record: &Record) -> Vec<Option<Field>> {
        let fields = self.columns.iter().map(|(_, field)| field);
        let has_address = fields.clone().zip(&record.cells).any(|(field, cell)| {
            (field.is_street() || field.is_postcode())
                && !cell.is_empty()
                && cell.clone().all(|at| scan.is_free(at))
        });
        Vec::from_iter(fields.map(|it| (has_address || !it.is_town()).then(|| it.clone())))
    }

    fn is_whole(&self, credit: usize) -> bool {
        credit + IN_PLACE - PLAIN_WORD >= IN_PLACE * self.columns.len()
    }

    fn records(&self, Spacing { start, unlabelled }: Spacing) -> Vec<Record> {
        // The table may go on after a row that is nearly empty, or a page's foot.
        let resumed = |end: usize| {
            let later = (end..end + MOST_COLUMNS).filter_map(|at| self.record(at, 0));
            let whole = later.filter(|it| self.is_whole(it.credit));
            whole.min_by_key(|it| (it.end, Reverse(it.credit)))
        };
        let next = |last: &Record| match self.record(last.end, unlabelled) {
            Some(due) if self.is_whole(due.credit) => Some(due),
            Some(due) => resumed(last.end)
                .filter(|it| it.end == due.end)
                .or(Some(due)),
            None => resumed(last.end),
        };
        successors(self.record(start, unlabelled), next).collect()
    }

    /// The one whose first labelled cell is due `unlabelled` cells after `start`.
    fn record(&self, start: usize, unlabelled: usize) -> Option<Record> {
        let records = SHIFTS
            .iter()
            .filter_map(|it| self.aligned(start, unlabelled, it));
        records.min_by_key(|it| Reverse(it.credit))
    }

    /// `None` unless most labels find a value.
    fn aligned(&self, start: usize, unlabelled: usize, shifts: &[isize]) -> Option<Record> {
        let mut record = Record {
            cells: Vec::new(),
            end: start,
            credit: 0,
        };
        let (mut left, mut found, mut has_number) = (None, 0, false);
        for (column, (place, field)) in self.columns.iter().enumerate() {
            let between = left.replace(place).map(|left| place - left - 1);
            let due = record.end + between.unwrap_or(unlabelled);
            let mut places = shifts.iter().filter_map(|it| due.checked_add_signed(*it));
            if let Some(at) = places.find(|at| *at >= record.end && self.worth(column, *at) > 0) {
                record.cells.push(self.cells[at].clone());
                record.credit += self.worth(column, at).min(IN_PLACE - at.abs_diff(due));
                record.end = at + 1;
                (found, has_number) = (found + 1, has_number || field.needs_digits());
            } else if 2 * (column + 1 - found) >= self.columns.len() {
                return None;
            } else {
                record.cells.push(0..0);
                record.end = due;
            }
        }
        has_number.then_some(record)
    }

    /// The credit for the cell `at` in this column, if it were due there.
    fn worth(&self, column: usize, at: usize) -> usize {
        let judge = || match self.cells.get(at) {
            Some(cell) if suits(self.text, &self.columns[column].1, cell) => {
                let is_plain = cell.len() == 1 && self.text.is_plain_word(cell.start);
                if is_plain { PLAIN_WORD } else { IN_PLACE }
            }
            _ => 0,
        };
        let known = self
            .worths
            .get((at - self.after) * self.columns.len() + column);
        known.map_or_else(judge, |it| *it.get_or_init(judge))
    }
}

/// Stricter than what a label accepts where its cell is sure.
pub(super) fn suits(text: &Text, field: &Field, cell: &Cell) -> bool {
    let value = text.written(cell.clone());
    // A price, a time or a list.
    let is_a_figure = || value.contains([',', ':']) || value.matches('.').count() == 1;
    // With a short year, it may be a sort code.
    let is_a_full_day = || is_a_day(text, cell) && cell.clone().any(|at| text.at(at).len() > 2);
    match field.kind {
        Kind::Dob => is_a_day(text, cell),
        Kind::Person if !field.is_one_word() => Shape::Words.fits(value) || Shape::Name.fits(value),
        _ if field.is_town() || field.is_country() => !text.has_digit_in(cell.clone()),
        // A coarse one stays readable, but shows where its row is.
        _ if field.is_an_angle() => value.parse::<f32>().is_ok(),
        _ if field.is_street() => cell.len() > 1 && field.fits(value),
        _ if field.needs_digits() => field.fits(value) && !is_a_figure() && !is_a_full_day(),
        _ => field.fits(value),
    }
}

fn is_a_day(text: &Text, cell: &Cell) -> bool {
    let parts = (cell.clone()).filter(|at| text.at(*at).has_digit() || text.has(*at, Class::MONTH));
    let is_long = |at: &usize| text.at(*at).is_digits() && text.at(*at).len() > 2;
    // A time may follow.
    let is_timed = cell.clone().any(|at| text.joins(at, ":"));
    let (count, mut years) = (parts.clone().count(), parts.take(3).filter(is_long));
    (count == 3 || count > 3 && is_timed)
        && years.next().is_none_or(|at| text.at(at).len() == 4)
        && years.next().is_none()
}

/// A key has its value beside it.
fn may_be_a_header(text: &Text, cell: &Cell) -> bool {
    let after = cell.end
        + (cell.end..)
            .take_while(|at| text.is_mark(*at, "\"'_)"))
            .count();
    let is_a_number =
        |at: usize| text.at(at).is_digits() && (at == cell.start || text.at(at).len() > 1);
    cell.len() <= LONGEST_HEADER && !text.is_mark(after, ":=") && !cell.clone().any(is_a_number)
}
