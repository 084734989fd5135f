//! Anthropic's Messages: what it refuses, and how it answers.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::require;
use super::seen::{Seen, list};
use super::wire::{Frames, SIGNATURE, THOUGHT, Writer, event};

pub(super) fn check(seen: &Seen) -> Result<(), String> {
    require!(
        seen.body["max_tokens"].is_u64() || seen.path.contains("count_tokens"),
        "max_tokens is required"
    );
    require!(
        list(&seen.body["tools"])
            .iter()
            .all(|tool| tool["input_schema"]["type"] == "object"),
        "a tool needs an input_schema"
    );
    let mut open = BTreeSet::new();
    for message in list(&seen.body["messages"]) {
        let blocks = list(&message["content"]);
        require!(
            message["content"].is_string() || !blocks.is_empty(),
            "a message has no content"
        );
        for block in blocks {
            match block["type"].as_str() {
                Some("text") => require!(block["text"] != "", "a text block is empty"),
                Some("image") => require!(
                    block["source"]["media_type"].is_string(),
                    "an image has no media_type"
                ),
                Some("thinking") => require!(
                    block["thinking"] == THOUGHT && block["signature"] == SIGNATURE,
                    "the thinking block was modified"
                ),
                Some("tool_use") => require!(
                    block["input"].is_object() && open.insert(block["id"].to_string()),
                    "a tool_use is not valid"
                ),
                Some("tool_result") => require!(
                    open.remove(&block["tool_use_id"].to_string()),
                    "a tool_result answers no call"
                ),
                other => return Err(format!("{other:?} is not a kind of block")),
            }
        }
    }
    require!(open.is_empty(), "expected a tool_result for {open:?}");
    Ok(())
}

impl Writer<'_> {
    pub(super) fn message(&self) -> Value {
        let thinking = (self.seen.body["thinking"]["type"] == "enabled")
            .then(|| json!({ "type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE }));
        let text = (!self.reply.text.is_empty())
            .then(|| json!({ "type": "text", "text": self.reply.text }));
        let calls = self.calls().map(|(id, name, input)| json!({ "type": "tool_use", "id": id, "name": name, "input": input }));
        json!({
            "id": format!("msg_{}", self.seen.number), "type": "message", "role": "assistant", "model": self.seen.model,
            "content": Vec::from_iter(thinking.into_iter().chain(text).chain(calls)),
            "stop_reason": self.stop_reason("end_turn", "tool_use"), "stop_sequence": null,
            "usage": self.usage(["input_tokens", "output_tokens", "total"]),
        })
    }

    pub(super) fn message_stream(&self) -> Frames {
        let mut message = self.message();
        let (blocks, reason) = (
            std::mem::replace(&mut message["content"], json!([])),
            message["stop_reason"].take(),
        );
        let mut frames = vec![
            event(json!({ "type": "message_start", "message": message })),
            event(json!({ "type": "ping" })),
        ];
        for (index, block) in list(&blocks).iter().enumerate() {
            let (mut start, mut deltas) = (block.clone(), Vec::new());
            for (field, kind, key) in [
                ("thinking", "thinking_delta", "thinking"),
                ("signature", "signature_delta", "signature"),
                ("text", "text_delta", "text"),
                ("input", "input_json_delta", "partial_json"),
            ] {
                let Some(whole) = block.get(field) else {
                    continue;
                };
                start[field] = if field == "input" {
                    json!({})
                } else {
                    json!("")
                };
                let whole = whole.as_str().map_or(whole.to_string(), str::to_owned);
                let pieces = if field == "signature" {
                    vec![whole]
                } else {
                    self.pieces(&whole)
                };
                deltas.extend(pieces.into_iter().map(|piece| event(json!({ "type": "content_block_delta", "index": index, "delta": { "type": kind, key: piece } }))));
            }
            frames.push(event(
                json!({ "type": "content_block_start", "index": index, "content_block": start }),
            ));
            frames.extend(deltas);
            frames.push(event(
                json!({ "type": "content_block_stop", "index": index }),
            ));
        }
        let delta = json!({ "type": "message_delta", "delta": { "stop_reason": reason, "stop_sequence": null }, "usage": { "output_tokens": message["usage"]["output_tokens"] } });
        (
            frames,
            vec![event(delta), event(json!({ "type": "message_stop" }))],
        )
    }
}
