//! "What did you do?" and "What did you send?", answered from the log with no model.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use hushgate_audit::{Event, Filter, Log, Record, words};
use hushgate_gateway::Task;
use hushgate_vault::{Masked, Origin};
use regex::Regex;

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

    pub(super) fn answer(self, log: &Log, task: &mut Task) -> anyhow::Result<Masked> {
        let Some(timeline) = previous_task(log, task.id())? else {
            return Ok(Masked::constant("The log holds no earlier task."));
        };
        let asked = timeline.iter().find_map(|record| record.text("request"));
        let mut told = format!(
            "You asked: \"{}\". ",
            asked.unwrap_or("something that has been erased")
        );
        told += &match self {
            Self::Did => what_was_done(&timeline),
            Self::Sent => what_was_sent(&timeline),
        };
        let origin = Origin::Outside("the log".into());
        Ok(task.vault().mask(&name_placeholders(&told), &origin)?)
    }
}

/// The latest task of the assistant's that was not itself one of these questions.
fn previous_task(log: &Log, current: &str) -> anyhow::Result<Option<Vec<Record>>> {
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
