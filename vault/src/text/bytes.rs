//! Quick looks at a text's bytes. Every text passes here.

use std::ops::Range;

/// Which punctuation marks and control characters a text has. `0` stands for any digit.
#[derive(Clone, Copy)]
pub(crate) struct Marks(u64);

/// A bit for each mark. Control characters share some, which errs only towards "it has one".
const BITS: [u64; 256] = {
    let (mut bits, mut byte, mut next) = ([0; 256], 0_u8, 1);
    while byte < 0x80 {
        if byte.is_ascii_digit() {
            bits[byte as usize] = 1;
        } else if byte.is_ascii_punctuation() || byte.is_ascii_control() {
            bits[byte as usize] = 1 << next;
            next = next % 63 + 1;
        }
        byte += 1;
    }
    bits
};

impl Marks {
    #[inline]
    pub(crate) fn of(text: &str) -> Self {
        Self(text.bytes().fold(0, |all, it| all | BITS[usize::from(it)]))
    }

    #[inline]
    pub(crate) fn has_any(self, marks: &str) -> bool {
        self.0 & Self::of(marks).0 != 0
    }
}

/// Whether any byte is `wanted`. It does not stop early, so that it is vectorised.
pub(crate) fn has_byte(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> bool {
    bytes.iter().fold(false, |any, byte| any | wanted(*byte))
}

/// The same for two bytes that stand side by side.
pub(super) fn has_pair(bytes: &[u8], wanted: impl Fn(u8, u8) -> bool) -> bool {
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    pairs.fold(false, |any, (one, next)| any | wanted(*one, *next))
}

/// The stretches of `wanted` bytes that are `shortest` or longer.
pub(crate) fn runs(
    bytes: &[u8],
    shortest: usize,
    wanted: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        // Read from its far end, most of a window need not be read at all.
        while let Some(last) =
            (bytes.get(start..start + shortest)?.iter()).rposition(|it| !wanted(*it))
        {
            start += last + 1;
        }
        let more = bytes[start + shortest..]
            .iter()
            .take_while(|it| wanted(**it));
        let end = start + shortest + more.count();
        Some(std::mem::replace(&mut start, end)..end)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mark_is_found_and_none_in_words() {
        let words = Marks::of("Zoë met Иван");
        for mark in (0..0x80_u8).filter(|it| !it.is_ascii_alphabetic() && *it != b' ') {
            let mark = char::from(mark).to_string();
            assert!(Marks::of(&format!("a{mark}")).has_any(&mark), "{mark:?}");
            assert!(!words.has_any(&mark), "{mark:?}");
        }
        assert!(Marks::of("7").has_any("0") && !Marks::of("7,\n").has_any("+#."));
    }

    #[test]
    fn runs_are_whole_and_long_enough() {
        let found = runs(b"123 45 6789,0 000", 3, |it| it.is_ascii_digit());
        assert_eq!(Vec::from_iter(found), [0..3, 7..11, 14..17]);
    }
}
