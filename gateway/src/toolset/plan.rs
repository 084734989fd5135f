//! What a call would do, as its toolset and the operating system report it.

use hushgate_policy::{Action, Context, Effect, ToolCall};

use crate::Aim;

/// An action with its target resolved and its values restored. The permit holds this same action.
///
/// A tool can't leave its impact unsaid:
///
/// ```compile_fail,E0061
/// let plan = hushgate_gateway::toolset::Plan::tool(Default::default());
/// ```
#[derive(Clone)]
pub struct Plan {
    pub(crate) action: Action,
    pub(crate) landing: Landing,
    pub(crate) is_read_only: bool,
    /// Whether what it destroys is more than can be kept.
    pub too_much_to_keep: bool,
    pub(crate) concerns: Option<Context>,
}

/// Where input lands, at one moment.
#[derive(Clone)]
pub struct Landing {
    /// The window.
    pub context: Context,
    /// The points in it.
    pub aim: Aim,
    /// The clipboard's text, where the action could paste.
    pub clipboard: Option<String>,
    /// Whether the window is a Hushgate terminal or console.
    pub own_window: bool,
}

/// What a tool's call does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Impact {
    /// It changes nothing.
    ReadOnly,
    /// It adds or changes something that reaches nobody, and that is easily put back.
    Undoable,
    /// It has these effects. With none named, it is unknown.
    Effects(Vec<Effect>),
    /// Nothing says what it does.
    Unknown,
}

impl Plan {
    /// Input to a window, whose effects the gate reads from the window.
    pub fn input(action: Action, landing: Landing) -> Self {
        Self {
            landing,
            ..Self::unseen(action)
        }
    }

    /// A command, an address, an app or a client's call, whose effects the gate reads from its words.
    pub fn unseen(action: Action) -> Self {
        match action {
            Action::Tool(call) => Self::tool(call, Impact::Unknown),
            action => Self::nowhere(action, false),
        }
    }

    /// A tool's call. `impact` takes the place of the call's own effects.
    pub fn tool(call: ToolCall, impact: Impact) -> Self {
        let is_read_only = impact == Impact::ReadOnly;
        let effects = match impact {
            Impact::ReadOnly | Impact::Undoable => Vec::new(),
            Impact::Effects(effects) if !effects.is_empty() => effects,
            Impact::Effects(_) | Impact::Unknown => vec![Effect::Unknown],
        };
        Self::nowhere(Action::Tool(ToolCall { effects, ..call }), is_read_only)
    }

    /// Names the tab or page that a tool acts on. One that the rules never capture can't be acted on.
    #[must_use]
    pub fn concerning(self, concerns: Option<Context>) -> Self {
        Self { concerns, ..self }
    }

    /// Where it lands.
    pub fn aim(&self) -> &Aim {
        &self.landing.aim
    }

    fn nowhere(action: Action, is_read_only: bool) -> Self {
        let landing = Landing {
            context: Context::default(),
            aim: Aim::default(),
            clipboard: None,
            // Input to a window that nobody has named could land in ours.
            own_window: action.is_input(),
        };
        Self {
            action,
            landing,
            is_read_only,
            too_much_to_keep: false,
            concerns: None,
        }
    }
}
