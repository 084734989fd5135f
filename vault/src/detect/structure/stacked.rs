//! A label with a line to itself, and its value on the next: a form's receipt, or a column on its own.

use std::ops::Range;

use super::Labelled;
use super::cells::line_end;
use crate::Kind;
use crate::labels::{self, Field};
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text};

/// In tokens.
const LONGEST_LABEL: usize = 14;
const LONGEST_VALUE: usize = 9;
/// Fewer lines under a label may be a form's next label and its value.
const SHORTEST_COLUMN: usize = 3;

pub(super) fn find(text: &Text, labelled: &mut Vec<Labelled>) {
    let mut line = 0..line_end(text, 0);
    while line.end < text.len() {
        let mut below = line.end..line_end(text, line.end);
        if below.len() <= LONGEST_VALUE
            && let Some(field) = label(text, line.clone())
        {
            let values = values(text, &field, below.start);
            // A column's last value may be spelt as a label.
            below = values
                .last()
                .filter(|_| values.len() > 1)
                .map_or(below, Range::clone);
            labelled.extend(values.into_iter().map(|it| (field.clone(), it)));
        }
        line = below;
    }
}

fn label(text: &Text, line: Range<usize>) -> Option<Field> {
    // A program's lines have other marks, and a table's have columns.
    let is_wording = |at: usize| {
        let token = text.at(at);
        (token.is_word() || token.is_digits() || text.is_mark(at, ":?*#'()-/_."))
            && (at == line.start || token.gap < Gap::Wide)
    };
    // In lower case, only a colon tells a label from a name in a list of fields.
    let is_marked = text.is_mark(line.end - 1, ":?*")
        || text.at(line.start).shape != Shape::Lower
        || line.start == 0;
    let is_a_label = line.len() <= LONGEST_LABEL && is_marked && line.clone().all(is_wording);
    let field = is_a_label.then(|| Field::of_column(text.written(line)))??;
    (field.is_certain() && !field.is_country() || field.is_of_digits()).then_some(field)
}

/// The line at `start`. Also the rest of its paragraph, if that is a column of such values.
fn values(text: &Text, field: &Field, start: usize) -> Vec<Range<usize>> {
    let first = start..line_end(text, start);
    let next = |above: &Range<usize>| {
        (text.at(above.end).gap == Gap::Line).then(|| above.end..line_end(text, above.end))
    };
    if !is_a_value(text, field, &first) {
        return Vec::new();
    }
    let (mut values, mut others) = (Vec::new(), 0);
    for line in std::iter::successors(Some(first), next) {
        if is_a_label(text, field, &line) || others > values.len() {
            values.truncate(1);
            break;
        } else if is_a_value(text, field, &line) {
            values.push(line);
        } else {
            others += 1;
        }
    }
    if values.len() < SHORTEST_COLUMN.max(2 * others) {
        values.truncate(1);
    }
    values
}

/// Whether a line under the label of `field` is another. "Mill Street" only ends as one does.
fn is_a_label(text: &Text, field: &Field, line: &Range<usize>) -> bool {
    let written = text.written(line.clone());
    let is_known =
        || Field::of_column(written).is_some_and(|it| it.is_certain() || !it.is_street());
    text.is_mark(line.end - 1, ":?*") || !field.takes_as_surname(written) && is_known()
}

/// An empty field has the next one's label under it, or a button, or a remark.
fn is_a_value(text: &Text, field: &Field, line: &Range<usize>) -> bool {
    let is_plain = |at: usize| text.at(at).is_alphanumeric() || text.is_mark(at, "-'._,/");
    if line.len() > LONGEST_VALUE || !line.clone().all(is_plain) || is_a_label(text, field, line) {
        return false;
    }
    let mut words = line.clone().filter(|at| text.at(*at).is_alphanumeric());
    let is_shaped = match field.kind {
        // With a number, a street is the address finder's, which reads on to its town.
        _ if field.is_a_name() || field.is_town() || field.is_street() => {
            labels::Shape::Words.fits(text.written(line.clone()))
        }
        Kind::Dob => words.all(|at| text.at(at).has_digit() || text.has(at, Class::MONTH)),
        _ => true,
    };
    is_shaped
        && text.at(line.start).is_alphanumeric()
        && !text.is_mark(line.end - 1, ",")
        && field.fits(text.written(line.clone()))
}
