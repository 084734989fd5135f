//! Cuts text into words, numbers and marks.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::bytes::Mark;
use super::slice;
use crate::hash::{HIGH_BITS, LOW_BITS, between, first_eight, mix, squashed, word_hash};
use crate::lexicon::{self, Class, glossary};

/// What a token is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Letters, starting with one that is not a capital.
    Lower,
    /// Letters, starting with a capital.
    Title,
    /// Capitals only.
    Upper,
    Digits,
    /// Letters and digits.
    Mixed,
    /// An ASCII punctuation mark.
    Mark(u8),
    /// Any other character.
    Symbol,
}

/// The white space before a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    None,
    Space,
    /// A tab, or three spaces or more: the edge of a column.
    Wide,
    Line,
    /// A blank line, or either end of the text.
    Paragraph,
}

#[derive(Clone, Copy)]
pub(crate) struct Token {
    start: u32,
    end: u32,
    /// The same for every letter case, with or without accents.
    pub(crate) hash: u64,
    pub(crate) class: Class,
    /// Itself, if it is one.
    pub(super) mark: Mark,
    pub(crate) shape: Shape,
    pub(crate) gap: Gap,
    pub(super) outline: Outline,
}

/// A word's length and first letter, in any case. Most words that differ do so in this, which is
/// one comparison with an outcome that the processor can foresee.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Outline(u16);

impl Outline {
    #[inline]
    pub(super) const fn of(word: &[u8]) -> Self {
        match word {
            [] => Self(0),
            [first, ..] => Self::with(*first, word.len()),
        }
    }

    const fn with(first: u8, len: usize) -> Self {
        Self(u16::from_le_bytes([first | 0x20, len as u8]))
    }
}

impl Token {
    pub(super) const NONE: Self = Self {
        start: 0,
        end: 0,
        hash: 0,
        class: Class::NONE,
        mark: Mark::of(0),
        shape: Shape::Symbol,
        gap: Gap::Paragraph,
        outline: Outline::of(&[]),
    };

    pub(crate) fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The length in bytes.
    pub(crate) fn len(&self) -> usize {
        self.end.wrapping_sub(self.start) as usize
    }

    pub(crate) fn is_word(&self) -> bool {
        matches!(self.shape, Shape::Lower | Shape::Title | Shape::Upper)
    }

    pub(crate) fn is_capitalised(&self) -> bool {
        matches!(self.shape, Shape::Title | Shape::Upper)
    }

    pub(crate) fn is_digits(&self) -> bool {
        self.shape == Shape::Digits
    }

    pub(crate) fn has_digit(&self) -> bool {
        matches!(self.shape, Shape::Digits | Shape::Mixed)
    }

    pub(crate) fn is_alphanumeric(&self) -> bool {
        !matches!(self.shape, Shape::Mark(_) | Shape::Symbol)
    }

    pub(crate) fn starts_line(&self) -> bool {
        self.gap >= Gap::Line
    }

    /// Whether it is one of the punctuation marks in `marks`.
    #[inline(always)]
    pub(crate) fn is_mark(&self, marks: &str) -> bool {
        self.mark.is_in(marks)
    }

    /// Whether it has the outline of one of `words`. It errs only towards `true`.
    #[inline(always)]
    pub(crate) fn may_be(&self, words: &[&str]) -> bool {
        (words.iter()).fold(false, |any, it| {
            any | (Outline::of(it.as_bytes()) == self.outline)
        })
    }
}

pub(super) fn split(text: &str) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len() / 4 + 4);
    let (bytes, seed, classes) = (text.as_bytes(), word_hash(""), lexicon::classes());
    let (mut end, mut gap) = (0, Gap::Paragraph);
    while let Some(&byte) = bytes.get(end) {
        let start = end;
        let word = if byte.is_ascii_alphanumeric()
            && let Some(word) = Word::ascii(&bytes[start..], seed)
        {
            word
        } else if let (length @ 1.., wider) = white_space(bytes, start, gap) {
            (end, gap) = (start + length, wider);
            continue;
        } else if byte.is_ascii_punctuation() {
            Word::other(1, Shape::Mark(byte))
        } else {
            Word::of_any_script(slice(text, start..text.len()))
        };
        end += word.len;
        tokens.push(Token {
            start: start as u32,
            end: end as u32,
            hash: word.hash.unwrap_or_default(),
            class: word.hash.map_or(Class::NONE, &classes),
            mark: Mark::of(byte),
            shape: word.shape,
            gap,
            outline: Outline::with(byte, word.len),
        });
        // The usual space, taken without a branch.
        let is_spaced = bytes.get(end) == Some(&b' ');
        gap = if is_spaced { Gap::Space } else { Gap::None };
        end += usize::from(is_spaced);
    }
    tokens
}

/// How many bytes of it lie at `start`, and the gap that they make. If `gap` is a space, they follow one.
#[inline]
fn white_space(bytes: &[u8], start: usize, gap: Gap) -> (usize, Gap) {
    let (mut end, mut spaces) = (start, usize::from(gap == Gap::Space));
    let mut lines = 2 * usize::from(gap == Gap::Paragraph);
    loop {
        match bytes[end..] {
            [b'\r', b'\n', ..] => {}
            [b'\n' | b'\r', ..] => lines += 1,
            [b' ', ..] => spaces += 1,
            [b'\t' | 0x0B | 0x0C, ..] => spaces += 3,
            [b'\\', ref rest @ ..] if is_escaped_break(rest) => {
                (end, lines) = (end + 1, lines.max(1))
            }
            _ => break,
        }
        end += 1;
    }
    let gap = match (lines, spaces) {
        (0, 0) => Gap::None,
        (0, 1 | 2) => Gap::Space,
        (0, _) => Gap::Wide,
        (1, _) => Gap::Line,
        _ => Gap::Paragraph,
    };
    (end - start, gap)
}

/// Gives the last token of each foreign label the cues of its English one. None of its words is a name.
pub(super) fn gloss(text: &str, tokens: &mut [Token]) {
    for last in 0..tokens.len() {
        if !tokens[last].class.has(Class::GLOSSED) {
            continue;
        }
        tokens[last].class = tokens[last].class.without(Class::GLOSSED);
        let near = (last.saturating_sub(glossary::MOST_TOKENS - 1)..last).rev();
        let first = near
            .take_while(|at| tokens[at + 1].gap <= Gap::Space)
            .last();
        let label = (first.unwrap_or(last)..=last).find_map(|start| {
            let label = slice(text, tokens[start].range().start..tokens[last].range().end);
            glossary::may_start(tokens[start].hash)
                .then(|| Some((start, glossary::english(label, &squashed(label))?)))?
        });
        // In running text, `Straße` ends a street's name.
        let Some((start, english)) = label.filter(|_| !tokens[last].class.has(Class::STREET))
        else {
            continue;
        };
        // A longer label outranks one that it starts with: `votre code postal`.
        for token in &mut tokens[start..=last] {
            token.class = token.class.without(Class::CUES | Class::GLOSSED) | Class::COMMON;
        }
        tokens[last].class = tokens[last].class | Class::GLOSSED | glossary::cues(english);
    }
}

/// The token that a text starts with.
struct Word {
    len: usize,
    /// Only letters and digits have one.
    hash: Option<u64>,
    shape: Shape,
}

impl Word {
    /// Eight bytes at a time, since every word of every text passes here. `None` if it is not all ASCII.
    #[inline]
    fn ascii(text: &[u8], mut hash: u64) -> Option<Self> {
        let (mut len, mut digits, mut letters, mut small) = (0, 0, 0, 0);
        let next = loop {
            let chunk = first_eight(&text[len..]);
            // Digits have the bit of small letters already.
            let lower = chunk | (0x20 * LOW_BITS);
            let (alphabetic, numeric) = (between(lower, b'a', b'z'), between(chunk, b'0', b'9'));
            let others = HIGH_BITS ^ (alphabetic | numeric);
            // The bytes before the first of the others, or all eight.
            let own = ((others & others.wrapping_neg()) >> 7).wrapping_sub(1);
            hash = if own > 0 {
                mix(hash, lower & own)
            } else {
                hash
            };
            (digits, letters) = (digits | numeric & own, letters | alphabetic & own);
            small |= alphabetic & own & chunk << 2;
            len += others.trailing_zeros() as usize / 8;
            if others != 0 {
                break chunk & others & others.wrapping_neg();
            }
        };
        let shape = shape_of(digits > 0, letters > 0, *text.first()? < b'a', small > 0);
        (next == 0).then_some(Self {
            len,
            hash: Some(hash),
            shape,
        })
    }

    fn of_any_script(text: &str) -> Self {
        let mut rest = text.char_indices();
        let (_, first) = rest.next().unwrap_or_default();
        let len = match first {
            _ if is_unspaced(first) => first.len_utf8(),
            _ if !first.is_alphanumeric() => return Self::other(first.len_utf8(), Shape::Symbol),
            _ => (rest.find(|(_, next)| !continues_word(*next))).map_or(text.len(), |(at, _)| at),
        };
        let word = slice(text, 0..len);
        Self {
            len,
            hash: Some(word_hash(word)),
            shape: shape_of(
                word.bytes().any(|it| it.is_ascii_digit()),
                word.bytes().any(|it| !it.is_ascii_digit()),
                first.is_uppercase(),
                word.contains(char::is_lowercase),
            ),
        }
    }

    fn other(len: usize, shape: Shape) -> Self {
        Self {
            len,
            hash: None,
            shape,
        }
    }
}

/// Whether a backslash starts the `\n` of serialised text, and not a folder such as `\nancy`.
fn is_escaped_break(rest: &[u8]) -> bool {
    matches!(rest, [b'n' | b'r' | b't', next, ..] if !next.is_ascii_lowercase())
}

fn continues_word(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric();
    }
    (character.is_alphanumeric() && !is_unspaced(character)) || is_combining_mark(character)
}

/// Scripts that put no space between words. Each letter is a token, so values can start anywhere.
pub(crate) fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{E01}'..='\u{E4E}' | '\u{3041}'..='\u{30FA}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}')
}

fn shape_of(
    has_digit: bool,
    has_letter: bool,
    starts_with_capital: bool,
    has_small: bool,
) -> Shape {
    match (starts_with_capital, has_small) {
        _ if !has_letter => Shape::Digits,
        _ if has_digit => Shape::Mixed,
        (false, _) => Shape::Lower,
        (true, true) => Shape::Title,
        (true, false) => Shape::Upper,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_way_reads_a_word_as_the_general_one_does() {
        for text in [
            "a",
            "Z",
            "McIvor's",
            "ID 7",
            "4242,",
            "x86_64",
            "3rd",
            "iPad",
            "Eighteen",
            "Eighteen9",
            "0123456789012345",
            "Pneumonoultramicroscopic!",
            "AZaz09@",
            "A[",
            "a`",
            "a{",
            "0/",
            "0:",
        ] {
            let words = [
                Word::ascii(text.as_bytes(), word_hash("")).unwrap(),
                Word::of_any_script(text),
            ];
            let [quick, general] = words.map(|it| (it.len, it.hash, it.shape));
            assert_eq!(quick, general, "{text}");
        }
    }
}
