//! Finds the AWS region, endpoint and credentials, with no way to a metadata service.
//!
//! The SDK asks that service in three places: its default region chain, its default credential
//! chain, and a profile's `credential_source`. The first two are never built, and the third is
//! replaced by a refusal.

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use aws_config::profile::{ProfileFileCredentialsProvider, ProfileSet};
use aws_config::provider_config::ProviderConfig;
use aws_config::{BehaviorVersion, Region};
use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider, future};
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::{Connector, tls};
use aws_smithy_runtime_api::client::http::{
    HttpConnectorSettings, SharedHttpClient, SharedHttpConnector, http_client_fn,
};
use tokio::sync::Mutex;
use zeroize::Zeroizing;

use crate::config::{Environment, ModelConfig, Pins, Provider};
use crate::endpoint::{CONNECT_TIMEOUT, Endpoint};
use crate::error::{ModelError, root_cause};

const DEFAULT_REGION: &str = "us-east-1";

/// The keys that give a profile credentials of some kind.
const CREDENTIAL_KEYS: [&str; 6] = [
    "aws_access_key_id",
    "credential_process",
    "login_session",
    "role_arn",
    "sso_session",
    "sso_start_url",
];

/// Where Bedrock is, and who we are to it.
pub(crate) struct Account {
    pub(crate) region: String,
    pub(crate) endpoint: Endpoint,
    pub(crate) identity: Identity,
}

pub(crate) enum Identity {
    ApiKey(Zeroizing<String>),
    Signer(Signer),
}

impl Account {
    /// `None` when nothing names any credentials. It reads files only; `http` is used later, by a
    /// profile that signs on or assumes a role.
    pub(crate) async fn find(
        config: &ModelConfig,
        pins: &Pins,
        environment: &Environment,
        http: SharedHttpClient,
    ) -> Result<Option<Self>, ModelError> {
        let profiles = aws_config::profile::load(
            &Default::default(),
            &environment.variables.clone().into(),
            &environment.aws_files,
            Some(
                environment
                    .get("AWS_PROFILE")
                    .unwrap_or("default")
                    .to_owned()
                    .into(),
            ),
        )
        .await
        .map_err(|error| {
            let cause = root_cause(&error);
            ModelError::Config(format!("an AWS config file can't be read: {cause}"))
        })?;

        let region = (pins.region.as_deref())
            .or(config.region.as_deref())
            .or(environment.get("AWS_REGION"))
            .or(environment.get("AWS_DEFAULT_REGION"))
            .or(profiles.get("region"))
            .unwrap_or(DEFAULT_REGION);
        let Some(identity) = Identity::find(config, environment, &profiles, region, http)? else {
            return Ok(None);
        };
        // The region becomes part of a host name.
        let fits_host = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        if !region.contains('-') || !region.chars().all(fits_host) {
            return Err(ModelError::Config(format!(
                "{region:?} is not an AWS region, such as {DEFAULT_REGION}"
            )));
        }
        Ok(Some(Self {
            endpoint: endpoint(config, pins, environment, &profiles, region)?,
            region: region.to_owned(),
            identity,
        }))
    }
}

fn endpoint(
    config: &ModelConfig,
    pins: &Pins,
    environment: &Environment,
    profiles: &ProfileSet,
    region: &str,
) -> Result<Endpoint, ModelError> {
    if let Some(pinned) = &pins.endpoint {
        return Endpoint::parse(pinned, "the admin's endpoint");
    }
    let variable = |name| Some((environment.get(name)?, name));
    let chosen = (config.endpoint.as_deref())
        .filter(|_| config.provider == Provider::Bedrock)
        .map(|text| (text, "`endpoint` under [model]"))
        .or(variable("AWS_ENDPOINT_URL_BEDROCK_RUNTIME"))
        .or(variable("AWS_ENDPOINT_URL"))
        .or(profiles
            .get("endpoint_url")
            .zip(Some("the AWS profile's endpoint_url")))
        .map(|(text, source)| Endpoint::parse(text, source))
        .transpose()?
        // Otherwise an endpoint would be a way round the admin's region.
        .filter(|endpoint| pins.region.is_none() || endpoint.stays_within(region));
    chosen.map_or_else(
        || {
            Endpoint::parse(
                &format!("https://bedrock-runtime.{region}.amazonaws.com"),
                "the region",
            )
        },
        Ok,
    )
}

impl Identity {
    fn find(
        config: &ModelConfig,
        environment: &Environment,
        profiles: &ProfileSet,
        region: &str,
        http: SharedHttpClient,
    ) -> Result<Option<Self>, ModelError> {
        let key_variable = (config.key_variable.as_deref())
            .filter(|_| config.provider == Provider::Bedrock)
            .unwrap_or("AWS_BEARER_TOKEN_BEDROCK");
        if let Some(key) = environment.get(key_variable) {
            return Ok(Some(Self::ApiKey(Zeroizing::new(key.to_owned()))));
        }
        let named_in_variables = ["AWS_ACCESS_KEY_ID", "AWS_PROFILE"]
            .iter()
            .any(|name| environment.get(name).is_some());
        if let Some(key) = &environment.stored_key
            && config.provider == Provider::Bedrock
            && !named_in_variables
        {
            return Ok(Some(Self::ApiKey(key.clone())));
        }
        let provider = match (
            environment.get("AWS_ACCESS_KEY_ID"),
            environment.get("AWS_SECRET_ACCESS_KEY"),
        ) {
            (Some(id), Some(secret)) => {
                let token = environment.get("AWS_SESSION_TOKEN").map(str::to_owned);
                SharedCredentialsProvider::new(Credentials::new(
                    id,
                    secret,
                    token,
                    None,
                    "variables",
                ))
            }
            (Some(_), None) | (None, Some(_)) => {
                return Err(ModelError::Config(
                    "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither".into(),
                ));
            }
            (None, None)
                if CREDENTIAL_KEYS
                    .iter()
                    .any(|key| profiles.get(key).is_some()) =>
            {
                let provider_config = ProviderConfig::without_region()
                    .with_region(Some(Region::new(region.to_owned())))
                    .with_behavior_version(Some(BehaviorVersion::latest()))
                    .with_http_client(http);
                let provider = ProfileFileCredentialsProvider::builder()
                    .configure(&provider_config)
                    .profile_files(environment.aws_files.clone())
                    .profile_name(profiles.selected_profile())
                    .with_custom_provider("Ec2InstanceMetadata", NoMetadataService)
                    .with_custom_provider("EcsContainer", NoMetadataService);
                SharedCredentialsProvider::new(provider.build())
            }
            (None, None) => {
                return match environment.get("AWS_PROFILE") {
                    Some(name) => Err(ModelError::Config(format!(
                        "AWS_PROFILE is {name:?}, but the AWS files hold no credentials by that name"
                    ))),
                    None => Ok(None),
                };
            }
        };
        Ok(Some(Self::Signer(Signer {
            provider,
            current: Mutex::new(None),
        })))
    }
}

/// Signing credentials, loaded on first use and again shortly before they expire.
pub(crate) struct Signer {
    provider: SharedCredentialsProvider,
    current: Mutex<Option<Credentials>>,
}

impl Signer {
    pub(crate) async fn credentials(&self) -> Result<Credentials, ModelError> {
        const MARGIN: Duration = Duration::from_secs(60);
        let mut current = self.current.lock().await;
        let lasts = |credentials: &&Credentials| {
            (credentials.expiry()).is_none_or(|expiry| expiry > SystemTime::now() + MARGIN)
        };
        if let Some(credentials) = current.as_ref().filter(lasts) {
            return Ok(credentials.clone());
        }
        let loaded = (self.provider.provide_credentials().await)
            .map_err(|error| ModelError::Credentials(root_cause(&error)))?;
        Ok(current.insert(loaded).clone())
    }
}

#[derive(Debug)]
struct NoMetadataService;

impl ProvideCredentials for NoMetadataService {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        future::ProvideCredentials::ready(Err(CredentialsError::invalid_configuration(
            "the profile's credential_source is a metadata service, which Hushgate never asks",
        )))
    }
}

/// The SDK's transport, built on first use. It obeys the proxy variables, except for loopback.
pub(crate) fn transport(endpoint: Option<&Endpoint>) -> SharedHttpClient {
    let loopback = endpoint.is_some_and(Endpoint::is_loopback);
    let encrypted = endpoint.is_none_or(Endpoint::is_encrypted);
    let connector = OnceLock::new();
    let connect = move || {
        let settings = HttpConnectorSettings::builder().connect_timeout(CONNECT_TIMEOUT);
        let proxy = if loopback {
            ProxyConfig::disabled()
        } else {
            ProxyConfig::from_env()
        };
        let builder = Connector::builder()
            .connector_settings(settings.build())
            .proxy_config(proxy);
        SharedHttpConnector::new(if encrypted {
            let ring = tls::Provider::Rustls(tls::rustls_provider::CryptoMode::Ring);
            builder.tls_provider(ring).build()
        } else {
            builder.build_http()
        })
    };
    http_client_fn(move |_, _| connector.get_or_init(connect).clone())
}

#[cfg(test)]
mod tests;
