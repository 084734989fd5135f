//! Rules a text out as a label by its last letters. Every line and key is asked about, and few are labels.

use crate::hash::{Hashed, mix};

/// The last four letters of each label, or all that it has.
pub(super) struct Endings(Hashed<()>);

impl Endings {
    /// The labels are in lower case and without accents.
    pub(super) fn of(labels: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let endings = labels.filter_map(|it| last_letters(it.as_ref()));
        Self(endings.map(|it| (mix(0, it.into()), ())).collect())
    }

    /// Whether the text may end in one of the labels. It errs only towards `true`.
    pub(super) fn may_end(&self, text: &str) -> bool {
        let is_listed = |letters: u32| self.0.contains_key(&mix(0, letters.into()));
        last_letters(text).is_none_or(|it| (0..4).any(|cut| is_listed(it & u32::MAX >> (8 * cut))))
    }
}

/// One to a byte, with the last lowest. `None` if something among them is not ASCII.
fn last_letters(text: &str) -> Option<u32> {
    let letters = (text.bytes().rev()).filter(|it| it.is_ascii_alphabetic() | !it.is_ascii());
    (0..4).zip(letters).try_fold(0, |all, (place, it)| {
        (it.is_ascii()).then_some(all | u32::from(it | 0x20) << (8 * place))
    })
}
