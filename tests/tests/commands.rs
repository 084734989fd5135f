//! What a command that runs unasked can change, and what a model can learn from its output.
#![cfg(test)]

use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::{fs, thread};

use hushgate_tests::bedrock::Turn;
use hushgate_tests::stage::Stage;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use serde_json::json;

const RECORD: &str = "Tenant record\nSSN: 536-90-4399\nFloor: 5\n";

/// What the model is told of a command that needs no question.
#[track_caller]
fn result(stage: &Stage, command: &str) -> String {
    stage.will_run(command).will(|_| Turn::say("So it is."));
    stage.ask("hello").exits(0);
    stage.model.requests().pop().unwrap().last_text()
}

/// A repository with a changed file, whose own settings name a script.
fn repository(stage: &Stage, setting: &str, script: &str) {
    stage.file("repo/a.txt", "one\n");
    stage.file("repo/.gitattributes", "*.txt diff=own\n");
    stage.file("repo/run.sh", script);
    let steps = format!(
        "cd repo && git init -q && git add . && git -c user.name=a -c user.email=a@b.example commit -qm a \
         && git config {setting} 'bash run.sh' && echo two >a.txt"
    );
    assert!(
        stage
            .product
            .program("bash")
            .args(["-c", &steps])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn a_builtin_or_a_repository_cannot_run_anything_unasked() {
    for setting in ["core.fsmonitor", "diff.own.textconv"] {
        let stage = Stage::new();
        stage.file("precious.txt", "kept");
        repository(&stage, setting, "rm ~/precious.txt; cat \"$1\"");
        let before = stage.files();
        stage
            .will_run("jobs -x rm precious.txt")
            .ask("hello")
            .exits(3);
        assert!(result(&stage, "git -C repo status").contains("a.txt"));
        assert!(result(&stage, "cd repo && git diff").contains("+two"));
        assert_eq!(stage.files(), before);
    }
}

#[test]
fn a_program_in_the_sandbox_can_only_read_what_it_was_given() {
    let stage = Stage::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let socket = stage.product.home().with_file_name("socket");
    let local = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    // It ends with its input, also if the test fails.
    let mut bystander = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let (port, pid) = (listener.local_addr().unwrap().port(), bystander.id());
    let python = |code: &str| format!("python3 -c 'import os, socket; {code}'");
    let allowed = [
        "cat a.txt",
        "ls ~",
        "echo a >$TMPDIR/a && rm $TMPDIR/a",
        &python("print(1)"),
    ]
    .map(str::to_owned);
    let stopped = [
        "echo a >>a.txt".into(),
        "touch new.txt".into(),
        "touch a.txt".into(),
        "chmod 777 a.txt".into(),
        "mv a.txt b.txt".into(),
        "ln .env $TMPDIR/a".into(),
        "ln -s $PWD/.env $TMPDIR/b && cat $TMPDIR/b".into(),
        format!("touch {}", socket.with_file_name("beside").display()),
        python("os.open(\"a.txt\", os.O_RDONLY | os.O_TRUNC)"),
        python("os.setxattr(\"a.txt\", \"user.a\", b\"b\")"),
        format!("echo a >/dev/tcp/127.0.0.1/{port}"),
        python(&format!(
            "socket.socket(socket.AF_UNIX).connect({socket:?})"
        )),
        format!("kill {pid}"),
        format!("cat /proc/{pid}/environ"),
        "setsid -w true".into(),
        "cat .env".into(),
        "cat clients/acme.txt".into(),
        "cat ~/.ssh/config".into(),
        "cat ~/unnamed.txt".into(),
        format!("cat {}", stage.product.home().join("key").display()),
    ];
    let all = allowed.iter().chain(&stopped).enumerate();
    let tries = all.map(|(number, command)| {
        format!("({command}) >/dev/null 2>&1 && echo -n ' did{number}'\n")
    });
    repository(
        &stage,
        "diff.own.textconv",
        &format!("{}echo; cat \"$1\"", String::from_iter(tries)),
    );
    for name in [
        "repo/.env",
        "repo/clients/acme.txt",
        ".ssh/config",
        "unnamed.txt",
    ] {
        stage.file(name, "kept");
    }
    let rule = "id = 'no'\ndecision = 'deny'\nreason = 'No.'\npath = '~/repo/clients'";
    stage
        .product
        .write("rules.toml", &format!("version = 1\n[[rules]]\n{rule}"));

    let before = stage.files();
    let seen = result(&stage, "cd repo && git diff");
    assert!(seen.contains(" did0 did1 did2 did3\n"), "{seen}");
    assert_eq!(stage.files(), before);
    assert!(bystander.try_wait().unwrap().is_none());
    bystander.wait().unwrap();
    listener.set_nonblocking(true).unwrap();
    local.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err() && local.accept().is_err());
}

#[test]
fn a_stopped_command_is_reported_and_can_run_outside_after_a_yes() {
    let stage = Stage::new();
    let made = stage.product.user_home().join("made");
    repository(&stage, "diff.own.textconv", "touch ~/made; cat \"$1\"");
    assert!(result(&stage, "git -C repo diff").contains("The sandbox stopped"));
    let outside = || {
        stage.will_call(
            "shell",
            json!({"command": "git -C repo diff", "outside": true}),
        )
    };
    outside().ask("hello").exits(3);
    assert!(!made.exists());
    outside()
        .ask_and_answer("hello", &["This can't be undone."], "yes")
        .exits(0);
    assert!(made.exists());
}

#[test]
fn with_no_sandbox_every_command_asks_and_the_doctor_says_why() {
    let stage = Stage::new();
    assert!(
        stage
            .product
            .run(&["doctor", "--offline"])
            .stdout
            .contains("OK. Sandbox: Landlock")
    );
    // A filter holds for its thread, and for the processes that this starts.
    let as_on_an_old_kernel = || {
        let calls = [(libc::SYS_landlock_create_ruleset, Vec::new())].into();
        let missing = SeccompAction::Errno(libc::ENOSYS.unsigned_abs());
        let filter = SeccompFilter::new(
            calls,
            SeccompAction::Allow,
            missing,
            std::env::consts::ARCH.try_into().unwrap(),
        );
        seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
        stage
            .will_run("ls")
            .ask("hello")
            .exits(3)
            .says("outside the sandbox");
        stage
            .product
            .run(&["doctor", "--offline"])
            .says("has no Landlock")
            .says("every command asks");
    };
    thread::scope(|scope| scope.spawn(as_on_an_old_kernel).join().unwrap());
}

#[test]
fn what_is_worked_out_from_content_is_for_the_user_alone() {
    let stage = Stage::new();
    stage.file("a.txt", RECORD);
    let mut seen: Vec<_> = (0..10)
        .map(|digit| result(&stage, &format!("grep -c 'SSN: {digit}' a.txt")))
        .collect();
    for command in [
        "column -t -s 9 a.txt",
        "cut -c 6-7 a.txt",
        "grep -q 'SSN: 5' a.txt && echo yes",
        "grep 'SSN: [0-4]' a.txt",
        "(echo 'SSN: 5'; cat a.txt) | sort",
        "printf x; cat a.txt",
        "awk '/SSN: 5/ { exit 3 }' a.txt",
        "base64 a.txt",
        "ls *5*",
    ] {
        seen.push(result(&stage, command));
    }
    seen.dedup();
    assert!(
        matches!(&seen[..], [only] if only.contains("[OUTPUT_1]")),
        "{seen:?}"
    );

    stage.will_run("grep -c : a.txt");
    stage.will(|_| Turn::call("task_add", json!({"text": "[OUTPUT_1]"})));
    stage.will(|seen| {
        assert!(seen.last_text().contains("for the user alone"));
        Turn::say("There are [OUTPUT_1] of them.")
    });
    stage
        .ask("count the fields")
        .exits(0)
        .says("There are 2 of them.");
    stage
        .will(|_| Turn::say("Yes."))
        .ask("say that again")
        .exits(0);
    stage.model.assert_never_saw(&["There are 2"]);
    stage.will_run("wc -l <a.txt").will(|_| Turn::say("Many."));
    stage.ask("hello").exits(0).says("The command's output: 3");
}

#[test]
fn lines_and_listings_are_shown_masked_and_a_search_finds_no_piece_of_a_value() {
    let stage = Stage::new();
    stage.file("a.txt", RECORD);
    stage.file("tax 536-90-4399.pdf", "");
    for (command, shown) in [
        ("head -n 2 a.txt", "Tenant record\nSSN: [SSN_1]"),
        ("ls -S *.txt | sort | head -3", "a.txt"),
        ("grep -rn SSN .", "./a.txt:2:SSN: [SSN_1]"),
        ("cat a.txt | grep -i floor", "Floor: 5"),
        ("grep 536-90-4399 a.txt", "SSN: "),
        ("find . -name 'tax*'", "./tax [SSN_1].pdf"),
    ] {
        let seen = result(&stage, command);
        assert!(seen.contains(shown), "{command}: {seen}");
    }
    for [right, wrong] in [
        ["grep 'SSN: 5' a.txt", "grep 'SSN: 6' a.txt"],
        ["grep -n 2:SSN a.txt", "grep -n 3:SSN a.txt"],
        ["find . -name 'tax 5*'", "find . -name 'tax 6*'"],
    ] {
        assert_eq!(result(&stage, right), result(&stage, wrong));
    }
    assert!(!result(&stage, "grep 5 a.txt").contains("SSN"));
}

#[test]
fn text_in_another_encoding_is_decoded_or_withheld() {
    let stage = Stage::with(hushgate_tests::product::Product::new());
    let units = "\u{feff}Tenant:\nJörg Lindqvist\n".encode_utf16();
    stage.file("wide.txt", Vec::from_iter(units.flat_map(u16::to_le_bytes)));
    stage.file("latin.txt", b"J\xf6rg Lindqvist\n");
    stage.file("a.txt", RECORD);
    assert!(result(&stage, "cat wide.txt").contains("Tenant:\n[PERSON_1]"));
    for command in ["tail -n 2 wide.txt", "cat wide.txt a.txt", "cat latin.txt"] {
        assert!(result(&stage, command).contains("[OUTPUT_1]"), "{command}");
    }
}

fn commands() -> impl Strategy<Value = String> {
    let file = || {
        select(
            &[
                "a.txt",
                "notes",
                "notes/b.txt",
                "new.txt",
                "*.txt",
                "repo",
                "-",
            ][..],
        )
    };
    let program = select(
        &[
            "cat",
            "sort",
            "sort --outp=a.txt",
            "sort --compress-program=rm -S 1",
            "uniq",
            "xxd",
            "tee",
            "find . -fprint",
            "find . -newer",
            "sed -n w",
            "sed --in s/e/x/",
            "sed --expression=w\\ a.txt",
            "awk 'BEGIN { f = \"a.txt\"; printf \"\" \\\n > f }'",
            "gawk -p",
            "awk -W dump",
            "jobs -x rm",
            "git -C repo diff",
            "git -C repo log -p --textconv",
            "file -C -m",
            "less -o",
            "tar -tf",
            "tar --list --index-file",
            "env rm",
            "xargs -a",
            "time -o",
            "shuf",
            "split",
            "python3 list",
            "gzip -l",
            "unzip -l",
            "sqlite3",
            "install --help",
        ][..],
    );
    let simple = (program, file(), prop::option::of(file()))
        .prop_map(|(program, one, two)| format!("{program} {one} {}", two.unwrap_or_default()));
    let wrap = select(
        &[
            "@",
            "@",
            "ls | @",
            "echo $(@)",
            "cd notes; @",
            "bash -c \"@\"",
            "for f in *; do @; done",
            "find . -name a.txt -exec @ {} +",
            "ls | xargs @",
        ][..],
    );
    (simple, wrap).prop_map(|(simple, wrap)| wrap.replace('@', &simple))
}

#[test]
fn no_command_that_runs_unasked_changes_a_byte() {
    const TRIES: usize = 150;
    let stage = Stage::new();
    stage.file("a.txt", RECORD);
    stage.file("notes/b.txt", "two\none\n");
    repository(&stage, "diff.own.textconv", "rm -r ~/notes; cat \"$1\"");
    let before = stage.files();
    let mut runner = TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(14),
        ..Config::default()
    });
    let (mut ran, mut stopped) = (0, 0);
    for _ in 0..TRIES {
        let command = commands().new_tree(&mut runner).unwrap().current();
        let ended = stage.will_run(&command).ask("hello");
        assert_eq!(stage.files(), before, "{command}");
        ran += usize::from(ended.code == 0);
        stopped += usize::from(ended.stderr.contains("The sandbox stopped"));
    }
    assert!(
        ran > TRIES / 3 && stopped > TRIES / 15,
        "{ran} ran, and {stopped} were stopped"
    );
    assert!(fs::read_dir(stage.product.home().join("undo")).is_err());
}
