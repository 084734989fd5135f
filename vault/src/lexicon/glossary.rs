//! Labels in other languages. Each counts wherever its English one does.

use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

use super::{Class, class_of};
use crate::hash::{Hashed, squashed, word_hash};

/// Kana have a token each.
pub(crate) const MOST_TOKENS: usize = 6;

/// `né le` is neither `ne le` nor Nele, so a label as short as this keeps its spaces, and with them its accents.
const SHORT: usize = 6;

/// Each foreign label, with its English one.
fn entries() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("glossary.txt").lines();
    let lines = lines.filter_map(|line| line.split_once(": "));
    lines.flat_map(|(english, labels)| labels.split(", ").map(move |it| (it, english)))
}

pub(crate) fn labels() -> impl Iterator<Item = &'static str> {
    entries().map(|(label, _)| label)
}

fn words(label: &str) -> impl DoubleEndedIterator<Item = &str> {
    label.split([' ', '-', '.', '\''])
}

/// In Chinese and Japanese, each is a token.
fn wide_letters(label: &str) -> impl DoubleEndedIterator<Item = &str> {
    label.matches(|it: char| it.len_utf8() > 2)
}

/// The tokens that a label can end in.
pub(super) fn endings() -> impl Iterator<Item = &'static str> {
    entries()
        .flat_map(|(it, _)| [words(it).next_back(), wide_letters(it).next_back()])
        .flatten()
}

/// Whether a label starts with the token that has this hash.
pub(crate) fn may_start(hash: u64) -> bool {
    static STARTS: LazyLock<Hashed<()>> = LazyLock::new(|| {
        let starts = entries().flat_map(|(it, _)| [words(it).next(), wide_letters(it).next()]);
        starts.flatten().map(|it| (word_hash(it), ())).collect()
    });
    STARTS.contains_key(&hash)
}

/// The English for a label, which is given both as it is written and [`squashed`].
pub(crate) fn english(label: &str, letters: &str) -> Option<&'static str> {
    static BY_LETTERS: LazyLock<Hashed<(&str, &str)>> = LazyLock::new(|| {
        entries()
            .map(|it| (word_hash(&squashed(it.0)), it))
            .collect()
    });
    let &(listed, english) = BY_LETTERS.get(&word_hash(letters))?;
    let exact = label
        .trim_matches(|it: char| !it.is_alphanumeric())
        .to_lowercase();
    let is_spelt_so = exact == letters && !listed.contains(' ') || exact.nfc().eq(listed.chars());
    (is_spelt_so || letters.len() > SHORT || !letters.is_ascii()).then_some(english)
}

/// What an English label says of the value after it.
pub(crate) fn cues(english: &str) -> Class {
    let classes = english.split(' ').map(|word| class_of(word_hash(word)).0);
    Class(classes.fold(0, |all, it| all | it) & Class::CUES.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labels::Field;

    #[test]
    fn every_label_stands_for_one_that_the_vault_knows() {
        for (label, meaning) in entries() {
            assert_eq!(
                english(label, &squashed(label)),
                Some(meaning),
                "{label} is listed twice"
            );
            assert!(Field::of_column(label).is_some(), "{label}");
        }
    }
}
