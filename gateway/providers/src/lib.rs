//! Nova on Bedrock, and any service with OpenAI's chat completions.
//!
//! [`Providers`] connects as the config and the admin's rules say. What it gives sends only a request
//! that the core has [recorded](hushgate_gateway::model::Recorded), retries what is worth retrying,
//! and checks the reply before anything can act on it.

#![forbid(unsafe_code)]

mod bedrock;
mod catalog;
mod config;
mod endpoint;
mod error;
mod models;
mod openai;
mod providers;
mod relay;
mod reply;
mod schema;
mod stored_key;
mod thinking;
mod transport;
mod turns;

pub use catalog::Tier;
pub use config::{ModelConfig, Price, Provider};
pub use endpoint::Endpoint;
pub use models::{Chosen, Models};
pub use openai::parse_arguments;
pub use providers::Providers;
pub use relay::{Dialect, Relay};
pub use transport::{LARGEST_REPLY, read_body, read_chunk};
