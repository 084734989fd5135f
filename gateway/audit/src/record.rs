//! A record as the chain holds it, and how an entry becomes one.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::sealed::{Commitments, Opened, Part};
use crate::{Answer, Channel, Decision, Entry, Error, Event, Keys, Result};

/// The `prev` of the first record.
pub(crate) const NO_HASH: &str = "0000000000000000000000000000000000000000000000000000000000000000";

/// The user and the machine, from the system and from no variable.
static WHO: std::sync::LazyLock<(Option<String>, Option<String>)> =
    std::sync::LazyLock::new(|| {
        (
            whoami::fallible::username()
                .ok()
                .or_else(|| Some(format!("uid {}", rustix::process::geteuid().as_raw()))),
            whoami::fallible::hostname().ok(),
        )
    });

/// One committed record. The fields that it shares with [`Entry`] are described there.
///
/// Its JSON form up to `prev` is stored as written, and its hash is the SHA-256 of those bytes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are documented once, on Entry")]
pub struct Record {
    /// Its place in the chain, from 1, with no gaps.
    pub seq: u64,
    /// When it was committed, to the millisecond.
    pub time: DateTime<Utc>,
    pub task: String,
    pub event: Event,
    /// The login name of the user that Hushgate ran as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// The machine's host name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens_in: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens_out: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub millis: Option<u64>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub masked: BTreeMap<String, u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Answer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<Channel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    /// What a `forget` or `prune` record removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub erased: Option<Erasure>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) app_tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Commitments::is_empty")]
    pub(crate) sealed: Commitments<String>,
    /// The hash of the record before.
    pub prev: String,

    /// This record's own hash.
    #[serde(skip_deserializing, skip_serializing_if = "String::is_empty")]
    pub hash: String,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub app: Option<String>,
    #[serde(skip_deserializing, skip_serializing_if = "BTreeMap::is_empty")]
    pub text: BTreeMap<String, String>,
}

impl Record {
    /// A piece of its masked free text.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.text.get(key).map(String::as_str)
    }

    /// Whether it had free text that has since been erased.
    pub fn is_forgotten(&self) -> bool {
        self.sealed.text.is_some() && self.text.is_empty() && self.app.is_none()
    }

    /// Whether a screenshot was recorded with it. That may have been erased since.
    pub fn had_screenshot(&self) -> bool {
        self.sealed.screenshot.is_some()
    }

    /// Whether this is an intent that no outcome follows in its task's `timeline`: the action is
    /// still running, or the process died and it may or may not have happened.
    pub fn outcome_is_unknown(&self, timeline: &[Record]) -> bool {
        let next = timeline.iter().find(|later| {
            later.seq > self.seq && matches!(later.event, Event::Intent | Event::Outcome)
        });
        self.event == Event::Intent && next.is_none_or(|next| next.event == Event::Intent)
    }

    pub(crate) fn open(&self, keys: &Keys, part: Part, sealed: &[u8]) -> Result<Opened> {
        part.open(keys, self.seq, self.sealed.of(part), sealed, None)
    }

    pub(crate) fn take_text(&mut self, json: &[u8]) -> Result<()> {
        self.text = serde_json::from_slice(json)?;
        self.app = self.text.remove("app");
        Ok(())
    }
}

/// What a `forget` or `prune` record removed. Each number is the last record affected, or zero.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Erasure {
    /// Whole records.
    pub records: u64,
    /// Free text.
    pub text: u64,
    /// Screenshots and the placeholders' values.
    pub screenshots: u64,
    /// The one task affected, if it was not all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
}

impl Erasure {
    pub(crate) fn through(&self, part: Part) -> u64 {
        self.records.max(match part {
            Part::Text | Part::Tags => self.text,
            Part::Values | Part::Screenshot => self.screenshots,
        })
    }
}

/// The fields that filters select by. A million records share a few hundred combinations, so each
/// is stored once, and one index on it answers any mix of filters.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Facet {
    pub(crate) event: Event,
    pub(crate) decision: Option<Decision>,
    pub(crate) effects: Vec<String>,
    pub(crate) rules: Vec<String>,
    pub(crate) app_tags: Vec<String>,
}

impl From<Record> for Facet {
    fn from(record: Record) -> Self {
        Self {
            event: record.event,
            decision: record.decision,
            effects: record.effects,
            rules: record.rules,
            app_tags: record.app_tags,
        }
    }
}

/// An entry that is sealed and waits only for its place in the chain. Sealing is the caller's
/// work, so it does not hold up other writers.
pub(crate) struct Draft {
    pub(crate) record: Record,
    pub(crate) parts: Vec<(Part, Vec<u8>)>,
    /// Its text, if that goes into pieces.
    pub(crate) long_text: Option<Vec<u8>>,
}

impl Draft {
    pub(crate) fn new(entry: Entry, keys: &Keys) -> Result<Self> {
        if !is_label(&entry.task) {
            return Err(Error::Invalid(format!(
                "{:?} can't be a task's id: use letters, digits and _.:/-",
                entry.task
            )));
        }
        let mut text = entry.text;
        let mut label = |name: &str, value: Option<String>| match value {
            Some(value) if !is_label(&value) => {
                text.insert(format!("{name}_name"), value);
                Some("other".to_owned())
            }
            label => label,
        };
        let mut record = Record {
            seq: 0,
            time: DateTime::UNIX_EPOCH,
            task: entry.task,
            event: entry.event,
            user: WHO.0.clone(),
            device: WHO.1.clone(),
            route: label("route", entry.route),
            model: label("model", entry.model),
            tokens_in: entry.tokens_in,
            tokens_out: entry.tokens_out,
            cost: entry.cost.filter(|cost| cost.is_finite()),
            millis: entry.millis,
            masked: entry.masked,
            action: label("action", entry.action),
            effects: entry.effects,
            rules: entry.rules,
            rules_hash: entry.rules_hash,
            decision: entry.decision,
            answer: entry.answer,
            channel: entry.channel,
            outcome: label("outcome", entry.outcome),
            erased: None,
            app_tags: Vec::new(),
            sealed: Commitments::default(),
            prev: String::new(),
            hash: String::new(),
            app: None,
            text: BTreeMap::new(),
        };
        if let Some(app) = entry.app {
            record.app_tags = keys.tags(&app);
            text.insert("app".to_owned(), app);
        }

        let (mut parts, mut long_text) = (Vec::new(), None);
        let mut seal = |part: Part, content: &[u8]| -> Result<Option<String>> {
            let (commitment, sealed) = part.seal(keys, content)?;
            parts.push((part, sealed));
            Ok(Some(commitment))
        };
        if !text.is_empty() {
            let json = serde_json::to_vec(&text)?;
            record.sealed.text = seal(Part::Text, &json)?;
            long_text = Part::Text.is_pieced(&json).then_some(json);
        }
        if !entry.tagged.is_empty() {
            let tags: Vec<_> = entry
                .tagged
                .iter()
                .flat_map(|(kind, value)| crate::spelling::stored(keys, kind, value))
                .collect();
            record.sealed.tags = seal(Part::Tags, &serde_json::to_vec(&tags)?)?;
        }
        if !entry.values.is_empty() {
            let values: BTreeMap<&str, &str> = (entry.values.iter())
                .map(|(placeholder, value)| (placeholder.as_str(), value.as_str()))
                .collect();
            let json = Zeroizing::new(serde_json::to_vec(&values)?);
            record.sealed.values = seal(Part::Values, &json)?;
        }
        if let Some(screenshot) = entry.screenshot.filter(|image| !image.is_empty()) {
            record.sealed.screenshot = seal(Part::Screenshot, &screenshot)?;
        }
        Ok(Self {
            record,
            parts,
            long_text,
        })
    }
}

fn is_label(text: &str) -> bool {
    (1..=160).contains(&text.len())
        && (text.bytes()).all(|byte| byte.is_ascii_alphanumeric() || b"_.:/-".contains(&byte))
}
