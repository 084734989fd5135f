//! The tools that a model has been given, and those that it can load.

use hushgate_gateway::masking::Masked;
use hushgate_gateway::model::ToolSpec;
use hushgate_gateway::toolset::Toolset;
use hushgate_gateway::{Outcome, Work};
use hushgate_services::Servers;

use super::moves;
use super::work::{Job, Set};
use crate::screen::specs;
use crate::shell;

#[derive(Default)]
pub(super) struct Offer {
    pub(super) loaded: Vec<ToolSpec>,
    pub(super) ready: Vec<ToolSpec>,
    /// The MCP servers that this task has not started, each with the name that the model knows.
    servers: Vec<(String, Masked)>,
    pub(super) has_screen: bool,
}

impl Offer {
    /// Says whether any of the ready tools is wanted.
    pub(super) fn load(&mut self, is_wanted: impl Fn(&ToolSpec) -> bool) -> bool {
        let wanted = self.ready.iter().filter(|tool| is_wanted(tool));
        let new: Vec<_> = wanted
            .clone()
            .filter(|tool| !self.has(tool.name.as_str()))
            .cloned()
            .collect();
        let is_any = wanted.count() > 0;
        self.loaded.extend(new);
        is_any
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.loaded.iter().any(|tool| tool.name.as_str() == name)
    }
}

impl Job<'_> {
    /// What every request has comes first, so that a provider can cache it.
    pub(super) async fn first_offer(&mut self) -> anyhow::Result<Offer> {
        let policy = self.gateway.policy()?;
        let is_on = |area| !policy.settings().areas_off.contains_key(area);
        let mut offer = Offer {
            ready: self.services.specs(),
            has_screen: self.screen.is_some() && is_on("screen"),
            ..Offer::default()
        };
        self.servers.text_only = self.task.text_only();
        self.servers
            .read_config(policy.settings())
            .into_iter()
            .for_each(|fault| self.task.progress(fault));
        for name in self.servers.names() {
            offer.servers.push((name.clone(), self.task.name(&name)?));
        }
        let mut areas: Vec<_> = offer.ready.iter().map(|tool| &tool.area).collect();
        areas.dedup();
        areas.extend(Vec::from_iter(
            offer
                .servers
                .iter()
                .map(|(_, area)| area)
                .filter(|area| !areas.contains(area)),
        ));
        let load_tools = (!areas.is_empty()).then(|| moves::load_tools(&areas));
        if offer.has_screen {
            offer.loaded = [vec![moves::use_screen()], specs::unseen()].concat();
        }
        offer.loaded.extend(
            is_on("shell")
                .then(shell::spec)
                .into_iter()
                .chain(load_tools),
        );
        offer
            .loaded
            .extend(self.services.offer(self.request.text.expose()));
        Ok(offer)
    }

    /// Starts the servers whose names fit, and loads their tools. Gives the model's words for any that failed.
    pub(super) async fn start_servers(
        &mut self,
        offer: &mut Offer,
        fits: impl Fn(&str) -> bool,
    ) -> anyhow::Result<Option<Masked>> {
        let mut failure = None;
        for (server, area) in Vec::from_iter(
            offer
                .servers
                .iter()
                .filter(|(_, area)| fits(area.as_str()))
                .cloned(),
        ) {
            let ran = self
                .run(
                    Work::Look(Servers::LOAD, server.as_str().into()),
                    Set::Servers,
                )
                .await?;
            if let Outcome::NotDone(cause) | Outcome::Failed(cause) = ran.outcome {
                self.task.progress(super::sentence(&cause));
                failure = Some(ran.words);
                continue;
            }
            offer.servers.retain(|(name, _)| *name != server);
            for tool in self.servers.tools_of(&server) {
                let spec =
                    self.task
                        .describe(&server, &tool.name, &tool.description, &tool.schema)?;
                self.servers.offered_as(spec.name.as_str(), tool);
                offer.ready.push(spec);
            }
            offer.load(|tool| tool.area == area);
        }
        Ok(failure)
    }
}
