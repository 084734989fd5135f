//! What was done, asked and sent: a week in figures, and the tasks behind them.

use std::sync::Arc;

use crate::review::{Period, Summary, TaskDigest, words};
use axum::Form;
use axum::extract::{Query, State};
use chrono::{Days, Local, TimeDelta};
use hushgate_audit::{Answer, Archive, Event, Filter, Log, Record};
use maud::{Markup, html};
use serde::Deserialize;

use super::search::Search;

use super::{
    HOUSEKEEPING, Section, chain, chart, decision_badge, frame, link, notice, outcome_badge, text,
    time,
};
use crate::console::Console;
use hushgate_gateway::blocking;

const PAGE_LENGTH: usize = 40;
const MOST_BY_VALUE: usize = 200;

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
                (search.form("review"))
                // A damaged record must not hide the chain's status, which is what names it.
                (found.unwrap_or_else(|error| notice(&error.to_string())))
            }
            section.panel.flush.history aria-label="Find a value" {
                form.filters.value method="post" action="value" data-into="by-value" {
                    label { "Did this leave, and when?" input name="value" placeholder="A real name, address or number" autocomplete="off" required; }
                    button { "Find" }
                }
                div #by-value role="status" {}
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

#[derive(Deserialize)]
pub(in crate::console) struct Value {
    value: String,
}

/// A POST, so that the value is in no address and no history.
pub(in crate::console) async fn by_value(
    State(console): State<Arc<Console>>,
    Form(asked): Form<Value>,
) -> Markup {
    let search = || {
        let log = Log::open(console.gateway.home().folder(), console.gateway.keys())?;
        let tasks = log.tasks_with(&asked.value)?;
        let mut requests = log.page(
            &Filter {
                tasks: Some(tasks),
                event: Some(Event::Request),
                ..Filter::default()
            },
            usize::MAX,
        )?;
        let count = requests.len();
        requests.truncate(MOST_BY_VALUE);
        Ok(html! {
            p.empty { "It was masked in " (words::count(count as u64, "task")) ". This search is on record." }
            @if count > 0 { (table(&log, &requests, true)?) }
            @if count > MOST_BY_VALUE { p.more { "These are the newest. " code { "hushgate audit list --value" } " gives them all." } }
        })
    };
    blocking(search).unwrap_or_else(|error: hushgate_audit::Error| notice(&error.to_string()))
}

/// The tasks that the command line would list records of, each by the step that best shows why.
fn found(log: &Archive, search: &Search, mut filter: Filter) -> hushgate_audit::Result<Markup> {
    let lists_tasks = filter
        == Filter {
            since: filter.since,
            until: filter.until,
            before: filter.before,
            ..Filter::default()
        };
    let (mut shown, mut older) = (Vec::<Record>::new(), None);
    while older.is_none() {
        let records = log.page(&filter, 10 * PAGE_LENGTH)?;
        let is_last = records.len() < 10 * PAGE_LENGTH;
        for record in records {
            let (seq, is_full) = (record.seq, shown.len() == PAGE_LENGTH);
            match shown.iter_mut().find(|it| it.task == record.task) {
                Some(known) if lists_tasks || record.event == Event::Verdict => *known = record,
                Some(_) => {}
                None if is_full => {
                    older = filter.before;
                    break;
                }
                None => shown.push(record),
            }
            filter.before = Some(seq);
        }
        if is_last {
            break;
        }
    }
    Ok(html! {
        (table(log, &shown, lists_tasks)?)
        p.more {
            @if let Some(seq) = older { a href={ (search.at("review", "before", &seq.to_string())) "#found" } { "Older" } " · " }
            a href=(search.at("export", "format", "csv")) { "Export as CSV" } " · "
            a href=(search.at("export", "format", "jsonl")) { "Export signed" }
        }
    })
}

fn table(log: &Archive, records: &[Record], lists_tasks: bool) -> hushgate_audit::Result<Markup> {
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
                        None => span.quiet { (HOUSEKEEPING.iter().find(|it| it.0 == record.task).map_or(format!("Task {}", record.task), |it| it.1.into())) },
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
            td { @if HOUSEKEEPING.iter().all(|it| it.0 != record.task) { (outcome_badge(digest.outcome.as_deref())) } }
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
