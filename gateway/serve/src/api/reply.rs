//! What every dialect's replies come down to, and the steps that restore one.

use hushgate_gateway::masking::{Restoring, StreamRestorer};
pub(super) use hushgate_gateway::model::RawCall;
use serde_json::Value;

use super::fault::{Fault, malformed};
use hushgate_gateway::model::Usage;

/// A whole reply as the model gave it, with its placeholders.
#[derive(Default)]
pub(super) struct Heard {
    pub(super) text: String,
    pub(super) calls: Vec<RawCall>,
    /// Whether the model stopped in order to make its calls, and was not cut off in one.
    pub(super) calls_are_whole: bool,
    pub(super) usage: Option<Usage>,
    /// See [`hushgate_gateway::model::Reply::verbatim`].
    pub(super) verbatim: Vec<String>,
}

/// What the gate made of a reply's calls.
pub(super) enum Ruling {
    /// They go to the client, restored, exactly as they were judged.
    Release(Vec<RawCall>),
    /// None does, and the client reads this in their place.
    Withhold(String),
}

/// Turns one upstream reply into the client's. Only what it knows to be harmless passes before
/// [`close`](Self::close), so no form of tool call can get round the gate.
pub(super) trait Restorer: Send {
    /// Takes the next bytes, and adds to `ready` what may go to the client at once.
    fn feed(
        &mut self,
        bytes: &[u8],
        restoring: Restoring,
        ready: &mut Vec<u8>,
    ) -> Result<(), Broken>;

    /// What the model said, once the upstream has ended.
    fn heard(&mut self) -> Result<Heard, Fault>;

    /// The rest of the client's reply.
    fn close(&mut self, ruling: Ruling, restoring: Restoring) -> Vec<u8>;
}

/// Why a reply ended early.
pub(super) enum Broken {
    /// The upstream sent this error event inside its stream. It goes to the client as it is.
    Upstream(Vec<u8>),
    /// The upstream refused the request. That goes to the client as it is too.
    Refused(Box<axum::response::Response>),
    Fault(Fault),
}

impl From<Fault> for Broken {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// Restores one run of a reply's words.
pub(super) enum Words {
    /// Prose passes as soon as it can't be the start of a placeholder.
    Prose(StreamRestorer),
    /// JSON waits for its end, since a quote or a line break in a value must be escaped.
    Json(String),
}

impl Default for Words {
    fn default() -> Self {
        Self::new(false)
    }
}

impl Words {
    pub(super) fn new(json: bool) -> Self {
        if json {
            Self::Json(String::new())
        } else {
            Self::Prose(StreamRestorer::new())
        }
    }

    pub(super) fn push(&mut self, piece: &str, restoring: Restoring) -> String {
        match self {
            Self::Prose(restorer) => restoring.push(restorer, piece),
            Self::Json(held) => {
                held.push_str(piece);
                String::new()
            }
        }
    }

    pub(super) fn finish(&mut self, restoring: Restoring) -> String {
        match self {
            Self::Prose(restorer) => restoring.finish(restorer),
            Self::Json(held) => {
                let held = std::mem::take(held);
                match serde_json::from_str(&held) {
                    Ok(json) => restoring.json(&json).to_string(),
                    Err(_) => Self::new(false).whole(&held, restoring),
                }
            }
        }
    }

    /// Restores all of a block at once.
    pub(super) fn whole(&mut self, text: &str, restoring: Restoring) -> String {
        self.push(text, restoring) + &self.finish(restoring)
    }
}

/// Token counts under these two keys, if both are there.
pub(super) fn usage(counts: &Value, [input, output]: [&str; 2]) -> Option<Usage> {
    Some(Usage {
        input: counts[input].as_u64()?,
        output: counts[output].as_u64()?,
    })
}

/// Cuts a stream of server-sent events into their data.
#[derive(Default)]
pub(super) struct Events {
    /// The start of a line whose end has not come.
    line: Vec<u8>,
}

impl Events {
    /// Each payload that these bytes complete. Null stands for `[DONE]`.
    pub(super) fn feed(&mut self, bytes: &[u8]) -> Vec<Result<Value, Fault>> {
        let mut payloads = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                payloads.extend(
                    match std::mem::take(&mut self.line)
                        .strip_prefix(b"data:")
                        .map(<[u8]>::trim_ascii)
                    {
                        None | Some(b"") => None,
                        Some(b"[DONE]") => Some(Ok(Value::Null)),
                        Some(json) => Some(
                            serde_json::from_slice(json)
                                .map_err(|_| malformed("an event is not JSON")),
                        ),
                    },
                );
            }
        }
        payloads
    }
}

/// A server-sent event that is named for its payload's type.
pub(super) fn event(payload: &Value) -> Vec<u8> {
    format!(
        "event: {}\ndata: {payload}\n\n",
        string(&payload["type"]).replace(['\r', '\n'], "")
    )
    .into_bytes()
}

pub(super) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
pub(super) mod tests {
    use hushgate_gateway::ClientRequest;
    use hushgate_gateway::masking::Shape;
    use hushgate_gateway::{Conversation, Gateway, Home, Limits, MaskingConfig, Opening};

    use super::*;

    pub(in crate::api) const ANA: &str = "ana@northwind.example";

    /// What the client gets before the gate releases the calls, and after. It must be the same
    /// however the upstream's bytes are cut.
    pub(in crate::api) fn fed_in_pieces<R: Restorer>(
        new: impl Fn() -> R,
        upstream: &[u8],
    ) -> [Vec<u8>; 2] {
        let (folder, mut masking) = (tempfile::tempdir().unwrap(), MaskingConfig::default());
        masking.names = false;
        let (gateway, _) =
            Gateway::open(Home::at(folder.path()), masking, Limits::default()).unwrap();
        let request = ClientRequest {
            json: &ANA.into(),
            shape: &Shape::Text,
            ocr: &std::sync::Mutex::new(super::super::Ocr::new(None)),
            stop: Default::default(),
        };
        let mut conversation = Conversation::new(&gateway).unwrap();
        let task =
            futures::executor::block_on(gateway.begin(&mut conversation, Opening::Client(request)))
                .ok()
                .unwrap();
        let restoring = task.restoring().unwrap();
        let restore = |length| {
            let (mut restorer, mut early) = (new(), Vec::new());
            for piece in upstream.chunks(length) {
                assert!(restorer.feed(piece, restoring, &mut early).is_ok());
            }
            let calls = restorer.heard().unwrap().calls;
            [early, restorer.close(Ruling::Release(calls), restoring)]
        };
        let whole = restore(upstream.len());
        assert!((1..upstream.len()).all(|length| restore(length) == whole));
        whole
    }
}
