//! Brings together what was found in each reading of a text.

use std::cmp::Reverse;
use std::ops::Range;

use crate::detect::{Finding, settle};
use crate::lexicon::Class;
use crate::text::{Reading, Role, Text, before, slice};
use crate::{Kind, Plain};

/// A finding, in the bytes of the text as it was given.
#[derive(Clone)]
pub(crate) struct Located {
    pub(crate) range: Range<usize>,
    pub(crate) kind: Kind,
    pub(crate) usable: Option<Plain>,
}

impl Located {
    pub(crate) fn all(text: &Text, findings: Vec<Finding>) -> Vec<Self> {
        let located = settle(text, findings).into_iter().map(|found| Self {
            range: text.original_range(&found.range),
            kind: found.kind,
            usable: found.usable,
        });
        located.collect()
    }

    /// Whether this is `read` with the escape before it taken for letters, as `\nana@example.com` gives
    /// a stranger's address. A user's name follows a plain backslash in a path, so it never is.
    fn misreads(&self, read: &Self, reading: &Reading, text: &str) -> bool {
        let escape = (reading.escape_before(read.range.start))
            .filter(|at| slice(text, *at..read.range.start).starts_with(['\\', '%']));
        let is_an_email = self.kind == Kind::Email && read.kind == Kind::Email;
        // `%B4111…` is a card's stripe, and no escape before a number.
        let is_vaguer = read.kind == Kind::Number && self.kind == Kind::Card;
        self.kind != Kind::Person
            && !is_vaguer
            && self.range.start < read.range.start
            && read.range.start < self.range.end
            && escape.is_some_and(|at| at < self.range.start || is_an_email)
    }

    /// Whether this runs over lines, and `pieces` hold all of it but the margins between them.
    /// A quoted mail's address stays whole, so that a form can be given its parts.
    fn swallows_margins(&self, pieces: &[Self], text: &str) -> bool {
        let first = pieces.partition_point(|it| it.range.start < self.range.start);
        let inside = pieces[first..]
            .iter()
            .take_while(|it| it.range.end <= self.range.end);
        let (mut done, mut is_cut) = (self.range.start, false);
        for piece in inside {
            let between = slice(text, done..piece.range.start);
            if piece.kind != self.kind || between.contains(char::is_alphanumeric) {
                return false;
            }
            is_cut |= between.contains('\n') && !between.contains('>');
            done = piece.range.end;
        }
        is_cut && done == self.range.end
    }

    /// Whether this is `earlier` without its line breaks, and so can be typed or dialled.
    /// An address keeps them, since they may part its street from its town.
    fn unwraps(&self, earlier: &Self, text: &str) -> bool {
        self.range == earlier.range
            && self.kind != Kind::Address
            && self.usable.is_some()
            && slice(text, self.range.clone()).contains('\n')
    }

    /// Whether this runs over lines, and holds only whole values that were found apart. Then the
    /// break was meant, as between a name and an address, or in a list of names.
    pub(crate) fn joins_others(&self, earlier: &[Self], text: &str) -> bool {
        let has_a_form = matches!(self.kind, Kind::Card | Kind::Iban | Kind::Email);
        if has_a_form || !slice(text, self.range.clone()).contains('\n') {
            return false;
        }
        let first = earlier.partition_point(|it| it.range.start < self.range.start);
        let inside = earlier[first..].iter();
        let (mut done, mut is_whole) = (self.range.start, false);
        for other in inside.take_while(|it| it.range.start < self.range.end) {
            if slice(text, done..other.range.start).contains(char::is_alphanumeric) {
                return false;
            }
            let is_a_full_name =
                other.kind == Kind::Person && slice(text, other.range.clone()).contains(' ');
            is_whole |= other.range != self.range && (other.kind != self.kind || is_a_full_name);
            done = done.max(other.range.end);
        }
        is_whole && done >= self.range.end
    }

    /// An encoded run can't be masked in part, so all of it becomes a secret.
    fn into_written(self, reading: &Reading) -> impl Iterator<Item = Self> {
        let pieces = reading.pieces(self.range);
        let mut whole = self.usable.filter(|_| pieces.len() == 1);
        pieces.into_iter().map(move |piece| {
            let read =
                (whole.take()).unwrap_or_else(|| slice(reading.as_str(), piece.clone()).into());
            let (range, role) = reading.written(piece);
            let kind = match role {
                Some(Role::Run) => Kind::Secret,
                _ => self.kind.clone(),
            };
            Self {
                range,
                usable: (kind != Kind::Secret && role != Some(Role::Respelt)).then_some(read),
                kind,
            }
        })
    }
}

/// Whether all that a reading does is join the lines of addresses that were found whole without it.
pub(crate) fn only_joins_addresses(reading: &Reading, text: &Text, found: &[Finding]) -> bool {
    // Beside anything else, the joined lines may show that it goes further.
    let is_whole = |address: &Finding| {
        let tokens = text.tokens_in(&address.range);
        let is_an_edge = |at: usize| at >= text.len() || text.has(at, Class::FUNCTION);
        is_an_edge(before(tokens.start, 1)) && is_an_edge(tokens.end)
    };
    let sure = (found.iter()).filter(|it| it.kind == Kind::Address && is_whole(it));
    let mut addresses = Vec::from_iter(sure.map(|it| text.original_range(&it.range)));
    addresses.sort_by_key(|it| it.start);
    reading.only_joins(text.original(), |gap| {
        let earlier = &addresses[..addresses.partition_point(|it| it.start < gap.start)];
        earlier.last().is_some_and(|it| it.end > gap.end)
    })
}

/// Adds the values of another reading of `text` to those found so far, which stay in order.
pub(crate) fn merge(all: &mut Vec<Located>, read: Vec<Located>, reading: &Reading, text: &str) {
    let read = read.into_iter().flat_map(|it| it.into_written(reading));
    let mut read = Vec::from_iter(read.filter(|it| !it.joins_others(all, text)));
    all.retain(|earlier| {
        let covering = read.partition_point(|it| it.range.end < earlier.range.end);
        let is_better =
            |it: &Located| earlier.misreads(it, reading, text) || it.unwraps(earlier, text);
        !read.get(covering).is_some_and(is_better) && !earlier.swallows_margins(&read, text)
    });
    all.append(&mut read);
    all.sort_by_key(|value| (value.range.start, Reverse(value.range.end)));
}
