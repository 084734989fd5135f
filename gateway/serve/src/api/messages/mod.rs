//! Anthropic's Messages: its allow-list, and its replies whole and streamed.
//!
//! Thinking is signed, and must come back unchanged. So it keeps its placeholders.

mod request;

use hushgate_gateway::masking::Restoring;
use hushgate_gateway::model::Usage;
use hushgate_providers::parse_arguments;
use serde_json::{Value, json};

pub(super) use self::request::REQUEST;
use super::fault::{Fault, malformed};
use super::reply::{Broken, Events, Heard, RawCall, Restorer, Ruling, Words, event, list, string};

/// Each kind of delta, and the field that it adds to.
const DELTAS: [(&str, &str); 4] = [
    ("text_delta", "text"),
    ("thinking_delta", "thinking"),
    ("signature_delta", "signature"),
    ("input_json_delta", "partial_json"),
];

/// A reply. A stream is gathered into the message that it would be if it came whole.
#[derive(Default)]
pub(super) struct Message {
    /// `None` if it comes whole.
    events: Option<Events>,
    bytes: Vec<u8>,
    message: Value,
    /// The blocks as the model wrote them.
    blocks: Vec<Value>,
    words: Words,
    /// How many blocks the client has had to their end.
    sent: usize,
    is_open: bool,
}

impl Message {
    pub(super) fn new(streaming: bool, wants_json: bool) -> Self {
        Self {
            events: streaming.then(Events::default),
            words: Words::new(wants_json),
            ..Self::default()
        }
    }

    fn take(
        &mut self,
        mut given: Value,
        restoring: Restoring,
        ready: &mut Vec<u8>,
    ) -> Result<(), Broken> {
        match string(&given["type"]) {
            "error" => {
                ready.extend(self.end_block(restoring));
                return Err(Broken::Upstream(event(&given)));
            }
            "ping" => ready.extend(event(&json!({ "type": "ping" }))),
            "message_start" if given["message"].is_object() => {
                self.message = given["message"].take();
                self.message["content"] = json!([]);
                ready.extend(event(
                    &json!({ "type": "message_start", "message": self.message }),
                ));
            }
            "content_block_start" if given["content_block"].is_object() => {
                ready.extend(self.end_block(restoring));
                let block = given["content_block"].take();
                if let Some(mut shown) = shown(&block) {
                    if let Some(text) = shown.get_mut("text") {
                        *text = self.words.push(string(text), restoring).into();
                    }
                    self.is_open = true;
                    ready.extend(event(&json!({ "type": "content_block_start", "index": self.sent, "content_block": shown })));
                }
                self.blocks.push(block);
            }
            "content_block_delta" => {
                let known = DELTAS
                    .into_iter()
                    .find(|(kind, _)| given["delta"]["type"] == *kind);
                let Some(((kind, field), block)) = known.zip(self.blocks.last_mut()) else {
                    return Ok(());
                };
                let piece = string(&given["delta"][field]);
                match &mut block[field] {
                    Value::String(so_far) => so_far.push_str(piece),
                    nothing => *nothing = piece.into(),
                }
                match (string(&block["type"]), field) {
                    ("text", "text") => {
                        let text = self.words.push(piece, restoring);
                        ready.extend(self.delta(kind, field, &text));
                    }
                    ("thinking", "thinking" | "signature") => {
                        ready.extend(self.delta(kind, field, piece))
                    }
                    _ => {}
                }
            }
            "content_block_stop" => ready.extend(self.end_block(restoring)),
            "message_delta" if self.message.is_object() => {
                for key in ["stop_reason", "stop_sequence"] {
                    self.message[key] = given["delta"][key].clone();
                }
                if let Some((all, more)) = self.message["usage"]
                    .as_object_mut()
                    .zip(given["usage"].as_object())
                {
                    all.extend(
                        more.clone()
                            .into_iter()
                            .filter(|(_, count)| !count.is_null()),
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn delta(&self, kind: &str, field: &str, text: &str) -> Vec<u8> {
        let delta = json!({ "type": "content_block_delta", "index": self.sent, "delta": { "type": kind, field: text } });
        if text.is_empty() || !self.is_open {
            Vec::new()
        } else {
            event(&delta)
        }
    }

    fn end_block(&mut self, restoring: Restoring) -> Vec<u8> {
        if !self.is_open {
            return Vec::new();
        }
        let rest = self.words.finish(restoring);
        let ending = [
            self.delta("text_delta", "text", &rest),
            event(&json!({ "type": "content_block_stop", "index": self.sent })),
        ];
        (self.sent, self.is_open) = (self.sent + 1, false);
        ending.concat()
    }
}

/// The part of a block that may go to the client before the gate has ruled.
fn shown(block: &Value) -> Option<Value> {
    let field = |name| string(&block[name]);
    match field("type") {
        "text" => Some(json!({ "type": "text", "text": field("text") })),
        "thinking" => Some(
            json!({ "type": "thinking", "thinking": field("thinking"), "signature": field("signature") }),
        ),
        "redacted_thinking" => Some(json!({ "type": "redacted_thinking", "data": field("data") })),
        _ => None,
    }
}

impl Restorer for Message {
    fn feed(
        &mut self,
        bytes: &[u8],
        restoring: Restoring,
        ready: &mut Vec<u8>,
    ) -> Result<(), Broken> {
        let Some(events) = &mut self.events else {
            self.bytes.extend_from_slice(bytes);
            return Ok(());
        };
        events
            .feed(bytes)
            .into_iter()
            .try_for_each(|given| self.take(given?, restoring, ready))
    }

    fn heard(&mut self) -> Result<Heard, Fault> {
        if self.events.is_none() {
            self.message = serde_json::from_slice(&self.bytes).unwrap_or_default();
            self.blocks = list(&self.message["content"]).to_vec();
        }
        if !self.message["stop_reason"].is_string() {
            return Err(malformed("it is not a message, or it ended early"));
        }
        let of = |kind| {
            self.blocks
                .iter()
                .filter(move |block| block["type"] == kind)
        };
        let call = |block: &Value| RawCall {
            id: string(&block["id"]).into(),
            name: string(&block["name"]).into(),
            input: block.get("partial_json").map_or_else(
                || block["input"].clone(),
                |json| parse_arguments(json.clone()),
            ),
        };
        let signed = of("thinking")
            .chain(of("redacted_thinking"))
            .flat_map(|block| ["thinking", "signature", "data"].map(|key| block[key].as_str()));
        let count = |key| self.message["usage"][key].as_u64().unwrap_or_default();
        Ok(Heard {
            text: of("text").map(|block| string(&block["text"])).collect(),
            calls: of("tool_use").map(call).collect(),
            calls_are_whole: self.message["stop_reason"] == "tool_use",
            // A token that is read from the cache costs a tenth.
            usage: Some(Usage {
                input: count("input_tokens")
                    + count("cache_creation_input_tokens")
                    + count("cache_read_input_tokens") / 10,
                output: count("output_tokens"),
            }),
            verbatim: signed.flatten().map(str::to_owned).collect(),
        })
    }

    fn close(&mut self, ruling: Ruling, restoring: Restoring) -> Vec<u8> {
        let last: Vec<_> = match ruling {
            Ruling::Release(calls) => calls.into_iter().map(|call| json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.input })).collect(),
            Ruling::Withhold(note) => vec![json!({ "type": "text", "text": note })],
        };
        // A client that reads `tool_use` looks for a call.
        if self.message["stop_reason"] == "tool_use"
            && last.iter().all(|block| block["type"] == "text")
        {
            self.message["stop_reason"] = "end_turn".into();
        }
        if self.events.is_none() {
            let mut content: Vec<_> = self.blocks.iter().filter_map(shown).collect();
            for text in content.iter_mut().filter_map(|block| block.get_mut("text")) {
                *text = self.words.whole(string(text), restoring).into();
            }
            self.message["content"] = [content, last].concat().into();
            return self.message.to_string().into_bytes();
        }
        let mut ready = self.end_block(restoring);
        for mut block in last {
            let (kind, field, text) = match block["type"] == "text" {
                true => (
                    "text_delta",
                    "text",
                    string(&std::mem::replace(&mut block["text"], "".into())).to_owned(),
                ),
                false => (
                    "input_json_delta",
                    "partial_json",
                    std::mem::replace(&mut block["input"], json!({})).to_string(),
                ),
            };
            self.is_open = true;
            ready.extend(event(&json!({ "type": "content_block_start", "index": self.sent, "content_block": block })));
            ready.extend(self.delta(kind, field, &text));
            ready.extend(self.end_block(restoring));
        }
        let delta = json!({ "stop_reason": self.message["stop_reason"], "stop_sequence": self.message["stop_sequence"] });
        ready.extend(event(
            &json!({ "type": "message_delta", "delta": delta, "usage": self.message["usage"] }),
        ));
        ready.extend(event(&json!({ "type": "message_stop" })));
        ready
    }
}

/// The answer to a request for a count of tokens.
#[derive(Default)]
pub(super) struct Count {
    bytes: Vec<u8>,
    tokens: u64,
}

impl Restorer for Count {
    fn feed(&mut self, bytes: &[u8], _: Restoring, _: &mut Vec<u8>) -> Result<(), Broken> {
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn heard(&mut self) -> Result<Heard, Fault> {
        let reply: Value = serde_json::from_slice(&self.bytes).unwrap_or_default();
        self.tokens = reply["input_tokens"]
            .as_u64()
            .ok_or_else(|| malformed("it holds no count"))?;
        Ok(Heard::default())
    }

    fn close(&mut self, _: Ruling, _: Restoring) -> Vec<u8> {
        json!({ "input_tokens": self.tokens })
            .to_string()
            .into_bytes()
    }
}
