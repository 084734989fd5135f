//! What the agent is about to do, with every placeholder restored.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Effect, Field, Keys, Target};

/// One thing that the agent can do.
///
/// The enum is exhaustive on purpose: a new action must not compile until everything that
/// judges or performs actions has been taught about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "a task has one at a time")]
pub enum Action {
    /// A click on a control.
    Click {
        /// What is under the pointer; `None` if it could not be identified.
        target: Option<Target>,
        /// The mouse button.
        #[serde(default)]
        button: Button,
        /// 1 for a click, 2 for a double click.
        #[serde(default = "one")]
        count: u8,
    },
    /// A drag from one element to another.
    Drag {
        /// What is dragged; `None` if it could not be identified.
        target: Option<Target>,
        /// Where it is dropped; `None` if it could not be identified.
        to: Option<Target>,
    },
    /// Text typed into the focused element. A newline or tab in it is that key.
    TypeText {
        /// The text.
        text: String,
    },
    /// One key, with its modifiers.
    Key {
        /// The chord.
        keys: Keys,
    },
    /// A turn of the scroll wheel.
    Scroll {
        /// Which way the view moves.
        direction: Direction,
    },
    /// Selects text in the focused element, or puts the caret there.
    Select {
        /// The first character, from 0.
        start: usize,
        /// The one after the last.
        end: usize,
    },
    /// Moves, resizes or closes a window.
    Arrange {
        /// How.
        how: Arrangement,
    },
    /// Opens an app, or brings it to the front.
    OpenApp {
        /// The app's name.
        name: String,
    },
    /// Opens a URL in the app that handles it.
    OpenUrl {
        /// The URL.
        url: String,
    },
    /// Runs a command in bash.
    Shell {
        /// The command line.
        command: String,
        /// Whether it is to run outside the sandbox, even if it seems only to read.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        outside: bool,
    },
    /// A call to one of the assistant's own tools, which declares its effects.
    Tool(ToolCall),
    /// A tool call on its way to another program. Rules map it to effects.
    ClientTool {
        /// The name that the client gave the tool.
        name: String,
        /// The arguments, as the client will receive them.
        #[serde(default)]
        arguments: Value,
        /// What the request let the model choose.
        #[serde(default, skip_serializing_if = "Choice::is_free")]
        choice: Choice,
    },
}

/// What a client's request left to the model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// Any tool, or none.
    #[default]
    Free,
    /// Any tool, but it had to call one.
    Any,
    /// It had to call this tool.
    Only,
}

impl Choice {
    fn is_free(&self) -> bool {
        *self == Self::Free
    }
}

fn one() -> u8 {
    1
}

impl Action {
    /// A single left click.
    pub fn click(target: Option<Target>) -> Self {
        Self::Click {
            target,
            button: Button::Left,
            count: 1,
        }
    }

    /// A command, which is contained if it only reads.
    pub fn shell(command: impl Into<String>) -> Self {
        Self::Shell {
            command: command.into(),
            outside: false,
        }
    }

    /// The action's `type`, or a tool's name.
    pub fn name(&self) -> &str {
        match self {
            Self::Click { .. } => "click",
            Self::Drag { .. } => "drag",
            Self::TypeText { .. } => "type_text",
            Self::Key { .. } => "key",
            Self::Scroll { .. } => "scroll",
            Self::Select { .. } => "select",
            Self::Arrange { .. } => "arrange",
            Self::OpenApp { .. } => "open_app",
            Self::OpenUrl { .. } => "open_url",
            Self::Shell { .. } => "shell",
            Self::Tool(ToolCall { name, .. }) | Self::ClientTool { name, .. } => name,
        }
    }

    /// Whether the action is pointer or keyboard input to a window.
    pub fn is_input(&self) -> bool {
        matches!(
            self,
            Self::Click { .. }
                | Self::Drag { .. }
                | Self::TypeText { .. }
                | Self::Key { .. }
                | Self::Scroll { .. }
                | Self::Select { .. }
                | Self::Arrange { .. }
        )
    }
}

/// What to do with a window. A side is that half of its monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Arrangement {
    Left,
    Right,
    Top,
    Bottom,
    Centre,
    Fill,
    FullScreen,
    LeaveFullScreen,
    Minimise,
    Close,
}

/// A mouse button.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    /// The primary button.
    #[default]
    Left,
    /// The button that opens a context menu.
    Right,
    /// The wheel, which pastes the selection on X11.
    Middle,
}

/// Which way to scroll.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// Towards the top.
    Up,
    /// Towards the bottom.
    Down,
    /// Towards the left edge.
    Left,
    /// Towards the right edge.
    Right,
}

/// A call to one of the assistant's own tools, described by the tool's code, never by a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolCall {
    /// The tool's name, which rules match with `tool`.
    pub name: String,
    /// The final arguments: what will run.
    pub arguments: Value,
    /// What the call does. Empty for a call that only reads or drafts.
    pub effects: Vec<Effect>,
    /// A phrase that completes "Shall I …?", such as "send a mail".
    pub summary: String,
    /// What it has done once it has run, such as "sent a mail". Empty if it changes nothing.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub receipt: String,
    /// Whether what it changes is kept, so that it can be put back.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub can_be_undone: bool,
    /// Words that it stores, which later tasks take for the user's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remembers: Option<String>,
    /// Everyone who will receive something. The question names them.
    pub recipients: Vec<String>,
    /// The files that it reads or, if it has effects, changes. The question names them.
    pub paths: Vec<String>,
    /// The URLs that it fetches or opens, each judged as `open_url` is.
    pub urls: Vec<String>,
    /// What is shown with the question, such as a subject and a body.
    pub details: Vec<Field>,
    /// Where the arguments go if they leave this machine, such as a search service.
    pub outbound: Option<String>,
    /// Where the call acts, such as "mail". A value that was seen there may go back there.
    pub place: String,
}
