//! Gives a row's cells their labels: by the headers above, by each other, and by their columns.

use std::ops::Range;

use super::{Labelled, address_in};
use crate::detect::Scan;
use crate::labels::Field;
use crate::text::{Gap, Text, before};
use crate::{Kind, Place};

/// A text's rows so far.
#[derive(Default)]
pub(super) struct Rows {
    /// The numbers of the last row's columns.
    columns: Range<usize>,
}

impl Rows {
    /// `headers` may be empty. A row that `follows` the last, with as many cells, is in the same table.
    pub(super) fn add(
        &mut self,
        scan: &mut Scan,
        cells: &[Range<usize>],
        headers: &[Option<Field>],
        follows: bool,
        labelled: &mut Vec<Labelled>,
    ) {
        let text = scan.text;
        part_cells(scan, cells);
        if !follows || cells.len() != self.columns.len() {
            self.columns = self.columns.end..self.columns.end + cells.len();
        }
        let bare = Vec::from_iter(cells.iter().map(|cell| without_margin(text, cell.clone())));
        let mut fields = headers.to_vec();
        fields.resize(cells.len(), None);
        if cells.len() >= 3 && !headers.iter().flatten().any(Field::is_street) {
            let values = Vec::from_iter(bare.iter().map(|cell| text.written(cell.clone())));
            for (column, part) in address_in(&values) {
                fields[column] = fields[column].take().or(Field::of_column(part.label()));
            }
        }
        let row = cells.first().map_or(0, |cell| cell.start);
        for (index, field) in fields.into_iter().enumerate() {
            if cells[index].is_empty() {
                continue;
            }
            if !headers
                .get(index)
                .is_some_and(|it| it.as_ref().is_some_and(Field::is_certain))
            {
                let column = self.columns.start + index;
                scan.cells.push((
                    bare[index].clone(),
                    Place { row, column },
                    !headers.is_empty(),
                ));
            }
            // A phone or a password may start as a margin does.
            labelled.extend(field.map(|field| match field.kind {
                Kind::Person | Kind::Address => (field, bare[index].clone()),
                _ => (field, cells[index].clone()),
            }));
        }
    }
}

fn part_cells(scan: &mut Scan, cells: &[Range<usize>]) {
    let text = scan.text;
    let is_in_a_figure = |pair: &[Range<usize>]| {
        text.at(before(pair[0].end, 1)).is_digits() && text.at(pair[1].start).is_digits()
    };
    // `1,234,567` alone is no row.
    if !cells.windows(2).all(is_in_a_figure) {
        for cell in cells.iter().filter(|cell| text.is_mark(cell.end, ",")) {
            scan.part_cells_at(cell.end);
        }
    }
}

/// A line's first cell without a diff's sign, or the `people.csv:14:` of a search.
fn without_margin(text: &Text, cell: Range<usize>) -> Range<usize> {
    if text.at(cell.start).gap < Gap::Line {
        return cell;
    }
    let prefix = (cell.clone()).take_while(|at| *at == cell.start || text.glued(*at));
    let colon = prefix
        .filter(|at| text.is_mark(*at, ":") && text.glued(at + 1))
        .last();
    let mut rest = colon.map_or(cell.start, |at| at + 1)..cell.end;
    let start = rest.find(|at| !text.is_mark(*at, "+->#"));
    start.map_or(cell.clone(), |start| start..cell.end)
}
