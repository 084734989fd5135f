//! Cuts text into words, numbers and marks.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::slice;
use crate::hash::word_hash;
use crate::lexicon::{self, Class};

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
}

impl Token {
    pub(super) const NONE: Self = Self {
        start: 0,
        end: 0,
        hash: 0,
        class: Class::NONE,
        shape: Shape::Symbol,
        gap: Gap::Paragraph,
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

pub(super) fn split(text: &str) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len() / 4 + 8);
    let mut end = 0;
    let (mut spaces, mut lines) = (0, 2);
    while let Some(first) = slice(text, end..text.len()).chars().next() {
        let start = end;
        end += first.len_utf8();
        let shape = match first {
            '\n' => {
                lines += 1;
                continue;
            }
            '\r' => {
                lines += usize::from(text.as_bytes().get(end) != Some(&b'\n'));
                continue;
            }
            ' ' | '\t' | '\x0B' | '\x0C' => {
                spaces += if first == ' ' { 1 } else { 3 };
                continue;
            }
            '\\' if is_escaped_break(&text.as_bytes()[end..]) => {
                end += 1;
                lines = lines.max(1);
                continue;
            }
            _ if first.is_ascii_punctuation() => Shape::Mark(first as u8),
            _ if is_unspaced(first) => Shape::Lower,
            _ if first.is_alphanumeric() => {
                let rest = &text.as_bytes()[end..];
                let ascii = rest
                    .iter()
                    .take_while(|byte| byte.is_ascii_alphanumeric())
                    .count();
                end += ascii;
                if rest.get(ascii).is_some_and(|next| !next.is_ascii()) {
                    let rest = slice(text, end..text.len());
                    end += rest
                        .find(|next| !continues_word(next))
                        .unwrap_or(rest.len());
                }
                shape_of(slice(text, start..end))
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
        (spaces, lines) = (0, 0);
        let mut token = Token {
            start: start as u32,
            end: end as u32,
            shape,
            gap,
            ..Token::NONE
        };
        if token.is_alphanumeric() {
            token.hash = word_hash(slice(text, start..end));
            token.class = lexicon::class_of(token.hash);
        }
        tokens.push(token);
    }
    tokens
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

fn shape_of(word: &str) -> Shape {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    if digits == word.len() {
        Shape::Digits
    } else if digits > 0 {
        Shape::Mixed
    } else if !word.starts_with(char::is_uppercase) {
        Shape::Lower
    } else if word.contains(char::is_lowercase) {
        Shape::Title
    } else {
        Shape::Upper
    }
}
