//! A record on its side: each line begins with a label, and its values follow.

use std::ops::Range;

use super::cells::{Separator, first_separator, line_end, row};
use super::{Labelled, written};
use crate::Kind;
use crate::labels::{Field, are_alike};
use crate::text::{Gap, Text};

/// So many lines are looked at, to tell such a record from a table with its headers on top.
const NEAR: usize = 6;

pub(super) struct Line {
    separator: Separator,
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
        let field_of = |cell: &Range<usize>| Field::of_column(written(text, cell.clone()));
        let is_of_words = |at: usize| text.at(at).is_alphanumeric() || text.is_mark(at, "_-.:");
        let label = filled.next().filter(|it| it.clone().all(is_of_words))?;
        let (field, values) = (field_of(&label)?, Vec::from_iter(filled));
        let is_a_value =
            |cell| field_of(cell).is_none_or(|it| !it.is_certain() && field.is_certain());
        let is_prose = text.is_mark(label.end, ",;") && !text.glued(label.end + 1);
        (values.first().is_some_and(is_a_value) && !is_prose).then_some(Self {
            separator,
            field,
            values,
        })
    }

    /// Whether the lines from `next` on begin with labels too. Street and Born are surnames as well,
    /// so one such line counts only among few.
    pub(super) fn heads_a_record(&self, text: &Text, mut next: usize) -> bool {
        let (mut lines, mut labels) = (0, 0);
        while lines < NEAR && next < text.len() && text.at(next).gap < Gap::Paragraph {
            let end = line_end(text, next);
            labels += usize::from(
                Self::at(text, next..end).is_some_and(|it| it.separator == self.separator),
            );
            (lines, next) = (lines + 1, end);
        }
        labels >= 2 || labels == 1 && lines <= 2
    }

    /// The first value, and those after it that are like it.
    pub(super) fn labelled(&self, text: &Text) -> Vec<Labelled> {
        let first = &self.values[0];
        let is_alike = |it: &&Range<usize>| {
            *it == first || are_alike(written(text, first.clone()), written(text, (*it).clone()))
        };
        // A program's help has a sentence after each option.
        let is_help = self.separator == Separator::Spaces
            && self.field.kind == Kind::Secret
            && written(text, first.clone()).contains(' ');
        let values = self.values.iter().take_while(|it| !is_help && is_alike(it));
        values.map(|it| (self.field.clone(), it.clone())).collect()
    }
}
