//! Ids that hold letters: after a label, in a national format, or with many digits.
//! Ids of digits alone are read with the other numbers.

use std::ops::Range;

use super::digits::{Cue, cue_before};
use super::{Finding, Rank, Scan};
use crate::Kind;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, Token, before, runs, slice};

/// `A` is a capital and `9` a digit. A space may be left out.
const FORMATS: &[&str] = &[
    "AA 99 99 99 A",      // UK national insurance
    "AAAAAA99A99A999A",   // Italian fiscal code
    "99999999A",          // Spanish DNI
    "A9999999A",          // Spanish NIE, Singapore NRIC
    "AAAAA9999A",         // Indian PAN
    "AAAA999999AAAAAA99", // Mexican CURP
    "999.999.999-99",     // Brazilian CPF
    "756.9999.9999.99",   // Swiss AHV
    "999999-999A",        // Finnish personal code
    "AAAAA999999AA9AA",   // UK driving licence
];
const MAX_TOKENS: usize = 12;
/// In tokens: `Serial Number (system):`.
const LONGEST_LABEL: usize = 6;

/// The lines at the foot of a passport or an identity card are 30, 36 or 44 long. OCR may drop some signs.
const MACHINE_LINE: std::ops::RangeInclusive<usize> = 26..=46;

/// `P<GBRPOND<<SUMMER<<<<`, and the lines beside it, which hold a number and a birthday.
pub(super) fn machine_lines(scan: &mut Scan) {
    let text = scan.text;
    let is_inside = |it: u8| it.is_ascii_uppercase() | it.is_ascii_digit() | (it == b'<');
    let lines = runs(text.as_str().as_bytes(), *MACHINE_LINE.start(), is_inside);
    let lines = Vec::from_iter(lines.filter(|it| MACHINE_LINE.contains(&it.len())));
    for group in lines.chunk_by(|above, below| below.start - above.end <= "\r\n".len()) {
        let is_filled = |it: &Range<usize>| {
            let line = slice(text.as_str(), it.clone());
            line.contains("<<") && !line.starts_with('<')
        };
        if group.iter().any(is_filled) {
            (group.iter()).for_each(|it| scan.push(Finding::new(it.clone(), Kind::Id, Rank::Form)));
        }
    }
}

/// A booking's reference, a car's plate or a device's serial number. They have too few digits to be
/// known by any but the words just before them.
pub(super) fn after_labels(scan: &mut Scan) {
    let text = scan.text;
    let labels = text.of_class(Class::SHORT_ID_CUE);
    for start in labels.filter_map(|label| after_label(text, label)) {
        let is_a_group = |at: usize| {
            text.at(at).is_alphanumeric()
                && text.word(at).is_ascii()
                && !text.word(at).contains(char::is_lowercase)
        };
        let next = |at: &usize| {
            let is_spaced = text.at(at + 1).gap == Gap::Space
                && text.at(*at).len().max(text.at(at + 1).len()) <= 4;
            let next = if text.joins(at + 1, "-") {
                at + 2
            } else {
                is_spaced.then_some(at + 1)?
            };
            is_a_group(next).then_some(next)
        };
        let groups = std::iter::successors(is_a_group(start).then_some(start), next);
        let Some(tokens) = groups.take(MAX_TOKENS).last().map(|last| start..last + 1) else {
            continue;
        };
        let count =
            |test: fn(&u8) -> bool| text.written(tokens.clone()).bytes().filter(test).count();
        let (digits, letters) = (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase));
        // An airline's has six letters or digits, in any mix.
        let is_an_airlines = tokens.len() == 1 && letters == 6 && !text.is_plain_word(start);
        let is_one = letters > 0 && digits > 0 && letters + digits >= 5 || is_an_airlines;
        if is_one && !text.joins(tokens.end, "._/:") && tokens.clone().all(|at| scan.is_free(at)) {
            scan.add(tokens, Kind::Id);
        }
    }
}

pub(super) fn follows_a_label(text: &Text, start: usize) -> bool {
    (start.saturating_sub(LONGEST_LABEL)..start).any(|label| {
        text.has(label, Class::SHORT_ID_CUE) && after_label(text, label) == Some(start)
    })
}

/// Where the value starts, after a `SHORT_ID_CUE` at `label`.
fn after_label(text: &Text, label: usize) -> Option<usize> {
    const FILLERS: &[&str] = &[
        "reference",
        "ref",
        "number",
        "no",
        "code",
        "id",
        "is",
        "(",
        "system",
        ")",
    ];
    let is_filler = |at: &usize| text.is(*at, FILLERS) || text.is_mark(*at, ":#.=_\"");
    let start = (label + 1..=label + LONGEST_LABEL).find(|at| !is_filler(at))?;
    let is_near =
        text.at(start).gap < Gap::Line || start > label + 1 && text.at(start).gap == Gap::Line;
    let is_a_key = (label..start).any(|at| text.is_mark(at, ":="));
    let is_in_a_name =
        text.joins(start - 1, "_.") || text.joins(before(label, 1), "_") && !is_a_key;
    (is_near && !is_in_a_name).then_some(start)
}

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    let may_start =
        |it: &Token| it.has_digit() | (it.shape == Shape::Upper) | it.class.has(Class::LETTER);
    for start in text.those(may_start) {
        let token = text.at(start);
        let prefix = token.shape == Shape::Upper && token.len() <= 4
            || text.is(start + 1, &["-"])
                && token.is_word()
                && token.len() == 1
                && text.joins(start + 1, "-");
        if !(token.has_digit() || prefix)
            || !scan.is_free(start)
            || text.joins(before(start, 1), "-_./")
        {
            continue;
        }
        // Capitals alone start an id only if digits follow.
        if !token.has_digit() && !(start + 1..start + 3).any(|index| text.at(index).has_digit()) {
            continue;
        }
        // Most numbers stand alone, and no form here is that.
        let next = text.at(start + 1);
        if token.is_digits() && !text.glued(start + 1) && !next.has_digit() {
            continue;
        }
        let national = FORMATS
            .iter()
            .find_map(|format| read_format(text, start, format));
        if let Some(end) = national.or_else(|| read_labelled(text, start)) {
            scan.add(start..end, Kind::Id);
        } else if let Some(end) =
            read_bare(text, start).filter(|it| !is_a_standard(text, start..*it))
        {
            scan.push(Finding::new(
                text.bytes(start..end),
                Kind::Number,
                Rank::Guess,
            ));
        }
    }
}

fn read_format(text: &Text, start: usize, format: &str) -> Option<usize> {
    let from = text.at(start).range().start;
    let bytes = &text.as_str().as_bytes()[from..];
    let mut len = 0;
    for wanted in format.bytes() {
        let byte = *bytes.get(len)?;
        let fits = match wanted {
            b'A' => byte.is_ascii_uppercase(),
            b'9' => byte.is_ascii_digit(),
            _ => byte == wanted,
        };
        if !fits && wanted != b' ' {
            return None;
        }
        len += usize::from(fits);
    }
    let end = text.tokens_in(&(from..from + len)).end;
    (text.at(end - 1).range().end == from + len && !text.joins(end, "-_")).then_some(end)
}

fn read_labelled(text: &Text, start: usize) -> Option<usize> {
    if text.has(start, Class::ID_CUE | Class::SSN_CUE | Class::ORDINARY) {
        return None;
    }
    let (mut end, mut digits, mut letters) = (start, 0, 0);
    let mut index = start;
    while index < start + MAX_TOKENS {
        let count = text.word(index).bytes().filter(u8::is_ascii_digit).count();
        digits += count;
        letters += text.at(index).len() - count;
        end = index + 1;
        let next = text.at(end);
        index = if text.joins(end, "-/") {
            end + 1
        } else if next.gap == Gap::Space && next.has_digit() && text.at(index).len() <= 4 {
            end
        } else {
            break;
        };
    }
    let is_id = letters > 0 && digits >= 3 && digits + letters >= 6 && digits + letters <= 24;
    (is_id && matches!(cue_before(text, start), Some(Cue::Id | Cue::Ssn))
        || is_id
            && digits >= 6
            && !text.written(start..end).contains("0x")
            && cue_before(text, start) == Some(Cue::Acronym))
    .then_some(end)
}

/// Many digits with a few letters, and nothing to say that they are a hash, a time, a size or a ticket.
fn read_bare(text: &Text, start: usize) -> Option<usize> {
    let mut end = start + 1;
    while end < start + MAX_TOKENS && text.joins(end, "-") {
        end += 2;
    }
    let word = text.written(start..end);
    let count = |test: fn(&u8) -> bool| word.bytes().filter(test).count();
    let (digits, capitals, small) = (
        count(u8::is_ascii_digit),
        count(u8::is_ascii_uppercase),
        count(u8::is_ascii_lowercase),
    );
    if digits < 6 || !(1..=10).contains(&(capitals + small)) || word.len() > 20 || !word.is_ascii()
    {
        return None;
    }
    let is_hash = capitals + small > 1 && word.bytes().all(|it| it.is_ascii_hexdigit())
        || word.starts_with("0x")
        || small == 1 && word.bytes().all(|it| it.is_ascii_hexdigit());
    let is_time = word.starts_with("20") && word.contains('T') || text.joins(end, ":");
    let is_size = word.split('x').all(|side| side.parse::<u16>().is_ok())
        || ["ms", "ns", "us", "px", "b", "B", "s", "L", "K", "kB", "KB"]
            .iter()
            .any(|unit| {
                word.strip_suffix(unit)
                    .is_some_and(|it| it.parse::<u64>().is_ok() && digits != 8)
            });
    let is_ticket = text.at(start).shape == Shape::Upper && text.at(start).len() > 2;
    let is_other = is_hash
        || is_time
        || is_size
        || is_ticket
        || small > 2
        || small > 0 && digits < 7
        || text.joins(end, "_./")
        || text.is_mark(before(start, 1), "#");
    (!is_other && cue_before(text, start) != Some(Cue::Harmless)).then_some(end)
}

/// `ISO8859-15`.
fn is_a_standard(text: &Text, tokens: Range<usize>) -> bool {
    const MOST_DIGITS: usize = 7;
    let body = (text.word(tokens.start)).trim_end_matches(|it: char| it.is_ascii_digit());
    let digits = text.written(tokens).bytes().filter(u8::is_ascii_digit);
    (["iso", "iec", "ieee", "rfc"].iter()).any(|it| body.eq_ignore_ascii_case(it))
        && digits.count() <= MOST_DIGITS
}
