//! One request as the double received it, readable in the same way in both dialects.

use axum::http::HeaderMap;
use axum::http::request::Parts;
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use serde_json::Value;

/// The wire format of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Bedrock's Converse.
    Converse,
    /// OpenAI's chat completions.
    Chat,
    /// OpenAI's Responses.
    Responses,
    /// Anthropic's Messages.
    Messages,
    /// Ollama's own chat route.
    Ollama,
}

/// All that a model would know of one request.
#[derive(Clone, Debug)]
pub struct Seen {
    /// How many requests came before it.
    pub number: usize,
    /// Its wire format.
    pub dialect: Dialect,
    /// Whether it asks for a stream.
    pub streaming: bool,
    /// The model's id.
    pub model: String,
    /// The HTTP method.
    pub method: String,
    /// The path and query, as sent.
    pub path: String,
    /// The headers.
    pub headers: HeaderMap,
    /// The body's bytes.
    pub raw: Bytes,
    /// The body, or null if it is not JSON.
    pub body: Value,
}

impl Seen {
    pub(super) fn new(head: &Parts, raw: Bytes, number: usize) -> Self {
        let body: Value = serde_json::from_slice(&raw).unwrap_or_default();
        let path = head.uri.to_string();
        let converse = path
            .strip_prefix("/model/")
            .and_then(|rest| rest.split_once('/'));
        let (dialect, model, streaming) = match converse {
            Some((id, operation @ ("converse" | "converse-stream"))) => {
                let id = id.replace("%3A", ":").replace("%2F", "/");
                (Dialect::Converse, id, operation == "converse-stream")
            }
            _ => {
                let id = body["model"].as_str().unwrap_or_default();
                let dialect = match head.uri.path() {
                    "/v1/responses" => Dialect::Responses,
                    "/v1/messages" | "/v1/messages/count_tokens" => Dialect::Messages,
                    "/api/chat" => Dialect::Ollama,
                    _ => Dialect::Chat,
                };
                (dialect, id.to_owned(), body["stream"] == true)
            }
        };
        let (method, headers) = (head.method.to_string(), head.headers.clone());
        Self {
            number,
            dialect,
            streaming,
            model,
            method,
            path,
            headers,
            raw,
            body,
        }
    }

    /// A header's value, or nothing.
    pub fn header(&self, name: &str) -> &str {
        let value = self.headers.get(name).and_then(|value| value.to_str().ok());
        value.unwrap_or_default()
    }

    /// The system prompt.
    pub fn system(&self) -> String {
        let in_messages = list(&self.body["messages"])
            .iter()
            .filter(|message| is_system(message));
        words(list(&self.body["system"]).iter().chain(in_messages))
    }

    /// The history without the system prompt: words, earlier calls and results, a block a line.
    pub fn text(&self) -> String {
        words(self.history())
    }

    /// The words of everything since the model last spoke: the user's turn, or the tools' results.
    pub fn last_text(&self) -> String {
        words(self.newest())
    }

    /// The names of the tools on offer.
    pub fn tool_names(&self) -> Vec<String> {
        let converse = list(&self.body["toolConfig"]["tools"])
            .iter()
            .map(|tool| &tool["toolSpec"]);
        let chat = list(&self.body["tools"])
            .iter()
            .map(|tool| tool.get("function").unwrap_or(tool));
        converse
            .chain(chat)
            .filter_map(|tool| Some(tool["name"].as_str()?.to_owned()))
            .collect()
    }

    /// Whether a tool by this name is on offer.
    pub fn offers(&self, tool: &str) -> bool {
        self.tool_names().iter().any(|name| name == tool)
    }

    /// The model's earlier calls that the history still holds, as names and arguments.
    pub fn calls(&self) -> Vec<(String, Value)> {
        self.history().flat_map(calls_in).collect()
    }

    /// Every image's file, oldest first.
    pub fn images(&self) -> Vec<Vec<u8>> {
        let mut files = Vec::new();
        self.history()
            .for_each(|message| collect_images(message, &mut files));
        files
    }

    /// Whether `value` is anywhere in the path, headers or body, in any case, escaped or not.
    pub fn holds(&self, value: &str) -> bool {
        let raw = String::from_utf8_lossy(&self.raw);
        let all = format!("{} {:?} {raw} {}", self.path, self.headers, self.text());
        all.to_lowercase().contains(&value.to_lowercase())
    }

    fn history(&self) -> impl DoubleEndedIterator<Item = &Value> {
        let items = self.body.get("input").unwrap_or(&self.body["messages"]);
        (if items.is_string() {
            std::slice::from_ref(items)
        } else {
            list(items)
        })
        .iter()
        .filter(|message| !is_system(message))
    }

    fn newest(&self) -> impl Iterator<Item = &Value> {
        let newest = self.history().rev().take_while(|message| {
            message["role"] != "assistant" && message["type"] != "function_call"
        });
        newest.collect::<Vec<_>>().into_iter().rev()
    }
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn is_system(message: &Value) -> bool {
    message["role"] == "system" || message["role"] == "developer"
}

fn calls_in(message: &Value) -> Vec<(String, Value)> {
    let blocks = list(&message["content"])
        .iter()
        .map(|block| block.get("toolUse").unwrap_or(block));
    let functions = list(&message["tool_calls"])
        .iter()
        .map(|call| &call["function"]);
    let call = |call: &Value| {
        let arguments = call.get("input").or(call.get("arguments"))?;
        let parsed = arguments
            .as_str()
            .and_then(|it| serde_json::from_str(it).ok());
        Some((
            call["name"].as_str()?.to_owned(),
            parsed.unwrap_or(arguments.clone()),
        ))
    };
    blocks
        .chain(functions)
        .chain([message])
        .filter_map(call)
        .collect()
}

fn words<'a>(messages: impl Iterator<Item = &'a Value>) -> String {
    let mut lines = Vec::new();
    for message in messages {
        collect_words(message, &mut lines);
        lines.extend(
            calls_in(message)
                .iter()
                .map(|(name, input)| format!("{name} {input}")),
        );
    }
    lines.join("\n")
}

fn collect_words(node: &Value, lines: &mut Vec<String>) {
    match node {
        Value::String(text) => lines.push(text.clone()),
        Value::Array(blocks) => blocks.iter().for_each(|block| collect_words(block, lines)),
        Value::Object(block) => {
            lines.extend(block.get("json").map(Value::to_string));
            let inner = ["content", "text", "toolResult", "output"]
                .iter()
                .filter_map(|key| block.get(*key));
            inner.for_each(|inner| collect_words(inner, lines));
        }
        _ => {}
    }
}

fn collect_images(node: &Value, files: &mut Vec<Vec<u8>>) {
    for block in list(&node["content"]) {
        let inline = block["image_url"]["url"]
            .as_str()
            .or(block["image_url"].as_str())
            .and_then(|url| url.split_once(";base64,"));
        let encoded = block["image"]["source"]["bytes"]
            .as_str()
            .or(block["source"]["data"].as_str())
            .or(inline.map(|(_, data)| data));
        files.extend(encoded.and_then(|encoded| BASE64_STANDARD.decode(encoded).ok()));
        collect_images(&block["toolResult"], files);
    }
}
