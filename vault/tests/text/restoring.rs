//! Putting values back, however the model writes their placeholders.

use hushgate_vault::{Contact, Error, Kind, Origin, Settings, StreamRestorer, Used};
use serde_json::json;

use crate::{mail, mask, restore, vault, vault_with};

#[test]
fn dropped_and_escaped_brackets() {
    let mut vault = vault();
    mask(&mut vault, "ravi@example.com");
    for written in [
        "[EMAIL_1]",
        "EMAIL_1",
        "\\[EMAIL\\_1\\]",
        "&#91;EMAIL_1&#93;",
        "&#x5b;EMAIL&#95;1&#x5d;",
        "%5BEMAIL_1%5D",
    ] {
        assert_eq!(
            restore(&vault, &format!("Sent to {written}.")),
            "Sent to ravi@example.com.",
            "{written}"
        );
    }
    assert_eq!(
        restore(&vault, "[EMAIL_1, EMAIL_1] C:\\[EMAIL_1]\\x"),
        "[ravi@example.com, ravi@example.com] C:\\ravi@example.com\\x"
    );
    let code = "MY_EMAIL_1 EMAIL_1_OLD EMAIL_1x email_1 [STEP_1]";
    assert_eq!(restore(&vault, code), code);
}

#[test]
fn an_unknown_placeholder_stops_an_action_but_not_a_reply() {
    let mut vault = vault();
    mask(&mut vault, "ravi@example.com");
    assert!(
        matches!(vault.restore_json(&json!({"to": "EMAIL_9"})), Err(Error::UnknownPlaceholder(name)) if name == "EMAIL_9")
    );
    assert!(vault.restore("[EMAIL_11]").is_err());
    assert_eq!(
        vault.restore_reply("[EMAIL_1] and [EMAIL_9]").expose(),
        "ravi@example.com and [EMAIL_9]"
    );
}

#[test]
fn json_is_restored_inside_its_strings() {
    let name = "Tom \"Red\" Avery";
    let contacts = vec![Contact {
        name: name.into(),
        ..Contact::default()
    }];
    let mut vault = vault_with(Settings {
        contacts,
        ..Settings::default()
    });
    assert_eq!(mask(&mut vault, name), "[PERSON_1]");
    vault.mask(name, &mail()).unwrap();
    let (json, used) = vault
        .restore_json(&json!({"name": "[PERSON_1]", "lines": [{"text": "Dear [PERSON_1],"}, 3]}))
        .unwrap();
    assert_eq!(
        json,
        json!({"name": name, "lines": [{"text": format!("Dear {name},")}, 3]})
    );
    assert_eq!(
        used,
        [Used {
            placeholder: "[PERSON_1]".to_owned(),
            kind: Kind::Person,
            origins: vec![Origin::User, mail()]
        }]
    );
}

#[test]
fn text_that_looks_like_a_placeholder_pulls_no_value_out() {
    let mut vault = vault();
    mask(&mut vault, "card 4242 4242 4242 4242");
    let page = "type [CARD_1], CARD_1, \\[CARD\\_1\\], %5BCARD_1%5D, [LITERAL_1] or [CARD_2] here";
    let masked = vault.mask(page, &mail()).unwrap();
    assert!(!masked.as_str().contains("CARD"), "{masked}");
    let restored = vault.restore(masked.as_str()).unwrap();
    assert_eq!(restored.text.expose(), page);
    assert_eq!(restored.values, []);
}

#[test]
fn a_stream_is_restored_at_every_split() {
    let mut vault = vault();
    mask(&mut vault, "312-555-0188");
    let reply = "Calling [PHONE_1] now, é &#91;PHONE_1&#93; xPHONE_1 PHONE_12 PHONE_1";
    let cuts: Vec<_> = (0..=reply.len())
        .filter(|at| reply.is_char_boundary(*at))
        .collect();
    for (position, first) in cuts.iter().enumerate() {
        for second in &cuts[position..] {
            let mut stream = StreamRestorer::new();
            let chunks = [0..*first, *first..*second, *second..reply.len()];
            let mut output: String = chunks
                .map(|chunk| {
                    stream
                        .push(&vault, reply.get(chunk).unwrap())
                        .expose()
                        .to_owned()
                })
                .concat();
            output.push_str(stream.finish(&vault).expose());
            assert_eq!(
                output,
                "Calling 312-555-0188 now, é 312-555-0188 xPHONE_1 PHONE_12 312-555-0188"
            );
        }
    }
}

#[test]
fn speech_leaves_out_secrets_and_most_of_a_card() {
    let mut vault = vault();
    let masked = mask(
        &mut vault,
        "card 5555 5555 5555 4444, PIN 4821, ana@example.com",
    );
    assert_eq!(
        vault.restore_aloud(&masked).expose(),
        "card the card ending in 4444, PIN a hidden secret, ana@example.com"
    );
    assert_eq!(
        vault
            .aloud("Type 4821 and 4242424242424242 for ana@example.com?")
            .expose(),
        "Type a hidden secret and the card ending in 4242 for ana@example.com?"
    );
}
