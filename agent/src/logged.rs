//! Masked text as the log holds it, with no vault at hand to say what its placeholders stand for.

use std::sync::LazyLock;

use regex::Regex;

/// A placeholder. Its groups are the kind, which may be a user's own, and the number.
pub(crate) static PLACEHOLDER: LazyLock<Regex> =
    pattern!(r"\[([A-Z][A-Z0-9_]*)_([0-9]+)(?:\.[a-z]+)?\]");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_may_hold_digits_and_underscores() {
        let found = PLACEHOLDER.captures("rm [W2_FORM_13].pdf").unwrap();
        assert_eq!((&found[1], &found[2]), ("W2_FORM", "13"));
        assert!(!PLACEHOLDER.is_match("ls [a-z_1]"));
    }
}
