//! Taking actions back, each time from a new process.
#![cfg(test)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;
use std::time::Duration;

use hushgate_tests::bedrock::Turn;
use hushgate_tests::desktop::TestDesktop;
use hushgate_tests::eventually;
use hushgate_tests::product::{Product, Ran};
use hushgate_tests::services::{Dovecot, connect_calendar, connect_mail};
use hushgate_tests::stage::Stage;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

const CAN: &str = "This can be undone.";
const CANNOT: &str = "This can't be undone";

fn furnished() -> Stage {
    let stage = Stage::new();
    for name in [
        "a.txt",
        "b.txt",
        "old/a.txt",
        "old/deep/c d.txt",
        "old/.hidden",
    ] {
        stage.file(name, format!("text of {name}\n"));
    }
    let home = stage.product.user_home();
    fs::create_dir(home.join("old/empty")).unwrap();
    fs::set_permissions(home.join("old/deep"), fs::Permissions::from_mode(0o750)).unwrap();
    fs::set_permissions(home.join("b.txt"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink("../b.txt", home.join("old/link")).unwrap();
    stage
}

#[track_caller]
fn approve(stage: &Stage, command: &str, stated: &str) {
    stage.will_run(command).will(|_| Turn::say("So it is."));
    stage.ask_and_answer("hello", &[stated], "yes").exits(0);
}

fn undo(stage: &Stage) -> Ran {
    stage.product.run(&["undo"])
}

fn call(stage: &Stage, tool: &'static str, arguments: Value) -> String {
    stage
        .will(move |_| Turn::call(tool, arguments))
        .ask("hello")
        .exits(0)
        .stdout
}

#[test]
fn what_a_command_destroyed_comes_back_exactly() {
    let stage = furnished();
    let before = stage.files();
    for command in [
        "rm -r old",
        "echo new > a.txt",
        "mv a.txt b.txt",
        "mv *.txt old",
        "cp -r old/. .",
        "cp a.txt old/link",
        "sed -i s/text/word/ a.txt b.txt",
        "rm old/link",
        "find old -name '*.txt' -delete",
        "mkdir -p new/er && mv old new/er && echo a >> new/list",
        "cd old && echo new > a.txt && rm a.txt && mkdir a.txt",
        "chmod -R 700 old",
    ] {
        approve(&stage, command, CAN);
        assert_ne!(stage.files(), before, "{command}");
        let calls = stage.model.requests().len();
        stage.ask("Undo that.").exits(0);
        assert_eq!(
            (stage.files(), stage.model.requests().len()),
            (before.clone(), calls),
            "{command}"
        );
    }
    undo(&stage).exits(1).says("nothing to undo");
    let records = stage.product.records();
    assert!(
        records
            .iter()
            .any(|it| it["event"] == "intent" && it["action"] == "undo")
    );
    stage.product.run(&["audit", "verify"]).exits(0);
}

#[test]
fn tasks_are_undone_from_the_latest_back_or_by_name() {
    let stage = furnished();
    let before = stage.files();
    approve(&stage, "rm b.txt", CAN);
    let first = stage.product.records()[0]["task"]
        .as_str()
        .unwrap()
        .to_owned();
    approve(&stage, "echo one > a.txt", CAN);
    approve(&stage, "echo two > a.txt", CAN);
    stage
        .product
        .run(&["undo", &first])
        .exits(0)
        .says("Put back ~/b.txt.");
    undo(&stage).exits(0);
    assert_eq!(
        fs::read(stage.product.user_home().join("a.txt")).unwrap(),
        b"one\n"
    );
    undo(&stage).exits(0);
    assert_eq!(stage.files(), before);
}

#[test]
fn a_later_change_is_overwritten_only_after_a_yes() {
    let stage = furnished();
    approve(&stage, "echo new > a.txt; mkdir made", CAN);
    let (edited, added) = (
        stage.file("a.txt", "mine"),
        stage.file("made/mine.txt", "mine"),
    );
    undo(&stage)
        .exits(3)
        .says("lose the later changes to ~/a.txt");
    assert_eq!(fs::read(&edited).unwrap(), b"mine");
    let mut terminal = stage.product.at_terminal(&["undo"]);
    terminal.question();
    terminal.type_line("yes");
    terminal
        .finish()
        .exits(0)
        .says("I could not take back ~/made");
    assert_eq!(fs::read(edited).unwrap(), b"text of a.txt\n");
    assert!(added.exists());
}

#[test]
fn what_cannot_be_undone_says_so_before_and_after() {
    let stage = furnished();
    fs::File::create(stage.product.user_home().join("huge"))
        .unwrap()
        .set_len(2 << 30)
        .unwrap();
    approve(&stage, "rm huge", "too much to keep");
    undo(&stage)
        .exits(1)
        .says("I can't take back that I deleted something");

    // The moved files are not known, so the new folder holds their only copies.
    approve(
        &stage,
        "mkdir new && ls *.txt | xargs mv -t new; rm old/a.txt",
        CANNOT,
    );
    undo(&stage)
        .exits(0)
        .says("Put back ~/old/a.txt. I can't take back");
    assert!(stage.product.user_home().join("new/b.txt").exists());

    let (_imap, smtp) = connect_mail(&stage.product);
    stage.will_call(
        "mail_send",
        json!({"to": ["li@firm.example"], "subject": "Hi", "body": "Hi"}),
    );
    stage
        .ask_and_answer("mail li@firm.example", &[CANNOT], "yes")
        .exits(0);
    undo(&stage)
        .exits(1)
        .says("I can't take back that I sent a mail");
    assert_eq!(smtp.deliveries().len(), 1);
}

#[test]
fn copies_are_out_of_reach_and_forget_erases_them() {
    let stage = furnished();
    let kept = stage.product.home().join("undo");
    approve(&stage, "echo > a.txt", CAN);
    approve(&stage, "rm b.txt", CAN);
    assert_eq!(kept.metadata().unwrap().permissions().mode() & 0o077, 0);
    stage
        .will_run(&format!("cat {}/*/0", kept.display()))
        .ask("hello")
        .exits(3)
        .says("Denied");
    stage.product.run(&["forget", "--all"]).exits(0);
    assert_eq!(fs::read_dir(kept).unwrap().count(), 0);
    undo(&stage).exits(1).says("erased");
}

#[test]
fn each_tools_write_is_undone() {
    let stage = furnished();
    let ((imap, _smtp), calendar) = (
        connect_mail(&stage.product),
        connect_calendar(&stage.product),
    );
    let skill = json!({"name": "tidy", "description": "Tidies.", "steps": "1. Rest."});
    let event = json!({"title": "Dentist", "start": "2031-03-03T10:00"});
    let day = || json!({"from": "2031-03-03"});
    let everything = || {
        let lists = [
            ("task_list", json!({})),
            ("memory_list", json!({})),
            ("skill_list", json!({})),
            ("calendar_list", day()),
        ];
        (
            lists.map(|(tool, arguments)| call(&stage, tool, arguments)),
            imap.mails_in(Dovecot::DRAFTS),
            calendar.resources("home").len(),
        )
    };
    let made = [
        ("task_add", json!({"text": "buy milk"})),
        ("memory_remember", json!({"text": "I like tea."})),
        ("skill_save", skill),
        ("calendar_create", event),
    ];
    let empty = everything();
    let draft = (
        "mail_draft",
        json!({"to": ["li@firm.example"], "subject": "Hi", "body": "Hi"}),
    );
    for (tool, arguments) in made.iter().cloned().chain([draft]) {
        call(&stage, tool, arguments);
        assert_ne!(everything(), empty, "{tool}");
        undo(&stage).exits(0).says("Removed");
        assert_eq!(everything(), empty, "{tool}");
    }

    made.into_iter()
        .for_each(|(tool, arguments)| drop(call(&stage, tool, arguments)));
    let (full, file) = (
        everything(),
        stage.product.user_home().join("old/deep/c d.txt"),
    );
    for (tool, arguments, asks) in [
        ("task_complete", json!({"task": 2}), false),
        ("task_delete", json!({"task": 2}), true),
        ("memory_forget", json!({"memory": 2}), true),
        ("skill_delete", json!({"name": "tidy"}), true),
        (
            "calendar_change",
            json!({"event": "e1", "title": "Vet"}),
            false,
        ),
        ("calendar_delete", json!({"event": "e1"}), true),
        ("file_trash", json!({"paths": ["~/old"]}), true),
    ] {
        stage.will(move |_| Turn::calls([("calendar_list", day()), (tool, arguments)]));
        match asks {
            true => stage.ask_and_answer("hello", &[CAN], "yes").exits(0),
            false => stage.ask("hello").exits(0),
        };
        assert!(everything() != full || !file.exists(), "{tool}");
        undo(&stage).exits(0).says("Put back");
        assert!(everything() == full && file.exists(), "{tool}");
    }
    assert_eq!(
        fs::read_dir(stage.product.user_home().join(".local/share/Trash/files"))
            .unwrap()
            .count(),
        0
    );
}

#[test]
fn typing_is_taken_back_with_the_apps_own_undo() {
    let desktop = TestDesktop::start();
    desktop.open("editor.html");
    let product = Product::new().patterns_only().envs(desktop.env());
    let shows = |text: &str| {
        eventually(text, || {
            (desktop.run_script("$('code').value") == text).then_some(())
        })
    };
    product.run(&["do", "click Code editor"]).exits(0);
    product.run(&["do", "type \"see you at noon\""]).exits(0);
    shows("see you at noon");
    product
        .run(&["do", "undo that"])
        .exits(0)
        .says("The typing is undone.");
    shows("");
}

/// The kills fall ever later, from before the copies are made until after the command or the undoing has ended.
#[test]
fn a_kill_at_any_point_loses_nothing() {
    const ROUNDS: u32 = 14;
    let stage = Stage::new();
    for number in 0..300 {
        stage.file(
            &format!("old/{}/{number}.txt", number % 7),
            format!("text {number}"),
        );
    }
    let before = stage.files();
    let rule = "id = 'yes'\ndecision = 'allow'\nreason = 'Yes.'\neffect = ['delete', 'overwrite']";
    stage
        .product
        .write("rules.toml", &format!("version = 1\n[[rules]]\n{rule}"));
    // Says whether it had ended by itself.
    let kill_after = |arguments: &[&str], has_begun: &dyn Fn() -> bool, delay: Duration| {
        let mut command = stage.product.command(arguments);
        let mut child = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while !has_begun() && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        std::thread::sleep(delay);
        if child.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&child), Signal::KILL).unwrap();
        }
        child.wait().unwrap().success()
    };
    let kept = || fs::read_dir(stage.product.home().join("undo")).map_or(0, Iterator::count);
    let (old, mut half_done) = (stage.product.user_home().join("old"), 0);
    for round in 0..ROUNDS {
        let (delay, count) = (Duration::from_micros(500 << round), kept());
        stage.will_run("rm -r old/*");
        let has_ended = kill_after(&["do", "hello"], &|| kept() > count, delay);
        // Whatever was started is ended by the watcher, a moment later.
        std::thread::sleep(Duration::from_millis(200));
        if stage.files() != before {
            let left = fs::read_dir(&old).unwrap().count();
            kill_after(
                &["undo"],
                &|| fs::read_dir(&old).unwrap().count() > left,
                delay / 8,
            );
            half_done += usize::from(stage.files() != before);
            undo(&stage);
        }
        assert_eq!(stage.files(), before, "after {delay:?}");
        if has_ended {
            break;
        }
    }
    assert!(half_done > 0);
    stage.product.run(&["audit", "verify"]).exits(0);
}
