//! One thing to do, before its target is resolved and the gate has seen it.

use hushgate_gateway::WindowId;
use hushgate_policy::{Button, Direction, Key, Keys};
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
    /// Brings a window to the front.
    Switch(WindowId),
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

impl Step {
    pub(super) fn only_moves_on(&self) -> bool {
        match self {
            Self::Scroll(_) => true,
            Self::Key(keys) => matches!(
                keys.key,
                Key::Tab
                    | Key::Up
                    | Key::Down
                    | Key::Left
                    | Key::Right
                    | Key::PageUp
                    | Key::PageDown
            ),
            _ => false,
        }
    }
}
