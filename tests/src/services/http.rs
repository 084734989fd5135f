//! What the HTTP doubles share: a server, a record of requests, and faults on demand.

use std::collections::{BTreeMap, VecDeque};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use reqwest::Url;
use serde_json::Value;
use tokio::runtime::Runtime;

/// A request that a double got.
#[derive(Clone, Debug)]
pub struct Received {
    /// Such as `GET`.
    pub method: String,
    /// Without the query.
    pub path: String,
    /// The query, or the fields of a form.
    pub query: BTreeMap<String, String>,
    /// As they came.
    pub headers: HeaderMap,
    /// Null if there is no JSON body.
    pub json: Value,
}

impl Received {
    /// Empty if it is missing.
    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    }

    /// Empty if it is missing.
    pub fn parameter(&self, name: &str) -> &str {
        self.query.get(name).map_or("", String::as_str)
    }
}

pub(super) fn json(status: u16, body: Value) -> Response {
    let status = StatusCode::from_u16(status).unwrap();
    (status, [("retry-after", "0")], axum::Json(body)).into_response()
}

#[derive(Default)]
struct Record {
    received: Vec<Received>,
    faults: VecDeque<(String, u16, Value)>,
}

pub(super) struct Server {
    pub(super) url: String,
    record: Arc<Mutex<Record>>,
    runtime: Option<Runtime>,
}

impl Server {
    pub(super) fn start(answer: impl Fn(&Received) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let record = Arc::<Mutex<Record>>::default();
        let shared = (Arc::clone(&record), Arc::new(answer));
        let app = Router::new().fallback(move |request: Request| async move {
            let (received, (record, answer)) = (read(request).await, shared);
            let mut record = record.lock().unwrap();
            record.received.push(received.clone());
            match record
                .faults
                .pop_front_if(|(method, ..)| *method == received.method)
            {
                Some((_, status, body)) => json(status, body),
                None => answer(&received),
            }
        });
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let runtime = runtime.worker_threads(1).enable_all().build().unwrap();
        runtime.spawn(async move {
            axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), app).await
        });
        Self {
            url,
            record,
            runtime: Some(runtime),
        }
    }

    pub(super) fn received(&self) -> Vec<Received> {
        self.record.lock().unwrap().received.clone()
    }

    pub(super) fn fail_next(&self, method: &str, status: u16, body: Value) {
        let fault = (method.to_owned(), status, body);
        self.record.lock().unwrap().faults.push_back(fault);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

async fn read(request: Request) -> Received {
    let (head, body) = request.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
    let kind = head
        .headers
        .get("content-type")
        .map_or("", |kind| kind.to_str().unwrap());
    let (query, json) = match kind {
        "application/x-www-form-urlencoded" => (str::from_utf8(&body).ok(), Value::Null),
        "application/json" => (head.uri.query(), serde_json::from_slice(&body).unwrap()),
        _ => (head.uri.query(), Value::Null),
    };
    let mut url = Url::parse("http://127.0.0.1").unwrap();
    url.set_query(query);
    Received {
        method: head.method.to_string(),
        path: head.uri.path().to_owned(),
        query: url.query_pairs().into_owned().collect(),
        headers: head.headers,
        json,
    }
}
