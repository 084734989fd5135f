//! Numbers said as words: `oh four double one`, `forty two`.

use super::Scan;
use super::digits::{Cue, Digits, cue_before};
use crate::Kind;
use crate::lexicon::Class;
use crate::text::{Gap, Text, before};

const UNITS: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] = [
    "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
];
/// What a recogniser writes for a digit in the middle of a number.
const HOMOPHONES: [(&str, u8); 7] = [
    ("o", 0),
    ("won", 1),
    ("to", 2),
    ("too", 2),
    ("free", 3),
    ("for", 4),
    ("ate", 8),
];
/// Fewer digits are a time, an amount or a year, unless a label says otherwise.
const MIN_UNLABELLED: usize = 7;

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    let mut start = 0;
    while start < text.len() {
        let leads_words = text.has(start + 1, Class::NUMBER) && text.at(start).is_digits();
        if !(text.has(start, Class::NUMBER) || leads_words) || !scan.is_free(start) {
            start += 1;
            continue;
        }
        let mut digits = Digits {
            is_deliberate: true,
            ..Digits::default()
        };
        let (mut index, mut end, mut words) = (start, start + 1, 0);
        while let Some((group, next)) = read_group(text, index)
            .or_else(|| homophone(text, index))
            .filter(|_| scan.is_free(index))
        {
            digits.all.push_str(&group);
            words += usize::from(!text.at(index).is_digits());
            end = next;
            index = next + usize::from(text.is_mark(next, ",-.") || text.is(next, &["dash"]));
            if text.at(index).gap > Gap::Space {
                break;
            }
        }
        if words < 2 {
            start = end;
            continue;
        }
        digits.groups.push(digits.all.len());
        digits.has_plus = text.is(before(start, 1), &["plus", "+"]);
        let first = start - usize::from(digits.has_plus);
        if let Some(kind) = classify(&digits, cue_before(text, first), words) {
            let sign = if digits.has_plus { "+" } else { "" };
            scan.add_dictated(first..end, kind, format!("{sign}{}", *digits.all));
        }
        start = end;
    }
}

fn classify(digits: &Digits, cue: Option<Cue>, words: usize) -> Option<Kind> {
    let len = digits.all.len();
    let by_form = digits.classify(cue).map(|(kind, _)| kind);
    match cue {
        Some(Cue::Code | Cue::Id | Cue::Card | Cue::Ssn | Cue::Phone) => by_form,
        // "Nineteen ninety, twenty twenty" has eight digits, but only four words.
        _ if len < MIN_UNLABELLED || words < 5 && len < 9 => None,
        _ => by_form.or(Some(Kind::Number)),
    }
}

/// The digits that the words at `index` stand for, and the index after them.
pub(super) fn read_group(text: &Text, index: usize) -> Option<(String, usize)> {
    let unit = |at: usize| {
        UNITS
            .iter()
            .position(|word| text.is(at, &[word]))
            .or(text.is(at, &["oh", "o"]).then_some(0))
    };
    if text.at(index).is_digits() {
        return Some((text.word(index).to_owned(), index + 1));
    }
    if text.is(index, &["double", "triple"]) {
        let digit = unit(index + 1)
            .or_else(|| text.word(index + 1).parse().ok())
            .filter(|digit| *digit < 10)?;
        let times = if text.is(index, &["double"]) { 2 } else { 3 };
        return Some((digit.to_string().repeat(times), index + 2));
    }
    if let Some(tens) = TENS.iter().position(|word| text.is(index, &[word])) {
        let next = index + 1 + usize::from(text.joins(index + 1, "-"));
        let ones = unit(next).filter(|digit| (1..10).contains(digit));
        return Some((
            format!("{}{}", tens + 2, ones.unwrap_or(0)),
            ones.map_or(index + 1, |_| next + 1),
        ));
    }
    let value = unit(index)?;
    Some(if text.is(index + 1, &["hundred"]) {
        (format!("{value}00"), index + 2)
    } else {
        (value.to_string(), index + 1)
    })
}

/// A sound-alike counts only among digit words: "two to three" is a range.
fn homophone(text: &Text, index: usize) -> Option<(String, usize)> {
    let (_, digit) = HOMOPHONES
        .iter()
        .find(|(word, _)| text.is(index, &[word]))?;
    let is_digit = |at: usize| text.is(at, &UNITS[..10]) || text.is(at, &["oh"]);
    (is_digit(before(index, 2)) && is_digit(before(index, 1)) && is_digit(index + 1))
        .then(|| (digit.to_string(), index + 1))
}
