//! The screen's tools, as a model is told of them.

use hushgate_gateway::model::ToolSpec;
use serde_json::{Value, json};

use crate::schema::one_string;

const AREA: &str = "screen";

/// For a model that has not seen the screen.
pub(crate) fn unseen() -> Vec<ToolSpec> {
    [
        vec![ToolSpec::constant(
            AREA,
            "click",
            "Click the control that the user named, in the front window.",
            || one_string("label", "The control's label."),
        )],
        untargeted(),
    ]
    .concat()
}

/// For a model that has a view.
pub(crate) fn on_screen() -> Vec<ToolSpec> {
    let seen = vec![
        ToolSpec::constant(
            AREA,
            "click",
            "Click a control by its mark, or else a point on the grid.",
            || {
                let mut schema = spot();
                schema["properties"]["button"] =
                    json!({ "type": "string", "enum": ["left", "right"] });
                schema["properties"]["count"] =
                    json!({ "type": "integer", "description": "2 for a double click." });
                schema
            },
        ),
        ToolSpec::constant(AREA, "drag", "Drag one thing onto another.", || {
            json!({
                "type": "object",
                "properties": { "from": spot(), "to": spot() },
                "required": ["from", "to"],
            })
        }),
        ToolSpec::constant(
            AREA,
            "list_windows",
            "List the open windows, with their numbers.",
            || json!({ "type": "object", "properties": {} }),
        ),
        ToolSpec::constant(
            AREA,
            "switch_window",
            "Bring a window to the front.",
            || {
                json!({
                    "type": "object",
                    "properties": { "number": { "type": "integer", "description": "From list_windows." } },
                    "required": ["number"],
                })
            },
        ),
    ];
    [seen, untargeted()].concat()
}

fn untargeted() -> Vec<ToolSpec> {
    vec![
        ToolSpec::constant(
            AREA,
            "type_text",
            "Type into the focused field. A newline presses Return, and a tab presses Tab.",
            || one_string("text", "The whole text. Placeholders become their values."),
        ),
        ToolSpec::constant(AREA, "key", "Press one key with its modifiers.", || {
            one_string("keys", "Such as return, escape, tab, down or cmd+shift+t.")
        }),
        ToolSpec::constant(AREA, "scroll", "Scroll the front window.", || {
            json!({
                "type": "object",
                "properties": { "direction": { "type": "string", "enum": ["up", "down", "left", "right"] } },
                "required": ["direction"],
            })
        }),
        ToolSpec::constant(
            AREA,
            "open_app",
            "Open an app, or bring it to the front.",
            || one_string("name", "The app's name, such as Notes."),
        ),
        ToolSpec::constant(AREA, "open_url", "Open an address in the browser.", || {
            one_string("url", "The whole URL.")
        }),
    ]
}

fn spot() -> Value {
    json!({
        "type": "object",
        "properties": {
            "mark": { "type": "integer", "description": "The number of a listed control. Prefer this." },
            "label": { "type": "string", "description": "For a sheet's cell, its name, such as B2." },
            "x": { "type": "integer", "description": "Only where no mark fits: 0 (left) to 1000 (right)." },
            "y": { "type": "integer", "description": "With x: 0 (top) to 1000 (bottom)." },
        },
    })
}
