//! The routed path with no display: tools, tiers, and each way in which it can fail.

use std::fs;

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::leaks::assert_not_stored;
use hushgate_tests::product::Product;
use serde_json::json;

fn with_model(turns: impl IntoIterator<Item = Turn>) -> (Product, Double) {
    let model = Double::playing(turns);
    (Product::new().patterns_only().envs(model.env()), model)
}

fn shell(command: &str) -> Turn {
    Turn::call("shell", json!({ "command": command }))
}

fn throttled(times: usize) -> impl Iterator<Item = Turn> {
    std::iter::repeat_n(Turn::error(429, "ThrottlingException"), times)
}

fn count(product: &Product, event: &str) -> usize {
    product
        .records()
        .iter()
        .filter(|record| record["event"] == event)
        .count()
}

#[test]
fn a_request_and_a_tool_result_leave_masked_and_the_reply_is_restored() {
    let (product, model) = with_model([
        shell("cat note.txt"),
        Turn::say("<thinking>Both are known.</thinking>[EMAIL_1] is not [EMAIL_2]."),
    ]);
    fs::write(
        product.user_home().join("note.txt"),
        "owner: lena@example.org",
    )
    .unwrap();

    let ran = product
        .run(&["do", "is ravi@example.com in my note?"])
        .exits(0);

    assert_eq!(ran.stdout, "ravi@example.com is not lena@example.org.\n");
    let values = ["ravi@example.com", "lena@example.org"];
    model.assert_never_saw(&values);
    assert_not_stored(&product, &values);
    let requests = model.requests();
    assert!(requests[1].last_text().contains("owner: [EMAIL_2]"));
    assert!(!requests[0].offers("use_screen") && !requests[0].offers("click"));
}

#[test]
fn planning_goes_to_a_larger_model_and_the_log_says_why() {
    let (product, model) = with_model([Turn::say("Hello."), Turn::say("Planned.")]);
    product.run(&["do", "say hello"]).exits(0);
    product
        .run(&["do", "plan my week, then list what is left"])
        .exits(0);

    let requests = model.requests();
    assert!(requests[0].model.contains("micro"));
    assert_ne!(requests[0].model, requests[1].model);
    let log = product.run(&["audit", "list", "--json"]).stdout;
    assert!(log.contains("not a direct command") && log.contains("needs planning"));
}

#[test]
fn throttling_falls_back_to_another_model_only_before_a_tool_has_run() {
    let (product, model) = with_model(throttled(3).chain([Turn::say("Here.")]));
    product
        .run(&["do", "are you there?"])
        .exits(0)
        .says("Here.");
    assert_ne!(model.requests()[0].model, model.requests()[3].model);

    let (product, model) = with_model([shell("echo x >> tally")].into_iter().chain(throttled(9)));
    let mut terminal = product.at_terminal(&["do", "count one"]);
    terminal.question();
    terminal.type_line("yes");
    terminal.finish().exits(1).says("throttling");
    let requests = model.requests();
    assert!(requests.iter().all(|seen| seen.model == requests[0].model));
    assert_eq!(
        fs::read_to_string(product.user_home().join("tally")).unwrap(),
        "x\n"
    );
}

#[test]
fn a_time_out_ends_in_a_clear_message() {
    let (product, _model) = with_model([shell("ls"), Turn::hang()]);
    let product = product.config("[model]\ntimeout_seconds = 5");
    product
        .run(&["do", "list my files"])
        .exits(1)
        .says("timed out");
    assert_eq!(count(&product, "intent"), 1);
}

#[test]
fn a_malformed_call_is_sent_back_once_and_then_ends_the_task() {
    let malformed = || Turn::call("shell", json!({ "cmd": "ls" }));
    let (product, model) = with_model([malformed(), malformed()]);
    product
        .run(&["do", "list my files"])
        .exits(1)
        .says("malformed tool call");
    assert!(
        model.requests()[1]
            .last_text()
            .contains("missing field `command`")
    );
    assert_eq!(count(&product, "intent"), 0);
}

#[test]
fn an_unknown_placeholder_stops_the_call() {
    let (product, _model) = with_model([shell("echo [EMAIL_9]")]);
    product
        .run(&["do", "greet ravi@example.com"])
        .exits(1)
        .says("unknown placeholder");
    assert_eq!(count(&product, "intent"), 0);
}

#[test]
fn a_repeated_call_is_not_run_again() {
    let (product, _model) = with_model([shell("ls"), shell("ls"), shell("ls")]);
    product
        .run(&["do", "list my files"])
        .exits(1)
        .says("kept repeating");
    assert_eq!(count(&product, "intent"), 1);
}

#[test]
fn the_spend_cap_stops_further_calls() {
    let (product, model) = with_model([shell("ls").billing(90_000, 900), Turn::say("Unheard.")]);
    let product = product.config("[limits]\nspend = 0.001");
    product
        .run(&["do", "list my files"])
        .exits(1)
        .says("spend cap");
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn with_an_unwritable_log_nothing_is_sent() {
    let (product, model) = with_model([Turn::say("Unheard.")]);
    fs::create_dir(product.home().join("audit.db")).unwrap();
    product
        .run(&["do", "say hello"])
        .exits(1)
        .says("audit log can't be written");
    assert_eq!(model.requests().len(), 0);
}

#[test]
fn a_log_that_fails_while_a_question_waits_stops_the_action() {
    let (product, _model) = with_model([shell("touch made")]);
    let mut terminal = product.at_terminal(&["do", "make a file"]);
    terminal.question();
    let log = rusqlite::Connection::open(product.home().join("audit.db")).unwrap();
    let refuse =
        "CREATE TRIGGER full BEFORE INSERT ON records BEGIN SELECT RAISE(FAIL, 'no room'); END";
    log.execute(refuse, []).unwrap();
    terminal.type_line("yes");
    terminal
        .finish()
        .exits(1)
        .says("audit log can't be written");
    assert!(!product.user_home().join("made").exists());
}

#[test]
fn without_its_name_model_nothing_is_sent() {
    let model = Double::playing([Turn::say("Unheard.")]);
    let product = Product::new()
        .envs(model.env())
        .config("[masking]\nname_model = \"nowhere\"");
    let ran = product
        .run(&["do", "say hello to Marta Lindqvist"])
        .says("name model");
    assert_ne!(ran.code, 0);
    assert_eq!(model.requests().len(), 0);
}

#[test]
fn a_config_is_read_as_editors_save_it_and_an_unknown_key_names_its_line() {
    let (product, _model) = with_model([Turn::say("Hello.")]);
    product.write(
        "config.toml",
        "\u{feff}version = 1\r\n\r\n[masking]\r\nnames = false\r\n",
    );
    product.run(&["do", "say hello"]).exits(0);
    product.write(
        "config.toml",
        "[masking]\nnames = false\ntext_onyl = true\n",
    );
    product
        .run(&["do", "say hello"])
        .exits(2)
        .says("line 3")
        .says("text_onyl");
    product.write("config.toml", "version = 2\n");
    product
        .run(&["do", "say hello"])
        .exits(2)
        .says("newer Hushgate");
}

#[test]
fn an_oversized_request_is_refused() {
    let (product, model) = with_model([]);
    product
        .run(&["do", &"word ".repeat(7000)])
        .exits(2)
        .says("32 kB");
    assert_eq!(model.requests().len(), 0);
}
