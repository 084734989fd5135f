//! What an OpenAI-style service refuses. Unknown fields pass, as they do on most such servers.

use std::collections::BTreeSet;

use serde_json::Value;

use super::converse_rules::{check_image, is_identifier};
use super::require;
use super::seen::{Seen, list};

pub(super) fn check(seen: &Seen) -> Result<(), String> {
    let body = &seen.body;
    require!(!seen.model.is_empty(), "a model is required");
    require!(!list(&body["messages"]).is_empty(), "messages are required");
    require!(
        body["stream_options"].is_null() || seen.streaming,
        "stream_options needs stream"
    );
    require!(
        body["tools"].is_null() || !list(&body["tools"]).is_empty(),
        "the list of tools is empty"
    );
    require!(
        body["tool_choice"].is_null() || !body["tools"].is_null(),
        "tool_choice needs tools"
    );
    for tool in list(&body["tools"]) {
        let name = tool["function"]["name"].as_str().unwrap_or_default();
        require!(
            tool["type"] == "function" && is_identifier(name, "_-"),
            "the tool {name:?} is not valid"
        );
    }

    if seen.model.contains("reasoner") {
        require!(
            body["max_tokens"].is_null(),
            "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
        );
        require!(
            body["temperature"].is_null(),
            "Unsupported value: 'temperature' does not support 0 with this model."
        );
    }
    for message in list(&body["messages"])
        .iter()
        .filter(|it| !it["tool_calls"].is_null())
    {
        require!(
            !seen.model.contains("gemini")
                || message["tool_calls"][0]["extra_content"]["google"]["thought_signature"]
                    == super::wire::SIGNATURE,
            "a call is missing its thought_signature"
        );
        require!(
            !seen.model.contains("deepseek")
                || message["reasoning_content"] == super::wire::THOUGHT,
            "the reasoning_content must be passed back"
        );
    }

    let mut open = BTreeSet::new();
    for message in list(&body["messages"]) {
        let role = message["role"].as_str().unwrap_or_default();
        match role {
            "tool" => {
                let id = message["tool_call_id"].as_str().unwrap_or_default();
                require!(
                    open.remove(id),
                    "the tool message {id:?} answers no open call"
                );
            }
            "system" | "developer" | "user" | "assistant" => {
                require!(open.is_empty(), "expected tool messages for {open:?}");
            }
            _ => return Err(format!("{role:?} is not a role")),
        }
        for call in list(&message["tool_calls"]) {
            let id = call["id"].as_str().unwrap_or_default();
            require!(
                role == "assistant" && !id.is_empty() && open.insert(id),
                "the call {id:?} is not valid"
            );
            let arguments = call["function"]["arguments"].as_str().unwrap_or_default();
            require!(
                serde_json::from_str::<Value>(arguments).is_ok(),
                "arguments must be a JSON string"
            );
        }
        match &message["content"] {
            Value::String(_) => {}
            Value::Array(parts) if !parts.is_empty() => {
                parts.iter().try_for_each(|part| check_part(part, role))?;
            }
            _ => require!(
                !message["tool_calls"].is_null(),
                "a {role} message has no content"
            ),
        }
    }
    require!(open.is_empty(), "expected tool messages for {open:?}");
    Ok(())
}

pub(super) fn check_ollama(seen: &Seen) -> Result<(), String> {
    require!(
        seen.body["stream"] == false,
        "it streams unless told not to"
    );
    for message in list(&seen.body["messages"]) {
        require!(
            message["content"].is_string() || message["content"].is_null(),
            "content must be a string"
        );
        require!(
            list(&message["tool_calls"])
                .iter()
                .all(|call| call["function"]["arguments"].is_object()),
            "arguments must be an object"
        );
    }
    Ok(())
}

fn check_part(part: &Value, role: &str) -> Result<(), String> {
    if part["type"] == "text" && part["text"].is_string() {
        return Ok(());
    }
    require!(
        part["type"] == "image_url",
        "{} is not a kind of content",
        part["type"]
    );
    require!(role == "user", "a {role} message holds an image");
    let url = part["image_url"]["url"].as_str().unwrap_or_default();
    let inline = url
        .strip_prefix("data:image/")
        .and_then(|rest| rest.split_once(";base64,"));
    let (format, encoded) = inline.ok_or("an image is not a data URL")?;
    check_image(format, encoded)
}
