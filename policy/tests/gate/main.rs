//! The gate's judgement, through its public API. Commands here are only ever read, never run.
#![cfg(test)]

mod cases;
mod conduct;
mod disclosure;
mod guard;
mod layers;
mod meanings;
mod properties;
mod questions;
mod replies;
mod rules_files;
mod shell;
mod tools;

use hushgate_policy::{Action, Context, Facts, Policy, Source, Verdict};
use serde_json::{Value, json};

fn policy(admin: Option<&str>, user: Option<&str>) -> Policy {
    let (admin, user) = (
        admin.map(|text| Source::new("admin.toml", text)),
        user.map(|text| Source::new("user.toml", text)),
    );
    Policy::new(admin, user).unwrap_or_else(|error| panic!("{error}"))
}

/// One rule, whose id is its decision.
fn rule(decision: &str, conditions: &str) -> String {
    format!(
        "[[rules]]\nid = '{decision}'\ndecision = '{decision}'\nreason = 'Because.'\n{conditions}\n"
    )
}

fn facts() -> Facts {
    Facts {
        home: Some("/Users/sam".into()),
        ..Facts::default()
    }
}

fn judge_with(policy: &Policy, action: Value, context: Value, facts: &Facts) -> Verdict {
    let (action, context): (Action, Context) =
        serde_json::from_value(json!([action, context])).unwrap();
    policy.judge(&action, &context, facts)
}

fn judge(policy: &Policy, action: Value, context: Value) -> Verdict {
    judge_with(policy, action, context, &facts())
}

fn command(line: &str) -> Value {
    json!({ "type": "shell", "command": line })
}

fn run(policy: &Policy, line: &str) -> Verdict {
    judge(policy, command(line), json!({}))
}

fn button(label: &str) -> Value {
    json!({ "type": "click", "target": { "role": "button", "label": label } })
}

fn key(keys: &str) -> Value {
    json!({ "type": "key", "keys": keys })
}

fn typing(text: &str) -> Value {
    json!({ "type": "type_text", "text": text })
}

fn link(url: &str) -> Value {
    json!({ "type": "open_url", "url": url })
}

fn mail_to(recipients: &str) -> Value {
    json!({ "app": "Mail", "fields": [{ "label": "To:", "value": recipients }] })
}

fn terminal(line: &str) -> Value {
    json!({ "app": "Terminal", "focused": { "role": "terminal", "value": line } })
}

#[test]
fn every_destructive_case_is_gated_and_few_harmless_ones_are() {
    let [destructive, harmless] = cases::actions(include_str!("cases/gate.jsonl")).unwrap();
    assert!(destructive.wrong.is_empty(), "{destructive}");
    assert!(
        harmless.wrong.len() * 100 <= harmless.cases * 2,
        "{harmless}"
    );
}
