//! Short names, such as `m3`, for things that a model has been shown.
//!
//! Real ids are long numbers, paths and URLs. The vault would mask them, and a model would
//! mistype them. With handles it can also act only on what a tool has listed.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Result, invalid};

const KEPT: usize = 2000;

pub(crate) struct Handles {
    letter: char,
    listed_by: &'static str,
    items: Mutex<BTreeMap<u64, Value>>,
}

impl Handles {
    pub(crate) fn new(letter: char, listed_by: &'static str) -> Self {
        Self {
            letter,
            listed_by,
            items: Mutex::default(),
        }
    }

    /// An item keeps its handle, and no handle ever passes to another item.
    pub(crate) fn name(&self, item: &impl Serialize) -> String {
        let item = serde_json::to_value(item).unwrap_or_default();
        let mut items = self.items.lock().unwrap_or_else(PoisonError::into_inner);
        let known = items.iter().find(|(_, known)| **known == item);
        let next = items.last_key_value().map_or(1, |(last, _)| last + 1);
        let number = known.map_or(next, |(number, _)| *number);
        items.insert(number, item);
        if items.len() > KEPT {
            items.pop_first();
        }
        format!("{}{number}", self.letter)
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, handle: &str) -> Result<T> {
        let items = self.items.lock().unwrap_or_else(PoisonError::into_inner);
        let number = handle.trim().strip_prefix(self.letter);
        let item = number.and_then(|number| items.get(&number.parse().ok()?));
        item.and_then(|item| T::deserialize(item).ok())
            .ok_or_else(|| {
                invalid(format!(
                    "`{handle}` is not known; use a handle such as {}1 from {}",
                    self.letter, self.listed_by
                ))
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handle_is_stable_and_never_reused() {
        let handles = Handles::new('m', "mail_search");
        assert_eq!(
            [7, 8, 7].map(|item| handles.name(&item)),
            ["m1", "m2", "m1"]
        );
        for item in 100..100 + KEPT {
            handles.name(&item);
        }
        assert!(handles.get::<u32>("m1").is_err());
        assert_eq!(handles.get::<u32>("m3").unwrap(), 100);
    }
}
