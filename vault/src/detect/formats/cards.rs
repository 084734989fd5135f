//! What a reader types for a card: a bank card's stripe, and the barcode on an American driver's licence.

use std::ops::Range;

use super::{add, lines};
use crate::Kind;
use crate::detect::{Finding, Rank, Scan};
use crate::text::{Shape, Text, before, slice};

/// AAMVA's codes, which run straight into their values: `DCSPOND`.
const ELEMENTS: &[(&[&str], Kind)] = &[
    (
        &["DAA", "DAB", "DAC", "DAD", "DBG", "DBN", "DCS", "DCT"],
        Kind::Person,
    ),
    (
        &["DAG", "DAH", "DAI", "DAK", "DAL", "DAN", "DAP"],
        Kind::Address,
    ),
    (&["DBB"], Kind::Dob),
    (&["DAQ", "DCF", "DCK"], Kind::Id),
];
/// In bytes.
const CODE: usize = 3;
const DATE: usize = 8;
/// In tokens, from a stripe's first caret to its second.
const LONGEST_HOLDER: usize = 12;

/// `%B4111111111111111^POND/SUMMER^2905101…?`. What follows the name has the expiry and a check value.
pub(super) fn find_stripes(scan: &mut Scan) {
    let text = scan.text;
    for caret in text.those(|it| it.is_mark("^")) {
        let number = before(caret, 1);
        let digits = text.word(number).strip_prefix('B').unwrap_or_default();
        if !(12..=19).contains(&digits.len()) || !digits.bytes().all(|it| it.is_ascii_digit()) {
            continue;
        }
        let end = text.at(number).range().end;
        scan.push(Finding::new(
            end - digits.len()..end,
            Kind::Card,
            Rank::Form,
        ));
        if let Some(second) = (caret + 1..caret + LONGEST_HOLDER).find(|at| text.is_mark(*at, "^"))
        {
            add(scan, caret + 1..second, &Kind::Person);
            if text.at(second + 1).has_digit() {
                add(scan, second + 1..second + 2, &Kind::Secret);
            }
        }
    }
}

pub(super) fn find_licences(scan: &mut Scan) {
    let text = scan.text;
    let mut long = text.those(|it| (it.shape == Shape::Mixed) & (it.len() >= CODE + DATE));
    if !long.any(|at| has_a_birthday(text.word(at))) {
        return;
    }
    for mut line in lines(text) {
        // A reader that acts as a keyboard drops the line breaks, and then no value's end can be told.
        let written = text.written(line.clone());
        if has_a_birthday(written) && written.contains("DAQ") {
            let is_coded = |at: &usize| text.at(*at).shape == Shape::Mixed;
            let first = line.clone().find(is_coded).unwrap_or(line.start);
            let last = line.rfind(|at| text.at(*at).is_alphanumeric());
            add(scan, first..last.unwrap_or(first) + 1, &Kind::Id);
        }
    }
    let all = Vec::from_iter(lines(text).map(|line| (element(text, &line), line)));
    for run in all.split(|(bytes, _)| bytes.is_none()) {
        if !(run.iter()).any(|(_, line)| has_a_birthday(text.word(line.start))) {
            continue;
        }
        for (bytes, line) in run {
            let Some(bytes) = bytes else { continue };
            let code = slice(text.as_str(), bytes.start..bytes.start + CODE);
            match ELEMENTS.iter().find(|(codes, _)| codes.contains(&code)) {
                Some((_, kind)) => {
                    let value = bytes.start + CODE..bytes.end;
                    scan.push(Finding::new(value, kind.clone(), Rank::Form));
                }
                None => scan.clear(line.clone()),
            }
        }
    }
}

/// Words in capitals hold the other codes too, but none is followed by a whole date.
fn has_a_birthday(written: &str) -> bool {
    let is_a_date = |it: &str| it.bytes().take_while(u8::is_ascii_digit).count() == DATE;
    written.split("DBB").skip(1).any(is_a_date)
}

/// The bytes of a line's code and value. The first follows the header and the card's type: `ANSI 6360…DLDAQ…`.
fn element(text: &Text, line: &Range<usize>) -> Option<Range<usize>> {
    let (bytes, written) = (text.bytes(line.clone()), text.written(line.clone()));
    let is_typed = |at: &usize| *at == 0 || written.as_bytes()[at - 1].is_ascii_digit();
    let kind =
        (written.find("DLD").filter(is_typed)).or_else(|| written.find("IDD").filter(is_typed));
    let start = kind.map_or(0, |at| at + "DL".len());
    let code = written.as_bytes().get(start..start + CODE)?;
    (code.starts_with(b"D") && code.iter().all(u8::is_ascii_uppercase))
        .then_some(bytes.start + start..bytes.end)
}
