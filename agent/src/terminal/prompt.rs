//! Asks for settings, a line at a time. The gate's questions never come this way.
//!
//! Standard input may be a pipe, so that a secret never has to be an argument.

use std::io::{self, IsTerminal};

use anyhow::Context as _;
use rustix::termios::{self, LocalModes, OptionalActions};
use zeroize::Zeroizing;

use super::note;
use crate::exit::misuse;

/// The answer, which may be empty.
pub(crate) fn optional(what: &str) -> anyhow::Result<String> {
    Ok(line(what)?.trim().to_owned())
}

pub(crate) fn required(what: &str) -> anyhow::Result<String> {
    let answer = optional(what)?;
    given(&answer, what)?;
    Ok(answer)
}

/// Fails on an empty answer.
pub(crate) fn given(answer: &str, what: &str) -> anyhow::Result<()> {
    match answer.trim() {
        "" => Err(misuse(format!("no answer was given for \"{what}\""))),
        _ => Ok(()),
    }
}

/// Return alone is a yes.
pub(crate) fn agrees(what: &str) -> anyhow::Result<bool> {
    loop {
        match optional(&format!("{what} Return for yes, or type no"))?
            .to_lowercase()
            .as_str()
        {
            "" | "y" | "yes" => return Ok(true),
            "n" | "no" => return Ok(false),
            _ => note("Type yes or no."),
        }
    }
}

/// Lists the options by number, and gives the index of the one picked. Return alone picks none.
pub(crate) fn choice(
    what: &str,
    options: impl IntoIterator<Item = impl AsRef<str>>,
) -> anyhow::Result<Option<usize>> {
    let mut count = 0_usize;
    for option in options {
        count += 1;
        note(&format!("{count}. {}", super::plain(option.as_ref())));
    }
    loop {
        let answer = optional(what)?;
        match answer.trim_end_matches('.').parse() {
            _ if answer.is_empty() => return Ok(None),
            Ok(number) if (1..=count).contains(&number) => return Ok(Some(number - 1)),
            _ => note(&format!("Type a number from 1 to {count}.")),
        }
    }
}

/// An answer that is not shown as it is typed. It may be empty.
pub(crate) fn secret(what: &str) -> anyhow::Result<Zeroizing<String>> {
    let visible = termios::tcgetattr(io::stdin()).ok();
    if let Some(mut hidden) = visible.clone() {
        hidden.local_modes.remove(LocalModes::ECHO);
        hidden.local_modes.insert(LocalModes::ECHONL);
        termios::tcsetattr(io::stdin(), OptionalActions::Now, &hidden)?;
    }
    let line = line(what);
    if let Some(visible) = visible {
        termios::tcsetattr(io::stdin(), OptionalActions::Now, &visible)?;
    }
    Ok(line?.trim_end_matches(['\r', '\n']).to_owned().into())
}

fn line(what: &str) -> anyhow::Result<Zeroizing<String>> {
    if io::stdin().is_terminal() {
        eprint!("{what}: ");
    }
    let mut line = Zeroizing::new(String::new());
    let length = io::stdin().read_line(&mut line);
    if length.context("could not read the answer")? == 0 {
        return Err(misuse(format!("no answer was given for \"{what}\"")));
    }
    Ok(line)
}
