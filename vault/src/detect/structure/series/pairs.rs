//! A record on its side, in any markup: each label has the same marks between it and its value.

use std::ops::Range;

use super::{Cell, suits};
use crate::detect::structure::Labelled;
use crate::detect::structure::cells::LONGEST_HEADER;
use crate::labels::Field;
use crate::text::{Gap, Text};

/// In cells, on each side of a labelled number.
const REACH: usize = 60;
/// In tokens: roff has `T}@T{`.
const LONGEST_LINK: usize = 8;
/// The readers of keys and of lists know what these part.
const USUAL: &str = ":=,.\"'()-?";

/// A cell and the next one.
struct Pair {
    label: Cell,
    value: Cell,
}

pub(super) fn find(text: &Text, cells: &[Cell], labelled: &mut Vec<Labelled>) {
    // A lone letter is a typesetter's: `\f[B]`.
    let is_wording = |cell: &&Cell| cell.len() > 1 || text.at(cell.start).len() > 1;
    let cells = Vec::from_iter(cells.iter().filter(is_wording));
    let pair = |at: usize| Pair {
        label: cells[at - 1].clone(),
        value: cells[at].clone(),
    };
    let mut done = 1;
    for at in (1..cells.len()).filter(|at| text.has_digit_in(cells[*at].clone())) {
        // Only numbers and dates show where values stand, since any word may be a name.
        let anchor = pair(at);
        let is_sure = |field: Field| field.needs_digits() && anchor.holds(text, &field);
        if at < done || !anchor.has_markup(text) || !anchor.field(text).is_some_and(is_sure) {
            continue;
        }
        let near = done.max(at.saturating_sub(REACH))..cells.len().min(at + REACH);
        done = near.end;
        let alike = near.map(pair).filter(|it| it.is_linked_as(text, &anchor));
        let found = Vec::from_iter(alike.filter_map(|it| {
            let field = it.field(text).filter(|field| it.holds(text, field))?;
            let value = match field.is_a_password() {
                true => it.whole_word(text, &anchor),
                false => it.value,
            };
            Some((field, value))
        }));
        if found.iter().any(|(field, _)| field.kind != found[0].0.kind) {
            labelled.extend(found);
        }
    }
}

impl Pair {
    fn link(&self) -> Range<usize> {
        self.label.end..self.value.start
    }

    fn has_markup(&self, text: &Text) -> bool {
        let is_doubled = |at: usize| text.is_mark(at, ":") && text.is_mark(at + 1, ":");
        self.link().len() <= LONGEST_LINK
            && self
                .link()
                .any(|at| !text.is_mark(at, USUAL) || is_doubled(at))
    }

    fn is_linked_as(&self, text: &Text, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| it.link().map(|at| text.word(at)));
        own.eq(others)
    }

    fn field(&self, text: &Text) -> Option<Field> {
        (self.label.len() <= LONGEST_HEADER)
            .then(|| Field::of_column(text.written(self.label.clone())))?
            .filter(|it| it.is_certain() || it.needs_digits() || it.is_a_password())
    }

    /// In a row of headers, a label follows a label.
    fn holds(&self, text: &Text, field: &Field) -> bool {
        let value = text.written(self.value.clone());
        let is_a_label = Field::of_column(value).is_some_and(|it| !it.is_street());
        suits(text, field, &self.value) && (!is_a_label || field.takes_as_surname(value))
    }

    /// A password may have any mark in it, so it runs to a space, or to what closes the `other` value.
    fn whole_word(&self, text: &Text, other: &Self) -> Cell {
        let word = (self.value.end..).take_while(|at| text.at(*at).gap == Gap::None);
        let end = self.value.end + word.count();
        let closes = |at: &usize| {
            text.glued(other.value.end) && text.word(*at) == text.word(other.value.end)
        };
        self.value.start..(self.value.end..end).rfind(closes).unwrap_or(end)
    }
}
