//! Any service with OpenAI's chat completions: the Nova API, Token Factory, Ollama, llama.cpp.

mod habits;
mod ollama;

use std::sync::{Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};
use zeroize::Zeroizing;

use self::habits::Habits;
use crate::config::{Environment, ModelConfig, Pins, Provider};
use crate::endpoint::Endpoint;
use crate::error::{ModelError, from_status, one_line};
use crate::reply::{Converse, Ending};
use crate::schema;
use crate::transport::{Transport, read_body};
use crate::turns::{self, Piece, Turn};
use hushgate_gateway::model::{Prompt, RawCall, Reply, Usage};

pub(super) struct OpenAi {
    pub(super) transport: Transport,
    key: Option<Zeroizing<String>>,
    provider: Provider,
    habits: Mutex<Habits>,
}

impl OpenAi {
    pub(super) fn new(
        config: &ModelConfig,
        pins: &Pins,
        environment: &Environment,
    ) -> Result<Self, ModelError> {
        let (usual_endpoint, usual_variable) = match config.provider {
            Provider::Nova => (Some("https://api.nova.amazon.com/v1"), Some("NOVA_API_KEY")),
            Provider::Nebius => (
                Some("https://api.tokenfactory.nebius.com/v1"),
                Some("NEBIUS_API_KEY"),
            ),
            Provider::Ollama => (Some("http://127.0.0.1:11434/v1"), None),
            Provider::LlamaCpp => (Some("http://127.0.0.1:8080/v1"), None),
            Provider::Openai | Provider::Bedrock => (None, None),
        };
        let endpoint = match (
            &pins.endpoint,
            config.endpoint.as_deref().or(usual_endpoint),
        ) {
            (Some(pinned), _) => Endpoint::parse(pinned, "the admin's endpoint")?,
            (None, Some(text)) => Endpoint::parse(text, "`endpoint` under [model]")?,
            (None, None) => {
                return Err(ModelError::Config(
                    "this provider needs `endpoint` under [model]".into(),
                ));
            }
        };
        if let (None, Some(region)) = (&pins.endpoint, &pins.region)
            && !endpoint.stays_within(region)
        {
            return Err(ModelError::Config(format!(
                "the admin's rules keep requests in {region}, which rules out {endpoint}"
            )));
        }
        let variable = config.key_variable.as_deref().or(usual_variable);
        let key = (variable.and_then(|variable| environment.get(variable)))
            .map(|key| Zeroizing::new(key.to_owned()))
            .or_else(|| environment.stored_key.clone());
        if let (Some(variable), None) = (variable, &key) {
            // The name stays out of the message if it looks like a key pasted in its place.
            let is_name = !variable.contains(|c: char| c.is_lowercase() || c == '-');
            let name = if is_name {
                variable
            } else {
                "the variable that `key_variable` names"
            };
            return Err(ModelError::Config(format!(
                "set {name} to the provider's API key, or run `hushgate setup`"
            )));
        }
        Ok(Self {
            transport: Transport::new(endpoint),
            key,
            provider: config.provider,
            habits: Mutex::default(),
        })
    }

    pub(super) fn headers(&self) -> Vec<(String, String)> {
        Vec::from_iter(
            self.key
                .iter()
                .map(|key| ("authorization".into(), format!("Bearer {}", **key))),
        )
    }

    fn habits(&self) -> MutexGuard<'_, Habits> {
        self.habits.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn post(&self, url: &str, body: &Value) -> Result<Value, ModelError> {
        let response = self
            .transport
            .send(url, self.headers(), Some(body.to_string().into()))
            .await?;
        let (status, retry_after) = (
            response.status(),
            response.headers().get("retry-after").cloned(),
        );
        let body: Value = serde_json::from_slice(&read_body(response).await?).unwrap_or_default();
        if status.is_success() {
            return Ok(body);
        }
        // Gemini wraps its error in a list.
        let message = [
            "/error/message",
            "/error",
            "/message",
            "/detail",
            "/0/error/message",
        ]
        .iter()
        .find_map(|pointer| body.pointer(pointer)?.as_str());
        Err(from_status(
            status.as_u16(),
            message.unwrap_or_default(),
            retry_after.as_ref().and_then(|value| value.to_str().ok()),
        ))
    }
}

#[async_trait]
impl Converse for OpenAi {
    async fn converse(
        &self,
        id: &str,
        prompt: &Prompt,
        max_tokens: u16,
    ) -> Result<(Reply, Ending), ModelError> {
        let endpoint = self.transport.endpoint.to_string();
        let mut request = request(id, prompt, max_tokens);
        if let Some(root) = endpoint
            .strip_suffix("/v1")
            .filter(|_| self.provider == Provider::Ollama)
        {
            match self
                .post(
                    &format!("{root}/api/chat"),
                    &ollama::request(request.clone()),
                )
                .await
            {
                // A proxy in front of it may pass only /v1.
                Err(ModelError::NotFound(_)) => request["reasoning_effort"] = "none".into(),
                reply => return read_reply(ollama::completion(reply?)),
            }
        }
        if self.provider == Provider::LlamaCpp {
            request["chat_template_kwargs"] = json!({ "enable_thinking": false });
        }
        loop {
            self.habits().fit(&mut request);
            match self
                .post(&format!("{endpoint}/chat/completions"), &request)
                .await
            {
                Err(ModelError::Invalid(why)) if self.habits().learn(id, &why) => {}
                Err(error) => return Err(error),
                Ok(mut completion) => {
                    if self.provider == Provider::Ollama {
                        ollama::check_all_was_read(&request, &completion)?;
                    }
                    self.habits().note(&mut completion);
                    return read_reply(completion);
                }
            }
        }
    }
}

fn request(id: &str, prompt: &Prompt, max_tokens: u16) -> Value {
    let mut messages = Vec::new();
    if !prompt.system.trim().is_empty() {
        messages.push(json!({ "role": "system", "content": prompt.system }));
    }
    for turn in turns::arrange(prompt) {
        add_turn(&mut messages, turn);
    }
    let mut request = json!({ "model": id, "messages": messages, "max_tokens": max_tokens });
    // Qwen3's makers warn that it repeats itself at 0.
    if !id.to_lowercase().contains("qwen3") {
        request["temperature"] = 0.into();
    }
    if !prompt.tools.is_empty() {
        request["tools"] = (prompt.tools.iter())
            .map(|tool| {
                json!({ "type": "function", "function": {
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": schema::fit(tool.schema.as_value()),
                }})
            })
            .collect();
        if prompt.must_call {
            request["tool_choice"] = "required".into();
        }
    }
    request
}

fn add_turn(messages: &mut Vec<Value>, turn: Turn<'_>) {
    match turn {
        Turn::User(pieces) => messages.push(json!({ "role": "user", "content": content(&pieces) })),
        Turn::Assistant(texts, calls) => {
            let text = (!texts.is_empty()).then(|| texts.join("\n"));
            let mut message = json!({ "role": "assistant", "content": text });
            if !calls.is_empty() {
                message["tool_calls"] = (calls.iter())
                    .map(|call| {
                        json!({ "id": call.id.as_str(), "type": "function", "function": {
                            "name": call.name,
                            "arguments": call.input.as_value().to_string(),
                        }})
                    })
                    .collect();
            }
            messages.push(message);
        }
        Turn::Results(answers) => {
            // A tool message holds only text and has no error flag. Its images follow as the user's.
            let mut images = Vec::new();
            for answer in answers {
                let (mut texts, pictures): (Vec<_>, Vec<_>) = answer
                    .pieces
                    .into_iter()
                    .partition(|piece| matches!(piece, Piece::Text(_)));
                if answer.failed {
                    texts.insert(0, Piece::Text("Error:".into()));
                }
                if !pictures.is_empty() {
                    texts.push(Piece::Text("(The image is in the next message.)".into()));
                }
                images.extend(pictures);
                messages.push(json!({ "role": "tool", "tool_call_id": answer.id, "content": content(&texts) }));
            }
            if !images.is_empty() {
                messages.push(json!({ "role": "user", "content": content(&images) }));
            }
        }
    }
}

/// A plain string where there is no image, since some local servers take nothing else.
fn content(pieces: &[Piece<'_>]) -> Value {
    let texts: Option<Vec<&str>> = (pieces.iter())
        .map(|piece| match piece {
            Piece::Text(text) => Some(text.as_ref()),
            Piece::Image(_) => None,
        })
        .collect();
    let part = |piece: &Piece<'_>| match piece {
        Piece::Text(text) => json!({ "type": "text", "text": text }),
        Piece::Image(image) => {
            json!({ "type": "image_url", "image_url": { "url": image.data_url() } })
        }
    };
    texts.map_or_else(
        || pieces.iter().map(part).collect(),
        |texts| texts.join("\n").into(),
    )
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
struct Choice {
    message: Said,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Said {
    content: Option<String>,
    refusal: Option<String>,
    tool_calls: Option<Vec<ToolCall>>,
}

#[derive(Deserialize)]
struct ToolCall {
    id: Option<String>,
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    #[serde(default)]
    arguments: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    prompt_tokens: u64,
    completion_tokens: u64,
}

fn read_reply(body: Value) -> Result<(Reply, Ending), ModelError> {
    let malformed = || ModelError::Malformed("it is not a chat completion".into());
    let completion: Completion = serde_json::from_value(body).map_err(|_| malformed())?;
    let Choice {
        message,
        finish_reason,
    } = completion
        .choices
        .into_iter()
        .next()
        .ok_or_else(malformed)?;
    let calls: Vec<_> = (message.tool_calls.into_iter().flatten())
        .map(|call| RawCall {
            id: call.id.unwrap_or_default(),
            name: call.function.name,
            input: parse_arguments(call.function.arguments),
        })
        .collect();
    let ending = match finish_reason.as_deref() {
        // Several servers say "stop" after a call, and OpenAI does when the call was forced.
        Some("tool_calls" | "stop") | None if !calls.is_empty() => Ending::Calls,
        Some("tool_calls") => Ending::Calls,
        Some("stop") | None => Ending::Words,
        Some("length") => Ending::CutOff,
        Some("content_filter") => return Err(ModelError::Filtered),
        Some(other) => {
            return Err(ModelError::Malformed(format!(
                "it stopped with {}",
                one_line(other)
            )));
        }
    };
    let tokens = completion.usage.unwrap_or_default();
    let reply = Reply {
        text: message.content.or(message.refusal).unwrap_or_default(),
        calls,
        usage: Some(Usage {
            input: tokens.prompt_tokens,
            output: tokens.completion_tokens,
        }),
        ..Reply::default()
    };
    Ok((reply, ending))
}

/// Arguments come as a JSON string, which is blank when there are none. Broken JSON gives null.
pub fn parse_arguments(arguments: Value) -> Value {
    match arguments {
        Value::String(text) if !text.trim().is_empty() => {
            serde_json::from_str(&text).unwrap_or_default()
        }
        Value::String(_) | Value::Null => json!({}),
        parsed => parsed,
    }
}
