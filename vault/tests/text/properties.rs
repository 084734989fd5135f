//! What holds for any input.

use hushgate_vault::{Kind, Origin, StreamRestorer};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::{mask, restore, vault};

/// Values that are found by their form alone, none a spelling of another.
const VALUES: &[&str] = &[
    "ana@example.com",
    "zoë.b+x@mail.example.org",
    "(415) 555-0132",
    "+44 20 7946 0123",
    "4242 4242 4242 4242",
    "DE89 3704 0044 0532 0130 00",
    "512-44-9087",
    "203.0.113.7",
    "2001:db8::7c1e:44a2",
    "Priya Oyelaran",
    "18 Larch Lane",
];
/// Parts that steer the detectors into their corners.
const PARTS: &[&str] = &[
    "[EMAIL_1]",
    "PHONE_1",
    "\\[",
    "\\]",
    "[",
    "]",
    "_",
    "%5B",
    "&#93;",
    "LITERAL_1",
    "password",
    "PIN",
    "card",
    "born",
    "is",
    "address",
    "Apt",
    "Street",
    "Via",
    "Box",
    "Dr",
    "Mark",
    "van",
    "May",
    "at",
    "dot",
    "com",
    "five",
    "double",
    "@",
    ":",
    "=",
    "\"",
    "'",
    ".",
    ",",
    "-",
    "+",
    "(",
    ")",
    "/",
    "#",
    "::",
    "://",
    "?token=",
    "-----BEGIN PRIVATE KEY-----",
    "\\n",
    "\\ ",
    "\u{1B}[1m",
    "<b>",
    "</td>",
    "<tr>",
    "**",
    "](a)",
    "> ",
    "-\n",
    "and so on to the end of a line",
    ".pdf",
    "1",
    "42",
    "555",
    "0132",
    "97205",
    "４２",
    "\u{200B}",
    "\u{301}",
    "é",
    "İ",
    "中",
    "🙂",
];

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn jumble() -> impl Strategy<Value = String> {
    let part = prop_oneof![
        8 => prop::sample::select(PARTS).prop_map(str::to_owned),
        2 => prop::sample::select(VALUES).prop_map(str::to_owned),
        1 => any::<char>().prop_map(String::from),
    ];
    let gap = prop::sample::select(&["", "", " ", " ", " ", "\n", "\r\n", "\t"][..]);
    prop::collection::vec((part, gap), 0..24)
        .prop_map(|parts| parts.into_iter().map(|(part, gap)| part + gap).collect())
}

fn prose() -> impl Strategy<Value = String> {
    let words = prop::sample::select(
        &[
            " and then ",
            " – über; ",
            " 🙂 ",
            "; [EMAIL_1] or ",
            " was sent.\nThe other was ",
            "; CARD_1 to ",
        ][..],
    );
    prop::collection::vec((prop::sample::select(VALUES), words), 1..10)
        .prop_map(|parts| parts.into_iter().flat_map(<[_; 2]>::from).collect())
}

fn harmless_json() -> impl Strategy<Value = Value> {
    let word = || {
        prop::sample::select(vec!["", "red", "green", "open", "size", "total"])
            .prop_map(String::from)
    };
    let leaf = prop_oneof![
        Just(Value::Null),
        (0..99).prop_map(Value::from),
        word().prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 40, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((word(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn restoring_gives_back_the_original(text in prose()) {
        let mut vault = vault();
        let masked = mask(&mut vault, &text);
        prop_assert!(!VALUES.iter().any(|value| masked.contains(value)), "{masked}");
        prop_assert_eq!(restore(&vault, &masked), text);
    }

    /// Here a value may be dictated, or be another's second spelling, so each span restores to its
    /// placeholder's value, and everything between spans to itself.
    #[test]
    fn spans_restore_to_their_values_and_nothing_else_changes(text in jumble()) {
        let mut vault = vault();
        let (masked, spans) = vault.mask_with_spans(&text, &Origin::User).unwrap();
        prop_assert!(spans.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
        let mut expected = text.clone();
        for span in spans.iter().rev() {
            let (_, _, value) = vault.entries().find(|(placeholder, ..)| *placeholder == span.placeholder).unwrap();
            expected.replace_range(span.range.clone(), value.expose());
        }
        prop_assert_eq!(restore(&vault, masked.as_str()), expected);
    }

    #[test]
    fn masked_text_holds_no_known_value(text in jumble()) {
        let mut vault = vault();
        for value in VALUES {
            mask(&mut vault, value);
        }
        let masked = mask(&mut vault, &text);
        for (_, _, value) in vault.entries().take(VALUES.len()).filter(|(_, kind, _)| **kind != Kind::Literal) {
            for (at, _) in masked.match_indices(value.expose()) {
                // Glued to other letters or digits, it is part of something else.
                let (head, tail) = masked.split_at(at);
                let is_glued = |next: Option<char>| next.is_some_and(|next| !next.is_ascii() || next.is_alphanumeric());
                prop_assert!(is_glued(head.chars().last()) || is_glued(tail.chars().nth(value.expose().chars().count())), "{masked}");
            }
        }
    }

    #[test]
    fn no_input_panics(text in prop_oneof![any::<String>(), jumble()]) {
        let mut vault = vault();
        let masked = vault.mask(&text, &Origin::User).unwrap();
        vault.remask(&masked).unwrap();
        vault.admit(&text, true).unwrap();
        vault.aloud(&text);
        vault.links();
        vault.mask_json(&serde_json::json!({ &text: &text }), &Origin::User).unwrap();
    }

    #[test]
    fn json_with_nothing_to_mask_keeps_every_leaf_in_its_place(json in harmless_json()) {
        let masked = vault().mask_json(&json, &Origin::User).unwrap();
        prop_assert_eq!(masked.as_value(), &json);
    }

    #[test]
    fn a_stream_restores_as_the_whole_does(chunks in prop::collection::vec(jumble(), 0..4)) {
        let mut vault = vault();
        mask(&mut vault, "ana@example.com, (415) 555-0132, CARD_1");
        let mut stream = StreamRestorer::new();
        let mut output: String = chunks.iter().map(|chunk| stream.push(&vault, chunk).expose().to_owned()).collect();
        output.push_str(stream.finish(&vault).expose());
        let whole = vault.restore_reply(&chunks.concat());
        prop_assert_eq!(output, whole.expose());
    }
}
