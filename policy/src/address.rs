//! Addresses as a browser reads them.

use std::net::Ipv6Addr;

use url::{Host, Url};

use crate::text::in_domain;

/// Reads an address as a browser's address bar does, with or without its scheme.
pub(crate) fn parse_address(address: &str) -> Option<Url> {
    let address = address.trim();
    let has_port = address.split_once(':').is_some_and(|(host, rest)| {
        (host.contains('.') || is_this_machine(host))
            && rest.starts_with(|c: char| c.is_ascii_digit())
    });
    match Url::parse(address) {
        Ok(url) if !has_port => Some(url),
        _ if address.starts_with(['/', '~', '-']) || (address.contains("://") && !has_port) => None,
        _ => Url::parse(&format!("https://{address}")).ok(),
    }
}

pub(crate) fn host_of(address: &str) -> Option<String> {
    let url = parse_address(address)?;
    url.host_str()
        .map(|host| host.trim_end_matches('.').to_ascii_lowercase())
}

/// The text with its percent escapes decoded.
pub(crate) fn decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text)
        .decode_utf8_lossy()
        .into_owned()
}

/// Whether a host is this machine, in any of the spellings that a URL allows.
pub(crate) fn is_this_machine(host: &str) -> bool {
    match Host::parse(host) {
        Ok(Host::Domain(name)) => {
            let name = name.trim_end_matches('.');
            in_domain(name, "localhost")
                || ["localhost.localdomain", "ip6-localhost"].contains(&name)
        }
        Ok(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Ok(Host::Ipv6(address)) => is_own_ipv6(address),
        Err(_) => false,
    }
}

pub(crate) fn is_own_ipv6(address: Ipv6Addr) -> bool {
    address.to_canonical().is_loopback() || address.to_canonical().is_unspecified()
}
