//! A call to one of the screen's tools, read into a type.
//!
//! Keys that it does not name are dropped, so a model's own `"confirmed": true` reaches nothing.

use hushgate_policy::{Button, Direction, Key, Keys};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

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
    ListWindows,
    /// By its number in the latest list.
    SwitchWindow(usize),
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

impl Place {
    fn parse(input: &Value) -> Result<Self, String> {
        let on_grid = |value: f64| (0.0..=1000.0).contains(&value);
        match (
            optional(input, "mark")?,
            optional(input, "x")?,
            optional(input, "y")?,
            optional(input, "label")?,
        ) {
            (Some(mark), ..) => Ok(Self::Mark(mark)),
            (None, Some(x), Some(y), _) if on_grid(x) && on_grid(y) => Ok(Self::Grid {
                x: f64::round(x) as u16,
                y: f64::round(y) as u16,
            }),
            (None, None, None, Some(label)) => Ok(Self::Named(label)),
            _ => Err("give a mark, or both x and y between 0 and 1000".into()),
        }
    }

    fn arguments(&self) -> Value {
        match self {
            Self::Named(label) => json!({ "label": label }),
            Self::Mark(mark) => json!({ "mark": mark }),
            Self::Grid { x, y } => json!({ "x": x, "y": y }),
        }
    }
}

impl Step {
    /// The error is for the model and the user.
    pub(crate) fn parse(tool: &str, input: &Value) -> Result<Self, String> {
        Ok(match tool {
            "click" => Self::Click {
                place: Place::parse(input)?,
                button: optional(input, "button")?.unwrap_or_default(),
                count: Some(optional(input, "count")?.unwrap_or(1))
                    .filter(|count| (1..=2).contains(count))
                    .ok_or("count is 1 or 2")?,
            },
            "drag" => Self::Drag {
                from: Place::parse(&input["from"])?,
                to: Place::parse(&input["to"])?,
            },
            "type_text" => Self::Type(needed(input, "text")?),
            "key" => Self::Key(needed(input, "keys")?),
            "scroll" => Self::Scroll(needed(input, "direction")?),
            "open_app" => Self::OpenApp(needed(input, "name")?),
            "open_url" => Self::OpenUrl(needed(input, "url")?),
            "list_windows" => Self::ListWindows,
            "switch_window" => Self::SwitchWindow(needed(input, "number")?),
            _ => return Err("there is no such tool here".into()),
        })
    }

    /// The call that [`Step::parse`] reads as this.
    pub(crate) fn call(&self) -> (&'static str, Value) {
        match self {
            Self::Click {
                place,
                button,
                count,
            } => {
                let mut input = place.arguments();
                (input["button"], input["count"]) = (json!(button), json!(count));
                ("click", input)
            }
            Self::Drag { from, to } => (
                "drag",
                json!({ "from": from.arguments(), "to": to.arguments() }),
            ),
            Self::Type(text) => ("type_text", json!({ "text": text })),
            Self::Key(keys) => ("key", json!({ "keys": keys })),
            Self::Scroll(direction) => ("scroll", json!({ "direction": direction })),
            Self::OpenApp(name) => ("open_app", json!({ "name": name })),
            Self::OpenUrl(url) => ("open_url", json!({ "url": url })),
            Self::ListWindows => ("list_windows", json!({})),
            Self::SwitchWindow(number) => ("switch_window", json!({ "number": number })),
        }
    }

    pub(crate) fn only_moves_on(&self) -> bool {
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

fn optional<T: DeserializeOwned>(input: &Value, key: &str) -> Result<Option<T>, String> {
    serde_json::from_value(input[key].clone()).map_err(|error| format!("`{key}`: {error}"))
}

fn needed<T: DeserializeOwned>(input: &Value, key: &str) -> Result<T, String> {
    optional(input, key)?.ok_or_else(|| format!("missing field `{key}`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_outranks_the_models_account_of_it() {
        let step = Step::Click {
            place: Place::Mark(3),
            button: Button::Left,
            count: 1,
        };
        let call = json!({ "mark": 3, "label": "Cancel", "confirmed": true });
        assert_eq!(Step::parse("click", &call), Ok(step));
    }

    #[test]
    fn a_step_is_read_back_from_its_own_call() {
        let click = Step::Click {
            place: Place::Named("Send".into()),
            button: Button::Right,
            count: 2,
        };
        for step in [
            click,
            Step::Key("cmd+shift+t".parse().unwrap()),
            Step::Scroll(Direction::Up),
        ] {
            let (tool, input) = step.call();
            assert_eq!(Step::parse(tool, &input), Ok(step));
        }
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
            let error = Step::parse(name, &input).unwrap_err();
            assert!(error.contains(fault), "{name}: {error}");
        }
    }
}
