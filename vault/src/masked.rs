//! Content that may be sent to a model.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;

use serde_json::Value;

use crate::stamp::Stamp;
use crate::text::slice;
use crate::{Kind, placeholder};

/// Text that has been through the vault, or is a constant of the program.
///
/// ```
/// let text = hushgate_vault::Masked::constant("Done.");
/// ```
///
/// Text made at run time has no other way in:
///
/// ```compile_fail
/// let text = hushgate_vault::Masked::constant(&String::from("ana@example.com"));
/// ```
///
/// ```compile_fail
/// let text = hushgate_vault::Masked { text: "ana@example.com".into(), ..Default::default() };
/// ```
///
/// ```compile_fail
/// let text = hushgate_vault::Masked::from(String::from("ana@example.com"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(transparent)]
pub struct Masked {
    pub(crate) text: String,
    #[serde(skip)]
    pub(crate) stamp: Stamp,
}

impl Stamp {
    pub(crate) fn on(self, text: impl Into<String>) -> Masked {
        Masked {
            text: text.into(),
            stamp: self,
        }
    }

    /// `text` with each of the spans that a scan gave for it swapped for its placeholder.
    pub(crate) fn swapping(self, text: &str, spans: &[Span]) -> Masked {
        let added: usize = spans.iter().map(|it| it.placeholder.len()).sum();
        let mut masked = String::with_capacity(text.len() + added);
        let mut done = 0;
        for span in spans {
            masked.push_str(slice(text, done..span.range.start));
            masked.push_str(&span.placeholder);
            done = span.range.end;
        }
        masked.push_str(slice(text, done..text.len()));
        self.on(masked)
    }
}

/// A masked part of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// Where it is, in bytes.
    pub range: Range<usize>,
    /// What it is.
    pub kind: Kind,
    /// What stands for it, such as `[EMAIL_1]`.
    pub placeholder: String,
}

impl Masked {
    /// Words that are part of the program.
    pub fn constant(text: &'static str) -> Self {
        Stamp::default().on(text)
    }

    /// A number that the program made, such as a mark or a count.
    pub fn number(number: i64) -> Self {
        Stamp::default().on(number.to_string())
    }

    /// Appends masked text.
    pub fn push(&mut self, other: &Self) {
        self.text.push_str(&other.text);
        self.stamp = self.stamp.and(other.stamp);
    }

    /// Appends words that are part of the program.
    pub fn push_constant(&mut self, text: &'static str) {
        self.text.push_str(text);
    }

    /// The text, with its placeholders.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether any of it was written by someone other than the user and the program.
    pub fn is_outside(&self) -> bool {
        self.stamp.is_outside
    }

    /// Whether there is no text.
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Each line, by any of the marks that a reader might take for a line's end.
    pub fn lines(&self) -> Vec<Self> {
        let ends = [
            '\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}',
        ];
        self.text
            .split_terminator(ends)
            .map(|line| self.stamp.on(line))
            .collect()
    }

    /// The first `max_chars` characters, or fewer where that would cut a placeholder.
    #[must_use]
    pub fn shortened(&self, max_chars: usize) -> Self {
        let limit = self
            .text
            .char_indices()
            .nth(max_chars)
            .map_or(self.text.len(), |(at, _)| at);
        let cut = placeholder::find(&self.text, |_| true)
            .find(|found| found.range.end > limit)
            .map_or(limit, |found| found.range.start.min(limit));
        self.stamp.on(slice(&self.text, 0..cut))
    }

    /// How many different placeholders of each kind the text holds.
    pub fn counts(&self) -> BTreeMap<String, u32> {
        let distinct: BTreeSet<_> = placeholder::find(&self.text, |_| true)
            .filter(|found| found.bracketed)
            .map(|found| (found.kind, found.number))
            .collect();
        let mut counts = BTreeMap::new();
        for (kind, _) in distinct {
            *counts.entry(kind).or_default() += 1;
        }
        counts
    }
}

impl fmt::Display for Masked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

/// JSON whose keys, strings and numbers have been through the vault.
///
/// ```
/// let json = hushgate_vault::MaskedJson::constant(|| serde_json::json!({"type": "object"}));
/// ```
///
/// ```compile_fail,E0308
/// let to = String::from("ana@example.com");
/// let json = hushgate_vault::MaskedJson::constant(|| serde_json::json!({"to": to}));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(transparent)]
pub struct MaskedJson {
    pub(crate) json: Value,
    #[serde(skip)]
    pub(crate) stamp: Stamp,
}

impl MaskedJson {
    /// JSON that is part of the program, such as a tool's schema.
    pub fn constant(json: fn() -> Value) -> Self {
        Self {
            json: json(),
            stamp: Stamp::default(),
        }
    }

    /// The JSON, with its placeholders.
    pub fn as_value(&self) -> &Value {
        &self.json
    }

    /// The JSON as compact text.
    pub fn to_text(&self) -> Masked {
        self.stamp.on(self.json.to_string())
    }

    /// The string at a JSON pointer such as `/summary`. Empty if there is none.
    pub fn text_at(&self, pointer: &str) -> Masked {
        let text = self.json.pointer(pointer).and_then(Value::as_str);
        self.stamp.on(text.unwrap_or_default())
    }
}
