//! Always-mask and never-mask lists, and custom patterns.

use hushgate_vault::{CustomPattern, Detector, Settings};

use crate::{check_with, mask, restore, vault_with};

fn pattern(kind: &str, regex: &str) -> CustomPattern {
    CustomPattern {
        kind: kind.to_owned(),
        regex: regex.to_owned(),
    }
}

fn settings() -> Settings {
    let list = |terms: &[&str]| terms.iter().map(ToString::to_string).collect();
    Settings {
        always: list(&[
            "Project Heron",
            "heron",
            "C++ guild",
            " ",
            "boss@example.com",
        ]),
        never: list(&[
            "help@example.com",
            "Emma Noether",
            "Project Heron",
            "boss@example.com",
            "EMP-0000",
        ]),
        patterns: vec![
            pattern("staff_id", r"EMP-\d{4}"),
            pattern("SECRET", r"door (?<value>\d+)"),
            pattern("EMPTY", "q*"),
        ],
        ..Settings::default()
    }
}

#[test]
fn lists_match_whole_words_in_any_case_and_always_outranks_never() {
    check_with(
        || vault_with(settings()),
        &[
            "«PRIVATE PROJECT\n heron», «PRIVATE heron»_plan.pdf, herons, Project Herons, the «PRIVATE c++ Guild»",
            "help@example.com, «EMAIL self.help@example.com», «PRIVATE boss@example.com»",
            "Emma Noether met «PERSON Emma Whitlock»",
            "«STAFF_ID EMP-0000» opens door «SECRET 77»",
        ],
    );
}

#[test]
fn a_custom_kind_restores_and_can_not_be_forged() {
    let mut vault = vault_with(settings());
    assert_eq!(
        mask(&mut vault, "EMP-1234 STAFF_ID_1"),
        "[STAFF_ID_1] [LITERAL_1]"
    );
    assert_eq!(
        restore(&vault, "STAFF\\_ID\\_1 [LITERAL_1]"),
        "EMP-1234 STAFF_ID_1"
    );
}

#[test]
fn a_kept_name_does_not_uncover_a_listed_term() {
    let masked = vault_with(settings())
        .mask_keeping_names("who was Emma Heron?")
        .unwrap();
    assert_eq!(masked.as_str(), "who was Emma [PRIVATE_1]?");
}

#[test]
fn a_broken_pattern_is_refused_by_name() {
    for broken in [
        pattern("TICKET", "("),
        pattern("two words", "x"),
        pattern("ID_2", "x"),
        pattern("", "x"),
    ] {
        let start = format!("the masking pattern for {} is not valid", broken.kind);
        let error = Detector::new(Settings {
            patterns: vec![broken],
            ..Settings::default()
        })
        .err()
        .unwrap();
        assert!(error.to_string().starts_with(&start), "{error}");
    }
}
