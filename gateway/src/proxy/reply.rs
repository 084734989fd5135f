//! What both dialects' replies come down to, and the steps that restore one.

use hushgate_vault::{StreamRestorer, Vault};
use serde_json::Value;

use super::fault::Fault;
use crate::model::Usage;

/// A whole reply as the model gave it, with its placeholders.
#[derive(Default)]
pub(super) struct Heard {
    pub(super) text: String,
    pub(super) calls: Vec<ToolCall>,
    /// Whether the model stopped in order to make its calls, and was not cut off in one.
    pub(super) calls_are_whole: bool,
    pub(super) usage: Option<Usage>,
}

pub(super) struct ToolCall {
    pub(super) id: String,
    pub(super) name: String,
    /// Null if the model's JSON was broken.
    pub(super) arguments: Value,
}

/// What the gate made of a reply's calls.
pub(super) enum Ruling {
    /// They go to the client, restored, exactly as they were judged.
    Release(Vec<ToolCall>),
    /// None does, and the client reads this in their place.
    Withhold(String),
}

/// Turns one upstream reply into the client's. Only what it knows to be harmless passes before
/// [`close`](Self::close), so no form of tool call can get round the gate.
pub(super) trait Restorer: Send {
    /// Takes the next bytes, and adds to `ready` what may go to the client at once.
    fn feed(&mut self, bytes: &[u8], vault: &Vault, ready: &mut Vec<u8>) -> Result<(), Broken>;

    /// What the model said, once the upstream has ended.
    fn heard(&mut self) -> Result<Heard, Fault>;

    /// The rest of the client's reply.
    fn close(&mut self, ruling: Ruling, vault: &Vault) -> Vec<u8>;
}

/// Why a reply ended early.
pub(super) enum Broken {
    /// The upstream sent this error event inside its stream. It goes to the client as it is.
    Upstream(Vec<u8>),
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

impl Words {
    pub(super) fn new(json: bool) -> Self {
        if json {
            Self::Json(String::new())
        } else {
            Self::Prose(StreamRestorer::new())
        }
    }

    pub(super) fn push(&mut self, piece: &str, vault: &Vault) -> String {
        match self {
            Self::Prose(restorer) => restorer.push(vault, piece).expose().to_owned(),
            Self::Json(held) => {
                held.push_str(piece);
                String::new()
            }
        }
    }

    pub(super) fn finish(&mut self, vault: &Vault) -> String {
        match self {
            Self::Prose(restorer) => restorer.finish(vault).expose().to_owned(),
            Self::Json(held) => restore_words(&std::mem::take(held), true, vault),
        }
    }
}

/// Restores whole words, inside their strings if the client asked for JSON and they are JSON.
pub(super) fn restore_words(text: &str, json: bool, vault: &Vault) -> String {
    let restored = json.then(|| vault.restore_json(&serde_json::from_str(text).ok()?).ok());
    match restored.flatten() {
        Some((json, _)) => json.to_string(),
        None => vault.restore_reply(text).expose().to_owned(),
    }
}

/// Token counts under these two keys, if both are there.
pub(super) fn usage(counts: &Value, [input, output]: [&str; 2]) -> Option<Usage> {
    Some(Usage {
        input: counts[input].as_u64()?,
        output: counts[output].as_u64()?,
    })
}

pub(super) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
pub(super) mod tests {
    use std::sync::Arc;

    use hushgate_vault::{Detector, Origin, Settings};

    use super::*;

    pub(in crate::proxy) const ANA: &str = "ana@northwind.example";

    /// What the client gets before the gate releases the calls, and after. It must be the same
    /// however the upstream's bytes are cut.
    pub(in crate::proxy) fn fed_in_pieces<R: Restorer>(
        new: impl Fn() -> R,
        upstream: &[u8],
    ) -> [Vec<u8>; 2] {
        let mut vault = Vault::new(Arc::new(Detector::new(Settings::default()).unwrap()));
        vault.mask(ANA, &Origin::User).unwrap();
        let restore = |length| {
            let (mut restorer, mut early) = (new(), Vec::new());
            for piece in upstream.chunks(length) {
                assert!(restorer.feed(piece, &vault, &mut early).is_ok());
            }
            let calls = restorer.heard().unwrap().calls;
            [early, restorer.close(Ruling::Release(calls), &vault)]
        };
        let whole = restore(upstream.len());
        assert!((1..upstream.len()).all(|length| restore(length) == whole));
        whole
    }
}
