//! Reading rules files, and the errors that name what is wrong.

use crate::*;

fn error(text: &str) -> String {
    Policy::new(None, Some(Source::new("rules.toml", text)))
        .unwrap_err()
        .to_string()
}

#[test]
fn a_fault_is_refused_with_its_line_and_the_way_to_mend_it() {
    let deny = |conditions| rule("deny", conditions);
    for (text, expected) in [
        (
            "\n[[rulse]]\nid = 'a'".into(),
            "rules.toml:2: unknown key `rulse`; did you mean `rules`?",
        ),
        (
            rule("allow", "effect = 'execute'\nprogam = 'ls'"),
            "rules.toml:6: unknown key `progam`; did you mean `program`?",
        ),
        (
            deny("unless = { hots = 'a.example' }"),
            "rules.toml:5: unknown key `hots`; did you mean `host`?",
        ),
        (
            deny("effect = ['send',\n'delet']"),
            "rules.toml:6: unknown value `delet`; did you mean `delete`?",
        ),
        (
            deny("effect = 'Send'"),
            "rules.toml:5: unknown value `Send`; did you mean `send`?",
        ),
        (
            rule("block", ""),
            "rules.toml:3: unknown value `block`; use one of `allow`, `confirm`, `deny`",
        ),
        (
            deny("data = 'CRAD'"),
            "rules.toml:1: rule `deny` has the unknown kind of data `CRAD`; did you mean `CARD`?",
        ),
        (deny("app = 'Mail"), "rules.toml:5: "),
        (
            deny("app = []"),
            "rules.toml:5: an empty list matches nothing",
        ),
        (
            deny("path = 'Clients'"),
            "rules.toml:5: `Clients` is not a path that starts with",
        ),
        (
            deny("host = 'https://a.example/x'"),
            "rules.toml:5: `https://a.example/x` is not a domain",
        ),
        (
            deny("") + &deny(""),
            "rules.toml:6: rule `deny` has the id of an earlier rule",
        ),
        (
            rule("allow", "program = 'ls'"),
            "rules.toml:1: rule `allow` allows, so it must name the effects",
        ),
        (
            "[[rules]]\nid = 'a'\nreason = 'b'".into(),
            "rules.toml:1: missing key `decision`",
        ),
        (
            deny("effect = 'delete'\nmust_match = [\n'rm a',\n'ls']"),
            "rules.toml:8: rule `deny` must match this example, and does not",
        ),
        (
            deny("must_not_match = ['ls']"),
            "rules.toml:5: rule `deny` matches this example, and must not",
        ),
        (
            deny("must_match = [{ action = { type = 'click' }, context = { ap = 'Mail' } }]"),
            "rules.toml:5: rule `deny` has a faulty example: unknown key `ap`",
        ),
        (
            "[model]\nregion = 'us-east-1'".into(),
            "rules.toml:2: only the admin's file can set `model.region`",
        ),
        (
            "limits.spend = -1".into(),
            "rules.toml:1: -1 is not a sum of dollars",
        ),
        (
            "masking.patterns = [{ kind = 'A', regex = '(' }]".into(),
            "rules.toml:1: `(` is not a regular expression",
        ),
        (
            "[[tools]]\nname = 'x'".into(),
            "rules.toml:1: a tool needs `effect`",
        ),
        (
            "version = 2".into(),
            "rules.toml:1: this Hushgate reads version 1",
        ),
        (
            "#".repeat(2 << 20),
            "rules.toml: a rules file can be at most 1 MiB",
        ),
        (format!("a = {}", "[".repeat(100_000)), "rules.toml:1: "),
    ] {
        let error = error(&text);
        assert!(
            error.starts_with(expected) && error.len() < 1000,
            "{error}\nis not\n{expected}"
        );
    }
}

#[test]
fn the_hash_follows_the_rules_and_not_how_they_were_saved() {
    let text = rule("deny", "effect = 'pay'");
    let hash = |admin, user| policy(admin, user).hash().to_owned();
    let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(hash(None, Some(&text)), hash(None, Some(&from_windows)));
    assert_ne!(hash(None, Some(&text)), hash(Some(&text), None));
    assert_ne!(hash(None, Some(&text)), hash(None, None));
}

#[test]
fn the_example_files_load_and_pass_their_examples() {
    for (name, text) in hushgate_policy::EXAMPLES {
        assert!(
            policy(Some(text), None).rules().count() > Policy::shipped().rules().count(),
            "{name}"
        );
    }
}

#[test]
fn the_published_schema_is_the_current_one() {
    let published: Value =
        serde_json::from_str(include_str!("../../../rules/schema.json")).unwrap();
    assert!(
        published == hushgate_policy::json_schema(),
        "run `hushgate policy schema > rules/schema.json`"
    );
}
