//! What a reader types for a card: a bank card's stripe, and the barcode on an American driver's licence.

use std::ops::Range;

use super::{add, lines};
use crate::Kind;
use crate::detect::{Finding, Rank, Scan};
use crate::text::{Text, before};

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
const CODE: usize = 3;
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
    // Words in capitals start with these codes too, but none is followed by a whole date.
    let is_a_birthday = |at: usize| {
        let date = text.word(at).strip_prefix("DBB").unwrap_or_default();
        date.len() == 8 && date.bytes().all(|it| it.is_ascii_digit())
    };
    if !text
        .those(|it| it.starts_line() & (it.len() == CODE + 8))
        .any(is_a_birthday)
    {
        return;
    }
    let all = Vec::from_iter(lines(text).map(|line| (element(text, &line), line)));
    for run in all.split(|(bytes, _)| bytes.is_none()) {
        if !run.iter().any(|(_, line)| is_a_birthday(line.start)) {
            continue;
        }
        for (bytes, line) in run {
            let Some(bytes) = bytes else { continue };
            let code = text
                .as_str()
                .get(bytes.start..bytes.start + CODE)
                .unwrap_or_default();
            match ELEMENTS.iter().find(|(codes, _)| codes.contains(&code)) {
                Some((_, kind)) => {
                    scan.push(Finding::new(
                        bytes.start + CODE..bytes.end,
                        kind.clone(),
                        Rank::Form,
                    ));
                }
                None => scan.clear(line.clone()),
            }
        }
    }
}

/// The bytes of a line's code and value. The first follows the header and the card's type: `ANSI 6360…DLDAQ…`.
fn element(text: &Text, line: &Range<usize>) -> Option<Range<usize>> {
    let (bytes, written) = (text.bytes(line.clone()), text.written(line.clone()));
    let start = match written.find("ANSI ") {
        Some(_) => written.find("DLD").or_else(|| written.find("IDD"))? + "DL".len(),
        None => 2 * usize::from(written.starts_with("DLD") || written.starts_with("IDD")),
    };
    let code = written.as_bytes().get(start..start + CODE)?;
    (code.starts_with(b"D") && code.iter().all(u8::is_ascii_uppercase))
        .then_some(bytes.start + start..bytes.end)
}
