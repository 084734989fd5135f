//! The gateway's own errors, in the shape that each dialect's clients expect.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use hushgate_gateway::Halt;
use hushgate_gateway::masking::{Error::TooLong, Refusal};
use hushgate_gateway::model::ModelError;
use hushgate_providers::Dialect;

/// Why the gateway did not carry a request through.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("the API token is missing or wrong; it is in the file api-token in Hushgate's home")]
    BadToken,
    #[error(
        "there is no such route; the routes are POST /model/{{id}}/converse, \
         /model/{{id}}/converse-stream, /v1/chat/completions, /v1/responses, /v1/messages and \
         /v1/messages/count_tokens, and GET /v1/models"
    )]
    NoRoute,
    #[error("the body is over the limit of 25 MB")]
    TooLarge,
    #[error("the body stalled or broke off; all of it must arrive within 10 seconds")]
    Stalled,
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NotConnected(&'static str),
    #[error(transparent)]
    Halt(#[from] Halt),
}

impl From<ModelError> for Fault {
    fn from(error: ModelError) -> Self {
        Self::Halt(error.into())
    }
}

impl Fault {
    pub(super) fn halt(&self) -> Option<&Halt> {
        match self {
            Self::Halt(halt) => Some(halt),
            _ => None,
        }
    }

    /// Clients retry by status, so only a fault that may pass gets one of the 500s.
    fn kind(&self) -> (StatusCode, &'static str, &'static str) {
        const INVALID: (&str, &str) = ("ValidationException", "invalid_request_error");
        const DENIED: (&str, &str) = ("AccessDeniedException", "permission_error");
        const FAILED: (&str, &str) = ("ServiceUnavailableException", "server_error");
        let (status, (converse, chat)) = match self {
            Self::BadToken => (
                StatusCode::UNAUTHORIZED,
                ("AccessDeniedException", "authentication_error"),
            ),
            Self::NoRoute | Self::NotConnected(_) => (
                StatusCode::NOT_FOUND,
                ("ResourceNotFoundException", "not_found_error"),
            ),
            Self::TooLarge
            | Self::Halt(Halt::Vault(TooLong) | Halt::Relay(Refusal::Vault(TooLong))) => {
                (StatusCode::PAYLOAD_TOO_LARGE, INVALID)
            }
            Self::Stalled => (
                StatusCode::REQUEST_TIMEOUT,
                ("RequestTimeoutException", "timeout_error"),
            ),
            Self::Invalid(_)
            | Self::Halt(Halt::TextOnly | Halt::Relay(Refusal::TextOnly | Refusal::Invalid(_))) => {
                (StatusCode::BAD_REQUEST, INVALID)
            }
            Self::Halt(
                Halt::Gated(_)
                | Halt::Stopped
                | Halt::SpendCap(_)
                | Halt::Model(ModelError::Config(_) | ModelError::Credentials(_)),
            ) => (StatusCode::FORBIDDEN, DENIED),
            Self::Halt(Halt::Model(ModelError::TimedOut(_))) => {
                (StatusCode::GATEWAY_TIMEOUT, FAILED)
            }
            Self::Halt(Halt::Model(_)) => (StatusCode::BAD_GATEWAY, FAILED),
            Self::Halt(_) => (StatusCode::SERVICE_UNAVAILABLE, FAILED),
        };
        (status, converse, chat)
    }

    /// The error's JSON, for a whole reply or for a stream's last event.
    pub(super) fn body(&self, dialect: Dialect) -> Value {
        let message = format!("Hushgate: {self}");
        match dialect {
            Dialect::Converse => json!({ "message": message }),
            Dialect::Messages | Dialect::CountTokens => {
                json!({ "type": "error", "error": { "type": self.kind().2.replace("server_", "api_"), "message": message } })
            }
            Dialect::Chat | Dialect::Responses => {
                json!({ "error": { "message": message, "type": self.kind().2, "param": null, "code": null } })
            }
        }
    }

    pub(super) fn response(&self, dialect: Dialect) -> Response {
        let (status, name, _) = self.kind();
        let body = Json(self.body(dialect));
        match dialect {
            Dialect::Converse => (status, [("x-amzn-errortype", name)], body).into_response(),
            _ => (status, body).into_response(),
        }
    }
}

pub(super) fn malformed(why: &str) -> Fault {
    ModelError::Malformed(why.into()).into()
}
