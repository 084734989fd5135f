//! What the question says.

use crate::*;

#[test]
fn a_question_states_the_facts_or_that_they_could_not_be_read() {
    let policy = Policy::shipped();
    let checkout = json!({ "url": "https://shop.example/checkout", "fields": [{ "label": "Order total", "value": "€42.10" }] });
    let copied = json!({ "app": "Mail", "fields": [{ "label": "To", "value": "ana@example.com" }, { "label": "Bcc", "value": "x@example.org" }] });
    for (action, context, expected) in [
        (
            button("Send"),
            copied,
            "This will send this to ana@example.com and x@example.org. This can't be undone. Shall I click “Send” in Mail?",
        ),
        (
            button("Send"),
            json!({ "app": "Mail" }),
            "This will send something. I couldn't read who will get it. This can't be undone. Shall I click “Send” in Mail?",
        ),
        (
            button("Place order"),
            checkout,
            "This will pay €42.10. This can't be undone. Shall I click “Place order” on shop.example?",
        ),
        (
            button("Buy"),
            json!({}),
            "This will make a payment. I couldn't read the amount. This can't be undone. Shall I click “Buy”?",
        ),
        (
            typing("Late!\n"),
            json!({ "app": "Messages", "window": "Noor" }),
            "This will send this to the conversation “Noor”. This can't be undone. Shall I type “Late!” in Messages and press Return?",
        ),
        (
            command("echo done > plan.txt"),
            json!({}),
            "This will overwrite ~/plan.txt. This can be undone. Shall I run `echo done > plan.txt`?",
        ),
        (
            command("make dist"),
            json!({}),
            "This will run make, which can do anything that you can. This can't be undone. Shall I run `make dist`?",
        ),
    ] {
        assert_eq!(
            judge(&policy, action, context).question.as_deref(),
            Some(expected)
        );
    }
}

#[test]
fn the_destructive_end_of_a_long_command_is_spoken_and_all_of_it_is_shown() {
    let line = format!("ls {}&& rm -r Invoices", "some/folder ".repeat(200));
    let verdict = run(&Policy::shipped(), &line);
    let question = verdict.question.unwrap();
    assert!(
        question.starts_with("This will delete ~/Invoices")
            && question.ends_with("includes `rm -r Invoices`?"),
        "{question}"
    );
    assert_eq!(verdict.details[0].value, line);
}

#[test]
fn control_characters_are_shown_as_text() {
    let verdict = run(&Policy::shipped(), "rm 'a\x1b[2K\rls \u{202e}'");
    let shown = format!("{}{}", verdict.question.unwrap(), verdict.details[0].value);
    assert!(
        shown.contains(r"a\u{1b}[2K\rls \u{202e}") && !shown.contains(['\x1b', '\r', '\u{202e}']),
        "{shown}"
    );
}

#[test]
fn a_verdict_differs_when_anything_that_was_approved_does() {
    let policy = Policy::shipped();
    assert_ne!(run(&policy, "rm old.log"), run(&policy, "rm thesis.pages"));
    let with_body = |body: &str| {
        judge(
            &policy,
            button("Send"),
            json!({ "focused": { "role": "text_area", "value": body } }),
        )
    };
    assert_ne!(with_body("ten minutes"), with_body("I quit"));
}

#[test]
fn a_payment_needs_a_challenge_word_however_it_is_made() {
    let policy = Policy::shipped();
    for (action, context) in [
        (button("Pay now"), json!({})),
        (
            button("Submit"),
            json!({ "url": "https://shop.example/checkout" }),
        ),
        (
            button("Upgrade"),
            json!({ "dialog": "You will be charged $9." }),
        ),
        (key("return"), json!({ "dialog": "Send $20 to Sam?" })),
    ] {
        assert!(
            judge(&policy, action.clone(), context).challenge,
            "{action}"
        );
    }
    assert!(
        !judge(
            &policy,
            button("Send"),
            json!({ "app": "Mail", "window": "Re: payment" })
        )
        .challenge
    );
}

#[test]
fn a_password_is_never_quoted() {
    let verdict = judge(
        &Policy::shipped(),
        typing("hunter2\n"),
        json!({ "focused": { "role": "secure_field" } }),
    );
    assert!(verdict.question.is_some() && !format!("{verdict:?}").contains("hunter2"));
}
