//! The API for other programs: Bedrock's Converse, Anthropic's Messages, and OpenAI's chat
//! completions and Responses, through the vault, the gate and the log.
//!
//! Each dialect has an allow-list, by which the core rebuilds a request, and each request is one task
//! ([`exchange`]). Nothing is translated between the dialects.

mod body;
mod chat;
mod client;
mod converse;
mod exchange;
mod fault;
mod messages;
mod models;
mod reply;
mod responses;
mod token;
mod tools;

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method};
use axum::response::Response;
use axum::routing::{any, get};
use hushgate_gateway::Home;
use hushgate_gateway::masking::pixels::Ocr;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use tokio::sync::RwLock;

use self::exchange::Order;
use self::fault::Fault;
pub(crate) use self::token::Token;
use hushgate_gateway::Gateway;
use hushgate_gateway::masking::is_identifier;
use hushgate_providers::{Dialect, Providers};

/// What the API's requests share. None of it holds a placeholder's value.
pub(crate) struct Proxy {
    gateway: Arc<Gateway>,
    providers: Arc<Providers>,
    token: Token,
    port: u16,
    ocr: Mutex<Ocr>,
    /// Each running exchange holds this for reading.
    running: RwLock<()>,
}

impl Proxy {
    pub(crate) fn new(
        gateway: Arc<Gateway>,
        providers: Arc<Providers>,
        token: Token,
        port: u16,
    ) -> Arc<Self> {
        Arc::new(Self {
            gateway,
            providers,
            token,
            port,
            ocr: Mutex::new(Ocr::new(Home::models_folder().ok().as_deref())),
            running: RwLock::default(),
        })
    }

    pub(crate) fn router(self: &Arc<Self>) -> Router {
        Router::new()
            .route(
                "/model/{*rest}",
                any(async |State(proxy), request| serve(proxy, Dialect::Converse, request).await),
            )
            .route("/v1/models", get(models::list))
            .route("/v1/models/{*id}", get(models::list))
            .route(
                "/v1/messages",
                any(async |State(proxy), request| serve(proxy, Dialect::Messages, request).await),
            )
            .route(
                "/v1/messages/count_tokens",
                any(async |State(proxy), request| {
                    serve(proxy, Dialect::CountTokens, request).await
                }),
            )
            .route(
                "/v1/responses",
                any(async |State(proxy), request| serve(proxy, Dialect::Responses, request).await),
            )
            .route(
                "/v1/{*rest}",
                any(async |State(proxy), request| serve(proxy, Dialect::Chat, request).await),
            )
            .with_state(Arc::clone(self))
    }

    /// Ends once every exchange has written its last record.
    pub(crate) async fn until_idle(&self) {
        drop(self.running.write().await);
    }
}

async fn serve(proxy: Arc<Proxy>, dialect: Dialect, request: Request) -> Response {
    match read(&proxy, dialect, request).await {
        Ok(order) => exchange::start(proxy, order).await,
        Err(fault) => fault.response(dialect),
    }
}

async fn read(proxy: &Proxy, dialect: Dialect, request: Request) -> Result<Order, Fault> {
    let (head, content) = request.into_parts();
    let route = match route(head.uri.path()) {
        _ if !proxy.token.is_in(&head.headers) => Err(Fault::BadToken),
        Some(route) if head.method == Method::POST => Ok(route),
        _ => Err(Fault::NoRoute),
    };
    let (route, mut request) = match route {
        Ok(route) => (route, body::read_json(&head.headers, content).await?),
        Err(fault) => {
            body::discard(content);
            return Err(fault);
        }
    };
    let (model, streaming) = match route {
        Route::Converse { model, streaming } => (model, streaming),
        Route::InBody => (
            reply::string(&request["model"]).to_owned(),
            request["stream"] == true,
        ),
    };
    if !is_identifier(&model) {
        return Err(Fault::Invalid(
            "the model's id is missing, or is not an id".into(),
        ));
    }
    if dialect == Dialect::Responses {
        // Unless told otherwise, the provider keeps each reply.
        request["store"] = (request["store"] == true).into();
    } else if !request["messages"].is_array() {
        return Err(Fault::Invalid("messages must be a list".into()));
    }
    // The calls of other choices could be neither judged together nor told apart in a question.
    if request["n"] != 1 && request["n"] != Value::Null {
        return Err(Fault::Invalid("n must be 1".into()));
    }
    Ok(Order {
        dialect,
        model,
        streaming: streaming && dialect != Dialect::CountTokens,
        request,
        betas: betas(&head.headers),
    })
}

/// The features of Messages that a client asks for by name, such as `interleaved-thinking-2025-05-14`.
fn betas(headers: &HeaderMap) -> String {
    let is_dated = |name: &&str| {
        let words = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
        let date = name
            .strip_prefix(words)
            .unwrap_or_default()
            .replace('-', "");
        words.len() <= 48
            && words
                .chars()
                .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
            && date.len() == 8
            && date.starts_with("20")
    };
    let names = headers
        .get_all("anthropic-beta")
        .into_iter()
        .filter_map(|it| it.to_str().ok())
        .flat_map(|it| it.split(','));
    Vec::from_iter(names.map(str::trim).filter(is_dated).take(32)).join(",")
}

enum Route {
    Converse { model: String, streaming: bool },
    InBody,
}

fn route(path: &str) -> Option<Route> {
    if [
        "/v1/chat/completions",
        "/v1/responses",
        "/v1/messages",
        "/v1/messages/count_tokens",
    ]
    .contains(&path)
    {
        return Some(Route::InBody);
    }
    let (model, operation) = path.strip_prefix("/model/")?.rsplit_once('/')?;
    let streaming = operation == "converse-stream";
    let model = percent_decode_str(model).decode_utf8_lossy().into_owned();
    (streaming || operation == "converse").then_some(Route::Converse { model, streaming })
}
