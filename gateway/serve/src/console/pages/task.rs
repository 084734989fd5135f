//! One task, step by step, with what the model saw.

use std::sync::Arc;

use crate::review::{TaskDigest, words};
use axum::Form;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use hushgate_audit::{Archive, Event, Kept, Record};
use maud::{Markup, html};
use serde::Deserialize;

use super::{
    HOUSEKEEPING, Page, Section, badge, decision_badge, frame, link, log_problem, notice,
    outcome_badge, text, time,
};
use crate::console::Console;
use hushgate_gateway::blocking;

const LONGEST_HEADING: usize = 160;

#[derive(Deserialize)]
pub(in crate::console) struct Named {
    id: String,
}

pub(in crate::console) async fn page(
    State(console): State<Arc<Console>>,
    Query(named): Query<Named>,
) -> Page {
    let content = blocking(|| content(&console, &named.id));
    Ok(frame(
        Section::Review,
        "Task",
        content.map_err(log_problem)?,
    ))
}

/// The undoing is a task of its own, which the first page shows with any question.
pub(in crate::console) async fn undo(
    State(console): State<Arc<Console>>,
    Form(named): Form<Named>,
) -> Response {
    match console.undo.try_send(named.id) {
        Ok(()) => {
            html! { p.quiet { "Undoing it. " a href="now" { "Now" } " shows how that goes." } }
                .into_response()
        }
        Err(_) => (
            StatusCode::CONFLICT,
            notice("another undo is waiting; try again when it is done."),
        )
            .into_response(),
    }
}

fn content(console: &Console, name: &str) -> hushgate_audit::Result<Markup> {
    let log = console.gateway.archive();
    let timeline = log.timeline(&log.find_task(name)?)?;
    let digest = TaskDigest::of(&timeline)
        .ok_or_else(|| hushgate_audit::Error::NoSuchTask(name.to_owned()))?;
    if let Some((_, name)) = HOUSEKEEPING.iter().find(|(task, _)| *task == digest.task) {
        return Ok(housekeeping(name, &timeline));
    }
    let kept = Kept::all(console.gateway.home().folder());
    let is_kept = kept
        .iter()
        .any(|it| it.task == digest.task && it.is_pending());
    let summary = &digest.summary;
    let request = digest.request.as_deref().unwrap_or_default().trim();
    let request = words::shortened(request, LONGEST_HEADING);
    Ok(html! {
        a.back href="review" { "Review" }
        header.heading {
            h1.subject { @if request.is_empty() { "Task " (digest.task) } @else { (text(&request)) } }
            @if is_kept {
                form method="post" action="undo" data-into="values" {
                    input type="hidden" name="id" value=(digest.task);
                    button.small { "Undo" }
                }
            }
            form method="post" action="reveal" data-into="values" {
                input type="hidden" name="id" value=(digest.task);
                button.small { "Reveal values" }
            }
        }
        p.facts {
            (outcome_badge(digest.outcome.as_deref()))
            span { (time(digest.started, "%A %-d %B %Y, %H:%M")) }
            span { (words::count(summary.actions, "action")) }
            span { (words::count(summary.model_calls(), "model call")) }
            span { (words::dollars(summary.cost)) }
            span { code { (digest.task) } }
        }
        div #values role="status" {}
        ol.steps { @for records in steps(&timeline) { (step(log, records, &timeline)?) } }
    })
}

fn housekeeping(name: &str, records: &[Record]) -> Markup {
    html! {
        a.back href="review" { "Review" }
        h1.subject { (name) }
        section.panel.flush.history { table.tasks {
            thead { tr { th scope="col" { "When" } th scope="col" { "What" } } }
            @for record in records.iter().rev() {
                tr id={ "r" (record.seq) } {
                    td.when { (time(record.time, "%a %-d %b %Y, %H:%M")) }
                    td { (text(&words::headline(record))) }
                }
            }
        } }
    }
}

/// A step is a model call and the action that came of it, or an action by itself.
fn steps(timeline: &[Record]) -> Vec<&[Record]> {
    let mut steps = Vec::new();
    let mut start = 0;
    for (index, record) in timeline.iter().enumerate().skip(1) {
        let so_far = &timeline[start..index];
        let begins = match record.event {
            Event::Verdict if !judges_action(record) => false,
            Event::Verdict => {
                so_far[0].event != Event::ModelCall || so_far.iter().any(judges_action)
            }
            Event::Route
            | Event::Read
            | Event::ModelReply
            | Event::Question
            | Event::Answer
            | Event::Intent
            | Event::Outcome => false,
            _ => true,
        };
        if begins {
            steps.push(so_far);
            start = index;
        }
    }
    steps.push(&timeline[start..]);
    steps
}

fn judges_action(record: &Record) -> bool {
    record.event == Event::Verdict && record.action.as_deref() != Some("request")
}

fn step(log: &Archive, records: &[Record], timeline: &[Record]) -> hushgate_audit::Result<Markup> {
    let first = &records[0];
    let verdict = records.iter().find(|record| judges_action(record));
    let title = match (verdict, first.event) {
        (Some(verdict), _) => words::action(verdict),
        (None, Event::Request) => "Request".to_owned(),
        (None, Event::ModelCall) => "Model call".to_owned(),
        (None, Event::TaskEnd) => words::outcome(first.outcome.as_deref()),
        (None, _) => words::headline(first),
    };
    let decision = verdict.and_then(|verdict| verdict.decision);
    let screenshot = link("screenshot", "seq", &first.seq.to_string());
    Ok(html! {
        li class=(decision.map_or("plain", |decision| decision.as_str())) {
            (time(first.time, "%H:%M:%S"))
            section.panel.step {
                div {
                    header {
                        h2 { (text(&title)) }
                        @if let Some(decision) = decision { (decision_badge(decision)) }
                    }
                    @for record in records { dl id={ "r" (record.seq) } { (rows(record, timeline)) } }
                }
                @if first.had_screenshot() {
                    figure {
                        @if log.has_screenshot(first.seq)? {
                            a href=(screenshot) {
                                img src=(screenshot) loading="lazy" alt="The redacted screen, at full size";
                            }
                            figcaption { "What the model saw" }
                        } @else {
                            figcaption { "The screenshot has been erased." }
                        }
                    }
                }
            }
        }
    })
}

fn rows(record: &Record, timeline: &[Record]) -> Markup {
    let row = |name: &str, value: Markup| html! { dt { (name) } dd { (value) } };
    let said = |name: &str, key: &str| {
        let words = record.text(key).filter(|words| !words.is_empty());
        words
            .map(|words| row(name, text(words)))
            .unwrap_or_default()
    };
    let aside = |note: &str| html! { @if !note.is_empty() { span.quiet { " · " (text(note)) } } };
    let reason = aside(record.text("reason").unwrap_or_default());
    let measured = aside(&words::particulars(record).join(" · "));
    html! {
        @match record.event {
            Event::Request => {
                @if record.text("request").is_some_and(|words| words.chars().count() > LONGEST_HEADING) {
                    (said("In full", "request"))
                }
                @if let Some(channel) = record.channel {
                    (row("Given", text(&words::sentence(words::channel(channel)))))
                }
            }
            Event::Read => (row("Read", text(record.action.as_deref().unwrap_or_default()))),
            Event::Route => {
                (row("Route", html! { (words::sentence(record.route.as_deref().unwrap_or_default())) (reason) }))
            }
            Event::ModelCall => {
                (row("Model", html! { code { (record.model.as_deref().unwrap_or("unknown")) } (reason) }))
                @if let Some(sent) = record.text("sent") {
                    (row("Sent", html! {
                        details {
                            summary { (words::count(sent.chars().count() as u64, "character")) }
                            div.excerpt tabindex="0" role="group" aria-label="The text sent" { (text(sent)) }
                        }
                    }))
                }
            }
            Event::ModelReply => {
                @if let Some(reply) = record.text("reply") { (row("Reply", html! { code { (text(reply)) } })) }
                (said("Failed", "detail"))
                @if !measured.0.is_empty() { (row("Usage", text(&words::particulars(record).join(" · ")))) }
            }
            // The step's badge says all that there is to say.
            Event::Verdict if judges_action(record) && record.rules.is_empty() => {}
            Event::Verdict => (row("Verdict", html! {
                (record.decision.map_or("", words::decision))
                @if !record.effects.is_empty() { " for " (text(&record.effects.join(", "))) }
                @for (index, rule) in record.rules.iter().enumerate() {
                    @if index == 0 { ", by " } @else { ", " }
                    a href=(link("review", "rule", rule)) { (text(rule)) }
                }
                (reason)
            })),
            Event::Question => (said("Question", "question")),
            Event::Answer => {
                (row("Answer", html! { (words::answer(record.answer, record.channel)) (measured) }))
            }
            Event::Intent if record.outcome_is_unknown(timeline) => (row("Outcome", html! {
                (badge("confirm", "Outcome unknown"))
                (aside("It was begun, and its end is not recorded."))
            })),
            Event::Outcome => (row("Outcome", html! { (text(&words::headline(record))) (measured) })),
            Event::TaskEnd => {
                (said("Reply", "reply"))
                (said("Why", "detail"))
                @if let Some(millis) = record.millis { (row("Took", text(&words::duration(millis)))) }
            }
            _ => {}
        }
        @if record.is_forgotten() && matches!(record.event, Event::Request | Event::ModelCall | Event::Question) {
            (row("Text", html! { span.quiet { "Erased" } }))
        }
        @if !record.masked.is_empty() {
            (row(if record.event == Event::Verdict { "Restored" } else { "Masked" }, text(&words::masked(&record.masked))))
        }
    }
}

#[derive(Deserialize)]
pub(in crate::console) struct Numbered {
    seq: u64,
}

pub(in crate::console) async fn screenshot(
    State(console): State<Arc<Console>>,
    Query(numbered): Query<Numbered>,
) -> Response {
    match blocking(|| console.gateway.archive().screenshot(numbered.seq)) {
        Ok(Some(image)) => {
            let kind = image::guess_format(&image)
                .map_or("application/octet-stream", |format| format.to_mime_type());
            ([(CONTENT_TYPE, kind)], image).into_response()
        }
        Ok(None) => (StatusCode::NOT_FOUND, "That record has no screenshot.").into_response(),
        Err(error) => log_problem(error).into_response(),
    }
}

pub(in crate::console) async fn reveal(
    State(console): State<Arc<Console>>,
    Form(named): Form<Named>,
) -> Markup {
    let values = match blocking(|| {
        hushgate_audit::Log::open(console.gateway.home().folder(), console.gateway.keys())?
            .reveal(&named.id)
    }) {
        Ok(values) => values,
        Err(error) => return notice(&error.to_string()),
    };
    html! {
        section.panel.step { div {
            header { h2 { "Real values" } span.quiet { "This look is now in the log." } }
            @if values.is_empty() { p.quiet { "The task had none, or they have been erased." } }
            dl.wide { @for (placeholder, value) in &values { dt { (text(placeholder)) } dd { (text(value)) } } }
        } }
    }
}

#[cfg(test)]
mod tests {
    use hushgate_audit::{Entry, KeyStore, Keys, Log};

    use super::*;

    #[test]
    fn a_step_is_a_model_call_with_its_action() {
        use Event::*;
        let expected: &[&[Event]] = &[
            &[Request, Route],
            &[Verdict, Intent, Outcome],
            &[ModelCall, ModelReply],
            &[
                ModelCall, ModelReply, Verdict, Question, Answer, Intent, Outcome,
            ],
            &[Verdict],
            &[TaskEnd],
        ];
        let home = tempfile::tempdir().unwrap();
        let keys = Keys::open(home.path(), KeyStore::File).unwrap();
        let log = Log::open(home.path(), &keys).unwrap();
        let entries = expected
            .concat()
            .into_iter()
            .map(|event| Entry::new("t", event));
        log.append_all(entries.collect()).unwrap();

        let timeline = log.timeline("t").unwrap();
        let events = |step: &[Record]| step.iter().map(|record| record.event).collect();
        let found: Vec<Vec<_>> = steps(&timeline).into_iter().map(events).collect();
        assert_eq!(found, expected);
    }
}
