//! The filters that pages share with the command line, and exports under them.

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use chrono::Local;
use hushgate_audit::{Answer, Decision, Error, Filter, Result, Text};
use hushgate_gateway::blocking;
use hushgate_policy::Effect;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::log_problem;
use crate::console::Console;
use crate::review::{Period, Records, export_csv, words};

/// The filter form, as typed. An empty field is no condition.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(in crate::console) struct Search {
    pub(super) since: String,
    pub(super) until: String,
    app: String,
    effect: String,
    decision: String,
    answer: String,
    rule: String,
    text: String,
    user: String,
    device: String,
    /// `office` for other machines' logs.
    pub(super) of: String,
    #[serde(skip_serializing)]
    format: String,
    pub(super) before: Option<u64>,
}

impl Search {
    pub(super) fn filter(&self) -> Result<Filter> {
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
            answer: given(&self.answer).map(|name| name.parse()).transpose()?,
            rule: given(&self.rule),
            text: given(&self.text),
            user: given(&self.user),
            device: given(&self.device),
            ..Filter::default()
        })
    }

    /// The same search on another page, with one more parameter.
    pub(super) fn at(&self, page: &str, name: &str, value: &str) -> String {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        let fields = serde_json::to_value(self).unwrap_or_default();
        for (name, value) in fields
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| *key != name)
        {
            if let Some(value) = value.as_str().filter(|value| !value.is_empty()) {
                query.append_pair(name, value);
            }
        }
        format!("{page}?{}", query.append_pair(name, value).finish())
    }

    /// Calls `read` with the records that it is about.
    pub(super) fn with_records<T>(
        &self,
        console: &Console,
        read: impl FnOnce(&dyn Records) -> Result<T>,
    ) -> Result<T> {
        match self.of.as_str() {
            "office" => read(
                &console
                    .office
                    .as_ref()
                    .ok_or_else(|| Error::Invalid("no other machine's log is open".into()))?
                    .read()?,
            ),
            _ => read(console.gateway.archive()),
        }
    }

    pub(super) fn form(&self, page: &str) -> Markup {
        let field = |label: &str, name: &str, value: &str, hint: &str| html! { label { (label) input name=(name) value=(value) placeholder=(hint) autocomplete="off"; } };
        let choice = |label: &str, name: &str, chosen: &str, options: Vec<(&str, String)>| {
            html! {
                label { (label) select name=(name) {
                    option value="" { "Any" }
                    @for (value, words) in options { option value=(value) selected[value == chosen] { (words) } }
                } }
            }
        };
        let decisions = [Decision::Allow, Decision::Confirm, Decision::Deny]
            .map(|it| (it.as_str(), words::decision(it).into()));
        let answers = [
            Answer::Approved,
            Answer::UserRefused,
            Answer::Expired,
            Answer::Unattended,
            Answer::Stopped,
        ]
        .map(|it| (it.as_str(), words::answer(Some(it), None)));
        html! {
            form.filters action={ (page) "#found" } role="search" aria-label="Filters" {
                (field("Text", "text", &self.text, "Any words"))
                (field("From", "since", &self.since, "7d, monday"))
                (field("To", "until", &self.until, "now"))
                (field("App", "app", &self.app, "Any"))
                (choice("Effect", "effect", &self.effect, Effect::ALL.iter().map(|it| (it.as_str(), it.to_string())).collect()))
                (choice("Verdict", "decision", &self.decision, decisions.into()))
                (choice("Answer", "answer", &self.answer, answers.into()))
                (field("Rule", "rule", &self.rule, "Any"))
                @if page == "office" {
                    (field("User", "user", &self.user, "Any"))
                    (field("Machine", "device", &self.device, "Any"))
                }
                button { "Filter" }
            }
        }
    }
}

pub(in crate::console) async fn export(
    State(console): State<Arc<Console>>,
    Query(search): Query<Search>,
) -> Response {
    let (is_signed, mut file) = (search.format == "jsonl" && search.of.is_empty(), Vec::new());
    let written = blocking(|| match search.filter()? {
        filter if is_signed => {
            console
                .gateway
                .archive()
                .export_jsonl(&filter, Text::Included, &mut file)
        }
        filter => search.with_records(&console, |records| {
            export_csv(records, &filter, Text::Included, &mut file)
        }),
    });
    download(
        if is_signed { "log.jsonl" } else { "log.csv" },
        written.map(|_| file),
    )
}

pub(super) fn download(name: &str, content: Result<Vec<u8>>) -> Response {
    let headers = [
        (CONTENT_TYPE, "application/octet-stream".to_owned()),
        (
            CONTENT_DISPOSITION,
            format!("attachment; filename=\"hushgate-{name}\""),
        ),
    ];
    content.map_or_else(
        |error| log_problem(error).into_response(),
        |content| (headers, content).into_response(),
    )
}
