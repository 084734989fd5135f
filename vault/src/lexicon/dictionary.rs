//! English words that are no one's name.
//!
//! `dictionary.txt` holds, in order, the lower-case words of three letters or more in SCOWL's small
//! American list that its large list doesn't also have with a capital.

use std::sync::LazyLock;

use crate::hash::{Hashed, word_hash};

static WORDS: LazyLock<Hashed<()>> = LazyLock::new(|| {
    let words = Vec::from_iter(include_str!("dictionary.txt").split_ascii_whitespace());
    words
        .into_iter()
        .map(|word| (word_hash(word), ()))
        .collect()
});

/// Whether `word`, in any letter case, is in the dictionary.
pub fn contains(word: &str) -> bool {
    word.is_ascii() && WORDS.contains_key(&word_hash(word))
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
}
