//! `hushgate mask`.

use crate::exit::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> anyhow::Result<Exit> {
    anyhow::bail!("`hushgate mask` is not built yet")
}
