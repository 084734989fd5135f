//! `audit list`, `audit show` and `audit reveal`.

use std::io::{self, BufWriter, Write};

use anyhow::Context as _;
use chrono::Local;
use hushgate_audit::{Event, Filter, Record};
use hushgate_gateway::Home;
use hushgate_policy::printable;
use hushgate_serve::review::{TaskDigest, words};
use serde_json::json;

use super::filter::FilterArgs;
use super::open_log;
use super::source::{Source, SourceArgs};
use crate::exit::Exit;

/// A list keeps each record to one line of about this many characters of text.
const LONGEST_HEADLINE: usize = 120;

#[derive(clap::Args)]
pub(super) struct ListArgs {
    /// Only the newest N of the records that match
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Print a JSON record a line
    #[arg(long, alias = "jsonl")]
    json: bool,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(clap::Args)]
pub(super) struct ShowArgs {
    #[command(flatten)]
    which: RevealArgs,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(clap::Args)]
pub(super) struct RevealArgs {
    /// The task's id, the start of its id, or "last"
    task: String,
    /// Print JSON lines
    #[arg(long, alias = "jsonl")]
    json: bool,
}

pub(super) fn list(home: &Home, args: &ListArgs) -> anyhow::Result<Exit> {
    let Some(source) = args.source.open(home)? else {
        eprintln!("Nothing has been recorded yet.");
        return Ok(Exit::Done);
    };
    let filter = source.filter(&args.filter)?;
    let mut out = BufWriter::new(io::stdout().lock());
    let mut any = false;
    let mut print = |record: &Record| -> anyhow::Result<()> {
        any = true;
        if args.json {
            return Ok(writeln!(out, "{}", serde_json::to_string(record)?)?);
        }
        let headline = words::shortened(&words::headline(record), LONGEST_HEADLINE);
        let time = record
            .time
            .with_timezone(&Local)
            .format("%Y-%m-%d %H:%M:%S");
        let Record {
            seq, task, event, ..
        } = record;
        let who = if matches!(source, Source::Many(_)) {
            format!("{:<24}  ", words::who(&record.user, &record.device))
        } else {
            String::new()
        };
        let line = format!("{seq:>6}  {time}  {who}{task:<12}  {event:<11}  {headline}");
        Ok(writeln!(out, "{}", printable(&line))?)
    };
    match (&source, args.limit) {
        (Source::Own(log), Some(limit)) => {
            log.page(&filter, limit)?.iter().rev().try_for_each(print)?
        }
        (Source::Own(log), None) => log.each(&filter, |record| print(&record))?,
        (Source::Many(office), limit) => Vec::from_iter(
            office
                .matching(&filter)
                .rev()
                .take(limit.unwrap_or(usize::MAX)),
        )
        .into_iter()
        .rev()
        .try_for_each(print)?,
    }
    out.flush()?;
    if !any {
        eprintln!("No record matches.");
    }
    Ok(Exit::Done)
}

pub(super) fn show(home: &Home, args: &ShowArgs) -> anyhow::Result<Exit> {
    let source = args
        .source
        .open(home)?
        .with_context(|| format!("{} has no audit log yet", home.folder().display()))?;
    let (args, records, mut timeline) = (&args.which, source.records(), Vec::new());
    let task = Filter {
        task: Some(records.task_named(&args.task)?),
        ..Filter::default()
    };
    records.visit(&task, &mut |record| {
        timeline.push(record.clone());
        Ok(())
    })?;
    let mut out = io::stdout().lock();
    if args.json {
        for record in &timeline {
            writeln!(out, "{}", serde_json::to_string(record)?)?;
        }
        return Ok(Exit::Done);
    }
    let Some(digest) = TaskDigest::of(&timeline) else {
        return Ok(Exit::Done);
    };
    let summary = &digest.summary;
    writeln!(
        out,
        "Task {}, {}: {}\n{}, {}, {}\n",
        printable(&digest.task),
        digest.started.with_timezone(&Local).format("%A %Y-%m-%d"),
        printable(&words::outcome(digest.outcome.as_deref()).to_lowercase()),
        words::count(summary.actions, "action"),
        words::count(summary.model_calls(), "model call"),
        words::dollars(summary.cost),
    )?;
    for record in &timeline {
        let time = record.time.with_timezone(&Local).format("%H:%M:%S");
        let headline = printable(&words::headline(record));
        writeln!(out, "{time}  {:<11}  {headline}", record.event)?;

        let mut notes = vec![words::particulars(record).join("; ")];
        if matches!(record.event, Event::ModelCall | Event::Verdict) {
            notes.extend(record.text("reason").map(|reason| format!("why: {reason}")));
        }
        let sent = record.text("sent").unwrap_or_default().lines();
        notes.extend(sent.map(|line| format!("| {line}")));
        if record.outcome_is_unknown(&timeline) {
            notes.push("outcome unknown: this was begun, and its end was not recorded".into());
        }
        for note in notes.iter().filter(|note| !note.is_empty()) {
            writeln!(out, "{:23}{}", "", printable(note))?;
        }
    }
    Ok(Exit::Done)
}

pub(super) fn reveal(home: &Home, args: &RevealArgs) -> anyhow::Result<Exit> {
    let log = open_log(home)?;
    let values = log.reveal(&log.find_task(&args.task)?)?;
    if values.is_empty() {
        eprintln!("This task had no masked values, or they have been erased.");
    }
    let mut out = io::stdout().lock();
    for (placeholder, value) in &values {
        if args.json {
            writeln!(
                out,
                "{}",
                json!({"placeholder": placeholder, "value": value.as_str()})
            )?;
        } else {
            writeln!(out, "{placeholder:<14} {}", printable(value))?;
        }
    }
    Ok(Exit::Done)
}
