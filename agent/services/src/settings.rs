//! The `[tools]` table of `config.toml`.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use crate::clock::Zone;
use crate::http::Endpoint;

/// The `[tools]` table of `config.toml`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[serde(deserialize_with = "area_names")]
    pub(crate) off: Vec<String>,
    pub(crate) time_zone: Option<Zone>,
    pub(crate) place: Option<String>,
    pub(crate) units: Units,
    pub(crate) editor: Option<String>,
    pub(crate) endpoints: Endpoints,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Units {
    #[default]
    Metric,
    Imperial,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Endpoints {
    pub(crate) tavily: Endpoint,
    pub(crate) forecast: Endpoint,
    pub(crate) geocoding: Endpoint,
    pub(crate) google_sign_in: Endpoint,
    pub(crate) google_token: Endpoint,
    pub(crate) google_calendar: Endpoint,
    /// A Chromium's `--remote-debugging-port`.
    pub(crate) devtools: Option<Endpoint>,
}

impl Default for Endpoints {
    fn default() -> Self {
        Self {
            tavily: Endpoint::constant("https://api.tavily.com"),
            forecast: Endpoint::constant("https://api.open-meteo.com/v1/forecast"),
            geocoding: Endpoint::constant("https://geocoding-api.open-meteo.com/v1/search"),
            google_sign_in: Endpoint::constant("https://accounts.google.com/o/oauth2/v2/auth"),
            google_token: Endpoint::constant("https://oauth2.googleapis.com/token"),
            google_calendar: Endpoint::constant("https://www.googleapis.com/calendar/v3"),
            devtools: None,
        }
    }
}

/// A misspelt name must not leave an area switched on.
fn area_names<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let names = Vec::<String>::deserialize(deserializer)?;
    let known = hushgate_policy::AREAS;
    match names.iter().find(|name| !known.contains(&name.as_str())) {
        Some(name) => Err(D::Error::custom(format!(
            "no tools are called `{name}`; choose from {}",
            known.join(", ")
        ))),
        None => Ok(names),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_wrong_setting_is_named() {
        for (table, cause) in [
            (json!({"off": ["email"]}), "no tools are called `email`"),
            (
                json!({"time_zone": "Sydney"}),
                "`Sydney` is not a time zone",
            ),
            (
                json!({"endpoints": {"tavily": "http://a.example"}}),
                "https",
            ),
            (json!({"city": "Oslo"}), "unknown field `city`"),
        ] {
            let error = serde_json::from_value::<Settings>(table).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}
