//! What was done, asked and sent: a week in figures, and the tasks behind them.

use std::sync::Arc;

use crate::review::{Period, Summary, TaskDigest, words};
use axum::Form;
use axum::extract::{Query, State};
use chrono::{Days, Local, TimeDelta};
use hushgate_audit::{Answer, Archive, Decision, Event, Filter, Record};
use hushgate_policy::Effect;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::{
    HOUSEKEEPING, Section, chain, chart, decision_badge, frame, link, notice, outcome_badge, text,
    time,
};
use crate::console::Console;
use hushgate_gateway::blocking;

const PAGE_LENGTH: usize = 40;

/// The filter form, as typed. An empty field is no condition.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(in crate::console) struct Search {
    since: String,
    until: String,
    app: String,
    effect: String,
    decision: String,
    rule: String,
    text: String,
    before: Option<u64>,
}

impl Search {
    fn filter(&self) -> hushgate_audit::Result<Filter> {
        let given = |field: &str| Some(field.trim().to_owned()).filter(|field| !field.is_empty());
        let period = |field| {
            given(field)
                .map(|when| Period::parse(&when, &Local::now()))
                .transpose()
        };
        Ok(Filter {
            since: period(&self.since)?.map(|period| period.start),
            until: period(&self.until)?.map(|period| period.end),
            before: self.before,
            app: given(&self.app),
            effect: given(&self.effect),
            decision: given(&self.decision).map(|name| name.parse()).transpose()?,
            rule: given(&self.rule),
            text: given(&self.text),
            ..Filter::default()
        })
    }

    /// The same search, continued after this record.
    fn older_than(&self, seq: u64) -> String {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        let fields = serde_json::to_value(self).unwrap_or_default();
        for (name, value) in fields.as_object().into_iter().flatten() {
            if let Some(value) = value.as_str().filter(|value| !value.is_empty()) {
                query.append_pair(name, value);
            }
        }
        format!(
            "review?{}#found",
            query.append_pair("before", &seq.to_string()).finish()
        )
    }
}

pub(in crate::console) async fn page(
    State(console): State<Arc<Console>>,
    Query(search): Query<Search>,
) -> Markup {
    let content = blocking(|| {
        let log = console.gateway.archive();
        let found = (search.filter()).and_then(|filter| found(log, &search, filter));
        html! {
            header.heading { h1 { "Review" } (chain::panel(&console)) }
            // Adding up a busy week takes longer than finding a page, so the page does not wait.
            form #overview method="post" action="overview" data-into="overview" data-on-load {
                input type="hidden" name="since" value=(search.since);
                input type="hidden" name="until" value=(search.until);
            }
            section.panel.flush #found aria-label="Tasks" {
                (form(&search))
                // A damaged record must not hide the chain's status, which is what names it.
                (found.unwrap_or_else(|error| notice(&error.to_string())))
            }
            p.also {
                @for (task, name) in HOUSEKEEPING {
                    @if log.find_task(task).is_ok() { a href=(link("task", "id", task)) { (name) } }
                }
            }
        }
    });
    frame(Section::Review, "Review", content)
}

/// The figures for the search's times, or else for the last seven days.
pub(in crate::console) async fn overview(
    State(console): State<Arc<Console>>,
    Form(search): Form<Search>,
) -> Markup {
    let filter = search.filter().unwrap_or_default();
    blocking(|| add_up(console.gateway.archive(), &filter))
        .unwrap_or_else(|error| notice(&error.to_string()))
}

fn add_up(log: &Archive, filter: &Filter) -> hushgate_audit::Result<Markup> {
    let last_moment = filter.until.map(|until| until - TimeDelta::milliseconds(1));
    let last_day = last_moment.map_or_else(Local::now, Into::into).date_naive();
    let first_day = last_day.checked_sub_days(Days::new(6));
    let week_start = first_day
        .and_then(|day| Period::day(day, &Local))
        .map(|day| day.start);
    let since = |since| {
        Summary::read(
            log,
            &Filter {
                since,
                until: filter.until,
                ..Filter::default()
            },
        )
    };
    let week = since(week_start)?;
    let chosen = filter.since.map(|start| since(Some(start))).transpose()?;
    let summary = chosen.as_ref().unwrap_or(&week);
    Ok(html! {
        p.period {
            @if let Some(start) = filter.since.or(week_start) { (time(start, "%A %-d %B")) " to " }
            (last_day.format("%A %-d %B %Y"))
        }
        (figures(summary))
        div.charts {
            section.panel { (chart::week(&week.days, last_day)) }
            section.panel { (chart::top_rules(&summary.rules)) }
        }
    })
}

fn figures(summary: &Summary) -> Markup {
    let (number, count) = (words::number, words::count);
    let answered = |how| summary.answers.get(&how).copied().unwrap_or(0);
    let questions: u64 = summary.answers.values().sum();
    let (approved, refused) = (answered(Answer::Approved), answered(Answer::UserRefused));
    let mut answers = format!("{} approved, {} refused", number(approved), number(refused));
    if let unanswered @ 1.. = questions - approved - refused {
        answers += &format!(", {} unanswered", number(unanswered));
    }
    let tokens = (summary.models.values())
        .flat_map(|used| [used.tokens_in, used.tokens_out])
        .fold(0, u64::saturating_add);
    let figures = [
        (
            "Tasks",
            number(summary.tasks),
            format!(
                "{} taken, {} denied",
                count(summary.actions, "action"),
                number(summary.verdicts.deny)
            ),
        ),
        ("Questions", number(questions), answers),
        (
            "Sent to models",
            number(summary.model_calls()),
            format!(
                "{}, {} masked",
                count(summary.screenshots, "screenshot"),
                count(summary.masked.values().sum(), "value")
            ),
        ),
        (
            "Spend",
            words::dollars(summary.cost),
            count(tokens, "token"),
        ),
    ];
    html! {
        dl.figures {
            @for (name, figure, note) in figures {
                div { dt { (name) } dd.figure { (figure) } dd.quiet { (note) } }
            }
        }
    }
}

fn form(search: &Search) -> Markup {
    let field = |label: &str, name: &str, value: &str, hint: &str| {
        html! { label { (label) input name=(name) value=(value) placeholder=(hint) autocomplete="off"; } }
    };
    let decisions = [Decision::Allow, Decision::Confirm, Decision::Deny];
    html! {
        form.filters action="review#found" role="search" {
            (field("Text", "text", &search.text, "Any words"))
            (field("From", "since", &search.since, "7d, monday"))
            (field("To", "until", &search.until, "now"))
            (field("App", "app", &search.app, "Any"))
            label {
                "Effect"
                select name="effect" {
                    option value="" { "Any" }
                    @for effect in Effect::ALL.iter().map(|effect| effect.as_str()) {
                        option selected[effect == search.effect] { (effect) }
                    }
                }
            }
            label {
                "Verdict"
                select name="decision" {
                    option value="" { "Any" }
                    @for decision in decisions {
                        option value=(decision) selected[decision.as_str() == search.decision] {
                            (words::decision(decision))
                        }
                    }
                }
            }
            (field("Rule", "rule", &search.rule, "Any"))
            button { "Filter" }
        }
    }
}

/// With only times to go by, the tasks. With any other condition, the steps that meet it.
fn found(log: &Archive, search: &Search, mut filter: Filter) -> hushgate_audit::Result<Markup> {
    let only_times = Filter {
        since: filter.since,
        until: filter.until,
        before: filter.before,
        ..Filter::default()
    };
    let lists_tasks = filter == only_times;
    if lists_tasks {
        filter.event = Some(Event::Request);
    } else if filter.text.is_none() {
        // An action leaves up to five records, and its verdict stands for them all.
        filter.event = Some(Event::Verdict);
    }
    let mut records = log.page(&filter, PAGE_LENGTH + 1)?;
    let has_more = records.len() > PAGE_LENGTH;
    records.truncate(PAGE_LENGTH);
    let digests = TaskDigest::read(log, records.iter().map(|record| record.task.as_str()))?;
    Ok(html! {
        @if records.is_empty() {
            p.empty { "Nothing in the log matches." }
        } @else {
            table.tasks {
                thead { tr {
                    th scope="col" { "When" }
                    th scope="col" { "Request" }
                    @if lists_tasks {
                        th.answer scope="col" { "Answer" }
                        th.number scope="col" { "Actions" }
                        th.number scope="col" { "Sent" }
                        th.number scope="col" { "Cost" }
                    } @else {
                        th scope="col" { "Step" }
                    }
                    th scope="col" { "Outcome" }
                } }
                tbody {
                    @for (record, digest) in records.iter().zip(&digests) { (row(record, digest, lists_tasks)) }
                }
            }
        }
        @if let Some(last) = records.last().filter(|_| has_more) {
            p.more { a href=(search.older_than(last.seq)) { "Older" } }
        }
    })
}

fn row(record: &Record, digest: &TaskDigest, lists_tasks: bool) -> Markup {
    let summary = &digest.summary;
    let mut href = link("task", "id", &record.task);
    if !lists_tasks {
        href += &format!("#r{}", record.seq);
    }
    let request = digest
        .request
        .as_deref()
        .filter(|request| !request.trim().is_empty());
    html! {
        tr {
            td.when { (time(record.time, "%a %-d %b, %H:%M")) }
            td.request {
                a href=(href) {
                    @match request {
                        Some(request) => (text(&shortened(request))),
                        None => span.quiet { "Task " (record.task) },
                    }
                }
            }
            @if lists_tasks {
                td.answer.quiet { (answers(summary)) }
                td.number { (summary.actions) }
                td.number { (summary.model_calls()) }
                td.number { @if summary.cost > 0.0 { (words::dollars(summary.cost)) } @else { "–" } }
            } @else if let (Event::Verdict, Some(decision)) = (record.event, record.decision) {
                td { (decision_badge(decision)) " " (text(&shortened(&words::action(record)))) }
            } @else {
                td { (text(&shortened(&words::headline(record)))) }
            }
            td { (outcome_badge(digest.outcome.as_deref())) }
        }
    }
}

fn answers(summary: &Summary) -> String {
    let ways: Vec<_> = summary.answers.keys().copied().collect();
    let places: Vec<_> = summary.channels.keys().copied().collect();
    match (ways.as_slice(), places.as_slice()) {
        ([], _) => "–".to_owned(),
        ([how], [] | [_]) => words::answer(Some(*how), places.first().copied()),
        _ => {
            let approved = summary.answers.get(&Answer::Approved).unwrap_or(&0);
            format!(
                "{approved} of {} approved",
                summary.answers.values().sum::<u64>()
            )
        }
    }
}

fn shortened(text: &str) -> String {
    words::shortened(&text.replace('\n', " "), 140)
}
