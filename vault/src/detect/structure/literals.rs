//! Rows as programs write them: JSON's arrays, SQL's values and Python's tuples.

use std::ops::Range;

use super::Labelled;
use super::rows::Rows;
use crate::detect::Scan;
use crate::labels::Field;
use crate::text::{Text, before};

/// In tokens.
const LONGEST_LIST: usize = 400;
/// The most tokens between two rows of a table: `); INSERT INTO "shop"."people" VALUES (`.
const LONGEST_GAP: usize = 14;

/// Reads every list of two items or more, and gives the tokens of those that are rows.
pub(super) fn find(
    scan: &mut Scan,
    rows: &mut Rows,
    labelled: &mut Vec<Labelled>,
) -> Vec<Range<usize>> {
    let text = scan.text;
    let (mut found, mut headers, mut index) = (Vec::<Range<usize>>::new(), Vec::new(), 0);
    let mut last_end = 0;
    while index < text.len() {
        let Some((cells, end)) = list(text, index) else {
            index += 1;
            continue;
        };
        let follows = last_end > 0 && index - last_end <= LONGEST_GAP;
        if !follows || headers.len() != cells.len() {
            headers.clear();
        }
        let names = Vec::from_iter(cells.iter().map(|cell| text.written(cell.clone())));
        let fields = Field::of_columns(&names);
        let has_digits = cells
            .iter()
            .any(|cell| cell.clone().any(|at| text.at(at).is_digits()));
        let is_quoted = |cell: &Range<usize>| text.is_mark(before(cell.start, 1), "\"'");
        let is_a_title =
            |cell: &Range<usize>| is_quoted(cell) && text.at(cell.start).is_alphanumeric();
        // A call's arguments are no headers, so those of SQL must lead to its values.
        let may_be_headers =
            text.is_mark(index, "[") && cells.iter().all(is_a_title) || text.is(end, &["values"]);
        if may_be_headers && !has_digits && fields.iter().flatten().any(Field::is_certain) {
            headers = fields;
        } else if cells.iter().any(is_quoted) {
            rows.add(scan, &cells, &headers, follows, labelled);
            found.push(index..end);
        }
        (index, last_end) = (end, end);
    }
    found
}

/// The items of the list that opens at `open`, without their quotes, and the token after it.
pub(super) fn list(text: &Text, open: usize) -> Option<(Vec<Range<usize>>, usize)> {
    if !text.is_mark(open, "[(") {
        return None;
    }
    let (mut cells, mut index) = (Vec::new(), open + 1);
    let last = text.len().min(open + LONGEST_LIST);
    while !text.is_mark(index, "])") {
        // SQL Server's `N'…'`, and Python's `u'…'`.
        index += usize::from(text.is(index, &["n", "u"]) && text.is_mark(index + 1, "'"));
        let ends = |at: usize| text.is_mark(at, ",])");
        let end = if text.is_mark(index, "\"'`") {
            let closes = |at: &usize| text.word(*at) == text.word(index) && ends(at + 1);
            let quote = (index + 1..last).find(closes)?;
            cells.push(index + 1..quote);
            quote + 1
        } else {
            let is_inside = |at: usize| text.at(at).is_alphanumeric() || text.is_mark(at, "-._");
            let end = (index + 1..last).find(|at| !text.glued(*at) || !is_inside(*at))?;
            cells.push(index..end);
            (is_inside(index) && ends(end)).then_some(end)?
        };
        index = end + usize::from(text.is_mark(end, ","));
    }
    (cells.len() >= 2).then_some((cells, index + 1))
}
