//! Values that their place labels: under a header or a label, after a key or a flag, or in a mail's header.

mod cells;
mod columns;
mod flags;
mod headers;
mod keys;
mod literals;
mod nested;
mod notation;
mod processes;
mod recipients;
mod records;
mod rows;
mod series;
mod sideways;
mod stacked;
mod tables;
mod tree;

use std::ops::Range;

pub(crate) use columns::{Cell, strays};
pub(crate) use records::{Part, address_in};

use self::rows::Rows;
use super::Scan;
use crate::Kind;
use crate::labels::Field;
use crate::text::{Gap, Shape, before};

/// What programs and forms write where there is no value.
const BLANKS: &[&str] = &[
    "none",
    "null",
    "nil",
    "undefined",
    "unknown",
    "true",
    "false",
    "required",
    "optional",
    "string",
    "str",
    "text",
    "na",
    "nan",
    "yes",
    "no",
];

pub(super) fn find(scan: &mut Scan) {
    let (text, mut labelled) = (scan.text, Vec::new());
    // Under a header, a comma may have a space after it, and two spaces are enough.
    let mut has_cells = text.has_lines && (text.has_any_mark(",") || text.as_str().contains("  "));
    let has_notation = text.has_any_mark("\"'=>(");
    // Each form starts at a mark, after one, or after a gap.
    let mut follows_a_mark = false;
    for (index, token) in text.tokens().iter().enumerate() {
        let is_a_mark = matches!(token.shape, Shape::Mark(_));
        let is_after_one = std::mem::replace(&mut follows_a_mark, is_a_mark) & has_notation;
        if (index == 0) | !(is_a_mark | is_after_one | (token.gap == Gap::Wide)) {
            continue;
        }
        has_cells |= token.gap == Gap::Wide || cells::may_part_cells(text, index);
        if matches!(token.shape, Shape::Mark(b':' | b'=' | b'>')) {
            labelled.extend(keys::value_after(text, index));
            labelled.extend(nested::held_value(text, index));
            recipients::find(scan, index);
        } else if token.shape == Shape::Mark(b'.') && text.is_mark(index - 1, ".")
            || token.shape == Shape::Mark(b'?') && text.at(index + 1).gap == Gap::Space
            || token.shape == Shape::Mark(b'-') && token.gap == Gap::Space && !text.glued(index + 1)
        {
            labelled.extend(keys::value_after(text, index));
        } else if token.shape == Shape::Mark(b'-') && token.gap != Gap::None {
            labelled.extend(flags::argument(text, index));
        } else if token.is_mark("(") && text.is_mark(before(index, 2), "/") {
            labelled.extend(nested::held_value(text, index));
        } else if has_notation {
            labelled.extend(notation::value_at(text, index));
        }
    }
    nested::find(scan, &mut labelled);
    processes::find(scan, &mut labelled);
    let mut rows = Rows::default();
    let lists = match text.has_any_mark("[(") && text.has_any_mark("\"'") {
        true => literals::find(scan, &mut rows, &mut labelled),
        false => Vec::new(),
    };
    if has_cells {
        tables::find(scan, &mut rows, &lists, &mut labelled);
    }
    if text.has_digit && text.has_lines {
        series::find(scan, &mut rows, &mut labelled);
    }
    if text.has_lines {
        stacked::find(text, &mut labelled);
    }
    labelled.retain(|(field, tokens)| {
        let is_blank = tokens.len() == 1 && text.is(tokens.start, BLANKS);
        tokens.clone().all(|at| scan.is_free(at))
            && !is_blank
            && field.fits(text.written(tokens.clone()))
    });
    // A town is personal as a part of an address.
    let has_address = labelled
        .iter()
        .any(|(field, _)| field.kind == Kind::Address && !field.is_town() && !field.is_country());
    for (field, tokens) in labelled {
        if field.is_country() {
            if records::is_country(text, tokens.clone()) {
                scan.clear(tokens);
            }
        } else if has_address || !field.is_town() {
            scan.add(tokens, field.kind);
        } else if tokens.len() == 1 && text.at(tokens.start).is_word() {
            // Anything longer may be another value in the wrong place, so the detectors still read it.
            scan.clear(tokens);
        }
    }
}

type Labelled = (Field, Range<usize>);
