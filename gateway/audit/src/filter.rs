//! Which records to read.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};

use crate::{Answer, Decision, Event, Record};

/// A record must meet every condition that is set.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filter {
    /// At or after this time.
    pub since: Option<DateTime<Utc>>,
    /// Before this time.
    pub until: Option<DateTime<Utc>>,
    /// Earlier than the record with this sequence number, for paging.
    pub before: Option<u64>,
    /// Of this task.
    pub task: Option<String>,
    /// Of one of these tasks, as [`Log::tasks_with`](crate::Log::tasks_with) gives them.
    pub tasks: Option<BTreeSet<String>>,
    /// Of this kind.
    pub event: Option<Event>,
    /// In an app whose name has these words, in any case.
    pub app: Option<String>,
    /// With this effect.
    pub effect: Option<String>,
    /// With this verdict.
    pub decision: Option<Decision>,
    /// Matched by the rule with this id.
    pub rule: Option<String>,
    /// With this in its masked text or its labels, in any case. This and those below have to read
    /// every record that the other conditions leave.
    pub text: Option<String>,
    /// With this answer to a question.
    pub answer: Option<Answer>,
    /// By this user, in any case.
    pub user: Option<String>,
    /// On the machine of this name, in any case.
    pub device: Option<String>,
}

pub(crate) fn has(names: &[String], wanted: &Option<String>) -> bool {
    wanted.as_ref().is_none_or(|wanted| {
        names
            .iter()
            .any(|name| name.eq_ignore_ascii_case(wanted.trim()))
    })
}

impl Filter {
    /// For a record that comes from no database.
    pub fn matches(&self, record: &Record) -> bool {
        let app = record.app.as_deref().unwrap_or_default().to_lowercase();
        let mut wanted_app = self.app.iter().flat_map(|it| it.split_whitespace());
        self.since.is_none_or(|since| record.time >= since)
            && self.until.is_none_or(|until| record.time < until)
            && self.task.as_ref().is_none_or(|task| *task == record.task)
            && self
                .tasks
                .as_ref()
                .is_none_or(|tasks| tasks.contains(&record.task))
            && self.event.is_none_or(|event| event == record.event)
            && (self.decision.is_none() || self.decision == record.decision)
            && has(&record.effects, &self.effect)
            && has(&record.rules, &self.rule)
            && wanted_app.all(|wanted| {
                app.split_whitespace()
                    .any(|word| word == wanted.to_lowercase())
            })
            && self.admits_content(record)
    }

    pub(crate) fn needs_the_record(&self) -> bool {
        self.answer.is_some() || [&self.text, &self.user, &self.device] != [&None; 3]
    }

    /// The conditions that no index answers.
    pub(crate) fn admits_content(&self, record: &Record) -> bool {
        let labels = [
            &record.app,
            &record.route,
            &record.model,
            &record.action,
            &record.outcome,
        ];
        let holds = |needle: String| {
            record
                .text
                .values()
                .chain(labels.into_iter().flatten())
                .any(|text| text.to_lowercase().contains(&needle))
        };
        (self.answer.is_none() || self.answer == record.answer)
            && has(record.user.as_slice(), &self.user)
            && has(record.device.as_slice(), &self.device)
            && self
                .text
                .as_deref()
                .map(str::to_lowercase)
                .is_none_or(holds)
    }
}
