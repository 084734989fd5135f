//! Salted hashes of words, so that no index holds any text.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher, RandomState};
use std::sync::LazyLock;

use unicode_normalization::char::{decompose_canonical, is_combining_mark};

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
    fold(text, |it| letters.push(it));
    letters
}

/// The letters and digits of `text`, in lower case and without accents.
pub(crate) fn squashed(text: &str) -> String {
    let mut squashed = String::with_capacity(text.len());
    fold(text, |it| {
        if it.is_alphanumeric() {
            squashed.push(it);
        }
    });
    squashed
}

#[inline]
pub(crate) fn fold(text: &str, mut take: impl FnMut(char)) {
    /// What each of the first characters folds to, if that is one other. Most accents are among them.
    static LATIN: LazyLock<Vec<Option<char>>> = LazyLock::new(|| {
        let folded = |character| {
            let mut parts = Vec::new();
            fold_any(character, |it| parts.push(it));
            parts.pop().filter(|_| parts.is_empty())
        };
        ('\0'..'\u{180}').map(folded).collect()
    });
    for character in text.chars() {
        if character.is_ascii() {
            take(character.to_ascii_lowercase());
        } else if let Some(&Some(folded)) = LATIN.get(character as usize) {
            take(folded);
        } else {
            fold_any(character, &mut take);
        }
    }
}

fn fold_any(character: char, mut take: impl FnMut(char)) {
    decompose_canonical(character, |part| {
        if !is_combining_mark(part) {
            part.to_lowercase().for_each(&mut take);
        }
    });
}

/// Unlike [`word_hash`], it tells letter cases and accents apart.
pub(crate) fn exact_hash(text: &str) -> u64 {
    let chunks = text.as_bytes().chunks(8).map(first_eight);
    chunks.fold(mix(*SEED, text.len() as u64), mix)
}

/// The hash of a word's [`letters`].
pub(crate) fn word_hash(word: &str) -> u64 {
    let chunks = word.as_bytes().chunks(8).map(first_eight);
    let (hash, all) = chunks.fold((*SEED, 0), |(hash, all), chunk| {
        let lower = chunk | between(chunk, b'A', b'Z') >> 2;
        (mix(hash, lower), all | chunk)
    });
    match all & HIGH_BITS {
        0 => hash,
        _ => folded_hash(word),
    }
}

fn folded_hash(word: &str) -> u64 {
    let (mut hash, mut chunk, mut bits) = (*SEED, 0, 0);
    fold(word, |letter| {
        for byte in letter.encode_utf8(&mut [0; 4]).bytes() {
            (chunk, bits) = (chunk | u64::from(byte) << bits, bits + 8);
            if bits == u64::BITS {
                (hash, chunk, bits) = (mix(hash, chunk), 0, 0);
            }
        }
    });
    if bits > 0 { mix(hash, chunk) } else { hash }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_has_one_hash_in_any_case_and_with_any_accents() {
        for (one, other) in [
            ("Zoë", "ZOE"),
            ("Zoe\u{308}", "zoë"),
            ("Bérénice", "berenice"),
            ("Þorsteinsgöta", "þorsteinsgota"),
            ("NGUYỄN", "nguyen"),
            ("Иван", "иВАН"),
        ] {
            assert_eq!(word_hash(one), word_hash(other), "{one}");
            assert_ne!(exact_hash(one), exact_hash(other), "{one}");
            assert_ne!(word_hash(one), word_hash(&format!("{other}a")), "{one}");
        }
    }
}
