//! What the model has said already.

use std::sync::Arc;

use super::Score;
use crate::hash::Hashed;

/// The scores that each generation may hold; a window counts as one more.
const CACHE_SIZE: usize = 400_000;

/// Scores by a salted hash of their window, so no text is kept. When the newer generation is full,
/// the older one is dropped.
#[derive(Default)]
pub(super) struct Cache {
    newer: Hashed<Arc<[Score]>>,
    older: Hashed<Arc<[Score]>>,
    size: usize,
}

impl Cache {
    pub(super) fn get(&mut self, key: u64) -> Option<Arc<[Score]>> {
        if let Some(scores) = self.older.remove(&key) {
            self.insert(key, scores);
        }
        self.newer.get(&key).cloned()
    }

    pub(super) fn insert(&mut self, key: u64, scores: Arc<[Score]>) {
        if self.size >= CACHE_SIZE {
            self.older = std::mem::take(&mut self.newer);
            self.size = 0;
        }
        self.size += 1 + scores.len();
        self.newer.insert(key, scores);
    }
}
