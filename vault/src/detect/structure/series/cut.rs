//! Cuts a text into its stretches of wording, and leaves out the words that are markup.

use super::Cell;
use crate::text::{Gap, Shape, Text, before};

/// In tokens.
const LONGEST_TAG: usize = 60;

pub(super) fn cells(text: &Text) -> Vec<Cell> {
    let (mut cells, mut index) = (Vec::new(), 0);
    while index < text.len() {
        if let Some(end) = markup_end(text, index) {
            index = end;
        } else if let Some(end) = quote_end(text, index) {
            cells.push(index + 1..end - 1);
            index = end;
        } else if text.at(index).is_alphanumeric() || opens_a_number(text, index) {
            let is_inside = |at: &usize| text.at(*at).gap <= Gap::Space && is_wording(text, *at);
            let last = (index + 1..text.len())
                .take_while(is_inside)
                .filter(|at| text.at(*at).is_alphanumeric())
                .last();
            let end = last.unwrap_or(index) + 1;
            cells.push(index..end);
            index = end;
        } else {
            index += 1;
        }
    }
    cells
}

fn opens_a_number(text: &Text, index: usize) -> bool {
    text.is_mark(index, "+(") && text.glued(index + 1) && text.at(index + 1).is_digits()
}

fn is_wording(text: &Text, index: usize) -> bool {
    match text.at(index).shape {
        Shape::Mark(b'\'' | b'@' | b':') => text.joins(index, "'@:"),
        Shape::Mark(b',') => !text.glued(index + 1),
        // TeX and Markdown escape these.
        Shape::Mark(b'\\') => text.is_mark(index + 1, "_#-."),
        Shape::Mark(mark) => b".-/()+#_?".contains(&mark),
        _ => text.at(index).is_alphanumeric(),
    }
}

/// The end of a tag, an attribute or a typesetter's command that starts here.
fn markup_end(text: &Text, index: usize) -> Option<usize> {
    let is_a_command = || text.glued(index + 1) && text.at(index + 1).is_word();
    match text.at(index).shape {
        Shape::Mark(b'<') if is_a_command() || text.is_mark(index + 1, "/!?") => {
            after_next(text, index + 1, "<>").filter(|end| text.is_mark(end - 1, ">"))
        }
        Shape::Mark(b'\\' | b'@') if is_a_command() => Some(index + 2),
        _ if text.is_mark(index + 1, "=")
            && text.is_mark(index + 2, "\"")
            && !text.is_mark(before(index, 1), "\"") =>
        {
            after_next(text, index + 3, "\"")
        }
        _ => None,
    }
}

fn quote_end(text: &Text, index: usize) -> Option<usize> {
    let quote = text.word(index);
    let opens =
        text.is_mark(index, "\"'") && text.glued(index + 1) && text.at(index + 1).is_alphanumeric();
    let end = opens.then(|| after_next(text, index + 1, quote))??;
    // An apostrophe neither opens one nor closes it.
    (!text.joins(index, "'") && !text.joins(end - 1, "'")).then_some(end)
}

/// The token after the next of `marks` on this line.
fn after_next(text: &Text, from: usize, marks: &str) -> Option<usize> {
    let mut line = (from..from + LONGEST_TAG).take_while(|at| text.at(*at).gap < Gap::Line);
    Some(line.find(|at| text.is_mark(*at, marks))? + 1)
}
