//! Salted hashes of words, so that no index holds any text.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher, RandomState};
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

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
pub(crate) fn letters(text: &str) -> impl Iterator<Item = char> {
    text.nfd()
        .filter(|character| !is_combining_mark(*character))
        .flat_map(char::to_lowercase)
}

/// The letters and digits of `text`, in lower case and without accents.
pub(crate) fn squashed(text: &str) -> String {
    match text.is_ascii() {
        true => (text.chars().filter(char::is_ascii_alphanumeric))
            .map(|it| it.to_ascii_lowercase())
            .collect(),
        false => letters(text).filter(|it| it.is_alphanumeric()).collect(),
    }
}

/// Mixes in eight bytes at a time.
pub(crate) fn word_hash(word: &str) -> u64 {
    let (mut hash, mut chunk, mut filled) = (*SEED, 0, 0);
    let mut add = |byte: u8| {
        (chunk, filled) = (chunk | u64::from(byte) << filled, (filled + 8) % 64);
        if filled == 0 {
            hash = mix(hash, std::mem::take(&mut chunk));
        }
    };
    let (plain, rest) = word.split_at(word.bytes().take_while(u8::is_ascii).count());
    plain
        .bytes()
        .for_each(|byte| add(byte.to_ascii_lowercase()));
    if !rest.is_empty() {
        letters(rest).for_each(|letter| letter.encode_utf8(&mut [0; 4]).bytes().for_each(&mut add));
    }
    if filled == 0 { hash } else { mix(hash, chunk) }
}
