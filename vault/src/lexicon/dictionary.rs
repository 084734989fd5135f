//! English words that are no one's name.
//!
//! `dictionary.txt` holds, in order, the lower-case words of three letters or more in SCOWL's small
//! American list that its large list doesn't also have with a capital. It is searched where it lies,
//! so it costs nothing at start-up.

use std::cmp::Ordering;

const WORDS: &[u8] = include_bytes!("dictionary.txt");

/// Whether `word`, in any letter case, is in the dictionary.
pub fn contains(word: &str) -> bool {
    let mut rest = WORDS.trim_ascii();
    while !rest.is_empty() {
        let (head, tail) = rest.split_at(rest.len() / 2);
        let start = head
            .iter()
            .rposition(u8::is_ascii_whitespace)
            .map_or(0, |at| at + 1);
        let end = head.len()
            + tail
                .iter()
                .position(u8::is_ascii_whitespace)
                .unwrap_or(tail.len());
        let listed = rest[start..end].iter().copied();
        rest = match word
            .bytes()
            .map(|byte| byte.to_ascii_lowercase())
            .cmp(listed)
        {
            Ordering::Equal => return true,
            Ordering::Less => rest[..start].trim_ascii_end(),
            Ordering::Greater => rest[end..].trim_ascii_start(),
        };
    }
    false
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
