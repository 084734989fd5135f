//! A reviewer's questions, at the command line and in the browser.

use std::collections::BTreeSet;
use std::fs;

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::product::Product;
use serde_json::Value;

use crate::browser::Browser;
use crate::pages::open_console;
use crate::{listening, precious_file, shell, with_model};

/// A denial, a denied request, a refusal, an unanswered question, an approved delete and a plain answer.
fn after_a_week() -> (Double, Product) {
    let model = Double::start(|seen| {
        match seen
            .text()
            .rsplit_once("kindly run ")
            .filter(|_| seen.calls().is_empty())
        {
            Some((_, command)) => shell(command.lines().next().unwrap()),
            None => Turn::say("Very well."),
        }
    });
    let product = with_model(&model);
    product.write("rules.toml", "[[rules]]\nid = 'keep'\ndecision = 'deny'\npath = '~/ledger'\nreason = 'It is kept.'\n[[rules]]\nid = 'quiet'\ndecision = 'deny'\nrequest = 'merger'\nreason = 'It is secret.'");
    precious_file(&product, "notes");
    for request in [
        "kindly run rm ledger",
        "tell me of the merger",
        "kindly run rm notes",
    ] {
        product.run(&["do", request]).exits(3);
    }
    for answer in ["no", "yes"] {
        let mut terminal = product.at_terminal(&["do", "kindly run rm notes"]);
        terminal.question();
        terminal.type_line(answer);
        terminal.finish();
    }
    product
        .run(&["do", "who has the number +44 20 7946 0958"])
        .exits(0);
    (model, product)
}

fn tasks(product: &Product, filter: &[&str]) -> BTreeSet<String> {
    let records = product
        .run(&[&["audit", "list", "--json"], filter].concat())
        .exits(0)
        .json_lines();
    records
        .iter()
        .map(|it| it["task"].as_str().unwrap().to_owned())
        .collect()
}

/// The tasks that a part of the page links to.
fn linked(browser: &mut Browser, part: &str) -> BTreeSet<String> {
    serde_json::from_value(browser.eval(&format!("[...document.querySelectorAll('{part} tbody a')].map(it => new URL(it.href).searchParams.get('id'))"))).unwrap()
}

fn fetch(browser: &mut Browser, address: &str) -> String {
    browser
        .eval(&format!("fetch('{address}').then(it => it.text())"))
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn each_filter_and_export_gives_the_tasks_that_the_command_line_does() {
    let (_model, product) = after_a_week();
    let _listener = listening(&product);
    let mut browser = open_console(&product);
    for (name, value, count) in [
        ("decision", "deny", 2),
        ("effect", "delete", 4),
        ("answer", "user_refused", 1),
        ("answer", "unattended", 1),
        ("rule", "keep", 1),
        ("text", "MERGER", 1),
        ("since", "today", 7),
    ] {
        let (flag, query) = (format!("--{name}"), format!("{name}={value}"));
        let listed = tasks(&product, &[&flag, value]);
        browser.eval(&format!("location = 'review?{query}'"));
        browser.wait_until(&format!("location.search == '?{query}'"));
        assert_eq!(
            (linked(&mut browser, "#found"), listed.len()),
            (listed, count),
            "{query}"
        );
        let exported = product
            .run(&["audit", "export", "--format", "csv", &flag, value])
            .exits(0)
            .stdout;
        assert_eq!(
            fetch(&mut browser, &format!("export?format=csv&{query}"))
                .trim_start_matches('\u{feff}'),
            exported.trim_start_matches('\u{feff}')
        );
    }

    browser.fill("value", "020-7946-0958");
    browser.enter();
    browser.wait_for_text("It was masked in 1 task");
    assert_eq!(product.records().last().unwrap()["event"], "search");
    assert_eq!(
        linked(&mut browser, "#by-value"),
        tasks(&product, &["--value", "(020) 7946 0958"])
    );
    browser.inspect("by-value");

    browser.choose("Week");
    for heading in [
        "Denials: 2",
        "Refusals and unanswered questions: 2",
        "Disclosures: 2",
    ] {
        browser.wait_for_text(heading);
    }
    browser.inspect("week");
    assert!(fetch(&mut browser, "report").contains("It is kept."));
    product
        .run(&["audit", "report"])
        .exits(0)
        .says("Denials: 2")
        .says("The log is whole");
    assert_eq!(browser.complaints, [""; 0]);
}

#[test]
fn an_open_page_follows_an_edit_of_the_rules_or_the_log_and_a_restart() {
    let (_model, product) = after_a_week();
    let listener = listening(&product);
    let mut browser = open_console(&product);
    browser.choose("Rules");
    browser.wait_for_text("It is kept.");
    product.write("rules.toml", "[[rulse]]");
    browser.wait_for_text("No rules are in force");
    assert!(!browser.text().contains("It is kept."));
    browser.inspect("rules-broken");
    product.write("rules.toml", "");
    browser.wait_for_text("You have no rules of your own");

    browser.choose("Review");
    browser.wait_for_text("Log verified");
    let database = rusqlite::Connection::open(product.home().join("audit.db")).unwrap();
    database
        .execute(
            "UPDATE records SET body = replace(body, 'deny', 'allow')",
            [],
        )
        .unwrap();
    browser.wait_for_text("was edited");
    drop(listener);
    browser.wait_for_text("Run hushgate console in a terminal");
    browser.inspect("gone");
}

#[test]
fn an_office_is_verified_and_filtered_across_its_machines() {
    let (machines, reviewer) = (
        [after_a_week().1, after_a_week().1],
        Product::new().patterns_only(),
    );
    let folder = reviewer.user_home().join("office");
    fs::create_dir(&folder).unwrap();
    for (name, machine) in ["ana", "ben"].into_iter().zip(&machines) {
        machine
            .run(&[
                "audit",
                "export",
                "--out",
                &format!("{}/{name}.jsonl", folder.display()),
            ])
            .exits(0);
        fs::write(
            folder.join(format!("{name}.key")),
            machine.run(&["audit", "key"]).stdout,
        )
        .unwrap();
    }
    let first = machines[0].records().swap_remove(0);
    let [user, device] = ["user", "device"].map(|key| first[key].as_str().unwrap());
    reviewer
        .run(&["audit", "verify", "office"])
        .exits(0)
        .says(&format!("{user} on {device}"));
    let denials = tasks(
        &reviewer,
        &["--from", "office", "--decision", "deny", "--device", device],
    );
    assert_eq!(
        denials,
        machines
            .iter()
            .flat_map(|it| tasks(it, &["--decision", "deny"]))
            .collect()
    );
    assert_eq!(
        tasks(&reviewer, &["--from", "office", "--user", "another"]).len(),
        0
    );

    let mut console = reviewer.at_terminal(&["console", "--link", "--from", "office"]);
    console.wait_for("http://");
    let mut browser = Browser::start();
    browser.go(&format!("http://{}", console.wait_for("\n").trim()));
    browser.wait_for_text("Office");
    browser.choose("Office");
    browser.wait_for_text("Verified");
    browser.fill("rule", "keep");
    browser.enter();
    browser.wait_until("location.search.includes('keep')");
    assert_eq!(linked(&mut browser, "#found").len(), 2);

    fs::write(folder.join("cleo.jsonl"), "").unwrap();
    reviewer
        .run(&["audit", "verify", "office"])
        .exits(1)
        .says("cleo.jsonl holds no record");
    let export = folder.join("ben.jsonl");
    fs::write(
        &export,
        fs::read_to_string(&export)
            .unwrap()
            .replace(r#""deny""#, r#""allow""#),
    )
    .unwrap();
    fs::remove_file(folder.join("ana.jsonl")).unwrap();
    let verified: Value = reviewer
        .run(&["audit", "verify", "office", "--json"])
        .exits(1)
        .says("ana.key")
        .json_lines()
        .remove(0);
    assert_eq!(verified["machines"][0]["state"], "broken");
    browser.choose("Office");
    browser.wait_for_text("Broken");
    browser.wait_for_text("Silent");
    browser.inspect("office");
    assert_eq!(browser.complaints, [""; 0]);
}
