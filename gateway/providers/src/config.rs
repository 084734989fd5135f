//! The `[model]` table of `config.toml`, and the other places that settings come from.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU16;

use hushgate_gateway::model::ModelError;
use serde::Deserialize;
use zeroize::Zeroizing;

/// Which model service to use, and how. Every key is optional.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelConfig {
    /// The service. Bedrock by default.
    pub provider: Provider,
    /// The AWS region. It outranks `AWS_REGION` and the profile.
    pub region: Option<String>,
    /// The service's base URL.
    pub endpoint: Option<String>,
    /// The environment variable that holds the API key.
    pub key_variable: Option<String>,
    /// The model for short requests.
    pub small: Option<String>,
    /// The model for planning.
    pub large: Option<String>,
    /// The model for screenshots.
    pub vision: Option<String>,
    /// For a model id, the one to try when it fails. An empty id turns its fallback off.
    pub fallback: BTreeMap<String, String>,
    /// Names for model ids, to switch by.
    pub names: BTreeMap<String, String>,
    /// Prices by model id.
    pub prices: BTreeMap<String, Price>,
    /// How long one attempt may take.
    pub timeout_seconds: Option<NonZeroU16>,
    /// The longest reply to ask for.
    pub max_tokens: Option<NonZeroU16>,
}

impl ModelConfig {
    /// A sentence for each setting or variable that the admin's rules outrank.
    pub fn overruled(&self, policy: &hushgate_policy::Policy) -> Vec<String> {
        let (settings, variable) = (policy.settings(), |name| {
            std::env::var(name).ok().filter(|it| !it.is_empty())
        });
        let given = [
            (
                "`endpoint` in config.toml",
                self.endpoint.clone(),
                &settings.endpoint,
            ),
            (
                "`region` in config.toml",
                self.region.clone(),
                &settings.region,
            ),
            (
                "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
                variable("AWS_ENDPOINT_URL_BEDROCK_RUNTIME"),
                &settings.endpoint,
            ),
            ("AWS_REGION", variable("AWS_REGION"), &settings.region),
        ];
        let outranked = given
            .into_iter()
            .filter_map(|(name, own, pinned)| Some((name, own?, pinned.as_ref()?)))
            .filter(|(_, own, pinned)| own != *pinned);
        outranked
            .map(|(name, _, pinned)| {
                format!(
                    "{name} has no force: your admin set {pinned} in {}.",
                    policy.admin().unwrap_or_default()
                )
            })
            .collect()
    }
}

/// A model service.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Provider {
    /// Nova on Amazon Bedrock, through Converse.
    #[default]
    Bedrock,
    /// Amazon's Nova API, which needs no AWS account.
    Nova,
    /// Nemotron on Nebius Token Factory.
    Nebius,
    /// A local Ollama server.
    Ollama,
    /// A local llama.cpp server.
    LlamaCpp,
    /// Any other server with OpenAI's chat completions.
    Openai,
}

impl Provider {
    /// As the config spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bedrock => "bedrock",
            Self::Nova => "nova",
            Self::Nebius => "nebius",
            Self::Ollama => "ollama",
            Self::LlamaCpp => "llama-cpp",
            Self::Openai => "openai",
        }
    }
}

/// US dollars for a million tokens.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// For tokens sent.
    pub input: f64,
    /// For tokens received.
    pub output: f64,
}

/// What an admin's rules fix. It outranks the config, the variables and the profile.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pins {
    pub(crate) endpoint: Option<String>,
    pub(crate) region: Option<String>,
    pub(crate) cross_region: bool,
}

/// A local Ollama passes such a model's requests on to ollama.com.
pub(crate) fn is_in_ollamas_cloud(id: &str) -> bool {
    let id = id.trim().to_lowercase();
    id.ends_with("-cloud") || id.ends_with(":cloud")
}

impl Pins {
    /// Refuses a model that is served elsewhere, whichever endpoint is asked.
    pub(crate) fn check_model(&self, id: &str) -> Result<(), ModelError> {
        const GEOGRAPHIES: [&str; 9] = ["us", "us-gov", "eu", "apac", "jp", "au", "ca", "in", "uk"];
        let prefix = id
            .rsplit('/')
            .next()
            .and_then(|name| name.split_once('.'))
            .map(|(prefix, _)| prefix);
        let is_a_profile =
            prefix.is_some_and(|it| GEOGRAPHIES.contains(&it)) || id.contains("inference-profile");
        let place = match (&self.region, &self.endpoint) {
            (Some(region), _)
                if prefix == Some("global") || (is_a_profile && !self.cross_region) =>
            {
                region
            }
            (Some(place), _) | (_, Some(place)) if is_in_ollamas_cloud(id) => place,
            _ => return Ok(()),
        };
        let kind = if prefix == Some("global") {
            "a global model"
        } else {
            "a model that is served from other places"
        };
        Err(ModelError::Config(format!(
            "the admin's rules keep requests in {place}, which rules out {kind}: {id}"
        )))
    }
}

#[expect(
    deprecated,
    reason = "its replacement is in a crate internal to the SDK"
)]
pub(crate) type AwsFiles = aws_config::profile::profile_file::ProfileFiles;

/// The variables and AWS files to read, passed in so that tests leave the process's own alone.
pub(crate) struct Environment {
    pub(crate) variables: HashMap<String, String>,
    pub(crate) aws_files: AwsFiles,
    /// The configured provider's key from `hushgate setup`.
    pub(crate) stored_key: Option<Zeroizing<String>>,
}

impl Environment {
    pub(crate) fn of_process(stored_key: Option<Zeroizing<String>>) -> Self {
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect();
        Self {
            variables,
            aws_files: AwsFiles::default(),
            stored_key,
        }
    }

    /// A variable's value, trimmed. A blank one counts as unset.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        let value = self.variables.get(name)?.trim();
        (!value.is_empty()).then_some(value)
    }
}
