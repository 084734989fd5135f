//! What Bedrock refuses in a Converse request for Nova.
//!
//! The types follow botocore's service model. Turn order, pairing, blank text and Nova's own limits
//! are not in that model; they come from AWS's user guide and from reports of live calls.

#![expect(
    dead_code,
    reason = "some fields exist only so that their shape is checked"
)]

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::require;
use super::seen::Seen;

const LARGEST_BODY: usize = 25_000_000;
const LARGEST_IMAGE: usize = 3_750_000;
const LONGEST_SIDE: u32 = 8000;
const MOST_IMAGES: usize = 5;
const MOST_CACHE_POINTS: usize = 4;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Request {
    messages: Vec<Message>,
    #[serde(default)]
    system: Vec<SystemBlock>,
    #[serde(default)]
    inference_config: Inference,
    tool_config: Option<ToolConfig>,
    #[serde(default)]
    additional_model_request_fields: Value,
    additional_model_response_field_paths: Option<Vec<String>>,
    request_metadata: Option<BTreeMap<String, String>>,
    guardrail_config: Option<Map<String, Value>>,
    performance_config: Option<Map<String, Value>>,
    service_tier: Option<Map<String, Value>>,
    output_config: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Message {
    role: Role,
    content: Vec<Block>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Role {
    User,
    Assistant,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum SystemBlock {
    Text(String),
    CachePoint(CachePoint),
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum Block {
    Text(String),
    Image(Image),
    ToolUse {
        tool_use_id: String,
        name: String,
        input: Map<String, Value>,
    },
    ToolResult {
        tool_use_id: String,
        content: Vec<ResultBlock>,
        status: Option<Status>,
    },
    CachePoint(CachePoint),
    ReasoningContent(Map<String, Value>),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum ResultBlock {
    Text(String),
    Json(Value),
    Image(Image),
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Status {
    Success,
    Error,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "lowercase", tag = "type")]
enum CachePoint {
    Default { ttl: Option<String> },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Image {
    format: String,
    source: ImageSource,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum ImageSource {
    Bytes(String),
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Inference {
    max_tokens: Option<u32>,
    temperature: Option<f64>,
    top_p: Option<f64>,
    stop_sequences: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct ToolConfig {
    tools: Vec<Tool>,
    tool_choice: Option<ToolChoice>,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum Tool {
    ToolSpec {
        name: String,
        description: Option<String>,
        input_schema: Schema,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Schema {
    Json(Value),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "lowercase")]
enum ToolChoice {
    Auto {},
    Any {},
    Tool { name: String },
}

pub(super) fn is_retired(model: &str) -> bool {
    model.contains("nova-premier") || model.contains("nova-sonic-v1")
}

pub(super) fn check(seen: &Seen) -> Result<(), String> {
    require!(seen.raw.len() <= LARGEST_BODY, "the body is over 25 MB");
    require!(
        !seen.model.starts_with("amazon.nova-2"),
        "on-demand throughput is not supported for this model: use an inference profile"
    );
    let request: Request = serde_json::from_slice(&seen.raw).map_err(|error| error.to_string())?;
    request.check_turns()?;
    request.check_blocks(&seen.model)?;
    request.check_inference(&seen.model)?;
    request
        .tool_config
        .as_ref()
        .map_or(Ok(()), |tools| tools.check(&seen.model))
}

impl Request {
    fn check_turns(&self) -> Result<(), String> {
        let roles: Vec<_> = self.messages.iter().map(|message| message.role).collect();
        require!(
            roles.first() == Some(&Role::User),
            "a conversation must start with a user message"
        );
        require!(
            roles.windows(2).all(|pair| pair[0] != pair[1]),
            "roles must alternate"
        );
        require!(
            roles.last() == Some(&Role::User),
            "a conversation must end with a user message"
        );

        let (mut ids, mut open) = (BTreeSet::new(), BTreeSet::new());
        for Message { role, content } in &self.messages {
            require!(!content.is_empty(), "a message has no content");
            let mut awaited = std::mem::take(&mut open);
            let answers = !awaited.is_empty();
            for block in content {
                match block {
                    Block::ToolUse {
                        tool_use_id: id,
                        name,
                        ..
                    } => {
                        require!(*role == Role::Assistant, "a user message holds a toolUse");
                        require!(self.tool_config.is_some(), "tool blocks need a toolConfig");
                        require!(
                            is_identifier(id, "_.:-"),
                            "the toolUseId {id:?} is not valid"
                        );
                        require!(
                            is_identifier(name, "_-"),
                            "the tool name {name:?} is not valid"
                        );
                        require!(ids.insert(id), "the toolUseId {id} is repeated");
                        open.insert(id);
                    }
                    Block::ToolResult {
                        tool_use_id: id, ..
                    } => {
                        require!(
                            awaited.remove(id),
                            "the toolResult {id} answers no open toolUse"
                        );
                    }
                    Block::Text(_) | Block::Image(_) => {
                        require!(!answers, "a message of tool results holds other content");
                    }
                    Block::CachePoint(_) | Block::ReasoningContent(_) => {}
                }
            }
            require!(
                awaited.is_empty(),
                "expected toolResult blocks for {awaited:?}"
            );
        }
        Ok(())
    }

    fn check_blocks(&self, model: &str) -> Result<(), String> {
        let (mut texts, mut images, mut cache_points) = (Vec::new(), Vec::new(), 0);
        for block in &self.system {
            match block {
                SystemBlock::Text(text) => texts.push(text),
                SystemBlock::CachePoint(_) => cache_points += 1,
            }
        }
        for Message { role, content } in &self.messages {
            for block in content {
                match block {
                    Block::Text(text) => texts.push(text),
                    Block::Image(image) => {
                        require!(*role == Role::User, "an assistant message holds an image");
                        images.push(image);
                    }
                    Block::ToolResult {
                        content, status, ..
                    } => {
                        let failed = *status == Some(Status::Error);
                        require!(
                            !failed || !content.is_empty(),
                            "an error result has no content"
                        );
                        for block in content {
                            match block {
                                ResultBlock::Text(text) => texts.push(text),
                                ResultBlock::Image(image) => images.push(image),
                                ResultBlock::Json(_) => {}
                            }
                        }
                    }
                    Block::CachePoint(_) => cache_points += 1,
                    Block::ToolUse { .. } | Block::ReasoningContent(_) => {}
                }
            }
        }
        require!(
            texts.iter().all(|text| !text.trim().is_empty()),
            "a text block is blank"
        );
        require!(
            cache_points <= MOST_CACHE_POINTS,
            "there are too many cache points"
        );
        require!(images.len() <= MOST_IMAGES, "there are too many images");
        require!(
            images.is_empty() || !model.contains("nova-micro"),
            "this model takes no images"
        );
        images.iter().try_for_each(
            |Image {
                 format,
                 source: ImageSource::Bytes(encoded),
             }| { check_image(format, encoded) },
        )
    }

    fn check_inference(&self, model: &str) -> Result<(), String> {
        let Inference {
            max_tokens,
            temperature,
            top_p,
            stop_sequences,
        } = &self.inference_config;
        let second_generation = model.contains("nova-2");
        let most = if second_generation { 64_000 } else { 10_000 };
        require!(
            max_tokens.is_none_or(|n| (1..=most).contains(&n)),
            "maxTokens is out of range"
        );
        let fractions = [temperature, top_p].into_iter().flatten();
        require!(
            fractions.clone().all(|n| (0.0..=1.0).contains(n)),
            "temperature or topP is out of range"
        );
        require!(
            stop_sequences.iter().flatten().all(|stop| !stop.is_empty()),
            "a stop sequence is empty"
        );

        let additional = &self.additional_model_request_fields;
        let reasoning = &additional["reasoningConfig"];
        require!(
            reasoning.is_null() || second_generation,
            "this model has no reasoningConfig"
        );
        let tuned = max_tokens.is_some()
            || fractions.count() > 0
            || !additional["inferenceConfig"]["topK"].is_null();
        require!(
            reasoning["maxReasoningEffort"] != "high" || !tuned,
            "high effort takes no inference settings"
        );
        Ok(())
    }
}

impl ToolConfig {
    fn check(&self, model: &str) -> Result<(), String> {
        require!(!self.tools.is_empty(), "the list of tools is empty");
        let mut names = BTreeSet::new();
        for Tool::ToolSpec {
            name,
            description,
            input_schema: Schema::Json(schema),
        } in &self.tools
        {
            // A hyphen passes Bedrock's validation, and then Nova fails every time.
            require!(
                is_identifier(name, "_"),
                "the tool name {name:?} is not valid"
            );
            require!(names.insert(name), "the tool {name} is defined twice");
            require!(
                description.as_deref() != Some(""),
                "the description of {name} is empty"
            );
            require!(
                schema["type"] == "object",
                "the schema of {name} is not of type object"
            );
            let mut keys = schema.as_object().into_iter().flat_map(Map::keys);
            let other =
                keys.find(|key| !["type", "properties", "required"].contains(&key.as_str()));
            require!(
                other.is_none() || !model.contains("nova"),
                "the schema of {name} has {other:?} at its root"
            );
            require!(
                !schema.to_string().contains("\"$ref\""),
                "the schema of {name} has a $ref"
            );
        }
        if let Some(ToolChoice::Tool { name }) = &self.tool_choice {
            require!(
                names.contains(name),
                "toolChoice names {name}, which is not a tool"
            );
        }
        Ok(())
    }
}

pub(super) fn check_image(format: &str, encoded: &str) -> Result<(), String> {
    require!(
        ["png", "jpeg", "gif", "webp"].contains(&format),
        "{format} is not an image format"
    );
    let file = BASE64_STANDARD
        .decode(encoded)
        .map_err(|_| "an image is not base64")?;
    require!(file.len() <= LARGEST_IMAGE, "an image is over 3.75 MB");
    let reader = image::ImageReader::new(Cursor::new(file))
        .with_guessed_format()
        .unwrap();
    let claimed = image::ImageFormat::from_extension(format);
    require!(
        reader.format() == claimed,
        "an image's bytes are not {format}"
    );
    let (width, height) = reader
        .into_dimensions()
        .map_err(|_| "an image is damaged")?;
    require!(
        width.max(height) <= LONGEST_SIDE,
        "an image is over 8000 pixels a side"
    );
    Ok(())
}

pub(super) fn is_identifier(text: &str, punctuation: &str) -> bool {
    (1..=64).contains(&text.len())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}
