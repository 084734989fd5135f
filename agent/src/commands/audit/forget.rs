//! `hushgate forget`.

use hushgate_audit::{Forget, Keys};
use hushgate_gateway::Home;
use hushgate_serve::review::{Period, words};

use super::{confirm, filter, find_log};
use crate::exit::Exit;

#[derive(clap::Args)]
#[group(multiple = false)]
pub(crate) struct Args {
    /// Only this task's: its id, the start of its id, or "last"
    task: Option<String>,
    /// Only what was recorded before this time: yesterday, 30d, 2026-03-14
    #[arg(long, value_name = "WHEN", value_parser = filter::period)]
    before: Option<Period>,
    /// Everything, without asking
    #[arg(long, alias = "yes")]
    all: bool,
}

pub(super) fn run(home: &Home, args: &Args) -> anyhow::Result<Exit> {
    let Some(log) = find_log(home)? else {
        println!("Nothing has been recorded yet.");
        return Ok(Exit::Done);
    };
    let policy = crate::startup::policy(home)?;
    if let Some(file) = policy
        .admin()
        .filter(|_| !policy.settings().users_may_forget)
    {
        let days = words::count(
            hushgate_serve::review::duties(&policy)?
                .retention
                .records_days
                .into(),
            "day",
        );
        eprintln!("Nothing was erased. The log is kept for {days}: your admin set that in {file}.");
        return Ok(Exit::Gated);
    }
    let question = "Erase the text, screenshots and values of every record, for good?";
    let whose = match (&args.task, args.before) {
        (Some(task), _) => Forget::Task(log.find_task(task)?),
        (None, Some(period)) => Forget::Before(period.start),
        _ if args.all || confirm(question, "give a task, --before WHEN or --all")? => {
            Forget::Everything
        }
        _ => {
            eprintln!("Nothing was erased.");
            return Ok(Exit::Gated);
        }
    };
    // The tools keep the last few requests, as context for the next.
    if let Some(keys) = Keys::find(home.folder(), home.key_store())? {
        hushgate_services::forget_recent_tasks(home.folder(), keys)?;
    }
    match log.forget(&whose)? {
        0 => println!("There was nothing left to erase."),
        parts => println!(
            "Erased {}. The records stay, without their text, screenshots and values.",
            words::count(parts as u64, "sealed part")
        ),
    }
    Ok(Exit::Done)
}
