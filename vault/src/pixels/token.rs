//! Recognises an address or a key that a line break, or OCR, has put a space into.

/// Whether an email address runs on from the end of one word into the next.
pub(super) fn splits_email(tail: &str, head: &str) -> bool {
    let Some((user, domain)) = tail.split_once('@').filter(|_| !head.contains('@')) else {
        return head.starts_with('@') && head.contains('.');
    };
    let ending = head.trim_end_matches(|letter: char| !letter.is_alphanumeric());
    let lacks_dot = !domain.trim_end_matches('.').contains('.') && !domain.ends_with("..");
    !user.is_empty()
        && (lacks_dot && (ending.contains('.') || tail.ends_with('.'))
            || tail.ends_with('.') && ["com", "org", "net", "edu", "gov"].contains(&ending))
}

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
    fn an_email_is_joined_only_while_it_is_unfinished() {
        for (tail, head) in [
            ("ann@", "example.org"),
            ("ann", "@example.org"),
            ("ann@example", ".de"),
            ("<ann@mail.example.", "com>"),
        ] {
            assert!(splits_email(tail, head), "{tail} {head}");
        }
        for (tail, head) in [
            ("ann@example.org.", "Then"),
            ("ann@example.org", "today."),
            ("ann@exa...", "Monday"),
            ("@ann", "v1.2"),
        ] {
            assert!(!splits_email(tail, head), "{tail} {head}");
        }
    }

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
