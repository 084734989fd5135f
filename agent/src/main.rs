//! The `hushgate` binary: router, vision loop, tools and commands.

/// A regular expression that is compiled on first use.
macro_rules! pattern {
    ($source:literal) => {
        std::sync::LazyLock::new(|| {
            #[allow(
                clippy::expect_used,
                reason = "a literal, which the unit tests compile"
            )]
            regex::Regex::new($source).expect("a valid pattern")
        })
    };
}

mod assistant;
mod cli;
mod commands;
mod config;
mod download;
mod exit;
mod grammar;
mod interrupt;
mod logged;
mod mac;
mod paths;
mod schema;
mod screen;
mod shell;
mod speech;
mod startup;
mod terminal;
mod tools;
mod trace;
mod visit;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::exit::Exit;

fn main() -> ExitCode {
    let cli = cli::Cli::parse();
    trace::start();
    // Fails only when a provider is installed already.
    #[expect(
        deprecated,
        reason = "ring is the one cryptography library in the build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    match hushgate_desktop::run_main(|| cli.run()) {
        Ok(exit) => exit,
        Err(error) if is_closed_pipe(&error) => Exit::Done,
        Err(error) => {
            eprintln!("hushgate: {error:#}");
            Exit::of_error(&error)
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
