//! A call to one of the screen's tools, read into a type.
//!
//! Keys that it does not name are dropped, so a model's own `"confirmed": true` reaches nothing.

use hushgate_policy::{Arrangement, Button, Direction, Key, Keys, Role};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::text::Edit;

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
    /// To the app or the window of this name, or else to the next window.
    SwitchTo(Option<String>),
    Edit(Edit),
    Arrange(Arrangement),
}

/// How a person or a model points at something.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Place {
    /// By its label.
    Named(String),
    /// By its role and its whole label, as a routine has it.
    Exactly(Role, String),
    /// By the number that the user sees on it.
    Number(usize),
    /// By its number in the latest view.
    Mark(u32),
    /// By a point on the latest view's 0–1000 grid.
    Grid { x: u16, y: u16 },
}

impl Place {
    fn parse(input: &Value) -> Result<Self, String> {
        if let Some(number) = optional(input, "number")? {
            return Ok(Self::Number(number));
        }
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
            (None, None, None, Some(label)) => Ok(match optional(input, "role")? {
                Some(role) if input["exactly"] == true => Self::Exactly(role, label),
                Some(role) => Self::Named(format!("{label} {}", Role::as_str(role))),
                None => Self::Named(label),
            }),
            _ => Err("give a mark, or both x and y between 0 and 1000".into()),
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
            "drag" if input["from_name"].is_string() => Self::Drag {
                from: Place::Named(needed(input, "from_name")?),
                to: Place::Named(needed(input, "to_name")?),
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
            "switch_to" | "next_window" => Self::SwitchTo(optional(input, "name")?),
            "dictate" => Self::Edit(Edit::Dictate(needed(input, "text")?)),
            "select" => Self::Edit(Edit::Select(
                serde_json::from_value(input.clone()).map_err(|error| error.to_string())?,
            )),
            "recase" => Self::Edit(Edit::Recase(needed(input, "case")?)),
            "arrange" => Self::Arrange(needed(input, "how")?),
            _ => return Err("there is no such tool here".into()),
        })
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
    use serde_json::json;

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
