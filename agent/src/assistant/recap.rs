//! "What did you do?" and "What did you send?", answered from the log with no model.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use async_trait::async_trait;
use hushgate_audit::{Archive, Event, Filter, Record};
use hushgate_gateway::Permit;
use hushgate_gateway::masking::Masker;
use hushgate_gateway::model::ToolSpec;
use hushgate_gateway::toolset::{
    Author, Failure, Impact, LookUp, Output, Piece, Plan, Planning, Toolset,
};
use hushgate_policy::ToolCall;
use hushgate_serve::review::words;
use regex::Regex;
use serde_json::Value;

use super::sentence;
use crate::logged::PLACEHOLDER;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Question {
    Did,
    Sent,
}

impl Question {
    pub(super) fn parse(request: &str) -> Option<Self> {
        static ASKS: LazyLock<Regex> = pattern!(
            r"(?i)^\W*what (?:did|have) you (?:just )?(?:(do|done)|send|sent)(?: just now| last| to the model)?\W*$"
        );
        let found = ASKS.captures(request)?;
        Some(found.get(1).map_or(Self::Sent, |_| Self::Did))
    }

    fn answer(self, log: &Archive, current: &str) -> anyhow::Result<String> {
        let Some(timeline) = previous_task(log, current)? else {
            return Ok("The log holds no earlier task.".into());
        };
        let asked = timeline.iter().find_map(|record| record.text("request"));
        let told = match self {
            Self::Did => what_was_done(&timeline),
            Self::Sent => what_was_sent(&timeline),
        };
        Ok(name_placeholders(&format!(
            "You asked: \"{}\". {told}",
            asked.unwrap_or("something that has been erased")
        )))
    }
}

/// The one look that answers a question.
pub(super) struct Recap<'a> {
    pub(super) question: Question,
    pub(super) log: &'a Archive,
    pub(super) current_task: String,
}

#[async_trait]
impl Toolset for Recap<'_> {
    fn specs(&self) -> Vec<ToolSpec> {
        Vec::new()
    }

    fn look_ups(&self, _: &str, _: &Value) -> Vec<LookUp> {
        Vec::new()
    }

    async fn plan(&mut self, call: Planning<'_>) -> Result<Plan, String> {
        let call = ToolCall {
            name: call.tool.into(),
            summary: "look at the log".into(),
            place: "the log".into(),
            ..ToolCall::default()
        };
        Ok(Plan::tool(call, Impact::ReadOnly))
    }

    async fn run(&mut self, permit: Permit, _: &mut Masker<'_>) -> Result<Output, Failure> {
        let told = permit
            .spend()
            .map_err(Into::into)
            .and_then(|_| self.question.answer(self.log, &self.current_task));
        Ok(Piece::new(
            Author::Anyone,
            told.map_err(|error| Failure::Failed(format!("{error:#}")))?,
        )
        .into())
    }
}

/// The latest task of the assistant's that was not itself one of these questions.
fn previous_task(log: &Archive, current: &str) -> anyhow::Result<Option<Vec<Record>>> {
    let filter = Filter {
        event: Some(Event::Request),
        ..Filter::default()
    };
    let mut requests = log.page(&filter, 200)?;
    requests.sort_by_key(|record| std::cmp::Reverse(record.seq));
    let previous = requests.iter().find(|record| {
        let is_recap = record.text("request").and_then(Question::parse).is_some();
        record.task != current && record.channel.is_some() && !is_recap
    });
    Ok(previous
        .map(|record| log.timeline(&record.task))
        .transpose()?)
}

fn what_was_done(timeline: &[Record]) -> String {
    let worth_saying = |record: &&Record| match record.event {
        Event::Intent | Event::Question | Event::Answer => true,
        Event::Outcome | Event::TaskEnd => record.outcome.as_deref() != Some("done"),
        _ => false,
    };
    let mut sentences: Vec<_> = timeline
        .iter()
        .filter(worth_saying)
        .map(|record| sentence(&words::headline(record)))
        .collect();
    if !timeline.iter().any(|record| record.event == Event::Intent) {
        sentences.push("I took no action.".into());
    }
    sentences.join(" ")
}

fn what_was_sent(timeline: &[Record]) -> String {
    let calls: Vec<_> = timeline
        .iter()
        .filter(|record| record.event == Event::ModelCall)
        .collect();
    let mut told = if calls.is_empty() {
        "Nothing went to a model.".to_owned()
    } else {
        let screenshots = calls.iter().filter(|call| call.had_screenshot()).count();
        let mut masked = BTreeMap::new();
        for (kind, count) in calls.iter().flat_map(|call| &call.masked) {
            let most: &mut u32 = masked.entry(noun(kind)).or_default();
            *most = (*most).max(*count);
        }
        let masked: Vec<_> = masked
            .iter()
            .map(|(kind, count)| format!("{kind}, {count}"))
            .collect();
        format!(
            "Model calls: {}. Redacted screenshots: {screenshots}. Masked in them: {}.",
            calls.len(),
            if masked.is_empty() {
                "nothing".into()
            } else {
                masked.join("; ")
            },
        )
    };
    let sends = timeline.iter().filter(|record| {
        record.event == Event::Intent && record.effects.iter().any(|effect| effect == "send")
    });
    for send in sends {
        told += &format!(" Sent to other people: {}.", words::action(send));
    }
    told
}

/// The log's placeholders may be another conversation's, so they are named and never restored.
fn name_placeholders(text: &str) -> String {
    let named = PLACEHOLDER.replace_all(text, |found: &regex::Captures| {
        format!("(a masked {})", noun(&found[1]))
    });
    named.into_owned()
}

fn noun(kind: &str) -> String {
    match kind {
        "PERSON" => "name".into(),
        "DOB" => "birth date".into(),
        "IBAN" | "SSN" | "IP" | "ID" => kind.into(),
        other => other.to_lowercase(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_the_two_questions_and_no_others() {
        assert_eq!(
            Question::parse("What did you just do?"),
            Some(Question::Did)
        );
        assert_eq!(Question::parse("what have you sent"), Some(Question::Sent));
        assert_eq!(Question::parse("what did you send to Ana last week"), None);
    }

    #[test]
    fn placeholders_are_named() {
        assert_eq!(
            name_placeholders("mail [PERSON_12] [x]"),
            "mail (a masked name) [x]"
        );
    }
}
