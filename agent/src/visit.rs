//! Opens a running console in the user's browser.
#![expect(clippy::disallowed_methods, reason = "it starts the browser")]

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, bail};
use hushgate_gateway::Home;
use hushgate_serve::console::Invitation;

const OPENER: &str = if cfg!(target_os = "macos") {
    "open"
} else {
    "xdg-open"
};
const OTHERWISE: &str = "set BROWSER to a browser's command, or use `hushgate console --link`";

/// Waits until a browser has come.
pub(crate) fn invite(home: &Home, port: u16, as_link: bool) -> anyhow::Result<()> {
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
