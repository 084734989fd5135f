//! Searches that match whole values only. A hit on a value's first digits would give away the next.

use std::ops::Range;

use regex::RegexBuilder;

use crate::detect::settle;
use crate::text::{Source, Text, slice};
use crate::{Detector, Error, Kind, MAX_TEXT_BYTES, Result};

impl Detector {
    /// Where the values in a text are. Nothing is learnt from it.
    pub fn values_in(&self, text: &str) -> Result<Vec<(Range<usize>, Kind)>> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Error::TooLong);
        }
        let text = [Text::new(text, Source::Exact)];
        let found = settle(&text[0], self.find(&text)?.concat()).into_iter();
        Ok(found
            .map(|found| (text[0].original_range(&found.range), found.kind))
            .collect())
    }

    /// Whether each word of the query is in the text, in any letter case, and not as a piece of a
    /// value. A whole word of a name, an email address or a street address is no such piece.
    pub fn matches(&self, text: &str, query: &str) -> Result<bool> {
        let places: Vec<_> = query
            .split_whitespace()
            .map(|word| hits(text, word, true))
            .collect();
        if places.iter().any(Vec::is_empty) {
            return Ok(false);
        }
        let is_fair = self.fairness(text, query)?;
        Ok(places.iter().all(|found| found.iter().any(&is_fair)))
    }

    /// The same for a pattern, which must fit all of the text from `start`. Anything may stand
    /// between two of its `pieces`.
    pub fn matches_pattern(
        &self,
        text: &str,
        start: usize,
        pieces: &[String],
        ignores_case: bool,
    ) -> Result<bool> {
        let is_fair = self.fairness(text, &pieces.concat())?;
        let mut done = start;
        for (index, piece) in pieces
            .iter()
            .enumerate()
            .filter(|(_, piece)| !piece.is_empty())
        {
            let fits = |hit: &Range<usize>| {
                hit.start >= done
                    && (index > 0 || hit.start == start)
                    && (index + 1 < pieces.len() || hit.end == text.len())
                    && is_fair(hit)
            };
            match hits(text, piece, ignores_case).into_iter().find(fits) {
                Some(hit) => done = hit.end,
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    /// The test of whether a hit in the text says nothing of a value that the query does not hold whole.
    fn fairness<'a>(
        &self,
        text: &'a str,
        query: &str,
    ) -> Result<impl Fn(&Range<usize>) -> bool + use<'a>> {
        let letters = |text: &str| {
            text.to_lowercase()
                .replace(|c: char| !c.is_alphanumeric(), "")
        };
        let (values, asked) = (self.values_in(text)?, letters(query));
        Ok(move |hit: &Range<usize>| {
            let is_a_word = !slice(text, hit.clone()).contains(char::is_numeric)
                && !slice(text, 0..hit.start).ends_with(char::is_alphabetic)
                && !slice(text, hit.end..text.len()).starts_with(char::is_alphabetic);
            let touched = values
                .iter()
                .skip(values.partition_point(|(value, _)| value.end <= hit.start));
            touched
                .take_while(|(value, _)| value.start < hit.end)
                .all(|(value, kind)| {
                    (is_a_word && matches!(kind, Kind::Person | Kind::Email | Kind::Address))
                        || asked.contains(&letters(slice(text, value.clone())))
                })
        })
    }
}

fn hits(text: &str, words: &str, ignores_case: bool) -> Vec<Range<usize>> {
    let pattern = RegexBuilder::new(&regex::escape(words))
        .case_insensitive(ignores_case)
        .build();
    pattern
        .iter()
        .flat_map(|it| it.find_iter(text))
        .map(|it| it.range())
        .collect()
}
