//! `hushgate mcp`: the user's MCP servers.

use std::path::PathBuf;

use anyhow::Context as _;
use hushgate_gateway::Home;
use hushgate_policy::printable;
use hushgate_services::{Importable, Servers};

use crate::config::Config;
use crate::exit::{Exit, misuse};
use crate::startup;
use crate::terminal::{prompt, say};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Start each server in mcp.json, and show its tools and which of them ask
    List,
    /// Offer the servers that other clients have set up, and copy those you pick into mcp.json
    Import {
        /// Another client's file [default: those of Claude, Cursor, VS Code, Zed and others]
        file: Option<PathBuf>,
        /// Copy them all without asking
        #[arg(long)]
        yes: bool,
    },
}

pub(crate) fn run(command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::List => startup::runtime()?.block_on(list()),
        Command::Import { file, yes } => {
            file.as_ref()
                .map(|file| file.metadata().with_context(|| file.display().to_string()))
                .transpose()?;
            if import(file, yes)? == 0 {
                say("No other client has a server that Hushgate lacks.")?;
            }
            Ok(Exit::Done)
        }
    }
}

/// Says how many servers there were to offer.
pub(super) fn import(file: Option<PathBuf>, all: bool) -> anyhow::Result<usize> {
    let (home, user) = (
        Home::locate()?,
        std::env::home_dir().context("there is no home folder")?,
    );
    let found = Importable::find(home.folder(), &user, file.as_deref()).map_err(misuse)?;
    let count = found.len();
    for server in found {
        let name = printable(&server.name).to_string();
        if all
            || prompt::agrees(&format!(
                "{} has the MCP server {name}: {}. Add it?",
                server.file.display(),
                printable(&server.in_words())
            ))?
        {
            server.import(home.folder())?;
            say(&format!("Added {name}."))?;
        }
    }
    Ok(count)
}

async fn list() -> anyhow::Result<Exit> {
    let config = Config::load(&Home::locate()?)?;
    let core = startup::Core::as_it_is(&config)?;
    let mut servers = Servers::new(core.assistant_on(&config, None)?.1);
    let mut faults = servers.read_config(core.gateway.policy()?.settings());
    for name in servers.names() {
        match servers.load(&name).await {
            Ok(news) => news.iter().try_for_each(|news| say(&printable(news)))?,
            Err(error) => faults.push(format!("The MCP server {name} failed: {error}.")),
        }
        for tool in servers.tools_of(&name) {
            let effects = Vec::from_iter(tool.effects().iter().map(ToString::to_string)).join(", ");
            say(&format!(
                "{}: {}",
                tool.name,
                if effects.is_empty() {
                    "only reads".into()
                } else {
                    format!("asks ({effects})")
                }
            ))?;
        }
    }
    if faults.is_empty() && servers.names().is_empty() {
        say("mcp.json lists no server. `hushgate mcp import` offers those of other clients.")?;
    }
    faults
        .iter()
        .for_each(|fault| eprintln!("{}", printable(fault)));
    Ok(if faults.is_empty() {
        Exit::Done
    } else {
        Exit::Failed
    })
}
