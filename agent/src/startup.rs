//! Opens the parts that several commands share.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::Context as _;
use hushgate_gateway::rulebook::Rulebook;
use hushgate_gateway::{Gateway, Home};
use hushgate_policy::Policy;
use hushgate_vault::Detector;
use tokio::runtime::Runtime;

use crate::assistant::Assistant;
use crate::config::Config;
use crate::download;
use crate::exit::misuse;
use crate::screen::Screen;
use crate::tools::Toolbox;

pub(crate) fn runtime() -> anyhow::Result<Runtime> {
    Ok(Runtime::new()?)
}

/// The gateway, with the name model only if it is here already.
pub(crate) fn gateway_as_it_is(config: &Config) -> anyhow::Result<Arc<Gateway>> {
    let gateway = Gateway::open(
        Home::locate()?,
        config.model.clone(),
        config.masking.clone(),
        config.limits,
    )?;
    if let Some(folder) = name_model_present(config) {
        gateway.use_name_model(folder);
    }
    Ok(gateway)
}

/// The gateway, ready for work. With no model connected nothing can be sent, so nothing is
/// downloaded, and direct commands work at once and offline.
pub(crate) async fn gateway(config: &Config) -> anyhow::Result<Arc<Gateway>> {
    let gateway = gateway_as_it_is(config)?;
    if gateway.has_model().await?
        && let Some(folder) = tokio::task::block_in_place(|| name_model(config))?
    {
        gateway.use_name_model(folder);
    }
    tokio::spawn(watch_rules(Arc::downgrade(&gateway)));
    Ok(gateway)
}

/// Every check reads the rules anew. This only makes an edit known while nothing else is happening.
async fn watch_rules(gateway: Weak<Gateway>) {
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let Some(gateway) = gateway.upgrade() else {
            return;
        };
        // The gateway announces broken rules itself.
        drop(gateway.policy());
    }
}

/// The assistant, with the toolbox and the desktop that it uses.
pub(crate) fn assistant(
    gateway: &Arc<Gateway>,
    config: &Config,
) -> anyhow::Result<(Assistant, Arc<Toolbox>)> {
    let screen = Screen::connect(gateway.home().folder().to_owned())?;
    let desktop = screen
        .as_ref()
        .map(|screen| Arc::new(screen.desktop.clone()));
    let toolbox = Arc::new(Toolbox::open(gateway, &config.tools, desktop)?);
    Ok((
        Assistant::new(Arc::clone(gateway), Arc::clone(&toolbox), screen),
        toolbox,
    ))
}

/// The rules in force, for commands that need no log.
pub(crate) fn policy(home: &Home) -> anyhow::Result<Arc<Policy>> {
    Rulebook::open(home)
        .map_err(misuse)?
        .current()
        .0
        .map_err(misuse)
}

/// The detector that the assistant would use, for commands that need no log.
pub(crate) fn detector(patterns_only: bool) -> anyhow::Result<Arc<Detector>> {
    let home = Home::locate()?;
    let config = Config::load(&home)?;
    let policy = policy(&home)?;
    let name_model = if patterns_only {
        None
    } else {
        name_model(&config)?
    };
    config.masking.detector(&policy, name_model).map_err(misuse)
}

/// The name model's folder, after downloading it if need be. `None` if the config turns names off.
pub(crate) fn name_model(config: &Config) -> anyhow::Result<Option<PathBuf>> {
    match &config.masking.name_model {
        _ if !config.masking.names => Ok(None),
        Some(folder) => Ok(Some(folder.clone())),
        None => download::ensure(&download::NAMES)
            .map(Some)
            .context("the model that finds names could not be downloaded"),
    }
}

pub(crate) fn name_model_present(config: &Config) -> Option<PathBuf> {
    let folder = config
        .masking
        .name_model
        .clone()
        .or_else(|| download::present(&download::NAMES));
    folder.filter(|_| config.masking.names)
}
