//! OpenAI's Responses: what it refuses, and how it answers.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::require;
use super::seen::{Seen, list};
use super::wire::{Frames, SIGNATURE, THOUGHT, Writer, event};

pub(super) fn check(seen: &Seen) -> Result<(), String> {
    require!(seen.body["store"] == false, "this request would be stored");
    let mut open = BTreeSet::new();
    for item in list(&seen.body["input"]) {
        require!(
            item["id"].is_null(),
            "no item has the id {}, since `store` is false",
            item["id"]
        );
        match item["type"].as_str() {
            None | Some("message") => require!(
                item["role"].is_string() && !item["content"].is_null(),
                "a message needs a role and content"
            ),
            Some("additional_tools") => {}
            Some("reasoning") => require!(
                item["encrypted_content"] == SIGNATURE && item["summary"].is_array(),
                "the encrypted content could not be verified"
            ),
            Some("function_call" | "custom_tool_call") => require!(
                open.insert(item["call_id"].to_string()),
                "a call's id is repeated"
            ),
            Some("function_call_output" | "custom_tool_call_output") => require!(
                open.remove(&item["call_id"].to_string()),
                "an output answers no call"
            ),
            other => return Err(format!("{other:?} is not a kind of item")),
        }
    }
    require!(open.is_empty(), "no output was found for {open:?}");
    Ok(())
}

impl Writer<'_> {
    pub(super) fn response(&self) -> Value {
        let (number, summary) = (
            self.seen.number,
            json!([{ "type": "summary_text", "text": THOUGHT }]),
        );
        let reasoning = (!list(&self.seen.body["include"]).is_empty()).then(|| json!({ "type": "reasoning", "id": format!("rs_{number}"), "summary": summary, "encrypted_content": SIGNATURE }));
        let content =
            json!([{ "type": "output_text", "text": self.reply.text, "annotations": [] }]);
        let text = (!self.reply.text.is_empty()).then(|| json!({ "type": "message", "id": format!("msg_{number}"), "role": "assistant", "status": "completed", "content": content }));
        let calls = self.calls().map(|(id, name, input)| json!({ "type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": name, "arguments": input.to_string(), "status": "completed" }));
        let mut usage = self.usage(["input_tokens", "output_tokens", "total_tokens"]);
        (
            usage["input_tokens_details"],
            usage["output_tokens_details"],
        ) = (
            json!({ "cached_tokens": 0 }),
            json!({ "reasoning_tokens": 0 }),
        );
        json!({
            "id": format!("resp_{number}"), "object": "response", "created_at": 1, "model": self.seen.model, "status": if self.stop_reason("", "").is_empty() { "completed" } else { "incomplete" },
            "output": Vec::from_iter(reasoning.into_iter().chain(text).chain(calls)), "usage": usage, "parallel_tool_calls": true, "tool_choice": "auto", "tools": [],
        })
    }

    pub(super) fn response_stream(&self) -> Frames {
        let (whole, mut start) = (self.response(), self.response());
        (start["output"], start["status"]) = (json!([]), "in_progress".into());
        let mut frames = vec![event(
            json!({ "type": "response.created", "response": start }),
        )];
        for (index, item) in list(&whole["output"]).iter().enumerate() {
            let (kind, text) = match item["arguments"].as_str() {
                Some(arguments) => ("response.function_call_arguments.delta", arguments),
                None => (
                    "response.output_text.delta",
                    item["content"][0]["text"].as_str().unwrap_or_default(),
                ),
            };
            frames.push(event(json!({ "type": "response.output_item.added", "output_index": index, "item": { "type": item["type"], "id": item["id"] } })));
            frames.extend(self.pieces(text).into_iter().map(|piece| event(json!({ "type": kind, "output_index": index, "item_id": item["id"], "delta": piece }))));
            frames.push(event(
                json!({ "type": "response.output_item.done", "output_index": index, "item": item }),
            ));
        }
        (
            frames,
            vec![event(
                json!({ "type": format!("response.{}", whole["status"].as_str().unwrap()), "response": whole }),
            )],
        )
    }
}
