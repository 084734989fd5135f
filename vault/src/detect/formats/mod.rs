//! Standard formats for people's records, whose own codes and places label their values.

mod cards;
mod content_lines;
mod directory;
mod gedcom;
mod hl7;
mod trade;

use std::ops::Range;

use super::Scan;
use crate::Kind;
use crate::text::{Gap, Text, before};

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    if text.has_any_mark(":") {
        content_lines::find(scan);
        directory::find_entries(scan);
    }
    if text.has_any_mark(":") && text.has_any_mark("/") && text.has_digit {
        directory::find_accounts(scan);
    }
    if text.has_any_mark("=") {
        directory::find_names(scan);
        directory::find_subjects(scan);
    }
    if text.has_any_mark("|") {
        hl7::find(scan);
    }
    if text.has_digit && text.has_lines {
        gedcom::find(scan);
    }
    if text.has_any_mark("*+") {
        trade::find(scan);
    }
    if text.has_mixed && text.has_any_mark("^") {
        cards::find_stripes(scan);
    }
    if text.has_mixed {
        cards::find_licences(scan);
    }
}

fn lines<'t>(text: &'t Text) -> impl Iterator<Item = Range<usize>> + 't {
    let mut start = 0;
    let ends = (1..=text.len()).filter(|at| text.at(*at).gap >= Gap::Line);
    ends.map(move |end| std::mem::replace(&mut start, end)..end)
}

/// Adds a value, unless it is empty or a surer detector has all of it.
fn add(scan: &mut Scan, value: Range<usize>, kind: &Kind) {
    if (value.clone()).any(|at| scan.text.at(at).is_alphanumeric() && scan.is_free(at)) {
        scan.add(value, kind.clone());
    }
}

/// A value, cut at each of `marks` that has no backslash before it.
fn parts<'t>(
    text: &'t Text,
    value: &Range<usize>,
    marks: &'t str,
) -> impl Iterator<Item = Range<usize>> + 't {
    let cuts = (value.clone())
        .filter(move |at| text.is_mark(*at, marks) && !text.is_mark(before(*at, 1), "\\"));
    let mut start = value.start;
    cuts.chain([value.end])
        .map(move |end| std::mem::replace(&mut start, end + 1)..end)
}
