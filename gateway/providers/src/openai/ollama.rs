//! Ollama's own chat route. Its OpenAI-style one can't set the context's size, and drops in silence
//! what does not fit in 4k tokens.

use serde_json::{Value, json};

use super::parse_arguments;
use crate::error::ModelError;

/// It holds a long task's history with a screenshot. A change of size would load the model again.
const CONTEXT_TOKENS: u32 = 32_768;

/// The same request as a chat completion's.
pub(super) fn request(mut chat: Value) -> Value {
    for message in chat["messages"].as_array_mut().into_iter().flatten() {
        if let Some(parts) = message["content"].as_array().cloned() {
            message["content"] =
                Vec::from_iter(parts.iter().filter_map(|part| part["text"].as_str()))
                    .join("\n")
                    .into();
            message["images"] = parts
                .iter()
                .filter_map(|part| Some(part["image_url"]["url"].as_str()?.split_once(',')?.1))
                .collect();
        }
        for call in message
            .get_mut("tool_calls")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
        {
            call["function"]["arguments"] = parse_arguments(call["function"]["arguments"].take());
        }
    }
    let mut options = json!({ "num_ctx": CONTEXT_TOKENS, "num_predict": chat["max_tokens"] });
    chat.get("temperature")
        .inspect(|it| options["temperature"] = (*it).clone());
    // Thinking would use up the reply's limit.
    json!({
        "model": chat["model"], "messages": chat["messages"], "tools": chat["tools"], "options": options,
        "stream": false, "think": false, "truncate": false, "shift": false,
    })
}

/// The reply as a chat completion.
pub(super) fn completion(reply: Value) -> Value {
    if reply["choices"].is_array() {
        return reply;
    }
    let count = |key| reply[key].as_u64().unwrap_or_default();
    let usage = json!({ "prompt_tokens": count("prompt_eval_count"), "completion_tokens": count("eval_count") });
    json!({ "choices": [{ "message": reply["message"], "finish_reason": reply["done_reason"] }], "usage": usage })
}

/// For the OpenAI-style route. No text has as many as six bytes to a token.
pub(super) fn check_all_was_read(request: &Value, completion: &Value) -> Result<(), ModelError> {
    let messages = request["messages"].as_array().into_iter().flatten();
    let bytes: usize = messages
        .filter_map(|message| message["content"].as_str())
        .map(str::len)
        .sum();
    match completion["usage"]["prompt_tokens"].as_u64() {
        Some(read @ 1024..) if read * 6 < bytes as u64 => Err(ModelError::TooLarge(format!(
            "Ollama read only {read} tokens of it; raise OLLAMA_CONTEXT_LENGTH"
        ))),
        _ => Ok(()),
    }
}
