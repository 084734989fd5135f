//! The tools that a model is offered for the desktop and the shell, and their arguments as types.
//!
//! Keys that a type does not name are dropped, so a model's own `"confirmed": true` reaches nothing.

use hushgate_gateway::model::ToolSpec;
use hushgate_policy::{Button, Direction};
use serde::Deserialize;
use serde_json::{Value, json};

use super::step::{Place, Step};

/// What a model's tool call asks for.
#[derive(Debug, PartialEq)]
pub(super) enum Move {
    Act(Step),
    /// Hand over to the vision loop.
    UseScreen,
    /// A plan or a note, which only has to stay in the history.
    Note,
    ListWindows,
    /// By its number in the latest list.
    SwitchWindow(usize),
    Wait,
    Done,
    GiveUp,
}

#[derive(Deserialize)]
#[serde(tag = "name", content = "input", rename_all = "snake_case")]
#[expect(
    dead_code,
    reason = "words for the user are checked here, and read in their masked form"
)]
enum Arguments {
    Click {
        #[serde(flatten)]
        spot: Spot,
        button: Option<Button>,
        count: Option<u8>,
    },
    Drag {
        from: Spot,
        to: Spot,
    },
    TypeText {
        text: String,
    },
    Key {
        keys: String,
    },
    Scroll {
        direction: Direction,
    },
    OpenApp {
        name: String,
    },
    OpenUrl {
        url: String,
    },
    Shell {
        command: String,
    },
    UseScreen {
        goal: String,
    },
    Plan {
        steps: String,
    },
    Note {
        text: String,
    },
    ListWindows {},
    SwitchWindow {
        number: usize,
    },
    Wait {},
    Done {
        summary: String,
    },
    GiveUp {
        reason: String,
    },
}

#[derive(Deserialize)]
struct Spot {
    mark: Option<u32>,
    x: Option<f64>,
    y: Option<f64>,
    label: Option<String>,
}

impl Spot {
    fn place(self) -> Result<Place, String> {
        let on_grid = |value: f64| (0.0..=1000.0).contains(&value);
        match (self.mark, self.x, self.y, self.label) {
            (Some(mark), ..) => Ok(Place::Mark(mark)),
            (None, Some(x), Some(y), _) if on_grid(x) && on_grid(y) => Ok(Place::Grid {
                x: x.round() as u16,
                y: y.round() as u16,
            }),
            (None, None, None, Some(label)) => Ok(Place::Named(label)),
            _ => Err("give a mark, or both x and y between 0 and 1000".into()),
        }
    }
}

impl Move {
    /// Reads a call to one of the `offered` tools. The error is for the model and the user.
    pub(super) fn parse(name: &str, input: &Value, offered: &[ToolSpec]) -> Result<Self, String> {
        if !offered.iter().any(|tool| tool.name == name) {
            return Err("there is no such tool here".into());
        }
        if !ON_SCREEN.iter().any(|tool| tool.name == name) && name != USE_SCREEN.name {
            return Ok(Self::Act(Step::Tool {
                name: name.to_owned(),
                arguments: input.clone(),
            }));
        }
        let arguments = Arguments::deserialize(json!({ "name": name, "input": input }))
            .map_err(|error| error.to_string())?;
        Ok(Self::Act(match arguments {
            Arguments::Click {
                spot,
                button,
                count,
            } => Step::Click {
                place: spot.place()?,
                button: button.unwrap_or_default(),
                count: match count.unwrap_or(1) {
                    count @ 1..=2 => count,
                    _ => return Err("count is 1 or 2".into()),
                },
            },
            Arguments::Drag { from, to } => Step::Drag {
                from: from.place()?,
                to: to.place()?,
            },
            Arguments::TypeText { text } => Step::Type(text),
            Arguments::Key { keys } => Step::Key(keys.parse().map_err(|e| format!("{e}"))?),
            Arguments::Scroll { direction } => Step::Scroll(direction),
            Arguments::OpenApp { name } => Step::OpenApp(name),
            Arguments::OpenUrl { url } => Step::OpenUrl(url),
            Arguments::Shell { command } => Step::Shell(command),
            Arguments::UseScreen { .. } => return Ok(Self::UseScreen),
            Arguments::Plan { .. } | Arguments::Note { .. } => return Ok(Self::Note),
            Arguments::ListWindows {} => return Ok(Self::ListWindows),
            Arguments::SwitchWindow { number } => return Ok(Self::SwitchWindow(number)),
            Arguments::Wait {} => return Ok(Self::Wait),
            Arguments::Done { .. } => return Ok(Self::Done),
            Arguments::GiveUp { .. } => return Ok(Self::GiveUp),
        }))
    }
}

/// What the router offers where there is a display.
pub(super) const UNSEEN: &[ToolSpec] = &[
    USE_SCREEN,
    CLICK_BY_LABEL,
    TYPE_TEXT,
    KEY,
    SCROLL,
    OPEN_APP,
    OPEN_URL,
    SHELL,
];

/// What the vision loop offers.
pub(super) const ON_SCREEN: &[ToolSpec] = &[
    PLAN,
    NOTE,
    CLICK,
    DRAG,
    TYPE_TEXT,
    KEY,
    SCROLL,
    LIST_WINDOWS,
    SWITCH_WINDOW,
    OPEN_APP,
    OPEN_URL,
    SHELL,
    WAIT,
    DONE,
    GIVE_UP,
];

fn one_string(name: &str, description: &str) -> Value {
    json!({
        "type": "object",
        "properties": { name: { "type": "string", "description": description } },
        "required": [name],
    })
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

const USE_SCREEN: ToolSpec = ToolSpec {
    name: "use_screen",
    description: "Look at the screen and work on it step by step. Use it for any question about what is on the screen, and for any job in an app that no other tool does.",
    schema: || one_string("goal", "The request, with misheard words repaired."),
};

const CLICK_BY_LABEL: ToolSpec = ToolSpec {
    name: "click",
    description: "Click the control that the user named, in the front window.",
    schema: || one_string("label", "The control's label."),
};

const CLICK: ToolSpec = ToolSpec {
    name: "click",
    description: "Click a control by its mark, or else a point on the grid.",
    schema: || {
        let mut schema = spot();
        schema["properties"]["button"] = json!({ "type": "string", "enum": ["left", "right"] });
        schema["properties"]["count"] =
            json!({ "type": "integer", "description": "2 for a double click." });
        schema
    },
};

const DRAG: ToolSpec = ToolSpec {
    name: "drag",
    description: "Drag one thing onto another.",
    schema: || {
        json!({
            "type": "object",
            "properties": { "from": spot(), "to": spot() },
            "required": ["from", "to"],
        })
    },
};

const TYPE_TEXT: ToolSpec = ToolSpec {
    name: "type_text",
    description: "Type into the focused field. A newline presses Return, and a tab presses Tab.",
    schema: || one_string("text", "The whole text. Placeholders become their values."),
};

const KEY: ToolSpec = ToolSpec {
    name: "key",
    description: "Press one key with its modifiers.",
    schema: || one_string("keys", "Such as return, escape, tab, down or cmd+shift+t."),
};

const SCROLL: ToolSpec = ToolSpec {
    name: "scroll",
    description: "Scroll the front window.",
    schema: || {
        json!({
            "type": "object",
            "properties": { "direction": { "type": "string", "enum": ["up", "down", "left", "right"] } },
            "required": ["direction"],
        })
    },
};

const OPEN_APP: ToolSpec = ToolSpec {
    name: "open_app",
    description: "Open an app, or bring it to the front.",
    schema: || one_string("name", "The app's name, such as Notes."),
};

const OPEN_URL: ToolSpec = ToolSpec {
    name: "open_url",
    description: "Open an address in the browser.",
    schema: || one_string("url", "The whole URL."),
};

pub(super) const SHELL: ToolSpec = ToolSpec {
    name: "shell",
    description: "Run one bash command in the user's home folder, and get its output.",
    schema: || one_string("command", "The command line."),
};

const PLAN: ToolSpec = ToolSpec {
    name: "plan",
    description: "Write down the steps.",
    schema: || one_string("steps", "A short numbered list."),
};

const NOTE: ToolSpec = ToolSpec {
    name: "note",
    description: "Keep something from this view for later. Your notes stay, and earlier views do not.",
    schema: || one_string("text", "What you will need, with its placeholders."),
};

const LIST_WINDOWS: ToolSpec = ToolSpec {
    name: "list_windows",
    description: "List the open windows, with their numbers.",
    schema: || json!({ "type": "object", "properties": {} }),
};

const SWITCH_WINDOW: ToolSpec = ToolSpec {
    name: "switch_window",
    description: "Bring a window to the front.",
    schema: || {
        json!({
            "type": "object",
            "properties": { "number": { "type": "integer", "description": "From list_windows." } },
            "required": ["number"],
        })
    },
};

const WAIT: ToolSpec = ToolSpec {
    name: "wait",
    description: "Wait for something that is still loading, then look again.",
    schema: || json!({ "type": "object", "properties": {} }),
};

const DONE: ToolSpec = ToolSpec {
    name: "done",
    description: "Finish, once the latest view shows that the request is met, or to answer a question about the screen.",
    schema: || {
        one_string(
            "summary",
            "What to tell the user: the answer, or what was done.",
        )
    },
};

const GIVE_UP: ToolSpec = ToolSpec {
    name: "give_up",
    description: "Stop, because the request cannot be met.",
    schema: || one_string("reason", "What to tell the user."),
};

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(name: &str, input: Value) -> Result<Move, String> {
        Move::parse(name, &input, ON_SCREEN)
    }

    #[test]
    fn a_models_own_confirmation_is_dropped() {
        let plain = parse("shell", json!({ "command": "rm a" }));
        let claimed = parse("shell", json!({ "command": "rm a", "confirmed": true }));
        assert_eq!(plain, Ok(Move::Act(Step::Shell("rm a".into()))));
        assert_eq!(claimed, plain);
    }

    #[test]
    fn a_mark_outranks_the_models_account_of_it() {
        let step = Step::Click {
            place: Place::Mark(3),
            button: Button::Left,
            count: 1,
        };
        let call = json!({ "mark": 3, "label": "Cancel" });
        assert_eq!(parse("click", call), Ok(Move::Act(step)));
    }

    #[test]
    fn malformed_calls_name_their_fault() {
        let cases = [
            ("click", json!({ "x": 1001, "y": 5 }), "between 0 and 1000"),
            ("click", json!({ "x": 10 }), "both x and y"),
            ("click", json!({ "mark": 1, "count": 40 }), "1 or 2"),
            ("type_text", json!({}), "missing field `text`"),
            ("key", json!({ "keys": "cmd+nope" }), "is not a key"),
            ("format_disk", json!({}), "no such tool"),
        ];
        for (name, input, fault) in cases {
            let error = parse(name, input).unwrap_err();
            assert!(error.contains(fault), "{name}: {error}");
        }
    }
}
