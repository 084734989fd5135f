//! Latitudes and longitudes, and codes for them, that are fine enough to point at a house.

mod codes;

use std::ops::{Range, RangeInclusive};

pub(super) use self::codes::find as find_codes;
use super::Scan;
use crate::Kind;
use crate::lexicon::dictionary;
use crate::text::{Gap, Text, Token, before, ends_in, slice};

/// Four decimals are eleven metres. Longer fractions than the most are arithmetic.
const DECIMALS: RangeInclusive<usize> = 4..=8;
/// As many as an angle with four decimals has, in whatever notation.
const FEWEST_DIGITS: usize = 6;
/// In tokens: `48/1, 51/1, 3140/100`.
const LONGEST_ANGLE: usize = 14;
/// In tokens, back to one of these words.
const REACH: usize = 160;
const OF_A_MAP: &[&str] = &[
    "coordinates",
    "linestring",
    "polygon",
    "geometry",
    "openstreetmap",
];
/// In tokens: `,98.5],[-`, with a height.
const BETWEEN_POINTS: usize = 8;
const DEGREES: &[&str] = &["°", "deg", "degrees"];
const LABELS: &[&str] = &["lat", "latitude", "lon", "lng", "long", "longitude"];

pub(super) fn find(scan: &mut Scan) {
    let (text, mut last_pair) = (scan.text, None);
    for index in text.those(Token::is_digits) {
        if !scan.is_free(index) {
            continue;
        }
        let start = index - usize::from(text.is_mark(before(index, 1), "-") && text.glued(index));
        let label = (1..=5)
            .map(|back| before(start, back))
            .find(|at| !text.is_mark(*at, ":=>\"'(["))
            .filter(|at| is_label(text.word(*at)));
        let alone = || match text.word(label?).ends_with("E7") {
            true => Some(index + 1),
            false => is_decimal(text, index, 180).then_some(index + 3),
        };
        // A route has more points than the word before it reaches.
        let follows_a_pair = last_pair.is_some_and(|end| index <= end + BETWEEN_POINTS);
        let pair = decimal_pair(text, index, follows_a_pair);
        last_pair = pair.or(last_pair);
        let end = pair.or_else(|| signed_pair(text, index)).or_else(alone);
        let tokens = (end.map(|end| start..end))
            .or_else(|| nautical_pair(text, index))
            .or_else(|| in_parts(text, start, index, label));
        if let Some(tokens) = tokens {
            scan.add(tokens, Kind::Address);
        }
    }
}

/// `lat`, `maxlon` or `GPSLatitude`, but not `flat` or `along`.
fn is_label(word: &str) -> bool {
    // Google's history has whole numbers, of ten-millionths.
    let end = word.len() - if ends_in(word, "e7") { 2 } else { 0 };
    let word = slice(word, 0..end);
    let is_a_prefix = |len: usize| len == 0 || len >= 3 && !dictionary::contains(word);
    (LABELS.iter()).any(|it| ends_in(word, it) && is_a_prefix(word.len() - it.len()))
}

fn is_decimal(text: &Text, index: usize, most: u8) -> bool {
    text.joins(index + 1, ".")
        && !text.joins(before(index, 1), ".")
        && !text.joins(index + 3, ".")
        && text
            .word(index)
            .parse()
            .is_ok_and(|degrees: u8| degrees <= most)
        && text
            .word(index + 2)
            .bytes()
            .take_while(u8::is_ascii_digit)
            .count()
            >= *DECIMALS.start()
}

/// `48.8587,2.2946`, `48.8587° N, 2.2946° E`. Maps' files have the longitude first.
fn decimal_pair(text: &Text, first: usize, follows_one: bool) -> Option<usize> {
    if !is_decimal(text, first, 180) {
        return None;
    }
    let is_on_a_map = || {
        let mut earlier = first.saturating_sub(REACH)..first;
        let sign = usize::from(text.is_mark(before(first, 1), "-"));
        follows_one
            || text.word(before(first, 2 + sign)) == "POINT"
            || earlier.any(|at| text.is(at, OF_A_MAP))
    };
    let is_between = |at: &usize| text.is_mark(*at, ",-/") || text.is(*at, &["°", "n", "s"]);
    let second = (first + 3..first + 8).find(|at| !is_between(at))?;
    let is_usual =
        is_decimal(text, first, 90) && second > first + 3 && !text.is_mark(first + 3, "/");
    // Small or many, they are weights or measurements.
    let is_series = text.is_mark(second + 3, ",")
        && is_decimal(
            text,
            second + 4 + usize::from(text.is_mark(second + 4, "-")),
            180,
        )
        || text.is_mark(before(first, 1), ",") && text.joins(before(first, 3), ".");
    let is_small = [first, second]
        .iter()
        .all(|at| text.at(*at).len() == 1 && text.word(*at) < "2");
    let is_fine = text.is_mark(before(first, 1), "@=")
        || [first, second]
            .iter()
            .all(|at| DECIMALS.contains(&text.at(at + 2).len()));
    let is_a_pair = text.at(second).gap <= Gap::Space
        && is_decimal(
            text,
            second,
            if is_decimal(text, first, 90) { 180 } else { 90 },
        );
    (is_a_pair && !is_small && (is_usual && is_fine && !is_series || is_on_a_map()))
        .then_some(second + 3)
}

/// `+48.8587-002.2946`, as a phone's video has it.
fn signed_pair(text: &Text, first: usize) -> Option<usize> {
    let is_signed = |at: usize| text.is_mark(before(at, 1), "+-") && text.glued(at);
    let is_padded = text.at(first).len() == 2 && text.at(first + 4).len() == 3;
    (is_padded && is_signed(first) && text.glued(first + 3) && is_signed(first + 4))
        .then_some(first + 7)
        .filter(|_| is_decimal(text, first, 90) && is_decimal(text, first + 4, 180))
}

/// `4807.038,N,01131.000,E`, as a receiver sends it.
fn nautical_pair(text: &Text, first: usize) -> Option<Range<usize>> {
    let is_a_half = |at: usize, digits: usize, sides: [&str; 2]| {
        text.at(at).len() == digits
            && text.joins(at + 1, ".")
            && text.joins(at + 3, ",")
            && sides.contains(&text.word(at + 4))
    };
    (is_a_half(first, 4, ["N", "S"]) && is_a_half(first + 6, 5, ["E", "W"]))
        .then_some(first..first + 11)
}

/// Degrees, minutes and seconds: `48°51'31.4"N`, `N 48 deg 51.52'`, or in any notation after a label.
fn in_parts(text: &Text, start: usize, first: usize, label: Option<usize>) -> Option<Range<usize>> {
    let has_unit = text.is(first + 1, DEGREES) && text.at(first + 2).has_digit();
    // A program has `long` for a type.
    let is_labelled = label.is_some_and(|it| !text.is(it, &["long"]));
    if !(has_unit || is_labelled) || !text.word(first).parse().is_ok_and(|it: u8| it <= 180) {
        return None;
    }
    let is_a_side = |word: &str| ["N", "S", "E", "W"].contains(&word);
    let after_digits = |at: usize| {
        text.word(at)
            .trim_start_matches(|it: char| it.is_ascii_digit())
    };
    let is_inside = |at: &usize| {
        let is_a_unit = text.is(*at, &["′", "″", "min", "minutes", "sec", "seconds"])
            || *at == first + 1 && has_unit;
        let is_a_mark = text.is_mark(*at, ".'\"\\") || !has_unit && text.is_mark(*at, ",/");
        text.at(*at).gap <= Gap::Space && (text.at(*at).is_digits() || is_a_unit || is_a_mark)
    };
    let next = (first + 1..first + LONGEST_ANGLE).find(|at| !is_inside(at))?;
    if text.at(next).gap <= Gap::Space && is_a_side(after_digits(next)) && next > first + 2 {
        return Some(start..next + 1);
    }
    let end = (first..next).rfind(|at| text.at(*at).is_digits())? + 1;
    let side = before(first, 1);
    if has_unit && is_a_side(text.word(side)) && text.at(first).gap <= Gap::Space {
        return Some(side..end);
    }
    let digits = text.written(first..end).bytes().filter(u8::is_ascii_digit);
    // Few angles but a place's are given to the second.
    let is_fine = is_labelled || (first..end).filter(|at| text.at(*at).is_digits()).count() >= 3;
    (is_fine && digits.count() >= FEWEST_DIGITS - usize::from(has_unit)).then_some(start..end)
}
