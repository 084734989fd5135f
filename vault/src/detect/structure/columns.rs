//! A column of names or of streets has nothing else in it, so its cells vouch for one that the detectors missed.

use std::collections::HashSet;
use std::ops::Range;

use crate::detect::{Finding, Rank, birth};
use crate::labels::{as_label, is_certain};
use crate::lexicon::Class;
use crate::text::Text;
use crate::{Kind, Place};

/// Fewer cells of a kind are chance.
const FEWEST: usize = 4;

/// A filled cell, and what the detectors made of it.
pub(crate) struct Cell<'t> {
    text: &'t Text<'t>,
    tokens: Range<usize>,
    place: Place,
    has_value: bool,
    /// The kind of its first value, if no word of it is left.
    whole: Option<Kind>,
    /// Whether it has a header that is not among the cells.
    is_headed: bool,
}

impl<'t> Cell<'t> {
    /// `findings` are in order and apart.
    pub(crate) fn new(
        text: &'t Text<'t>,
        tokens: Range<usize>,
        place: Place,
        findings: &[Finding],
    ) -> Self {
        let covering = |at: usize| {
            let start = text.at(at).range().start;
            let next = findings.get(findings.partition_point(|it| it.range.end <= start));
            next.filter(|it| it.range.start <= start)
        };
        let words = tokens.clone().filter(|at| text.at(*at).is_alphanumeric());
        let mut found = words.map(covering);
        let first = found.clone().flatten().next();
        Self {
            has_value: first.is_some(),
            whole: first
                .filter(|_| found.all(|it| it.is_some()))
                .map(|it| it.kind.clone()),
            is_headed: false,
            text,
            tokens,
            place,
        }
    }

    pub(crate) fn headed(self, is_headed: bool) -> Self {
        Self { is_headed, ..self }
    }

    fn as_a(&self, kind: Kind) -> Finding {
        Finding::new(self.text.bytes(self.tokens.clone()), kind, Rank::Guess)
    }

    /// A header, a total or "Unassigned" is no value.
    fn may_be(&self, kind: &Kind) -> bool {
        let (text, cell) = (self.text, self.text.written(self.tokens.clone()));
        let any = |test: &dyn Fn(usize) -> bool| self.tokens.clone().any(test);
        let has_digit = any(&|at| text.at(at).has_digit());
        let is_a_word = |at: usize| text.at(at).is_word() && text.at(at).len() > 1;
        let is_plain = |at: usize| text.is_plain_word(at) && !text.has(at, Class::PARTICLE);
        let is_strange = any(&|at| is_a_word(at) && !is_plain(at));
        let is_a_sentence =
            any(&|at| is_a_word(at) && is_plain(at) && !text.at(at).is_capitalised());
        let fits = match kind {
            Kind::Person => is_strange && !has_digit,
            Kind::Phone => has_digit && !any(&is_a_word),
            _ => is_strange || has_digit && cell.len() > 3,
        };
        fits && !is_a_sentence && as_label(cell).is_none() && !is_certain(cell)
    }
}

/// A finding for each cell that is masked in part or not at all where most of its column is, by its index.
pub(crate) fn strays(cells: &[Cell]) -> Vec<(usize, Finding)> {
    let valued = cells.iter().filter(|it| it.has_value);
    let records = HashSet::<_>::from_iter(valued.map(|it| it.place.row));
    let rows_with = |kinds: &[Kind]| {
        let is_one = |it: &&Cell| it.whole.as_ref().is_some_and(|kind| kinds.contains(kind));
        HashSet::<_>::from_iter(cells.iter().filter(is_one).map(|it| it.place.row))
    };
    let people = &rows_with(&[Kind::Person])
        & &rows_with(&[Kind::Email, Kind::Phone, Kind::Address, Kind::Ssn]);
    let mut order = Vec::from_iter(cells.iter().enumerate());
    order.sort_by_key(|(_, it)| (it.place.column, it.place.row));
    let mut strays = Vec::new();
    for column in order.chunk_by(|(_, one), (_, other)| one.place.column == other.place.column) {
        // A row with no value in it, above those that have some, is one of headers.
        let headers = column
            .iter()
            .take_while(|(_, it)| !records.contains(&it.place.row));
        let headers = headers.count();
        if headers == 0 {
            strays.extend(birthdays(column, &people));
        }
        let column = &column[headers..];
        for kind in [Kind::Person, Kind::Address, Kind::Phone] {
            let count = column
                .iter()
                .filter(|(_, it)| it.whole.as_ref() == Some(&kind))
                .count();
            if count >= FEWEST && count * 3 >= column.len() * 2 {
                let missed = column
                    .iter()
                    .filter(|(_, it)| it.whole.is_none() && it.may_be(&kind));
                strays.extend(missed.map(|(index, cell)| (*index, cell.as_a(kind.clone()))));
            }
        }
    }
    strays
}

/// The days in the records of `people`, in a column with no header, if half of them are long ago.
fn birthdays(column: &[(usize, &Cell)], people: &HashSet<usize>) -> Vec<(usize, Finding)> {
    let open = (column.iter())
        .filter(|(_, it)| !it.is_headed && !it.has_value && people.contains(&it.place.row));
    let days = Vec::from_iter(open.filter_map(|(index, cell)| {
        Some((
            *index,
            cell,
            birth::is_long_ago(cell.text, cell.tokens.clone())?,
        ))
    }));
    if days.iter().filter(|(.., is_long_ago)| *is_long_ago).count() * 2 < days.len() {
        return Vec::new();
    }
    Vec::from_iter(
        days.iter()
            .map(|(index, cell, _)| (*index, cell.as_a(Kind::Dob))),
    )
}
