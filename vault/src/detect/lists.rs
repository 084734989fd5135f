//! The always-mask and never-mask lists, and custom patterns.

use std::ops::Range;

use regex::{Regex, RegexBuilder};

use super::{Finding, Rank};
use crate::placeholder::MAX_KIND_LEN;
use crate::text::{Source, Text, slice};
use crate::{CustomPattern, Error, Kind, Result, Settings};

/// Room for the automaton of a list of many thousand terms.
const LIST_SIZE_LIMIT: usize = 256 << 20;

pub(super) struct Lists {
    always: Option<Terms>,
    never: Option<Terms>,
    patterns: Vec<(Kind, Regex)>,
}

/// The parts of a text that stay readable, in order.
pub(crate) struct Spared(Vec<Range<usize>>);

impl Spared {
    pub(crate) fn covers(&self, range: &Range<usize>) -> bool {
        let started = self.0.partition_point(|term| term.start <= range.start);
        self.0[..started]
            .last()
            .is_some_and(|term| range.end <= term.end)
    }
}

impl Lists {
    pub(super) fn new(settings: &Settings) -> Result<Self> {
        Ok(Self {
            always: Terms::new("the always-mask list", &settings.always)?,
            never: Terms::new("the never-mask list", &settings.never)?,
            patterns: settings
                .patterns
                .iter()
                .map(compile)
                .collect::<Result<_>>()?,
        })
    }

    pub(super) fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.patterns.iter().map(|(kind, _)| kind)
    }

    pub(super) fn find(&self, text: &Text, findings: &mut Vec<Finding>) {
        let terms = self
            .always
            .iter()
            .flat_map(|terms| terms.find(text.as_str()));
        findings.extend(terms.map(|range| Finding::new(range, Kind::Private, Rank::Listed)));
        for (kind, regex) in &self.patterns {
            let values = regex.captures_iter(text.as_str());
            let values = values.filter_map(|groups| groups.name("value").or_else(|| groups.get(0)));
            findings.extend(
                values.map(|value| Finding::new(value.range(), kind.clone(), Rank::Listed)),
            );
        }
    }

    /// A term that is listed both ways is not spared.
    pub(super) fn spared(&self, text: &Text) -> Spared {
        let mut terms = self
            .never
            .as_ref()
            .map(|terms| terms.find(text.as_str()))
            .unwrap_or_default();
        if !terms.is_empty() {
            let mut listed = Vec::new();
            self.find(text, &mut listed);
            let listed = super::settle(text, listed);
            terms.retain(|term| {
                let next = listed.partition_point(|found| found.range.end <= term.start);
                listed
                    .get(next)
                    .is_none_or(|found| found.range.start >= term.end)
            });
        }
        Spared(terms)
    }
}

fn compile(pattern: &CustomPattern) -> Result<(Kind, Regex)> {
    let invalid = |reason: String| Error::Pattern {
        kind: pattern.kind.clone(),
        reason,
    };
    let name = pattern.kind.to_ascii_uppercase();
    let is_word = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphabetic())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    if name.len() > MAX_KIND_LEN || !name.split('_').all(is_word) {
        return Err(invalid(format!(
            "a kind is words joined by underscores, such as STAFF_ID, of at most {MAX_KIND_LEN} characters"
        )));
    }
    let regex = Regex::new(&pattern.regex).map_err(|error| invalid(error.to_string()))?;
    let built_in = Kind::BUILT_IN
        .into_iter()
        .find(|kind| kind.as_str() == name);
    Ok((built_in.unwrap_or_else(|| Kind::Custom(name.into())), regex))
}

/// Terms that match as whole words, in any letter case and across any white space.
struct Terms(Regex);

impl Terms {
    fn new(list: &str, terms: &[String]) -> Result<Option<Self>> {
        let mut terms: Vec<_> = terms
            .iter()
            .filter_map(|term| Self::expression(term))
            .collect();
        if terms.is_empty() {
            return Ok(None);
        }
        // The first alternative that matches wins, so the longest go first.
        terms.sort_by_key(|term| std::cmp::Reverse(term.len()));
        let regex = RegexBuilder::new(&terms.join("|"))
            .case_insensitive(true)
            .size_limit(LIST_SIZE_LIMIT)
            .build();
        let too_long = |_| Error::Pattern {
            kind: list.to_owned(),
            reason: "it is too long".to_owned(),
        };
        regex.map(|regex| Some(Self(regex))).map_err(too_long)
    }

    fn expression(term: &str) -> Option<String> {
        let folded = Text::new(term, Source::Exact);
        let term = folded.as_str().trim();
        let words: Vec<_> = term.split_whitespace().map(regex::escape).collect();
        (!words.is_empty()).then(|| words.join(r"\s+"))
    }

    /// `\b` would miss a term beside an underscore, as in a file's name, so edges are checked here.
    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let splits_word = |at: usize| {
            let is_letter = |character: char| character.is_lowercase() || character.is_uppercase();
            let (head, tail) = (slice(text, 0..at), slice(text, at..text.len()));
            (head.ends_with(is_letter) && tail.starts_with(is_letter))
                || (head.ends_with(char::is_numeric) && tail.starts_with(char::is_numeric))
        };
        let mut found = Vec::new();
        let mut from = 0;
        while let Some(term) = self.0.find_at(text, from) {
            // If the longest term ends inside a word, a shorter one may still fit.
            let mut fitting = Some(term).filter(|term| !splits_word(term.start()));
            while let Some(long) = fitting.filter(|term| splits_word(term.end())) {
                let shorter = slice(text, 0..text.floor_char_boundary(long.end() - 1));
                fitting = self
                    .0
                    .find_at(shorter, long.start())
                    .filter(|term| term.start() == long.start());
            }
            found.extend(fitting.map(|term| term.range()));
            from = fitting.map_or(text.ceil_char_boundary(term.start() + 1), |term| term.end());
        }
        found
    }
}
