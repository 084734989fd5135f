//! A model service's address, and the HTTP client that may talk to it.
#![expect(
    clippy::disallowed_methods,
    reason = "the providers' one client is made here"
)]

use std::fmt;
use std::time::Duration;

use url::{Host, Url};

use crate::error::{ModelError, root_cause};

pub(crate) const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);

/// A base URL that is either HTTPS or on this machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint(Url);

impl Endpoint {
    /// `source` names the setting, for the error.
    pub(crate) fn parse(text: &str, source: &str) -> Result<Self, ModelError> {
        let wrong = |why: &str| ModelError::Config(format!("{source} {why}"));
        let url = Url::parse(text.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| wrong("is not a URL that starts with https://"))?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(wrong("holds a user name or password; use `key_variable`"));
        }
        if url.query().is_some() || url.fragment().is_some() {
            return Err(wrong("must end with its path, with no ? or #"));
        }
        let endpoint = Self(url);
        if !endpoint.is_encrypted() && !endpoint.is_loopback() {
            return Err(wrong(&format!(
                "is {endpoint}, but plain http is allowed for loopback only; use https"
            )));
        }
        Ok(endpoint)
    }

    /// Whether it is on this machine.
    pub fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }

    pub(crate) fn is_encrypted(&self) -> bool {
        self.0.scheme() == "https"
    }

    /// Its port, if it has one.
    pub fn port(&self) -> Option<u16> {
        self.0.port_or_known_default()
    }

    /// Whether requests stay on this machine or go to one of AWS's own hosts in `region`.
    pub(crate) fn stays_within(&self, region: &str) -> bool {
        let host = self.0.host_str().unwrap_or_default();
        self.is_loopback()
            || ["amazonaws.com", "vpce.amazonaws.com", "api.aws"]
                .iter()
                .any(|domain| host.ends_with(&format!(".{region}.{domain}")))
    }

    /// A client that follows no redirect, and never sends loopback traffic through a proxy.
    pub(crate) fn http_client(&self) -> Result<reqwest::Client, ModelError> {
        // This fails only when a provider is installed already.
        #[expect(deprecated, reason = "ring is the one TLS library that is linked")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT);
        if self.is_loopback() {
            builder = builder.no_proxy();
        }
        if !self.is_encrypted() {
            // Loading the system's roots is slow, and fails where there are none.
            builder = builder.tls_certs_only([]);
        }
        builder
            .build()
            .map_err(|error| ModelError::Unreachable(root_cause(&error)))
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_for_loopback_only() {
        for allowed in [
            "https://models.example/v1/",
            "http://127.0.0.1:8080",
            "http://LOCALHOST:11434/v1",
            " http://[::1]:9 ",
        ] {
            assert!(Endpoint::parse(allowed, "x").is_ok(), "{allowed}");
        }
        for (refused, why) in [
            ("http://models.example", "loopback only"),
            ("http://192.0.2.7:11434", "loopback only"),
            ("http://localhost.models.example", "loopback only"),
            ("http://127.0.0.1@models.example", "user name"),
            ("https://models.example/?key=1", "no ? or #"),
            ("localhost:11434", "not a URL"),
            ("", "not a URL"),
        ] {
            let message = Endpoint::parse(refused, "x").unwrap_err().to_string();
            assert!(message.contains(why), "{refused}: {message}");
        }
    }
}
