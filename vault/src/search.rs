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
        let letters = |text: &str| {
            text.to_lowercase()
                .replace(|c: char| !c.is_alphanumeric(), "")
        };
        let mut places = Vec::new();
        for word in query.split_whitespace() {
            let word = RegexBuilder::new(&regex::escape(word))
                .case_insensitive(true)
                .build();
            let found: Vec<_> = word
                .iter()
                .flat_map(|word| word.find_iter(text))
                .map(|it| it.range())
                .collect();
            if found.is_empty() {
                return Ok(false);
            }
            places.push(found);
        }
        let (values, asked) = (self.values_in(text)?, letters(query));
        let is_fair = |hit: &Range<usize>| {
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
        };
        Ok(places.iter().all(|found| found.iter().any(is_fair)))
    }
}
