//! What the tools may use of the gateway and the desktop.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, bail};
use hushgate_desktop::Desktop;
use hushgate_gateway::Gateway;
use hushgate_gateway::hub::{self, Event};
use hushgate_gateway::rulebook::path_facts;
use hushgate_policy::{Action, Context, Decision, Facts, ToolCall};
use hushgate_services::{Card, Host, Link, Page};
use hushgate_vault::Plain;

use crate::download;

/// In the title of every page of the console.
const CONSOLE_TITLE: &str = "hushgate console";

pub(super) struct Agent {
    pub(super) gateway: Arc<Gateway>,
    pub(super) desktop: Option<Arc<Desktop>>,
}

impl Agent {
    fn read_front_page(&self) -> anyhow::Result<Page> {
        let desktop = self.desktop.as_ref().context("there is no desktop")?;
        let windows = desktop.windows()?;
        let mut ordinary = windows
            .iter()
            .filter(|it| !it.own && !it.popup && !it.chrome);
        let found = ordinary.find_map(|window| Some((window, desktop.url(window).ok()??)));
        let (window, url) = found.context("no browser window shows a page that can be read")?;
        let policy = self.gateway.policy()?;
        if policy.never_capture(&desktop.context(window)?) {
            bail!("the rules keep that page from being read");
        }
        let page = desktop
            .whole_page(window)?
            .context("the page can't be read")?;
        // A long page takes long enough to read for another to take its place.
        if desktop.url(window)?.as_ref() != Some(&url) {
            bail!("the page changed while it was being read");
        }
        let end = if page.complete {
            ""
        } else {
            "\n(The page goes on, and is too long to read to its end.)"
        };
        Ok(Page {
            title: window.title.clone(),
            url,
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

    fn front_page(&self) -> Result<Page, String> {
        self.read_front_page().map_err(|error| format!("{error:#}"))
    }

    fn may_show(&self, app: &str, title: &str, url: &str) -> bool {
        let context = Context {
            app: Some(app.to_owned()),
            window: Some(title.to_owned()),
            url: Some(url.to_owned()),
            ..Context::default()
        };
        !title.to_lowercase().contains(CONSOLE_TITLE)
            && self
                .gateway
                .policy()
                .is_ok_and(|policy| !policy.never_capture(&context))
    }

    fn is_own_app(&self, name: &str) -> bool {
        let windows = self
            .desktop
            .as_ref()
            .and_then(|desktop| desktop.windows().ok());
        windows.is_none_or(|windows| windows.iter().any(|it| it.own && it.app == name))
    }

    fn denies(&self, call: ToolCall) -> bool {
        let Ok(policy) = self.gateway.policy() else {
            return true;
        };
        let (action, context) = (Action::Tool(call), Context::default());
        let mut facts = Facts::default();
        path_facts(&policy, &action, &context, self.gateway.home(), &mut facts);
        policy.judge(&action, &context, &facts).decision == Decision::Deny
    }

    fn switch_model(&self, name: &str) -> Result<String, String> {
        let switched = tokio::runtime::Handle::current().block_on(self.gateway.switch_model(name));
        let model = switched.map_err(|halt| halt.to_string())?;
        Ok(model.unwrap_or_else(|| "the configured models".to_owned()))
    }

    fn switch_voice(&self, name: &str) {
        self.gateway
            .hub()
            .publish(Event::SwitchVoice(name.to_owned()));
    }

    fn show(&self, card: Card) {
        self.gateway.hub().publish(Event::Card(for_the_hub(card)));
    }
}

pub(super) fn for_the_hub(card: Card) -> hub::Card {
    hub::Card {
        title: card.title.into(),
        lines: card.lines.into_iter().map(Plain::from).collect(),
    }
}
