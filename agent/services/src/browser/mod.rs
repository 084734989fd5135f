//! The user's own browser: its tabs, and the page in front.

mod script;
mod tabs;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use hushgate_gateway::toolset::{About, Author, Piece};
use hushgate_policy::{Context, Effect};
use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::tabs::Tab;
use self::tabs::Verb;
use crate::error::{Result, blocking, failed};
use crate::http::web_url;
use crate::output::Written;
use crate::text::{self, lines_or, one_line};
use crate::tool::needs_a_desktop;
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::{Link, Output, Page, Services};

/// In the title of every page of the console.
const CONSOLE_TITLE: &str = "hushgate console";
const MOST_LISTED: usize = 80;

pub(crate) const AREA: Area = Area {
    name: "browser",
    cues: "tab$, tabs$, browser, safari, chrom, page, link, this site, this article, javascript",
    lacks: |services| needs_a_desktop(services).and(tabs::lacks(services)),
    tools: &[
        Entry::of::<ListTabs>(),
        Entry::of::<OpenTab>(),
        Entry::of::<SwitchTab>(),
        Entry::of::<CloseTab>(),
        Entry::of::<ReadPage>(),
        Entry::of::<ListLinks>(),
        Entry::of::<FollowLink>(),
        Entry::of::<script::Run>(),
    ],
};

fn site(url: &str) -> Option<String> {
    Some(web_url(url).ok()?.host_str()?.to_owned())
}

/// Without the query, which often holds a token, and unescaped, so that the vault can read it.
fn address_in_words(url: &str) -> String {
    let address = url.split(['?', '#']).next().unwrap_or_default();
    text::shorten(
        &one_line(&percent_decode_str(address).decode_utf8_lossy()),
        200,
    )
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct ListTabs {
    /// Safari's too, if a list has said that they were left out.
    #[serde(default)]
    safari: bool,
}

impl Tool for ListTabs {
    const NAME: &'static str = "tab_list";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "List the browser's tabs, with handles such as t1.";
    type Plan = Self;

    fn lacks(services: &Services) -> Option<&'static str> {
        tabs::lacks(services)
    }

    async fn prepare(self, services: &Services) -> Result<Call<Self>> {
        Ok(match self.safari && services.programs.is_mac() {
            true => Call::new("show the model Safari's tabs, private ones included", self)
                .effect(Effect::Disclose),
            false => Call::new("list your tabs", self),
        })
    }

    /// The console gets no handle, so it cannot be switched to or closed.
    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let tabs = tabs::list(services, plan.safari).await?;
        let left_out = tabs.contains(&None).then(|| Piece::new(Author::User, "(Safari's tabs are left out, since some may be private. `safari: true` asks the user.)"));
        let mut tabs: Vec<_> = tabs.into_iter().flatten().collect();
        tabs.retain(|tab| !tab.title.to_lowercase().contains(CONSOLE_TITLE));
        let lines = tabs.iter().map(|tab| {
            let (title, address) = (one_line(&tab.title), address_in_words(&tab.url));
            let line = format!("{} | {title} | {address}", services.tabs.name(tab));
            Piece {
                about: Some(About::Window(tab.window())),
                ..Piece::new(Author::Anyone, line)
            }
        });
        Ok(Output {
            most: Some(MOST_LISTED),
            ..Output::lines_or(left_out.into_iter().chain(lines), "No tabs are open.")
        })
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct OpenTab {
    url: String,
}

impl Tool for OpenTab {
    const NAME: &'static str = "tab_open";
    const DEED: Deed = Deed::Undoable("opened a page");
    const ABOUT: &'static str = "Open a web address in a new tab.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        let url = web_url(&self.url)?.to_string();
        let call = Call::new("open a page", Self { url: url.clone() });
        Ok(call.place(site(&url).unwrap_or_default()).url(url))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        tabs::open(services, &plan.url).await?;
        Ok(Output::by_anyone("The page is open."))
    }
}

fn about_tab(summary: &str, handle: &str, services: &Services) -> Result<Call<Tab>> {
    let tab: Tab = services.tabs.get(handle)?;
    let window = tab.window();
    let (title, place) = (one_line(&tab.title), site(&tab.url).unwrap_or_default());
    Ok(Call::new(summary, tab)
        .place(place)
        .concerning(window)
        .detail("Tab", title))
}

#[derive(Deserialize, JsonSchema)]
struct SwitchTab {
    /// A handle from tab_list.
    tab: String,
}

impl Tool for SwitchTab {
    const NAME: &'static str = "tab_switch";
    const DEED: Deed = Deed::Undoable("switched tabs");
    const ABOUT: &'static str = "Bring a tab to the front.";
    type Plan = Tab;

    fn lacks(services: &Services) -> Option<&'static str> {
        tabs::lacks(services)
    }

    async fn prepare(self, services: &Services) -> Result<Call<Tab>> {
        about_tab("switch to a tab", &self.tab, services)
    }

    async fn run(tab: Tab, services: &Services) -> Result<Output> {
        tabs::act(services, Verb::Show, &tab).await?;
        Ok(Output::by_anyone("The tab is in front."))
    }
}

#[derive(Deserialize, JsonSchema)]
struct CloseTab {
    /// A handle from tab_list.
    tab: String,
}

impl Tool for CloseTab {
    const NAME: &'static str = "tab_close";
    const DEED: Deed = Deed::Undoable("closed a tab");
    const ABOUT: &'static str = "Close a tab.";
    type Plan = Tab;

    fn lacks(services: &Services) -> Option<&'static str> {
        tabs::lacks(services)
    }

    async fn prepare(self, services: &Services) -> Result<Call<Tab>> {
        about_tab("close a tab", &self.tab, services)
    }

    async fn run(tab: Tab, services: &Services) -> Result<Output> {
        tabs::act(services, Verb::Close, &tab).await?;
        Ok(Output::by_anyone("The tab is closed."))
    }
}

async fn front_page(services: &Services) -> Result<Page> {
    let host = Arc::clone(&services.host);
    blocking(move || host.front_page().map_err(failed)).await
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct ReadPage {
    /// Which part of a long page, from 1.
    part: Option<u16>,
}

impl Tool for ReadPage {
    const NAME: &'static str = "page_read";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "Read the whole of the browser's front page.";
    type Plan = Self;

    fn lacks(services: &Services) -> Option<&'static str> {
        needs_a_desktop(services)
    }

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("read the page in front", self))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let Page { window, text, .. } = front_page(services).await?;
        let [title, url] =
            [&window.window, &window.url].map(|it| it.as_deref().unwrap_or_default());
        // Even a wrong part's error would tell how long the page is.
        let text = text::part(&text, plan.part).unwrap_or_else(|error| error.to_string());
        Ok(of_page(
            format!("{} | {}\n\n{text}", one_line(title), address_in_words(url)),
            window,
        ))
    }
}

fn of_page(text: String, window: Context) -> Output {
    let place = window.url.as_deref().and_then(site);
    Piece {
        place,
        about: Some(About::Window(window)),
        ..Piece::new(Author::Anyone, text)
    }
    .into()
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct ListLinks {
    /// Only links with these words in their label or address.
    #[serde(default)]
    words: String,
}

impl Tool for ListLinks {
    const NAME: &'static str = "page_links";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "List the front page's links, with handles such as l1.";
    type Plan = Self;

    fn lacks(services: &Services) -> Option<&'static str> {
        needs_a_desktop(services)
    }

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("list the page's links", self))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let Page { window, links, .. } = front_page(services).await?;
        let links = links.into_iter().filter_map(|Link { label, url }| {
            let url = web_url(&url).ok()?.to_string();
            let shown = format!("{} | {}", one_line(&label), address_in_words(&url));
            Some(((url, shown.clone()), shown))
        });
        let links = services.matching(links.collect(), &plan.words).await?;
        let more = (links.len() > MOST_LISTED).then(|| format!("({} in all)", links.len()));
        let lines = links.iter().take(MOST_LISTED);
        let lines = lines.map(|(url, shown)| {
            format!(
                "{} | {shown}",
                services.links.name(&(url, &window.app, &window.url))
            )
        });
        Ok(of_page(
            lines_or(lines.chain(more), "The page has no such links."),
            window,
        ))
    }
}

#[derive(Deserialize, JsonSchema)]
struct FollowLink {
    /// A handle from page_links.
    link: String,
}

impl Tool for FollowLink {
    const NAME: &'static str = "page_follow";
    const DEED: Deed = Deed::Undoable("opened a page");
    const ABOUT: &'static str = "Open one of the page's links in a new tab.";
    type Plan = OpenTab;

    fn lacks(services: &Services) -> Option<&'static str> {
        needs_a_desktop(services)
    }

    async fn prepare(self, services: &Services) -> Result<Call<OpenTab>> {
        let (url, app, found_on) = services.links.get(&self.link)?;
        let page = Context {
            app,
            url: found_on,
            ..Context::default()
        };
        Ok(OpenTab { url }.prepare(services).await?.concerning(page))
    }

    async fn run(plan: OpenTab, services: &Services) -> Result<Output> {
        OpenTab::run(plan, services).await
    }
}
