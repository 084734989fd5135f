//! Opens the parts that several commands share.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context as _;
use hushgate_audit::Log;
use hushgate_gateway::hub::Channels;
use hushgate_gateway::masking::Detector;
use hushgate_gateway::rulebook::Rulebook;
use hushgate_gateway::{Gateway, Halt, Home};
use hushgate_policy::Policy;
use hushgate_providers::Providers;
use hushgate_serve::Server;
use hushgate_serve::review::{Upkeep, duties};
use hushgate_services::Services;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::{Receiver, channel};

use crate::assistant::Assistant;
use crate::config::Config;
use crate::download;
use crate::exit::misuse;
use crate::screen::Screen;
use crate::tools;
use hushgate_serve::review::Sources;

pub(crate) fn runtime() -> anyhow::Result<Runtime> {
    Ok(Runtime::new()?)
}

/// The gateway, and what is attached to it for as long as the process runs.
pub(crate) struct Core {
    /// First, so that it forwards the last records while the rest is still there.
    _upkeep: Upkeep,
    pub(crate) gateway: Arc<Gateway>,
    pub(crate) channels: Channels,
    pub(crate) providers: Arc<Providers>,
}

impl Core {
    /// With the name model only if it is here already.
    pub(crate) fn as_it_is(config: &Config) -> anyhow::Result<Self> {
        let (gateway, channels) =
            Gateway::open(Home::locate()?, config.masking.clone(), config.limits)?;
        if let Some(folder) = name_model_present(config) {
            gateway.use_name_model(folder);
        }
        let log = Log::open(gateway.home().folder(), gateway.keys())?;
        // Reading the rules each round also makes an edit known while nothing else is happening.
        let ruled = Arc::clone(&gateway);
        duties(&*gateway.policy()?).map_err(|error| Halt::Rules(error.to_string()))?;
        Ok(Self {
            _upkeep: Upkeep::start(Arc::new(log), move || duties(&*ruled.policy().ok()?).ok()),
            providers: Providers::new(Arc::clone(&gateway), config.model.clone()),
            gateway,
            channels,
        })
    }

    /// Ready for work. With no model connected nothing can be sent, so nothing is downloaded, and
    /// direct commands work at once and offline.
    pub(crate) async fn open(config: &Config) -> anyhow::Result<Self> {
        let core = Self::as_it_is(config)?;
        config.overruled.iter().for_each(|news| eprintln!("{news}"));
        if core.has_an_upstream().await?
            && let Some(folder) = tokio::task::block_in_place(|| name_model(config))?
        {
            core.gateway.use_name_model(folder);
        }
        Ok(core)
    }

    /// The API can reach Anthropic where the assistant has no model.
    pub(crate) async fn has_an_upstream(&self) -> Result<bool, Halt> {
        let anthropic = self
            .providers
            .relay(hushgate_providers::Dialect::Messages)
            .await;
        Ok(self.providers.has_model().await? || matches!(anthropic, Ok(Some(_))))
    }

    /// The assistant, and the everyday tools that it uses.
    pub(crate) fn assistant(&self, config: &Config) -> anyhow::Result<(Assistant, Services)> {
        self.assistant_on(
            config,
            Screen::connect(self.gateway.home().folder().to_owned())?,
        )
    }

    /// The same, with this screen or none.
    pub(crate) fn assistant_on(
        &self,
        config: &Config,
        mut screen: Option<Screen>,
    ) -> anyhow::Result<(Assistant, Services)> {
        let desktop = screen.as_ref().map(|screen| screen.desktop.clone());
        let (gateway, providers) = (Arc::clone(&self.gateway), Arc::clone(&self.providers));
        let services = tools::open(
            Arc::clone(&gateway),
            Arc::clone(&providers),
            &config.tools,
            desktop,
        )?;
        screen
            .iter_mut()
            .for_each(|screen| screen.journal = Some(services.journal.clone()));
        Ok((
            Assistant::new(gateway, providers, services.clone(), screen),
            services,
        ))
    }

    /// The API and the console on this port, and the id of each task whose Undo button is pressed.
    pub(crate) async fn server(
        &self,
        port: u16,
        office: Option<Sources>,
    ) -> std::io::Result<(Server, Receiver<String>)> {
        let (undo, to_undo) = channel(1);
        let (gateway, providers) = (Arc::clone(&self.gateway), Arc::clone(&self.providers));
        Ok((
            Server::bind(
                gateway,
                self.channels.clone(),
                providers,
                port,
                undo,
                office,
            )
            .await?,
            to_undo,
        ))
    }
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
    config
        .overruled
        .iter()
        .filter(|_| !patterns_only)
        .for_each(|news| eprintln!("{news}"));
    let name_model = if patterns_only {
        None
    } else {
        name_model(&config)?
    };
    config
        .masking
        .detector(&policy, name_model, &|news| eprintln!("{news}"))
        .map_err(misuse)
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
