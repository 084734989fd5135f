//! `hushgate hear`.

use crate::exit::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> anyhow::Result<Exit> {
    anyhow::bail!("`hushgate hear` is not built yet")
}

pub(crate) fn microphones() -> anyhow::Result<Exit> {
    anyhow::bail!("`hushgate microphones` is not built yet")
}
