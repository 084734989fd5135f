//! Records added up: a period in figures, and a task in one line.

use std::collections::BTreeMap;

use chrono::{DateTime, Local, NaiveDate, Utc};
use serde::Serialize;

use hushgate_audit::{Answer, Archive, Channel, Decision, Event, Filter, Record, Result};

use super::Records;

/// What happened in the records that a filter selects.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many records there are.
    pub records: u64,
    /// How many requests began a task.
    pub tasks: u64,
    /// How many tasks ended in each way.
    pub outcomes: BTreeMap<String, u64>,
    /// How many actions were begun.
    pub actions: u64,
    /// The gate's verdicts.
    pub verdicts: Verdicts,
    /// The verdicts of each local day that had any.
    pub days: BTreeMap<NaiveDate, Verdicts>,
    /// How the questions ended.
    pub answers: BTreeMap<Answer, u64>,
    /// Where they were answered.
    pub channels: BTreeMap<Channel, u64>,
    /// How many verdicts named each effect.
    pub effects: BTreeMap<String, u64>,
    /// How many verdicts each rule had a part in.
    pub rules: BTreeMap<String, u64>,
    /// How many actions were begun in each app.
    pub apps: BTreeMap<String, u64>,
    /// What went to each model.
    pub models: BTreeMap<String, ModelUse>,
    /// How many redacted screenshots went to models.
    pub screenshots: u64,
    /// How many values were masked in model calls, by kind.
    pub masked: BTreeMap<String, u64>,
    /// In US dollars.
    pub cost: f64,
}

/// A count of each verdict.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Verdicts {
    /// Went ahead unasked.
    pub allow: u64,
    /// Needed a yes.
    pub confirm: u64,
    /// Was refused by a rule.
    pub deny: u64,
}

impl Verdicts {
    /// All three together.
    pub fn total(self) -> u64 {
        self.allow + self.confirm + self.deny
    }

    fn add(&mut self, decision: Decision) {
        *match decision {
            Decision::Allow => &mut self.allow,
            Decision::Confirm => &mut self.confirm,
            Decision::Deny => &mut self.deny,
        } += 1;
    }
}

/// The use made of one model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ModelUse {
    /// Requests sent.
    pub calls: u64,
    /// Tokens sent.
    pub tokens_in: u64,
    /// Tokens received.
    pub tokens_out: u64,
    /// In US dollars.
    pub cost: f64,
}

impl Summary {
    /// Adds up the records that match.
    pub fn read(records: &dyn Records, filter: &Filter) -> Result<Self> {
        let mut summary = Self::default();
        records.visit(filter, &mut |record| {
            summary.add(record);
            Ok(())
        })?;
        Ok(summary)
    }

    /// Adds up records that are already in hand, such as a timeline.
    pub fn of<'a>(records: impl IntoIterator<Item = &'a Record>) -> Self {
        let mut summary = Self::default();
        records.into_iter().for_each(|record| summary.add(record));
        summary
    }

    pub(super) fn add(&mut self, record: &Record) {
        self.records += 1;
        match record.event {
            Event::Request => self.tasks += 1,
            Event::TaskEnd => count(&mut self.outcomes, &record.outcome),
            Event::Intent => {
                self.actions += 1;
                count(&mut self.apps, &record.app);
            }
            Event::Answer => {
                count(&mut self.answers, &record.answer);
                count(&mut self.channels, &record.channel);
            }
            Event::Verdict => {
                count(&mut self.effects, &record.effects);
                count(&mut self.rules, &record.rules);
                if let Some(decision) = record.decision {
                    let day = record.time.with_timezone(&Local).date_naive();
                    self.verdicts.add(decision);
                    self.days.entry(day).or_default().add(decision);
                }
            }
            Event::ModelCall => {
                self.model(record).calls += 1;
                self.screenshots += u64::from(record.had_screenshot());
                for (kind, masked) in &record.masked {
                    *self.masked.entry(kind.clone()).or_default() += u64::from(*masked);
                }
            }
            Event::ModelReply => {
                let cost = record.cost.unwrap_or_default();
                self.cost += cost;
                let model = self.model(record);
                model.cost += cost;
                // The counts are a model server's word, and may be absurd.
                model.tokens_in = model
                    .tokens_in
                    .saturating_add(record.tokens_in.unwrap_or(0));
                model.tokens_out = model
                    .tokens_out
                    .saturating_add(record.tokens_out.unwrap_or(0));
            }
            Event::Image => self.screenshots += 1,
            Event::Route
            | Event::Read
            | Event::Question
            | Event::Outcome
            | Event::Rules
            | Event::Reveal
            | Event::Forget
            | Event::Prune
            | Event::Search
            | Event::Clock
            | Event::Restart => {}
        }
    }

    fn model(&mut self, record: &Record) -> &mut ModelUse {
        let id = record.model.as_deref().unwrap_or("unknown");
        self.models.entry(id.to_owned()).or_default()
    }

    /// How many requests went to models.
    pub fn model_calls(&self) -> u64 {
        self.models.values().map(|model| model.calls).sum()
    }

    /// One of the tallies, most frequent first.
    pub fn ranked<Key>(tally: &BTreeMap<Key, u64>) -> Vec<(&Key, u64)> {
        let mut ranked: Vec<_> = tally.iter().map(|(key, count)| (key, *count)).collect();
        ranked.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        ranked
    }
}

fn count<'a, Key: Ord + Clone + 'a>(
    tally: &mut BTreeMap<Key, u64>,
    keys: impl IntoIterator<Item = &'a Key>,
) {
    for key in keys {
        *tally.entry(key.clone()).or_default() += 1;
    }
}

/// A task at a glance.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TaskDigest {
    /// Its id.
    pub task: String,
    /// When its first record was written.
    pub started: DateTime<Utc>,
    /// The masked request, unless that is erased.
    pub request: Option<String>,
    /// How it ended. `None` while it runs, and after a crash.
    pub outcome: Option<String>,
    /// Its records, added up.
    pub summary: Summary,
}

impl TaskDigest {
    /// The digest of each of these tasks that the log holds.
    pub fn read<'a>(log: &Archive, tasks: impl IntoIterator<Item = &'a str>) -> Result<Vec<Self>> {
        let mut digests = Vec::new();
        log.timelines(tasks, |timeline| digests.extend(Self::of(&timeline)))?;
        Ok(digests)
    }

    /// The digest of a timeline that is not empty.
    pub fn of(timeline: &[Record]) -> Option<Self> {
        let first = timeline.first()?;
        let find = |event| timeline.iter().find(|record| record.event == event);
        Some(Self {
            task: first.task.clone(),
            started: first.time,
            request: find(Event::Request).and_then(|record| record.text.get("request").cloned()),
            outcome: find(Event::TaskEnd).and_then(|record| record.outcome.clone()),
            summary: Summary::of(timeline),
        })
    }
}
