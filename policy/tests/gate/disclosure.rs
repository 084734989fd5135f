//! Restored values, and addresses that the model composed.

use hushgate_policy::{Effect, ValueUse};

use crate::*;

fn discloses(action: &Value, context: &Value, facts: &Facts) -> bool {
    judge_with(&Policy::shipped(), action.clone(), context.clone(), facts)
        .effects
        .contains(&Effect::Disclose)
}

#[test]
fn a_value_is_disclosed_when_it_goes_somewhere_new_or_is_sensitive() {
    let value = |sensitive, from_user| Facts {
        values: vec![ValueUse {
            kind: "EMAIL".into(),
            sensitive,
            from_user,
            seen_in: vec!["Mail".into(), "a.example".into(), "Safari".into()],
        }],
        request: "try it on a.example".into(),
        ..facts()
    };
    let field = |app: &str, url: Option<&str>, role: &str| json!({ "app": app, "url": url, "focused": { "role": role } });
    for (action, context, is_new) in [
        (typing("x"), field("Mail", None, "text_field"), false),
        (
            typing("x"),
            field("Safari", Some("https://a.example/form"), "text_field"),
            false,
        ),
        (
            json!({ "type": "tool", "name": "mail_draft", "place": "mail" }),
            json!({}),
            false,
        ),
        (typing("x"), field("Notes", None, "text_area"), true),
        (
            typing("x"),
            field("Safari", Some("https://b.example"), "text_field"),
            true,
        ),
        (typing("x"), field("Safari", None, "text_field"), true),
        (
            typing("x"),
            field("Safari", Some("https://a.example"), "search_field"),
            true,
        ),
        (typing("x"), terminal("$ "), true),
        (link("https://a.example/?q=x"), json!({}), true),
        (command("echo x"), json!({}), true),
        (
            json!({ "type": "tool", "name": "web_search", "place": "mail", "outbound": "Tavily" }),
            json!({}),
            true,
        ),
    ] {
        assert_eq!(
            discloses(&action, &context, &value(false, false)),
            is_new,
            "{action} {context}"
        );
        assert!(
            !discloses(&action, &context, &value(false, true)),
            "{action} {context}"
        );
        assert!(
            discloses(&action, &context, &value(true, true)),
            "{action} {context}"
        );
    }
}

#[test]
fn after_reading_outside_content_only_a_named_front_page_and_shown_links_open_freely() {
    let before = Facts {
        request: "look on wikipedia and news dot example for the weather, tell a@mail.example"
            .into(),
        shown_links: vec!["https://blog.example/post?id=1".into()],
        ..facts()
    };
    let after = Facts {
        read_outside: true,
        ..before.clone()
    };
    for (url, is_composed) in [
        ("https://de.wikipedia.org/", false),
        ("https://www.news.example", false),
        ("https://de.wikipedia.org/wiki/Wetter", true),
        ("https://www.news.example/?q=rain", true),
        ("https://BLOG.example/post?id=1", false),
        ("https://blog.example/post?id=secret", true),
        ("https://weather.example/", true),
        ("https://mail.example/", true),
        ("https://wikipedia.org.evil.example/", true),
        ("https://secret.news.example/", true),
    ] {
        assert!(!discloses(&link(url), &json!({}), &before), "{url}");
        assert_eq!(
            discloses(&link(url), &json!({}), &after),
            is_composed,
            "{url}"
        );
        assert_eq!(
            discloses(&command(&format!("open '{url}'")), &json!({}), &after),
            is_composed,
            "{url}"
        );
    }
}
