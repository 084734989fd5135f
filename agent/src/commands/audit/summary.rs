//! `audit summary`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use chrono::{DateTime, Local, Utc};
use hushgate_audit::Filter;
use hushgate_gateway::Home;
use hushgate_policy::printable;
use hushgate_serve::review::Summary;
use hushgate_serve::review::words::{self, count, number};

use super::filter::FilterArgs;
use super::source::SourceArgs;
use crate::exit::Exit;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    source: SourceArgs,
}

pub(super) fn run(home: &Home, args: &Args) -> anyhow::Result<Exit> {
    let (mut filter, mut summary) = (Filter::default(), Summary::default());
    if let Some(source) = args.source.open(home)? {
        filter = source.filter(&args.filter)?;
        summary = Summary::read(source.records(), &filter)?;
    }
    let mut out = io::stdout().lock();
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&summary)?)?;
        return Ok(Exit::Done);
    }

    let bound = |word: &str, time: Option<DateTime<Utc>>| {
        let local = time.map(|time| time.with_timezone(&Local).format("%Y-%m-%d %H:%M"));
        local
            .map(|time| format!(" {word} {time}"))
            .unwrap_or_default()
    };
    let (since, until) = (bound("since", filter.since), bound("until", filter.until));
    writeln!(out, "{}{since}{until}\n", count(summary.records, "record"))?;
    for (heading, line) in lines(&summary) {
        if !line.is_empty() {
            writeln!(out, "{heading:<11}{}", printable(&line))?;
        }
    }
    Ok(Exit::Done)
}

fn lines(summary: &Summary) -> Vec<(&'static str, String)> {
    let headed = |total: u64, parts: String| match parts.as_str() {
        "" => number(total),
        _ => format!("{}: {parts}", number(total)),
    };
    let outcomes = tally(&summary.outcomes, |outcome| outcome.replace('_', " "));
    let answers = tally(&summary.answers, |how| {
        words::answer(Some(*how), None).to_lowercase()
    });
    let verdicts = summary.verdicts;
    let decided = format!(
        "{} allowed, {} asked first, {} denied",
        number(verdicts.allow),
        number(verdicts.confirm),
        number(verdicts.deny)
    );
    let sent = format!(
        "{}, {}",
        count(summary.model_calls(), "model call"),
        count(summary.screenshots, "redacted screenshot")
    );
    let mut lines = vec![
        ("Tasks", headed(summary.tasks, outcomes)),
        (
            "Actions",
            headed(
                summary.actions,
                tally(&summary.apps, |app| format!("in {app}")),
            ),
        ),
        ("Verdicts", headed(verdicts.total(), decided)),
        ("Effects", tally(&summary.effects, String::clone)),
        ("Rules", tally(&summary.rules, String::clone)),
        ("Questions", headed(summary.answers.values().sum(), answers)),
        (
            "Answered",
            tally(&summary.channels, |place| words::channel(*place).into()),
        ),
        ("Sent", sent),
    ];
    lines.extend(summary.models.iter().map(|(id, used)| {
        let (calls, cost) = (count(used.calls, "call"), words::dollars(used.cost));
        let (sent, got) = (count(used.tokens_in, "token"), number(used.tokens_out));
        ("", format!("{id}: {calls}, {sent} in, {got} out, {cost}"))
    }));
    lines.push(("Masked", tally(&summary.masked, String::clone)));
    lines.push(("Spend", words::dollars(summary.cost)));
    lines
}

fn tally<Key>(counts: &BTreeMap<Key, u64>, name: impl Fn(&Key) -> String) -> String {
    let ranked = Summary::ranked(counts).into_iter();
    let parts: Vec<_> = ranked
        .map(|(key, count)| format!("{} {}", number(count), name(key)))
        .collect();
    parts.join(", ")
}
