//! The rules in force, by layer.

use std::sync::Arc;

use crate::review::words;
use axum::extract::State;
use hushgate_policy::{Layer, Policy, Rule};
use maud::{Markup, html};

use super::{Section, badge, frame, link, notice, text, trial};
use crate::console::Console;
use crate::review::duties;

const LAYERS: [(Layer, &str, &str); 3] = [
    (
        Layer::Admin,
        "Your admin's rules",
        "You can't loosen these.",
    ),
    (
        Layer::User,
        "Your rules",
        "From rules.toml in Hushgate's folder. An edit applies at once.",
    ),
    (Layer::Shipped, "Shipped rules", "They come with Hushgate."),
];

pub(in crate::console) async fn page(State(console): State<Arc<Console>>) -> Markup {
    let content = match console.gateway.policy() {
        Err(error) => html! { h1 { "Rules" } (notice(&error.to_string())) },
        Ok(policy) => html! {
            header.heading {
                h1 { "Rules" }
                span.quiet { "In force: " code title=(policy.hash()) { (words::shortened(policy.hash(), 16)) } }
            }
            div.rules {
                div {
                    @for (layer, name, note) in LAYERS {
                        @let rules: Vec<_> = policy.rules().filter(|rule| rule.layer == layer).collect();
                        @if !rules.is_empty() || layer == Layer::User {
                            section.panel.flush {
                                header { h2 { (name) } span.quiet { (note) } }
                                @if rules.is_empty() { p.empty { "You have no rules of your own." } }
                                ul.layer { @for rule in rules { (item(rule, policy.ignores(rule))) } }
                            }
                        }
                    }
                }
                div {
                    section.panel { (trial::form()) }
                    section.panel { (settings(&policy)) }
                }
            }
        },
    };
    frame(Section::Rules, "Rules", content)
}

fn item(rule: &Rule, is_ignored: bool) -> Markup {
    html! {
        li {
            @if is_ignored { (badge("plain", "Ignored")) } @else { (trial::decision(rule.decision)) }
            div {
                p { (text(&rule.reason)) }
                @if is_ignored { p.quiet { "Your admin does not let users loosen the rules." } }
                p.quiet {
                    a href=(link("review", "rule", &rule.id)) { (text(&rule.id)) }
                    @for (name, value) in rule.conditions() {
                        " · " (name.replace('_', " ")) " " code { (text(&words::shortened(&value, 160))) }
                    }
                }
            }
        }
    }
}

fn settings(policy: &Policy) -> Markup {
    let settings = policy.settings();
    let duties = duties(policy).unwrap_or_default();
    let days = |days: u32| Some(words::count(days.into(), "day"));
    let rows = [
        ("Records kept", days(duties.retention.records_days)),
        ("Screenshots kept", days(duties.retention.screenshots_days)),
        (
            "Forwarded to",
            duties.collector.map(|collector| collector.to_string()),
        ),
        (
            "Never captured",
            Some(format!(
                "{}, {}",
                words::count(settings.never_capture.apps.len() as u64, "app"),
                words::count(settings.never_capture.hosts.len() as u64, "site")
            )),
        ),
        ("Model endpoint", settings.endpoint.clone()),
        ("Region", settings.region.clone()),
        (
            "Images",
            settings.text_only.then(|| "Never sent".to_owned()),
        ),
        (
            "Steps per task",
            settings.max_steps.map(|steps| steps.to_string()),
        ),
        ("Spend per task", settings.max_spend.map(words::dollars)),
    ];
    html! {
        h2 { "Settings" }
        dl.settings {
            @for (name, value) in rows {
                @if let Some(value) = value { dt { (name) } dd { (text(&value)) } }
            }
        }
    }
}
