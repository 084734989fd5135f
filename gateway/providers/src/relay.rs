//! Sends an API client's masked request on, in its own dialect and with our credentials.

use std::sync::Arc;
use std::time::Duration;

use hushgate_gateway::model::{ModelError, Recorded, Sending, Usage};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use zeroize::Zeroizing;

use crate::catalog::ASSUMED;
use crate::config::{Environment, Pins};
use crate::transport::{Transport, read_body};
use crate::{Endpoint, Models, Price};

const LISTING: Duration = Duration::from_secs(5);

/// The wire formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Bedrock's.
    Converse,
    /// OpenAI's chat completions.
    Chat,
    /// OpenAI's Responses.
    Responses,
    /// Anthropic's Messages.
    Messages,
    /// A Messages request that is only counted.
    CountTokens,
}

/// It serves only the API.
pub(crate) struct Anthropic {
    transport: Transport,
    key: Zeroizing<String>,
}

impl Anthropic {
    /// `None` with no key.
    pub(crate) fn find(pins: &Pins, environment: &Environment) -> Result<Option<Self>, ModelError> {
        let Some(key) = environment.get("ANTHROPIC_API_KEY") else {
            return Ok(None);
        };
        let endpoint = Endpoint::parse(
            environment
                .get("ANTHROPIC_BASE_URL")
                .unwrap_or("https://api.anthropic.com"),
            "ANTHROPIC_BASE_URL",
        )?;
        let barred_by = match (&pins.endpoint, &pins.region) {
            (Some(pinned), _) => {
                (Endpoint::parse(pinned, "the admin's endpoint")? != endpoint).then_some(pinned)
            }
            (None, region) => region
                .as_ref()
                .filter(|region| !endpoint.stays_within(region)),
        };
        match barred_by {
            Some(place) => Err(ModelError::Config(format!(
                "the admin's rules keep requests in {place}, which rules out {endpoint}"
            ))),
            None => Ok(Some(Self {
                transport: Transport::new(endpoint),
                key: Zeroizing::new(key.to_owned()),
            })),
        }
    }

    fn headers(&self, betas: &str) -> Vec<(String, String)> {
        let all = [
            ("x-api-key", self.key.as_str()),
            ("anthropic-version", "2023-06-01"),
            ("anthropic-beta", betas),
        ];
        all.into_iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }
}

pub(crate) enum Service {
    Models(Arc<Models>),
    Anthropic(Arc<Anthropic>),
}

/// The way to the service that speaks one dialect.
pub struct Relay {
    dialect: Dialect,
    service: Service,
    endpoint: Endpoint,
    pins: Pins,
    prices: std::collections::BTreeMap<String, Price>,
}

impl Relay {
    /// `None` if this service does not speak the dialect.
    pub(crate) fn to(
        service: Service,
        dialect: Dialect,
        pins: Pins,
        config: &crate::ModelConfig,
    ) -> Option<Self> {
        let endpoint = match &service {
            Service::Anthropic(anthropic) => &anthropic.transport.endpoint,
            Service::Models(models) if dialect == Dialect::Converse => {
                &models.bedrock.as_ref()?.1.endpoint
            }
            Service::Models(models) => &models.openai.as_ref()?.transport.endpoint,
        };
        Some(Self {
            dialect,
            endpoint: endpoint.clone(),
            service,
            pins,
            prices: config.prices.clone(),
        })
    }

    /// Where its requests go.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// In US dollars.
    pub fn cost(&self, id: &str, usage: Usage) -> f64 {
        match &self.service {
            Service::Models(models) => models.catalog.cost(id, usage),
            Service::Anthropic(_) => self.prices.get(id).unwrap_or(&ASSUMED).of(usage),
        }
    }

    /// Sends it once. Retries are the client's. `betas` is for Anthropic's header of that name.
    pub async fn send(
        &self,
        id: &str,
        streaming: bool,
        betas: &str,
        request: Recorded<'_>,
    ) -> Result<reqwest::Response, ModelError> {
        const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
        let Sending::Relayed(body, _) = request.content() else {
            return Err(ModelError::Config("a prompt is in no dialect".into()));
        };
        self.pins.check_model(id)?;
        let path = match self.dialect {
            Dialect::Converse => format!(
                "model/{}/converse{}",
                utf8_percent_encode(id, RESERVED),
                if streaming { "-stream" } else { "" }
            ),
            Dialect::Chat => "chat/completions".into(),
            Dialect::Responses => "responses".into(),
            Dialect::Messages => "v1/messages".into(),
            Dialect::CountTokens => "v1/messages/count_tokens".into(),
        };
        self.request(&path, betas, Some(body.to_vec())).await
    }

    /// The service's own list of models, if it gives one.
    pub(crate) async fn list(&self) -> Option<Vec<Value>> {
        let path = if self.dialect == Dialect::Messages {
            "v1/models?limit=1000"
        } else {
            "models"
        };
        let listing = async {
            read_body(
                self.request(path, "", None)
                    .await
                    .ok()?
                    .error_for_status()
                    .ok()?,
            )
            .await
            .ok()
        };
        let mut listed: Value =
            serde_json::from_slice(&tokio::time::timeout(LISTING, listing).await.ok()??).ok()?;
        listed.get_mut("data")?.as_array_mut().map(std::mem::take)
    }

    async fn request(
        &self,
        path: &str,
        betas: &str,
        body: Option<Vec<u8>>,
    ) -> Result<reqwest::Response, ModelError> {
        let url = format!("{}/{path}", self.endpoint);
        let (transport, headers) = match &self.service {
            Service::Anthropic(anthropic) => (&anthropic.transport, anthropic.headers(betas)),
            Service::Models(models) => match (&models.bedrock, &models.openai) {
                (Some((bedrock, transport)), _) if self.dialect == Dialect::Converse => (
                    transport,
                    bedrock
                        .authorize(&url, body.as_deref().unwrap_or_default())
                        .await?,
                ),
                (_, Some(openai)) => (&openai.transport, openai.headers()),
                _ => {
                    return Err(ModelError::Config(
                        hushgate_gateway::model::HOW_TO_CONNECT.into(),
                    ));
                }
            },
        };
        transport.send(&url, headers, body).await
    }
}
