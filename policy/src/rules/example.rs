//! The examples that a rule carries.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::error::with_suggestion;
use super::file::{Example, Stage};
use super::{Rule, Subject, ToolMapping};
use crate::reading::{Reader, Reading};
use crate::{Action, Context, Facts, ValueUse};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    action: Option<Action>,
    context: Context,
    request: String,
    data: Vec<String>,
}

impl Example {
    /// A command that `must` match may do so in the sandbox or in a terminal.
    pub(super) fn matches(
        &self,
        rule: &Rule,
        mappings: &[ToolMapping],
        must: bool,
    ) -> Result<bool, String> {
        let case = match (self, rule.stage) {
            (Self::Text(request), Stage::Request) => Case {
                request: request.clone(),
                ..Case::default()
            },
            (Self::Text(command), Stage::Action) => Case {
                action: Some(Action::shell(command.clone())),
                ..Case::default()
            },
            (Self::Table(table), _) => Case::read(table)?,
        };
        match (&case.action, rule.stage) {
            (None, Stage::Request) => {
                let reading = Reading::of_request(&case.request, false);
                Ok(reading.parts.iter().any(|part| {
                    rule.matches(
                        part,
                        &Subject::of_request(&case.request, &case.data, &reading),
                    )
                }))
            }
            (Some(action), Stage::Action) => {
                let values = case.data.iter().map(|kind| ValueUse {
                    kind: kind.clone(),
                    ..ValueUse::default()
                });
                let facts = Facts {
                    request: case.request.clone(),
                    values: values.collect(),
                    ..Facts::default()
                };
                let reading = Reader::read(action, &case.context, &facts, mappings);
                let uncontained =
                    Reader::read_uncontained(action, &case.context, &facts).filter(|_| must);
                Ok(uncontained.iter().chain([&reading]).any(|reading| {
                    let subject = Subject::of_action(action, reading, &facts);
                    reading
                        .parts
                        .iter()
                        .any(|part| rule.matches(part, &subject))
                }))
            }
            (None, Stage::Action) => Err("it needs an `action`".to_owned()),
            (Some(_), Stage::Request) => Err("a rule on requests takes no `action`".to_owned()),
        }
    }
}

impl Case {
    fn read(table: &Map<String, Value>) -> Result<Self, String> {
        let case = Self::deserialize(table).map_err(|error| with_suggestion(&error.to_string()))?;
        // Actions and contexts ignore unknown keys, and a misspelt one would void the example.
        let understood = serde_json::json!({ "action": case.action, "context": case.context });
        match ["action", "context"]
            .into_iter()
            .find_map(|name| lost_key(table.get(name)?, &understood[name]))
        {
            Some(key) => Err(format!("unknown key `{key}`")),
            None => Ok(case),
        }
    }
}

fn lost_key<'a>(given: &'a Value, understood: &Value) -> Option<&'a str> {
    given
        .as_object()?
        .iter()
        .find_map(|(key, value)| match understood.get(key) {
            Some(kept) => lost_key(value, kept),
            None => Some(key.as_str()),
        })
}
