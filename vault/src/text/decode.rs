//! Reads escapes and encoded runs as a program would.

use std::ops::Range;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};

use super::bytes::{SHORTEST_RUN, is_in_run, is_unlike_a_word};
use super::layer::{Layer, Role};
use super::{Signs, runs, slice, starts_with_timestamp};

/// Base64 is wrapped at 64 or 76 columns.
const SHORTEST_WRAPPED_LINE: usize = 60;
const ESCAPE_MARKS: &str = "\\%=&\0";

/// Reads a plus in a URL or a form's body as the space that it stands for.
pub(super) fn plus_signs(written: &str, signs: Signs) -> Option<Layer> {
    if !signs.marks.has_any("+") {
        return None;
    }
    let (bytes, mut layer, mut in_query) = (written.as_bytes(), Layer::default(), false);
    for (at, byte) in bytes.iter().enumerate() {
        match byte {
            b'=' => in_query = true,
            b':' => in_query |= bytes[at..].starts_with(b"://"),
            b'+' if in_query => layer.swap(written, at..at + 1, " ", Role::Escape),
            b' ' | b'\t' | b'\n' | b'"' => in_query = false,
            _ => {}
        }
    }
    layer.finish(written)
}

/// `None` if the text has no escape and no encoded run.
pub(super) fn escapes(written: &str, signs: Signs) -> Option<Layer> {
    let may_escape = signs.marks.has_any(ESCAPE_MARKS) || signs.has_null;
    if !(may_escape || signs.has_run && has_encoded_run(written)) {
        return None;
    }
    let (bytes, mut layer, mut at) = (written.as_bytes(), Layer::default(), 0);
    let mut quoted_end = 0;
    while let Some(&byte) = bytes.get(at) {
        let rest = || slice(written, at..written.len());
        let mut length = 1;
        let found = match byte {
            // That encoding has no bare equals sign, so these underline a heading.
            b'=' if bytes[..at].ends_with(b"=") => None,
            b'=' => quoted_printable(rest(), at > 0 && at == quoted_end),
            _ if starts_escape(byte) => escape(rest()),
            _ if byte.is_ascii_alphanumeric() => {
                length = bytes[at..]
                    .iter()
                    .take_while(|byte| is_in_run(**byte))
                    .count();
                (length >= SHORTEST_RUN)
                    .then(|| run(rest(), length))
                    .flatten()
            }
            _ => None,
        };
        if let Some((taken, read)) = found {
            let role = if starts_escape(byte) {
                Role::Escape
            } else {
                Role::Run
            };
            layer.swap(written, at..at + taken, &read, role);
            length = taken;
            quoted_end = if byte == b'=' { at + taken } else { 0 };
        }
        at += length;
    }
    layer.finish(written)
}

fn has_encoded_run(text: &str) -> bool {
    runs(text.as_bytes(), SHORTEST_RUN, is_in_run).any(|found| {
        let word = slice(text, found).trim_start_matches(['+', '/', '-', '_']);
        word.len() >= SHORTEST_RUN && run(word, word.len()).is_some()
    })
}

fn starts_escape(byte: u8) -> bool {
    ESCAPE_MARKS.as_bytes().contains(&byte)
}

/// As [`escape`], for mail's `=C3=A9`. It `follows` another if that ends where it starts.
fn quoted_printable(text: &str, follows: bool) -> Option<(usize, String)> {
    let break_at = |at: usize| {
        let rest = slice(text, at..text.len());
        ["=\n", "=\r\n"]
            .iter()
            .find(|it| rest.starts_with(**it))
            .map(|it| it.len())
    };
    if let Some(length) = break_at(0) {
        return Some((length, String::new()));
    }
    // A line may break between the bytes of one letter.
    let (mut row, mut ends) = (Vec::new(), vec![0]);
    while let Some(&end) = ends.last().filter(|_| row.len() < 4) {
        let start = end + break_at(end).unwrap_or(0);
        let digits = slice(text, start..start + 3).strip_prefix('=');
        let digits =
            digits.filter(|it| it.bytes().all(|it| matches!(it, b'0'..=b'9' | b'A'..=b'F')));
        let Some(byte) = digits.and_then(|it| u8::from_str_radix(it, 16).ok()) else {
            break;
        };
        row.push(byte);
        ends.push(start + 3);
    }
    // Alone, most are a setting's value, as in `size=48`. A phone's contacts have every letter so.
    let is_usual = matches!(row.first()?, b' ' | b'@' | 0xC0..)
        && !starts_with_timestamp(slice(text, 1..text.len()));
    if !(is_usual || follows || row.len() > 1) {
        return None;
    }
    let letter = row.utf8_chunks().next()?.valid().chars().next();
    let (bytes, letter) = letter.map_or((1, row[0].into()), |it| (it.len_utf8(), it));
    Some((ends[bytes], letter.to_string()))
}

/// The length of the escape that the text starts with, and what it stands for.
fn escape(text: &str) -> Option<(usize, String)> {
    let number = |digits: Range<usize>, radix| {
        let digits = text.get(digits).filter(|it| !it.starts_with('+'))?;
        u32::from_str_radix(digits, radix).ok()
    };
    let character = |length, code| Some((length, char::from_u32(code)?.to_string()));
    // Bytes in a row, since one letter can take several. Alone, a byte is Latin-1.
    let bytes = |mark: &str, digits: usize, radix| {
        let width = mark.len() + digits;
        let byte = |at: usize| {
            text.get(at..)?.strip_prefix(mark)?;
            u8::try_from(number(at + mark.len()..at + width, radix)?).ok()
        };
        let row: Vec<_> = (0..4).map_while(|index| byte(index * width)).collect();
        match row.utf8_chunks().next()?.valid().chars().next() {
            Some(letter) => character(letter.len_utf8() * width, letter.into()),
            None => character(width, (*row.first()?).into()),
        }
    };
    match text.as_bytes() {
        // UTF-16, read as if it were UTF-8.
        [0, ..] => Some((1, String::new())),
        [b'%', ..] => bytes("%", 2, 16),
        [b'&', rest @ ..] => {
            let entity = text.get(..rest.iter().take(32).position(|byte| *byte == b';')? + 2)?;
            let read = html_escape::decode_html_entities(entity);
            (read != entity).then(|| (entity.len(), read.into_owned()))
        }
        // As a manual page's source has it.
        [b'\\', b'(', b'a', b't', ..] => character(4, '@'.into()),
        [b'\\', b'[', b'a', b't', b']', ..] => character(5, '@'.into()),
        [b'\\', b'u', b'{', rest @ ..] => {
            let end = 3 + rest.iter().take(7).position(|byte| *byte == b'}')?;
            character(end + 1, number(3..end, 16)?)
        }
        [b'\\', b'u', ..] => character(6, number(2..6, 16)?).or_else(|| {
            let pair = [number(2..6, 16)? as u16, number(8..12, 16)? as u16];
            Some((12, String::from_utf16(&pair).ok()?))
        }),
        [b'\\', b'U', ..] => character(10, number(2..10, 16)?),
        [b'\\', b'x', ..] => bytes("\\x", 2, 16),
        [b'\\', b'0'..=b'3', ..] => bytes("\\", 3, 8),
        [b'\\', b'n' | b'r', ..] => character(2, '\n'.into()),
        [b'\\', b' ', ..] => character(2, ' '.into()),
        [b'\\', b't', ..] => character(2, '\t'.into()),
        [b'\\', mark, ..] if mark.is_ascii_punctuation() => character(2, (*mark).into()),
        _ => None,
    }
}

/// The first `length` bytes as hexadecimal or Base64, if they give text.
fn run(text: &str, length: usize) -> Option<(usize, String)> {
    let (run, after) = text.split_at_checked(length)?;
    // Words, and most identifiers, are neither.
    if !run.bytes().skip(1).any(is_unlike_a_word) {
        return None;
    }
    let as_text = |bytes: Vec<u8>| {
        // A wrapped line may begin or end in the middle of a letter.
        let read = match length < SHORTEST_WRAPPED_LINE {
            true => String::from_utf8(bytes).ok()?,
            false => String::from_utf8_lossy(&bytes).into_owned(),
        };
        let is_odd =
            |it: char| it == char::REPLACEMENT_CHARACTER || it.is_control() && !it.is_whitespace();
        let inner = read.trim_matches(char::REPLACEMENT_CHARACTER);
        (!inner.contains(is_odd)).then_some(read)
    };
    let alphabet = match run.contains(['-', '_']) {
        true => &BASE64_URL_SAFE_NO_PAD,
        false => &BASE64_STANDARD_NO_PAD,
    };
    let read = (hex::decode(run).ok().and_then(as_text))
        .or_else(|| as_text(alphabet.decode(run).ok()?))?;
    let rest = match after.trim_start_matches('=') {
        rest if rest.len() == after.len() && length >= SHORTEST_WRAPPED_LINE => {
            rest.trim_start_matches(['\r', '\n'])
        }
        rest => rest,
    };
    Some((text.len() - rest.len(), read))
}
