//! The frame that every page shares, and the pieces that several use.

pub(super) mod chain;
mod chart;
pub(super) mod now;
pub(super) mod office;
pub(super) mod review;
pub(super) mod rules;
pub(super) mod search;
pub(super) mod task;
pub(super) mod trial;
pub(super) mod week;

use crate::review::words;
use axum::http::StatusCode;
use chrono::{DateTime, Local, Utc};
use hushgate_audit::{Decision, Log};
use hushgate_policy::printable;
use maud::{DOCTYPE, Markup, html};

use hushgate_gateway::NO_TASK;

/// The records that belong to no request, by the task id that they are filed under.
const HOUSEKEEPING: [(&str, &str); 2] = [
    (NO_TASK, "Changes to the rules, and cards shown"),
    (Log::OWN_TASK, "Erasures, searches and the clock"),
];

/// A page, or the page that says why there is none.
type Page = Result<Markup, (StatusCode, Markup)>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Now,
    Week,
    Review,
    Office,
    Rules,
}

/// The gate keeps the agent out of any window whose title holds "Hushgate console", so that must
/// end every title, and `title` must be too short to push it out of a window's name.
fn frame(section: Section, title: &'static str, content: Markup) -> Markup {
    let links = [
        (Section::Now, "now", "Now"),
        (Section::Week, "week", "Week"),
        (Section::Review, "review", "Review"),
        (Section::Office, "office", "Office"),
        (Section::Rules, "rules", "Rules"),
    ];
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Hushgate console" }
                link rel="icon" href="icon.svg";
                link rel="stylesheet" href="console.css";
                script defer src="console.js" {}
            }
            body {
                header.bar {
                    a.skip href="#content" { "Skip to content" }
                    span.brand { img src="icon.svg" alt="" width="22" height="22"; "Hushgate" }
                    nav aria-label="Sections" {
                        @for (target, href, name) in links {
                            a href=(href) aria-current=[(target == section).then_some("page")] { (name) }
                        }
                    }
                    div #state role="status" {}
                    div #gone role="alert" {}
                }
                main #content tabindex="-1" { (content) }
            }
        }
    }
}

fn problem(status: StatusCode, section: Section, cause: impl ToString) -> (StatusCode, Markup) {
    let content = html! {
        h1 { "That can't be shown" }
        (notice(&cause.to_string()))
    };
    (status, frame(section, "Problem", content))
}

fn log_problem(error: hushgate_audit::Error) -> (StatusCode, Markup) {
    let status = match error {
        hushgate_audit::Error::NoSuchTask(_) => StatusCode::NOT_FOUND,
        hushgate_audit::Error::Invalid(_) => StatusCode::BAD_REQUEST,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    problem(status, Section::Review, error)
}

fn notice(cause: &str) -> Markup {
    let mut letters = cause.chars();
    let first = letters.next().unwrap_or_default().to_uppercase();
    html! { p.notice { (first.to_string()) (text(letters.as_str())) } }
}

/// Text from outside. Line breaks stay, other control characters are spelt out so that they can't
/// reorder or hide anything, and placeholders are set apart.
fn text(content: &str) -> Markup {
    html! {
        @for (index, line) in content.lines().enumerate() {
            @if index > 0 { br; }
            @for piece in printable(line).split_inclusive(']') {
                @match split_placeholder(piece) {
                    Some((before, name)) => { (before) span.placeholder { "[" (name) "]" } }
                    None => (piece),
                }
            }
        }
    }
}

fn split_placeholder(piece: &str) -> Option<(&str, &str)> {
    let (before, name) = piece.strip_suffix(']')?.rsplit_once('[')?;
    let (kind, number) = name.rsplit_once('_')?;
    let is_kind = kind.starts_with(|c: char| c.is_ascii_uppercase()) && !kind.contains(' ');
    (is_kind && number.parse::<u32>().is_ok()).then_some((before, name))
}

fn time(at: DateTime<Utc>, format: &str) -> Markup {
    html! { time datetime=(at.to_rfc3339()) { (at.with_timezone(&Local).format(format)) } }
}

/// `tone` is a class: `allow`, `confirm`, `deny` or `plain`.
fn badge(tone: &str, label: &str) -> Markup {
    html! { span class={ "badge " (tone) } { (label) } }
}

fn decision_badge(decision: Decision) -> Markup {
    badge(decision.as_str(), words::decision(decision))
}

fn outcome_badge(outcome: Option<&str>) -> Markup {
    let tone = match outcome {
        Some("done") => "allow",
        Some("policy_denied" | "failed") => "deny",
        None | Some("user_refused" | "expired" | "unattended") => "confirm",
        Some(_) => "plain",
    };
    badge(tone, &words::outcome(outcome))
}

/// A link to a page, with one parameter.
fn link(page: &str, name: &str, value: &str) -> String {
    let value: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
    format!("{page}?{name}={value}")
}

#[cfg(test)]
mod tests {
    use super::text;

    #[test]
    fn outside_text_stays_text() {
        let shown = text("<b>[a] [PERSON_1]\n[X<i>_2]\u{202e}").0;
        let expected = "&lt;b&gt;[a] <span class=\"placeholder\">[PERSON_1]</span><br>\
                        <span class=\"placeholder\">[X&lt;i&gt;_2]</span>";
        assert!(shown.starts_with(expected), "{shown}");
        assert!(!shown.contains('\u{202e}'));
    }
}
