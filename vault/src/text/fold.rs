//! Replaces look-alike characters with plain ones, and remembers where everything was.

use std::ops::Range;

use zeroize::Zeroizing;

use super::{Signs, Source, slice};
use crate::lexicon::dictionary;

/// The zero of each script's decimal digits.
const ZEROS: [u32; 12] = [
    0x660, 0x6F0, 0x966, 0x9E6, 0xA66, 0xAE6, 0xBE6, 0xC66, 0xCE6, 0xD66, 0xE50, 0x1040,
];

pub(super) struct Folded<'a> {
    pub(super) original: &'a str,
    changed: Option<Zeroizing<String>>,
    shifts: Vec<Shift>,
}

/// The offsets just after something that changed size.
struct Shift {
    folded: usize,
    original: usize,
    is_dropped: bool,
}

impl<'a> Folded<'a> {
    pub(super) fn new(original: &'a str, signs: Signs, source: Source) -> Self {
        let mut shifts = Vec::new();
        let is_plain = |it| (' '..='~').contains(&it) || !is_invisible(it) && plain(it) == it;
        let has_code = |(at, _)| colour_code(slice(original, at..original.len())).is_some();
        if source == Source::Exact
            && (!signs.has_odd
                || original.chars().all(is_plain)
                    && !(signs.marks.has_any("\\") && original.match_indices('\\').any(has_code)))
        {
            return Self {
                original,
                changed: None,
                shifts,
            };
        }
        let mut text = Zeroizing::new(String::with_capacity(original.len()));
        let mut rest = original;
        while let Some(character) = rest.chars().next() {
            let code = colour_code(rest);
            let folded = (code.is_none() && !is_invisible(character)).then(|| plain(character));
            rest = slice(rest, code.unwrap_or(character.len_utf8())..rest.len());
            text.extend(folded);
            if folded != Some(character) {
                shifts.push(Shift {
                    folded: text.len(),
                    original: original.len() - rest.len(),
                    is_dropped: folded.is_none(),
                });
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

    pub(super) fn is_changed(&self) -> bool {
        self.changed.is_some()
    }

    pub(super) fn as_str(&self) -> &str {
        self.changed
            .as_ref()
            .map_or(self.original, |text| text.as_str())
    }

    /// What was dropped at either end of the range lies outside it.
    pub(super) fn original_range(&self, range: &Range<usize>) -> Range<usize> {
        let map = |offset: usize, is_start: bool| {
            let is_passed = |it: &Shift| (it.folded, it.is_dropped) <= (offset, is_start);
            let last = self.shifts[..self.shifts.partition_point(is_passed)].last();
            last.map_or(offset, |it| it.original + (offset - it.folded))
        };
        let start = map(range.start, true);
        start..map(range.end, false).max(start)
    }
}

/// The length of a terminal's code for a colour or a style, whose last letter would join the next word.
fn colour_code(text: &str) -> Option<usize> {
    if !text.starts_with(['\u{1B}', '\\']) {
        return None;
    }
    let spellings = ["\u{1B}", r"\u001b", r"\u001B", r"\x1b", r"\033", r"\e"];
    let escape = spellings.iter().find(|it| text.starts_with(*it))?.len();
    match &text.as_bytes()[escape..] {
        [b'(', b'B', ..] => Some(escape + 2),
        [b'[', rest @ ..] => {
            let end = rest.iter().position(|it| !matches!(it, b'0'..=b';'))?;
            // No code has a longer number, and a value must not hide in one.
            let is_short = rest[..end].split(|it| *it > b'9').all(|it| it.len() <= 3);
            (is_short && matches!(rest[end], b'm' | b'K')).then_some(escape + end + 2)
        }
        _ => None,
    }
}

/// A terminal's escape, and zero-width and direction marks, which can sit inside a value without showing.
fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{1B}' | '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FEFF}'
    )
}

fn plain(character: char) -> char {
    if character < '\u{85}' || ('\u{BA}'..'\u{660}').contains(&character) {
        return character;
    }
    let code = u32::from(character);
    match character {
        '\u{FF01}'..='\u{FF5E}' => char::from_u32(code - 0xFEE0),
        '\u{2010}'..='\u{2013}' | '\u{2212}' => Some('-'),
        // A footnote's mark is no digit of the number that it follows.
        '¹' | '²' | '³' | '⁰' | '⁴'..='⁹' => Some('^'),
        // A terminal draws its tables with these.
        '│' | '┃' | '║' | '┆' | '┊' => Some('|'),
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
        } else if piece.ends_with(['=', ':']) && is_a_label(word) {
            mended.push_str(&piece.replace('0', "O"));
        } else {
            mended.push_str(piece);
        }
    }
    mended
}

/// `PASSW0RD`, as OCR reads a terminal's font.
fn is_a_label(word: &str) -> bool {
    word.contains('0') && dictionary::contains(&word.replace('0', "O"))
}
