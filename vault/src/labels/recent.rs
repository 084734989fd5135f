//! What the last few labels meant. A file's keys recur in each record, and several readers ask about each.

use std::cell::RefCell;

use crate::hash::exact_hash;

const SLOTS: usize = 64;

/// Answers by a salted hash of the label, so that it holds no text.
pub(super) struct Recent<T>(RefCell<[Option<(u64, T)>; SLOTS]>);

impl<T: Clone> Recent<T> {
    pub(super) const fn new() -> Self {
        Self(RefCell::new([const { None }; SLOTS]))
    }

    /// `read` must give the same answer each time.
    pub(super) fn or_read(&self, label: &str, read: fn(&str) -> T) -> T {
        let hash = exact_hash(label);
        let slot = hash as usize % SLOTS;
        if let Some((held, answer)) = &self.0.borrow()[slot]
            && *held == hash
        {
            return answer.clone();
        }
        let answer = read(label);
        self.0.borrow_mut()[slot] = Some((hash, answer.clone()));
        answer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_that_share_a_slot_keep_their_own_answers() {
        let recent = Recent::new();
        for number in (0..4 * SLOTS).chain(0..4 * SLOTS) {
            let label = format!("key {number}");
            assert_eq!(recent.or_read(&label, str::to_owned), label);
            assert_eq!(recent.or_read(&label, |_| "read again".into()), label);
        }
    }
}
