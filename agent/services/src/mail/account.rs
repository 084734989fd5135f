//! A mail account, and the servers of the common providers.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::error::{Result, invalid};
use crate::http::is_loopback;
use crate::secret::Secret;
use crate::store::Stored;

#[derive(Serialize, Deserialize)]
pub(crate) struct Account {
    pub(crate) address: String,
    pub(crate) name: Option<String>,
    pub(crate) user: String,
    pub(crate) password: Secret,
    pub(crate) imap: Server,
    pub(crate) smtp: Server,
}

impl Stored for Account {
    const SHELF: &'static str = "mail account";
}

impl Account {
    /// These file what they send, though not always at once.
    pub(super) fn server_keeps_sent_mail(&self) -> bool {
        let host = self.smtp.host.to_lowercase();
        host.split('.')
            .any(|label| ["gmail", "googlemail", "zoho", "zohocloud", "office365"].contains(&label))
            || host == "smtp-mail.outlook.com"
    }
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Server {
    pub(super) host: String,
    pub(super) port: u16,
    pub(super) security: Security,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Security {
    Tls,
    /// Required: a server that does not offer it never sees the password.
    StartTls,
    /// For a bridge on this machine.
    Plain,
}

impl Server {
    pub(crate) fn imap(text: &str) -> Result<Self> {
        Self::parse(text, "imap", 993, 143)
    }

    pub(crate) fn smtp(text: &str) -> Result<Self> {
        Self::parse(text, "smtp", 465, 587)
    }

    fn parse(text: &str, protocol: &str, tls_port: u16, starttls_port: u16) -> Result<Self> {
        let wrong = || {
            invalid(format!(
                "`{text}` is not a server; write HOST, {protocol}s://HOST:PORT for TLS, \
                 or {protocol}://HOST:PORT for STARTTLS"
            ))
        };
        let text = text.trim();
        let url = match text.rsplit_once(':') {
            _ if text.contains("://") => text.to_owned(),
            Some((_, port)) if port.parse() == Ok(starttls_port) => format!("{protocol}://{text}"),
            _ => format!("{protocol}s://{text}"),
        };
        let url = Url::parse(&url).map_err(|_| wrong())?;
        let (security, port) = match url.scheme().strip_prefix(protocol) {
            Some("s") => (Security::Tls, tls_port),
            Some("") => (Security::StartTls, starttls_port),
            Some("+plain") if is_loopback(&url) => (Security::Plain, starttls_port),
            Some("+plain") => {
                return Err(invalid("only a server on this machine may go without TLS"));
            }
            _ => return Err(wrong()),
        };
        let host = url.host_str().ok_or_else(wrong)?;
        Ok(Self {
            host: host.trim_matches(['[', ']']).to_lowercase(),
            port: url.port().unwrap_or(port),
            security,
        })
    }
}

/// The IMAP and SMTP servers of an address, where its provider is well known.
pub fn known_mail_servers(address: &str) -> Option<(&'static str, &'static str)> {
    match address.rsplit_once('@')?.1.to_lowercase().as_str() {
        "gmail.com" | "googlemail.com" => Some(("imap.gmail.com", "smtp.gmail.com")),
        "icloud.com" | "me.com" | "mac.com" => Some(("imap.mail.me.com", "smtp.mail.me.com:587")),
        "fastmail.com" | "fastmail.fm" => Some(("imap.fastmail.com", "smtp.fastmail.com")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn servers_are_read_as_people_write_them() {
        for (text, port, security) in [
            (" Mail.Example.com ", 465, Security::Tls),
            ("mail.example.com:587", 587, Security::StartTls),
            ("smtp://mail.example.com", 587, Security::StartTls),
            ("smtps://mail.example.com:2465", 2465, Security::Tls),
        ] {
            let host = "mail.example.com".to_owned();
            assert_eq!(
                Server::smtp(text).unwrap(),
                Server {
                    host,
                    port,
                    security
                }
            );
        }
        assert!(Server::smtp("smtp+plain://127.0.0.1:1025").is_ok());
        for text in [
            "smtp+plain://mail.example.com",
            "imaps://mail.example.com",
            "",
        ] {
            assert!(Server::smtp(text).is_err(), "{text}");
        }
    }
}
