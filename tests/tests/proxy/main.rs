//! `hushgate serve`, as other programs use it: the real binary in front of the strict double.

#![expect(clippy::unwrap_used, reason = "test support fails a test by panicking")]

mod clients;
mod gate;
mod limits;
mod masking;
mod returning;

use hushgate_tests::bedrock::Double;
use hushgate_tests::product::Product;
use serde_json::{Value, json};

const MODEL: &str = "us.amazon.nova-2-lite-v1:0";
const CONVERSE: &str = "/model/us.amazon.nova-2-lite-v1%3A0/converse";
const CONVERSE_STREAM: &str = "/model/us.amazon.nova-2-lite-v1%3A0/converse-stream";
const CHAT: &str = "/v1/chat/completions";

const ANA: &str = "ana.ruiz@northwind.example";
const BEN: &str = "ben.okafor@contoso.example";
const CARD: &str = "4111 1111 1111 1111";

/// An installation whose two providers are both this double.
fn product(double: &Double) -> Product {
    Product::new()
        .envs(double.env())
        .config(&double.openai_config())
        .patterns_only()
}

fn converse(text: &str) -> Value {
    json!({ "messages": [{ "role": "user", "content": [{ "text": text }] }] })
}

fn chat(text: &str) -> Value {
    json!({ "model": "any-model", "messages": [{ "role": "user", "content": text }] })
}

/// The same words on every route: each dialect, whole and streamed.
fn on_every_route(text: &str) -> [(&'static str, Value); 4] {
    let mut streamed = chat(text);
    streamed["stream"] = true.into();
    [
        (CONVERSE, converse(text)),
        (CONVERSE_STREAM, converse(text)),
        (CHAT, chat(text)),
        (CHAT, streamed),
    ]
}

/// One field of each record of an event, oldest first.
fn logged(product: &Product, event: &str, field: &str) -> Vec<Value> {
    let records = product
        .records()
        .into_iter()
        .filter(|record| record["event"] == event);
    records.map(|record| record[field].clone()).collect()
}
