//! What a menu or another window leaves showing of a name: the "ristiansen" of "Christiansen".

use super::Line;
use super::cover::Found;
use crate::lexicon::dictionary;
use crate::text::{Source, Text};
use crate::{Kind, Vault};

/// Shorter endings are common to many words.
const FEWEST_LETTERS: usize = 5;

impl Vault {
    /// Adds the words of a line that are the end of a known name, and no word themselves.
    pub(super) fn add_remnants(&self, line: &Line, found: &mut Found) {
        for (bytes, word) in line.placed_words() {
            let word = word
                .text
                .expose()
                .trim_end_matches(|it: char| !it.is_alphabetic());
            let next = found
                .spans
                .partition_point(|it| it.range.end <= bytes.start);
            let is_free = found
                .spans
                .get(next)
                .is_none_or(|it| it.range.start >= bytes.end);
            if !is_free
                || !word.chars().all(char::is_lowercase)
                || word.chars().count() < FEWEST_LETTERS
                || dictionary::contains(word)
                // Covering what the model typed would tell it that it had guessed right.
                || self.said.holds(word)
            {
                continue;
            }
            // The edge may run through the first letter, which is then misread.
            let rest = word.split_at(word.ceil_char_boundary(1)).1;
            let ending = if rest.chars().count() >= FEWEST_LETTERS {
                rest
            } else {
                word
            };
            let owner = self.entries().position(|(_, kind, name)| {
                let is_kept = || {
                    let name = Text::new(name.expose(), Source::Exact);
                    self.is_kept(&name, &name.bytes(0..name.len()), kind)
                };
                *kind == Kind::Person
                    && name.expose().split(' ').any(|it| it.ends_with(ending))
                    && !is_kept()
            });
            let bytes = bytes.start..bytes.start + word.len();
            let is_spared = || {
                let text = Text::new(line.text.expose(), Source::Exact);
                let spared = self.detector.spared(&text);
                (0..text.len())
                    .map(|at| text.bytes(at..at + 1))
                    .any(|token| text.original_range(&token) == bytes && spared.covers(&token))
            };
            if let Some(owner) = owner.filter(|_| !is_spared()) {
                found.spans.insert(next, self.span(bytes, owner));
            }
        }
    }
}
