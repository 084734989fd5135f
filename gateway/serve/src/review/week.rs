//! What a reviewer should look at first, for the console and for a report.

use std::collections::HashMap;

use chrono::{DateTime, Days, Local, Utc};
use hushgate_audit::{Answer, Decision, Event, Filter, Record, Result};
use hushgate_policy::printable;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Period, Records, Summary, words};

const HEADINGS: [&str; 5] = [
    "Denials",
    "Refusals and unanswered questions",
    "Disclosures",
    "Rule changes",
    "Erasures and the clock",
];
/// The newest are shown, and the heading counts them all.
const MOST_SHOWN: usize = 200;

struct Item {
    record: Record,
    words: String,
}

/// A period's notable records, and its figures.
pub struct Week {
    since: Option<DateTime<Utc>>,
    until: DateTime<Utc>,
    /// One for each of [`HEADINGS`].
    groups: [Vec<Item>; 5],
    summary: Summary,
}

impl Week {
    /// With no start in the filter, it is the seven days up to its end.
    pub fn read(records: &dyn Records, filter: &Filter) -> Result<Self> {
        let until = filter
            .until
            .map_or_else(Utc::now, |until| until - chrono::TimeDelta::milliseconds(1));
        let first_day = until
            .with_timezone(&Local)
            .date_naive()
            .checked_sub_days(Days::new(6));
        let since = filter.since.or(first_day
            .and_then(|day| Period::day(day, &Local))
            .map(|day| day.start));
        let mut week = Self {
            since,
            until,
            groups: Default::default(),
            summary: Summary::default(),
        };
        let (mut rules, mut judged) = (HashMap::new(), HashMap::new());
        records.visit(
            &Filter {
                since,
                ..filter.clone()
            },
            &mut |record| {
                week.summary.add(record);
                // An edit while Hushgate was not running shows only in the hash.
                let hash = record
                    .rules_hash
                    .as_ref()
                    .filter(|_| matches!(record.event, Event::Request | Event::Rules));
                let has_new_rules = hash.is_some_and(|hash| {
                    rules
                        .insert((record.user.clone(), record.device.clone()), hash.clone())
                        .is_some_and(|old| old != *hash)
                });
                if record.decision.is_some() {
                    judged.insert(
                        record.task.clone(),
                        (record.decision, words::action(record)),
                    );
                }
                let (decision, action) = judged.get(&record.task).cloned().unwrap_or_default();
                let (group, words) = match record.event {
                    _ if record.decision == Some(Decision::Deny) => (
                        0,
                        format!(
                            "{action}: {}",
                            record
                                .text("reason")
                                .map_or_else(|| record.rules.join(", "), str::to_owned)
                        ),
                    ),
                    Event::TaskEnd
                        if record.outcome.as_deref() == Some("policy_denied")
                            && decision != Some(Decision::Deny) =>
                    {
                        (0, words::headline(record))
                    }
                    Event::Answer if record.answer.is_some_and(|it| it != Answer::Approved) => {
                        (1, format!("{}: {action}", words::headline(record)))
                    }
                    Event::Intent
                        if record
                            .effects
                            .iter()
                            .any(|it| it == "disclose" || it == "share") =>
                    {
                        (2, words::headline(record))
                    }
                    Event::Answer
                        if record.action.as_deref() == Some("request")
                            && record.effects.iter().any(|it| it == "disclose") =>
                    {
                        (2, "A request's names went to a model".into())
                    }
                    Event::Reveal | Event::Search => (2, words::headline(record)),
                    Event::Rules => (
                        3,
                        record
                            .text("detail")
                            .unwrap_or("The rules changed.")
                            .to_owned(),
                    ),
                    Event::Request if has_new_rules => (
                        3,
                        "The rules changed while Hushgate was not running.".into(),
                    ),
                    Event::Forget | Event::Restart | Event::Clock => (4, words::headline(record)),
                    _ => return Ok(()),
                };
                let mut record = record.clone();
                record.text.clear();
                week.groups[group].push(Item { record, words });
                Ok(())
            },
        )?;
        Ok(week)
    }

    /// `link` gives the address of a record, where there is one to go to.
    pub(crate) fn markup(&self, link: impl Fn(&Record) -> Option<String>) -> Markup {
        let day = |time: DateTime<Utc>| {
            time.with_timezone(&Local)
                .format("%A %-d %B %Y")
                .to_string()
        };
        let (summary, count) = (&self.summary, words::count);
        html! {
            p.period { @if let Some(since) = self.since { (day(since)) " to " } (day(self.until)) }
            @for (heading, items) in HEADINGS.iter().zip(&self.groups) {
                section.panel.flush.history {
                    header { h2 { (heading) ": " (words::number(items.len() as u64)) } }
                    @if !items.is_empty() {
                        table.tasks {
                            thead { tr { th scope="col" { "When" } th scope="col" { "What" } th scope="col" { "Who" } } }
                            tbody { @for Item { record, words } in items.iter().rev().take(MOST_SHOWN) {
                                @let what = printable(&words::shortened(words, 300));
                                tr {
                                    td.when { (record.time.with_timezone(&Local).format("%a %-d %b, %H:%M")) }
                                    td { @match link(record) { Some(href) => a href=(href) { (what) }, None => { (what) " (task " (record.task) ")" } } }
                                    td { (printable(&words::who(&record.user, &record.device))) }
                                }
                            } }
                        }
                    }
                    @if items.len() > MOST_SHOWN { p.more { "These are the newest " (MOST_SHOWN) "." } }
                }
            }
            section.panel.history {
                h2 { "In all" }
                p {
                    (count(summary.tasks, "task")) ", " (count(summary.actions, "action")) ", " (count(summary.answers.values().sum(), "question")) ", "
                    (count(summary.model_calls(), "model call")) " with " (count(summary.screenshots, "screenshot")) ", and " (words::dollars(summary.cost)) " spent."
                }
            }
        }
    }

    /// A page that needs no other file. `standing` says whether the records can be believed.
    pub fn report(&self, standing: &[String]) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "Hushgate report" }
                    style { (PreEscaped(include_str!("../console/assets/console.css"))) }
                }
                body { main {
                    h1 { "Hushgate report" }
                    @for line in standing { p { (printable(line)) } }
                    (self.markup(|_| None))
                } }
            }
        };
        page.into_string()
    }
}
