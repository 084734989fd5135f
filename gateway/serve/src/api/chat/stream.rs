//! Chat completion chunks, as server-sent events. Words pass as they come; tool calls wait.

use hushgate_gateway::masking::Restoring;
use serde_json::{Map, Value, json};

use super::{TOKENS, WORDS, allows_calls, finish_reason, gap, signature, write_call};
use crate::api::fault::{Fault, malformed};
use crate::api::reply::{
    Broken, Events, Heard, RawCall, Restorer, Ruling, Words, list, string, usage,
};
use hushgate_providers::{Dialect, parse_arguments};

pub(in crate::api) struct Stream {
    events: Events,
    /// The fields that every chunk repeats. They are known from the first chunk with a choice.
    envelope: Option<Map<String, Value>>,
    text: String,
    /// One for each of [`WORDS`].
    words: [Words; 4],
    calls: Vec<PartialCall>,
    reason: Value,
    usage: Value,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    extra: Value,
}

impl Restorer for Stream {
    fn feed(
        &mut self,
        bytes: &[u8],
        restoring: Restoring,
        ready: &mut Vec<u8>,
    ) -> Result<(), Broken> {
        for chunk in self.events.feed(bytes) {
            let chunk = chunk?;
            // Some servers give no reason, and only say that they are done.
            if chunk.is_null() && self.reason.is_null() {
                self.reason = "stop".into();
            }
            if !chunk["error"].is_null() {
                ready.extend(self.rest_of_words(restoring));
                return Err(Broken::Upstream(data(&json!({ "error": chunk["error"] }))));
            }
            self.take(&chunk, restoring, ready);
        }
        Ok(())
    }

    fn heard(&mut self) -> Result<Heard, Fault> {
        if self.reason.is_null() {
            return Err(malformed("its stream ended early"));
        }
        let calls = self.calls.iter().map(|call| RawCall {
            id: call.id.clone(),
            name: call.name.clone(),
            input: parse_arguments(call.arguments.as_str().into()),
        });
        Ok(Heard {
            text: self.text.clone(),
            calls: calls.collect(),
            calls_are_whole: allows_calls(&self.reason),
            usage: usage(&self.usage, TOKENS),
            verbatim: self
                .calls
                .iter()
                .filter_map(|call| signature(&call.extra))
                .collect(),
        })
    }

    fn close(&mut self, ruling: Ruling, restoring: Restoring) -> Vec<u8> {
        let mut ready = self.rest_of_words(restoring);
        let reason = finish_reason(&self.reason, &ruling);
        match ruling {
            Ruling::Release(calls) => {
                for (index, call) in calls.iter().enumerate() {
                    let mut call = write_call(
                        call,
                        self.calls.get(index).map_or(&Value::Null, |it| &it.extra),
                    );
                    call["index"] = index.into();
                    ready.extend(self.delta(json!({ "tool_calls": [call] }), Value::Null));
                }
            }
            Ruling::Withhold(note) => {
                let note = format!("{}{note}", gap(!self.text.is_empty()));
                ready.extend(self.delta(json!({ "content": note }), Value::Null));
            }
        }
        ready.extend(self.delta(json!({}), reason));
        if !self.usage.is_null() {
            ready.extend(self.chunk([("choices", json!([])), ("usage", self.usage.clone())]));
        }
        ready.extend(b"data: [DONE]\n\n");
        ready
    }
}

impl Stream {
    pub(in crate::api) fn new(wants_json: bool) -> Self {
        Self {
            events: Events::default(),
            envelope: None,
            text: String::new(),
            words: WORDS.map(|key| Words::new(wants_json && key == "content")),
            calls: Vec::new(),
            reason: Value::Null,
            usage: Value::Null,
        }
    }

    fn take(&mut self, chunk: &Value, restoring: Restoring, ready: &mut Vec<u8>) {
        if chunk["usage"].is_object() {
            self.usage = chunk["usage"].clone();
        }
        let Some(choice) = list(&chunk["choices"]).first() else {
            return;
        };
        if self.envelope.is_none() {
            let keys = ["id", "object", "created", "model", "system_fingerprint"].into_iter();
            self.envelope = Some(
                keys.filter_map(|key| Some((key.into(), chunk.get(key)?.clone())))
                    .collect(),
            );
            ready.extend(self.delta(json!({ "role": "assistant", "content": "" }), Value::Null));
        }
        let delta = &choice["delta"];
        self.text.push_str(string(&delta["content"]));
        ready.extend(self.send_words(|key, words| {
            // Reasoning is over once the answer starts, and its last word must not trail the answer.
            let is_over = key != "content" && !string(&delta["content"]).is_empty();
            let text = words.push(string(&delta[key]), restoring);
            if is_over {
                text + &words.finish(restoring)
            } else {
                text
            }
        }));
        list(&delta["tool_calls"])
            .iter()
            .for_each(|part| self.add_to_call(part));
        if !choice["finish_reason"].is_null() {
            self.reason = choice["finish_reason"].clone();
        }
    }

    /// Some servers give every call the same index, or none, so a new id starts a new call too.
    fn add_to_call(&mut self, part: &Value) {
        let (index, id) = (part["index"].as_u64(), string(&part["id"]));
        let continues =
            |call: &PartialCall| call.index == index && (id.is_empty() || call.id == id);
        let position = self.calls.iter().rposition(continues).unwrap_or_else(|| {
            self.calls.push(PartialCall {
                index,
                id: id.into(),
                ..PartialCall::default()
            });
            self.calls.len() - 1
        });
        let call = &mut self.calls[position];
        if part["extra_content"].is_object() {
            call.extra = part["extra_content"].clone();
        }
        let name = string(&part["function"]["name"]);
        if call.name != name {
            call.name.push_str(name);
        }
        match &part["function"]["arguments"] {
            Value::Null => {}
            Value::String(piece) => call.arguments.push_str(piece),
            parsed => call.arguments.push_str(&parsed.to_string()),
        }
    }

    fn rest_of_words(&mut self, restoring: Restoring) -> Vec<u8> {
        self.send_words(|_, words| words.finish(restoring))
    }

    /// A chunk of what `next` gives for each kind of words, or nothing if it gives none.
    fn send_words(&mut self, mut next: impl FnMut(&str, &mut Words) -> String) -> Vec<u8> {
        let delta: Map<_, _> = (WORDS.iter().zip(&mut self.words))
            .map(|(key, words)| (key, next(key, words)))
            .filter(|(_, text)| !text.is_empty())
            .map(|(key, text)| ((*key).to_owned(), text.into()))
            .collect();
        if delta.is_empty() {
            Vec::new()
        } else {
            self.delta(delta.into(), Value::Null)
        }
    }

    fn delta(&self, delta: Value, reason: Value) -> Vec<u8> {
        self.chunk([(
            "choices",
            json!([{ "index": 0, "delta": delta, "finish_reason": reason }]),
        )])
    }

    fn chunk<const N: usize>(&self, fields: [(&str, Value); N]) -> Vec<u8> {
        let mut chunk = self.envelope.clone().unwrap_or_default();
        chunk.extend(fields.map(|(key, value)| (key.to_owned(), value)));
        data(&chunk.into())
    }
}

/// Ends a stream that has begun, where a status can no longer be sent.
pub(in crate::api) fn error_event(fault: &Fault) -> Vec<u8> {
    data(&fault.body(Dialect::Chat))
}

fn data(payload: &Value) -> Vec<u8> {
    format!("data: {payload}\n\n").into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::reply::tests::{ANA, fed_in_pieces};

    #[test]
    fn servers_habits_give_the_same_reply_at_any_split() {
        let call = |id: &str, arguments: Value| json!({ "tool_calls": [{ "index": 0, "id": id, "function": { "name": "look", "arguments": arguments } }] });
        let deltas = [
            json!({ "reasoning_content": "About [EMAIL_1]" }),
            json!({ "content": "Café [EMA" }),
            json!({ "content": "IL_1]" }),
            call("a", r#"{"n":"#.into()),
            call("a", "1}".into()),
            call("b", json!({ "n": 2 })),
        ];
        let chunks = deltas.map(|delta| {
            format!(
                "data:{}\r\n\r\n",
                json!({ "choices": [{ "delta": delta }] })
            )
        });
        let upstream = format!(
            ": keep-alive\r\n\r\n{}data: [DONE]\r\n\r\n",
            chunks.concat()
        );

        let [early, last] =
            fed_in_pieces(|| Stream::new(false), upstream.as_bytes()).map(|bytes| {
                let text = String::from_utf8(bytes).unwrap();
                let chunks = text
                    .lines()
                    .filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok());
                chunks
                    .map(|chunk: Value| chunk["choices"][0]["delta"].clone())
                    .collect::<Vec<_>>()
            });
        assert_eq!(
            early[1..],
            [
                json!({ "reasoning_content": "About " }),
                json!({ "content": "Café ", "reasoning_content": ANA }),
            ]
        );
        assert_eq!(last[0], json!({ "content": ANA }));
        let arguments = last[1..3]
            .iter()
            .map(|delta| &delta["tool_calls"][0]["function"]["arguments"]);
        assert_eq!(arguments.collect::<Vec<_>>(), [r#"{"n":1}"#, r#"{"n":2}"#]);
    }
}
