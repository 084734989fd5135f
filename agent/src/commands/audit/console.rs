//! `hushgate console`.

use std::io::{self, IsTerminal};
use std::thread;

use anyhow::bail;
use hushgate_gateway::Home;

use crate::commands::serve;
use crate::exit::{Exit, misuse};
use crate::visit::invite;

#[derive(Clone, clap::Args)]
pub(crate) struct Args {
    /// The console on this port [default: the one started last]
    #[arg(long)]
    port: Option<u16>,
    /// Print a link that works once, for a sandboxed browser or a forwarded port
    #[arg(long)]
    link: bool,
    #[command(flatten)]
    source: super::source::SourceArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    if args.link && !io::stdout().is_terminal() {
        bail!(misuse(
            "the link is a secret, so it is printed only to a terminal"
        ));
    }
    let home = Home::locate()?;
    let office = args.source.sources();
    office
        .as_ref()
        .map(|it| it.read())
        .transpose()
        .map_err(misuse)?;
    // A console that is running knows nothing of these files.
    let mut running = home
        .console_ports()
        .into_iter()
        .filter(|_| office.is_none());
    if let Some(port) = running.find(|port| args.port.is_none_or(|wanted| wanted == *port)) {
        invite(&home, port, args.link)?;
        return Ok(Exit::Done);
    }
    serve::serve_until_stopped(
        args.port.or(office.as_ref().map(|_| 0)),
        office,
        move |port| {
            thread::spawn(move || {
                if let Err(error) = invite(&home, port, args.link) {
                    eprintln!("hushgate: {error:#}");
                }
            });
        },
    )
}
