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
    let content = html! {
        header.heading { h1 { "Rules" } }
        form method="post" action="in-force" data-into="in-force" data-every="2" {}
        div.rules {
            div #in-force { (layers(&console)) }
            div { section.panel { (trial::form()) } }
        }
    };
    frame(Section::Rules, "Rules", content)
}

/// An open page asks for this again and again, so that it follows an edit.
pub(in crate::console) async fn in_force(State(console): State<Arc<Console>>) -> Markup {
    layers(&console)
}

fn layers(console: &Console) -> Markup {
    let policy = match console.gateway.policy() {
        Ok(policy) => policy,
        Err(error) => {
            return html! { section.panel { h2 { "No rules are in force" } p { "Nothing is sent or done, not even under the earlier rules." } (notice(&error.to_string())) } };
        }
    };
    html! {
        p.quiet { "In force: " code title=(policy.hash()) { (words::shortened(policy.hash(), 16)) } }
        @for news in policy.overruled() { (notice(&news)) }
        @for (layer, name, note) in LAYERS {
            @let rules: Vec<_> = policy.rules().filter(|rule| rule.layer == layer).collect();
            @let locks = if layer == Layer::Admin { policy.locks() } else { Vec::new() };
            @if !rules.is_empty() || !locks.is_empty() || layer == Layer::User {
                section.panel.flush {
                    header { h2 { (name) } span.quiet { (note) } }
                    @if rules.is_empty() && layer == Layer::User { p.empty { "You have no rules of your own." } }
                    ul.layer {
                        @for (what, to) in locks { li { (badge("plain", "Locked")) p { (words::sentence(what)) ": " (text(&to)) } } }
                        @for rule in rules { (item(rule, policy.ignores(rule))) }
                    }
                }
            }
        }
        section.panel { (settings(console, &policy)) }
    }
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

fn settings(console: &Console, policy: &Policy) -> Markup {
    let (steps, spend) = console.gateway.caps(policy);
    let listed = |all: Vec<&String>| {
        (!all.is_empty()).then(|| Vec::from_iter(all.into_iter().cloned()).join(", "))
    };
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
            console
                .gateway
                .text_only(policy)
                .then(|| "Never sent".to_owned()),
        ),
        ("Steps per task", Some(steps.to_string())),
        ("Spend per task", Some(words::dollars(spend))),
        ("Areas off", listed(settings.areas_off.keys().collect())),
        (
            "Always masked",
            listed(
                settings
                    .masking
                    .always
                    .iter()
                    .chain(settings.masking.patterns.iter().map(|it| &it.kind))
                    .collect(),
            ),
        ),
        (
            "Never masked",
            listed(settings.masking.never.iter().collect()),
        ),
        (
            "Clients' tools mapped",
            listed(
                policy
                    .mappings()
                    .filter(|it| it.layer != Layer::Shipped)
                    .flat_map(|it| &it.names)
                    .collect(),
            ),
        ),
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
