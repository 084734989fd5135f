//! The assistant's own tools, and those of the API's clients.

use hushgate_policy::Decision::{Allow, Confirm, Deny};
use hushgate_policy::Effect::{Delete, Disclose, Overwrite, Send, Unknown};
use hushgate_policy::Field;

use crate::*;

fn call(policy: &Policy, name: &str, arguments: Value) -> Verdict {
    judge(
        policy,
        json!({ "type": "client_tool", "name": name, "arguments": arguments }),
        json!({}),
    )
}

#[test]
fn a_send_is_held_with_its_recipient_and_body_and_a_draft_is_not() {
    let policy = Policy::shipped();
    let mail = |effects: Value| {
        let details = json!([{ "label": "Body", "value": "See you\nat ten" }]);
        judge(
            &policy,
            json!({ "type": "tool", "name": "mail", "summary": "send a mail", "effects": effects, "recipients": ["noor@example.com"], "details": details }),
            json!({}),
        )
    };
    assert_eq!(mail(json!([])).decision, Allow);
    let held = mail(json!(["send"]));
    assert_eq!(
        held.question.unwrap(),
        "This will send this to noor@example.com. This can't be undone. Shall I send a mail?"
    );
    assert_eq!(held.details, [Field::new("Body", "See you\nat ten")]);
}

#[test]
fn common_client_tools_are_mapped() {
    let policy = Policy::shipped();
    for (name, arguments, effects) in [
        ("Bash", json!({ "command": "ls -l" }), &[][..]),
        ("run_command", json!({ "cmd": "rm -r build" }), &[Delete]),
        (
            "shell",
            json!({ "command": ["bash", "-lc", "ls; rm a"] }),
            &[Delete],
        ),
        ("shell", json!({ "command": ["echo", "a; rm b"] }), &[]),
        ("shell", json!({ "command": ["ls", 7] }), &[Unknown]),
        ("bash", json!({ "line": "ls" }), &[Unknown]),
        ("read_file", json!({ "path": "src/main.rs" }), &[]),
        (
            "read_file",
            json!({ "path": "~/.aws/credentials" }),
            &[Disclose],
        ),
        (
            "mcp__files__write_file",
            json!({ "path": "a", "content": "b" }),
            &[Overwrite],
        ),
        (
            "str_replace_editor",
            json!({ "command": "view", "path": "a" }),
            &[],
        ),
        (
            "str_replace_editor",
            json!({ "command": "create", "path": "a" }),
            &[Overwrite],
        ),
        (
            "send_email",
            json!({ "to": ["a@example.com"], "confirmed": true }),
            &[Send],
        ),
        ("launch", json!({}), &[Unknown]),
    ] {
        assert_eq!(
            call(&policy, name, arguments.clone()).effects,
            effects,
            "{name} {arguments}"
        );
    }
}

#[test]
fn a_users_mapping_loosens_no_more_than_a_users_allow() {
    let user = "[[tools]]\nname = ['get_*', 'bash']\nharmless = true";
    let strict = format!(
        "users_may_loosen = true\n{}",
        rule("deny", "effect = 'unknown'")
    );
    for (admin, expected) in [
        (None, Allow),
        (Some(""), Confirm),
        (Some(strict.as_str()), Deny),
        (Some(user), Allow),
    ] {
        let policy = policy(admin, Some(user));
        assert_eq!(
            call(&policy, "get_weather", json!({})).decision,
            expected,
            "{admin:?}"
        );
        assert_eq!(
            call(&policy, "bash", json!({ "command": "rm a" })).decision,
            Confirm
        );
    }
}
