//! Content that may be sent to a model.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::Value;

use crate::placeholder;
use crate::text::slice;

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
/// let text = hushgate_vault::Masked(String::from("ana@example.com"));
/// ```
///
/// ```compile_fail
/// let text = hushgate_vault::Masked::from(String::from("ana@example.com"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Masked(pub(crate) String);

impl Masked {
    /// Words that are part of the program.
    pub fn constant(text: &'static str) -> Self {
        Self(text.to_owned())
    }

    /// A number that the program made, such as a mark or a count.
    pub fn number(number: i64) -> Self {
        Self(number.to_string())
    }

    /// Appends masked text.
    pub fn push(&mut self, other: &Self) {
        self.0.push_str(&other.0);
    }

    /// Appends words that are part of the program.
    pub fn push_constant(&mut self, text: &'static str) {
        self.0.push_str(text);
    }

    /// The text, with its placeholders.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether there is no text.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each line, by any of the marks that a reader might take for a line's end.
    pub fn lines(&self) -> Vec<Self> {
        let ends = [
            '\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}',
        ];
        self.0
            .split_terminator(ends)
            .map(|line| Self(line.to_owned()))
            .collect()
    }

    /// The first `max_chars` characters, or fewer where that would cut a placeholder.
    #[must_use]
    pub fn shortened(&self, max_chars: usize) -> Self {
        let limit = self
            .0
            .char_indices()
            .nth(max_chars)
            .map_or(self.0.len(), |(at, _)| at);
        let cut = placeholder::find(&self.0, |_| true)
            .find(|found| found.range.end > limit)
            .map_or(limit, |found| found.range.start.min(limit));
        Self(slice(&self.0, 0..cut).to_owned())
    }

    /// How many different placeholders of each kind the text holds.
    pub fn counts(&self) -> BTreeMap<String, u32> {
        let distinct: BTreeSet<_> = placeholder::find(&self.0, |_| true)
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
        f.pad(&self.0)
    }
}

/// JSON whose keys, strings and numbers have been through the vault.
///
/// ```
/// let json = hushgate_vault::MaskedJson::empty_object();
/// ```
///
/// ```compile_fail
/// let json = hushgate_vault::MaskedJson(serde_json::json!({"to": "ana@example.com"}));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct MaskedJson(pub(crate) Value);

impl MaskedJson {
    /// `{}`.
    pub fn empty_object() -> Self {
        Self(Value::Object(serde_json::Map::new()))
    }

    /// The JSON, with its placeholders.
    pub fn as_value(&self) -> &Value {
        &self.0
    }

    /// The JSON as compact text.
    pub fn to_text(&self) -> Masked {
        Masked(self.0.to_string())
    }
}
