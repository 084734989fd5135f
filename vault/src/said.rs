//! The model's own words, which come back to it as it wrote them.
//!
//! Masking them would answer its guesses: the right one of a hundred numbers would turn into the
//! placeholder that it knows. But sparing a guess everywhere would show the value where it really
//! stands. So a string is spared only whole, and only where the model put it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::text::slice;
use crate::{Kind, Plain};

/// A string up to this long may be one value and nothing else.
const LONGEST_BARE: usize = 40;
/// Once this many values of a kind are made up in a place, its values of that kind are not told apart.
const MOST_GUESSES: usize = 3;

/// Where a call's strings can come back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Echoing {
    /// In the call's own result.
    Result,
    /// In the cause of its failure.
    Failure,
    /// From now on, where the call put them.
    From {
        /// The app, host or store.
        place: String,
        /// The label of the field that they were typed into.
        field: Option<String>,
    },
}

impl Echoing {
    fn reaches(&self, seen_at: &str) -> bool {
        !matches!(self, Self::From { place, .. } if place != seen_at)
    }
}

/// One restored string, without white space, which apps and tools change freely.
pub(crate) struct Written {
    pub(crate) text: Plain,
    /// The values that were restored into it.
    pub(crate) values: Vec<Range<usize>>,
    pub(crate) echoing: Echoing,
}

#[derive(Default)]
pub(crate) struct Said {
    /// Every string, with its placeholders and without white space, a line each.
    all: String,
    written: Vec<Written>,
    guesses: Vec<(Echoing, Kind, Plain)>,
}

impl Said {
    pub(crate) fn add(&mut self, words: &str) {
        self.all.extend(squeezed(words).chars().chain(['\n']));
    }

    pub(crate) fn holds(&self, words: &str) -> bool {
        self.all.contains(&squeezed(words))
    }

    pub(crate) fn expect(&mut self, written: Written, made_up: Vec<(Kind, Plain)>) {
        let guesses = made_up
            .into_iter()
            .map(|(kind, value)| (written.echoing.clone(), kind, value));
        self.guesses.extend(guesses);
        if !written.text.expose().is_empty() {
            self.written.push(written);
        }
    }

    pub(crate) fn guess(&mut self, echoing: Echoing, kind: Kind, value: Plain) {
        self.guesses.push((echoing, kind, value));
    }

    /// Forgets what could come back only in one call's result.
    pub(crate) fn end_call(&mut self) {
        let lasts = |echoing: &Echoing| matches!(echoing, Echoing::From { .. });
        self.written.retain(|written| lasts(&written.echoing));
        self.guesses.retain(|(echoing, ..)| lasts(echoing));
    }

    /// A list of guesses can come back in part, and then no placeholder may say which one is known.
    pub(crate) fn kinds_guessed_at(&self, place: &str) -> Vec<Kind> {
        let mut by_kind: HashMap<&Kind, HashSet<&str>> = HashMap::new();
        for (_, kind, value) in self
            .guesses
            .iter()
            .filter(|(echoing, ..)| echoing.reaches(place))
        {
            by_kind.entry(kind).or_default().insert(value.expose());
        }
        let many = by_kind
            .into_iter()
            .filter(|(_, values)| values.len() >= MOST_GUESSES);
        many.map(|(kind, _)| kind.clone()).collect()
    }

    /// The stretches of `text` that are the model's own words. It starts with `label` bytes of a label.
    pub(crate) fn find(&self, text: &str, label: usize, place: &str) -> Vec<Range<usize>> {
        let mut here = self
            .written
            .iter()
            .filter(|it| it.echoing.reaches(place))
            .peekable();
        if here.peek().is_none() {
            return Vec::new();
        }
        let (heading, body) = text.split_at_checked(label).unwrap_or(("", text));
        let solid = body
            .char_indices()
            .filter(|(_, letter)| !letter.is_whitespace());
        let offsets: Vec<_> = solid
            .flat_map(|(at, letter)| label + at..label + at + letter.len_utf8())
            .collect();
        let in_text = |part: Range<usize>| offsets[part.start]..offsets[part.end - 1] + 1;
        let body = squeezed(body);
        let mut own = Vec::new();
        for written in here {
            let mut places = body
                .rmatch_indices(written.text.expose())
                .map(|(at, found)| at..at + found.len());
            // It was written once. Any other place is where the value stood already.
            let Some(whole) =
                places.find(|whole| written.fits(text, in_text(whole.clone()), heading))
            else {
                continue;
            };
            let mut start = whole.start;
            for value in &written.values {
                own.extend(
                    (start < whole.start + value.start)
                        .then(|| in_text(start..whole.start + value.start)),
                );
                start = whole.start + value.end;
            }
            own.extend((start < whole.end).then(|| in_text(start..whole.end)));
        }
        own
    }
}

impl Written {
    /// Whether this place in a text can be the string's echo, and not a value that was guessed.
    fn fits(&self, text: &str, at: Range<usize>, heading: &str) -> bool {
        let before = slice(text, heading.len()..at.start).trim_end_matches([' ', '\t']);
        let stands_alone = !before.ends_with(char::is_alphanumeric)
            && !slice(text, at.end..text.len()).starts_with(char::is_alphanumeric);
        match &self.echoing {
            _ if self.text.expose().len() > LONGEST_BARE => true,
            Echoing::Result => false,
            Echoing::Failure => true,
            Echoing::From {
                field: Some(label), ..
            } => {
                let value = slice(text, heading.len()..text.len());
                heading == crate::labels::heading(label, value)
                    || heading.starts_with(label.trim_end_matches([':', '*', ' ']))
            }
            Echoing::From { field: None, .. } => stands_alone,
        }
    }
}

pub(crate) fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}
