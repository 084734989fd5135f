//! Replaces look-alike characters with plain ones, and remembers where everything was.

use std::ops::Range;

use zeroize::Zeroizing;

use super::{Source, slice};

/// The zero of each script's decimal digits.
const ZEROS: [u32; 12] = [
    0x660, 0x6F0, 0x966, 0x9E6, 0xA66, 0xAE6, 0xBE6, 0xC66, 0xCE6, 0xD66, 0xE50, 0x1040,
];

pub(super) struct Folded<'a> {
    pub(super) original: &'a str,
    changed: Option<Zeroizing<String>>,
    /// Offsets in the folded text and the original, just after each character that changed size.
    shifts: Vec<(usize, usize)>,
}

impl<'a> Folded<'a> {
    pub(super) fn new(original: &'a str, source: Source) -> Self {
        let mut shifts = Vec::new();
        let is_plain = |character| !is_invisible(character) && plain(character) == character;
        if source == Source::Exact && (original.is_ascii() || original.chars().all(is_plain)) {
            return Self {
                original,
                changed: None,
                shifts,
            };
        }
        let mut text = Zeroizing::new(String::with_capacity(original.len()));
        for (at, character) in original.char_indices() {
            let folded = (!is_invisible(character)).then(|| plain(character));
            text.extend(folded);
            if folded != Some(character) {
                shifts.push((text.len(), at + character.len_utf8()));
            }
        }
        if source == Source::Ocr {
            text = mend_digits(&text);
        }
        Self {
            original,
            changed: Some(text),
            shifts,
        }
    }

    pub(super) fn as_str(&self) -> &str {
        self.changed
            .as_ref()
            .map_or(self.original, |text| text.as_str())
    }

    pub(super) fn original_range(&self, range: &Range<usize>) -> Range<usize> {
        let map = |offset: usize| {
            let passed = self.shifts.partition_point(|(folded, _)| *folded <= offset);
            self.shifts[..passed]
                .last()
                .map_or(offset, |(from, to)| to + (offset - from))
        };
        let start = map(range.start);
        let value = slice(self.original, start..map(range.end));
        start..start + value.trim_end_matches(is_invisible).len()
    }
}

/// Zero-width and direction marks, which can sit inside a value without showing.
fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FEFF}'
    )
}

fn plain(character: char) -> char {
    if character < '\u{85}' || ('\u{A1}'..'\u{660}').contains(&character) {
        return character;
    }
    let code = u32::from(character);
    match character {
        '\u{FF01}'..='\u{FF5E}' => char::from_u32(code - 0xFEE0),
        '\u{2010}'..='\u{2013}' | '\u{2212}' => Some('-'),
        '\u{2018}' | '\u{2019}' => Some('\''),
        '\u{201C}' | '\u{201D}' => Some('"'),
        '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        '\u{1D7CE}'..='\u{1D7FF}' => char::from_digit((code - 0x1D7CE) % 10, 10),
        _ if character.is_whitespace() => Some(' '),
        _ => ZEROS
            .iter()
            .find_map(|zero| char::from_digit(code.checked_sub(*zero)?, 10)),
    }
    .unwrap_or(character)
}

/// Reads `555-O1l2` as digits: a word that is mostly digits, and otherwise letters that OCR
/// confuses with them.
fn mend_digits(text: &str) -> Zeroizing<String> {
    let digit = |character: char| match character {
        '0'..='9' => Some(character),
        'O' | 'o' | 'Q' => Some('0'),
        'I' | 'l' => Some('1'),
        'S' => Some('5'),
        'B' => Some('8'),
        _ => None,
    };
    let mut mended = Zeroizing::new(String::with_capacity(text.len()));
    for piece in text.split_inclusive(|character: char| !character.is_alphanumeric()) {
        let word = piece.trim_end_matches(|character: char| !character.is_alphanumeric());
        let digits = word.bytes().filter(u8::is_ascii_digit).count();
        if word.len() >= 3 && digits * 2 >= word.len() && word.chars().all(|c| digit(c).is_some()) {
            mended.extend(
                piece
                    .chars()
                    .map(|character| digit(character).unwrap_or(character)),
            );
        } else {
            mended.push_str(piece);
        }
    }
    mended
}
