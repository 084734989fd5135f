//! The user's own browser: its tabs, and the page in front.

mod tabs;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::tabs::Tab;
use self::tabs::Verb;
use crate::error::{Result, blocking, failed};
use crate::http::web_url;
use crate::programs::needs_a_desktop;
use crate::text::{self, lines_or, one_line};
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::{Link, Output, Page, Services};

const MOST_LISTED: usize = 80;

pub(crate) const AREA: Area = Area {
    name: "browser",
    cues: "tab$, tabs$, browser, safari, chrom, page, link, this site, this article",
    lacks: |services| needs_a_desktop(services).and(tabs::lacks(services)),
    tools: &[
        Entry::of::<ListTabs>(),
        Entry::of::<OpenTab>(),
        Entry::of::<SwitchTab>(),
        Entry::of::<CloseTab>(),
        Entry::of::<ReadPage>(),
        Entry::of::<ListLinks>(),
        Entry::of::<FollowLink>(),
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
struct ListTabs {}

impl Tool for ListTabs {
    const NAME: &'static str = "tab_list";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "List the browser's tabs, with handles such as t1.";
    type Plan = Self;

    fn lacks(services: &Services) -> Option<&'static str> {
        tabs::lacks(services)
    }

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        Ok(Call::new("list your tabs", self))
    }

    /// A tab that is not listed gets no handle, so the console cannot be switched to or closed.
    async fn run(_: Self, services: &Services) -> Result<Output> {
        let mut tabs = tabs::list(services).await?;
        tabs.retain(|tab| services.host.may_show(&tab.app, &tab.title, &tab.url));
        let lines = tabs.iter().take(MOST_LISTED).map(|tab| {
            let (title, address) = (one_line(&tab.title), address_in_words(&tab.url));
            format!("{} | {title} | {address}", services.tabs.name(tab))
        });
        let more = (tabs.len() > MOST_LISTED).then(|| format!("({} in all)", tabs.len()));
        Ok(Output::outside(lines_or(
            lines.chain(more),
            "No tabs are open.",
        )))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct OpenTab {
    url: String,
}

impl Tool for OpenTab {
    const NAME: &'static str = "tab_open";
    const DEED: Deed = Deed::Did("opened a page");
    const ABOUT: &'static str = "Open a web address in a new tab.";
    type Plan = Self;

    async fn prepare(self, _: &Services) -> Result<Call<Self>> {
        let url = web_url(&self.url)?.to_string();
        let call = Call::new("open a page", Self { url: url.clone() });
        Ok(call.place(site(&url).unwrap_or_default()).url(url))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        tabs::open(services, &plan.url).await?;
        Ok(Output::own("The page is open."))
    }
}

fn about_tab(summary: &str, handle: &str, services: &Services) -> Result<Call<Tab>> {
    let tab = services.tabs.get(handle)?;
    let (title, place) = (one_line(&tab.title), site(&tab.url).unwrap_or_default());
    Ok(Call::new(summary, tab).place(place).detail("Tab", title))
}

#[derive(Deserialize, JsonSchema)]
struct SwitchTab {
    /// A handle from tab_list.
    tab: String,
}

impl Tool for SwitchTab {
    const NAME: &'static str = "tab_switch";
    const DEED: Deed = Deed::Did("switched tabs");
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
        Ok(Output::own("The tab is in front."))
    }
}

#[derive(Deserialize, JsonSchema)]
struct CloseTab {
    /// A handle from tab_list.
    tab: String,
}

impl Tool for CloseTab {
    const NAME: &'static str = "tab_close";
    const DEED: Deed = Deed::Did("closed a tab");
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
        Ok(Output::own("The tab is closed."))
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
        let Page {
            title, url, text, ..
        } = front_page(services).await?;
        let (title, text) = (one_line(&title), text::part(&text, plan.part)?);
        let output = Output::outside(format!("{title} | {}\n\n{text}", address_in_words(&url)));
        Ok(output.seen_at(site(&url).unwrap_or_default()))
    }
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
        let mut page = front_page(services).await?;
        let words = text::spaced_words(&plan.words);
        page.links.retain(|link| {
            let own = text::spaced_words(&format!("{} {}", link.label, link.url));
            words
                .split_whitespace()
                .all(|word| own.contains(&format!(" {word} ")))
        });
        let more =
            (page.links.len() > MOST_LISTED).then(|| format!("({} in all)", page.links.len()));
        let web_links = page.links.into_iter().filter_map(|Link { label, url }| {
            let url = web_url(&url).ok()?.to_string();
            let (handle, label) = (services.links.name(&url), one_line(&label));
            Some((
                format!("{handle} | {label} | {}", address_in_words(&url)),
                url,
            ))
        });
        let (lines, urls): (Vec<_>, Vec<_>) = web_links.take(MOST_LISTED).unzip();
        let output = Output::outside(lines_or(
            lines.into_iter().chain(more),
            "The page has no such links.",
        ));
        Ok(output
            .showing(urls)
            .seen_at(site(&page.url).unwrap_or_default()))
    }
}

#[derive(Deserialize, JsonSchema)]
struct FollowLink {
    /// A handle from page_links.
    link: String,
}

impl Tool for FollowLink {
    const NAME: &'static str = "page_follow";
    const DEED: Deed = Deed::Did("opened a page");
    const ABOUT: &'static str = "Open one of the page's links in a new tab.";
    type Plan = OpenTab;

    fn lacks(services: &Services) -> Option<&'static str> {
        needs_a_desktop(services)
    }

    async fn prepare(self, services: &Services) -> Result<Call<OpenTab>> {
        let url = services.links.get(&self.link)?;
        OpenTab { url }.prepare(services).await
    }

    async fn run(plan: OpenTab, services: &Services) -> Result<Output> {
        OpenTab::run(plan, services).await
    }
}
