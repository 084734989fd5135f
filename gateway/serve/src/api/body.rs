//! Reads a request's body within its limits. The server has already put a deadline on it.

use axum::body::Body;
use axum::http::HeaderMap;
use axum::http::header::CONTENT_LENGTH;
use http_body_util::BodyExt;
use serde_json::Value;
use zeroize::Zeroizing;

use super::fault::Fault;
use hushgate_gateway::blocking;

/// Bedrock's own limit.
const LARGEST_BODY: usize = 25_000_000;
/// Parsing more than this takes long enough to hold up other clients.
const SMALL_BODY: usize = 64 << 10;

pub(super) async fn read_json(headers: &HeaderMap, mut body: Body) -> Result<Value, Fault> {
    let declared = headers
        .get(CONTENT_LENGTH)
        .and_then(|length| length.to_str().ok()?.parse().ok());
    let declared: usize = declared.unwrap_or_default();
    if declared > LARGEST_BODY {
        discard(body);
        return Err(Fault::TooLarge);
    }
    let mut bytes = Zeroizing::new(Vec::with_capacity(declared));
    while let Some(frame) = body.frame().await {
        let data = frame
            .map_err(|_| Fault::Stalled)?
            .into_data()
            .unwrap_or_default();
        if bytes.len() + data.len() > LARGEST_BODY {
            discard(body);
            return Err(Fault::TooLarge);
        }
        bytes.extend_from_slice(&data);
    }
    if bytes.len() <= SMALL_BODY {
        parse(&bytes)
    } else {
        blocking(|| parse(&bytes))
    }
}

/// Most clients send all of a body before they read. Closing on them would hide the refusal behind
/// a broken pipe.
pub(super) fn discard(mut body: Body) {
    tokio::spawn(async move { while let Some(Ok(_)) = body.frame().await {} });
}

fn parse(bytes: &[u8]) -> Result<Value, Fault> {
    // Windows tools write a byte order mark, and RFC 8259 lets a parser ignore it.
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    serde_json::from_slice(bytes).map_err(|error| {
        Fault::Invalid(if error.to_string().starts_with("recursion limit") {
            "the body is nested more than 128 levels deep".into()
        } else {
            format!("the body is not valid JSON in UTF-8: {error}")
        })
    })
}
