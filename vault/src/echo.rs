//! What was restored, to be masked again when it comes back.
//!
//! A year or a PIN is too common to hide wherever it shows. But once it has been typed or handed to
//! a tool, the next view or result would give it away.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::store::Entry;
use crate::text::slice;
use crate::{Kind, Plain, Span};

/// On a screen, anything shorter is hidden only as a field's whole value. Hiding it everywhere would
/// leave a gap in a row of numbers, which tells as much.
const SHORTEST_ON_SCREEN: usize = 3;

/// Anything longer is known wherever it shows.
const LONGEST_COMMON: usize = 12;

#[derive(Clone, PartialEq)]
pub(crate) struct Echo {
    /// As the model wrote it, with any part.
    pub(crate) placeholder: String,
    pub(crate) kind: Kind,
    pub(crate) value: Plain,
}

/// Behind a lock, since restoring otherwise changes nothing and takes `&self`.
#[derive(Default)]
pub(crate) struct Echoes(Mutex<Vec<Echo>>);

impl Echoes {
    pub(crate) fn expect(&self, echo: Echo) {
        let mut echoes = self.all();
        if !echoes.contains(&echo) {
            echoes.push(echo);
        }
    }

    /// A name that is also a word is left to its context.
    pub(crate) fn expect_if_short(&self, entry: &Entry) {
        if entry.value.expose().len() <= LONGEST_COMMON
            && !matches!(entry.kind, Kind::Person | Kind::Literal)
        {
            self.expect(Echo {
                placeholder: entry.placeholder.clone(),
                kind: entry.kind.clone(),
                value: entry.value.clone(),
            });
        }
    }

    pub(crate) fn all(&self) -> MutexGuard<'_, Vec<Echo>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The span of a field's value that is just what was restored.
    pub(crate) fn whole(&self, text: &str, value: Range<usize>) -> Option<Span> {
        let written = slice(text, value.clone());
        let echoes = self.all();
        let echo = echoes
            .iter()
            .rfind(|echo| echo.value.expose() == written.trim())?;
        Some(echo.at(value))
    }

    /// Adds the echoes that stand as whole words after `from`, outside `spans`.
    pub(crate) fn add_to(&self, spans: &mut Vec<Span>, text: &str, from: usize, on_screen: bool) {
        let echoes = self.all();
        let audible = echoes
            .iter()
            .filter(|echo| !on_screen || echo.value.expose().len() >= SHORTEST_ON_SCREEN);
        for echo in audible {
            for (at, value) in text.match_indices(echo.value.expose()) {
                let end = at + value.len();
                let next = spans.partition_point(|span| span.range.end <= at);
                let is_free = at >= from
                    && !slice(text, 0..at).ends_with(char::is_alphanumeric)
                    && !slice(text, end..text.len()).starts_with(char::is_alphanumeric)
                    && spans.get(next).is_none_or(|span| span.range.start >= end);
                if is_free {
                    spans.insert(next, echo.at(at..end));
                }
            }
        }
    }
}

impl Echo {
    fn at(&self, range: Range<usize>) -> Span {
        Span {
            range,
            kind: self.kind.clone(),
            placeholder: self.placeholder.clone(),
        }
    }
}
