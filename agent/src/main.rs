//! The `hushgate` binary: router, vision loop, tools and commands.

mod cli;
mod commands;
mod download;
mod exit;
mod shell;
mod speech;
mod tools;
mod trace;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::exit::{Exit, Misuse};

fn main() -> ExitCode {
    let cli = cli::Cli::parse();
    trace::start();
    // Fails only when a provider is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
    match cli.run() {
        Ok(exit) => exit,
        Err(error) if is_closed_pipe(&error) => Exit::Done,
        Err(error) => {
            eprintln!("hushgate: {error:#}");
            if error.is::<Misuse>() {
                Exit::Misuse
            } else {
                Exit::Failed
            }
        }
    }
    .into()
}

/// The reader of our output has had enough, as in `hushgate audit list | head`.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
