//! OpenAI's chat completions: its allow-list, and its replies whole and streamed.

mod request;
mod stream;

use hushgate_gateway::masking::Restoring;
use serde_json::{Value, json};

pub(super) use self::request::REQUEST;
pub(super) use self::stream::{Stream, error_event};
use super::fault::{Fault, malformed};
use super::reply::{Broken, Heard, RawCall, Restorer, Ruling, Words, list, string, usage};
use hushgate_providers::parse_arguments;

const TOKENS: [&str; 2] = ["prompt_tokens", "completion_tokens"];

/// The fields of a message that hold words. Providers differ on what reasoning is called.
const WORDS: [&str; 4] = ["content", "refusal", "reasoning", "reasoning_content"];

/// A reply that comes in one piece.
pub(super) struct Whole {
    wants_json: bool,
    bytes: Vec<u8>,
    reply: Value,
}

impl Whole {
    pub(super) fn new(wants_json: bool) -> Self {
        Self {
            wants_json,
            bytes: Vec::new(),
            reply: Value::Null,
        }
    }
}

impl Restorer for Whole {
    fn feed(&mut self, bytes: &[u8], _: Restoring, _: &mut Vec<u8>) -> Result<(), Broken> {
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn heard(&mut self) -> Result<Heard, Fault> {
        self.reply = serde_json::from_slice(&self.bytes).unwrap_or_default();
        let choice = &self.reply["choices"][0];
        let message = choice
            .get("message")
            .ok_or_else(|| malformed("it is not a chat completion"))?;
        let calls = list(&message["tool_calls"]).iter().map(|call| RawCall {
            id: string(&call["id"]).into(),
            name: string(&call["function"]["name"]).into(),
            input: parse_arguments(call["function"]["arguments"].clone()),
        });
        Ok(Heard {
            text: string(&message["content"]).into(),
            calls: calls.collect(),
            calls_are_whole: allows_calls(&choice["finish_reason"]),
            usage: usage(&self.reply["usage"], TOKENS),
            verbatim: list(&message["tool_calls"])
                .iter()
                .filter_map(|call| signature(&call["extra_content"]))
                .collect(),
        })
    }

    fn close(&mut self, ruling: Ruling, restoring: Restoring) -> Vec<u8> {
        let choice = &self.reply["choices"][0];
        let mut message = json!({ "role": "assistant", "content": null });
        for key in WORDS {
            if let Some(text) = choice["message"][key].as_str() {
                message[key] = Words::new(self.wants_json && key == "content")
                    .whole(text, restoring)
                    .into();
            }
        }
        let reason = finish_reason(&choice["finish_reason"], &ruling);
        match ruling {
            Ruling::Release(calls) if calls.is_empty() => {}
            Ruling::Release(calls) => {
                message["tool_calls"] = (calls.iter().zip(list(&choice["message"]["tool_calls"])))
                    .map(|(call, given)| write_call(call, &given["extra_content"]))
                    .collect()
            }
            Ruling::Withhold(note) => {
                let before = string(&message["content"]);
                message["content"] = format!("{before}{}{note}", gap(!before.is_empty())).into();
            }
        }
        self.reply["choices"] =
            json!([{ "index": 0, "message": message, "finish_reason": reason }]);
        serde_json::to_vec(&self.reply).unwrap_or_default()
    }
}

/// Several servers say "stop" after a call, and OpenAI does when the call was forced.
fn allows_calls(reason: &Value) -> bool {
    reason == "tool_calls" || reason == "stop"
}

/// A client that reads `tool_calls` looks for one. Any other reason still tells it something.
fn finish_reason(upstream: &Value, ruling: &Ruling) -> Value {
    let has_calls = matches!(ruling, Ruling::Release(calls) if !calls.is_empty());
    match upstream.as_str() {
        Some("tool_calls" | "function_call") if !has_calls => "stop".into(),
        _ => upstream.clone(),
    }
}

/// Gemini refuses a history in which a call lacks its thought signature.
fn signature(extra: &Value) -> Option<String> {
    extra["google"]["thought_signature"]
        .as_str()
        .map(str::to_owned)
}

fn write_call(call: &RawCall, extra: &Value) -> Value {
    let function = json!({ "name": call.name, "arguments": call.input.to_string() });
    let mut call = json!({ "id": call.id, "type": "function", "function": function });
    if let Some(signature) = signature(extra) {
        call["extra_content"] = json!({ "google": { "thought_signature": signature } });
    }
    call
}

/// What goes between the model's words, if it had any, and the gate's note.
fn gap(after_words: bool) -> &'static str {
    if after_words { "\n\n" } else { "" }
}
