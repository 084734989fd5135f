//! Records in plain words, the same at the terminal and in the console. The results hold text
//! from screens and models, so whoever shows them must escape them.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde_json::Value;

use hushgate_audit::{Answer, Channel, Decision, Erasure, Event, Machine, Record, Standing};

/// Stands for text that `forget` has erased.
pub(crate) const ERASED: &str = "(erased)";

/// What a record says, as one phrase.
pub fn headline(record: &Record) -> String {
    let text = |key| match record.text(key) {
        None if record.is_forgotten() => ERASED,
        text => text.unwrap_or_default(),
    };
    let and = |first: String, second: &str| match second {
        "" => first,
        _ => format!("{first}: {second}"),
    };
    let model = record.model.as_deref().unwrap_or("the model");
    let ended = || outcome(record.outcome.as_deref());
    match record.event {
        Event::Request => text("request").to_owned(),
        Event::Route => and(
            sentence(record.route.as_deref().unwrap_or("routed")),
            text("reason"),
        ),
        Event::ModelCall if record.had_screenshot() => {
            format!("Sent text and a redacted screenshot to {model}")
        }
        Event::ModelCall => format!("Sent text to {model}"),
        Event::Image => format!("Sent a redacted image to {model}"),
        Event::Read => and(
            "Looked".into(),
            record.action.as_deref().unwrap_or_default(),
        ),
        Event::ModelReply if record.outcome.as_deref().is_some_and(|how| how != "done") => {
            and(format!("No reply from {model}"), text("detail"))
        }
        Event::ModelReply => and(format!("{model} replied"), text("reply")),
        Event::Verdict => and(
            record.decision.map_or("Judged", decision).into(),
            &action(record),
        ),
        Event::Question => text("question").to_owned(),
        Event::Answer => answer(record.answer, record.channel),
        Event::Intent => action(record),
        Event::Outcome => and(ended(), text("detail")),
        Event::TaskEnd => and(ended(), record.text("reply").unwrap_or(text("detail"))),
        Event::Rules => text("detail").to_owned(),
        Event::Reveal => "The owner revealed this task's values".to_owned(),
        Event::Forget | Event::Prune => erasure(&record.erased.clone().unwrap_or_default()),
        Event::Search => and(
            "The log was searched for a real value".into(),
            text("detail"),
        ),
        Event::Clock => and("The clock jumped".into(), text("detail")),
        Event::Restart => and("A new log was begun".into(), text("reason")),
    }
}

/// The action that a record is about, such as `Click “Send” in Mail`.
pub fn action(record: &Record) -> String {
    let json: Value = (record.text("action"))
        .and_then(|json| serde_json::from_str(json).ok())
        .unwrap_or_default();
    let field = |name: &str| json[name].as_str().unwrap_or_default();
    let target = |name: &str| match json[name]["label"].as_str() {
        Some("") | None => "an unnamed control".to_owned(),
        Some(label) => format!("“{label}”"),
    };
    let words = match field("type") {
        "click" if json["count"] == 2 => format!("Double-click {}", target("target")),
        "click" if field("button") == "right" => format!("Right-click {}", target("target")),
        "click" => format!("Click {}", target("target")),
        "drag" => format!("Drag {} to {}", target("target"), target("to")),
        "type_text" => format!("Type “{}”", field("text")),
        "key" => format!("Press {}", field("keys")),
        "scroll" => format!("Scroll {}", field("direction")),
        "open_app" => return format!("Open {}", field("name")),
        "open_url" => return format!("Open {}", field("url")),
        "shell" => return format!("Run {}", field("command")),
        "tool" if !field("summary").is_empty() => sentence(field("summary")),
        "tool" | "client_tool" => format!("Call {} {}", field("name"), json["arguments"]),
        _ => match record.action.as_deref() {
            Some("request") => "The request".to_owned(),
            name => sentence(name.unwrap_or("an action")),
        },
    };
    match &record.app {
        Some(app) => format!("{words} in {app}"),
        None => words,
    }
}

/// What the gate did about an action.
pub fn decision(decision: Decision) -> &'static str {
    match decision {
        Decision::Allow => "Allowed",
        Decision::Confirm => "Asked first",
        Decision::Deny => "Denied",
    }
}

/// How a question ended, and where.
pub fn answer(answer: Option<Answer>, place: Option<Channel>) -> String {
    let how = answer.map_or("Answered", |answer| match answer {
        Answer::Approved => "Approved",
        Answer::UserRefused => "Refused",
        Answer::Expired => "Not answered in time",
        Answer::Unattended => "Nobody there to ask",
        Answer::Stopped => "Stopped while waiting",
    });
    place.map_or(how.to_owned(), |place| format!("{how} {}", channel(place)))
}

/// Where a person spoke or typed.
pub fn channel(channel: Channel) -> &'static str {
    match channel {
        Channel::Terminal => "at the terminal",
        Channel::Voice => "by voice",
        Channel::Console => "in the console",
        Channel::Schedule => "by a schedule",
        Channel::Menu => "in the menu bar",
        Channel::TouchId => "by Touch ID",
    }
}

/// How an action or a task ended. `None` is one with no record of its end.
pub fn outcome(outcome: Option<&str>) -> String {
    sentence(match outcome {
        None => "outcome unknown",
        Some("policy_denied") => "denied",
        Some("user_refused") => "refused",
        Some("expired" | "unattended") => "unanswered",
        Some(other) => other,
    })
}

fn erasure(erased: &Erasure) -> String {
    match erased {
        Erasure { task: Some(_), .. } => "The owner erased this task's sealed data".to_owned(),
        Erasure {
            records: last @ 1..,
            ..
        } => format!("Retention removed records up to {last}"),
        Erasure {
            text: last @ 1.., ..
        } => {
            format!("The owner erased the sealed data of records up to {last}")
        }
        Erasure {
            screenshots: last, ..
        } => {
            format!("Retention removed screenshots and values up to record {last}")
        }
    }
}

/// Such as `ana on front-desk`.
pub fn who(user: &Option<String>, device: &Option<String>) -> String {
    let device = device.as_deref().unwrap_or("an unnamed machine");
    user.as_ref()
        .map_or(device.to_owned(), |user| format!("{user} on {device}"))
}

/// All that is wrong with a machine's log.
pub fn faults(machine: &Machine) -> Vec<String> {
    const MOST_GAPS: usize = 5;
    let gap = |[first, last]: &[u64; 2]| {
        if first == last {
            first.to_string()
        } else {
            format!("{first} to {last}")
        }
    };
    let more = if machine.gaps.len() > MOST_GAPS {
        ", and more"
    } else {
        ""
    };
    let all = [
        match &machine.standing {
            Standing::Verified => (machine.unsigned > 0)
                .then(|| format!("no signature reaches {}", count(machine.unsigned, "record"))),
            Standing::NoKey => Some("not verified, since none of the given keys signed it".into()),
            Standing::Broken(fault) => Some(format!("not whole: {fault}")),
        },
        (!machine.gaps.is_empty()).then(|| {
            format!(
                "missing records {}{more}",
                Vec::from_iter(machine.gaps.iter().take(MOST_GAPS).map(gap)).join(", ")
            )
        }),
        machine.silent.then(|| {
            machine.last.map_or("silent".into(), |last| {
                format!(
                    "silent since {}",
                    last.with_timezone(&chrono::Local).format("%Y-%m-%d")
                )
            })
        }),
    ];
    all.into_iter().flatten().collect()
}

/// A name such as `open_app`, as the start of a sentence.
pub fn sentence(name: &str) -> String {
    let mut letters = name.chars().map(|c| if c == '_' { ' ' } else { c });
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// Masked values by kind, such as `2 EMAIL, 1 PERSON`.
pub fn masked(counts: &BTreeMap<String, impl Display>) -> String {
    let kinds: Vec<_> = counts
        .iter()
        .map(|(kind, count)| format!("{count} {kind}"))
        .collect();
    kinds.join(", ")
}

/// A count and its noun, such as `1 task` or `1,204 tasks`.
pub fn count(count: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        number(count),
        if count == 1 { "" } else { "s" }
    )
}

/// A whole number with its thousands set apart.
pub fn number(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", self::number(thousands), number % 1000),
    }
}

/// US dollars, with enough digits to show the cost of one call.
pub fn dollars(amount: f64) -> String {
    match amount {
        0.0 | 0.1.. => format!("${amount:.2}"),
        0.0001.. => format!("${amount:.4}"),
        _ => "<$0.0001".to_owned(),
    }
}

/// A time taken.
pub fn duration(millis: u64) -> String {
    match millis {
        0..1000 => format!("{millis} ms"),
        1000..60_000 => format!("{}.{} s", millis / 1000, millis % 1000 / 100),
        _ => format!("{} min {} s", millis / 60_000, millis % 60_000 / 1000),
    }
}

/// What a record measured and the rules behind it, as short phrases.
pub fn particulars(record: &Record) -> Vec<String> {
    let listed = |label: &str, names: &[String]| {
        (record.event == Event::Verdict && !names.is_empty())
            .then(|| format!("{label} {}", names.join(", ")))
    };
    let tokens = record.tokens_in.zip(record.tokens_out);
    [
        listed("effects:", &record.effects),
        listed("rules:", &record.rules),
        (!record.masked.is_empty()).then(|| format!("masked {}", masked(&record.masked))),
        tokens.map(|(sent, got)| format!("{} in, {} out", count(sent, "token"), number(got))),
        record.cost.map(dollars),
        record.millis.map(duration),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The start of a text, with an ellipsis if it has more than `most` characters.
pub fn shortened(text: &str, most: usize) -> String {
    let mut letters = text.chars();
    let start: String = letters.by_ref().take(most).collect();
    start + letters.next().map_or("", |_| "…")
}
