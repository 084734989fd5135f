//! The erasable parts of a record. Each is stored encrypted with a random salt, and the chain holds
//! the hash of salt and content. Erasing takes the salt too, so the hash can't confirm a guess.

use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::hash::{has_hash, hash};
use crate::keys::random;
use crate::{Error, Keys, Result, pieces};

const SALT_LEN: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Text,
    Values,
    Screenshot,
    Tags,
}

impl Part {
    pub(crate) const ALL: [Self; 4] = [Self::Text, Self::Values, Self::Screenshot, Self::Tags];

    /// Its table, which is also the purpose that it is sealed for.
    pub(crate) fn table(self) -> &'static str {
        match self {
            Self::Text => "sealed_text",
            Self::Values => "sealed_values",
            Self::Screenshot => "sealed_screenshot",
            Self::Tags => "sealed_tags",
        }
    }

    pub(crate) fn name(self) -> &'static str {
        self.table().trim_start_matches("sealed_")
    }

    /// Returns the salted hash and the sealed bytes. Of a text that goes into pieces, those are only the salt.
    pub(crate) fn seal(self, keys: &Keys, content: &[u8]) -> Result<(String, Vec<u8>)> {
        let salted = Zeroizing::new([&random::<SALT_LEN>()?, content].concat());
        let kept = if self.is_pieced(content) {
            &salted[..SALT_LEN]
        } else {
            &salted
        };
        Ok((hash(&salted), keys.seal(self.table(), kept)?))
    }

    pub(crate) fn is_pieced(self, content: &[u8]) -> bool {
        self == Self::Text && content.len() >= pieces::LONG
    }

    /// Opens this part of record `seq`, and checks it against the chain's `hash` of it.
    pub(crate) fn open(
        self,
        keys: &Keys,
        seq: u64,
        hash: Option<&str>,
        sealed: &[u8],
        pieces: Option<&str>,
    ) -> Result<Opened> {
        keys.unseal(self.table(), sealed)
            .ok()
            .and_then(|mut salted| {
                pieces
                    .map_or(Some(()), |it| pieces::append(keys, it, &mut salted))
                    .map(|()| salted)
            })
            .filter(|salted| salted.len() >= SALT_LEN)
            .filter(|salted| hash.is_some_and(|hash| has_hash(salted, hash.as_bytes())))
            .map(Opened)
            .ok_or_else(|| Error::at(seq, format!("had its sealed {} changed", self.name())))
    }
}

pub(crate) struct Opened(Zeroizing<Vec<u8>>);

impl Opened {
    pub(crate) fn salt(&self) -> &[u8] {
        &self.0[..SALT_LEN]
    }

    pub(crate) fn content(&self) -> &[u8] {
        &self.0[SALT_LEN..]
    }
}

/// The salted hash of each part that a record was written with.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Commitments<Hash> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) text: Option<Hash>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) values: Option<Hash>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) screenshot: Option<Hash>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tags: Option<Hash>,
}

impl<Hash: AsRef<str>> Commitments<Hash> {
    pub(crate) fn of(&self, part: Part) -> Option<&str> {
        match part {
            Part::Text => self.text.as_ref(),
            Part::Values => self.values.as_ref(),
            Part::Screenshot => self.screenshot.as_ref(),
            Part::Tags => self.tags.as_ref(),
        }
        .map(AsRef::as_ref)
    }

    pub(crate) fn is_empty(&self) -> bool {
        Part::ALL.iter().all(|part| self.of(*part).is_none())
    }
}
