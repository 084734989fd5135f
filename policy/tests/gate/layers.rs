//! Conditions, and how the three layers combine.

use hushgate_policy::Decision::{Allow, Confirm, Deny};
use hushgate_policy::Effect;

use crate::*;

#[test]
fn a_denied_path_is_denied_however_it_is_reached() {
    let policy = policy(
        None,
        Some(&rule("deny", "effect = 'delete'\npath = '~/Clients'")),
    );
    for line in [
        "rm -r ~/clients",
        "rm /Users/sam/x/../CLIENTS/a",
        "cd Clients; rm a",
        "rm -r ~/Cl*",
        "rm $X",
        "ls | xargs rm",
        "cd $X && rm a",
    ] {
        assert_eq!(run(&policy, line).decision, Deny, "{line}");
    }
    for line in ["rm -r ~/Clients2", "cd /tmp && rm -r Clients", "rm ~/*.png"] {
        assert_eq!(run(&policy, line).decision, Confirm, "{line}");
    }
    assert_eq!(run(&policy, "ls ~/Clients").decision, Allow);
    assert_eq!(
        judge(&policy, typing("rm a\n"), terminal("$ ")).decision,
        Deny
    );
    assert_eq!(
        judge(&policy, button("Delete"), json!({ "app": "Mail" })).decision,
        Confirm
    );
}

#[test]
fn an_allow_waives_only_what_it_names() {
    let policy = policy(
        None,
        Some(&rule("allow", "effect = 'execute'\nprogram = 'make test'")),
    );
    assert_eq!(run(&policy, "make test").rules, ["allow"]);
    assert_eq!(
        run(&policy, "cd site && make test -j4 | tail").decision,
        Allow
    );
    for line in [
        "make dist",
        "./make test",
        "make test > log",
        "make test; rm a",
        "make test $(curl x)",
        "PATH=. make test",
        "sudo make test",
        "make test '",
    ] {
        assert_eq!(run(&policy, line).decision, Confirm, "{line}");
    }
}

#[test]
fn a_denied_program_is_found_inside_others() {
    let policy = policy(Some(&rule("deny", "program = 'git push'")), None);
    for line in [
        "git -c a=b push",
        "/usr/bin/GIT push",
        "sudo git push",
        "sh -c 'git push'",
        "$G push",
        "echo $(git push)",
    ] {
        assert_eq!(run(&policy, line).decision, Deny, "{line}");
    }
    assert_eq!(run(&policy, "echo git push; git status").decision, Allow);
}

#[test]
fn a_user_loosens_the_shipped_rules_only_with_the_admins_leave_and_the_admins_never() {
    let user = rule("allow", "effect = ['delete', 'overwrite']");
    let lenient = format!(
        "users_may_loosen = true\n{}",
        rule("confirm", "effect = 'overwrite'")
    );
    for (admin, line, expected) in [
        (None, "rm a", Allow),
        (Some(""), "rm a", Confirm),
        (Some(&lenient), "rm a", Allow),
        (Some(&lenient), "mv a b", Confirm),
    ] {
        assert_eq!(
            run(&policy(admin, Some(&user)), line).decision,
            expected,
            "{admin:?} {line}"
        );
    }
    assert_eq!(
        run(
            &policy(Some(&user), Some(&rule("deny", "effect = 'delete'"))),
            "rm a"
        )
        .decision,
        Deny
    );
}

#[test]
fn what_cannot_be_read_restricts_and_never_permits() {
    let allowing = policy(
        None,
        Some(&rule(
            "allow",
            "effect = 'send'\nrecipient_domain = 'example.com'",
        )),
    );
    let denying = policy(
        None,
        Some(&rule(
            "deny",
            "effect = 'send'\nunless = { recipient_domain = 'example.com' }",
        )),
    );
    for (recipients, is_inside) in [
        ("ana@example.com", true),
        ("\"Lee, Ana\" <ana@EU.example.com>; bo@example.com", true),
        ("ana@example.com, bo@example.org", false),
        ("ana@notexample.com", false),
        ("\"ana@example.com\" <x@example.org>", false),
        ("ana@example.com, Bo", false),
        ("", false),
    ] {
        let decide = |policy| judge(policy, button("Send"), mail_to(recipients)).decision;
        assert_eq!(
            [decide(&allowing), decide(&denying)],
            if is_inside {
                [Allow, Confirm]
            } else {
                [Confirm, Deny]
            },
            "{recipients}"
        );
    }

    let policy = policy(Some(&rule("deny", "host = 'hr.example'")), None);
    let in_window = |context| judge(&policy, button("Next"), context).decision;
    assert_eq!(
        in_window(json!({ "app": "Safari", "url": "https://www.HR.example./x" })),
        Deny
    );
    assert_eq!(in_window(json!({ "app": "Safari" })), Deny);
    assert_eq!(
        in_window(json!({ "app": "Safari", "url": "https://hr.example.org" })),
        Allow
    );
    assert_eq!(in_window(json!({ "app": "Notes" })), Allow);
    assert_eq!(run(&policy, "curl https://hr.example/a").decision, Deny);
}

#[test]
fn an_app_is_known_by_name_or_bundle_id() {
    let policy = policy(Some(&rule("deny", "app = ['Workday', 'com.acme.*']")), None);
    assert_eq!(
        judge(
            &policy,
            json!({ "type": "open_app", "name": "workday.app" }),
            json!({})
        )
        .decision,
        Deny
    );
    assert_eq!(
        judge(
            &policy,
            key("down"),
            json!({ "app": "Ledger", "bundle_id": "com.acme.Ledger" })
        )
        .decision,
        Deny
    );
    assert_eq!(
        judge(&policy, command("ls"), json!({ "app": "Workday" })).decision,
        Allow
    );
}

#[test]
fn a_request_is_judged_by_its_words_and_its_data() {
    let rules = rule("deny", "request = 'performance review'")
        + &rule("confirm", "on = 'request'\ndata = 'card'");
    let policy = policy(Some(&rules), None);
    let decide = |request, kinds: &[String], keeps_names| {
        policy.judge_request(request, kinds, keeps_names).decision
    };
    assert_eq!(decide("Sum up the Performance-Review", &[], false), Deny);
    assert_eq!(decide("note this", &["CARD".into()], false), Confirm);
    assert_eq!(
        decide("reply to the last mail and say I'll be late", &[], false),
        Allow
    );
    assert_eq!(decide("pay the gas bill", &[], false), Confirm);
    assert_eq!(decide("who was Ada Lovelace", &[], true), Confirm);
}

#[test]
fn an_earlier_yes_waives_only_what_it_offered_to() {
    let (shipped, strict) = (
        Policy::shipped(),
        policy(
            Some(&rule("confirm", "effect = ['delete', 'unknown']")),
            None,
        ),
    );
    let finder = json!({ "app": "Finder" });
    let dialog = |text: &str| json!({ "app": "Finder", "dialog": text });
    let emptying = judge(&shipped, button("Empty Trash"), finder.clone());
    assert!(emptying.covers_dialog && emptying.question.unwrap().contains("also covers"));
    let after = Facts {
        covered: vec![Effect::Delete],
        unknown_allowed_in: vec!["Finder".into()],
        ..facts()
    };
    let unidentified = json!({ "type": "click", "target": null });
    assert!(judge(&shipped, unidentified.clone(), finder.clone()).offers_allow_unknown);
    assert!(!judge(&strict, unidentified.clone(), finder.clone()).offers_allow_unknown);
    for (policy, action, context, expected) in [
        (
            &shipped,
            button("Empty Trash"),
            dialog("Permanently erase the items in the Trash?"),
            Allow,
        ),
        (
            &shipped,
            button("OK"),
            dialog("Erase them and sign out?"),
            Confirm,
        ),
        (&shipped, button("Empty Trash"), finder.clone(), Confirm),
        (
            &strict,
            button("Empty Trash"),
            dialog("Erase them?"),
            Confirm,
        ),
        (&shipped, unidentified.clone(), finder.clone(), Allow),
        (&shipped, unidentified.clone(), dialog("Sure?"), Confirm),
        (
            &shipped,
            unidentified.clone(),
            json!({ "app": "Mail" }),
            Confirm,
        ),
        (&strict, unidentified, finder, Confirm),
    ] {
        assert_eq!(
            judge_with(policy, action.clone(), context.clone(), &after).decision,
            expected,
            "{action} {context}"
        );
    }
}

#[test]
fn the_users_settings_only_tighten_the_admins() {
    let admin = "users_may_loosen = true\nlimits = { steps = 10, spend = 1 }\nlog.days = 400\nmodel.text_only = true\n\
        masking = { always = ['Project Lark'], patterns = [{ kind = 'staff', regex = 'E-[0-9]+' }] }";
    let user = "limits = { steps = 50, spend = 0.2 }\nlog.days = 1\nmodel.text_only = false\nmasking.never = ['lark', 'E-12', 'Ada']";
    let merged = policy(Some(admin), Some(user));
    let settings = merged.settings();
    assert_eq!(
        (
            settings.max_steps,
            settings.max_spend,
            settings.retention.days,
            settings.text_only
        ),
        (Some(10), Some(0.2), Some(400), true)
    );
    assert_eq!(settings.masking.never, ["Ada"]);
    assert_eq!(settings.masking.patterns[0].kind, "STAFF");
    assert!(
        policy(Some(""), Some(user))
            .settings()
            .masking
            .never
            .is_empty()
    );
}

#[test]
fn listed_windows_are_never_captured() {
    let (shipped, listing) = (
        Policy::shipped(),
        policy(None, Some("never_capture.hosts = ['hr.example']")),
    );
    for (context, expected) in [
        (json!({ "app": "1Password 8" }), [true, true]),
        (
            json!({ "app": "Trousseaux", "bundle_id": "com.apple.keychainaccess" }),
            [true, true],
        ),
        (
            json!({ "app": "Firefox", "url": "my.hr.example/pay" }),
            [false, true],
        ),
        // With no address, it may be showing one of the shipped password sites.
        (json!({ "app": "Firefox" }), [true, true]),
        (
            json!({ "app": "Firefox", "url": "https://example.com" }),
            [false, false],
        ),
    ] {
        let window = serde_json::from_value(context.clone()).unwrap();
        assert_eq!(
            [
                shipped.never_capture(&window),
                listing.never_capture(&window)
            ],
            expected,
            "{context}"
        );
    }
}
