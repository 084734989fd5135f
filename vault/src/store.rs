//! The values of one conversation, and their placeholders.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use zeroize::Zeroizing;

use crate::known::{Hashed, Known};
use crate::text::{Source, Text, letters};
use crate::{Kind, Origin, Plain};

pub(crate) struct Entry {
    /// With its brackets.
    pub(crate) placeholder: String,
    pub(crate) kind: Kind,
    pub(crate) value: Plain,
    pub(crate) origins: Vec<Origin>,
    /// What every spelling of the value has in common.
    identity: Plain,
}

#[derive(Default)]
pub(crate) struct Store {
    entries: Vec<Entry>,
    /// Each kind's entries, in the order of their numbers.
    numbered: HashMap<String, Vec<usize>>,
    hasher: RandomState,
    /// Entries by the hash of their outline, which misreadings of a value share.
    alike: Hashed<Vec<usize>>,
    exact: Hashed<usize>,
    pub(crate) known: Known<usize>,
}

impl Store {
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn get(&self, kind: &str, number: usize) -> Option<&Entry> {
        let index = self.numbered.get(kind)?.get(number.checked_sub(1)?)?;
        self.entries.get(*index)
    }

    /// The index of the entry for `value`, which is made if the value is new.
    pub(crate) fn intern(
        &mut self,
        kind: &Kind,
        value: &str,
        origins: &[Origin],
        source: Source,
    ) -> usize {
        let identity = identity(kind, value);
        let key = self.hasher.hash_one((kind, identity.expose()));
        let outline = self
            .hasher
            .hash_one((kind, outline(identity.expose()).as_str()));
        let exact = self
            .exact
            .get(&key)
            .filter(|index| self.entries[**index].identity == identity);
        let misread = match self.alike.get(&outline).map(Vec::as_slice) {
            Some([only]) if source == Source::Ocr => Some(only),
            _ => None,
        };
        let index = exact.or(misread).copied().unwrap_or_else(|| {
            let index = self.entries.len();
            let numbers = self.numbered.entry(kind.to_string()).or_default();
            numbers.push(index);
            self.entries.push(Entry {
                placeholder: format!("[{kind}_{}]", numbers.len()),
                kind: kind.clone(),
                value: value.into(),
                origins: Vec::new(),
                identity,
            });
            self.exact.insert(key, index);
            self.alike.entry(outline).or_default().push(index);
            self.known.learn(value, kind, index);
            index
        });
        let seen = &mut self.entries[index].origins;
        for origin in origins {
            if !seen.contains(origin) {
                seen.push(origin.clone());
            }
        }
        index
    }
}

fn identity(kind: &Kind, value: &str) -> Plain {
    let words = |separator| {
        let text = Text::new(value, Source::Exact);
        let words = (0..text.len()).filter(|index| text.at(*index).is_alphanumeric());
        Zeroizing::new(
            words
                .map(|index| text.word(index))
                .collect::<Vec<_>>()
                .join(separator),
        )
    };
    match kind {
        Kind::Phone | Kind::Card | Kind::Iban | Kind::Ssn | Kind::Id | Kind::Number => {
            words("").to_lowercase()
        }
        Kind::Person | Kind::Address | Kind::Dob => letters(&words(" ")).collect(),
        Kind::Email | Kind::Ip | Kind::Private => value.to_lowercase(),
        Kind::Secret | Kind::Literal | Kind::Custom(_) => value.to_owned(),
    }
    .into()
}

/// `identity` with the characters that OCR confuses made the same.
fn outline(identity: &str) -> Zeroizing<String> {
    let merged = Zeroizing::new(identity.replace("rn", "m"));
    let characters = merged.chars().filter(|character| *character != ' ');
    Zeroizing::new(
        characters
            .map(|character| match character {
                'l' | 'I' | '1' | '|' => 'i',
                '0' | 'O' => 'o',
                other => other,
            })
            .collect(),
    )
}
