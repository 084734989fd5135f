//! A table whose columns only a line of dashes shows, since one space may be all that parts two cells.

use std::ops::Range;

use super::layer::Swap;
use super::slice;

pub(super) fn find(text: &str, swaps: &mut Vec<Swap>) {
    let (mut start, mut above, mut columns) = (0, 0..0, Vec::new());
    for line in text.split_inclusive('\n') {
        let here = start..start + line.trim_end().len();
        start += line.len();
        if let Some(ruled) = columns_of(slice(text, here.clone())) {
            if columns.is_empty() {
                part(text, above, &ruled, swaps);
            }
            swaps.push(Swap::markup(here.start..start, ""));
            columns = ruled;
        } else if here.is_empty() {
            columns.clear();
        } else if !columns.is_empty() {
            part(text, here.clone(), &columns, swaps);
        }
        above = here;
    }
}

/// Where each column after the first starts, if the line is a ruler.
fn columns_of(line: &str) -> Option<Vec<usize>> {
    let marks = line.trim_start();
    if !marks.starts_with(['-', '='])
        || !marks.bytes().all(|it| b"-= ".contains(&it))
        || marks.split(' ').any(|it| it.len() == 1)
    {
        return None;
    }
    let pairs = line
        .as_bytes()
        .windows(2)
        .zip(1..)
        .skip(line.len() - marks.len());
    let starts = Vec::from_iter(
        pairs
            .filter(|(pair, _)| pair[0] == b' ' && pair[1] != b' ')
            .map(|(_, at)| at),
    );
    (!starts.is_empty()).then_some(starts)
}

/// Reads the last space before each column as a tab. A number may start to the left of its column.
fn part(text: &str, line: Range<usize>, columns: &[usize], swaps: &mut Vec<Swap>) {
    let (mut columns, mut space) = (columns.iter().peekable(), None);
    for (column, (offset, letter)) in slice(text, line.clone()).char_indices().enumerate() {
        match columns.peek() {
            Some(next) if **next == column => {
                swaps.extend(space.take().map(|at| Swap::markup(at..at + 1, "\t")));
                columns.next();
            }
            Some(_) => {}
            None => break,
        }
        if letter == ' ' {
            space = Some(line.start + offset);
        }
    }
    // Rows of one width look like wrapped prose.
    let rest = slice(text, line.end..text.len());
    let end = rest.find('\n').map(|at| line.end + at + 1);
    swaps.extend(end.map(|end| Swap::markup(line.end..end, "\n")));
}
