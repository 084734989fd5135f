//! ConverseStream's binary events. Words pass as they come; tool calls wait for the gate.

use std::collections::BTreeMap;

use aws_smithy_eventstream::frame::{DecodedFrame, MessageFrameDecoder, write_message_to};
use aws_smithy_eventstream::smithy::parse_response_headers;
use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
use bytes::BytesMut;
use hushgate_gateway::masking::Restoring;
use serde_json::{Value, json};

use super::{TOKENS, end_without_calls};
use crate::api::fault::{Fault, malformed};
use crate::api::reply::{Broken, Heard, RawCall, Restorer, Ruling, Words, string, usage};
use hushgate_providers::{Dialect, parse_arguments};

#[derive(Default)]
pub(in crate::api) struct Stream {
    unread: BytesMut,
    decoder: MessageFrameDecoder,
    text: String,
    /// Id, name and the arguments so far, by the upstream's block index.
    calls: BTreeMap<u64, [String; 3]>,
    open: Option<OpenBlock>,
    /// One for the answer and one for reasoning. A link that one block opens goes on in the next.
    runs: [Words; 2],
    /// Held calls leave gaps, so the client's blocks are numbered afresh.
    next_index: u64,
    stop: Option<Value>,
    metadata: Option<Value>,
}

/// The block of words that the client is being sent.
struct OpenBlock {
    upstream_index: u64,
    is_reasoning: bool,
}

impl Restorer for Stream {
    fn feed(
        &mut self,
        bytes: &[u8],
        restoring: Restoring,
        ready: &mut Vec<u8>,
    ) -> Result<(), Broken> {
        let damaged = |_| malformed("its stream is damaged");
        self.unread.extend_from_slice(bytes);
        while let DecodedFrame::Complete(message) = self
            .decoder
            .decode_frame(&mut self.unread)
            .map_err(damaged)?
        {
            let headers = parse_response_headers(&message).map_err(damaged)?;
            if headers.message_type.as_str() != "event" {
                self.close_words(restoring, ready);
                return Err(Broken::Upstream(encode(&message)));
            }
            let payload = serde_json::from_slice(message.payload())
                .ok()
                .filter(Value::is_object);
            let payload = payload.ok_or_else(|| malformed("an event is not a JSON object"))?;
            self.take(headers.smithy_type.as_str(), payload, restoring, ready);
        }
        Ok(())
    }

    fn heard(&mut self) -> Result<Heard, Fault> {
        let stop = self
            .stop
            .as_ref()
            .ok_or_else(|| malformed("its stream ended early"))?;
        let calls = std::mem::take(&mut self.calls).into_values();
        let calls = calls.map(|[id, name, input]| RawCall {
            id,
            name,
            input: parse_arguments(input.into()),
        });
        Ok(Heard {
            verbatim: Vec::new(),
            text: std::mem::take(&mut self.text),
            calls: calls.collect(),
            calls_are_whole: stop["stopReason"] == "tool_use",
            usage: self
                .metadata
                .as_ref()
                .and_then(|metadata| usage(&metadata["usage"], TOKENS)),
        })
    }

    fn close(&mut self, ruling: Ruling, restoring: Restoring) -> Vec<u8> {
        let mut ready = Vec::new();
        self.close_words(restoring, &mut ready);
        let mut stop = self.stop.take().unwrap_or_default();
        match ruling {
            Ruling::Release(calls) => {
                for call in calls {
                    let start = json!({ "toolUse": { "toolUseId": call.id, "name": call.name } });
                    let start = json!({ "contentBlockIndex": self.next_index, "start": start });
                    ready.extend(event("contentBlockStart", &start));
                    ready.extend(
                        self.delta(json!({ "toolUse": { "input": call.input.to_string() } })),
                    );
                    ready.extend(self.end_block());
                }
            }
            Ruling::Withhold(note) => {
                ready.extend(self.delta(json!({ "text": note })));
                ready.extend(self.end_block());
                end_without_calls(&mut stop);
            }
        }
        ready.extend(event("messageStop", &stop));
        ready.extend(
            self.metadata
                .iter()
                .flat_map(|metadata| event("metadata", metadata)),
        );
        ready
    }
}

impl Stream {
    pub(in crate::api) fn new(wants_json: bool) -> Self {
        Self {
            runs: [Words::new(wants_json), Words::new(false)],
            ..Self::default()
        }
    }

    fn take(&mut self, name: &str, payload: Value, restoring: Restoring, ready: &mut Vec<u8>) {
        let index = payload["contentBlockIndex"].as_u64().unwrap_or_default();
        let delta = &payload["delta"];
        match name {
            "messageStart" => ready.extend(event(name, &json!({ "role": "assistant" }))),
            "contentBlockStart" => {
                if let Some(call) = payload["start"].get("toolUse") {
                    let call = [string(&call["toolUseId"]), string(&call["name"]), ""];
                    self.calls.insert(index, call.map(String::from));
                }
            }
            "contentBlockDelta" => {
                if let Some(text) = delta["text"].as_str() {
                    self.text.push_str(text);
                    self.add_words(index, false, text, restoring, ready);
                } else if let Some(text) = delta["reasoningContent"]["text"].as_str() {
                    self.add_words(index, true, text, restoring, ready);
                } else if let Some([_, _, input]) = self.calls.get_mut(&index) {
                    input.push_str(string(&delta["toolUse"]["input"]));
                }
            }
            "contentBlockStop"
                if self
                    .open
                    .as_ref()
                    .is_some_and(|open| open.upstream_index == index) =>
            {
                self.close_words(restoring, ready);
            }
            "messageStop" => self.stop = Some(payload),
            "metadata" => self.metadata = Some(payload),
            _ => {}
        }
    }

    fn add_words(
        &mut self,
        upstream_index: u64,
        is_reasoning: bool,
        text: &str,
        restoring: Restoring,
        ready: &mut Vec<u8>,
    ) {
        let is_other = |open: &OpenBlock| {
            (open.upstream_index, open.is_reasoning) != (upstream_index, is_reasoning)
        };
        if self.open.as_ref().is_some_and(is_other) {
            self.close_words(restoring, ready);
        }
        self.open = Some(OpenBlock {
            upstream_index,
            is_reasoning,
        });
        let text = self.runs[usize::from(is_reasoning)].push(text, restoring);
        ready.extend(self.words(is_reasoning, &text));
    }

    fn close_words(&mut self, restoring: Restoring, ready: &mut Vec<u8>) {
        if let Some(open) = self.open.take() {
            let rest = self.runs[usize::from(open.is_reasoning)].finish(restoring);
            ready.extend(self.words(open.is_reasoning, &rest));
            ready.extend(self.end_block());
        }
    }

    fn words(&self, is_reasoning: bool, text: &str) -> Vec<u8> {
        match (text, is_reasoning) {
            ("", _) => Vec::new(),
            (_, true) => self.delta(json!({ "reasoningContent": { "text": text } })),
            (_, false) => self.delta(json!({ "text": text })),
        }
    }

    fn delta(&self, delta: Value) -> Vec<u8> {
        event(
            "contentBlockDelta",
            &json!({ "contentBlockIndex": self.next_index, "delta": delta }),
        )
    }

    fn end_block(&mut self) -> Vec<u8> {
        self.next_index += 1;
        event(
            "contentBlockStop",
            &json!({ "contentBlockIndex": self.next_index - 1 }),
        )
    }
}

/// Ends a stream that has begun, where a status can no longer be sent.
pub(in crate::api) fn error_event(fault: &Fault) -> Vec<u8> {
    let body = fault.body(Dialect::Converse);
    frame(
        "exception",
        ":exception-type",
        "modelStreamErrorException",
        &body,
    )
}

fn event(name: &str, payload: &Value) -> Vec<u8> {
    frame("event", ":event-type", name, payload)
}

fn frame(kind: &str, name_header: &'static str, name: &str, payload: &Value) -> Vec<u8> {
    let header = |key, value: &str| Header::new(key, HeaderValue::String(value.to_owned().into()));
    encode(
        &Message::new(payload.to_string())
            .add_header(header(":message-type", kind))
            .add_header(header(name_header, name))
            .add_header(header(":content-type", "application/json")),
    )
}

fn encode(message: &Message) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Writing fails only past 4 GB, and then the client misses its stop event.
    write_message_to(message, &mut bytes).map_or_else(|_| Vec::new(), |()| bytes)
}

#[cfg(test)]
mod tests {
    use aws_smithy_eventstream::frame::read_message_from;

    use super::*;
    use crate::api::reply::tests::{ANA, fed_in_pieces};

    fn payloads(bytes: Vec<u8>) -> Vec<Value> {
        let mut rest = bytes.as_slice();
        let messages = std::iter::from_fn(|| read_message_from(&mut rest).ok());
        messages
            .map(|message| serde_json::from_slice(message.payload()).unwrap())
            .collect()
    }

    #[test]
    fn words_overtake_a_held_call_and_blocks_stay_in_order() {
        let delta =
            |index: u64, delta: Value| json!({ "contentBlockIndex": index, "delta": delta });
        let stop = |index: u64| json!({ "contentBlockIndex": index });
        let start = |index: u64| json!({ "contentBlockIndex": index, "start": { "toolUse": { "toolUseId": "a", "name": "look" } } });
        let upstream = [
            event("contentBlockStart", &start(0)),
            event("contentBlockStop", &stop(0)),
            event("anEventOfTomorrow", &start(1)),
            event(
                "contentBlockDelta",
                &delta(2, json!({ "text": "Café [EMA" })),
            ),
            event("contentBlockDelta", &delta(2, json!({ "text": "IL_1]" }))),
            event("contentBlockStop", &stop(2)),
            event("messageStop", &json!({ "stopReason": "tool_use" })),
        ];
        let [early, last] = fed_in_pieces(Stream::default, &upstream.concat()).map(payloads);
        assert_eq!(
            early,
            [
                delta(0, json!({ "text": "Café " })),
                delta(0, json!({ "text": ANA })),
                stop(0)
            ]
        );
        assert_eq!(
            last[..3],
            [
                start(1),
                delta(1, json!({ "toolUse": { "input": "{}" } })),
                stop(1)
            ]
        );
    }
}
