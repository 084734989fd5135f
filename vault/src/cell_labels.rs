//! Which label each cell of a table has, where an app or a document gives the cells apart.

use crate::detect::address_in;
use crate::labels::{Field, are_alike, as_label, certain, is_a_surname, is_certain, meant};

/// Each cell's label, or an empty one: the nearest header above it that the vault knows, or else
/// what it is of an address in its row, or the cell before it if that is a label.
/// Titles may lie above the headers, and one table above another.
pub fn table_labels<'t>(rows: &[Vec<&'t str>]) -> Vec<Vec<&'t str>> {
    // Each column's last label, and whether it stood in a row of headers.
    let mut above: Vec<(&str, bool)> = Vec::new();
    let label_row = |(at, row): (usize, &Vec<&'t str>)| {
        above.resize(above.len().max(row.len()), ("", false));
        let is_headers = is_headers(row, &rows[at + 1..]);
        let mut by_values = vec![""; row.len()];
        for (column, part) in address_in(row) {
            by_values[column] = part.label();
        }
        let mut before = "";
        let cells = row.iter().zip(&mut above).zip(by_values);
        let cells = cells.map(|((cell, (header, is_on_top)), by_value)| {
            // A form leaves cells empty between a label and its value.
            let beside = if cell.is_empty() {
                before
            } else {
                std::mem::take(&mut before)
            };
            let meant = meant(cell, row);
            // Further down, a question is more often a subject than a header.
            if meant != *cell && (at == 0 || !cell.contains(' ')) {
                (*header, *is_on_top) = (meant, true);
                return "";
            }
            let is_a_name = |it: Field| {
                it.takes_as_surname(cell) && row.iter().all(|it| it == cell || !is_certain(it))
            };
            if *is_on_top && Field::of_column(header).is_some_and(is_a_name) {
                return *header;
            }
            if !by_value.is_empty() && header.is_empty() && !is_certain(cell) {
                return by_value;
            }
            // "Mill Street" ends as a label does, and is a value where a label leads to it.
            let is_telling = Field::after_key(cell).is_some_and(|it| it.is_certain());
            let is_value = !is_telling
                && !cell.ends_with(':')
                && [*header, beside]
                    .iter()
                    .any(|label| certain(label, cell).is_some());
            if is_label(cell) && !is_value {
                // "Wrong surname" may be one subject in a list of them.
                let heads = at == 0 || is_headers || !is_telling || is_certain(cell);
                (*header, *is_on_top) = (if heads { cell } else { "" }, is_headers);
                before = if is_headers { "" } else { cell };
                return "";
            }
            // In a list of labels and values, the column's own header is only another label.
            if beside.is_empty() || !header.is_empty() && !beside.ends_with(':') {
                *header
            } else {
                beside
            }
        });
        let mut labels: Vec<_> = cells.collect();
        // A table on its side has one label for a row of values.
        for next in 2..row.len() {
            if labels[next].is_empty()
                && labels[next - 1] == row[0]
                && are_alike(row[next - 1], row[next])
            {
                labels[next] = row[0];
            }
        }
        labels
    };
    rows.iter().enumerate().map(label_row).collect()
}

fn is_label(text: &str) -> bool {
    as_label(text).is_some() || Field::after_key(text).is_some()
}

/// In a row of headers, no cell labels the next. It has two labels side by side, or else three
/// words or more, and values under its first label where a form would have further labels.
fn is_headers(row: &[&str], below: &[Vec<&str>]) -> bool {
    let has_values_under = |column: usize| {
        let cells = below
            .iter()
            .take(4)
            .map(|row| row.get(column).copied().unwrap_or_default());
        below.len() >= 2
            && !row[column].ends_with(':')
            && (cells.clone()).all(|it| !it.is_empty() && (!is_label(it) || is_a_surname(it)))
            && !cells.into_iter().all(is_label)
    };
    let is_of_words = || {
        row.iter().filter(|it| !it.is_empty()).count() >= 3
            && !row.iter().any(|it| {
                it.contains(char::is_numeric)
                    && it.len() != "2026".len()
                    && !it.contains(char::is_alphabetic)
            })
    };
    (row.windows(2)).any(|pair| pair.iter().all(|cell| is_label(cell)))
        || is_of_words()
            && row
                .iter()
                .position(|it| is_label(it))
                .is_some_and(has_values_under)
}
