//! Quick looks at a text's bytes. Every text passes here.

use std::ops::Range;

/// A set of ASCII's punctuation marks, with a bit for each.
#[derive(Clone, Copy)]
pub(crate) struct Marks(u64);

/// A mark's place in a set. All other bytes share one, which no set of marks has.
#[derive(Clone, Copy)]
pub(super) struct Mark(u8);

const PLACES: [u8; 256] = {
    let (mut places, mut byte, mut next) = ([0; 256], 0_u8, 1);
    while byte < 0x80 {
        if byte.is_ascii_punctuation() {
            places[byte as usize] = next;
            next += 1;
        }
        byte += 1;
    }
    places
};

impl Mark {
    #[inline(always)]
    pub(super) const fn of(byte: u8) -> Self {
        Self(PLACES[byte as usize])
    }

    #[inline(always)]
    pub(super) fn is_in(self, marks: &str) -> bool {
        Marks(1 << self.0).has_any(marks)
    }
}

impl Marks {
    // Inlined, `marks` is one constant.
    #[inline(always)]
    pub(crate) fn has_any(self, marks: &str) -> bool {
        self.0 & marks.bytes().fold(0, |all, it| all | 1 << Mark::of(it).0) & !1 != 0
    }
}

/// What one pass over a text's bytes shows, which spares most texts several more.
#[derive(Clone, Copy)]
pub(crate) struct Signs {
    pub(super) marks: Marks,
    pub(super) has_lines: bool,
    /// A digit beside a letter.
    pub(super) has_mixed: bool,
    pub(super) has_null: bool,
    /// Something that folding may change.
    pub(super) has_odd: bool,
    /// [`SHORTEST_KEY`] bytes with no space among them.
    pub(super) has_long_word: bool,
    /// `_`, `.` or a slash, with more of a name after it. Most full stops end a sentence.
    pub(super) has_link: bool,
    /// Bytes enough for Base64, with a capital or a digit after the first.
    pub(super) has_run: bool,
}

/// Six bytes in Base64, which is the shortest value that is found without a label.
pub(super) const SHORTEST_RUN: usize = 8;

pub(crate) const SHORTEST_KEY: usize = 16;
pub(super) const ESCAPE: u8 = 0x1B;

pub(super) const fn is_in_run(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | matches!(byte, b'+' | b'/' | b'-' | b'_')
}

pub(super) const fn is_unlike_a_word(byte: u8) -> bool {
    byte.is_ascii_uppercase() | byte.is_ascii_digit()
}

pub(super) const fn may_be_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() | !byte.is_ascii()
}

pub(super) const fn is_a_link(byte: u8) -> bool {
    matches!(byte, b'_' | b'.' | b'/' | b'\\')
}

pub(super) const fn is_in_a_path(byte: u8) -> bool {
    !byte.is_ascii() | byte.is_ascii_alphanumeric() | is_a_link(byte) | (byte == b'-')
}

// Shift-and: a pattern has a bit for each of its bytes, and a match moves up a bit with each byte.
const LINE: u64 = 1;
const NULL: u64 = LINE << 1;
const ODD: u64 = NULL << 1;
const DIGIT_LETTER: u64 = ODD << 1;
const LETTER_DIGIT: u64 = DIGIT_LETTER << 2;
const LINK: u64 = LETTER_DIGIT << 2;
/// A capital or a digit, and the bytes of a run after it.
const UNLIKE_A_WORD: u64 = LINK << 2;
const RUN: u64 = UNLIKE_A_WORD << (SHORTEST_RUN - 1);
const LONG_WORD: u64 = RUN << SHORTEST_RUN;
const STARTS: u64 =
    LINE | NULL | ODD | DIGIT_LETTER | LETTER_DIGIT | LINK | UNLIKE_A_WORD | RUN | LONG_WORD;

const fn places(first: u64, count: usize) -> u64 {
    (first << count) - first
}

/// For each byte, the places in the patterns that it fits.
const FITS: [u64; 256] = {
    let (mut fits, mut at) = ([0; 256], 0);
    while at < fits.len() {
        let byte = at as u8;
        fits[at] = (byte == b'\n') as u64 * LINE
            + (byte == 0) as u64 * NULL
            + matches!(byte, ESCAPE | b'\\' | 0x80..) as u64 * ODD
            + byte.is_ascii_digit() as u64 * (DIGIT_LETTER + (LETTER_DIGIT << 1))
            + may_be_letter(byte) as u64 * (LETTER_DIGIT + (DIGIT_LETTER << 1))
            + is_a_link(byte) as u64 * LINK
            + is_in_a_path(byte) as u64 * (LINK << 1)
            + is_unlike_a_word(byte) as u64 * UNLIKE_A_WORD
            + is_in_run(byte) as u64
                * (places(UNLIKE_A_WORD << 1, SHORTEST_RUN - 2) + places(RUN, SHORTEST_RUN))
            + (byte > b' ') as u64 * places(LONG_WORD, SHORTEST_KEY);
        at += 1;
    }
    fits
};

impl Signs {
    pub(super) fn of(text: &str) -> Self {
        let (mut marks, mut matches, mut reached) = (0, 0, 0);
        let mut in_runs = 0;
        for byte in text.bytes() {
            matches = (matches << 1 | STARTS) & FITS[usize::from(byte)];
            (marks, reached) = (marks | 1 << Mark::of(byte).0, reached | matches);
            in_runs |= if matches & RUN << (SHORTEST_RUN - 1) != 0 {
                matches
            } else {
                0
            };
        }
        let has = |start: u64, length: usize| reached & start << (length - 1) != 0;
        Self {
            marks: Marks(marks),
            has_lines: has(LINE, 1),
            has_mixed: has(DIGIT_LETTER, 2) || has(LETTER_DIGIT, 2),
            has_odd: has(ODD, 1),
            has_long_word: has(LONG_WORD, SHORTEST_KEY),
            has_null: has(NULL, 1),
            has_link: has(LINK, 2),
            has_run: in_runs & places(UNLIKE_A_WORD, SHORTEST_RUN - 1) != 0,
        }
    }
}

/// Whether any byte is `wanted`. It does not stop early, so that it is vectorised.
pub(crate) fn has_byte(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> bool {
    bytes.iter().fold(false, |any, byte| any | wanted(*byte))
}

/// What stands before the first such byte of ASCII. On a few words, that is quicker than `split`.
#[inline]
pub(crate) fn up_to(text: &str, ends: impl Fn(u8) -> bool) -> &str {
    let end = text.bytes().position(ends);
    end.and_then(|it| text.get(..it)).unwrap_or(text)
}

/// In any letter case.
#[inline]
pub(crate) fn ends_in(word: &str, ending: &str) -> bool {
    let (word, ending) = (word.as_bytes(), ending.as_bytes());
    // The last two letters tell nearly every word from an ending, in one comparison.
    let tail = |it: &[u8]| it.last_chunk().map(|it| u16::from_le_bytes(*it) | 0x2020);
    tail(word) == tail(ending)
        && word[word.len().saturating_sub(ending.len())..].eq_ignore_ascii_case(ending)
}

/// The stretches of `wanted` bytes or tokens that are `shortest` or longer.
pub(crate) fn runs<T: Copy>(
    all: &[T],
    shortest: usize,
    wanted: impl Fn(T) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        // Read from its far end, most of a window need not be read at all.
        while let Some(last) =
            (all.get(start..start + shortest)?.iter()).rposition(|it| !wanted(*it))
        {
            start += last + 1;
        }
        let more = all[start + shortest..].iter().take_while(|it| wanted(**it));
        let end = start + shortest + more.count();
        Some(std::mem::replace(&mut start, end)..end)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mark_is_found_and_none_in_words() {
        let words = Signs::of("Zoë met Иван at 7\n").marks;
        let all = (0..0x80_u8)
            .filter(u8::is_ascii_punctuation)
            .map(char::from);
        for mark in all.clone() {
            let (own, found) = (mark.to_string(), Signs::of(&format!("a{mark}")).marks);
            assert!(found.has_any(&own) && !words.has_any(&own), "{mark}");
            let others = String::from_iter(all.clone().filter(|it| *it != mark));
            assert!(!found.has_any(&others), "{mark}");
        }
    }

    #[test]
    fn each_sign_needs_all_of_its_bytes_in_a_row() {
        type Sign = fn(Signs) -> bool;
        let cases: [(Sign, &[&str], &[&str]); 7] = [
            (|it| it.has_lines, &["a\nb"], &["a\tb"]),
            (|it| it.has_null, &["a\0"], &["0"]),
            (|it| it.has_odd, &["é", "\x1B", "\\"], &["e ~"]),
            (
                |it| it.has_mixed,
                &["a1", "1a", "é1"],
                &["a 1", "1-a", "11", "aa"],
            ),
            (
                |it| it.has_link,
                &["a.b", "/é", "__"],
                &["a. b", "a.", "a-b"],
            ),
            (
                |it| it.has_run,
                &["aBcdefgh", "+/-_abc1"],
                &["aBcdefg h", "Abcdefgh", "abcdefgh 12"],
            ),
            (
                |it| it.has_long_word,
                &["a 0123456789:bcde."],
                &["a 123456789:bcde. f"],
            ),
        ];
        for (has, with, without) in cases {
            assert!(with.iter().all(|it| has(Signs::of(it))), "{with:?}");
            assert!(!without.iter().any(|it| has(Signs::of(it))), "{without:?}");
        }
    }

    #[test]
    fn runs_are_whole_and_long_enough() {
        let found = runs(b"123 45 6789,0 000", 3, |it| it.is_ascii_digit());
        assert_eq!(Vec::from_iter(found), [0..3, 7..11, 14..17]);
    }
}
