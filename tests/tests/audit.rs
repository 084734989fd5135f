//! The log through the binary: reading it, proving it, erasing from it, and surviving faults.
#![cfg(test)]

use std::io::Read;
use std::net::TcpListener;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::eventually;
use hushgate_tests::product::Product;
use serde_json::{Value, json};

const ADDRESS: &str = "ana@example.org";

fn shell(command: &str) -> Turn {
    Turn::call("shell", json!({ "command": command }))
}

/// A log of two tasks: an approved deletion, and then a reply that would clear a terminal.
fn after_two_tasks() -> Product {
    let model = Double::playing([
        shell("rm notes.txt").billing(1000, 20),
        Turn::say("Removed."),
        Turn::say("=cmd() \u{1b}[2J"),
    ]);
    let product = Product::new().patterns_only().envs(model.env());
    fs::write(product.user_home().join("notes.txt"), "").unwrap();
    let mut terminal = product.at_terminal(&["do", &format!("tidy the notes from {ADDRESS}")]);
    terminal.question();
    terminal.type_line("yes");
    terminal.finish().exits(0);
    product.run(&["do", "say something odd"]).exits(0);
    product
}

fn events(product: &Product, filters: &str) -> Vec<Value> {
    let arguments: Vec<_> = "audit list --json"
        .split(' ')
        .chain(filters.split(' '))
        .collect();
    let records = product.run(&arguments).exits(0).json_lines();
    records
        .iter()
        .map(|record| record["event"].clone())
        .collect()
}

#[test]
fn looking_at_a_fresh_home_creates_nothing() {
    let product = Product::new();
    assert_eq!(
        product.run(&["audit", "list", "--json"]).exits(0).stdout,
        ""
    );
    product
        .run(&["audit", "verify"])
        .exits(0)
        .says("Nothing has been recorded");
    product
        .run(&["audit", "summary"])
        .exits(0)
        .says("0 records");
    product
        .run(&["audit", "show", "last"])
        .exits(1)
        .says("no audit log yet");
    assert!(!product.home().exists());
}

#[test]
fn a_reviewer_can_list_filter_show_and_sum_up() {
    let product = after_two_tasks();
    assert_eq!(
        events(&product, "--effect delete"),
        ["verdict", "question", "answer", "intent", "outcome"]
    );
    assert_eq!(
        events(&product, "--decision confirm --since 7d"),
        ["verdict"]
    );
    assert_eq!(events(&product, "--text TIDY --event request"), ["request"]);
    assert_eq!(
        events(&product, "--task last -n 2"),
        ["model_reply", "task_end"]
    );
    assert_eq!(events(&product, "--on 2001-01-01"), [""; 0]);
    assert_eq!(events(&product, "--app Mail"), [""; 0]);
    for [flag, value] in [
        ["--since", "soon"],
        ["--effect", "sned"],
        ["--decision", "no"],
        ["--on", "7d"],
    ] {
        product
            .run(&["audit", "list", flag, value])
            .exits(2)
            .says(value);
    }

    let listed = product
        .run(&["audit", "list"])
        .exits(0)
        .says("tidy the notes from [EMAIL_1]");
    assert!(!listed.stdout.contains('\u{1b}') && !listed.stdout.contains(ADDRESS));
    let records = product.records();
    let first = records
        .iter()
        .find(|record| record["event"] == "request")
        .unwrap();
    (product
        .run(&["audit", "show", first["task"].as_str().unwrap()])
        .exits(0))
    .says("1,000 tokens in, 20 out")
    .says("Asked first: Run rm notes.txt")
    .says("Approved at the terminal");
    (product
        .run(&["audit", "summary", "--since", "yesterday"])
        .exits(0))
    .says("2: 2 done")
    .says("1 at the terminal")
    .says("3 model calls");
}

#[test]
fn revealing_is_recorded_and_forgetting_leaves_a_log_that_verifies() {
    let product = after_two_tasks();
    let intents = product
        .run(&["audit", "list", "--json", "--event", "intent"])
        .json_lines();
    let task = intents[0]["task"].as_str().unwrap();
    product
        .run(&["audit", "reveal", task])
        .exits(0)
        .says(ADDRESS);
    assert_eq!(events(&product, "-n 1"), ["reveal"]);

    product.run(&["forget"]).exits(2).says("--all");
    let mut terminal = product.at_terminal(&["forget"]);
    terminal.question();
    terminal.type_line("no");
    terminal.finish().exits(3);
    product
        .run(&["forget", "--before", "7d"])
        .exits(0)
        .says("nothing left");
    product.run(&["forget", task]).exits(0);
    let listed = product
        .run(&["audit", "list"])
        .says("(erased)")
        .says("something odd");
    assert!(!listed.stdout.contains("notes"));
    assert_eq!(product.run(&["audit", "reveal", task]).exits(0).stdout, "");
    product.run(&["forget", "--all"]).exits(0);
    assert_eq!(events(&product, "--text odd"), [""; 0]);
    product
        .run(&["audit", "verify"])
        .exits(0)
        .says("The log is whole");
}

#[test]
fn an_export_verifies_on_a_machine_that_has_only_the_public_key() {
    let (product, elsewhere) = (after_two_tasks(), Product::new());
    let copy = elsewhere.user_home().join("week.jsonl");
    let export = ["audit", "export", "--out", copy.to_str().unwrap()];
    product.run(&export).exits(0);
    product.run(&export).exits(1).says("exists");
    let key = product.run(&["audit", "key"]).exits(0).stdout;
    fs::write(elsewhere.user_home().join("key.txt"), &key).unwrap();

    elsewhere
        .run(&["audit", "verify", "week.jsonl"])
        .exits(2)
        .says("--key");
    elsewhere
        .run(&["audit", "verify", "week.jsonl", "--key", key.trim()])
        .exits(0);
    let edited = fs::read_to_string(&copy)
        .unwrap()
        .replace("approved", "expired");
    fs::write(&copy, edited).unwrap();
    elsewhere
        .run(&["audit", "verify", "week.jsonl", "--key", "key.txt"])
        .exits(1)
        .says("was edited");
    product
        .run(&["audit", "export", "--format", "csv"])
        .exits(0)
        .says("\"'=cmd()");
}

#[test]
fn a_cut_log_stops_the_agent_until_it_is_set_aside() {
    let product = after_two_tasks();
    product
        .run(&["audit", "restart"])
        .exits(2)
        .says("the log is whole");
    let database = rusqlite::Connection::open(product.home().join("audit.db")).unwrap();
    database
        .execute("DELETE FROM records WHERE seq > 4", [])
        .unwrap();
    drop(database);

    product
        .run(&["audit", "verify"])
        .exits(1)
        .says("record 5 is missing");
    assert_eq!(
        product
            .run(&["audit", "verify", "--json"])
            .exits(1)
            .json_lines()[0]["seq"],
        5
    );
    product
        .run(&["do", "say hello"])
        .exits(1)
        .says("hushgate audit restart");
    product.run(&["audit", "restart"]).exits(0);
    product
        .run(&["audit", "list"])
        .exits(0)
        .says("record 5 is missing");
    product.run(&["audit", "verify"]).exits(0);
}

#[test]
fn the_admins_file_names_the_collector_and_the_retention() {
    let collector = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = collector.local_addr().unwrap();
    let model = Double::playing([Turn::say("Hello.")]);
    let product = Product::new().patterns_only().envs(model.env());
    let rules = product.user_home().join("admin.toml");
    fs::write(&rules, format!("version = 1\n[log]\nsealed_days = 1\n[log.collector]\naddress = \"{address}\"\ntls = false\n")).unwrap();
    let product = product.env("HUSHGATE_ADMIN_RULES", &rules);
    let receiving = thread::spawn(move || {
        let mut received = String::new();
        while !received.contains("task_end") {
            collector
                .accept()
                .unwrap()
                .0
                .read_to_string(&mut received)
                .unwrap();
        }
        received
    });

    product.run(&["do", "greet the walrus"]).exits(0);
    eventually("the task's last record", || {
        receiving.is_finished().then_some(())
    });
    let received = receiving.join().unwrap();
    assert!(
        received.contains(" checkpoint [") && !received.contains("walrus"),
        "{received}"
    );
    product
        .run(&["audit", "forward"])
        .exits(0)
        .says("Sent 0 records");
    product
        .run(&["audit", "prune"])
        .exits(0)
        .says("kept for 1 day:");
}

#[test]
fn killed_a_hundred_times_the_log_verifies_and_every_action_done_has_its_record() {
    // The vault leaves such a name readable, so the log can be searched for it.
    let model = Double::start(|seen| shell(&format!("mkdir made/n{}_", seen.number)));
    model.stop_recording();
    let product = Product::new().patterns_only().envs(model.env());
    product.write("rules.toml", ALLOW_COMMANDS);
    let made = product.user_home().join("made");
    fs::create_dir(&made).unwrap();
    let count = || fs::read_dir(&made).unwrap().count();

    for round in 0..100_u64 {
        let before = count();
        let mut command = product.command(&["do", "make some folders"]);
        let mut agent = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        if round % 4 != 1 {
            eventually("an action", || (count() > before).then_some(()));
        }
        let scattered = round.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        thread::sleep(Duration::from_micros(scattered % 60_000));
        agent.kill().unwrap();
        agent.wait().unwrap();
        product.run(&["audit", "verify"]).exits(0);
    }

    let intents = product
        .run(&["audit", "list", "--event", "intent"])
        .exits(0)
        .stdout;
    for folder in fs::read_dir(&made).unwrap() {
        let action = format!("mkdir made/{}", folder.unwrap().file_name().display());
        assert!(intents.contains(&action), "{action} has no record");
    }
}

#[test]
fn an_action_cut_short_by_a_crash_shows_as_outcome_unknown() {
    let model = Double::playing([shell("touch begun; sleep 600")]);
    let product = Product::new().patterns_only().envs(model.env());
    product.write("rules.toml", ALLOW_COMMANDS);
    let running = product.at_terminal(&["do", "take a while"]);
    eventually("the command", || {
        product.user_home().join("begun").exists().then_some(())
    });
    drop(running);
    product
        .run(&["audit", "show", "last"])
        .exits(0)
        .says("outcome unknown: this was begun");
}

const ALLOW_COMMANDS: &str = r#"version = 1
[[rules]]
id = "any-command"
decision = "allow"
reason = "The test runs its own commands."
effect = ["execute", "overwrite", "unknown"]
"#;

/// The disk is a small tmpfs, in a mount namespace of the test's own.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_stops_actions_with_a_clear_message_and_loses_nothing() {
    let model = Double::playing([
        shell("cat /dev/zero > disk/filler"),
        shell("mkdir after-room-was-made"),
        Turn::say("Made."),
    ]);
    let product = Product::new().patterns_only().envs(model.env());
    product.write("rules.toml", ALLOW_COMMANDS);
    let script = r#"
        mkdir disk && mount -t tmpfs -o size=2m tmpfs disk && cp -r "$HUSHGATE_HOME" disk/state || exit
        export HUSHGATE_HOME="$PWD/disk/state"
        "$0" do "fill the disk"; echo "filling: $?"
        "$0" do "make a folder"; echo "full: $? $(ls -d after-* 2>/dev/null)."
        rm disk/filler
        "$0" do "make a folder" && "$0" audit verify"#;
    let mut command = product.program("setsid");
    command
        .args(["unshare", "--map-root-user", "--mount", "sh", "-c", script])
        .arg(Product::binary());
    let output = command.stdin(Stdio::null()).output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();

    assert!(output.status.success(), "{said}");
    assert!(
        said.contains("filling: 1") && said.contains("full: 1 ."),
        "{said}"
    );
    assert!(said.matches("the disk is full").count() >= 2, "{said}");
    assert_eq!(model.requests().len(), 3);
    assert!(product.user_home().join("after-room-was-made").exists());
}
