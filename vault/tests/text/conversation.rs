//! A value keeps its placeholder, and stays masked, for a whole conversation.

use hushgate_vault::{Error, MAX_TEXT_BYTES, Origin};
use serde_json::json;

use crate::{mail, mask, restore, vault};

#[test]
fn numbering_runs_across_messages_and_spellings() {
    let mut vault = vault();
    assert_eq!(mask(&mut vault, "mail ana@example.com"), "mail [EMAIL_1]");
    assert_eq!(
        mask(&mut vault, "cc ben@example.com and ANA@example.com"),
        "cc [EMAIL_2] and [EMAIL_1]"
    );
    assert_eq!(
        mask(&mut vault, "to ana at example dot com"),
        "to [EMAIL_1]"
    );
    assert_eq!(
        mask(&mut vault, "(415) 555-0132 or 415.555.0132"),
        "[PHONE_1] or [PHONE_1]"
    );
    assert_eq!(
        restore(&vault, "[EMAIL_1] [PHONE_1]"),
        "ana@example.com (415) 555-0132"
    );
}

#[test]
fn a_known_value_is_masked_without_its_label() {
    let mut vault = vault();
    assert_eq!(
        mask(&mut vault, "try K40817263. Passport no: K40817263"),
        "try [ID_1]. Passport no: [ID_1]"
    );
    mask(&mut vault, "password: !zebra9? and Dr. Oyelaran Whitlock");
    assert_eq!(
        mask(
            &mut vault,
            "k40817263, !zebra9?, whitlock_cv.pdf, OYELARAN WHITLOCK's, Whitlocks"
        ),
        "[ID_1], [SECRET_1], [PERSON_2]_cv.pdf, [PERSON_1]'s, Whitlocks"
    );
}

#[test]
fn short_numbers_and_names_that_are_words_need_context() {
    let mut vault = vault();
    mask(&mut vault, "Dear Mark Oyelaran, your PIN is 2024");
    assert_eq!(
        mask(&mut vault, "Mark as read in 2024, with a question mark"),
        "Mark as read in 2024, with a question mark"
    );
    assert_eq!(
        mask(&mut vault, "tell mark that I saw Mark"),
        "tell [PERSON_2] that I saw [PERSON_2]"
    );
}

#[test]
fn the_history_is_masked_again_with_what_was_learnt_later() {
    let mut vault = vault();
    let early = vault
        .mask("oyelaran wrote to ana@example.com", &mail())
        .unwrap();
    let json = vault
        .mask_json(&json!({"oyelaran": ["oyelaran"]}), &mail())
        .unwrap();
    mask(&mut vault, "Dr. Oyelaran");
    assert_eq!(
        vault.remask(&early).unwrap().as_str(),
        "[PERSON_1] wrote to [EMAIL_1]"
    );
    assert_eq!(
        *vault.remask_json(&json).unwrap().as_value(),
        json!({"[PERSON_1]": ["[PERSON_1]"]})
    );
}

#[test]
fn restored_arguments_and_their_errors_go_back_masked() {
    let mut vault = vault();
    assert_eq!(
        vault
            .mask("owner: lena.voss@example.com", &mail())
            .unwrap()
            .as_str(),
        "owner: [EMAIL_1]"
    );
    let (arguments, _) = vault.restore_json(&json!({"to": "[EMAIL_1]"})).unwrap();
    assert_eq!(
        *vault.mask_json(&arguments, &mail()).unwrap().as_value(),
        json!({"to": "[EMAIL_1]"})
    );
    assert_eq!(
        vault
            .mask("no mailbox lena.voss@example.com", &mail())
            .unwrap()
            .as_str(),
        "no mailbox [EMAIL_1]"
    );
    assert_eq!(
        vault
            .admit("[EMAIL_1], EMAIL_7, new@example.com", false)
            .unwrap()
            .as_str(),
        "[EMAIL_1], EMAIL_7, new@example.com"
    );
}

#[test]
fn json_keys_are_labels_and_numbers_are_values() {
    let json = json!({"pin": 4821, "count": 4821, "card": 4242424242424242_u64, "password": "a \"b\" c", "ana@example.com": [true, null, 1.5], "ANA@example.com": 2});
    assert_eq!(
        *vault().mask_json(&json, &mail()).unwrap().as_value(),
        json!({"pin": "[SECRET_1]", "count": 4821, "card": "[CARD_1]", "password": "[SECRET_2]", "[EMAIL_1]": [true, null, 1.5], "[EMAIL_1] ": 2})
    );
}

#[test]
fn kept_names_stay_readable_until_they_are_hidden_again() {
    let mut vault = vault();
    let request = vault
        .mask_keeping_names("who was Emma Noether? tell ana@example.com")
        .unwrap();
    assert_eq!(request.as_str(), "who was Emma Noether? tell [EMAIL_1]");
    assert_eq!(vault.remask(&request).unwrap(), request);
    assert_eq!(
        vault
            .admit("Noether was a mathematician", false)
            .unwrap()
            .as_str(),
        "Noether was a mathematician"
    );
    assert_eq!(
        mask(&mut vault, "Emma Noether and Emma Whitlock"),
        "Emma Noether and [PERSON_2]"
    );
    vault.hide_names_again();
    assert_eq!(
        vault.remask(&request).unwrap().as_str(),
        "who was [PERSON_1]? tell [EMAIL_1]"
    );
}

#[test]
fn text_past_the_limit_is_refused() {
    let half = " ".repeat(MAX_TEXT_BYTES / 2 + 1);
    assert!(matches!(
        vault().mask(&half.repeat(2), &Origin::User),
        Err(Error::TooLong)
    ));
    assert!(matches!(
        vault().mask_all(&[&half, &half], &Origin::User),
        Err(Error::TooLong)
    ));
}

#[test]
fn masked_text_is_counted_and_shortened_by_whole_placeholders() {
    let masked = vault()
        .mask(
            "é a@example.com b@example.com a@example.com 415-555-0132",
            &Origin::User,
        )
        .unwrap();
    assert_eq!(
        Vec::from_iter(masked.counts()),
        [("EMAIL".to_owned(), 2), ("PHONE".to_owned(), 1)]
    );
    assert_eq!(masked.shortened(15).as_str(), "é [EMAIL_1] ");
    assert_eq!(masked.shortened(500), masked);
}

#[test]
fn a_value_is_sought_again_in_its_own_text_of_any_length() {
    for filler in ["", &"and so on ".repeat(60)] {
        crate::check(&[
            &format!("ask «PERSON Zorblat» {filler}or Mr «PERSON Zorblat»"),
            &format!("seat 12 {filler}and passport «ID 5331207»"),
            &format!("«ID 53 31 207» {filler}is passport «ID 5331207»"),
        ]);
    }
}
