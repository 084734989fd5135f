//! The connected services, and the choice of a model.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use async_trait::async_trait;
use hushgate_gateway::model::{
    HOW_TO_CONNECT, Model, ModelError, Prompt, Recorded, Reply, Sending,
};
use zeroize::Zeroizing;

use crate::bedrock::Bedrock;
use crate::bedrock::account::{self, Account};
use crate::catalog::{self, Catalog, Tier};
use crate::config::{Environment, ModelConfig, Pins, Provider};
use crate::openai::OpenAi;
use crate::reply::{self, Converse};
use crate::transport::Transport;
use crate::{error, turns};

/// AWS's own advice for tool use: a reply that runs out in the middle of a call is an error.
const MAX_TOKENS: u16 = 3000;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// The connected services. The assistant uses the OpenAI-style one if there is one.
pub struct Models {
    pub(crate) bedrock: Option<(Bedrock, Transport)>,
    pub(crate) openai: Option<OpenAi>,
    pub(crate) catalog: Catalog,
    switched: RwLock<Option<String>>,
    pins: Pins,
    timeout: Duration,
    max_tokens: u16,
}

impl Models {
    /// `None` when the provider is Bedrock and there are no credentials. It uses no network.
    pub(crate) async fn connect(
        config: &ModelConfig,
        pins: &Pins,
        stored_key: Option<Zeroizing<String>>,
    ) -> Result<Option<Self>, ModelError> {
        let environment = Environment::of_process(stored_key);
        let account = Account::find(config, pins, &environment, account::transport(None)).await;
        let (account, openai) = match config.provider {
            Provider::Bedrock => (account?, None),
            // Bedrock then serves only the API, so a broken AWS setup must not stop the assistant.
            // An admin's endpoint is the one place that requests may go.
            _ => (
                account.ok().flatten().filter(|_| pins.endpoint.is_none()),
                Some(OpenAi::new(config, pins, &environment)?),
            ),
        };
        if account.is_none() && openai.is_none() {
            return Ok(None);
        }
        let may_roam = pins.region.is_none() || pins.cross_region;
        let region = account
            .as_ref()
            .filter(|_| may_roam)
            .map_or("", |account| &account.region);
        let local = openai
            .as_ref()
            .is_some_and(|openai| openai.transport.endpoint.is_loopback());
        let usual_timeout = match config.provider {
            Provider::Bedrock | Provider::Nova => 30,
            _ => 120,
        };
        Ok(Some(Self {
            catalog: Catalog::new(config, region, local)?,
            bedrock: account.map(|account| {
                let transport = Transport::new(account.endpoint.clone());
                (Bedrock::new(account), transport)
            }),
            openai,
            switched: RwLock::new(None),
            pins: pins.clone(),
            timeout: Duration::from_secs(
                config
                    .timeout_seconds
                    .map_or(usual_timeout, u16::from)
                    .into(),
            ),
            max_tokens: config.max_tokens.map_or(MAX_TOKENS, u16::from),
        }))
    }

    /// The model for a kind of work: the one that the user switched to, if it can do that work.
    pub fn choose(self: Arc<Self>, tier: Tier) -> Chosen {
        let switched = self.switched.read().unwrap_or_else(PoisonError::into_inner);
        let id = (switched.as_deref())
            .filter(|id| tier != Tier::Vision || !catalog::is_text_only(id))
            .unwrap_or(self.catalog.id(tier))
            .to_owned();
        drop(switched);
        Chosen { models: self, id }
    }

    /// Where the assistant's requests go.
    pub fn endpoint(&self) -> Option<&crate::Endpoint> {
        self.openai
            .as_ref()
            .map(|it| &it.transport.endpoint)
            .or(self.bedrock.as_ref().map(|(_, it)| &it.endpoint))
    }

    /// Uses the named model from now on, and gives its id. "Default" undoes it, and gives `None`.
    pub fn switch(&self, name: &str) -> Result<Option<&str>, ModelError> {
        let id = self.catalog.named(name);
        if id.is_none()
            && !["default", "auto", "automatic"].contains(&catalog::spoken(name).as_str())
        {
            let names = self.catalog.names().collect::<Vec<_>>().join(", ");
            return Err(ModelError::Config(format!(
                "no model has that name. Say default, {names}"
            )));
        }
        *self
            .switched
            .write()
            .unwrap_or_else(PoisonError::into_inner) = id.map(str::to_owned);
        Ok(id)
    }

    /// Sends a prompt. A failure that may pass is tried again, up to three attempts in all.
    async fn converse(&self, id: &str, prompt: &Prompt) -> Result<Reply, ModelError> {
        let client: &dyn Converse = match (&self.openai, &self.bedrock) {
            (Some(openai), _) => openai,
            (None, Some((bedrock, _))) => bedrock,
            (None, None) => return Err(ModelError::Config(HOW_TO_CONNECT.into())),
        };
        self.pins.check_model(id)?;
        if catalog::is_text_only(id) && turns::has_images(prompt) {
            return Err(ModelError::NoImages(id.to_owned()));
        }
        let mut attempts = 0;
        loop {
            attempts += 1;
            let attempt =
                tokio::time::timeout(self.timeout, client.converse(id, prompt, self.max_tokens));
            match attempt
                .await
                .map_err(|_| ModelError::TimedOut(self.timeout))?
            {
                Ok((reply, ending)) => return reply::check(reply, ending, prompt),
                Err(error) if attempts >= error::attempts(&error) => return Err(error),
                Err(error) => tokio::time::sleep(pause(&error, attempts)).await,
            }
        }
    }
}

/// One of the models, for the assistant's prompts.
pub struct Chosen {
    models: Arc<Models>,
    id: String,
}

#[async_trait]
impl Model for Chosen {
    fn id(&self) -> &str {
        &self.id
    }

    fn fall_back(&mut self, error: &ModelError) -> bool {
        let other = self
            .models
            .catalog
            .fallback(&self.id)
            .filter(|_| error::another_model_may_help(error));
        other.map(|other| self.id = other.to_owned()).is_some()
    }

    async fn send(&mut self, request: Recorded<'_>) -> Result<Reply, ModelError> {
        let Sending::Prompt(prompt) = request.content() else {
            return Err(ModelError::Config(
                "a client's request is relayed as it is".into(),
            ));
        };
        let reply = self.models.converse(&self.id, prompt).await?;
        let cost = reply
            .usage
            .map(|usage| self.models.catalog.cost(&self.id, usage));
        Ok(Reply { cost, ..reply })
    }
}

fn pause(error: &ModelError, attempts: u32) -> Duration {
    match error {
        ModelError::Throttled {
            retry_after: Some(asked),
            ..
        } => (*asked).min(LONGEST_PAUSE),
        _ => FIRST_PAUSE * 4u32.pow(attempts - 1),
    }
}
