//! `hushgate serve`, as other programs use it: the real binary in front of the strict double.

#![expect(clippy::unwrap_used, reason = "test support fails a test by panicking")]

mod agent;
mod clients;
mod dialects;
mod gate;
mod limits;
mod masking;
mod returning;
mod structured;

use hushgate_tests::bedrock::Double;
use hushgate_tests::product::Product;
use hushgate_tests::served::Served;
use serde_json::{Value, json};

const MODEL: &str = "us.amazon.nova-2-lite-v1:0";
const CONVERSE: &str = "/model/us.amazon.nova-2-lite-v1%3A0/converse";
const CONVERSE_STREAM: &str = "/model/us.amazon.nova-2-lite-v1%3A0/converse-stream";
const CHAT: &str = "/v1/chat/completions";
const RESPONSES: &str = "/v1/responses";
const MESSAGES: &str = "/v1/messages";

const ANA: &str = "ana.ruiz@northwind.example";
const BEN: &str = "ben.okafor@contoso.example";
const CARD: &str = "4111 1111 1111 1111";

/// An installation whose providers are all this double.
fn product(double: &Double) -> Product {
    Product::new()
        .envs(double.env())
        .envs(double.anthropic_env())
        .config(&double.openai_config())
        .patterns_only()
}

/// The surroundings of a client, as docs/api.md sets them up.
fn client_of(served: &Served) -> Product {
    let (url, token) = (&served.url, &served.token);
    Product::new()
        .envs(["AWS_REGION", "AWS_DEFAULT_REGION"].map(|name| (name, "us-east-1")))
        .envs(
            [
                "AWS_ENDPOINT_URL",
                "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
                "AWS_BEDROCK_RUNTIME_ENDPOINT",
                "ANTHROPIC_BASE_URL",
            ]
            .map(|name| (name, url)),
        )
        .envs(
            ["AWS_ACCESS_KEY_ID", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"].map(|name| (name, token)),
        )
        // A client that ignores those, or calls its maker, gets no further than the gateway.
        .env("HTTPS_PROXY", url)
        .env("AWS_SECRET_ACCESS_KEY", "unused")
        .env("OPENAI_BASE_URL", format!("{url}/v1"))
}

fn converse(text: &str) -> Value {
    json!({ "messages": [{ "role": "user", "content": [{ "text": text }] }] })
}

fn chat(text: &str) -> Value {
    json!({ "model": "any-model", "messages": [{ "role": "user", "content": text }] })
}

/// The same words on every route: each dialect, whole and streamed.
fn on_every_route(text: &str) -> [(&'static str, Value); 8] {
    let with = |mut request: Value, key: &str, value: Value| {
        request[key] = value;
        request
    };
    let streamed = |request| with(request, "stream", true.into());
    let (response, message) = (
        json!({ "model": "any-model", "input": text }),
        with(chat(text), "max_tokens", 99.into()),
    );
    [
        (CONVERSE, converse(text)),
        (CONVERSE_STREAM, converse(text)),
        (CHAT, chat(text)),
        (CHAT, streamed(chat(text))),
        (RESPONSES, response.clone()),
        (RESPONSES, streamed(response)),
        (MESSAGES, message.clone()),
        (MESSAGES, streamed(message)),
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
