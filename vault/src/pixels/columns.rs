//! A column of names or of streets has nothing else in it, so its cells vouch for one that the detectors missed.

use std::collections::HashSet;

use super::Line;
use super::cover::Found;
use super::grid::Grid;
use crate::Kind;
use crate::detect::Part;
use crate::labels::{as_label, is_certain};
use crate::text::{Source, Text};

/// Fewer cells of a kind are chance.
const FEWEST: usize = 4;

/// The cells that are masked in part or not at all where most of their column is, each with the label to give it.
pub(super) fn strays(grid: &Grid, lines: &[Line], found: &[Found]) -> Vec<(usize, &'static str)> {
    let mut strays = Vec::new();
    let has_values = |row: &&Vec<usize>| row.iter().any(|at| !found[*at].spans.is_empty());
    let records = HashSet::<_>::from_iter(grid.rows.iter().filter(has_values).flatten());
    for mut column in grid.columns() {
        // A row with no value in it, above those that have some, is one of headers.
        column.drain(..column.iter().take_while(|at| !records.contains(at)).count());
        let kinds = Vec::from_iter(column.iter().map(|at| whole_kind(&lines[*at], &found[*at])));
        for (kind, part) in [
            (Kind::Person, Part::Name),
            (Kind::Address, Part::Street),
            (Kind::Phone, Part::Phone),
        ] {
            let count = kinds.iter().filter(|it| **it == Some(&kind)).count();
            if count >= FEWEST && count * 3 >= column.len() * 2 {
                let others = column.iter().zip(&kinds).filter(|(_, it)| it.is_none());
                let fitting = others.filter(|(at, _)| fits(part, lines[**at].text.expose()));
                strays.extend(fitting.map(|(at, _)| (*at, part.label())));
            }
        }
    }
    strays
}

/// The kind of a line's first value, if nothing else of the line is left.
fn whole_kind<'a>(line: &Line, found: &'a Found) -> Option<&'a Kind> {
    let mut letters = (line.text.expose().char_indices()).filter(|(_, it)| it.is_alphanumeric());
    let is_whole = letters.all(|(at, _)| found.spans.iter().any(|it| it.range.contains(&at)));
    found.spans.first().filter(|_| is_whole).map(|it| &it.kind)
}

/// A header, a total or "Unassigned" is no value.
fn fits(part: Part, cell: &str) -> bool {
    let text = Text::new(cell, Source::Ocr);
    let any = |test: &dyn Fn(usize) -> bool| (0..text.len()).any(test);
    let has_digit = any(&|at| text.at(at).has_digit());
    let is_strange = |at| text.at(at).is_word() && text.at(at).len() > 2 && !text.is_plain_word(at);
    let is_a_sentence =
        any(&|at| text.is_plain_word(at) && !text.at(at).is_capitalised() && text.at(at).len() > 1);
    as_label(cell).is_none()
        && !is_certain(cell)
        && !is_a_sentence
        && match part {
            Part::Name => any(&is_strange) && !has_digit,
            Part::Phone => has_digit,
            _ => any(&is_strange) || has_digit && cell.len() > 3,
        }
}
