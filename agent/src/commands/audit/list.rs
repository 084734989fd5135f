//! `audit list`, `audit show` and `audit reveal`.

use std::io::{self, BufWriter, Write};

use chrono::Local;
use hushgate_audit::{Event, Record};
use hushgate_gateway::Home;
use hushgate_policy::printable;
use hushgate_serve::review::{TaskDigest, words};
use serde_json::json;

use super::filter::FilterArgs;
use super::{find_log, open_log};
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
}

#[derive(clap::Args)]
pub(super) struct ShowArgs {
    /// The task's id, the start of its id, or "last"
    task: String,
    /// Print JSON lines
    #[arg(long, alias = "jsonl")]
    json: bool,
}

pub(super) fn list(home: &Home, args: &ListArgs) -> anyhow::Result<Exit> {
    let Some(log) = find_log(home)? else {
        eprintln!("Nothing has been recorded yet.");
        return Ok(Exit::Done);
    };
    let filter = args.filter.to_filter(&log)?;
    let mut out = BufWriter::new(io::stdout().lock());
    let mut any = false;
    let mut print = |record: Record| -> anyhow::Result<()> {
        any = true;
        if args.json {
            return Ok(writeln!(out, "{}", serde_json::to_string(&record)?)?);
        }
        let headline = words::shortened(&words::headline(&record), LONGEST_HEADLINE);
        let time = record
            .time
            .with_timezone(&Local)
            .format("%Y-%m-%d %H:%M:%S");
        let Record {
            seq, task, event, ..
        } = &record;
        let line = format!("{seq:>6}  {time}  {task:<12}  {event:<11}  {headline}");
        Ok(writeln!(out, "{}", printable(&line))?)
    };
    match args.limit {
        Some(limit) => log
            .page(&filter, limit)?
            .into_iter()
            .rev()
            .try_for_each(print)?,
        None => log.each(&filter, &mut print)?,
    }
    out.flush()?;
    if !any {
        eprintln!("No record matches.");
    }
    Ok(Exit::Done)
}

pub(super) fn show(home: &Home, args: &ShowArgs) -> anyhow::Result<Exit> {
    let log = open_log(home)?;
    let timeline = log.timeline(&log.find_task(&args.task)?)?;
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

pub(super) fn reveal(home: &Home, args: &ShowArgs) -> anyhow::Result<Exit> {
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
