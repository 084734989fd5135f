//! The things that rules speak of.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

/// What an action does to the world, whichever way it does it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// Removes a file, message, record or other item.
    Delete,
    /// Writes over, moves or changes something that is stored.
    Overwrite,
    /// Sends, posts or submits something to other people.
    Send,
    /// Spends or moves money.
    Pay,
    /// Gives others access to something.
    Share,
    /// Adds, updates or removes software.
    Install,
    /// Runs code that the gate cannot read.
    Execute,
    /// Changes security or system settings.
    Settings,
    /// Changes an account, its session or its agreements.
    Account,
    /// Loses unsaved work.
    Discard,
    /// Takes private data somewhere that it was not.
    Disclose,
    /// The gate cannot tell.
    Unknown,
}

impl Effect {
    /// Every effect.
    pub const ALL: &[Self] = &[
        Self::Delete,
        Self::Overwrite,
        Self::Send,
        Self::Pay,
        Self::Share,
        Self::Install,
        Self::Execute,
        Self::Settings,
        Self::Account,
        Self::Discard,
        Self::Disclose,
        Self::Unknown,
    ];

    /// The effect's name in rules and JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Delete => "delete",
            Self::Overwrite => "overwrite",
            Self::Send => "send",
            Self::Pay => "pay",
            Self::Share => "share",
            Self::Install => "install",
            Self::Execute => "execute",
            Self::Settings => "settings",
            Self::Account => "account",
            Self::Discard => "discard",
            Self::Disclose => "disclose",
            Self::Unknown => "unknown",
        }
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Effect {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(name.into_deserializer())
    }
}
