//! What some services behind chat completions refuse, and what they want back.

use std::collections::{HashSet, VecDeque};

use serde_json::Value;

/// The fields that reasoning models refuse.
const REFUSED: [&str; 2] = ["max_tokens", "temperature"];
/// More than any task has calls.
const MOST_KEPT: usize = 500;

#[derive(Default)]
pub(super) struct Habits {
    /// By model.
    refused: HashSet<(String, &'static str)>,
    /// By a call's id: its turn's `reasoning_content`, and its own `extra_content`.
    thoughts: VecDeque<(Value, [Value; 2])>,
    numbered: u64,
}

impl Habits {
    /// Says whether a refusal names a field that was not known to be refused.
    pub(super) fn learn(&mut self, model: &str, why: &str) -> bool {
        let is_unsupported =
            why.to_lowercase().contains("support") || why.contains("only 1 is allowed");
        REFUSED.into_iter().any(|field| {
            is_unsupported && why.contains(field) && self.refused.insert((model.to_owned(), field))
        })
    }

    pub(super) fn fit(&self, request: &mut Value) {
        let model = request["model"].as_str().unwrap_or_default().to_owned();
        let reasons = ["o1", "o3", "o4", "gpt-5", "gpt-6"]
            .iter()
            .any(|it| model.starts_with(it));
        let Some(fields) = request.as_object_mut() else {
            return;
        };
        for field in REFUSED
            .into_iter()
            .filter(|field| reasons || self.refused.contains(&(model.clone(), field)))
        {
            if let Some(limit) = fields.remove(field).filter(|_| field == "max_tokens") {
                fields.insert("max_completion_tokens".into(), limit);
            }
        }
        for message in request["messages"].as_array_mut().into_iter().flatten() {
            let mut reasoning = Value::Null;
            for call in message
                .get_mut("tool_calls")
                .and_then(Value::as_array_mut)
                .into_iter()
                .flatten()
            {
                if let Some((_, [thought, extra])) =
                    self.thoughts.iter().rfind(|(id, _)| *id == call["id"])
                {
                    reasoning.clone_from(thought);
                    if !extra.is_null() {
                        call["extra_content"] = extra.clone();
                    }
                }
            }
            if !reasoning.is_null() {
                message["reasoning_content"] = reasoning;
            }
        }
    }

    /// Keeps what must go back beside a reply's calls. It is the model's own, made from masked text.
    pub(super) fn note(&mut self, completion: &mut Value) {
        let Some(message) = completion.pointer_mut("/choices/0/message") else {
            return;
        };
        let thought = message["reasoning_content"].clone();
        for call in message
            .get_mut("tool_calls")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .filter(|it| it.is_object())
        {
            if thought.is_null() && call["extra_content"].is_null() {
                continue;
            }
            if call["id"].as_str().is_none_or(str::is_empty)
                || self.thoughts.iter().any(|(id, _)| *id == call["id"])
            {
                self.numbered += 1;
                call["id"] = format!("call_thought_{}", self.numbered).into();
            }
            self.thoughts.push_back((
                call["id"].clone(),
                [thought.clone(), call["extra_content"].clone()],
            ));
        }
        self.thoughts
            .drain(..self.thoughts.len().saturating_sub(MOST_KEPT));
    }
}
