//! A browser's tabs: by Apple Events on a Mac, or through a Chromium's DevTools port.

use hushgate_policy::Context;
use reqwest::Method;
use serde::{Deserialize, Serialize};

use crate::Services;
use crate::error::{Result, invalid};
use crate::http::{self, Endpoint, Kind, Reply};

const SCRIPT: &str = include_str!("tabs.js");
const SERVICE: &str = "the browser";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tab {
    #[serde(default = "chromium")]
    pub(super) app: String,
    /// The window's id on a Mac, and the tab's own with DevTools.
    #[serde(alias = "id")]
    pub(super) window: String,
    #[serde(default)]
    index: u32,
    pub(super) title: String,
    pub(super) url: String,
}

impl Tab {
    pub(super) fn window(&self) -> Context {
        Context {
            app: Some(self.app.clone()),
            window: Some(self.title.clone()),
            url: Some(self.url.clone()),
            ..Context::default()
        }
    }
}

fn chromium() -> String {
    "Chromium".to_owned()
}

#[derive(Deserialize)]
struct DevToolsTarget {
    r#type: String,
    #[serde(flatten)]
    tab: Tab,
}

#[derive(Clone, Copy)]
pub(super) enum Verb {
    Show,
    Close,
}

pub(super) fn lacks(services: &Services) -> Option<&'static str> {
    let reachable = services.programs.is_mac() || services.settings.endpoints.devtools.is_some();
    (!reachable).then_some("it needs a Mac, or `devtools` under [tools.endpoints] in config.toml")
}

async fn devtools(services: &Services, method: Method, at: &Endpoint) -> Result<Reply> {
    let request = services.http.request(method, at).await?;
    http::send(SERVICE, Kind::Read, request)
        .await?
        .accepted(SERVICE, "")
}

/// `None` stands for Safari's tabs, unless they are wanted.
pub(super) async fn list(services: &Services, with_safari: bool) -> Result<Vec<Option<Tab>>> {
    let Some(port) = &services.settings.endpoints.devtools else {
        return services
            .programs
            .jxa(SCRIPT, &["list", if with_safari { "Safari" } else { "" }])
            .await;
    };
    let reply = devtools(services, Method::GET, &port.at(&["json", "list"])).await?;
    let targets: Vec<DevToolsTarget> = reply.json(SERVICE)?;
    let pages = targets.into_iter().filter(|target| target.r#type == "page");
    Ok(pages.map(|page| Some(page.tab)).collect())
}

pub(super) async fn open(services: &Services, url: &str) -> Result<()> {
    let Some(port) = &services.settings.endpoints.devtools else {
        return services.programs.open(url).await;
    };
    // DevTools unescapes the whole query once. A parsed URL has no space to become a `+`.
    let escaped: String = url::form_urlencoded::byte_serialize(url.as_bytes()).collect();
    let new = port.at(&["json", "new"]).follow(&format!("?{escaped}"))?;
    devtools(services, Method::PUT, &new).await.map(drop)
}

pub(super) async fn evaluate_on_mac(
    services: &Services,
    tab: &Tab,
    script: &str,
) -> Result<String> {
    let told: serde_json::Value = services
        .programs
        .jxa(
            SCRIPT,
            &[
                "run",
                &tab.app,
                &tab.window,
                &tab.index.to_string(),
                &tab.url,
                script,
            ],
        )
        .await?;
    told.as_str()
        .map(str::to_owned)
        .ok_or_else(|| invalid("that tab is gone, or shows another page"))
}

/// Acts only if the tab still shows the page that was listed.
pub(super) async fn act(services: &Services, verb: Verb, tab: &Tab) -> Result<()> {
    let (script_verb, devtools_verb) = match verb {
        Verb::Show => ("show", "activate"),
        Verb::Close => ("close", "close"),
    };
    let gone = || invalid("that tab is gone, or shows another page; list the tabs again");
    let Some(port) = &services.settings.endpoints.devtools else {
        let values = [
            script_verb,
            &tab.app,
            &tab.window,
            &tab.index.to_string(),
            &tab.url,
        ];
        let done: bool = services.programs.jxa(SCRIPT, &values).await?;
        return done.then_some(()).ok_or_else(gone);
    };
    let same = |now: &Tab| now.window == tab.window && now.url == tab.url;
    if !list(services, false).await?.iter().flatten().any(same) {
        return Err(gone());
    }
    let at = port.at(&["json", devtools_verb, &tab.window]);
    devtools(services, Method::GET, &at).await.map(drop)
}
