//! `GET /v1/models`. It sends nothing of the client's, so it is no task.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Response};
use hushgate_providers::Dialect;
use serde_json::{Value, json};

use super::Proxy;
use super::fault::Fault;

pub(super) async fn list(
    State(proxy): State<Arc<Proxy>>,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let dialect = if headers.contains_key("anthropic-version") {
        Dialect::Messages
    } else {
        Dialect::Chat
    };
    if !proxy.token.is_in(&headers) {
        return Fault::BadToken.response(dialect);
    }
    let models = match proxy.providers.model_list(dialect).await {
        Ok(models) => models,
        Err(halt) => return Fault::from(halt).response(dialect),
    };
    let id = |model: Option<&Value>| model.map(|it| it["id"].clone());
    match uri.path().strip_prefix("/v1/models/").map(|id| percent_encoding::percent_decode_str(id).decode_utf8_lossy()) {
        None => Json(json!({ "object": "list", "has_more": false, "first_id": id(models.first()), "last_id": id(models.last()), "data": models })).into_response(),
        Some(wanted) => match models.into_iter().find(|it| it["id"] == *wanted) {
            Some(model) => Json(model).into_response(),
            None => Fault::NotConnected("the provider lists no such model").response(dialect),
        },
    }
}
