//! A desktop's records at one moment, as a file.

pub(crate) mod nodes;

use serde::{Deserialize, Serialize};

use crate::mac::tape;
use crate::{Error, Result, Window};

const FORMAT: u32 = 1;

/// What the system said of its windows, and of the elements in one of them.
#[derive(Serialize, Deserialize)]
pub struct Recording {
    version: u32,
    pub(crate) records: Records,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Records {
    Linux(nodes::Records),
    Macos(tape::Records),
}

impl Recording {
    /// A larger file is refused.
    pub const MOST_BYTES: u64 = 64 << 20;

    pub(crate) fn of(records: Records) -> Self {
        Self {
            version: FORMAT,
            records,
        }
    }

    /// Reads a file's text.
    pub fn parse(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let json = json.trim_start_matches('\u{feff}');
        let bad = |error: serde_json::Error| Error::BadRecording(error.to_string());
        match serde_json::from_str::<Header>(json).map_err(bad)?.version {
            FORMAT => serde_json::from_str(json).map_err(bad),
            other => Err(Error::BadRecording(format!(
                "it has format {other}, and this Hushgate reads {FORMAT}"
            ))),
        }
    }

    /// Every text in it that an app or a user wrote, but for the names of apps.
    pub fn texts(&mut self) -> Vec<&mut String> {
        match &mut self.records {
            Records::Linux(records) => records.texts(),
            Records::Macos(records) => records.texts(),
        }
    }

    /// The names of apps, on which the rules and the reading depend.
    pub fn apps(&mut self) -> Vec<&mut String> {
        match &mut self.records {
            Records::Linux(records) => records.apps(),
            Records::Macos(records) => records
                .scene
                .apps
                .iter_mut()
                .map(|app| &mut app.name)
                .collect(),
        }
    }

    pub(crate) fn again(&self, window: Option<&Window>) -> Result<Records> {
        match &self.records {
            Records::Linux(records) => nodes::record(records, window).map(Records::Linux),
            Records::Macos(records) => tape::record(records, window).map(Records::Macos),
        }
    }
}
