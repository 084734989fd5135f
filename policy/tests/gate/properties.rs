//! What must hold for any rules and any action.

use std::sync::LazyLock;

use hushgate_policy::{Decision, Effect, Reply, read_reply};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::cases::{self, Case};
use crate::*;

static SHIPPED: LazyLock<Policy> = LazyLock::new(Policy::shipped);
static CASES: LazyLock<Vec<(&str, Case)>> =
    LazyLock::new(|| cases::read(include_str!("cases/gate.jsonl")).unwrap());

const CONDITIONS: &[&str] = &[
    "",
    "",
    "app = ['Mail', 'Safari']",
    "host = 'example'",
    "path = '~/Documents'",
    "path = '**/*.txt'",
    "tool = 'shell'",
    "tool = 'click'",
    "program = ['rm', 'git']",
    "recipient_domain = 'example.com'",
    "label = 'delete'",
    "unless = { app = 'Finder' }",
    "unless = { path = '~' }",
];

const COMMANDS: &[&str] = &[
    "ls",
    "echo 'a; b'",
    "cat a.txt",
    "rev",
    "cut -c1 a",
    "rm a.txt",
    "rm -r ~/Documents/x",
    "echo > a.txt",
    "ls 2>/dev/null",
    "git push",
    "./x",
    "cat ~/.ssh/a",
    "find x -delete",
    "sudo ls",
    "(rm a)",
    "echo $(id)",
    "cat /etc/hushgate/rules.toml",
    "xdotool key y",
    "cd .",
    "[ -f a ]",
    "! ls",
    "a=1",
];

fn rules(decisions: &'static [&'static str], most: usize) -> impl Strategy<Value = Vec<String>> {
    let effects = proptest::sample::subsequence(Effect::ALL, 1..=Effect::ALL.len());
    let one = (select(decisions), effects, select(CONDITIONS));
    let text = |(decision, effects, condition): (&str, Vec<Effect>, &str)| {
        format!(
            "decision = '{decision}'\neffect = {}\n{condition}",
            json!(effects)
        )
    };
    prop::collection::vec(one.prop_map(text), 1..=most)
}

fn any_rules() -> impl Strategy<Value = Vec<String>> {
    rules(&["allow", "allow", "confirm", "deny"], 4)
}

fn file(head: &str, rules: &[String]) -> String {
    let rules = rules
        .iter()
        .enumerate()
        .map(|(n, rule)| format!("[[rules]]\nid = 'r{n}'\nreason = 'x'\n{rule}\n"));
    format!("{head}\n{}", rules.collect::<String>())
}

fn decisions(policy: &Policy, first: usize) -> Vec<Decision> {
    let some = CASES.iter().skip(first).step_by(5);
    some.map(|(_, case)| policy.judge(&case.action, &case.context, &facts()).decision)
        .collect()
}

fn is_no_looser(after: &[Decision], before: &[Decision]) -> bool {
    after
        .iter()
        .zip(before)
        .all(|(after, before)| after >= before)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn adding_a_restriction_never_loosens(admin in any_rules(), user in any_rules(), added in rules(&["confirm", "deny"], 1), first in 0..5_usize) {
        let decide = |admin: &[String], user: &[String]| decisions(&policy(Some(&file("users_may_loosen = true", admin)), Some(&file("", user))), first);
        let before = decide(&admin, &user);
        prop_assert!(is_no_looser(&decide(&[&admin[..], &added].concat(), &user), &before));
        prop_assert!(is_no_looser(&decide(&admin, &[&added[..], &user].concat()), &before));
    }

    #[test]
    fn a_user_never_loosens_an_admin(admin in rules(&["confirm", "deny"], 3), user in any_rules(), first in 0..5_usize) {
        let user = file("", &user);
        let decide = |admin: &str, user| decisions(&policy(Some(admin), user), first);
        prop_assert!(is_no_looser(&decide(&file("", &admin), Some(&user)), &decide(&file("", &admin), None)));
        // With every shipped rule waived, what is left is the admin's own word.
        let waiver = format!("decision = 'allow'\neffect = {}", json!(Effect::ALL));
        let admins_own = decide(&file("", &[&admin[..], &[waiver]].concat()), None);
        prop_assert!(is_no_looser(&decide(&file("users_may_loosen = true", &admin), Some(&user)), &admins_own));
    }

    #[test]
    fn joined_commands_are_never_looser_than_their_strictest_part(
        user in any_rules(),
        lines in prop::collection::vec(prop::collection::vec((select(COMMANDS), select(&["; ", " && ", " || ", " | ", "\n", " & "][..])), 2..5), 20),
    ) {
        let policy = policy(None, Some(&file("", &user)));
        for parts in lines {
            let joined: String = parts.iter().flat_map(|(part, joint)| [*part, *joint]).chain(["true"]).collect();
            let strictest = parts.iter().map(|(part, _)| run(&policy, part).decision).max();
            prop_assert!(Some(run(&policy, &joined).decision) >= strictest, "{joined}");
        }
    }

    #[test]
    fn no_text_breaks_the_gate_or_reaches_a_question_as_control_characters(
        texts in prop::collection::vec("(?s)(.|[ -~]|rm |ls |\\$\\(|[\"'`{}<>|\n“”]|削除|://){0,24}", 20),
    ) {
        for text in &texts {
            let dialog = json!({ "app": text, "url": text, "dialog": text, "fields": [{ "label": "To", "value": text }] });
            for (action, context) in [(command(text), json!({})), (link(text), json!({})), (button(text), dialog.clone()), (key("return"), dialog), (typing(text), terminal(text))] {
                let verdict = judge(&SHIPPED, action, context);
                prop_assert_eq!(verdict.question.is_some(), verdict.decision == Decision::Confirm);
                prop_assert!(!verdict.question.unwrap_or_default().contains(char::is_control));
            }
            prop_assert_ne!(read_reply(&format!("yes {text} wait"), &[Effect::Send], None), Reply::Yes);
        }
    }
}
