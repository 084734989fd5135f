//! What suggests that some words and a number are a street, when no word of them says so.

use super::Reader;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, before, letters};

/// How a street's name ends where it is written as one word.
const ENDINGS: &[&str] = &[
    "strasse", "straße", "str", "gasse", "platz", "weg", "allee", "damm", "ufer", "straat", "laan",
    "gracht", "plein", "kade", "dreef", "singel", "dijk", "vej", "gade", "straede", "stræde",
    "vænget", "veien", "vegen", "vei", "gata", "gaten", "gatan", "vagen", "grand", "stigen",
    "torget", "katu", "tie", "kuja", "polku", "vegur", "straeti", "stræti", "braut", "ulica",
];
/// Verbs after which "at", "on" or "to" leads to an address.
const LEAD_VERBS: &[&str] = &[
    "live",
    "lives",
    "lived",
    "living",
    "located",
    "resides",
    "reside",
    "moved",
    "moving",
    "deliver",
    "delivered",
    "delivering",
    "ship",
    "shipped",
    "sent",
    "meet",
    "staying",
    "situated",
    "office",
    "drive",
    "directions",
    "navigate",
    "arrive",
    "stop",
    "station",
    "restaurant",
    "house",
    "home",
    "pick",
    "drop",
    "taxi",
    "ride",
];

impl Reader<'_> {
    /// Whether the words before `start` say that an address comes next.
    pub(super) fn is_introduced(&self, start: usize) -> bool {
        let text = self.text;
        let previous = before(start, 1 + usize::from(self.is_number(before(start, 1))));
        let recent = |count: usize| (1..=count).map(move |back| before(previous, back));
        let is_label = |index: usize| {
            text.is(index, &["address", "addr", "street", "location"])
                && !text.is(
                    before(index, 1),
                    &["email", "mail", "ip", "mac", "memory", "web"],
                )
        };
        is_label(previous) && !text.is(previous, &["street"])
            || (text.is_mark(previous, ":?\"")
                || text.is(previous, &["is", "as", "to", "with", "be"]))
                && recent(3).any(is_label)
            || text.is(previous, &["at", "on", "to"])
                && recent(3).any(|index| text.is(index, LEAD_VERBS))
            || text.is(previous, &["of"]) && text.is(before(previous, 1), &["corner"])
    }

    pub(super) fn has_street_ending(&self, index: usize) -> bool {
        if self.text.at(index).len() < 7 || self.text.has(index, Class::ORDINARY | Class::GIVEN) {
            return false;
        }
        let word = letters(self.text.word(index));
        ENDINGS
            .iter()
            .any(|ending| word.ends_with(ending) && word.len() >= ending.len() + 3)
    }

    pub(super) fn is_year(&self, index: usize) -> bool {
        self.text
            .word(index)
            .parse()
            .is_ok_and(|year: u16| (1900..2040).contains(&year))
    }

    /// Whether the token after a number is what the number counts.
    pub(super) fn counts(&self, next: usize) -> bool {
        self.is_near(next)
            && self.text.at(next).shape == Shape::Lower
            && self.text.has(next, Class::COMMON)
            && self.text.word(next).ends_with('s')
    }

    pub(super) fn ends_phrase(&self, next: usize) -> bool {
        let text = self.text;
        !self.is_near(next)
            || text.is_mark(next, ",.?!") && !text.joins(next, ",.")
            || text.is(next, &["and", "in"])
            || self.is_name(next, false) && !text.has(next, Class::ORDINARY)
    }

    pub(super) fn precedes_unit(&self, end: usize) -> bool {
        let text = self.text;
        let next = (end..end + 4).find(|index| text.at(*index).is_alphanumeric());
        next.is_some_and(|next| {
            text.is(next, &["apt", "apartment", "suite", "ste"]) && self.unit(next).is_some()
        })
    }

    /// `…, 10115 Berlin`.
    pub(super) fn precedes_postcode(&self, end: usize) -> bool {
        let text = self.text;
        let code = end + usize::from(text.is_mark(end, ","));
        (code > end || text.at(code).gap == Gap::Line)
            && self.is_number(code)
            && matches!(text.at(code).len(), 4 | 5)
            && !self.is_year(code)
            && self.is_near(code + 1)
            && self.is_name(code + 1, false)
    }

    /// `…, Portland, OR 97205`.
    pub(super) fn precedes_state(&self, end: usize) -> bool {
        (end + 1..end + 6).any(|index| self.is_state_and_zip(index))
    }
}
