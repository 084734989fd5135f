//! Words and numbers that have lost the space between them, as in OCR, text from a PDF and hashtags:
//! `Call415-555-0177`, `12Elm Street`, `#AnaLee`.

use std::ops::Range;

use super::bytes::may_be_letter;
use super::layer::{Role, Swap};
use super::{runs, slice, word_hash};
use crate::lexicon::{Class, class_of, dictionary};

/// No phone's or account's number has fewer digits.
const LONG_NUMBER: usize = 7;
const LONGEST_HOUSE_NUMBER: usize = 5;
/// No word is longer, and no number is read further.
const REACH: usize = 24;

pub(super) fn hashtags(text: &str, swaps: &mut Vec<Swap>) {
    for (at, _) in text.match_indices('#') {
        let rest = slice(text, at + 1..text.len());
        let tag = rest
            .split(|it: char| !it.is_alphanumeric())
            .next()
            .unwrap_or_default();
        let starts_with_a_name = |read: &String| {
            let first = read.split(' ').next().unwrap_or_default();
            first.starts_with(char::is_uppercase)
                && (class_of(word_hash(first)).has(Class::GIVEN) || dictionary::has_name(first))
        };
        if let Some(read) = parted(tag).filter(starts_with_a_name) {
            swaps.push(Swap::new(at + 1..at + 1 + tag.len(), read, Role::Respelt));
        }
    }
}

/// `Ana Lee 2024`, for `AnaLee2024`. A word has two small letters at least, so `McKay` stays whole.
pub(super) fn parted(word: &str) -> Option<String> {
    let (mut read, mut small) = (String::new(), 0);
    for letter in word.chars() {
        if small >= 2 && (letter.is_uppercase() || letter.is_ascii_digit()) {
            read.push(' ');
        }
        small = if letter.is_lowercase() { small + 1 } else { 0 };
        read.push(letter);
    }
    (read.len() > word.len()).then_some(read)
}

pub(super) fn numbers(text: &str, swaps: &mut Vec<Swap>) {
    let mut part_at = |at: usize| swaps.push(Swap::new(at..at, " ", Role::Respelt));
    let bytes = text.as_bytes();
    let is_letter = |at: usize| bytes.get(at).is_some_and(|it| may_be_letter(*it));
    for digits in runs(bytes, 1, |byte| byte.is_ascii_digit()) {
        if digits.start.checked_sub(1).is_some_and(is_letter) {
            let word = word_in(slice(text, 0..digits.start).chars().rev());
            let word = word.map_or("", |len| slice(text, digits.start - len..digits.start));
            if word.len() == "IBANDE".len() && word.starts_with("IBAN") {
                part_at(digits.start - 2);
            } else if is_a_word(word)
                && (is_long(bytes[digits.start..].iter()) || may_be_in_address(word, &digits))
            {
                part_at(digits.start);
            }
        }
        if is_letter(digits.end) {
            let rest = slice(text, digits.end..text.len());
            let word = word_in(rest.chars()).map_or("", |len| slice(rest, 0..len));
            let is_hexadecimal = word.bytes().all(|it| it.is_ascii_hexdigit());
            if is_a_word(word)
                && !is_hexadecimal
                && (is_long(bytes[..digits.end].iter().rev()) || starts_street(text, &digits, word))
            {
                part_at(digits.end);
            }
        }
    }
}

/// The length of the letters that come first. `None` if they are a part of a code or an identifier.
fn word_in(characters: impl Iterator<Item = char>) -> Option<usize> {
    let mut len = 0;
    for character in characters {
        if character.is_numeric() || "_@/\\".contains(character) || len > REACH {
            return None;
        } else if !character.is_alphabetic() {
            break;
        }
        len += character.len_utf8();
    }
    Some(len)
}

fn is_a_word(letters: &str) -> bool {
    let mut rest = letters.chars().skip(1).peekable();
    rest.peek().is_some() && rest.all(char::is_lowercase)
}

/// Whether these bytes start with a long number, in groups or not.
fn is_long<'a>(bytes: impl Iterator<Item = &'a u8>) -> bool {
    let number = bytes.take(REACH);
    let number = number.take_while(|byte| byte.is_ascii_digit() || b" -.".contains(byte));
    number.filter(|byte| byte.is_ascii_digit()).count() >= LONG_NUMBER
}

/// `at25 Elm Street`, `Ziegelgasse19`. Names in code, such as `Int32` and `Sheet1`, are mostly shorter.
fn may_be_in_address(word: &str, digits: &Range<usize>) -> bool {
    class_of(word_hash(word)).has(Class::FUNCTION)
        || word.starts_with(char::is_uppercase) && word.len() >= 5 && digits.len() >= 2
}

fn starts_street(text: &str, digits: &Range<usize>, word: &str) -> bool {
    let next = slice(text, digits.end + word.len()..text.len());
    digits.len() <= LONGEST_HOUSE_NUMBER
        && !slice(text, 0..digits.start).ends_with(char::is_alphanumeric)
        && word.len() >= 3
        && next.starts_with([' ', '.', ','])
}
