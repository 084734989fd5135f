//! A record on its side: each line begins with a label, and its values follow.

use std::ops::Range;

use super::Labelled;
use super::cells::{Separator, first_separator, line_end, row};
use crate::Kind;
use crate::labels::{Field, are_alike, is_a_surname};
use crate::text::{Gap, Text};

/// So many lines are looked at, to tell such a record from a table with its headers on top.
const NEAR: usize = 6;

/// Which way the lines run that begin with one which could be a table's headers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lie {
    Upright,
    /// `Surname,Dept` above `Street,Red`. It is read both ways.
    Either,
    Sideways,
}

pub(super) struct Line {
    separator: Separator,
    label: Range<usize>,
    field: Field,
    /// The filled cells after the label. There is at least one.
    values: Vec<Range<usize>>,
}

impl Line {
    pub(super) fn at(text: &Text, line: Range<usize>) -> Option<Self> {
        let separator = first_separator(text, line.clone())?;
        // A closure has its parameters between bars, and a statement its own ending.
        let is_code = text.is_mark(line.end - 1, "{(=;")
            || separator == Separator::Spaces && text.is_mark(line.end - 1, ",")
            || text.is_mark(line.start, "|") && !text.is_mark(line.end - 1, "|");
        if is_code && !(separator == Separator::Mark(b';') && text.is_mark(line.end - 1, ";")) {
            return None;
        }
        let (cells, _) = row(text, line.start, separator);
        let mut filled = cells.into_iter().filter(|cell| !cell.is_empty());
        let field_of = |cell: &Range<usize>| Field::of_column(text.written(cell.clone()));
        let is_of_words = |at: usize| text.at(at).is_alphanumeric() || text.is_mark(at, "_-.:");
        let label = filled.next().filter(|it| it.clone().all(is_of_words))?;
        let (field, values) = (field_of(&label)?, Vec::from_iter(filled));
        let is_a_value =
            |cell| field_of(cell).is_none_or(|it| !it.is_certain() && field.is_certain());
        let is_prose = text.is_mark(label.end, ",;") && !text.glued(label.end + 1);
        (values.first().is_some_and(is_a_value) && !is_prose).then_some(Self {
            separator,
            label,
            field,
            values,
        })
    }

    /// It is sideways if the lines from `next` on begin with labels that can be nothing else.
    pub(super) fn lie(&self, text: &Text, mut next: usize) -> Lie {
        let mut doubtful = None;
        for _ in 0..NEAR {
            if next >= text.len() || text.at(next).gap == Gap::Paragraph {
                break;
            }
            let end = line_end(text, next);
            if let Some(line) =
                Self::at(text, next..end).filter(|it| it.separator == self.separator)
            {
                let label = text.written(line.label);
                let fits = line.field.fits(text.written(line.values[0].clone()));
                if fits && !is_a_surname(label) || doubtful.is_some_and(|it| it != label) {
                    return Lie::Sideways;
                }
                doubtful = Some(label);
            }
            next = end;
        }
        doubtful.map_or(Lie::Upright, |_| Lie::Either)
    }

    /// The first value, and those after it that are like it.
    pub(super) fn labelled(&self, text: &Text) -> Vec<Labelled> {
        let first = &self.values[0];
        let is_alike = |it: &&Range<usize>| {
            *it == first || are_alike(text.written(first.clone()), text.written((*it).clone()))
        };
        // A program's help has a sentence after each option.
        let is_help = self.separator == Separator::Spaces
            && self.field.kind == Kind::Secret
            && text.written(first.clone()).contains(' ');
        let values = self.values.iter().take_while(|it| !is_help && is_alike(it));
        values.map(|it| (self.field.clone(), it.clone())).collect()
    }
}
