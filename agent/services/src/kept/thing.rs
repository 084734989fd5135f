//! Each kind of thing that can be put back.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::store::Number;

/// The names are part of the stored format.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Thing {
    File(OsString),
    Row {
        shelf: String,
        number: Number,
    },
    /// By the calendar's own id.
    Event(String),
    /// By its Message-ID.
    Draft(String),
    Note(String),
    Reminder(String),
    Clipboard,
    Volume,
    Muting,
    Typing {
        window: u64,
        app: String,
        label: String,
    },
}
