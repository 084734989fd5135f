//! Labels in other languages. Each counts wherever its English one does.

use std::collections::HashMap;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

use super::{Class, class_of};
use crate::hash::{squashed, word_hash};

/// Kana have a token each.
pub(crate) const MOST_TOKENS: usize = 6;

/// `né le` is neither `ne le` nor Nele, so a label as short as this keeps its accents and spaces.
const SHORT: usize = 6;

static ENGLISH: LazyLock<HashMap<String, &str>> =
    LazyLock::new(|| (entries().map(|(label, english)| (key(label), english))).collect());

fn key(label: &str) -> String {
    match squashed(label) {
        short if short.is_ascii() && short.len() <= SHORT => label
            .trim_matches(|it: char| !it.is_alphanumeric())
            .nfc()
            .flat_map(char::to_lowercase)
            .collect(),
        long => long,
    }
}

/// Each foreign label, with its English one.
fn entries() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("glossary.txt").lines();
    let lines = lines.filter_map(|line| line.split_once(": "));
    lines.flat_map(|(english, labels)| labels.split(", ").map(move |it| (it, english)))
}

/// The tokens that a label can end in.
pub(super) fn endings() -> impl Iterator<Item = &'static str> {
    entries().flat_map(|(label, _)| {
        let letter = label
            .char_indices()
            .last()
            .filter(|(_, it)| it.len_utf8() > 2);
        let letter = letter.and_then(|(at, _)| label.get(at..));
        label
            .rsplit([' ', '-', '\''])
            .next()
            .into_iter()
            .chain(letter)
    })
}

pub(crate) fn english(label: &str) -> Option<&'static str> {
    ENGLISH.get(&key(label)).copied()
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
            assert_eq!(english(label), Some(meaning), "{label} is listed twice");
            assert!(Field::of_column(label).is_some(), "{label}");
        }
    }
}
