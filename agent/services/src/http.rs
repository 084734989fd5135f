//! HTTP for every service: TLS, limits and back-off in one place.

use std::str::FromStr;
use std::time::Duration;

use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{Client, Method, RequestBuilder, StatusCode, redirect};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;
use url::{Host, Url};

use crate::Error;
use crate::error::{Attempt, Result, causes, failed, invalid};

const TIMEOUT: Duration = Duration::from_secs(30);
const LARGEST_REPLY: usize = 16 << 20;
const TRIES: u32 = 3;
/// A person is waiting, so a longer `Retry-After` is reported instead.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// A URL that is safe to send a secret to: HTTPS, or HTTP that stays on this machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Url")]
pub(crate) struct Endpoint(Url);

impl Endpoint {
    #[expect(clippy::expect_used, reason = "the defaults are tested constants")]
    pub(crate) fn constant(url: &'static str) -> Self {
        url.parse().expect("a valid endpoint")
    }

    pub(crate) fn url(&self) -> &Url {
        &self.0
    }

    pub(crate) fn host(&self) -> String {
        self.0.host_str().unwrap_or_default().to_owned()
    }

    /// Adds path segments, escaped so that none can reach another resource.
    pub(crate) fn at(&self, segments: &[&str]) -> Self {
        let mut url = self.0.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        Self(url)
    }

    /// Follows a reference that the server gave, but never from TLS to plain text.
    pub(crate) fn follow(&self, reference: &str) -> Result<Self> {
        let url = self.0.join(reference).could_not("read the server's link")?;
        if self.0.scheme() == "https" && url.scheme() != "https" {
            return Err(failed("the server pointed to an address without TLS"));
        }
        url.try_into()
    }
}

impl TryFrom<Url> for Endpoint {
    type Error = Error;

    fn try_from(url: Url) -> Result<Self> {
        match url.scheme() {
            "https" => Ok(Self(url)),
            "http" if is_loopback(&url) => Ok(Self(url)),
            _ => Err(invalid(format!("{url} must start with https://"))),
        }
    }
}

impl FromStr for Endpoint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let not_a_url = |_| invalid(format!("`{text}` is not a URL that starts with https://"));
        Url::parse(text).map_err(not_a_url)?.try_into()
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    // Only web schemes have their IPv4 hosts parsed, so read the host again.
    match Host::parse(url.host_str().unwrap_or_default()) {
        Ok(Host::Domain(name)) => name == "localhost",
        Ok(Host::Ipv4(address)) => address.is_loopback(),
        Ok(Host::Ipv6(address)) => address.is_loopback(),
        Err(_) => false,
    }
}

/// An address that a browser or a page reader may be given.
pub(crate) fn web_url(text: &str) -> Result<Url> {
    let url = Url::parse(text.trim()).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| invalid("the address must start with https:// or http://"))
}

/// Clients are built on first use, since loading the system's certificates takes a while.
#[derive(Default)]
pub(crate) struct Http {
    remote: OnceCell<Client>,
    loopback: OnceCell<Client>,
}

/// A client that follows no redirect and repeats no request.
#[expect(
    clippy::disallowed_methods,
    reason = "the tools' HTTP clients are made here"
)]
pub(crate) fn builder(to: &Endpoint) -> reqwest::ClientBuilder {
    let builder = Client::builder()
        .user_agent(concat!("hushgate/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .retry(reqwest::retry::never());
    if is_loopback(to.url()) {
        builder.no_proxy()
    } else {
        builder
    }
}

impl Http {
    pub(crate) async fn request(&self, method: Method, to: &Endpoint) -> Result<RequestBuilder> {
        let client = if is_loopback(to.url()) {
            &self.loopback
        } else {
            &self.remote
        };
        let client = client
            .get_or_try_init(async || builder(to).timeout(TIMEOUT).build())
            .await;
        Ok(client
            .could_not("set up TLS")?
            .request(method, to.0.clone()))
    }
}

/// What it means when a request gets no clear answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// It failed, and may be tried again.
    Read,
    /// It may have happened, and is never tried again.
    Write,
}

pub(crate) struct Reply {
    pub(crate) status: StatusCode,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Vec<u8>,
}

impl Reply {
    pub(crate) fn json<T: DeserializeOwned>(&self, service: &str) -> Result<T> {
        serde_json::from_slice(&self.body).could_not(&format!("read the reply of {service}"))
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The text at a JSON pointer in the body, if the body is JSON.
    pub(crate) fn text_at(&self, pointer: &str) -> Option<String> {
        let body: serde_json::Value = serde_json::from_slice(&self.body).ok()?;
        Some(body.pointer(pointer)?.as_str()?.to_owned())
    }

    /// The server turned the request away unread. Google says so with a 403 too.
    pub(crate) fn is_rate_limit(&self) -> bool {
        let reason = || self.text_at("/error/errors/0/reason").unwrap_or_default();
        self.status == StatusCode::TOO_MANY_REQUESTS
            || (self.status == StatusCode::FORBIDDEN
                && ["rateLimitExceeded", "userRateLimitExceeded"].contains(&reason().as_str()))
    }

    /// Passes a success through. `reason` points at the message in the service's error body.
    pub(crate) fn accepted(self, service: &str, reason: &str) -> Result<Self> {
        if self.status.is_success() {
            return Ok(self);
        }
        if self.is_rate_limit() {
            return Err(failed(format!("{service} is limiting requests; try later")));
        }
        let reason = self.text_at(reason).map(|text| format!(": {text}"));
        let (status, reason) = (self.status, reason.unwrap_or_default());
        Err(failed(format!("{service} answered {status}{reason}")))
    }
}

/// Sends a request. It backs off on a rate limit, and for a read on a server's fault too.
pub(crate) async fn send(service: &str, kind: Kind, request: RequestBuilder) -> Result<Reply> {
    let mut tries = 0;
    loop {
        tries += 1;
        let again = request.try_clone();
        let again =
            again.ok_or_else(|| invalid(format!("the request to {service} is not valid")))?;
        let reply = exchange(service, kind, again).await?;
        let faulty = reply.status.is_server_error();
        if faulty && kind == Kind::Write {
            let status = reply.status;
            return Err(Error::Unclear(format!("{service} answered {status}")));
        }
        let asked = reply
            .header(RETRY_AFTER.as_str())
            .and_then(|s| s.parse().ok());
        let pause = asked.map_or(Duration::from_millis(250 << tries), Duration::from_secs);
        if !(faulty || reply.is_rate_limit()) || tries == TRIES || pause > LONGEST_PAUSE {
            return Ok(reply);
        }
        tokio::time::sleep(pause).await;
    }
}

async fn exchange(service: &str, kind: Kind, request: RequestBuilder) -> Result<Reply> {
    let lost = |error: reqwest::Error| {
        let never_sent = error.is_connect() || error.is_builder();
        let cause = causes(&error.without_url());
        if kind == Kind::Write && !never_sent {
            Error::Unclear(format!("{service} did not answer ({cause})"))
        } else {
            failed(format!("could not reach {service}: {cause}"))
        }
    };
    let mut response = request.send().await.map_err(lost)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(lost)? {
        body.extend(chunk);
        if body.len() > LARGEST_REPLY {
            let fault = format!("{service} sent more than {} MB", LARGEST_REPLY >> 20);
            return Err(match kind {
                Kind::Read => Error::Failed(fault),
                Kind::Write => Error::Unclear(fault),
            });
        }
    }
    Ok(Reply {
        status: response.status(),
        headers: std::mem::take(response.headers_mut()),
        body,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_never_travels_in_plain_text() {
        for url in [
            "https://dav.example",
            "http://127.0.0.1:5232",
            "http://[::1]/",
        ] {
            assert!(url.parse::<Endpoint>().is_ok(), "{url}");
        }
        for url in [
            "http://dav.example",
            "http://localhost.example",
            "dav.example",
        ] {
            assert!(url.parse::<Endpoint>().is_err(), "{url}");
        }
        let secure = Endpoint::constant("https://dav.example/a/");
        assert!(secure.follow("http://localhost/").is_err());
        let escaped = secure.at(&["../b?c"]);
        assert_eq!(escaped.url().as_str(), "https://dav.example/a/..%2Fb%3Fc");
    }
}
