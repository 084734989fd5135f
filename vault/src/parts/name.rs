//! A person's first and last name.

use super::{is, stretch};
use crate::lexicon::Class;

const SUFFIXES: [&str; 7] = ["jr", "sr", "ii", "iii", "iv", "phd", "esq"];

pub(super) fn split(name: &str) -> [Option<&str>; 2] {
    let halves: Vec<_> = name.split(',').map(words).collect();
    let halves: Vec<_> = halves.iter().filter(|half| !half.is_empty()).collect();
    let (first, last) = match halves.as_slice() {
        [last, first] => (first.as_slice(), last.as_slice()),
        [words] => in_order(words).unwrap_or_default(),
        _ => Default::default(),
    };
    [first, last].map(|part| {
        let spelt = part.iter().take_while(|word| !is_initial(word)).count();
        stretch(name, &part[..spelt])
    })
}

/// Without titles before it and letters after it.
fn words(text: &str) -> Vec<&str> {
    let is_suffix = |word: &str| {
        let word = word.trim_end_matches('.');
        SUFFIXES.iter().any(|it| it.eq_ignore_ascii_case(word))
    };
    text.split_whitespace()
        .skip_while(|word| is(word, Class::HONORIFIC))
        .filter(|word| !is_suffix(word))
        .collect()
}

fn in_order<'w, 'v>(words: &'w [&'v str]) -> Option<(&'w [&'v str], &'w [&'v str])> {
    let is_shouted = |word: &str| {
        !is_initial(word) && word.contains(char::is_uppercase) && !word.contains(char::is_lowercase)
    };
    let (first, rest) = words.split_at_checked(1)?;
    let initials = rest.iter().take_while(|word| is_initial(word)).count();
    let last = &rest[initials.min(rest.len().checked_sub(1)?)..];
    let (_, before_surname) = last.split_last()?;
    match words {
        // Forms and passports put the surname first, in capitals.
        [one, two] if is_shouted(one) && two.contains(char::is_lowercase) => Some((rest, first)),
        // Any other word in between may be a middle name, or half of either.
        _ => (before_surname.iter())
            .all(|word| is(word, Class::PARTICLE))
            .then_some((first, last)),
    }
}

fn is_initial(word: &str) -> bool {
    word.split('.').all(|piece| piece.chars().count() <= 1)
}
