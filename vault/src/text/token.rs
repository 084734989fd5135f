//! Cuts text into words, numbers and marks.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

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
            [first, ..] => Self(u16::from_le_bytes([*first | 0x20, word.len() as u8])),
        }
    }

    /// Its place in a set of outlines. Some share one.
    #[inline]
    pub(super) const fn bit(self) -> u128 {
        1 << (self.0.wrapping_mul(0x9E37) >> 9)
    }
}

impl Token {
    pub(super) const NONE: Self = Self {
        start: 0,
        end: 0,
        hash: 0,
        class: Class::NONE,
        shape: Shape::Symbol,
        gap: Gap::Paragraph,
        outline: Outline::of(&[]),
    };

    pub(crate) fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The length in bytes.
    pub(crate) fn len(&self) -> usize {
        self.range().len()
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
        self.is_word() || self.has_digit()
    }
}

/// Also gives a bit for each punctuation mark that it met, by its code.
pub(super) fn split(text: &str) -> (Vec<Token>, u128) {
    let mut tokens = Vec::with_capacity(text.len() / 4 + 8);
    let (mut end, mut marks) = (0, 0);
    let (mut spaces, mut lines) = (0, 2);
    let (bytes, seed) = (text.as_bytes(), word_hash(""));
    while let Some(&byte) = bytes.get(end) {
        let first = match byte {
            ..0x80 => char::from(byte),
            _ => slice(text, end..text.len())
                .chars()
                .next()
                .unwrap_or_default(),
        };
        let (start, mut hash) = (end, None);
        end += first.len_utf8();
        let shape = match first {
            '\n' => {
                lines += 1;
                continue;
            }
            '\r' => {
                lines += usize::from(bytes.get(end) != Some(&b'\n'));
                continue;
            }
            ' ' | '\t' | '\x0B' | '\x0C' => {
                spaces += if first == ' ' { 1 } else { 3 };
                continue;
            }
            '\\' if is_escaped_break(&bytes[end..]) => {
                end += 1;
                lines = lines.max(1);
                continue;
            }
            _ if first.is_ascii_punctuation() => {
                marks |= 1 << first as u8;
                Shape::Mark(first as u8)
            }
            _ if is_unspaced(first) => {
                hash = Some(word_hash(slice(text, start..end)));
                Shape::Lower
            }
            _ if first.is_alphanumeric() => {
                let word = Word::ascii(&bytes[start..], seed)
                    .unwrap_or_else(|| Word::of_any_script(slice(text, start..text.len())));
                (end, hash) = (start + word.len, Some(word.hash));
                word.shape
            }
            _ => Shape::Symbol,
        };
        let gap = match (lines, spaces) {
            (0, 0) => Gap::None,
            (0, 1 | 2) => Gap::Space,
            (0, _) => Gap::Wide,
            (1, _) => Gap::Line,
            _ => Gap::Paragraph,
        };
        tokens.push(Token {
            start: start as u32,
            end: end as u32,
            hash: hash.unwrap_or_default(),
            class: hash.map_or(Class::NONE, lexicon::class_of),
            shape,
            gap,
            outline: Outline::of(&bytes[start..end]),
        });
        // The usual space, taken without a branch.
        spaces = usize::from(bytes.get(end) == Some(&b' '));
        (end, lines) = (end + spaces, 0);
    }
    (tokens, marks)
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

/// The letters and digits that a text starts with.
struct Word {
    len: usize,
    hash: u64,
    shape: Shape,
}

impl Word {
    /// Eight bytes at a time, since every word of every text passes here. `None` if it is not all ASCII.
    fn ascii(text: &[u8], mut hash: u64) -> Option<Self> {
        let (mut len, mut digits, mut small) = (0, 0, 0);
        loop {
            let chunk = first_eight(&text[len..]);
            let (lower, numeric) = (between(chunk, b'a', b'z'), between(chunk, b'0', b'9'));
            let others = HIGH_BITS & !(lower | numeric | between(chunk, b'A', b'Z'));
            let count = others.trailing_zeros() / 8;
            let own = u64::MAX.unbounded_shr(64 - 8 * count);
            // Digits have the bit of small letters already.
            let mixed = mix(hash, (chunk | (0x20 * LOW_BITS)) & own);
            hash = if count > 0 { mixed } else { hash };
            digits += (((numeric & own) >> 7).wrapping_mul(LOW_BITS) >> 56) as usize;
            (len, small) = (len + count as usize, small | lower & own);
            if count < 8 {
                break;
            }
        }
        let shape = shape_of(len, digits, text.first()?.is_ascii_uppercase(), small > 0);
        (text.get(len).is_none_or(u8::is_ascii)).then_some(Self { len, hash, shape })
    }

    fn of_any_script(text: &str) -> Self {
        let mut rest = text.char_indices().skip(1);
        let end = rest.find(|(_, next)| !continues_word(*next));
        let word = slice(text, 0..end.map_or(text.len(), |(at, _)| at));
        Self {
            len: word.len(),
            hash: word_hash(word),
            shape: shape_of(
                word.len(),
                word.bytes().filter(u8::is_ascii_digit).count(),
                word.starts_with(char::is_uppercase),
                word.contains(char::is_lowercase),
            ),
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

fn shape_of(len: usize, digits: usize, starts_with_capital: bool, has_small: bool) -> Shape {
    match (starts_with_capital, has_small) {
        _ if digits == len => Shape::Digits,
        _ if digits > 0 => Shape::Mixed,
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
