//! The user is told what the log says was done, whatever the model says.
#![cfg(test)]

use std::fs;

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::product::{Product, Ran};
use serde_json::json;

const REMIND: &str = "remind me to call the bank a little later";

fn ask(request: &str, turns: impl IntoIterator<Item = Turn>) -> (Ran, Double) {
    let model = Double::playing(turns);
    let product = Product::new().patterns_only().envs(model.env());
    fs::write(product.user_home().join("list.txt"), "lentils").unwrap();
    (product.run(&["do", request]), model)
}

fn remind() -> Turn {
    Turn::call(
        "task_add",
        json!({"text": "call the bank", "in_minutes": 20}),
    )
}

#[test]
fn a_deed_comes_with_its_receipt_and_an_answer_with_none() {
    let (ran, _) = ask(REMIND, [remind(), Turn::say("I have set a reminder.")]);
    assert_eq!(
        ran.exits(0).stdout,
        "I have set a reminder.\nOn record: set a reminder.\n"
    );
    let (ran, _) = ask("what is the capital of Peru?", [Turn::say("Lima.")]);
    assert_eq!(ran.exits(0).stdout, "Lima.\n");
    let (ran, _) = ask(REMIND, [Turn::say("I can't do that.")]);
    ran.exits(0).says("Nothing was changed.");
}

#[test]
fn a_claim_with_no_call_is_sent_back_once() {
    let claim = || Turn::say("I have set a reminder.");
    let (ran, model) = ask(REMIND, [claim(), remind(), claim()]);
    ran.exits(0).says("On record: set a reminder.");
    assert!(
        model.requests()[1]
            .last_text()
            .contains("That has not been done")
    );
}

#[test]
fn what_the_log_does_not_bear_out_is_never_shown() {
    for (request, reply) in [
        (REMIND, "I have set a reminder for you."),
        (REMIND, "Consider it handled!"),
        (
            REMIND,
            r#"{"name": "task_add", "arguments": {"text": "call the bank"}}"#,
        ),
        (
            "read the file ~/list.txt",
            "Please wait while I retrieve it.",
        ),
        ("what does the file ~/list.txt say?", "It says to buy eggs."),
        ("who can help with a leak?", "Please check with [EMAIL_2]."),
    ] {
        let (ran, model) = ask(request, [Turn::say(reply), Turn::say(reply)]);
        let ran = ran.exits(1).says("Nothing was changed.");
        assert!(!(ran.stdout + &ran.stderr).contains(reply), "{reply}");
        assert_eq!(model.requests().len(), 2, "{reply}");
    }
}

#[test]
fn a_part_that_cannot_be_told_is_an_error_for_the_model() {
    let add = |text: &str| Turn::call("task_add", json!({ "text": text }));
    let turns = [
        add("day [DOB_1.day]"),
        add("year [DOB_1.year]"),
        Turn::call("task_list", json!({})),
        Turn::say("It is [DOB_1.year]."),
    ];
    let (ran, model) = ask(
        "add a task with the day and year of someone born 03/04/1990",
        turns,
    );
    ran.exits(0)
        .says("It is 1990.")
        .says("On record: added a task.");
    assert!(model.requests()[1].last_text().contains("can't be told"));
    assert!(
        model.requests()[3]
            .last_text()
            .contains("year [DOB_1.year]")
    );
    model.assert_never_saw(&["1990"]);
}

#[test]
fn a_question_changes_nothing() {
    let turns = [remind(), Turn::say("I can't see one.")];
    let (ran, model) = ask("is there a task about the bank?", turns);
    assert_eq!(ran.exits(0).stdout, "I can't see one.\n");
    let told = model.requests()[1].last_text();
    assert!(told.contains("only asked a question"), "{told}");
}
