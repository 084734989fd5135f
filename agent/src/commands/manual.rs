//! `hushgate completions` and `hushgate man`, both made from the command line's one definition.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context as _;
use clap_complete::Shell;

use crate::exit::Exit;

#[derive(clap::Args)]
pub(crate) struct CompletionsArgs {
    /// The shell to complete in
    shell: Shell,
}

#[derive(clap::Args)]
pub(crate) struct ManArgs {
    /// Write a page for every command to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(crate) fn completions(args: CompletionsArgs, mut cli: clap::Command) -> anyhow::Result<Exit> {
    // The generator panics if its writer fails, as a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "hushgate", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Exit::Done)
}

pub(crate) fn man(args: ManArgs, cli: clap::Command) -> anyhow::Result<Exit> {
    match args.out {
        None => clap_mangen::Man::new(cli).render(&mut io::stdout())?,
        Some(folder) => fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(cli, &folder))
            .with_context(|| format!("{} can't be written", folder.display()))?,
    }
    Ok(Exit::Done)
}
