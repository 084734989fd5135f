//! Nova, through the SDK's Converse.

pub(crate) mod account;

use std::time::SystemTime;

use async_trait::async_trait;
use aws_credential_types::Credentials;
use aws_sdk_bedrockruntime::config::retry::RetryConfig;
use aws_sdk_bedrockruntime::config::{
    BehaviorVersion, IdentityCache, Region, StalledStreamProtectionConfig, Token,
};
use aws_sdk_bedrockruntime::error::{BuildError, ProvideErrorMetadata, SdkError};
use aws_sdk_bedrockruntime::operation::converse::{ConverseError, ConverseOutput};
use aws_sdk_bedrockruntime::types as sdk;
use aws_sdk_bedrockruntime::{Client, Config};
use aws_sigv4::http_request::{SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4;
use aws_smithy_runtime_api::client::auth::http::HTTP_BEARER_AUTH_SCHEME_ID;
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use aws_smithy_types::{Blob, Document, Number};
use hushgate_gateway::masking::pixels::MaskedImage;
use serde_json::Value;

use self::account::{Account, Identity, transport};
use crate::error::{ModelError, from_status, one_line, root_cause};
use crate::reply::{Converse, Ending};
use crate::schema;
use crate::turns::{self, Piece, Turn};
use hushgate_gateway::model::{Prompt, RawCall, Reply, Usage};

pub(super) struct Bedrock {
    pub(super) account: Account,
    client: Client,
}

impl Bedrock {
    pub(super) fn new(account: Account) -> Self {
        let mut config = Config::builder()
            .behavior_version(BehaviorVersion::latest())
            .region(Region::new(account.region.clone()))
            .endpoint_url(account.endpoint.to_string())
            .http_client(transport(Some(&account.endpoint)))
            // Retries and time-outs are `Models`' job, so that both dialects behave alike.
            .retry_config(RetryConfig::disabled())
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
            .identity_cache(IdentityCache::no_cache());
        if let Identity::ApiKey(key) = &account.identity {
            config = config
                .bearer_token(Token::new(key.as_str(), None))
                .auth_scheme_preference([HTTP_BEARER_AUTH_SCHEME_ID]);
        }
        Self {
            account,
            client: Client::from_conf(config.build()),
        }
    }

    /// The headers that authorise a POST of `body` to `url`, for requests that the API relays.
    pub(super) async fn authorize(
        &self,
        url: &str,
        body: &[u8],
    ) -> Result<Vec<(String, String)>, ModelError> {
        match &self.account.identity {
            Identity::ApiKey(key) => {
                Ok(vec![("authorization".into(), format!("Bearer {}", **key))])
            }
            Identity::Signer(signer) => {
                signature(signer.credentials().await?, &self.account.region, url, body)
                    .map_err(|error| ModelError::Credentials(root_cause(&*error)))
            }
        }
    }
}

fn signature(
    credentials: Credentials,
    region: &str,
    url: &str,
    body: &[u8],
) -> Result<Vec<(String, String)>, Box<dyn std::error::Error>> {
    let identity = credentials.into();
    let parameters = v4::SigningParams::builder()
        .identity(&identity)
        .region(region)
        .name("bedrock")
        .time(SystemTime::now())
        .settings(SigningSettings::default())
        .build()?
        .into();
    let request = SignableRequest::new("POST", url, std::iter::empty(), SignableBody::Bytes(body))?;
    let (instructions, _) = sign(request, &parameters)?.into_parts();
    Ok(instructions
        .headers()
        .map(|(name, value)| (name.into(), value.into()))
        .collect())
}

#[async_trait]
impl Converse for Bedrock {
    async fn converse(
        &self,
        id: &str,
        prompt: &Prompt,
        max_tokens: u16,
    ) -> Result<(Reply, Ending), ModelError> {
        let unbuildable = |error: BuildError| ModelError::Invalid(root_cause(&error));
        let messages = turns::arrange(prompt)
            .into_iter()
            .map(message)
            .collect::<Result<_, _>>();
        let mut system = vec![sdk::SystemContentBlock::Text(prompt.system.into())];
        // Bedrock caches only up to a marked point, and a model that has no cache refuses the mark.
        if id.contains("amazon.nova-") {
            let mark = sdk::CachePointBlock::builder().r#type(sdk::CachePointType::Default);
            system.push(sdk::SystemContentBlock::CachePoint(
                mark.build().map_err(unbuildable)?,
            ));
        }
        let system = (!prompt.system.trim().is_empty()).then_some(system);
        let inference = sdk::InferenceConfiguration::builder()
            .max_tokens(max_tokens.into())
            .temperature(0.0);
        let mut call = (self.client.converse().model_id(id))
            .set_system(system)
            .set_messages(Some(messages.map_err(unbuildable)?))
            .set_tool_config(tool_config(prompt).map_err(unbuildable)?)
            .inference_config(inference.build())
            .customize()
            .mutate_request(sort_keys);
        if let Identity::Signer(signer) = &self.account.identity {
            call = call.config_override(
                Config::builder().credentials_provider(signer.credentials().await?),
            );
        }
        read_reply(call.send().await.map_err(read_error)?)
    }
}

/// The SDK writes a schema's keys in a new order each time, and a cache needs the same bytes.
fn sort_keys(request: &mut HttpRequest) {
    let body = request.body().bytes().map(serde_json::from_slice::<Value>);
    if let Some(Ok(mut body)) = body {
        body.sort_all_objects();
        let body = body.to_string();
        request
            .headers_mut()
            .insert("content-length", body.len().to_string());
        *request.body_mut() = body.into();
    }
}

fn tool_config(prompt: &Prompt) -> Result<Option<sdk::ToolConfiguration>, BuildError> {
    if prompt.tools.is_empty() {
        return Ok(None);
    }
    let mut config = sdk::ToolConfiguration::builder();
    for tool in &prompt.tools {
        let schema = to_document(&schema::fit(tool.schema.as_value()));
        let specification = sdk::ToolSpecification::builder()
            .name(tool.name.as_str())
            .description(tool.description.as_str())
            .input_schema(sdk::ToolInputSchema::Json(schema));
        config = config.tools(sdk::Tool::ToolSpec(specification.build()?));
    }
    if prompt.must_call {
        config = config.tool_choice(sdk::ToolChoice::Any(sdk::AnyToolChoice::builder().build()));
    }
    config.build().map(Some)
}

fn message(turn: Turn<'_>) -> Result<sdk::Message, BuildError> {
    let mut message = sdk::Message::builder().role(sdk::ConversationRole::User);
    match turn {
        Turn::User(pieces) => {
            for piece in pieces {
                message = message.content(match piece {
                    Piece::Text(text) => sdk::ContentBlock::Text(text.into()),
                    Piece::Image(picture) => sdk::ContentBlock::Image(image(picture)?),
                });
            }
        }
        Turn::Assistant(texts, calls) => {
            message = message.role(sdk::ConversationRole::Assistant);
            for text in texts {
                message = message.content(sdk::ContentBlock::Text(text.into()));
            }
            for call in calls {
                let block = sdk::ToolUseBlock::builder()
                    .tool_use_id(call.id.as_str())
                    .name(call.name.as_str())
                    .input(to_document(call.input.as_value()));
                message = message.content(sdk::ContentBlock::ToolUse(block.build()?));
            }
        }
        Turn::Results(answers) => {
            for answer in answers {
                let mut block = sdk::ToolResultBlock::builder()
                    .tool_use_id(answer.id)
                    .set_status(answer.failed.then_some(sdk::ToolResultStatus::Error));
                for piece in answer.pieces {
                    block = block.content(match piece {
                        Piece::Text(text) => sdk::ToolResultContentBlock::Text(text.into()),
                        Piece::Image(picture) => {
                            sdk::ToolResultContentBlock::Image(image(picture)?)
                        }
                    });
                }
                message = message.content(sdk::ContentBlock::ToolResult(block.build()?));
            }
        }
    }
    message.build()
}

fn image(image: &MaskedImage) -> Result<sdk::ImageBlock, BuildError> {
    sdk::ImageBlock::builder()
        .format(image.format().as_str().into())
        .source(sdk::ImageSource::Bytes(Blob::new(image.bytes())))
        .build()
}

fn read_reply(output: ConverseOutput) -> Result<(Reply, Ending), ModelError> {
    let ending = match &output.stop_reason {
        sdk::StopReason::ToolUse => Ending::Calls,
        sdk::StopReason::EndTurn | sdk::StopReason::StopSequence => Ending::Words,
        sdk::StopReason::MaxTokens => Ending::CutOff,
        sdk::StopReason::ContentFiltered | sdk::StopReason::GuardrailIntervened => {
            return Err(ModelError::Filtered);
        }
        // The same slip can come as a 424, and another try often mends it.
        sdk::StopReason::MalformedToolUse | sdk::StopReason::MalformedModelOutput => {
            return Err(ModelError::Failed("its tool call was malformed".into()));
        }
        sdk::StopReason::ModelContextWindowExceeded => {
            return Err(ModelError::TooLarge("its context window is full".into()));
        }
        other => {
            let reason = one_line(other.as_str());
            return Err(ModelError::Malformed(format!("it stopped with {reason}")));
        }
    };
    let Some(sdk::ConverseOutput::Message(message)) = output.output else {
        return Err(ModelError::Malformed("it holds no message".into()));
    };
    let usage = output.usage.map_or_else(Usage::default, |usage| Usage {
        // Cached tokens are counted apart. They cost less, so the spend cap errs on the safe side.
        input: [
            Some(usage.input_tokens),
            usage.cache_read_input_tokens,
            usage.cache_write_input_tokens,
        ]
        .into_iter()
        .filter_map(|count| u64::try_from(count?).ok())
        .sum(),
        output: usage.output_tokens.try_into().unwrap_or_default(),
    });
    let mut reply = Reply {
        text: String::new(),
        calls: Vec::new(),
        usage: Some(usage),
        ..Reply::default()
    };
    for block in message.content {
        match block {
            sdk::ContentBlock::Text(text) => reply.text.push_str(&text),
            sdk::ContentBlock::ToolUse(call) => reply.calls.push(RawCall {
                id: call.tool_use_id,
                name: call.name,
                input: from_document(call.input),
            }),
            _ => {}
        }
    }
    Ok((reply, ending))
}

fn read_error(error: SdkError<ConverseError>) -> ModelError {
    match error.raw_response() {
        Some(response) if response.status().is_success() => {
            ModelError::Malformed("it is not a Converse reply".into())
        }
        Some(response) => from_status(
            response.status().as_u16(),
            &[error.code(), error.message()]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(": "),
            response.headers().get("retry-after"),
        ),
        None if matches!(error, SdkError::ConstructionFailure(_)) => {
            ModelError::Invalid(root_cause(&error))
        }
        None => ModelError::Unreachable(root_cause(&error)),
    }
}

fn to_document(value: &Value) -> Document {
    match value {
        Value::Null => Document::Null,
        Value::Bool(flag) => Document::Bool(*flag),
        Value::Number(number) => (number.as_u64().map(Number::PosInt))
            .or(number.as_i64().map(Number::NegInt))
            .or(number.as_f64().map(Number::Float))
            .map_or(Document::Null, Document::Number),
        Value::String(text) => Document::String(text.clone()),
        Value::Array(items) => Document::Array(items.iter().map(to_document).collect()),
        Value::Object(members) => Document::Object(
            members
                .iter()
                .map(|(key, value)| (key.clone(), to_document(value)))
                .collect(),
        ),
    }
}

fn from_document(document: Document) -> Value {
    match document {
        Document::Null => Value::Null,
        Document::Bool(flag) => flag.into(),
        Document::Number(Number::PosInt(number)) => number.into(),
        Document::Number(Number::NegInt(number)) => number.into(),
        Document::Number(Number::Float(number)) => number.into(),
        Document::String(text) => text.into(),
        Document::Array(items) => items.into_iter().map(from_document).collect(),
        Document::Object(members) => {
            // The SDK's map has no order, and questions and the log should not vary between runs.
            let sorted: std::collections::BTreeMap<_, _> = members.into_iter().collect();
            sorted
                .into_iter()
                .map(|(key, value)| (key, from_document(value)))
                .collect()
        }
    }
}
