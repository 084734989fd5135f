//! `audit report`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use hushgate_gateway::Home;
use hushgate_serve::review::Week;

use super::filter::FilterArgs;
use super::source::SourceArgs;
use crate::exit::Exit;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A new file to write, readable by you alone [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    source: SourceArgs,
}

pub(super) fn run(home: &Home, args: &Args) -> anyhow::Result<Exit> {
    let source = args
        .source
        .open(home)?
        .context("nothing has been recorded yet")?;
    let page = Week::read(source.records(), &source.filter(&args.filter)?)?
        .report(&source.records().standing());
    match &args.out {
        Some(path) => hushgate_audit::private::create_new(path)
            .and_then(|mut file| file.write_all(page.as_bytes()))
            .with_context(|| format!("can't create {}", path.display()))?,
        None => writeln!(io::stdout(), "{page}")?,
    }
    Ok(Exit::Done)
}
