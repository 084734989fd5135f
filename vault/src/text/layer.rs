//! A text with some of its parts swapped for what they stand for, and where each of them was.

use std::ops::Range;

use zeroize::Zeroizing;

use super::slice;

#[derive(Default)]
pub(super) struct Layer {
    pub(super) text: Zeroizing<String>,
    pub(super) units: Vec<Unit>,
}

/// One swapped part. No place inside it can be told.
#[derive(Clone)]
pub(super) struct Unit {
    pub(super) written: Range<usize>,
    pub(super) read: Range<usize>,
    pub(super) role: Role,
}

/// The later a role, the more it says about how a value that touches it is masked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// It shapes the text, and is no part of any value.
    Markup,
    Escape,
    /// It is read in another spelling, as a word of a file's name is. A value keeps the written one.
    Respelt,
    /// Base64 or hexadecimal.
    Run,
}

/// A part of a text, and what it is read as.
pub(super) struct Swap {
    written: Range<usize>,
    read: Zeroizing<String>,
    role: Role,
}

impl Swap {
    pub(super) fn new(written: Range<usize>, read: impl Into<String>, role: Role) -> Self {
        let read = Zeroizing::new(read.into());
        Self {
            written,
            read,
            role,
        }
    }

    pub(super) fn markup(written: Range<usize>, spacing: impl Into<String>) -> Self {
        Self::new(written, spacing, Role::Markup)
    }
}

impl Layer {
    /// `None` if nothing was swapped.
    pub(super) fn of(source: &str, mut swaps: Vec<Swap>) -> Option<Self> {
        if swaps.is_empty() {
            return None;
        }
        swaps.sort_by_key(|swap| swap.written.start);
        let mut layer = Self::default();
        for swap in swaps {
            layer.swap(source, swap.written, &swap.read, swap.role);
        }
        layer.finish(source)
    }

    /// Parts come in order. Of one that overlaps the last, only the rest counts.
    pub(super) fn swap(&mut self, source: &str, written: Range<usize>, read: &str, role: Role) {
        let done = self.units.last().map_or(0, |unit| unit.written.end);
        if written.end > done {
            if self.units.is_empty() {
                // Few readings are longer, and a string that grows leaves its old bytes unwiped.
                self.text.reserve(source.len() + source.len() / 8);
            }
            self.text.push_str(slice(source, done..written.start));
            self.units.push(Unit {
                written: written.start.max(done)..written.end,
                read: self.text.len()..self.text.len() + read.len(),
                role,
            });
            self.text.push_str(read);
        }
    }

    pub(super) fn finish(mut self, source: &str) -> Option<Self> {
        let rest = slice(source, self.units.last()?.written.end..source.len());
        self.text.push_str(rest);
        Some(self)
    }
}
