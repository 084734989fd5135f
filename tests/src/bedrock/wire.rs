//! Writes a turn as each service would, whole or as a stream.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use aws_smithy_eventstream::frame::write_message_to;
use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use serde_json::{Value, json};

use super::seen::{Dialect, Seen};
use super::turn::{BreakOff, Reply, Shape, Turn};

/// What a thinking model thinks.
pub(super) const THOUGHT: &str = "It is about [EMAIL_1].";
/// What it signs that with.
pub const SIGNATURE: &str = "Eq4BCkYIBRgCKkD4155550132xQ9fL2mZ7pWb8nR3vT6yU1aS5dG0hJ";

pub(super) async fn respond(turn: Turn, seen: &Seen, hang_ups: Arc<AtomicUsize>) -> Response {
    let reply = match turn.0 {
        Shape::Reply(reply) => reply,
        Shape::Error(status, name) => {
            return error(seen, status, &name, &format!("{name}, as the script asked"));
        }
        Shape::Raw(body) => return ([("content-type", "application/json")], body).into_response(),
        Shape::Hang => return hang(hang_ups).await,
    };
    let writer = Writer {
        reply: &reply,
        seen,
    };
    let (content_type, (mut frames, ending)) = match (seen.dialect, seen.streaming) {
        (Dialect::Converse, false) => return Json(writer.converse()).into_response(),
        (Dialect::Chat, false) => return Json(writer.chat()).into_response(),
        (Dialect::Ollama, _) => return Json(writer.ollama()).into_response(),
        (Dialect::Messages, false) if seen.path.contains("count_tokens") => {
            return Json(json!({ "input_tokens": seen.text().len() })).into_response();
        }
        (Dialect::Messages, false) => return Json(writer.message()).into_response(),
        (Dialect::Responses, false) => return Json(writer.response()).into_response(),
        (Dialect::Messages, true) => ("text/event-stream", writer.message_stream()),
        (Dialect::Responses, true) => ("text/event-stream", writer.response_stream()),
        (Dialect::Converse, true) => (
            "application/vnd.amazon.eventstream",
            writer.converse_stream(),
        ),
        (Dialect::Chat, true) => ("text/event-stream", writer.chat_stream()),
    };
    match (&reply.break_off, seen.dialect) {
        (None, _) => frames.extend(ending),
        (Some(BreakOff::Error(name)), Dialect::Converse) => {
            frames.push(frame(
                "exception",
                name,
                &json!({ "message": "as the script asked" }),
            ));
        }
        (Some(BreakOff::Error(name)), Dialect::Chat) => {
            frames.push(data(&chat_error(name, "as the script asked")));
        }
        (Some(BreakOff::Error(name)), _) => frames.push(event(json!({ "type": "error", "message": name, "error": { "type": name, "message": "as the script asked" } }))),
        (Some(BreakOff::Close | BreakOff::Hang), _) => {}
    }
    // A network keeps no frame whole, so neither does the double.
    let chunks: Vec<_> = frames.concat().chunks(97).map(<[u8]>::to_vec).collect();
    let stall = matches!(reply.break_off, Some(BreakOff::Hang)).then(|| hang(hang_ups));
    let body = stream::iter(chunks).chain(stream::iter(stall).then(|stall| stall));
    let body = Body::from_stream(body.map(Ok::<_, Infallible>));
    ([("content-type", content_type)], body).into_response()
}

pub(super) fn error(seen: &Seen, status: u16, name: &str, message: &str) -> Response {
    let status = StatusCode::from_u16(status).unwrap();
    match seen.dialect {
        _ if seen.model.contains("gemini") => {
            (status, Json([chat_error(name, message)])).into_response()
        }
        Dialect::Converse => (
            status,
            [("x-amzn-errortype", name)],
            Json(json!({ "message": message })),
        )
            .into_response(),
        _ => (status, Json(chat_error(name, message))).into_response(),
    }
}

fn chat_error(name: &str, message: &str) -> Value {
    json!({ "error": { "message": message, "type": name, "param": null, "code": name } })
}

/// Never ends. The server drops it when the client goes away.
async fn hang<T>(hang_ups: Arc<AtomicUsize>) -> T {
    struct CountOnDrop(Arc<AtomicUsize>);
    impl Drop for CountOnDrop {
        fn drop(&mut self) {
            self.0.fetch_add(1, Ordering::SeqCst);
        }
    }
    let _count = CountOnDrop(hang_ups);
    std::future::pending().await
}

/// A stream's content, and the frames that close it.
pub(super) type Frames = (Vec<Vec<u8>>, Vec<Vec<u8>>);

pub(super) struct Writer<'a> {
    pub(super) reply: &'a Reply,
    pub(super) seen: &'a Seen,
}

impl Writer<'_> {
    fn converse(&self) -> Value {
        let text = (!self.reply.text.is_empty()).then(|| json!({ "text": self.reply.text }));
        let calls = self.calls().map(|(id, name, input)| {
            json!({ "toolUse": { "toolUseId": id, "name": name, "input": input } })
        });
        let content: Vec<_> = text.into_iter().chain(calls).collect();
        json!({
            "output": { "message": { "role": "assistant", "content": content } },
            "stopReason": self.stop_reason("end_turn", "tool_use"),
            "usage": self.usage(["inputTokens", "outputTokens", "totalTokens"]),
            "metrics": { "latencyMs": 1 },
        })
    }

    fn converse_stream(&self) -> Frames {
        let event = |name, payload: Value| frame("event", name, &payload);
        let mut frames = vec![event("messageStart", json!({ "role": "assistant" }))];
        let text = self
            .pieces(&self.reply.text)
            .into_iter()
            .map(|text| json!({ "text": text }));
        let text = (!self.reply.text.is_empty()).then(|| (None, text.collect::<Vec<_>>()));
        let calls = self.calls().map(|(id, name, input)| {
            let pieces = self.pieces(&input.to_string()).into_iter();
            let deltas = pieces.map(|piece| json!({ "toolUse": { "input": piece } }));
            (
                Some(json!({ "toolUse": { "toolUseId": id, "name": name } })),
                deltas.collect(),
            )
        });
        for (index, (start, deltas)) in text.into_iter().chain(calls).enumerate() {
            frames.extend(start.map(|start| {
                event(
                    "contentBlockStart",
                    json!({ "contentBlockIndex": index, "start": start }),
                )
            }));
            frames.extend(deltas.into_iter().map(|delta| {
                event(
                    "contentBlockDelta",
                    json!({ "contentBlockIndex": index, "delta": delta }),
                )
            }));
            frames.push(event(
                "contentBlockStop",
                json!({ "contentBlockIndex": index }),
            ));
        }
        let whole = self.converse();
        let ending = vec![
            event("messageStop", json!({ "stopReason": whole["stopReason"] })),
            event(
                "metadata",
                json!({ "usage": whole["usage"], "metrics": whole["metrics"] }),
            ),
        ];
        (frames, ending)
    }

    fn chat(&self) -> Value {
        let text = Some(&self.reply.text).filter(|text| !text.is_empty());
        let mut message = json!({ "role": "assistant", "content": text });
        if !self.reply.calls.is_empty() {
            message["tool_calls"] = (self.calls())
                .map(|(id, name, input)| {
                    let function = json!({ "name": name, "arguments": input.to_string() });
                    json!({ "id": id, "type": "function", "function": function })
                })
                .collect();
        }
        if self.seen.model.contains("gemini") && !self.reply.calls.is_empty() {
            message["tool_calls"][0]["extra_content"] =
                json!({ "google": { "thought_signature": SIGNATURE } });
        }
        if self.seen.model.contains("deepseek") {
            message["reasoning_content"] = THOUGHT.into();
        }
        let reason = self.stop_reason("stop", "tool_calls");
        let choice = json!({ "index": 0, "message": message, "finish_reason": reason });
        let mut completion = self.completion("chat.completion", &[choice]);
        completion["usage"] = self.usage(["prompt_tokens", "completion_tokens", "total_tokens"]);
        completion
    }

    fn ollama(&self) -> Value {
        let calls: Vec<_> = self
            .calls()
            .map(|(_, name, input)| json!({ "function": { "name": name, "arguments": input } }))
            .collect();
        let mut reply = self.usage(["prompt_eval_count", "eval_count", "total"]);
        (reply["message"], reply["done_reason"]) = (
            json!({ "role": "assistant", "content": self.reply.text, "tool_calls": calls }),
            self.stop_reason("stop", "stop").into(),
        );
        reply
    }

    fn chat_stream(&self) -> Frames {
        let chunk = |delta: Value, reason: Option<&str>| {
            let choice = json!({ "index": 0, "delta": delta, "finish_reason": reason });
            data(&self.completion("chat.completion.chunk", &[choice]))
        };
        let mut frames = vec![chunk(json!({ "role": "assistant", "content": "" }), None)];
        for piece in self.pieces(&self.reply.text) {
            frames.push(chunk(json!({ "content": piece }), None));
        }
        for (index, (id, name, input)) in self.calls().enumerate() {
            let function = json!({ "name": name, "arguments": "" });
            let start =
                json!({ "index": index, "id": id, "type": "function", "function": function });
            frames.push(chunk(json!({ "tool_calls": [start] }), None));
            for piece in self.pieces(&input.to_string()) {
                let more = json!({ "index": index, "function": { "arguments": piece } });
                frames.push(chunk(json!({ "tool_calls": [more] }), None));
            }
        }
        let mut ending = vec![chunk(
            json!({}),
            Some(self.stop_reason("stop", "tool_calls")),
        )];
        if self.seen.body["stream_options"]["include_usage"] == true {
            let mut usage = self.completion("chat.completion.chunk", &[]);
            usage["usage"] = self.chat()["usage"].take();
            ending.push(data(&usage));
        }
        ending.push(b"data: [DONE]\n\n".to_vec());
        (frames, ending)
    }

    fn completion(&self, object: &str, choices: &[Value]) -> Value {
        let id = format!("chatcmpl-{}", self.seen.number);
        json!({ "id": id, "object": object, "created": 1, "model": self.seen.model, "choices": choices })
    }

    pub(super) fn calls(&self) -> impl Iterator<Item = (String, &str, &Value)> {
        (self.reply.calls.iter().enumerate()).map(|(index, (name, input))| {
            (
                format!("tooluse_{}_{index}", self.seen.number),
                name.as_str(),
                input,
            )
        })
    }

    pub(super) fn stop_reason<'s>(&'s self, after_words: &'s str, after_calls: &'s str) -> &'s str {
        let usual = if self.reply.calls.is_empty() {
            after_words
        } else {
            after_calls
        };
        self.reply.stop_reason.as_deref().unwrap_or(usual)
    }

    pub(super) fn usage(&self, [input_key, output_key, total_key]: [&str; 3]) -> Value {
        let (input, output) = self.reply.usage.unwrap_or_else(|| {
            let calls: usize = self
                .calls()
                .map(|(_, _, input)| input.to_string().len())
                .sum();
            let sent = self.seen.system().len() + self.seen.text().len();
            (
                sent.div_ceil(4),
                (self.reply.text.len() + calls).div_ceil(4),
            )
        });
        json!({ input_key: input, output_key: output, total_key: input + output })
    }

    pub(super) fn pieces(&self, text: &str) -> Vec<String> {
        let characters: Vec<_> = text.chars().collect();
        characters
            .chunks(self.reply.piece_length.unwrap_or(3))
            .map(String::from_iter)
            .collect()
    }
}

fn frame(kind: &str, name: &str, payload: &Value) -> Vec<u8> {
    let header =
        |key: String, value: &str| Header::new(key, HeaderValue::String(value.to_owned().into()));
    let message = Message::new(payload.to_string())
        .add_header(header(":message-type".into(), kind))
        .add_header(header(format!(":{kind}-type"), name))
        .add_header(header(":content-type".into(), "application/json"));
    let mut bytes = Vec::new();
    write_message_to(&message, &mut bytes).unwrap();
    bytes
}

pub(super) fn event(payload: Value) -> Vec<u8> {
    format!(
        "event: {}\ndata: {payload}\n\n",
        payload["type"].as_str().unwrap()
    )
    .into_bytes()
}

fn data(payload: &Value) -> Vec<u8> {
    format!("data: {payload}\n\n").into_bytes()
}
