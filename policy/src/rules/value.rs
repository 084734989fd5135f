//! The values in a rules file. Each is checked as it is read, so its error has its line.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use url::{Host, Url};

use crate::path::PathPattern;
use crate::text::{caseless, in_domain, stars_match, words};

/// A value that is read from a string.
pub(super) trait Value: Sized {
    /// What a faulty one should have been.
    const EXPECTED: &str;

    fn parse(text: &str) -> Option<Self>;
}

/// A value, and the text that it was read from.
#[derive(Clone, Debug)]
pub(super) struct Checked<T> {
    pub text: String,
    pub value: T,
}

impl<'de, T: Value> Deserialize<'de> for Checked<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?.trim().to_owned();
        match T::parse(&text) {
            Some(value) => Ok(Self { text, value }),
            None => Err(D::Error::custom(format!("`{text}` is not {}", T::EXPECTED))),
        }
    }
}

impl<T> JsonSchema for Checked<T> {
    fn schema_name() -> Cow<'static, str> {
        "String".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

impl<T> fmt::Display for Checked<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A name, in any letter case, in which `*` is a wildcard.
#[derive(Clone, Debug)]
pub(super) struct Name(pub String);

impl Name {
    /// `name` is caseless already.
    pub(super) fn matches(&self, name: &str) -> bool {
        stars_match(&self.0, name)
    }
}

impl Value for Name {
    const EXPECTED: &str = "a name";

    fn parse(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self(caseless(text)))
    }
}

/// A host and its subdomains.
#[derive(Clone, Debug)]
pub(super) struct Domain(pub String);

impl Domain {
    pub(super) fn covers(&self, host: &str) -> bool {
        in_domain(host, &self.0)
    }
}

impl Value for Domain {
    const EXPECTED: &str = "a domain; write it as `example.com`, which covers its subdomains too";

    fn parse(text: &str) -> Option<Self> {
        let bare = text
            .trim_start_matches("*.")
            .trim_start_matches('@')
            .trim_matches('.');
        Host::parse(bare)
            .ok()
            .filter(|_| !bare.contains(['*', ',']))
            .map(|host| Self(host.to_string()))
    }
}

#[derive(Clone, Debug)]
pub(super) struct PathName(pub PathPattern);

impl Value for PathName {
    const EXPECTED: &str = "a path that starts with `/`, `~/` or `**/`, with no braces, variable or second `**` inside it";

    fn parse(text: &str) -> Option<Self> {
        PathPattern::parse(text)
            .filter(|_| !text.contains(['{', '$']))
            .map(Self)
    }
}

/// Whole words in a row, in any letter case.
#[derive(Clone, Debug)]
pub(super) struct Phrase(Vec<String>);

impl Phrase {
    pub(super) fn occurs_in(&self, said: &[String]) -> bool {
        said.windows(self.0.len()).any(|run| run == self.0)
    }
}

impl Value for Phrase {
    const EXPECTED: &str = "a word or phrase; wildcards don't work here, so list each form";

    fn parse(text: &str) -> Option<Self> {
        Some(words(text))
            .filter(|words| !words.is_empty() && !text.contains('*'))
            .map(Self)
    }
}

/// The kinds that the vault knows by itself.
pub(super) const KINDS: [&str; 12] = [
    "EMAIL", "PHONE", "CARD", "IBAN", "SSN", "ID", "PERSON", "ADDRESS", "DOB", "IP", "SECRET",
    "NUMBER",
];

/// A kind of masked value.
#[derive(Clone, Debug)]
pub(super) struct DataKind(pub String);

impl Value for DataKind {
    const EXPECTED: &str = "a kind of data, such as `CARD`: letters and underscores";

    fn parse(text: &str) -> Option<Self> {
        let is_name = text.starts_with(|c: char| c.is_ascii_alphabetic())
            && text.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
        is_name.then(|| Self(text.to_ascii_uppercase()))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Expression;

impl Value for Expression {
    const EXPECTED: &str = "a regular expression that needs at least one character (look-around and back-references don't work)";

    fn parse(text: &str) -> Option<Self> {
        regex::Regex::new(text)
            .ok()
            .filter(|regex| !regex.is_match(""))
            .map(|_| Self)
    }
}

pub(super) struct Endpoint;

impl Value for Endpoint {
    const EXPECTED: &str = "an http or https URL";

    fn parse(text: &str) -> Option<Self> {
        Url::parse(text)
            .ok()
            .filter(|url| ["http", "https"].contains(&url.scheme()))
            .map(|_| Self)
    }
}

pub(super) struct Region;

impl Value for Region {
    const EXPECTED: &str = "a region, such as `eu-west-1`";

    fn parse(text: &str) -> Option<Self> {
        (text.contains('-')
            && text
                .chars()
                .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-'))
        .then_some(Self)
    }
}

#[derive(Clone, Debug)]
pub(super) struct HostAndPort;

impl Value for HostAndPort {
    const EXPECTED: &str = "a host and a port, such as `logs.example.com:6514`";

    fn parse(text: &str) -> Option<Self> {
        let (host, port) = text.rsplit_once(':')?;
        (Host::parse(host).is_ok() && port.parse::<std::num::NonZeroU16>().is_ok()).then_some(Self)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Dollars(pub f64);

impl<'de> Deserialize<'de> for Dollars {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match f64::deserialize(deserializer)? {
            sum if sum.is_finite() && sum >= 0.0 => Ok(Self(sum)),
            sum => Err(D::Error::custom(format!("{sum} is not a sum of dollars"))),
        }
    }
}

/// Deserializes a string that must be a `T`.
pub(super) fn text_of<'de, T: Value, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<String, D::Error> {
    Checked::<T>::deserialize(deserializer).map(|checked| checked.text)
}

/// The areas of the assistant's everyday tools.
pub const AREAS: [&str; 18] = [
    "mail",
    "calendar",
    "tasks",
    "reminders",
    "memory",
    "skills",
    "web",
    "weather",
    "briefings",
    "files",
    "browser",
    "notes",
    "messages",
    "media",
    "clipboard",
    "apps",
    "scripts",
    "assistant",
];

/// An area that can be switched off.
#[derive(Clone, Debug)]
pub(super) struct Area;

impl Value for Area {
    const EXPECTED: &str = "an area; use screen, shell, mcp, or one that docs/tools.md names";

    fn parse(text: &str) -> Option<Self> {
        (AREAS.contains(&text) || ["screen", "shell", "mcp"].contains(&text)).then_some(Self)
    }
}
