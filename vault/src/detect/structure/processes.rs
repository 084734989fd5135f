//! What `ps`, `top` and `lsof` print. One space may part their columns, so `1496 18997` is two numbers.

use std::ops::Range;

use super::Labelled;
use super::cells::line_end;
use crate::detect::Scan;
use crate::labels::Field;
use crate::text::Text;

/// A patient has a PID too, so two of these must stand beside it.
const HEADERS: &[&str] = &[
    "PPID", "TTY", "CMD", "COMMAND", "CPU", "MEM", "RSS", "STAT", "FD", "TIME",
];
const FILE_TYPES: &[&str] = &["reg", "dir", "chr", "unix", "ipv4", "ipv6", "pipe", "fifo"];

pub(super) fn find(scan: &mut Scan, labelled: &mut Vec<Labelled>) {
    let text = scan.text;
    if !text.has_keyword("pid") {
        return;
    }
    let (mut start, mut headers) = (0, Vec::new());
    while start < text.len() {
        let line = start..line_end(text, start);
        start = line.end;
        let known = line.clone().filter(|at| HEADERS.contains(&text.word(*at)));
        if line.clone().any(|at| text.word(at) == "PID") && known.count() >= 2 {
            headers = cells(text, line);
            continue;
        }
        let row = cells(text, line);
        let under = |name: &str| {
            let column = (headers.iter()).position(|it| text.written(it.clone()) == name);
            row.get(column?).cloned()
        };
        let is_a_number = |cell: &Range<usize>| cell.len() == 1 && text.at(cell.start).is_digits();
        // Any text may follow the list, and a phone's number there has cells too.
        let has_a_time = (under("TIME").or(under("TIME+")))
            .is_some_and(|it| text.joins(it.start + 1, ":") && text.at(it.start).is_digits());
        let has_a_file = under("FD")
            .and(under("TYPE"))
            .is_some_and(|it| text.is(it.start, FILE_TYPES));
        if !(under("PID").is_some_and(|it| is_a_number(&it)) && (has_a_time || has_a_file)) {
            continue;
        }
        // The system's own accounts start with an underscore.
        let user = (under("USER").or(under("UID"))).filter(|it| !text.is_mark(it.start, "_"));
        labelled.extend(Field::of_column("User").zip(user));
        // A command's arguments may be anything, and come last.
        let columns = row.iter().take(headers.len() - 1);
        let is_a_type = |it: &Range<usize>| has_a_file && Some(it) == under("TYPE").as_ref();
        for cell in columns.filter(|it| is_a_number(it) || is_a_type(it)) {
            scan.clear(cell.clone());
        }
    }
}

/// What white space parts a line into.
fn cells(text: &Text, line: Range<usize>) -> Vec<Range<usize>> {
    let starts = Vec::from_iter((line.clone().filter(|at| !text.glued(*at))).chain([line.end]));
    starts.windows(2).map(|it| it[0]..it[1]).collect()
}
