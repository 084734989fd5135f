//! `hushgate console`.
#![expect(clippy::disallowed_methods, reason = "it starts the browser")]

use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, bail};
use hushgate_gateway::Home;
use hushgate_serve::console::Invitation;

use crate::commands::serve;
use crate::exit::{Exit, misuse};

const OPENER: &str = if cfg!(target_os = "macos") {
    "open"
} else {
    "xdg-open"
};
const OTHERWISE: &str = "set BROWSER to a browser's command, or use `hushgate console --link`";

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Args {
    /// The console on this port [default: the one started last]
    #[arg(long)]
    port: Option<u16>,
    /// Print a link that works once, for a sandboxed browser or a forwarded port
    #[arg(long)]
    link: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    if args.link && !io::stdout().is_terminal() {
        bail!(misuse(
            "the link is a secret, so it is printed only to a terminal"
        ));
    }
    let home = Home::locate()?;
    let mut running = home.console_ports().into_iter();
    if let Some(port) = running.find(|port| args.port.is_none_or(|wanted| wanted == *port)) {
        invite(&home, port, args.link)?;
        return Ok(Exit::Done);
    }
    serve::serve_until_stopped(args.port, move |port| {
        thread::spawn(move || {
            if let Err(error) = invite(&home, port, args.link) {
                eprintln!("hushgate: {error:#}");
            }
        });
    })
}

fn invite(home: &Home, port: u16, as_link: bool) -> anyhow::Result<()> {
    let invitation = Invitation::new(home, port)?;
    let mut browser = None;
    if as_link {
        println!(
            "Open this link within two minutes. It works once.\n{}",
            invitation.link()
        );
    } else {
        let program = env::var_os("BROWSER").filter(|name| !name.is_empty());
        let program = program.unwrap_or_else(|| OPENER.into());
        let started = Command::new(&program)
            .arg(invitation.page())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        browser = Some(started.with_context(|| format!("can't start {program:?}; {OTHERWISE}"))?);
        eprintln!("Opening the console in your browser…");
    }

    let started = Instant::now();
    while !invitation.is_used() {
        let ended = browser
            .as_mut()
            .and_then(|browser| browser.try_wait().ok()?);
        if ended.is_some_and(|status| !status.success()) {
            bail!("no browser opened; {OTHERWISE}");
        }
        if started.elapsed() > Invitation::LIFETIME {
            bail!("no browser came to the console in time; {OTHERWISE}");
        }
        thread::sleep(Duration::from_millis(50));
    }
    println!("The console is open, on port {port}.");
    Ok(())
}
