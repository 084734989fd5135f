//! Many machines' logs, as `hushgate console --from` opens them.

use std::collections::HashSet;
use std::sync::Arc;

use axum::extract::{Query, State};
use hushgate_audit::{Event, Filter, Office, Record, Result, Standing};
use hushgate_gateway::blocking;
use maud::{Markup, html};
use serde::Deserialize;

use super::search::Search;
use super::{Section, badge, frame, link, notice, text, time};
use crate::console::Console;
use crate::review::words;

const MOST_TASKS: usize = 200;

fn showing(console: &Console, content: impl FnOnce(&Office) -> Result<Markup>) -> Markup {
    let content = match &console.office {
        None => {
            html! { p.empty { "To review many machines, run " code { "hushgate console --from PATH" } " with a folder of their exports or a collector's file." } }
        }
        Some(sources) => blocking(|| content(&sources.read()?))
            .unwrap_or_else(|error| notice(&error.to_string())),
    };
    frame(
        Section::Office,
        "Office",
        html! { header.heading { h1 { "Office" } } (content) },
    )
}

pub(in crate::console) async fn page(
    State(console): State<Arc<Console>>,
    Query(mut search): Query<Search>,
) -> Markup {
    search.of = "office".into();
    showing(&console, |office| {
        Ok(html! {
            (machines(office))
            section.panel.flush.history #found aria-label="Tasks" {
                (search.form("office"))
                (search.filter().map_or_else(|error| notice(&error.to_string()), |filter| tasks(office, &filter)))
                p.more { a href=(search.at("export", "format", "csv")) { "Export as CSV" } " · " a href="week?of=office" { "The office's week" } }
            }
        })
    })
}

fn machines(office: &Office) -> Markup {
    html! {
        section.panel.flush.history {
            header { h2 { "Machines" } }
            table.tasks {
                thead { tr { th scope="col" { "Who" } th scope="col" { "Log" } th.number scope="col" { "Records" } th scope="col" { "Last heard" } } }
                tbody {
                    @for machine in &office.machines {
                        @let faults = words::faults(machine);
                        tr {
                            td { (text(&words::who(&machine.user, &machine.device))) }
                            td {
                                @match machine.standing {
                                    Standing::Broken(_) => (badge("deny", "Broken")),
                                    _ if faults.is_empty() => (badge("allow", "Verified")),
                                    _ => (badge("confirm", "Look")),
                                }
                                " " (text(&faults.join("; ")))
                            }
                            td.number { (words::number(machine.records)) }
                            td.when { @if let Some(last) = machine.last { (time(last, "%-d %b, %H:%M")) } }
                        }
                    }
                    @for key in &office.unheard { tr { td { (text(key)) } td { (badge("confirm", "Silent")) " nothing here is from this key" } td.number { "0" } td.when { "Never" } } }
                }
            }
            @for file in &office.skipped { p.empty { (text(file)) " holds no record and no key." } }
        }
    }
}

/// Each task by its first record that matches.
fn tasks(office: &Office, filter: &Filter) -> Markup {
    let mut seen = HashSet::new();
    let firsts: Vec<_> = office
        .matching(filter)
        .filter(|it| seen.insert((&it.task, &it.device)))
        .collect();
    html! {
        @if filter.app.is_some() || filter.text.is_some() { p.empty { "App and Text find only the records that came with their text." } }
        @if firsts.is_empty() { p.empty { "Nothing in these logs matches." } } @else { (table(firsts.iter().rev().take(MOST_TASKS).copied(), true)) }
        @if firsts.len() > MOST_TASKS { p.more { "These are the newest " (MOST_TASKS) " of " (words::count(firsts.len() as u64, "task")) "." } }
    }
}

fn table<'a>(records: impl Iterator<Item = &'a Record>, links: bool) -> Markup {
    html! {
        table.tasks {
            thead { tr { th scope="col" { "When" } th scope="col" { "Who" } th scope="col" { "What" } } }
            tbody { @for record in records {
                @let what = Some(words::headline(record)).filter(|it| !it.is_empty()).unwrap_or_else(|| words::sentence(record.event.as_str()));
                tr id=[(!links).then(|| format!("r{}", record.seq))] {
                    td.when { (time(record.time, "%a %-d %b, %H:%M")) }
                    td { (text(&words::who(&record.user, &record.device))) }
                    td.request {
                        @if links { a href=(link("office-task", "id", &record.task)) { (text(&words::shortened(&what, 140))) } } @else { (text(&what)) }
                        @if record.event == Event::Verdict { " " span.quiet { (words::particulars(record).join("; ")) } }
                    }
                }
            } }
        }
    }
}

#[derive(Deserialize)]
pub(in crate::console) struct Named {
    id: String,
}

pub(in crate::console) async fn task(
    State(console): State<Arc<Console>>,
    Query(named): Query<Named>,
) -> Markup {
    showing(&console, |office| {
        let filter = Filter {
            task: Some(office.find_task(&named.id)?),
            ..Filter::default()
        };
        Ok(
            html! { section.panel.flush.history { header { h2 { "Task " (text(&named.id)) } } (table(office.matching(&filter), false)) } },
        )
    })
}
