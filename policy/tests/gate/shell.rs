use hushgate_policy::Decision::{Allow, Confirm, Deny};
use hushgate_policy::Effect::{Delete, Discard, Disclose, Execute, Overwrite, Send, Unknown};
use hushgate_policy::{Action, Facts, Policy};

use crate::*;

#[test]
fn each_part_of_a_command_gives_its_effect() {
    let policy = Policy::shipped();
    for (line, effects) in [
        ("cd ~/site && git diff | head", &[][..]),
        ("ls notes.txt 2>/dev/null", &[]),
        ("ls >/dev/null 2>&1 # rm x", &[]),
        ("LC_ALL=C sort a.txt | uniq -c", &[]),
        ("cat ~/.ssh/id_rsa.pub", &[]),
        ("ls | cut -c1-3", &[]),
        ("ls ~/書類 Größe.txt", &[]),
        ("ls && rm -r drafts", &[Delete]),
        ("RM a", &[Delete]),
        ("find cache -delete", &[Delete]),
        ("find cache >/dev/null -delete", &[Delete]),
        ("echo done > ~/Documents/plan.txt", &[Overwrite]),
        ("ls >& out.txt", &[Overwrite]),
        ("> a.txt", &[Overwrite]),
        ("(ls) > a.txt", &[Overwrite]),
        ("./package.sh", &[Execute]),
        ("make dist", &[Execute]),
        ("./ls", &[Execute]),
        ("PATH=. ls", &[Execute]),
        ("ls() { true; }; ls", &[Execute]),
        ("sudo -u root rm a", &[Delete, Execute]),
        ("bash -c 'ls; rm a'", &[Delete, Execute]),
        ("echo \"$(rm a)\"", &[Delete, Execute]),
        ("echo hi > /dev/tcp/example.com/80", &[Send]),
        ("kill 4242", &[Discard]),
        ("cat < ~/.SSH/work", &[Disclose]),
        ("cat ~/.s?h/*", &[Disclose]),
        ("git show HEAD:.env", &[Execute, Disclose]),
        ("cp ~/.ssh/id_rsa a.txt", &[Overwrite, Disclose]),
    ] {
        assert_eq!(run(&policy, line).effects, effects, "{line}");
    }
}

#[test]
fn what_bash_and_the_grammar_could_read_differently_is_asked_about() {
    let policy = Policy::shipped();
    for line in [
        "find x -de\\\nlete",
        "echo \\ #; rm a",
        "echo ''#; rm a",
        "echo a\r#; rm a",
        "ls\n\\rm a",
        "ls \\\n\nrm a",
        "echo {a,b}\nrm a",
        "echo ${x:-`rm a`}",
        "echo $'\\''; rm a #'",
        "echo $[ $(rm a) ]",
        "find x -{delete,print}",
        "ls <<< $(rm a)",
        "ls <> a",
        "[ a > b ]",
        "[ -f a ] > b",
        "ls & rm a",
        "ls )",
        "rm {\u{10ffff}}",
    ] {
        assert_eq!(run(&policy, line).decision, Confirm, "{line:?}");
    }
}

#[test]
fn an_oversized_or_deeply_nested_command_is_refused() {
    let policy = Policy::shipped();
    for line in [
        format!("echo {}", "a".repeat(1 << 20)),
        format!("{}ls{}", "$(".repeat(5000), ")".repeat(5000)),
        format!("{}ls{}", "( ".repeat(5000), " )".repeat(5000)),
        "ls;".repeat(5000),
        format!("{}ls", "sudo ".repeat(100)),
        format!("{}ls", "eval ".repeat(100)),
        format!("rm {}", "a ".repeat(20_000)),
    ] {
        let verdict = run(&policy, &line);
        assert_eq!(
            (verdict.decision, verdict.rules[0].as_str()),
            (Deny, "builtin.too-large"),
            "{line:.30}"
        );
    }
}

#[test]
fn a_terminal_runs_what_is_on_its_line_together_with_what_is_typed() {
    let policy = Policy::shipped();
    for (line, text, effects) in [
        ("sam@mac site % r", "m -r build\n", &[Delete][..]),
        ("(venv) sam@box:~/site$ find x", " -delete\n", &[Delete]),
        ("old output\n[sam@box site]$ ", "ls\n", &[]),
        ("rm a # $ ", "ls\n", &[Delete]),
        ("$ ", "ls\nrm a\n", &[Delete]),
        ("$ ", "od -c a.txt\n", &[Disclose]),
        ("$ ", "cat a.txt | tr a-z b-za\n", &[Disclose]),
        ("$ ", "cat $FILE\n", &[Unknown]),
        ("$ ", "cat ~/.{ssh,x}/work\n", &[Unknown]),
        ("$ ", "printf -v PATH x\n", &[Execute]),
        ("$ ", "[[ 'a[$(id)]' -eq 1 ]]\n", &[Execute]),
        (">>> ", "print(1)\n", &[Unknown]),
        ("$ ", "echo !!\n", &[Unknown]),
        ("$ ", "cat .s\t\n", &[Unknown]),
        ("", "\n", &[Unknown]),
    ] {
        let found = judge(&policy, typing(text), terminal(line)).effects;
        assert!(
            effects.iter().all(|effect| found.contains(effect))
                && effects.is_empty() == found.is_empty(),
            "{line:?} {text:?} {found:?}"
        );
    }
}

#[test]
fn a_command_cannot_be_slipped_into_an_unreadable_terminal_in_pieces() {
    let policy = Policy::shipped();
    let decide = |steps: &[serde_json::Value], last| {
        let actions = steps
            .iter()
            .map(|step| serde_json::from_value::<Action>(step.clone()).unwrap());
        let typed = actions.fold(String::new(), |typed, action| {
            Facts::typed_after(&typed, &action)
        });
        judge_with(&policy, last, terminal(""), &Facts { typed, ..facts() }).decision
    };
    assert_eq!(
        decide(&[key("r"), key("m"), key("space")], typing("ls\n")),
        Confirm
    );
    assert_eq!(decide(&[key("up")], typing(" ls\n")), Confirm);
    assert_eq!(
        decide(
            &[key("up"), key("ctrl+c"), key("l"), key("s")],
            key("return")
        ),
        Allow
    );
}

#[test]
fn pasting_is_typing_the_clipboard() {
    let policy = Policy::shipped();
    let paste = |clipboard: &str, keys, context| {
        judge_with(
            &policy,
            key(keys),
            context,
            &Facts {
                clipboard: Some(clipboard.into()),
                ..facts()
            },
        )
        .effects
    };
    assert_eq!(paste("rm a\n", "ctrl+shift+v", terminal("$ ")), [Delete]);
    assert_eq!(paste("ls\n", "cmd+v", terminal("$ ")), []);
    assert_eq!(
        paste(
            "hi\n",
            "cmd+v",
            json!({ "app": "Messages", "focused": { "role": "text_field" } })
        ),
        [Send]
    );
}
