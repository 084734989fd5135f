//! The commonest shape of a tool's arguments.

use serde_json::{Value, json};

pub(crate) fn one_string(name: &str, description: &str) -> Value {
    json!({
        "type": "object",
        "properties": { name: { "type": "string", "description": description } },
        "required": [name],
    })
}
