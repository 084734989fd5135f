//! Finding a vocabulary's phrases among words.

use std::collections::HashMap;
use std::ops::Range;

use crate::text::words;

/// The most words that a `*` inside a phrase stands for.
const LONGEST_GAP: usize = 8;

/// Phrases, each with a meaning. In a phrase, `^` is the start of the text, `$` is its end and
/// `*` is any words.
pub(crate) struct Phrases<T> {
    by_first_word: HashMap<String, Vec<Phrase<T>>>,
}

struct Phrase<T> {
    /// The runs of words between the stars.
    runs: Vec<Vec<String>>,
    at_start: bool,
    at_end: bool,
    takes_all_before: bool,
    takes_all_after: bool,
    meaning: T,
}

/// One place where a phrase occurs.
pub(crate) struct Found<T> {
    /// The words that it takes in, those under a `*` included.
    pub span: Range<usize>,
    /// The positions of the words that the phrase spells out.
    pub spelt: Vec<usize>,
    /// Whether the phrase counts only at the start of a text.
    pub at_start: bool,
    pub meaning: T,
}

impl<T> Default for Phrases<T> {
    fn default() -> Self {
        Self {
            by_first_word: HashMap::new(),
        }
    }
}

impl<T: Copy> Phrases<T> {
    /// Adds phrases that are separated by commas or line breaks.
    pub(crate) fn add(&mut self, list: &str, meaning: T) {
        for source in list.split([',', '\n']).map(str::trim) {
            let runs: Vec<_> = source
                .split('*')
                .map(words)
                .filter(|run| !run.is_empty())
                .collect();
            let Some(first) = runs.first().and_then(|run| run.first()).cloned() else {
                continue;
            };
            self.by_first_word.entry(first).or_default().push(Phrase {
                runs,
                at_start: source.starts_with('^'),
                at_end: source.ends_with('$'),
                takes_all_before: source.starts_with('*'),
                takes_all_after: source.ends_with('*'),
                meaning,
            });
        }
    }

    /// Every occurrence of every phrase.
    pub(crate) fn find<'a>(&'a self, words: &'a [String]) -> impl Iterator<Item = Found<T>> + 'a {
        (0..words.len()).flat_map(|start| self.find_at(words, start))
    }

    /// The phrases whose first word is at `start`.
    pub(crate) fn find_at<'a>(
        &'a self,
        words: &'a [String],
        start: usize,
    ) -> impl Iterator<Item = Found<T>> + 'a {
        let candidates = words
            .get(start)
            .and_then(|word| self.by_first_word.get(word));
        candidates
            .into_iter()
            .flatten()
            .filter_map(move |phrase| phrase.find_at(words, start))
    }

    pub(crate) fn occurs_in(&self, words: &[String]) -> bool {
        self.find(words).next().is_some()
    }

    /// Whether one phrase is the whole text.
    pub(crate) fn is_whole(&self, words: &[String]) -> bool {
        self.find(words).any(|found| found.span == (0..words.len()))
    }

    /// What follows the longest phrase that opens the text.
    pub(crate) fn strip_from<'a>(&self, words: &'a [String]) -> Option<&'a [String]> {
        words.get(self.find_at(words, 0).map(|found| found.span.end).max()?..)
    }
}

impl<T: Copy> Phrase<T> {
    fn find_at(&self, words: &[String], start: usize) -> Option<Found<T>> {
        if self.at_start && start > 0 {
            return None;
        }
        let mut spelt = Vec::new();
        let mut next = start;
        for (index, run) in self.runs.iter().enumerate() {
            let gap = if index == 0 { 0 } else { LONGEST_GAP };
            let must_end = self.at_end && index + 1 == self.runs.len();
            let fits =
                |rest: &[String]| rest.starts_with(run) && (!must_end || rest.len() == run.len());
            let at = (next..=next + gap).find(|at| words.get(*at..).is_some_and(fits))?;
            next = at + run.len();
            spelt.extend(at..next);
        }
        let from = if self.takes_all_before { 0 } else { start };
        let to = if self.takes_all_after {
            words.len()
        } else {
            next
        };
        Some(Found {
            span: from..to,
            spelt,
            at_start: self.at_start,
            meaning: self.meaning,
        })
    }
}

impl<T> Found<T> {
    /// Whether this phrase explains `other` away: "clear * filter" does that to "clear", and
    /// "how to *" to "delete". "show *" doesn't to "show password", which says more about "show".
    pub(crate) fn overrides<U>(&self, other: &Found<U>) -> bool {
        let covers = other.spelt.first().is_some_and(|at| self.span.contains(at));
        let shares_a_word = other.spelt.iter().any(|at| self.spelt.contains(at));
        covers && !(shares_a_word && other.spelt.len() > self.spelt.len())
    }
}
