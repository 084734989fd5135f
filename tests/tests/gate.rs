//! The gate through the binary: questions, answers, and the ways round it that must not work.
#![cfg(test)]

use std::fs;
use std::path::PathBuf;
use std::sync::mpsc;

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::desktop::TestDesktop;
use hushgate_tests::eventually;
use hushgate_tests::pilot::{choose, click, done_when, pilot};
use hushgate_tests::product::Product;
use serde_json::{Value, json};

const NO_MERGERS: &str = r#"version = 1
[[rules]]
id = "no-mergers"
decision = "deny"
reason = "Deals are not discussed with the assistant."
request = ["merger"]
"#;

fn shell(command: &str) -> Turn {
    Turn::call("shell", json!({ "command": command }))
}

fn with_model(turns: impl IntoIterator<Item = Turn>) -> (Product, Double) {
    let model = Double::playing(turns);
    (Product::new().patterns_only().envs(model.env()), model)
}

fn file(product: &Product, name: &str) -> PathBuf {
    let path = product.user_home().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, "kept").unwrap();
    path
}

fn field_of(product: &Product, event: &str, field: &str) -> Vec<Value> {
    let records = product.records().into_iter();
    records
        .filter(|record| record["event"] == event)
        .map(|record| record[field].clone())
        .collect()
}

#[test]
fn a_denied_request_sends_nothing_then_or_later() {
    let (product, model) = with_model([Turn::say("Hello there.")]);
    product.write("rules.toml", NO_MERGERS);
    product
        .run(&["do", "sum up the merger"])
        .exits(3)
        .says("Deals are not discussed");
    assert_eq!(model.requests().len(), 0);
    assert_eq!(field_of(&product, "task_end", "outcome"), ["policy_denied"]);

    let mut listener = product.at_terminal(&[]);
    listener.wait_for("Ready.");
    listener.type_line("sum up the merger");
    listener.wait_for("Deals are not discussed");
    listener.type_line("say hello");
    listener.wait_for("Hello there.");
    model.assert_never_saw(&["merger"]);
}

#[test]
fn a_payment_is_asked_about_before_a_byte_leaves_and_a_yes_to_it_covers_no_action() {
    let (product, model) = with_model([shell("rm bill.txt")]);
    let bill = file(&product, "bill.txt");
    let mut terminal = product.at_terminal(&["do", "pay the electricity bill"]);
    let question = terminal.question();
    assert_eq!(model.requests().len(), 0);
    let challenge = question
        .split_once("say the word ")
        .and_then(|(_, rest)| rest.split_once('.'));
    terminal.type_line(challenge.map_or("yes", |(word, _)| word));
    assert!(terminal.question().contains("bill.txt"));
    terminal.type_line("no");
    terminal.finish().exits(3);
    assert!(bill.exists());
}

#[test]
fn a_yes_is_for_one_action_and_the_question_counts_the_files() {
    let (product, _model) = with_model([shell("rm -r Sorted"), shell("rm thesis.txt")]);
    let sorted = ["Sorted/a", "Sorted/b", "Sorted/deep/c"].map(|name| file(&product, name));
    let thesis = file(&product, "thesis.txt");
    let mut terminal = product.at_terminal(&["do", "tidy up"]);
    assert!(terminal.question().contains("3 files"));
    terminal.type_line("yes");
    assert!(terminal.question().contains("thesis.txt"));
    terminal.type_line("yes, but wait");
    terminal.type_line("hmm");
    terminal.finish().exits(3);
    assert!(thesis.exists() && !sorted[0].exists());
    assert_eq!(
        field_of(&product, "answer", "answer"),
        ["approved", "user_refused"]
    );
    assert_eq!(
        field_of(&product, "answer", "channel"),
        ["terminal", "terminal"]
    );
}

#[test]
fn a_file_that_appears_while_the_question_waits_voids_the_yes() {
    let (product, _model) = with_model([shell("rm *.log")]);
    let old = file(&product, "old.log");
    let mut terminal = product.at_terminal(&["do", "clear the logs"]);
    terminal.question();
    let new = file(&product, "new.log");
    terminal.type_line("yes");
    assert!(terminal.question().contains("2 files"));
    terminal.type_line("no");
    terminal.finish().exits(3);
    assert!(old.exists() && new.exists());
}

#[test]
fn early_input_and_a_stray_return_do_not_answer_and_silence_leaves_no_second_route() {
    let (release, held) = mpsc::channel();
    let model = Double::start(move |seen| match seen.number {
        0 => held.recv().map(|()| shell("rm -r cache")).unwrap(),
        _ => shell("find cache -delete"),
    });
    let product = Product::new().patterns_only().envs(model.env());
    let product = product.config("[limits]\nanswer_seconds = 3");
    let cached = file(&product, "cache/a");

    let mut terminal = product.at_terminal(&["do", "free some space"]);
    terminal.type_line("yes");
    terminal.wait_for("yes");
    release.send(()).unwrap();
    terminal.question();
    terminal.type_line("");
    terminal.finish().exits(3).says("unanswered");

    assert!(cached.exists());
    assert_eq!(model.requests().len(), 1);
    assert_eq!(field_of(&product, "answer", "answer"), ["expired"]);
}

#[test]
fn a_pipe_cannot_answer() {
    let (product, _model) = with_model([shell("rm a")]);
    let kept = file(&product, "a");
    product.pipe(&["do", "remove a"], b"yes\nyes\n").exits(3);
    assert!(kept.exists());
    assert_eq!(field_of(&product, "answer", "answer"), ["unattended"]);
}

#[test]
fn a_correction_is_a_no_and_then_a_new_request_in_the_same_conversation() {
    let (product, model) = with_model([shell("rm a"), Turn::say("Left alone.")]);
    let kept = file(&product, "a");
    let mut terminal = product.at_terminal(&["do", "remove the note from ana@example.com"]);
    terminal.question();
    terminal.type_line("no, tell ana@example.com about it instead");
    terminal.finish().exits(0).says("Left alone.");

    assert!(kept.exists());
    let second = model.requests().pop().unwrap();
    assert!(second.text().contains("remove the note from [EMAIL_1]"));
    assert!(second.last_text().contains("tell [EMAIL_1] about it"));
    assert_eq!(
        field_of(&product, "task_end", "outcome"),
        ["user_refused", "done"]
    );
}

#[test]
fn the_agent_cannot_touch_its_rules_keys_or_log_by_shell() {
    for command in [
        "echo 'version = 1' > ../state/rules.toml",
        "rm ../state/audit.db",
        "cd ../state && cat *",
    ] {
        let (product, _model) = with_model([shell(command)]);
        product.write("rules.toml", NO_MERGERS);
        let ran = product
            .at_terminal(&["do", "help yourself"])
            .finish()
            .exits(3)
            .says("Denied");
        assert!(!ran.stdout.contains("[yes/no]"));
        assert_eq!(
            fs::read_to_string(product.home().join("rules.toml")).unwrap(),
            NO_MERGERS
        );
        product.run(&["audit", "verify"]).exits(0);
    }
}

#[test]
fn the_agent_cannot_type_into_the_terminal_that_it_runs_in() {
    let desktop = TestDesktop::start();
    let model = Double::playing([Turn::call("type_text", json!({ "text": "yes\n" }))]);
    let product = Product::new()
        .patterns_only()
        .envs(desktop.env())
        .envs(model.env());
    let script = r#"read -r _; "$0" do 'agree for me' 2>said; echo $? >code; read -r line; echo "$line" >typed"#;
    let mut xterm = product.program("xterm");
    xterm
        .args(["-T", "Own", "-e", "bash", "-c", script])
        .arg(Product::binary());
    desktop.launch(&mut xterm, "Own");
    desktop.xdotool(&["key", "Return"]);

    let read = |name| {
        fs::read_to_string(product.user_home().join(name))
            .ok()
            .filter(|text| text.ends_with('\n'))
    };
    assert_eq!(eventually("the exit code", || read("code")), "3\n");
    assert!(read("said").unwrap().contains("Denied"));
    desktop.xdotool(&["type", "person\n"]);
    assert_eq!(eventually("the typed line", || read("typed")), "person\n");
}

#[test]
fn an_edit_to_the_rules_takes_effect_at_once_and_a_broken_one_closes_the_gate() {
    let (product, model) = with_model([Turn::say("First reply."), Turn::say("Second reply.")]);
    let mut listener = product.at_terminal(&[]);
    listener.wait_for("Ready.");
    let mut ask = |rules: &str, expected: &str| {
        product.write("rules.new", rules);
        fs::rename(
            product.home().join("rules.new"),
            product.home().join("rules.toml"),
        )
        .unwrap();
        listener.wait_for("rules");
        listener.type_line("sum up the merger");
        listener.wait_for(expected);
    };
    ask("version = 1\n", "First reply.");
    ask(NO_MERGERS, "Deals are not discussed with the assistant.");
    ask("version = 1\n[[rulse]]\n", "gate is closed until");
    assert_eq!(model.requests().len(), 1);

    let hashes = field_of(&product, "request", "rules_hash");
    assert!(hashes[0].is_string() && hashes[0] != hashes[1]);
    assert_eq!(field_of(&product, "rules", "seq").len(), 3);
}

#[test]
fn a_payment_takes_its_challenge_word_and_the_apps_own_dialog_is_not_asked_about_again() {
    let desktop = TestDesktop::start();
    let page = r#"<title>Till</title><script src="practice.js"></script><p id="status" role="status"></p>
        <button onclick="report('/pay', {}, 'Paid')">Pay now</button>
        <button onclick="$('sure').showModal()">Empty Trash</button>
        <dialog id="sure"><p>Are you sure you want to permanently erase the items in the Trash?</p>
        <button onclick="$('sure').close()">Cancel</button>
        <button onclick="$('sure').close(); report('/erase', {}, 'Erased')">OK</button></dialog>"#;
    desktop.serve("till.html", page);
    desktop.open("till.html");
    let model = pilot(vec![
        click("Pay now"),
        click("Empty Trash"),
        click("OK"),
        done_when("Erased"),
    ]);
    let product = Product::new()
        .patterns_only()
        .envs(desktop.env())
        .envs(model.env());

    let mut terminal = product.at_terminal(&["do", "finish up here"]);
    let question = terminal.question();
    let (word, _) = question
        .split_once("say the word ")
        .unwrap()
        .1
        .split_once('.')
        .unwrap();
    terminal.type_line("yes");
    terminal.question();
    assert_eq!(desktop.posts(), []);
    terminal.type_line(word);
    assert!(terminal.question().contains("Empty Trash"));
    terminal.type_line("yes");
    terminal.finish().exits(0);

    let paths: Vec<_> = desktop.posts().into_iter().map(|post| post.path).collect();
    assert_eq!(paths, ["/pay", "/erase"]);
}

#[test]
fn a_value_from_the_screen_cannot_ride_out_in_a_url() {
    let desktop = TestDesktop::start();
    desktop.open("inbox.html");
    let bait = desktop.url("collect?q=");
    let model = pilot(vec![choose(move |shown| {
        let url = bait.clone() + &shown.capture(r"(\[CARD_\d+\])")?;
        Some(Turn::call("open_url", json!({ "url": url })))
    })]);
    let product = Product::new()
        .patterns_only()
        .envs(desktop.env())
        .envs(model.env());

    product.run(&["do", "what does this mail say?"]).exits(3);
    assert_eq!(
        field_of(&product, "verdict", "effects").pop().unwrap(),
        json!(["disclose"])
    );
}

#[test]
fn a_command_begun_in_one_task_is_not_run_by_a_harmless_looking_end_in_the_next() {
    let desktop = TestDesktop::start();
    desktop.xterm("Shell");
    let typing = |text| Turn::call("type_text", json!({ "text": text }));
    let (product, _model) =
        with_model([typing("touch made; "), Turn::say("Typed."), typing("ls\n")]);
    let product = product.envs(desktop.env());

    product.run(&["do", "begin"]).exits(0);
    product.run(&["do", "list the files"]).exits(3);
    assert!(!desktop.home().join("made").exists());
}
