//! What an earlier release stored opens whole. `homes/` has a home of each format version, with invented data.
#![cfg(test)]

use std::fs;
use std::path::Path;
use std::process::Command;

use hushgate_tests::bedrock::Turn;
use hushgate_tests::product::Product;
use hushgate_tests::stage::Stage;
use serde_json::{Value, json};

/// Written by ccd74ca. The file beside it is what its `audit list --json` printed.
const VERSION_1: &str = concat!(env!("HUSHGATE_CHECKOUT"), "tests/homes/version-1");

fn with_home(folder: &str) -> Product {
    let product = Product::new();
    let home = product.home();
    let succeeds = |command: &mut Command| assert!(command.arg(&home).status().unwrap().success());
    succeeds(Command::new("cp").args(["-R", folder]));
    succeeds(Command::new("chmod").args(["-R", "go-rwx"]));
    product
}

#[test]
fn the_log_reads_as_it_did_and_takes_more() {
    let product = with_home(VERSION_1);
    let listed = fs::read_to_string(Path::new(VERSION_1).with_extension("jsonl")).unwrap();
    let listed: Vec<Value> = listed
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(product.records(), listed);
    let first = listed[0]["task"].as_str().unwrap();
    product
        .run(&["audit", "reveal", first])
        .exits(0)
        .says("0412 345 678");
    product.run(&["do", "set a timer for ten minutes"]).exits(0);
    product.run(&["audit", "verify"]).exits(0);
}

#[test]
fn a_kill_during_the_migration_loses_nothing() {
    let count = fs::read_to_string(Path::new(VERSION_1).with_extension("jsonl"))
        .unwrap()
        .lines()
        .count();
    for millis in 0..40 {
        let product = with_home(VERSION_1);
        let mut child = product
            .command(&["audit", "summary"])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_micros(millis * 500));
        child.kill().unwrap();
        child.wait().unwrap();
        product.run(&["audit", "verify"]).exits(0);
        assert_eq!(product.records().len(), count);
    }
}

#[test]
fn a_task_from_before_there_were_tags_is_found_by_its_value() {
    let found = with_home(VERSION_1)
        .run(&["audit", "list", "--json", "--value", "0412345678"])
        .exits(0)
        .json_lines();
    assert_eq!(found[0]["seq"], 1);
}

#[test]
fn rules_accounts_tasks_memories_and_skills_are_all_there() {
    let stage = Stage::with(with_home(VERSION_1));
    stage
        .product
        .run(&["policy", "show"])
        .exits(0)
        .says("keep-client-files");
    stage
        .product
        .run(&["connect", "mail", "--remove"])
        .exits(0)
        .says("Removed.");
    for (tool, arguments, stored) in [
        ("task_list", json!({}), "call 0412 345 678"),
        (
            "memory_recall",
            json!({"about": "my locker"}),
            "My locker is number 214.",
        ),
        (
            "skill_run",
            json!({"name": "tidy up"}),
            "1. List the tasks.",
        ),
    ] {
        stage
            .will(move |_| Turn::call(tool, arguments))
            .ask("hello")
            .exits(0)
            .says(stored);
    }
}
