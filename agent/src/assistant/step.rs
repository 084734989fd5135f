//! One thing to do, before its target is resolved and the gate has seen it.

use hushgate_policy::{Button, Direction, Keys};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    Click {
        place: Place,
        button: Button,
        count: u8,
    },
    Drag {
        from: Place,
        to: Place,
    },
    Type(String),
    Key(Keys),
    Scroll(Direction),
    OpenApp(String),
    OpenUrl(String),
    Shell(String),
    /// One of the everyday tools.
    Tool {
        name: String,
        arguments: Value,
    },
}

/// How a person or a model points at something.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Place {
    /// By its label.
    Named(String),
    /// By its number in the latest view.
    Mark(u32),
    /// By a point on the latest view's 0–1000 grid.
    Grid { x: u16, y: u16 },
}
