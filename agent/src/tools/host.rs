//! What the tools may use of the gateway and the desktop.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, bail};
use hushgate_desktop::Desktop;
use hushgate_gateway::hub::{Card, Event};
use hushgate_gateway::{Gateway, Halt};
use hushgate_providers::Providers;
use hushgate_services::{Host, Link, Page};

use crate::download;

pub(super) struct Agent {
    pub(super) gateway: Arc<Gateway>,
    pub(super) desktop: Option<Desktop>,
    pub(super) providers: Arc<Providers>,
}

impl Agent {
    fn read_front_page(&self) -> anyhow::Result<Page> {
        let desktop = self.desktop.as_ref().context("there is no desktop")?;
        let windows = desktop.windows()?;
        let mut ordinary = windows.iter().filter(|it| !it.own && it.is_an_apps());
        let found = ordinary.find_map(|window| Some((window, desktop.url(window).ok()??)));
        let (window, url) = found.context("no browser window shows a page that can be read")?;
        let context = desktop.context(window)?;
        let page = desktop
            .whole_page(window)?
            .context("the page can't be read")?;
        // A long page takes long enough to read for another to take its place.
        if [desktop.url(window)?, context.url.clone()]
            .iter()
            .any(|now| now.as_ref() != Some(&url))
        {
            bail!("the page changed while it was being read");
        }
        let end = if page.complete {
            ""
        } else {
            "\n(The page goes on, and is too long to read to its end.)"
        };
        Ok(Page {
            window: context,
            text: page.text + end,
            links: Vec::from_iter(
                page.links
                    .into_iter()
                    .map(|(label, url)| Link { label, url }),
            ),
        })
    }
}

impl Host for Agent {
    fn embedding_model(&self) -> Result<PathBuf, String> {
        download::ensure(&download::EMBEDDINGS).map_err(|error| format!("{error:#}"))
    }

    fn has_desktop(&self) -> bool {
        self.desktop.is_some()
    }

    fn switched_off_by(&self, area: &str) -> Option<hushgate_policy::Layer> {
        // While the rules are broken, no task starts.
        self.gateway
            .policy()
            .ok()?
            .settings()
            .areas_off
            .get(area)
            .copied()
    }

    fn front_page(&self) -> Result<Page, String> {
        self.read_front_page().map_err(|error| format!("{error:#}"))
    }

    fn matches(&self, text: &str, query: &str) -> Result<bool, String> {
        let detector = self.gateway.detector().map_err(|halt| halt.to_string())?;
        detector
            .matches(text, query)
            .map_err(|error| error.to_string())
    }

    fn focused_field(&self, window: u64) -> Option<hushgate_policy::Focused> {
        let desktop = self.desktop.as_ref()?;
        // An app that is behind Hushgate's own terminal reports no focus.
        let at_work = desktop.attend().ok()?.filter(|it| it.id.0 == window)?;
        desktop.context(&at_work).ok()?.focused
    }

    fn is_own_app(&self, name: &str) -> bool {
        let windows = self
            .desktop
            .as_ref()
            .and_then(|desktop| desktop.windows().ok());
        windows.is_none_or(|windows| windows.iter().any(|it| it.own && it.app == name))
    }

    fn switch_model(&self, name: &str) -> Result<String, String> {
        let models = tokio::runtime::Handle::current().block_on(self.providers.models());
        let models = models
            .and_then(|models| models.ok_or(Halt::NoModel))
            .map_err(|halt| halt.to_string())?;
        let model = models.switch(name).map_err(|error| error.to_string())?;
        Ok(model.unwrap_or("the configured models").to_owned())
    }

    fn switch_voice(&self, name: &str) {
        self.gateway
            .hub()
            .publish(Event::SwitchVoice(name.to_owned()));
    }

    fn show(&self, card: Card) {
        self.gateway.hub().publish(Event::Card(card));
    }
}
