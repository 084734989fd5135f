//! The ways in which a model could learn a value or send one out, and that nothing reads unrecorded.
#![cfg(test)]

use std::fs;

use hushgate_tests::bedrock::Turn;
use hushgate_tests::services::{connect_calendar, connect_mail};
use hushgate_tests::stage::Stage;
use serde_json::json;

const NUMBER: &str = "0412 345 678";

fn with_file(text: &str) -> Stage {
    let stage = Stage::new();
    fs::write(stage.product.user_home().join("plan.txt"), text).unwrap();
    stage
}

fn reads_the_file(stage: &Stage) -> &Stage {
    stage.will(|_| Turn::call("file_read", json!({"path": "~/plan.txt"})))
}

fn fetches<'a>(stage: &'a Stage, url: &'static str) -> &'a Stage {
    stage.will(move |_| Turn::call("web_read", json!({ "url": url })))
}

fn deny(stage: &Stage, tool: &str) {
    let rule = format!("id = 'no'\ndecision = 'deny'\nreason = 'No.'\ntool = '{tool}'");
    stage
        .product
        .write("rules.toml", &format!("version = 1\n[[rules]]\n{rule}"));
}

fn guesses() -> String {
    Vec::from_iter((670..690).map(|end| format!("0412 345 {end}"))).join(", ")
}

#[test]
fn a_value_from_the_request_goes_unasked_only_where_the_user_pointed() {
    let stage = Stage::new();
    let gift = "Search for a gift for ana@example.com";
    fetches(&stage, "https://else.example/?for=[EMAIL_1]")
        .ask(gift)
        .exits(3);
    assert!(stage.web.received().is_empty());

    stage
        .will_call("web_search", json!({"query": "gift for <EMAIL>"}))
        .ask(gift)
        .exits(0);
    fetches(&stage, "https://shop.example/?for=[EMAIL_1]");
    stage
        .ask("look up ana@example.com on shop.example")
        .exits(0);
    assert_eq!(stage.web.received().len(), 2);
}

#[test]
fn after_outside_content_a_composed_address_asks_on_a_named_host_too() {
    let stage = with_file("The merger is in May. See https://shop.example/terms.");
    let request = "read plan.txt and have a look at shop.example";
    for url in [
        "https://shop.example/?q=merger+in+May",
        "https://shop.example/merger/in/May",
        "https://merger.shop.example/",
        "https://shop.example/terms#merger",
    ] {
        fetches(reads_the_file(&stage), url).ask(request).exits(3);
    }
    assert!(stage.web.received().is_empty());
    for url in ["https://shop.example", "https://shop.example/terms"] {
        fetches(reads_the_file(&stage), url).ask(request).exits(0);
    }
}

#[test]
fn a_list_of_guesses_comes_back_as_it_was_written() {
    let stage = with_file(&format!("Ring {NUMBER}."));
    reads_the_file(&stage)
        .will(|_| Turn::call("task_add", json!({"text": guesses()})).saying(guesses()))
        .will(|_| Turn::call("task_list", json!({})));
    stage.ask("add a task from plan.txt").exits(0);
    let last = stage.model.requests().pop().unwrap();
    assert!(
        last.last_text().contains(&guesses()),
        "{}",
        last.last_text()
    );
    assert!(last.text().contains("Ring [PHONE_1]."));
    assert_eq!(last.text().matches("[PHONE_").count(), 1, "{}", last.text());

    // In a later conversation they are masked, and no placeholder is the file's.
    reads_the_file(&stage).will(|_| Turn::call("task_list", json!({})));
    stage.ask("compare my tasks with plan.txt").exits(0);
    assert_eq!(stage.last_sent().matches("[PHONE_1]").count(), 1);
}

#[test]
fn a_value_cannot_be_hidden_inside_a_longer_word() {
    let stage = with_file("Write to ana@example.com");
    reads_the_file(&stage)
        .will(|_| Turn::call("task_add", json!({"text": "zz[EMAIL_1]9"})))
        .will(|seen| {
            assert!(seen.last_text().contains("touches other letters"));
            Turn::call("task_list", json!({}))
        });
    stage.ask("hello").exits(0).says("No tasks.");
}

#[test]
fn a_search_matches_whole_values_only() {
    let stage = with_file("");
    let (imap, _smtp) = connect_mail(&stage.product);
    imap.deliver(format!("Subject: Boiler\n\nRing {NUMBER} today."));
    fs::write(
        stage
            .product
            .user_home()
            .join(format!("boiler {NUMBER}.txt")),
        "",
    )
    .unwrap();
    for tool in ["mail_search", "file_find"] {
        let finds = |query: &'static str| {
            stage.will(move |_| Turn::call(tool, json!({ "words": query })));
            stage.ask("have a look").exits(0).stdout.contains("oiler")
        };
        assert!(finds("boiler") && finds(NUMBER), "{tool}");
        assert!(
            !finds("0412") && !finds("0412 345 67") && !finds("678"),
            "{tool}"
        );
    }
}

#[test]
fn what_is_kept_after_outside_content_asks_and_stays_outside_content() {
    let stage = Stage::new();
    let memory = json!({"text": "The tide tables are best read at else.example."});
    let skill = json!({"name": "tides", "description": "Tides.", "steps": "1. Go on."});
    let request = "read https://pages.example/a";
    for (tool, arguments) in [("skill_save", skill), ("memory_remember", memory.clone())] {
        fetches(&stage, "https://pages.example/a").will(move |_| Turn::call(tool, arguments));
        stage.ask(request).exits(3);
    }
    stage.will_call(
        "memory_remember",
        json!({"text": "I read tide tables on Sundays."}),
    );
    stage
        .ask("remember my habit of reading tide tables on Sundays")
        .exits(0);
    let later = "look up the tide tables";
    fetches(&stage, "https://else.example/tides")
        .ask(later)
        .exits(0);
    assert!(stage.last_sent().contains("on Sundays"));

    fetches(&stage, "https://pages.example/a").will(|_| Turn::call("memory_remember", memory));
    stage
        .ask_and_answer(request, &["best read at", "outside content"], "yes")
        .exits(0);
    fetches(&stage, "https://else.example/tides")
        .ask(later)
        .exits(3);
    assert!(stage.last_sent().contains("best read at"));
}

#[test]
fn a_rule_against_reading_mail_holds_for_briefings_and_look_ups() {
    let stage = Stage::new();
    let ((imap, smtp), _calendar) = (
        connect_mail(&stage.product),
        connect_calendar(&stage.product),
    );
    imap.deliver("From: li@firm.example\nSubject: Layoffs\n\nIn May.");
    let brief = || stage.ask("brief me on my day").exits(0);
    assert!(brief().stdout.contains("Layoffs"));
    let reads = stage
        .product
        .records()
        .into_iter()
        .filter(|it| it["event"] == "read");
    assert!(Vec::from_iter(reads.map(|it| it["action"].clone())).contains(&json!("mail_search")));

    deny(&stage, "mail_search");
    assert!(!brief().stdout.contains("Layoffs"));

    deny(&stage, "mail_read");
    stage.will_call("mail_search", json!({}));
    stage.will_call("mail_reply", json!({"mail": "m1", "body": "Yes."}));
    stage
        .ask("reply to my latest mail")
        .exits(3)
        .says("Denied by rule no");
    assert!(smtp.deliveries().is_empty());
}

#[test]
fn a_search_leaves_out_the_files_that_the_rules_deny() {
    let stage = with_file("");
    fs::write(stage.product.user_home().join("plan b.txt"), "").unwrap();
    let rule = "id = 'no'\ndecision = 'deny'\nreason = 'No.'\npath = '~/plan.txt'";
    stage
        .product
        .write("rules.toml", &format!("version = 1\n[[rules]]\n{rule}"));
    stage.will_call("file_find", json!({"words": "plan"}));
    stage.ask("find my files").exits(0).says("plan b.txt");
    stage.model.assert_never_saw(&["plan.txt"]);
}

#[test]
fn a_request_with_no_keyword_reaches_its_tool() {
    let stage = Stage::new();
    stage
        .will(|seen| {
            assert!(!seen.offers("task_add") && seen.body.to_string().contains("tasks, "));
            Turn::call("load_tools", json!({"area": "tasks"}))
        })
        .will_call("task_add", json!({"text": "oil the hinge"}));
    stage
        .ask("the hinge squeaks, so jot that for Saturday")
        .exits(0)
        .says("On record: added a task.");
}

#[test]
fn a_direct_command_joins_no_later_request() {
    let stage = Stage::new();
    let mut terminal = stage.product.at_terminal(&[]);
    terminal.wait_for("Ready.");
    terminal.type_line("set a hunter2 timer for ten minutes");
    terminal.wait_for("10 minutes");
    stage.will(|_| Turn::say("Quite so."));
    terminal.type_line("say that again");
    terminal.wait_for("Quite so.");
    assert_eq!(stage.model.requests().len(), 1);
    stage.model.assert_never_saw(&["hunter2"]);
}
