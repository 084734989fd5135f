//! Recognises a key that a line break, or OCR, has put a space into.

/// Whether a word has capitals, small letters and digits in an order that no name or number has.
pub(super) fn is_random(word: &str) -> bool {
    let letters: Vec<char> = word.chars().collect();
    let is_odd = |pair: &&[char]| {
        (pair[0].is_ascii_digit() && pair[1].is_alphabetic())
            || (pair[0].is_alphabetic() && pair[1].is_ascii_digit())
            || (pair[0].is_lowercase() && pair[1].is_uppercase())
    };
    letters.windows(2).filter(is_odd).count() >= 2 && !word.contains('@')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_random_and_names_and_iban_groups_are_not() {
        assert!(
            ["sCw30", "la3cRwKpo", "JFZNOG2BEZC"]
                .into_iter()
                .all(is_random)
        );
        assert!(
            ![
                "McDonald",
                "iPhone",
                "GB77",
                "WEST",
                "4242",
                "ann7b@example.org"
            ]
            .into_iter()
            .any(is_random)
        );
    }
}
