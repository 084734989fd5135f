//! Where values were restored in recent replies, to mask them again when a client sends those back.
//!
//! It holds hashes and offsets, in memory. A reply that it does not know is masked like other text.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use ring::digest::{SHA256, digest};
use serde_json::Value;

use crate::Vault;
use crate::returning::Trace;

const MOST_REPLIES: usize = 20_000;
const MOST_VALUES: usize = 200;

type Key = Box<[u8]>;

type Traces = (HashMap<Key, Trace>, VecDeque<Key>);

/// The latest replies of a process.
#[derive(Default)]
pub struct Replies(Mutex<Traces>);

impl Replies {
    /// Notes a reply's words and its calls' arguments, as the model wrote them.
    pub fn remember<'a>(&self, vault: &Vault, text: &str, calls: impl Iterator<Item = &'a Value>) {
        let json = serde_json::from_str(text)
            .ok()
            .filter(|json: &Value| json.is_object() || json.is_array());
        let words = [Some(Value::from(text)), json].into_iter().flatten();
        let calls = calls.map(|arguments| vault.trace(arguments, false));
        for (restored, trace) in words.map(|words| vault.trace(&words, true)).chain(calls) {
            let (key, mut kept) = (key(&restored), self.traces());
            let (traces, order) = &mut *kept;
            // Two replies can restore alike. The one with more values in it hides more.
            if trace.count() > MOST_VALUES {
                traces.remove(&key);
            } else if traces
                .get(&key)
                .is_none_or(|known| known.count() < trace.count())
            {
                traces.insert(key.clone(), trace);
                order.push_back(key);
            }
            if order.len() > MOST_REPLIES {
                order.pop_front().map(|oldest| traces.remove(&oldest));
            }
        }
    }

    /// Notes strings that a provider wants back as it gave them, such as signed thinking.
    pub fn remember_verbatim(&self, texts: &[String]) {
        let (traces, order) = &mut *self.traces();
        for key in texts.iter().map(|text| verbatim_key(text)) {
            traces.insert(key.clone(), Trace::default());
            order.push_back(key);
            if order.len() > MOST_REPLIES {
                order.pop_front().map(|oldest| traces.remove(&oldest));
            }
        }
    }

    pub(super) fn gave_verbatim(&self, text: &str) -> bool {
        self.traces().0.contains_key(&verbatim_key(text))
    }

    fn traces(&self) -> MutexGuard<'_, Traces> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn trace_of(&self, restored: &Value) -> Option<Trace> {
        self.traces().0.get(&key(restored)).cloned()
    }
}

fn key(restored: &Value) -> Key {
    digest(&SHA256, restored.to_string().as_bytes())
        .as_ref()
        .into()
}

/// No JSON starts as this does, so no reply's words have the same key.
fn verbatim_key(text: &str) -> Key {
    digest(&SHA256, format!("\0{text}").as_bytes())
        .as_ref()
        .into()
}
