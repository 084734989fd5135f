//! Ids that hold letters: after a label, or in a national format that needs none.
//! Ids of digits alone are read with the other numbers.

use super::Scan;
use super::digits::{Cue, cue_before};
use crate::Kind;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, before};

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

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    for start in 0..text.len() {
        let token = text.at(start);
        let prefix = token.shape == Shape::Upper && token.len() <= 4;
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
        let national = FORMATS
            .iter()
            .find_map(|format| read_format(text, start, format));
        if let Some(end) = national.or_else(|| read_labelled(text, start)) {
            scan.add(start..end, Kind::Id);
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
    (is_id && matches!(cue_before(text, start), Some(Cue::Id | Cue::Ssn))).then_some(end)
}
