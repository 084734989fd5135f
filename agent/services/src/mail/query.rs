//! A search for mail.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::imap::Criterion;
use super::received::Folder;
use crate::text::one_line;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Query {
    pub(super) words: Option<String>,
    pub(super) from: Option<String>,
    pub(super) to: Option<String>,
    pub(super) since: Option<NaiveDate>,
    pub(super) unread: bool,
    pub(super) folder: Folder,
    pub(super) limit: u8,
}

impl Query {
    pub(crate) fn unread(limit: u8) -> Self {
        Self {
            unread: true,
            limit,
            ..Self::default()
        }
    }

    /// The latest mail from someone, and to them.
    pub(crate) fn exchanged_with(address: &str) -> [Self; 2] {
        let received = Self {
            from: Some(address.to_owned()),
            limit: 3,
            ..Self::default()
        };
        let sent = Self {
            to: Some(address.to_owned()),
            folder: Folder::Sent,
            limit: 2,
            ..Self::default()
        };
        [received, sent]
    }

    /// Word by word, so that "Priya Patel" finds "Patel, Priya".
    pub(super) fn terms(&self) -> [(&'static str, String); 3] {
        [
            ("TEXT", &self.words),
            ("FROM", &self.from),
            ("TO", &self.to),
        ]
        .map(|(key, text)| {
            let words = text.as_deref().unwrap_or_default().split_whitespace();
            let words = words.map(|word| word.trim_matches(['<', '>', '"', ',']));
            (key, one_line(&Vec::from_iter(words).join(" ")))
        })
    }

    pub(super) fn criteria(&self) -> Vec<Criterion> {
        let mut criteria = Vec::new();
        for (key, words) in self.terms() {
            criteria.extend(
                words
                    .split_whitespace()
                    .map(|word| (key.to_owned(), Some(word.to_owned()))),
            );
        }
        criteria.extend(
            self.since
                .map(|day| (day.format("SINCE %d-%b-%Y").to_string(), None)),
        );
        criteria.extend(self.unread.then(|| ("UNSEEN".to_owned(), None)));
        criteria
    }
}
