//! What can go wrong with a model, each beside its remedy.

use std::time::Duration;

/// How to get from no model to a working one.
pub const HOW_TO_CONNECT: &str = "No model is connected. For Nova on Amazon Bedrock, set \
    AWS_BEARER_TOKEN_BEDROCK, AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. For \
    another service or a local model, set `provider` under [model] in config.toml: see \
    docs/models.md.";

/// A model could not be set up, or a call to it failed.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    /// The settings are wrong.
    #[error("the model settings are wrong: {0}")]
    Config(String),
    /// AWS credentials are configured but could not be loaded.
    #[error(
        "the AWS credentials could not be loaded ({0}). Check AWS_PROFILE, and run `aws sso login` \
         if the profile uses single sign-on"
    )]
    Credentials(String),
    /// The service refused the credentials.
    #[error(
        "the model service denied access ({0}). Check that the key has not expired and, on AWS, \
         that it is allowed bedrock:InvokeModel for this model"
    )]
    Denied(String),
    /// The service has no such model.
    #[error(
        "the model was not found ({0}). It may be retired or absent from this region: set `small`, \
         `large` and `vision` under [model] in config.toml"
    )]
    NotFound(String),
    /// The service would not take the request.
    #[error(
        "the model service refused the request ({0}). Check the model ids and the region under \
         [model] in config.toml"
    )]
    Invalid(String),
    /// The service is limiting requests.
    #[error(
        "the model service is throttling requests ({detail}). Wait a minute, or raise the quota"
    )]
    Throttled {
        /// The service's own words.
        detail: String,
        /// How long it asked us to wait.
        retry_after: Option<Duration>,
    },
    /// The service failed.
    #[error("the model service is unavailable ({0}). Try again later")]
    Unavailable(String),
    /// The service was not reached.
    #[error("the model service could not be reached ({0}). Check the network and the endpoint")]
    Unreachable(String),
    /// No reply came in time.
    #[error(
        "the model timed out after {} s. Try again, or raise `timeout_seconds` under [model] in \
         config.toml", .0.as_secs()
    )]
    TimedOut(Duration),
    /// The service says that the model failed or ran out of time.
    #[error("the model failed to answer ({0}). Try again, or use another model")]
    Failed(String),
    /// The reply can't be used, so none of its tool calls are run.
    #[error(
        "the model's reply was malformed ({0}). Try again in other words, or use another model"
    )]
    Malformed(String),
    /// The reply was cut off in a tool call, or before it said anything.
    #[error("the model's reply was cut off. Raise `max_tokens` under [model] in config.toml")]
    CutOff,
    /// The provider's own filter stopped the reply.
    #[error("the provider's content filter blocked the reply")]
    Filtered,
    /// The prompt is over one of the service's limits.
    #[error(
        "the request is too large for the model ({0}). Start a new conversation, or ask for less"
    )]
    TooLarge(String),
    /// An API client's call got no reply, and the client has been told why.
    #[error("{0}")]
    Relayed(String),
    /// A screenshot was meant for a model that reads only text.
    #[error("{0} can't read images. Set `vision` under [model] in config.toml to a model that can")]
    NoImages(String),
}
