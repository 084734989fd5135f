//! Which commands are contained, what a model reads of them, and the list where nothing contains them.

use hushgate_policy::{Decision, Showing, ValueUse, changes_of};

use crate::*;

fn showing(line: &str, facts: &Facts) -> &'static str {
    let verdict = judge_with(&Policy::shipped(), command(line), json!({}), facts);
    match verdict.conduct.unwrap().showing {
        Showing::Text { .. } => "text",
        Showing::Found(_) => "found",
        Showing::Withheld => "withheld",
    }
}

#[test]
fn a_model_reads_only_own_lines_and_listings() {
    for (line, wanted) in [
        ("cd a && ls -l *.pdf; cat b | tail -n 3", "text"),
        ("du -sh * | sort -h | head", "text"),
        ("find . -name '*.pdf' -not -path '*/old/*'", "text"),
        ("rm a && ls", "text"),
        ("python3 a.py", "text"),
        ("ps aux | grep -i mail", "found"),
        ("find . -iname 'tax*'", "found"),
        ("grep a b | head -1", "withheld"),
        ("grep a b; ls", "withheld"),
        ("grep -v a b", "withheld"),
        ("grep -e a -e b c", "withheld"),
        ("find . ! -name 'tax 5*'", "withheld"),
        ("find . -printf %.3f", "withheld"),
        ("ls -I '*5*'", "withheld"),
        ("stat -c %.3n a", "withheld"),
        ("cd *5* && ls", "withheld"),
        ("cat < *5*", "withheld"),
        ("sort < a", "withheld"),
        ("echo -n a; cat b", "withheld"),
        ("cmp -s a b || echo no", "withheld"),
        ("ls $(head -c 1 a)", "withheld"),
        ("git log -S 536", "withheld"),
        ("rm a; wc -l b", "withheld"),
        ("sed -i -n /5/p a; cat a", "withheld"),
    ] {
        assert_eq!(showing(line, &facts()), wanted, "{line}");
    }
    let value = ValueUse {
        from_user: true,
        ..ValueUse::default()
    };
    let restored = Facts {
        values: vec![value],
        ..facts()
    };
    assert_eq!(
        ["expr substr a 1 1", "echo a''x", "cat a"].map(|line| showing(line, &restored)),
        ["withheld", "withheld", "text"]
    );
}

#[test]
fn only_a_command_with_no_effect_is_contained_and_any_other_is_judged_whole() {
    let policy = Policy::shipped();
    let looks = "awk '/a/ { print $2 }' b | xargs ls";
    assert!(run(&policy, looks).conduct.unwrap().sandbox.is_some());
    let mixed = run(&policy, &format!("rm c; {looks}"));
    assert!(
        mixed.question.unwrap().contains("run awk") && mixed.conduct.unwrap().sandbox.is_none()
    );
    for line in [
        "tool list",
        "tool --help",
        "ipconfig getiflist",
        "bash -c 'ls | wc -l'",
        "ps -u $(id -u)",
    ] {
        assert_eq!(run(&policy, line).decision, Decision::Allow, "{line}");
    }
    for line in [
        "tool",
        "tool delete list",
        "rm list",
        "sudo tool list",
        "ls | xargs rm",
        ":(){ :|:& };:",
        "find ~/.ssh | xargs cat",
    ] {
        assert_eq!(run(&policy, line).decision, Decision::Confirm, "{line}");
    }
}

#[test]
fn the_sandbox_bars_keys_our_own_files_and_what_rules_restrict() {
    let rules =
        rule("deny", "path = '~/Clients'") + &rule("confirm", "effect = 'delete'\npath = '~/Work'");
    let facts = Facts {
        protected: vec!["/state".into()],
        links: [("/Users/sam/Clients".into(), "/disk/c".into())].into(),
        ..facts()
    };
    let verdict = judge_with(
        &policy(Some(&rules), None),
        command("grep -r a ."),
        json!({}),
        &facts,
    );
    let sandbox = verdict.conduct.unwrap().sandbox.unwrap();
    for path in [
        "/Users/sam/clients/a",
        "/disk/c/a",
        "/state/key",
        "/Users/sam/a/.env",
        "/Users/sam/.ssh/config",
    ] {
        assert!(sandbox.bars(path), "{path}");
    }
    assert!(!sandbox.bars("/Users/sam/Work/a") && !sandbox.bars("/Users/sam/.ssh/id.pub"));
}

#[test]
fn where_nothing_contains_a_command_the_list_has_no_such_holes() {
    let policy = Policy::shipped();
    for line in [
        "jobs -x rm a",
        "git status",
        "git diff",
        "less '+!rm a' b",
        "tar -tf host:a",
        "mount -a",
        "history -a",
        "du --files0-from=a",
        "cargo --version",
        "column -t -s 1 a",
        "grep -c 'SSN: 5' a",
        "tool list",
    ] {
        let typed = judge(&policy, typing(&format!("{line}\n")), terminal("$ "));
        let clients = judge(
            &policy,
            json!({"type": "client_tool", "name": "bash", "arguments": {"command": line}}),
            json!({}),
        );
        assert_eq!(
            [typed.decision, clients.decision],
            [Decision::Confirm; 2],
            "{line}"
        );
    }
}

#[test]
fn a_command_can_be_undone_only_if_its_words_name_all_that_it_changes() {
    for (line, are_all) in [
        ("rm -rf a b/*", true),
        ("sort a > b", true),
        ("sed -i '' s/a/b/ c", true),
        ("sed -i.bak s/a/b/ c", false),
        ("sed -i 's/a/b/w d' c", false),
        ("cp -t a b", false),
        ("mv *", false),
        ("rm a/[ab]", false),
        ("rm $a", false),
        ("ls | xargs rm", false),
        ("shred a", false),
        ("python3 a.py > b", false),
        ("cd - && rm a", false),
    ] {
        assert_eq!(changes_of(line, "/Users/sam").are_all, are_all, "{line}");
        let question = run(&Policy::shipped(), line).question.unwrap_or_default();
        assert_ne!(question, "", "{line}");
        assert_eq!(
            question.contains("This can be undone."),
            are_all,
            "{question}"
        );
    }
}
