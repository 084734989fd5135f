//! Bedrock's Converse: its allow-list, and its replies whole and streamed.

mod request;
mod stream;

use hushgate_gateway::masking::Restoring;
use serde_json::{Value, json};

pub(super) use self::request::REQUEST;
pub(super) use self::stream::{Stream, error_event};
use super::fault::{Fault, malformed};
use super::reply::{Broken, Heard, RawCall, Restorer, Ruling, Words, list, string, usage};

const TOKENS: [&str; 2] = ["inputTokens", "outputTokens"];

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

    fn blocks(&self) -> &[Value] {
        list(&self.reply["output"]["message"]["content"])
    }
}

impl Restorer for Whole {
    fn feed(&mut self, bytes: &[u8], _: Restoring, _: &mut Vec<u8>) -> Result<(), Broken> {
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn heard(&mut self) -> Result<Heard, Fault> {
        self.reply = serde_json::from_slice(&self.bytes).unwrap_or_default();
        if !self.reply["output"]["message"]["content"].is_array() {
            return Err(malformed("it is not a Converse reply"));
        }
        let calls = self
            .blocks()
            .iter()
            .filter_map(|block| block.get("toolUse"));
        let calls = calls.map(|call| RawCall {
            id: string(&call["toolUseId"]).into(),
            name: string(&call["name"]).into(),
            input: call["input"].clone(),
        });
        Ok(Heard {
            text: self
                .blocks()
                .iter()
                .map(|block| string(&block["text"]))
                .collect(),
            calls: calls.collect(),
            calls_are_whole: self.reply["stopReason"] == "tool_use",
            usage: usage(&self.reply["usage"], TOKENS),
            verbatim: Vec::new(),
        })
    }

    fn close(&mut self, ruling: Ruling, restoring: Restoring) -> Vec<u8> {
        // A client joins the blocks, so a link that one opens goes on in the next.
        let (mut said, mut thought) = (Words::new(self.wants_json), Words::new(false));
        let restore =
            |words: &mut Words, text: &Value| Some(words.whole(text.as_str()?, restoring));
        let mut content: Vec<_> = (self.blocks().iter())
            .filter_map(|block| match restore(&mut said, &block["text"]) {
                Some(text) => Some(json!({ "text": text })),
                None => restore(
                    &mut thought,
                    &block["reasoningContent"]["reasoningText"]["text"],
                )
                .map(|text| json!({ "reasoningContent": { "reasoningText": { "text": text } } })),
            })
            .collect();
        match ruling {
            Ruling::Release(calls) => content.extend(calls.into_iter().map(|call| {
                json!({ "toolUse": { "toolUseId": call.id, "name": call.name, "input": call.input } })
            })),
            Ruling::Withhold(note) => {
                content.push(json!({ "text": note }));
                end_without_calls(&mut self.reply);
            }
        }
        self.reply["output"] = json!({ "message": { "role": "assistant", "content": content } });
        serde_json::to_vec(&self.reply).unwrap_or_default()
    }
}

/// A client that reads `tool_use` looks for a call. Any other reason still tells it something.
fn end_without_calls(stop: &mut Value) {
    if stop["stopReason"] == "tool_use" {
        stop["stopReason"] = "end_turn".into();
    }
}
