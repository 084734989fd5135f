//! What to look at first.

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::response::Response;
use hushgate_audit::Record;
use hushgate_gateway::blocking;
use maud::{Markup, html};

use super::search::{Search, download};
use super::{Section, chain, frame, link, notice};
use crate::console::Console;
use crate::review::Week;

pub(in crate::console) async fn page(
    State(console): State<Arc<Console>>,
    Query(search): Query<Search>,
) -> Markup {
    let is_own = search.of.is_empty();
    let href = |record: &Record| {
        Some(format!(
            "{}#r{}",
            link(
                if is_own { "task" } else { "office-task" },
                "id",
                &record.task
            ),
            record.seq
        ))
    };
    let content = blocking(|| {
        let week = search.with_records(&console, |records| Week::read(records, &search.filter()?));
        html! {
            header.heading { h1 { @if is_own { "The week" } @else { "The office's week" } } @if is_own { (chain::panel(&console)) } }
            form.filters.value action="week" {
                input type="hidden" name="of" value=(search.of);
                label { "The seven days up to" input name="until" value=(search.until) placeholder="today, sunday, 2026-03-14" autocomplete="off"; }
                button { "Show" }
            }
            (week.map_or_else(|error| notice(&error.to_string()), |week| week.markup(href)))
            p.also { a href=(search.at("report", "of", &search.of)) { "Save as a report" } }
        }
    });
    frame(Section::Week, "Week", content)
}

pub(in crate::console) async fn report(
    State(console): State<Arc<Console>>,
    Query(search): Query<Search>,
) -> Response {
    let page = blocking(|| {
        search.with_records(&console, |records| {
            Ok(Week::read(records, &search.filter()?)?.report(&records.standing()))
        })
    });
    download("report.html", page.map(String::into_bytes))
}
