//! Finds values again, by whole tokens, whatever their letter case and punctuation.
//!
//! The index holds salted hashes and no text. Adding a value costs its length, so it can grow with
//! a conversation without being rebuilt.

use std::ops::Range;

use crate::hash::Hashed;
use crate::lexicon::Class;
use crate::name_words as names;
use crate::text::{Gap, Source, Text, before, mix};
use crate::{Kind, parts};

/// Longer values, such as private keys, are recognised by their own form each time.
const MAX_VALUE_BYTES: usize = 512;
/// Shorter numbers are everywhere, so they are masked only beside their label.
const MIN_DIGITS: usize = 6;
/// A shorter part of an address is a region, or a postcode that looks like a year.
const SHORTEST_PLACE: usize = 5;
/// The most punctuation between two parts of a value: `) - `.
const MAX_MARKS: usize = 4;
/// Enough for a few values, so that the map doesn't grow slot by slot.
const FIRST_SLOTS: usize = 28;

/// What the index knows about one value.
pub(crate) struct Value<T> {
    pub(crate) kind: Kind,
    pub(crate) owner: T,
    /// Whether this is one word of a longer name, or one part of an address.
    partial: bool,
}

/// Values to look for, each with an owner.
pub(crate) struct Known<T> {
    /// Places in `values`. A slot with none is the start of a longer value.
    slots: Hashed<Option<u32>>,
    values: Vec<Value<T>>,
}

impl<T> Default for Known<T> {
    fn default() -> Self {
        Self {
            slots: Hashed::default(),
            values: Vec::new(),
        }
    }
}

impl<T: Copy> Known<T> {
    pub(crate) fn learn(&mut self, value: &str, kind: &Kind, owner: T) {
        if value.len() <= MAX_VALUE_BYTES {
            let text = Text::new(value, Source::Exact);
            self.learn_tokens(&text, 0..text.len(), kind, owner);
        }
    }

    /// Learns a value, and each word of it if it is a name.
    pub(crate) fn learn_tokens(
        &mut self,
        text: &Text,
        tokens: Range<usize>,
        kind: &Kind,
        owner: T,
    ) {
        let words = || {
            tokens
                .clone()
                .filter(|index| text.at(*index).is_alphanumeric())
        };
        let size: usize = words().map(|index| text.at(index).len()).sum();
        let distinctive = match kind {
            Kind::Literal => false,
            Kind::Person => text.written(tokens.clone()).chars().nth(1).is_some(),
            _ if words().all(|index| text.at(index).is_digits()) => size >= MIN_DIGITS,
            _ => size >= 4 && !words().all(|index| text.has(index, Class::ORDINARY)),
        };
        if !distinctive || size > MAX_VALUE_BYTES {
            return;
        }
        self.insert(
            text,
            words(),
            Value {
                kind: kind.clone(),
                owner,
                partial: false,
            },
        );
        if *kind == Kind::Person {
            // Beside capitalised words, a small one is a particle in some language.
            let has_capital = words().any(|index| text.at(index).is_capitalised());
            let is_part = |index: &usize| {
                names::is_name_part(text, *index)
                    && (text.at(*index).is_capitalised() || !has_capital)
            };
            for index in words().filter(is_part) {
                let value = Value {
                    kind: Kind::Person,
                    owner,
                    partial: true,
                };
                self.insert(text, std::iter::once(index), value);
            }
        }
        if *kind == Kind::Address {
            self.learn_places(text, tokens, owner);
        }
    }

    /// Learns an address's street, town and postcode, which forms and letters show apart.
    fn learn_places(&mut self, text: &Text, address: Range<usize>, owner: T) {
        for (_, part) in parts::of(&Kind::Address, text.written(address)) {
            let start = part.as_ptr().addr() - text.as_str().as_ptr().addr();
            let tokens = text.tokens_in(&(start..start + part.len()));
            let words = || tokens.clone().filter(|it| text.at(*it).is_alphanumeric());
            if part.len() >= SHORTEST_PLACE && !words().all(|at| text.has(at, Class::ORDINARY)) {
                let value = Value {
                    kind: Kind::Address,
                    owner,
                    partial: true,
                };
                self.insert(text, words(), value);
            }
        }
    }

    fn insert(&mut self, text: &Text, words: impl Iterator<Item = usize>, value: Value<T>) {
        if self.slots.is_empty() {
            self.slots.reserve(FIRST_SLOTS);
        }
        let mut state = 0;
        for index in words {
            state = steps(text, index).fold(state, |state, step| {
                let state = mix(state, step);
                self.slots.entry(state).or_default();
                state
            });
        }
        let next = self.values.len() as u32;
        let place = self.slots.entry(state).or_default().get_or_insert(next);
        match self.values.get_mut(*place as usize) {
            Some(held) if held.partial && !value.partial => *held = value,
            Some(_) => {}
            None => self.values.push(value),
        }
    }

    /// Whether `tokens` spell a known value, or one word of a known name.
    pub(crate) fn holds(&self, text: &Text, tokens: Range<usize>) -> bool {
        let words = tokens.filter(|index| text.at(*index).is_alphanumeric());
        let state = words.flat_map(|index| steps(text, index)).fold(0, mix);
        self.slots.get(&state).is_some_and(Option::is_some)
    }

    /// The longest known value at each place in `text`, as a range of tokens.
    pub(crate) fn find(&self, text: &Text) -> Vec<(Range<usize>, &Value<T>)> {
        let mut found = Vec::new();
        let mut start = 0;
        while start < text.len() && !self.slots.is_empty() {
            match self.longest(text, start) {
                Some((end, value)) => {
                    found.push((start..end, value));
                    start = end;
                }
                None => start += 1,
            }
        }
        found
    }

    fn longest(&self, text: &Text, start: usize) -> Option<(usize, &Value<T>)> {
        let mut longest = None;
        let (mut state, mut index) = (0, start);
        while text.at(index).is_alphanumeric() {
            state = steps(text, index).fold(state, mix);
            let Some(slot) = self.slots.get(&state) else {
                break;
            };
            if let Some(value) = slot.map(|place| &self.values[place as usize])
                && fits(text, start..index + 1, &value.kind)
            {
                longest = Some((index + 1, value));
            }
            let next =
                (index + 1..=index + 1 + MAX_MARKS).find(|at| text.at(*at).is_alphanumeric());
            let Some(next) = next else { break };
            index = next;
        }
        longest
    }
}

/// Digits are hashed one at a time, so that their grouping doesn't matter.
fn steps<'t>(text: &'t Text, index: usize) -> impl Iterator<Item = u64> + 't {
    let token = text.at(index);
    let digits = if token.is_digits() {
        text.word(index)
    } else {
        ""
    };
    digits
        .bytes()
        .map(u64::from)
        .chain((!token.is_digits()).then_some(token.hash))
}

/// Whether tokens that spell a known value are that value here.
fn fits(text: &Text, tokens: Range<usize>, kind: &Kind) -> bool {
    match kind {
        Kind::Person => {
            let apart = (tokens.start + 1..tokens.end)
                .any(|index| text.at(index).gap == Gap::Paragraph || text.is_mark(index, ":;!?|"));
            !apart && (tokens.len() > 1 || names::is_name_here(text, tokens.start))
        }
        // 192.168.1.11 and 192.168.11.1 have the same digits, and are found by their form anyway.
        Kind::Ip => tokens.len() >= 7 && !text.joins(before(tokens.start, 1), "."),
        _ => true,
    }
}
