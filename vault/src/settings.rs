//! What a detector is told by the user and the admin.

use std::path::PathBuf;

use crate::{Contact, Plain};

/// How to build a [`Detector`](crate::Detector). The default uses patterns only.
#[derive(Clone, Default)]
pub struct Settings {
    /// The folder of the name model: `config.json`, `tokenizer.json` and `model.safetensors`.
    pub name_model: Option<PathBuf>,
    /// People whose names and details are masked wherever they show.
    pub contacts: Vec<Contact>,
    /// The name of the user's account. Listings and logs show it with nothing to say what it is.
    pub account: Option<Plain>,
    /// Terms that are always masked, in any letter case. These and `patterns` outrank `never`,
    /// so the layers of the rules can be merged without a user loosening an admin's list.
    pub always: Vec<String>,
    /// Terms that stay readable, in any letter case.
    pub never: Vec<String>,
    /// More kinds of value.
    pub patterns: Vec<CustomPattern>,
}

/// A kind of value that is found by a regular expression.
#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CustomPattern {
    /// The placeholder's name, such as `TICKET`: letters, digits and underscores.
    pub kind: String,
    /// The expression. If it has a group named `value`, only that group is masked.
    pub regex: String,
}
