//! Plain HTTP to a model service, for the OpenAI-style client and for requests that the API relays.

use reqwest::header::{CONTENT_TYPE, HeaderValue};
use tokio::sync::OnceCell;

use crate::endpoint::Endpoint;
use crate::error::{ModelError, root_cause};

/// Far more than any reply's token limit allows.
pub const LARGEST_REPLY: usize = 16 << 20;

/// An endpoint and its connections, which are set up on first use.
pub(crate) struct Transport {
    pub(crate) endpoint: Endpoint,
    client: OnceCell<reqwest::Client>,
}

impl Transport {
    pub(crate) fn new(endpoint: Endpoint) -> Self {
        Self {
            endpoint,
            client: OnceCell::new(),
        }
    }

    /// A POST, or with no body a GET.
    pub(crate) async fn send(
        &self,
        url: &str,
        authorization: Vec<(String, String)>,
        body: Option<Vec<u8>>,
    ) -> Result<reqwest::Response, ModelError> {
        let client = self
            .client
            .get_or_try_init(async || self.endpoint.http_client())
            .await?;
        let mut request = body.map_or_else(
            || client.get(url),
            |body| {
                client
                    .post(url)
                    .header(CONTENT_TYPE, "application/json")
                    .body(body)
            },
        );
        for (name, value) in authorization {
            let mut value = HeaderValue::try_from(value).map_err(|_| {
                ModelError::Config("the API key holds a line break or a control character".into())
            })?;
            value.set_sensitive(true);
            request = request.header(name, value);
        }
        request.send().await.map_err(|error| {
            ModelError::Unreachable(format!("{}: {}", self.endpoint, root_cause(&error)))
        })
    }
}

/// A reply's next bytes, or `None` at its end.
pub async fn read_chunk(
    response: &mut reqwest::Response,
) -> Result<Option<bytes::Bytes>, ModelError> {
    (response.chunk().await).map_err(|error| ModelError::Unreachable(root_cause(&error)))
}

/// A whole reply, up to [`LARGEST_REPLY`].
pub async fn read_body(mut response: reqwest::Response) -> Result<Vec<u8>, ModelError> {
    let mut body = Vec::new();
    while let Some(chunk) = read_chunk(&mut response).await? {
        if body.len() + chunk.len() > LARGEST_REPLY {
            return Err(ModelError::Malformed("it is over 16 MB".into()));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}
