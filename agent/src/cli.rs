//! The command line, defined once for parsing, help, completions and the man page.

use clap::{Parser, Subcommand};

use crate::commands;
use crate::exit::Exit;

const PLACES_AND_EXITS: &str = "\
HUSHGATE_HOME names the folder of config.toml, rules.toml and the log. \
HUSHGATE_MODELS names the folder of downloaded models. `hushgate doctor` shows both.

Exit codes: 0, done. 1, failed, or a check found a fault. 2, wrong usage, config or rules. \
3, the gate stopped it.";

/// A voice assistant that operates your Mac through a model it does not trust.
///
/// With no command, it listens for the wake name, takes typed requests too, and serves the console.
#[derive(Parser)]
#[command(name = "hushgate", version, after_long_help = PLACES_AND_EXITS)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Set up permissions, the microphone, local models and the model provider
    Setup(commands::setup::Args),
    /// Say what works, what doesn't, and how to mend it
    Doctor(commands::doctor::Args),
    /// Carry out one request
    Do(commands::request::Args),
    /// Say whether a request needs a model, and run nothing
    Route(commands::route::Args),
    /// Take back what a task changed
    Undo(commands::request::UndoArgs),
    /// Show exactly what a model would be sent of the screen
    Preview(commands::preview::Args),
    /// Mask personal data in standard input
    Mask(commands::mask::Args),
    /// Paint over personal data in images
    Redact(commands::redact::Args),
    /// List and import MCP servers
    #[command(subcommand)]
    Mcp(commands::mcp::Command),
    /// Check, explain and show the rules
    Policy(commands::policy::Args),
    /// Read, verify and export the log
    Audit(commands::audit::Args),
    /// Erase sealed text, screenshots and values from the log
    Forget(commands::audit::ForgetArgs),
    /// Open the console in a browser
    Console(commands::audit::ConsoleArgs),
    /// Serve the console and the API on 127.0.0.1, without listening
    Serve(commands::serve::Args),
    /// Run WAV files through the microphone's own pipeline
    Hear(commands::hear::Args),
    /// List the microphones
    Microphones,
    /// Connect a mail or calendar account
    Connect(commands::connect::Args),
    /// Start Hushgate at login, or stop doing so
    Service(commands::service::Args),
    /// Print a shell's completions
    Completions(commands::manual::CompletionsArgs),
    /// Print the man page
    Man(commands::manual::ManArgs),
    #[command(name = hushgate_services::READ_DOCUMENT, hide = true)]
    ReadDocument { extension: String },
}

impl Cli {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        let Some(command) = self.command else {
            return commands::listen::run();
        };
        match command {
            Command::Setup(args) => commands::setup::run(args),
            Command::Doctor(args) => commands::doctor::run(args),
            Command::Do(args) => commands::request::run(args),
            Command::Route(args) => commands::route::run(args),
            Command::Mcp(command) => commands::mcp::run(command),
            Command::Undo(args) => commands::request::undo(args),
            Command::Preview(args) => commands::preview::run(args),
            Command::Mask(args) => commands::mask::run(args),
            Command::Redact(args) => commands::redact::run(args),
            Command::Policy(args) => commands::policy::run(args),
            Command::Audit(args) => commands::audit::run(args),
            Command::Forget(args) => commands::audit::forget(args),
            Command::Console(args) => commands::audit::console(args),
            Command::Serve(args) => commands::serve::run(args),
            Command::Hear(args) => commands::hear::run(args),
            Command::Microphones => commands::hear::microphones(),
            Command::Connect(args) => commands::connect::run(args),
            Command::Service(args) => commands::service::run(args),
            Command::Completions(args) => {
                commands::manual::completions(args, <Self as clap::CommandFactory>::command())
            }
            Command::Man(args) => {
                commands::manual::man(args, <Self as clap::CommandFactory>::command())
            }
            Command::ReadDocument { extension } => {
                hushgate_services::read_document(&extension)?;
                Ok(Exit::Done)
            }
        }
    }
}
