//! What one of a client's tools does, as a rules file says.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use crate::text::{caseless, stars_match};
use crate::{Effect, Layer};

/// Maps a client's tool, and its arguments, to effects.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ToolMapping {
    /// Whose it is.
    pub layer: Layer,
    /// The tool's names, in lower case.
    pub names: Vec<String>,
    /// The arguments' values for which it applies.
    pub when: BTreeMap<String, String>,
    /// What every call does.
    pub effects: Vec<Effect>,
    /// The arguments that may hold a command.
    pub command: Vec<String>,
    /// The arguments that may hold the working folder.
    pub folder: Vec<String>,
    /// The arguments that may hold paths.
    pub path: Vec<String>,
    /// Whether it sees only the names under its paths.
    pub lists: bool,
    /// The arguments that may hold URLs.
    pub url: Vec<String>,
    /// The arguments that may hold recipients.
    pub recipients: Vec<String>,
}

impl ToolMapping {
    pub(crate) fn fits(&self, name: &str, arguments: &Value) -> bool {
        let name = caseless(name);
        // MCP clients put the server's name first: `mcp__files__write_file`.
        let bare = name.rsplit("__").next().unwrap_or_default();
        self.names
            .iter()
            .any(|known| stars_match(known, &name) || stars_match(known, bare))
            && self.when.iter().all(|(argument, value)| {
                arguments.get(argument).and_then(Value::as_str) == Some(value)
            })
    }
}
