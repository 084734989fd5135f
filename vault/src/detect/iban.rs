//! International bank account numbers.

use super::Scan;
use crate::Kind;
use crate::text::{Gap, Shape, Source, Text, before};

/// Each country's length, from the IBAN registry.
const LENGTHS: &str = "AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DK18 \
    DO28 EE20 EG29 ES24 FI18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27 JO30 \
    KW30 KZ20 LB28 LC32 LI21 LT20 LU20 LV21 MC27 MD24 ME22 MK19 MR27 MT31 MU30 NL18 NO15 PK24 PL28 PS29 PT25 \
    QA29 RO24 RS22 SA24 SC31 SE24 SI19 SK24 SM27 TN24 TR26 UA29 VA22 VG24 XK20";
const SHORTEST: usize = 15;
const LONGEST: usize = 34;
/// In tokens.
const LABEL_REACH: usize = 4;

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    for start in text.those(|it| matches!(it.shape, Shape::Mixed | Shape::Upper)) {
        if (text.at(start).has_digit() || matches!(text.at(start).len(), 2 | 4))
            && scan.is_free(start)
            && !text.joins(before(start, 1), "-")
            && let Some(end) = read(text, start)
        {
            scan.add(start..end, Kind::Iban);
            // Iban is a given name too.
            let mut earlier = start.saturating_sub(LABEL_REACH)..start;
            if let Some(label) = earlier.find(|at| text.word(*at) == "IBAN") {
                scan.clear(label..label + 1);
            }
        }
    }
}

/// The end of the IBAN at `start`. A valid checksum settles it. A mistyped or misread one is still
/// an account number, so its country's length is enough.
fn read(text: &Text, start: usize) -> Option<usize> {
    let country = text
        .word(start)
        .get(..2)
        .filter(|code| code.bytes().all(|byte| byte.is_ascii_alphabetic()))?;
    let ocr = text.source == Source::Ocr;
    if !(ocr || text.has_digit_in(start..start + 3)) {
        return None;
    }
    let mut compact = zeroize::Zeroizing::new(Vec::with_capacity(LONGEST));
    let mut ends = Vec::new();
    let mut index = start;
    while text.at(index).is_alphanumeric() && text.word(index).is_ascii() {
        let is_prose = matches!(text.at(index).shape, Shape::Lower | Shape::Title)
            && text.at(index).len() != 4;
        if is_prose || compact.len() + text.at(index).len() > LONGEST {
            break;
        }
        compact.extend(
            text.word(index)
                .bytes()
                .map(|byte| byte.to_ascii_uppercase()),
        );
        let is_check_digit = |byte: &u8| byte.is_ascii_digit() || ocr && b"OILSBZG".contains(byte);
        if !compact.iter().skip(2).take(2).all(is_check_digit) {
            return None;
        }
        ends.push((compact.len(), index + 1));
        index += 1 + usize::from(text.joins(index + 1, "-"));
        if text.at(index).gap > Gap::Line {
            break;
        }
    }
    if compact.len() < SHORTEST {
        return None;
    }

    let entry = LENGTHS
        .split(' ')
        .find_map(|entry| entry.strip_prefix(&country.to_ascii_uppercase()));
    let length: Option<usize> = entry.and_then(|length| length.parse().ok());
    let labelled = (1..=LABEL_REACH).any(|back| text.is(before(start, back), &["iban"]));
    let mostly_digits = |len: usize| {
        compact[..len]
            .iter()
            .filter(|byte| byte.is_ascii_digit())
            .count()
            * 2
            > len
    };
    let whole = ends.iter().rev().filter(|(len, _)| *len >= SHORTEST);
    let by_length = |slack: usize| {
        whole.clone().find(|(len, _)| {
            length.is_some_and(|length| length.abs_diff(*len) <= slack) && mostly_digits(*len)
        })
    };
    let is_upper = !text.word(start).contains(char::is_lowercase);
    by_length(0)
        .filter(|(len, _)| is_upper || labelled || ocr || is_valid(&compact[..*len]))
        .or_else(|| {
            whole
                .clone()
                .find(|(len, _)| (length.is_some() || labelled) && is_valid(&compact[..*len]))
        })
        .or_else(|| by_length(2).filter(|_| ocr || labelled))
        .map(|(_, end)| *end)
}

fn is_valid(iban: &[u8]) -> bool {
    let (head, account) = iban.split_at(4);
    let values = account
        .iter()
        .chain(head)
        .filter_map(|byte| char::from(*byte).to_digit(36));
    values.fold(0, |rest, value| {
        (rest * if value < 10 { 10 } else { 100 } + value) % 97
    }) == 1
}
