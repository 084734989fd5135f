//! A routine as a skill's file holds it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One call of a tool, with real values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Command {
    /// The tool's name.
    pub tool: String,
    /// Its arguments.
    #[serde(default = "no_arguments")]
    pub arguments: Value,
}

fn no_arguments() -> Value {
    serde_json::json!({})
}

/// The part of a skill's front matter that makes it a routine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Routine {
    /// The words in the steps that a run can replace, in order.
    #[serde(default)]
    pub(super) values: Vec<String>,
    pub(super) steps: Vec<Command>,
}
