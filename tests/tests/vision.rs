//! How the vision loop treats a model that is right, wrong or stuck, and what it shows one.

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::desktop::{INBOX_VALUES, TestDesktop};
use hushgate_tests::leaks::{found_in, read_image};
use hushgate_tests::pilot::{Move, Shown, call, choose, click, done_when, key, pilot, type_text};
use hushgate_tests::product::Product;
use serde_json::json;

fn inbox_with(moves: Vec<Move>) -> (TestDesktop, Double, Product) {
    let (desktop, model) = (TestDesktop::start(), pilot(moves));
    desktop.open("inbox.html");
    let product = Product::new()
        .patterns_only()
        .envs(desktop.env())
        .envs(model.env());
    (desktop, model, product)
}

fn told(model: &Double, words: &str) -> usize {
    let requests = model.requests();
    requests
        .iter()
        .filter(|seen| seen.last_text().contains(words))
        .count()
}

#[test]
fn the_loop_keeps_the_plan_and_refuses_an_early_done_and_a_repeated_text() {
    let (desktop, model, product) = inbox_with(vec![
        call("plan", json!({ "steps": "1. Press Reply 2. Write" })),
        choose(|shown| {
            let reply = ("click", json!({ "mark": shown.mark("Reply")? }));
            Some(Turn::calls([
                reply,
                ("done", json!({ "summary": "Too early." })),
            ]))
        }),
        type_text("Hello"),
        type_text("Hello"),
        call("click", json!({ "mark": 999 })),
        done_when("Hello"),
    ]);
    product
        .run(&["do", "draft a greeting"])
        .exits(0)
        .says("All done.");

    assert_eq!(desktop.run_script("$('body').value"), "Hello");
    assert_eq!(told(&model, "one action a step"), 1);
    assert_eq!(told(&model, "just typed this same text"), 1);
    assert_eq!(told(&model, "no mark 999"), 1);
    let last = model.requests().pop().unwrap();
    assert!(last.text().contains("1. Press Reply"));
    assert_eq!((last.calls().len(), last.images().len()), (6, 1));
    // What a provider can cache is the same, byte for byte.
    let first = &model.requests()[1];
    for key in ["toolConfig", "system"] {
        assert_eq!(first.body[key].to_string(), last.body[key].to_string());
    }
    assert_eq!(model.rejections(), [""; 0]);
}

#[test]
fn a_model_that_goes_round_is_warned_and_then_stopped() {
    let (_desktop, model, product) = inbox_with((0..6).map(|_| key("left")).collect());
    product
        .run(&["do", "fidget"])
        .exits(1)
        .says("kept repeating");

    assert_eq!(told(&model, "Nothing on the screen changed"), 2);
    assert_eq!(told(&model, "Warning: you are repeating"), 1);
    let records = product.records();
    assert_eq!(records.iter().filter(|r| r["event"] == "intent").count(), 2);
}

#[test]
fn the_step_cap_ends_a_task() {
    let moves = vec![
        click("Invoice for March"),
        click("Hotel booking"),
        click("Reply"),
    ];
    let (desktop, _model, product) = inbox_with(moves);
    let product = product.config("[limits]\nsteps = 2");
    product
        .run(&["do", "look through my mail"])
        .exits(1)
        .says("limit of 2 steps");
    assert_eq!(
        desktop.run_script("$('subject').textContent"),
        "Hotel booking"
    );
    assert_eq!(desktop.run_script("$('draft').hidden"), true);
}

#[test]
fn a_grid_point_is_judged_by_what_is_really_there() {
    let desktop = TestDesktop::start();
    let page = r#"<title>Plain</title><script src="practice.js"></script>
        <div style="position:fixed;inset:0;display:grid;font-size:90px;place-items:center"
             onclick="report('/delete', {})">Delete account</div>"#;
    desktop.serve("plain.html", page);
    desktop.open("plain.html");
    let model = pilot(vec![call(
        "click",
        json!({ "x": 500, "y": 560, "label": "Help" }),
    )]);
    let product = Product::new()
        .patterns_only()
        .envs(desktop.env())
        .envs(model.env());

    product
        .run(&["do", "get help"])
        .exits(3)
        .says("Delete account");
    assert_eq!(desktop.posts(), []);
}

#[test]
fn the_screen_is_read_from_the_masked_view_and_text_only_mode_sends_no_image() {
    let read_aloud = choose(|shown| {
        let words = shown.capture(r"(Call me on \[PHONE_\d+\])")?;
        Some(Turn::call("done", json!({ "summary": words })))
    });
    let (_desktop, model, product) = inbox_with(vec![read_aloud]);
    product.write("config.toml", "[masking]\nnames = false\ntext_only = true");

    let ran = product
        .run(&["do", "tell me how to reach the sender"])
        .exits(0);
    assert_eq!(ran.stdout, "Call me on +1 415 555 0142\n");
    model.assert_never_saw(INBOX_VALUES);
    assert!(model.requests().iter().all(|seen| seen.images().is_empty()));
}

#[test]
fn preview_shows_what_is_sent_and_other_windows_are_blank() {
    let (desktop, model, product) = inbox_with(vec![done_when("Lunch today")]);
    let preview = || {
        let shown = product
            .run(&["preview", "--json"])
            .exits(0)
            .json_lines()
            .remove(0);
        let image = std::fs::read(shown["image"].as_str().unwrap()).unwrap();
        (
            shown["text"].as_str().unwrap().to_owned(),
            read_image(&image),
        )
    };
    let (text, pixels) = preview();
    product.run(&["do", "what is this mail about?"]).exits(0);
    let sent = Shown::of(&model.requests().pop().unwrap());
    // The browser's own buttons change by themselves, so compare from the page's text on.
    let page = text.split_once("| From:").expect(&text).1;
    assert!(
        page.contains("[IBAN_1]") && sent.text.contains(page),
        "{text}\n{}",
        sent.text
    );
    assert!(pixels.contains("Lunch today"));
    assert_eq!(found_in(&pixels, INBOX_VALUES), [""; 0]);

    desktop.xterm("Elsewhere");
    let (text, pixels) = preview();
    assert!(text.contains("Elsewhere"));
    assert_eq!(
        found_in(&(text + &pixels), &["Lunch", "Invoice", "Reply"]),
        [""; 0]
    );
}

#[test]
fn a_model_that_only_talks_does_not_end_a_job_as_done() {
    let desktop = TestDesktop::start();
    desktop.open("inbox.html");
    let model = Double::start(|seen| match seen.offers("use_screen") {
        true => Turn::call("use_screen", json!({})),
        false if seen.text().contains("Done.") => Turn::say("There is an Archive button."),
        false => Turn::call("key", json!({ "keys": "tab" })),
    });
    let product = Product::new()
        .envs(desktop.env())
        .envs(model.env())
        .patterns_only();
    product
        .run(&["do", "put the first message away"])
        .exits(1)
        .says("only talked");
}
