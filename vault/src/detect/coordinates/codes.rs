//! Codes that stand for a latitude and a longitude.

use std::ops::Range;

use super::DECIMALS;
use crate::Kind;
use crate::detect::Scan;
use crate::text::{Shape, Text, before};

pub(in crate::detect) fn find(scan: &mut Scan) {
    let text = scan.text;
    for index in text.those(|it| it.is_mark("+/!")) {
        let tokens = match text.at(index).shape {
            Shape::Mark(b'!') => match in_a_link(text, index) {
                Some(tokens) => tokens,
                None => continue,
            },
            Shape::Mark(b'+') if is_a_plus_code(text, index) => index - 1..index + 2,
            Shape::Mark(b'/') if are_three_words(text, index) => index + 3..index + 8,
            _ => continue,
        };
        if tokens.clone().all(|at| scan.is_free(at)) {
            scan.add(tokens, Kind::Address);
        }
    }
}

/// `!3d48.8587` and `!4d-2.2946`, where a link to Google Maps has its pin.
fn in_a_link(text: &Text, mark: usize) -> Option<Range<usize>> {
    let dot = mark + 2 + 2 * usize::from(text.joins(mark + 2, "-"));
    let is_an_angle = matches!(text.word(mark + 1).as_bytes(), [b'1'..=b'4', b'd', ..])
        && text.glued(mark + 1)
        && text.joins(dot, ".")
        && text.at(dot + 1).is_digits()
        && text.at(dot + 1).len() >= *DECIMALS.start();
    is_an_angle.then_some(mark + 1..dot + 2)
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
