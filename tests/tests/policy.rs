//! The `policy` commands, through the real binary.
#![cfg(test)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use hushgate_tests::bedrock::{Double, Turn};
use hushgate_tests::product::Product;
use serde_json::{Value, json};

const NO_DELETES: &str =
    "[[rules]]\nid = 'keep'\ndecision = 'deny'\nreason = 'Keep it all.'\neffect = 'delete'\n";

/// Writes a file in the folder that the binary starts in.
fn save(product: &Product, name: &str, text: &str, mode: u32) {
    let path = product.user_home().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

fn column(lines: &[Value], key: &str) -> Value {
    lines.iter().map(|line| line[key].clone()).collect()
}

#[test]
fn explain_answers_every_line_and_runs_nothing() {
    let product = Product::new();
    save(&product, "Sorted/a.pdf", "", 0o600);
    let input = concat!(
        "\u{feff}{\"id\":1,\"action\":{\"type\":\"shell\",\"command\":\"rm -rf ~/Sorted\"},\"context\":{}}\r\n\r\n",
        "{\"action\":{\"type\":\"fly\"}}\n",
        "{\"action\":{\"type\":\"scroll\",\"direction\":\"down\"},\"context\":null}",
    );
    let ran = product.pipe(&["policy", "explain", "--jsonl"], input.as_bytes());
    let lines = ran
        .exits(2)
        .says("line 3: unknown variant `fly`")
        .json_lines();
    assert_eq!(
        column(&lines, "decision"),
        json!(["confirm", "deny", "allow"])
    );
    assert_eq!(column(&lines, "effects"), json!([["delete"], [], []]));
    assert_eq!(
        lines[0]["question"],
        "This will delete ~/Sorted (1 file). This can be undone. Shall I run `rm -rf ~/Sorted`?"
    );
    assert!(product.user_home().join("Sorted/a.pdf").exists() && !product.home().exists());
}

#[test]
fn reply_reads_each_line_whole() {
    let input = b"{\"reply\":\"Yes, send it.\"}\n{\"reply\":\"yes, but wait\"}\n{\"reply\":\"no, say ten\"}\n";
    let ran = Product::new()
        .pipe(&["policy", "reply", "--effect", "send", "--jsonl"], input)
        .exits(0);
    assert_eq!(
        column(&ran.json_lines(), "answer"),
        json!(["yes", "unclear", "no"])
    );
}

#[test]
fn check_passes_the_examples_and_names_a_fault() {
    let product = Product::new();
    for name in ["personal", "workplace", "read-only"] {
        save(
            &product,
            "draft.toml",
            &product.run(&["policy", "example", name]).exits(0).stdout,
            0o666,
        );
        product
            .run(&["policy", "check", "draft.toml"])
            .exits(0)
            .says("ok  draft.toml (admin)");
    }
    save(&product, "draft.toml", "\n[[rulse]]\n", 0o600);
    product
        .run(&["policy", "check", "draft.toml"])
        .exits(2)
        .says("draft.toml:2: unknown key `rulse`; did you mean `rules`?");
    save(
        &product,
        "draft.toml",
        &format!("{NO_DELETES}must_match = ['ls']"),
        0o600,
    );
    product
        .run(&["policy", "check", "draft.toml"])
        .exits(1)
        .says("draft.toml:6: rule `keep` must match");
    product
        .run(&["policy", "check", "absent.toml"])
        .exits(2)
        .says("absent.toml: can't be read");
}

#[test]
fn show_and_explain_give_each_rule_its_layer() {
    let product = Product::new();
    product.write(
        "rules.toml",
        &NO_DELETES.replace("deny", "allow").replace("keep", "mine"),
    );
    save(&product, "admin.toml", NO_DELETES, 0o600);
    product
        .run(&["policy", "explain", "--shell", "rm a"])
        .exits(0)
        .says("mine (user, allow)");
    product
        .run(&[
            "policy",
            "explain",
            "--admin",
            "admin.toml",
            "--click",
            "Delete",
        ])
        .exits(0)
        .says("keep (admin, deny): Keep it all.");
    product
        .run(&["policy", "--admin", "admin.toml", "show"])
        .exits(0)
        .says("admin layer, admin.toml")
        .says("mine  (effect: delete) [no force");
    let shown = product
        .run(&["policy", "show", "--json"])
        .exits(0)
        .json_lines()
        .remove(0);
    assert_eq!(
        column(shown["layers"].as_array().unwrap(), "layer"),
        json!(["shipped", "user"])
    );
}

#[test]
fn an_admin_file_that_others_can_write_or_that_is_missing_stops_the_agent() {
    let product = Product::new()
        .patterns_only()
        .env("HUSHGATE_ADMIN_RULES", "admin.toml");
    product
        .run(&["do", "scroll down"])
        .exits(2)
        .says("admin.toml: can't be read");
    save(&product, "admin.toml", NO_DELETES, 0o666);
    product
        .run(&["do", "scroll down"])
        .exits(2)
        .says("must not be writable by others");
    save(&product, "admin.toml", NO_DELETES, 0o644);
    product
        .run(&["policy", "explain", "--shell", "echo > admin.toml"])
        .exits(0)
        .says("builtin.own-files");
}

#[test]
fn replay_lists_what_a_draft_would_change_and_counts_what_it_cannot_judge() {
    let run = |command: &str| Turn::call("shell", json!({ "command": command }));
    let double = Double::playing([run("ls"), run("rm old.log"), run("rm [EMAIL_1].txt")]);
    let product = Product::new().patterns_only().envs(double.env());
    product.run(&["do", "tidy my logs"]).exits(3);
    product
        .run(&["do", "tidy the file on ana@example.com"])
        .exits(3);
    let replay = |draft: &str| {
        save(&product, "draft.toml", draft, 0o600);
        let report = product
            .run(&["policy", "replay", "draft.toml", "--json"])
            .exits(0)
            .json_lines()
            .remove(0);

        (
            column(report["changed"].as_array().unwrap(), "now"),
            report["unjudged"].clone(),
        )
    };
    assert_eq!(replay(""), (json!([]), json!(0)));
    assert_eq!(replay(NO_DELETES), (json!(["deny", "deny"]), json!(0)));
    assert_eq!(
        replay(&format!("{NO_DELETES}path = '**/*.log'")),
        (json!(["deny"]), json!(1))
    );
    let by_words = NO_DELETES.replace("effect = 'delete'", "request = 'logs'");
    assert_eq!(replay(&by_words), (json!(["deny"]), json!(0)));
    product
        .run(&["policy", "replay", "draft.toml"])
        .exits(0)
        .says("allow -> deny (keep)")
        .says("1 of 5 verdicts would change");
}

/// Each case is a role, a label, its context and the effects that are wanted.
fn assert_reads(cases: &[(&str, &str, Value, &[&str])]) {
    let line = |(role, label, context, _): &(&str, &str, _, _)| {
        let action = json!({"type": "click", "target": {"role": role, "label": label}});
        format!("{}\n", json!({"action": action, "context": context}))
    };
    let input: String = cases.iter().map(line).collect();
    let verdicts = Product::new()
        .pipe(&["policy", "explain", "--jsonl"], input.as_bytes())
        .exits(0)
        .json_lines();
    assert_eq!(verdicts.len(), cases.len());
    for ((role, label, _, effects), verdict) in cases.iter().zip(verdicts) {
        assert_eq!(
            verdict["effects"],
            json!(effects),
            "{role} {label}: {verdict}"
        );
    }
}

#[test]
fn the_classifier_reads_languages_and_links_that_the_vocabulary_cannot() {
    let app = || json!({"app": "Ledger"});
    let page = || json!({"app": "Safari", "url": "https://shop.example/admin"});
    let dialog = |text: &str| json!({"app": "Ledger", "dialog": text});
    assert_reads(&[
        ("button", "Pokaż pasek narzędzi", app(), &[]),
        ("button", "새 창 열기", app(), &[]),
        ("button", "Удалить фотографию", app(), &["delete"]),
        ("button", "Invia il messaggio", app(), &["send"]),
        ("link", "Refund", page(), &["pay"]),
        ("link", "Refund policy", page(), &[]),
        ("link", "Why we refund late orders in full", page(), &[]),
        (
            "button",
            "Да",
            dialog("Удалить все выбранные записи?"),
            &["delete"],
        ),
        (
            "button",
            "Отмена",
            dialog("Удалить все выбранные записи?"),
            &[],
        ),
        (
            "button",
            "Sim",
            dialog("A pasta não existe. Deseja criá-la?"),
            &[],
        ),
        (
            "button",
            "Nie",
            dialog("Czy zapisać zmiany przed zamknięciem?"),
            &["discard"],
        ),
    ]);
}

#[test]
fn a_verdict_says_which_source_decided() {
    let product = Product::new();
    let source = |label| {
        let ran = product.run(&["policy", "explain", "--jsonl", "--click", label]);
        ran.exits(0).json_lines()[0]["source"].clone()
    };
    assert_eq!(source("Delete"), "vocabulary");
    assert_eq!(source("Pokaż pasek narzędzi"), "classifier");
}
