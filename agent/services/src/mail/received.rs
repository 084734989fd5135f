//! A mail as a mailbox gives it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::invalid;

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Folder {
    #[default]
    Inbox,
    Sent,
    Drafts,
    Archive,
}

/// One mail for good: a UID means nothing once the folder's UIDVALIDITY has changed.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MailRef {
    pub(super) folder: String,
    pub(super) validity: u32,
    pub(super) uid: u32,
}

pub(crate) struct Fetched {
    pub(super) reference: MailRef,
    pub(super) unread: bool,
    pub(super) draft: bool,
    pub(super) raw: Vec<u8>,
}

pub(super) fn gone() -> crate::Error {
    invalid("that mail has been moved or deleted; search again")
}
