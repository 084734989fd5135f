//! Latitudes and longitudes, and codes for them, that are fine enough to point at a house.

use super::Scan;
use crate::Kind;
use crate::lexicon::dictionary;
use crate::text::{Gap, Shape, Text, Token, before};

/// Four decimals are eleven metres. Longer fractions than the most are arithmetic.
const DECIMALS: std::ops::RangeInclusive<usize> = 4..=8;
const LABELS: &[&str] = &["lat", "latitude", "lon", "lng", "long", "longitude"];

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    for index in text.those(Token::is_digits) {
        if !scan.is_free(index) {
            continue;
        }
        let start = index - usize::from(text.is_mark(before(index, 1), "-") && text.glued(index));
        let label = (1..=4)
            .map(|back| before(start, back))
            .find(|at| !text.is_mark(*at, ":=>\"'"));
        let end = match label {
            Some(label) if is_decimal(text, index, 180) && is_label(text.word(label)) => {
                Some(index + 3)
            }
            _ => decimal_pair(text, index).or_else(|| degrees_and_minutes(text, index)),
        };
        if let Some(end) = end {
            scan.add(start..end, Kind::Address);
        }
    }
}

pub(super) fn find_codes(scan: &mut Scan) {
    let text = scan.text;
    for (index, token) in text.tokens().iter().enumerate() {
        let tokens = match token.shape {
            Shape::Mark(b'+') if is_a_plus_code(text, index) => index - 1..index + 2,
            Shape::Mark(b'/') if are_three_words(text, index) => index + 3..index + 8,
            _ => continue,
        };
        if tokens.clone().all(|at| scan.is_free(at)) {
            scan.add(tokens, Kind::Address);
        }
    }
}

/// `CWC8+R9`, as Google Maps gives for a house with no street.
fn is_a_plus_code(text: &Text, plus: usize) -> bool {
    let (area, place) = (text.word(before(plus, 1)), text.word(plus + 1));
    let mut signs = area.chars().chain(place.chars());
    text.joins(plus, "+")
        && matches!((area.len(), place.len()), (4 | 6 | 8, 2 | 3))
        && signs.clone().all(|it| "23456789CFGHJMPQRVWX".contains(it))
        && signs.any(char::is_alphabetic)
        && !text.joins(before(plus, 2), "+/")
        && !text.joins(plus + 2, "+/")
}

/// `///filled.count.soap`, which is a square of three metres to what3words.
fn are_three_words(text: &Text, slash: usize) -> bool {
    text.written(slash..slash + 3) == "///"
        && !text.glued(slash)
        && text.glued(slash + 3)
        && [3, 5, 7]
            .iter()
            .all(|at| text.at(slash + at).shape == Shape::Lower)
        && [4, 6].iter().all(|at| text.joins(slash + at, "."))
        && !text.joins(slash + 8, "./_")
}

/// `lat`, `maxlon` or `GPSLatitude`, but not `flat` or `along`.
fn is_label(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let is_a_prefix = |it: &str| it.is_empty() || it.len() >= 3 && !dictionary::contains(&word);
    LABELS
        .iter()
        .any(|it| word.strip_suffix(it).is_some_and(is_a_prefix))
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

/// `48.8587,2.2946`, `48.8587° N, 2.2946° E`.
fn decimal_pair(text: &Text, first: usize) -> Option<usize> {
    if !is_decimal(text, first, 90) {
        return None;
    }
    let is_between = |at: &usize| text.is_mark(*at, ",-") || text.is(*at, &["°", "n", "s"]);
    let second = (first + 3..first + 8).find(|at| !is_between(at))?;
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
    (second > first + 3
        && text.at(second).gap <= Gap::Space
        && is_decimal(text, second, 180)
        && is_fine
        && !is_series
        && !is_small)
        .then_some(second + 3)
}

/// `48°51'31.4"N`.
fn degrees_and_minutes(text: &Text, index: usize) -> Option<usize> {
    let has_minutes = text.is(index + 1, &["°"]) && text.at(index + 2).is_digits();
    let is_inside = |at: &usize| {
        text.at(*at).is_digits() || text.is_mark(*at, ".'\"") || text.is(*at, &["′", "″"])
    };
    let side = has_minutes.then(|| (index + 2..index + 10).find(|at| !is_inside(at)))??;
    ["N", "S", "E", "W"]
        .contains(&text.word(side))
        .then_some(side + 1)
}
