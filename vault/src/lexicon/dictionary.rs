//! English words that are no one's name, and names that are no such word.
//!
//! `dictionary.txt` holds, in order, the lower-case words of three letters or more in SCOWL's small
//! American list that its large list doesn't also have with a capital. `people.txt` holds Faker's
//! names from all countries, and `vault/training/people.py` prints it.

use std::sync::LazyLock;

use crate::hash::{Hashed, word_hash};

static WORDS: LazyLock<Hashed<()>> = LazyLock::new(|| table(include_str!("dictionary.txt")));
static PEOPLE: LazyLock<Hashed<()>> = LazyLock::new(|| table(include_str!("people.txt")));

fn table(list: &str) -> Hashed<()> {
    let words = Vec::from_iter(list.split_ascii_whitespace());
    words
        .into_iter()
        .map(|word| (word_hash(word), ()))
        .collect()
}

/// Whether `word`, in any letter case, is in the dictionary.
pub fn contains(word: &str) -> bool {
    word.is_ascii() && WORDS.contains_key(&word_hash(word))
}

/// Whether `word`, in any letter case, is a given name or a surname somewhere.
pub(crate) fn has_name(word: &str) -> bool {
    word.is_ascii() && PEOPLE.contains_key(&word_hash(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_word_and_no_name() {
        assert!(
            include_str!("dictionary.txt")
                .split_whitespace()
                .all(contains)
        );
        assert!(contains("Apartments"));
        assert!(
            !["", "a", "baker", "Okafor", "zzz", "é"]
                .into_iter()
                .any(contains)
        );
    }

    #[test]
    fn no_name_is_a_word() {
        let mut names = include_str!("people.txt").split_whitespace();
        assert!(names.all(|name| has_name(name) && !contains(name)));
        assert!(has_name("Okafor") && !has_name("Green"));
    }
}
