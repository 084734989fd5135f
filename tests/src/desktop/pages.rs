//! Serves pages on loopback, records what they post, and runs a test's scripts in them.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::sync::watch;

use crate::eventually;

/// Added to each page. It reports that the page is drawn, then runs scripts as they come.
const HARNESS: &str = r#"<script>addEventListener("load", async () => {
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  const first = await (await fetch("/_loaded", { method: "POST" })).json();
  for (let number = first; ; number++) {
    const script = await (await fetch(`/_script/${number}`)).text();
    if (document.hidden) continue;
    let result;
    try { result = { value: await (0, eval)(script) }; } catch (error) { result = { error: `${error}` }; }
    fetch(`/_script/${number}`, { method: "POST", body: JSON.stringify(result) });
  }
})</script>"#;

/// Something that a page posted.
#[derive(Clone, Debug, PartialEq)]
pub struct Post {
    /// Such as `/send`.
    pub path: String,
    /// The JSON that it carried, or else its text.
    pub body: Value,
}

#[derive(Default)]
struct Record {
    added: HashMap<String, String>,
    posts: Vec<Post>,
    loads: usize,
    scripts: Vec<String>,
    results: HashMap<usize, Value>,
}

type Shared = Arc<watch::Sender<Record>>;

pub(super) struct Pages {
    record: Shared,
    port: u16,
    _runtime: Runtime,
}

impl Pages {
    pub(super) fn start() -> Self {
        let record = Shared::default();
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let runtime = runtime.worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"));
        let listener = listener.unwrap();
        let port = listener.local_addr().unwrap().port();
        let routes = Router::new()
            .route("/_loaded", post(loaded))
            .route("/_script/{number}", get(script).post(result))
            .route("/{page}", get(page).post(posted))
            .with_state(record.clone());
        runtime.spawn(async { axum::serve(listener, routes).await });
        Self {
            record,
            port,
            _runtime: runtime,
        }
    }

    pub(super) fn url(&self, page: &str) -> String {
        format!("http://127.0.0.1:{}/{page}", self.port)
    }

    pub(super) fn add(&self, page: &str, html: &str) {
        let add = |record: &mut Record| drop(record.added.insert(page.into(), html.into()));
        self.record.send_modify(add);
    }

    pub(super) fn posts(&self) -> Vec<Post> {
        self.record.borrow().posts.clone()
    }

    pub(super) fn loads(&self) -> usize {
        self.record.borrow().loads
    }

    /// Queues a script, and returns its number.
    pub(super) fn send(&self, script: &str) -> usize {
        let mut number = 0;
        self.record.send_modify(|record| {
            number = record.scripts.len();
            record.scripts.push(script.into());
        });
        number
    }

    pub(super) fn run(&self, script: &str) -> Value {
        let number = self.send(script);
        let result = eventually(script, || {
            self.record.borrow().results.get(&number).cloned()
        });
        assert!(result["error"].is_null(), "{script}: {}", result["error"]);
        result["value"].clone()
    }
}

async fn page(State(record): State<Shared>, Path(name): Path<String>) -> Response {
    let added = record.borrow().added.get(&name).cloned();
    let stored = || std::fs::read_to_string(super::pages_folder().join(&name)).ok();
    let Some(text) = added.or_else(stored).filter(|_| !name.contains('/')) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let (kind, text) = match name.rsplit('.').next() {
        Some("css") => ("text/css", text),
        Some("js") => ("text/javascript", text),
        _ => ("text/html; charset=utf-8", text + HARNESS),
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, text).into_response()
}

async fn posted(State(record): State<Shared>, uri: Uri, body: String) {
    let post = Post {
        path: uri.path().into(),
        body: serde_json::from_str(&body).unwrap_or(Value::String(body)),
    };
    record.send_modify(|record| record.posts.push(post));
}

/// Answers with the number of the first script that is meant for this page.
async fn loaded(State(record): State<Shared>) -> String {
    let next = record.borrow().scripts.len();
    record.send_modify(|record| record.loads += 1);
    next.to_string()
}

async fn script(State(record): State<Shared>, Path(number): Path<usize>) -> Response {
    let mut changes = record.subscribe();
    let record = changes
        .wait_for(|record| record.scripts.len() > number)
        .await;
    let script = record.unwrap().scripts[number].clone();
    ([(header::CACHE_CONTROL, "no-store")], script).into_response()
}

async fn result(State(record): State<Shared>, Path(number): Path<usize>, body: String) {
    let result = serde_json::from_str(&body).unwrap();
    record.send_modify(|record| drop(record.results.insert(number, result)));
}
