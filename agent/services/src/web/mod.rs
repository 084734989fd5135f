//! Search, news and page reading, on Tavily.
//!
//! Pages are fetched by Tavily and never from here, so no URL that a model writes can reach
//! this machine or its network.

use reqwest::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Result, failed, invalid};
use crate::http::{self, Endpoint, Http, Kind, Reply, web_url};
use crate::output::Written;
use crate::secret::Secret;
use crate::store::Stored;
use crate::text::{self, lines_or, one_line};
use crate::tool::{Area, Call, Deed, Entry, Tool};
use crate::{Output, Services};

const SERVICE: &str = "Tavily";
const REASON: &str = "/detail/error";
/// Tavily's own limit.
const LONGEST_QUERY: usize = 400;
/// A rate limit, and the plan's and the key's spend limits.
const EXHAUSTED: [u16; 3] = [429, 432, 433];

pub(crate) const AREA: Area = Area {
    name: "web",
    cues: "search, look up, lookup, google, web$, website, online, internet, news, headline, http, \
           www$, link, url$, article, research, find out, who is, who won, price, how much, \
           latest on, fetch",
    lacks: |_| None,
    tools: &[
        Entry::of::<Search>(),
        Entry::of::<News>(),
        Entry::of::<Read>(),
    ],
};

#[derive(Serialize, Deserialize)]
pub(crate) struct Key(pub(crate) Secret);

impl Stored for Key {
    const SHELF: &'static str = "tavily key";
}

#[derive(Deserialize)]
struct Results {
    #[serde(default)]
    results: Vec<Hit>,
}

#[derive(Deserialize)]
struct Hit {
    url: String,
    title: Option<String>,
    content: Option<String>,
    raw_content: Option<String>,
    published_date: Option<String>,
}

pub(crate) fn host(services: &Services) -> String {
    services.settings.endpoints.tavily.host()
}

async fn post(http: &Http, to: &Endpoint, key: Option<&Key>, body: &Value) -> Result<Reply> {
    let request = http.request(Method::POST, to).await?.json(body);
    let request = match key {
        Some(Key(key)) => request.bearer_auth(key.expose()),
        None => request.header("X-Tavily-Access-Mode", "keyless"),
    };
    http::send(SERVICE, Kind::Read, request).await
}

/// Makes one search with this key, and with no fallback.
pub(crate) async fn try_key(http: &Http, tavily: &Endpoint, key: &Key) -> Result<()> {
    let body = json!({"query": "weather", "max_results": 1});
    let reply = post(http, &tavily.at(&["search"]), Some(key), &body).await?;
    reply.accepted(SERVICE, REASON).map(drop)
}

/// Goes without a key when there is none, or it is used up. A wrong key is reported.
async fn call(services: &Services, operation: &str, body: &Value) -> Result<Reply> {
    services.may_read(AREA.name)?;
    let from_environment = std::env::var("TAVILY_API_KEY")
        .ok()
        .filter(|key| !key.is_empty());
    let key = services
        .store
        .only()?
        .or(from_environment.map(|key| Key(key.into())));
    let to = services.settings.endpoints.tavily.at(&[operation]);
    let mut reply = post(&services.http, &to, key.as_ref(), body).await?;
    if key.is_some() && EXHAUSTED.contains(&reply.status.as_u16()) {
        reply = post(&services.http, &to, None, body).await?;
    }
    reply.accepted(SERVICE, REASON)
}

/// An entry a hit, each with its source.
async fn hits(services: &Services, body: Value) -> Result<Vec<String>> {
    let Results { results } = call(services, "search", &body).await?.json(SERVICE)?;
    let entries = results.into_iter().map(|hit| {
        let content = text::shorten(&one_line(&hit.content.unwrap_or_default()), 600);
        let parts = [hit.title, hit.published_date, Some(hit.url), Some(content)];
        let parts: Vec<_> = parts.iter().flatten().map(|part| one_line(part)).collect();
        parts.join(" | ")
    });
    Ok(entries.collect())
}

pub(crate) async fn brief_search(services: &Services, query: &str) -> Result<Vec<String>> {
    hits(services, json!({"query": query, "max_results": 3})).await
}

async fn search(services: &Services, body: Value) -> Result<Output> {
    let entries = hits(services, body).await?;
    Ok(Output::by_others(lines_or(entries, "Nothing was found.")))
}

fn searching<P>(services: &Services, query: &str, plan: P) -> Result<Call<P>> {
    if query.chars().count() > LONGEST_QUERY {
        return Err(invalid(format!(
            "a query has at most {LONGEST_QUERY} characters"
        )));
    }
    Ok(Call::new("search the web", plan)
        .outbound(host(services))
        .detail("Query", query))
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Search {
    query: String,
}

impl Tool for Search {
    const NAME: &'static str = "web_search";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "Search the web. Name your sources when you answer.";
    type Plan = Self;

    async fn prepare(self, services: &Services) -> Result<Call<Self>> {
        searching(services, &self.query.clone(), self)
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        search(services, json!({"query": plan.query, "max_results": 5})).await
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct News {
    query: String,
    /// How far back to look. A week by default.
    #[serde(default)]
    period: Period,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Period {
    Day,
    #[default]
    Week,
    Month,
    Year,
}

impl Tool for News {
    const NAME: &'static str = "web_news";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "Search recent news. Name your sources when you answer.";
    type Plan = Self;

    async fn prepare(self, services: &Services) -> Result<Call<Self>> {
        searching(services, &self.query.clone(), self)
    }

    async fn run(Self { query, period }: Self, services: &Services) -> Result<Output> {
        let body = json!({"query": query, "max_results": 5, "topic": "news", "time_range": period});
        search(services, body).await
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Read {
    url: String,
    /// Which part of a long page, from 1.
    part: Option<u16>,
}

impl Tool for Read {
    const NAME: &'static str = "web_read";
    const DEED: Deed = Deed::Looked;
    const ABOUT: &'static str = "Read a public web page.";
    type Plan = Self;

    async fn prepare(self, services: &Services) -> Result<Call<Self>> {
        let parsed = web_url(&self.url)?;
        let (url, site) = (parsed.to_string(), parsed.host_str().unwrap_or_default());
        let call = Call::new(
            "fetch a page",
            Self {
                url: url.clone(),
                ..self
            },
        );
        Ok(call.url(url).place(site).outbound(host(services)))
    }

    async fn run(plan: Self, services: &Services) -> Result<Output> {
        let reply = call(services, "extract", &json!({"urls": [plan.url]})).await?;
        let Results { mut results } = reply.json(SERVICE)?;
        // A page that failed comes in a 200.
        let page = results
            .pop()
            .and_then(|hit| hit.raw_content)
            .ok_or_else(|| {
                let reason = reply.text_at("/failed_results/0/error");
                failed(format!(
                    "the page could not be read: {}",
                    reason.as_deref().unwrap_or("no text")
                ))
            })?;
        let text = text::part(&page, plan.part)?;
        Ok(Output::by_others(text))
    }
}

#[cfg(test)]
mod tests;
