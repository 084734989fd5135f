//! Salted hashes of words, so that no index holds any text.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher, RandomState};
use std::sync::LazyLock;

use unicode_normalization::char::{decompose_canonical, is_combining_mark};
use zeroize::Zeroizing;

/// Differs from run to run, so that no one can prepare text whose hashes collide.
static SEED: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(0));

/// A map whose keys are salted hashes already.
pub(crate) type Hashed<V> = HashMap<u64, V, BuildHasherDefault<Unchanged>>;

#[derive(Default)]
pub(crate) struct Unchanged(u64);

impl Hasher for Unchanged {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().copied().map(u64::from).fold(self.0, mix);
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// Folds `value` into a running hash.
pub(crate) fn mix(state: u64, value: u64) -> u64 {
    let product = u128::from(state ^ value) * 0x9E37_79B9_7F4A_7C15;
    (product as u64 ^ (product >> 64) as u64).wrapping_add(1)
}

/// The characters of `text` in lower case, without accents.
pub(crate) fn letters(text: &str) -> String {
    let mut letters = String::with_capacity(text.len());
    for character in text.chars() {
        decompose_canonical(character, |part| match part {
            ..='~' => letters.push(part.to_ascii_lowercase()),
            _ if is_combining_mark(part) => {}
            _ => letters.extend(part.to_lowercase()),
        });
    }
    letters
}

/// The letters and digits of `text`, in lower case and without accents.
pub(crate) fn squashed(text: &str) -> String {
    let mut squashed = match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        false => letters(text),
    };
    squashed.retain(char::is_alphanumeric);
    squashed
}

/// Mixes in eight bytes at a time.
pub(crate) fn word_hash(word: &str) -> u64 {
    let hash = |word: &str| {
        let rests = (0..word.len()).step_by(8).map(|at| &word.as_bytes()[at..]);
        rests.fold(*SEED, |hash, rest| {
            let chunk = first_eight(rest);
            mix(hash, chunk | between(chunk, b'A', b'Z') >> 2)
        })
    };
    match word.is_ascii() {
        true => hash(word),
        false => hash(&Zeroizing::new(letters(word))),
    }
}

/// As one number, with zeros for those that are missing.
pub(crate) fn first_eight(bytes: &[u8]) -> u64 {
    // Two ends that overlap need no loop, whose length the processor could not foresee.
    let ends = bytes.first_chunk().zip(bytes.last_chunk());
    match (bytes.first_chunk(), ends) {
        (Some(eight), _) => u64::from_le_bytes(*eight),
        (None, Some((first, last))) => {
            let [first, last] = [first, last].map(|it| u64::from(u32::from_le_bytes(*it)));
            first | last << (8 * (bytes.len() - 4))
        }
        _ => (bytes.iter().rev()).fold(0, |all, byte| all << 8 | u64::from(*byte)),
    }
}

pub(crate) const LOW_BITS: u64 = u64::MAX / 0xFF;
pub(crate) const HIGH_BITS: u64 = LOW_BITS << 7;

/// The high bit of each of eight bytes that is in this range of ASCII.
pub(crate) fn between(bytes: u64, first: u8, last: u8) -> u64 {
    let reaches = |least: u8| (bytes & !HIGH_BITS) + LOW_BITS * u64::from(0x80 - least);
    reaches(first) & !reaches(last + 1) & !bytes & HIGH_BITS
}
