//! The values of one conversation, and their placeholders.

use std::ops::Range;
use std::sync::OnceLock;

use smallvec::SmallVec;

use crate::hash::{Hashed, exact_hash, fold};
use crate::known::{Known, Value};
use crate::text::{Source, Text, before, mix, word_hash};
use crate::{Kind, Origin, Plain};

pub(crate) struct Entry {
    /// With its brackets.
    pub(crate) placeholder: String,
    pub(crate) kind: Kind,
    pub(crate) value: Plain,
    pub(crate) origins: SmallVec<[Origin; 1]>,
    /// What every spelling of the value has in common.
    identity: Plain,
}

impl Entry {
    fn is(&self, kind: &Kind, identity: &Plain) -> bool {
        self.kind == *kind && self.identity == *identity
    }

    fn teach(&self, known: &mut Known<usize>, value: &Text, index: usize) {
        // Masking "14" wherever it shows would tell a model what the count was.
        if self.kind != Kind::Output {
            known.learn_tokens(value, 0..value.len(), &self.kind, index);
        }
    }
}

#[derive(Default)]
pub(crate) struct Store {
    entries: Vec<Entry>,
    /// Each kind's entries, in the order of their numbers.
    numbered: Vec<(Kind, SmallVec<[usize; 2]>)>,
    /// By the hash of an outline, which misreadings of a value share: its entry, if it has only one.
    alike: Hashed<Option<usize>>,
    /// The entries that it has yet to take in. Only what OCR has read is looked up there.
    unoutlined: SmallVec<[usize; 2]>,
    exact: Hashed<usize>,
    /// Made when a second text is searched for the values. `hushgate mask` never has one.
    known: OnceLock<Known<usize>>,
}

impl Store {
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn get(&self, kind: &str, number: usize) -> Option<&Entry> {
        let (_, indices) = self.numbered.iter().find(|(it, _)| it.as_str() == kind)?;
        self.entries.get(*indices.get(number.checked_sub(1)?)?)
    }

    /// Where its values show in `text`, as ranges of tokens.
    pub(crate) fn find(&self, text: &Text) -> Vec<(Range<usize>, &Value<usize>)> {
        match self.entries.is_empty() {
            true => Vec::new(),
            false => self.known().find(text),
        }
    }

    /// Takes in another way to write an entry's value.
    pub(crate) fn add_spelling(&mut self, index: usize, written: &str) {
        self.known();
        if let Some(known) = self.known.get_mut() {
            known.learn(written, &self.entries[index].kind, index);
        }
    }

    fn known(&self) -> &Known<usize> {
        self.known.get_or_init(|| {
            let mut known = Known::default();
            for (index, entry) in self.entries.iter().enumerate() {
                let value = Text::new(entry.value.expose(), Source::Exact);
                entry.teach(&mut known, &value, index);
            }
            known
        })
    }

    /// The index of a new entry, even if the value has one.
    pub(crate) fn add(&mut self, kind: &Kind, value: &str, origins: &[Origin]) -> usize {
        let text = Text::new(value, Source::Exact);
        self.push(kind, &text, identity(kind, &text), origins)
    }

    fn push(&mut self, kind: &Kind, text: &Text, identity: Plain, origins: &[Origin]) -> usize {
        let index = self.entries.len();
        let place = self
            .numbered
            .iter()
            .position(|(it, _)| it.as_str() == kind.as_str());
        let place = place.unwrap_or_else(|| {
            self.numbered.push((kind.clone(), SmallVec::new()));
            self.numbered.len() - 1
        });
        let numbers = &mut self.numbered[place].1;
        numbers.push(index);
        self.entries.push(Entry {
            placeholder: ["[", kind.as_str(), "_", &numbers.len().to_string(), "]"].concat(),
            kind: kind.clone(),
            value: text.original().into(),
            origins: origins.iter().cloned().collect(),
            identity,
        });
        if let Some(known) = self.known.get_mut() {
            self.entries[index].teach(known, text, index);
        }
        index
    }

    /// The index of the entry for `value`, which is made if the value is new.
    pub(crate) fn intern(
        &mut self,
        kind: &Kind,
        value: &str,
        origins: &[Origin],
        source: Source,
    ) -> usize {
        let text = Text::new(value, Source::Exact);
        let identity = identity(kind, &text);
        let key = mix(exact_hash(kind.as_str()), exact_hash(identity.expose()));
        let exact = (self.exact.get(&key).copied())
            .filter(|index| self.entries[*index].is(kind, &identity));
        let known =
            exact.or_else(|| (source == Source::Ocr).then(|| self.misread(kind, &identity))?);
        let index = known.unwrap_or_else(|| {
            let index = self.push(kind, &text, identity, &[]);
            self.exact.insert(key, index);
            self.unoutlined.push(index);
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

    /// The one entry that OCR may have read so.
    fn misread(&mut self, kind: &Kind, identity: &Plain) -> Option<usize> {
        for index in self.unoutlined.drain(..) {
            let entry = &self.entries[index];
            let alike = self
                .alike
                .entry(outline(&entry.kind, entry.identity.expose()));
            alike.and_modify(|only| *only = None).or_insert(Some(index));
        }
        *self.alike.get(&outline(kind, identity.expose()))?
    }
}

fn identity(kind: &Kind, value: &Text) -> Plain {
    let whole = value.as_str();
    let mut identity = String::with_capacity(whole.len() + value.len());
    let words = (0..value.len()).filter(|index| value.at(*index).is_alphanumeric());
    match kind {
        Kind::Secret | Kind::Literal | Kind::Custom(_) => identity.push_str(value.original()),
        Kind::Email | Kind::Ip | Kind::Private => {
            identity.extend(whole.chars().flat_map(char::to_lowercase))
        }
        _ => {
            for (index, word) in words.map(|index| (index, value.word(index))) {
                if matches!(kind, Kind::Person | Kind::Address | Kind::Dob) {
                    identity.push_str(separator(kind, value, before(index, 1)));
                }
                fold(word, |letter| identity.push(letter));
            }
        }
    }
    identity.into()
}

/// A space, or the mark at `link`: in a file's name or a URL, a value must come back with the marks that it had there.
fn separator<'a>(kind: &Kind, value: &'a Text, link: usize) -> &'a str {
    let is_joined = match kind {
        Kind::Person => value.joins(link, "_+-.") && value.at(before(link, 1)).len() > 1,
        _ => value.joins(link, "_+"),
    };
    match is_joined || value.is_mark(link, "\\") {
        true => value.word(link),
        false => " ",
    }
}

/// A hash of `identity` that is blind to the differences that OCR misses.
fn outline(kind: &Kind, identity: &str) -> u64 {
    let mut rest = identity.bytes().peekable();
    let read = std::iter::from_fn(|| match rest.next()? {
        b'r' if rest.next_if_eq(&b'n').is_some() => Some(b'm'),
        other => Some(other),
    });
    let bytes = read.filter(|byte| *byte != b' ').map(|byte| match byte {
        b'l' | b'I' | b'1' | b'|' => b'i',
        b'0' | b'O' => b'o',
        other => other,
    });
    bytes.map(u64::from).fold(word_hash(kind.as_str()), mix)
}
