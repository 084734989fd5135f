//! "What did you do?" and "What did you send?", answered from the log with no model.

use std::collections::BTreeMap;

use hushgate_audit::{Archive, Event, Filter, Record};
use hushgate_gateway::Work;
use hushgate_gateway::masking::Masked;
use hushgate_serve::review::words;

use super::sentence;
use super::telling::Telling;
use super::work::{Job, done};
use crate::grammar::{self, Mode};
use crate::logged::PLACEHOLDER;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Question {
    Did,
    Sent,
}

impl Question {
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

impl Job<'_> {
    pub(super) async fn recap(&mut self, question: Question) -> anyhow::Result<Masked> {
        let (log, current) = (self.gateway.archive(), self.task.id().to_owned());
        let mut telling = Telling("the log", || question.answer(log, &current));
        done(
            self.task
                .run(Work::Look("log_read", ().into()), &mut telling)
                .await?,
        )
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
        let is_recap = record
            .text("request")
            .and_then(|it| grammar::parse(it, Mode::Asked))
            .is_some_and(|it| it.iter().all(|it| it.tool == "recap"));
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
    fn placeholders_are_named() {
        assert_eq!(
            name_placeholders("mail [PERSON_12] [x]"),
            "mail (a masked name) [x]"
        );
    }
}
