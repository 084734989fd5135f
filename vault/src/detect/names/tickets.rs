//! Names as airlines and medical scanners write them: `POND/SUMMER MS`, `Pond^Summer`.

use std::ops::Range;

use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, before, slice};

const TITLES: &[&str] = &["mr", "mrs", "ms", "miss", "mstr", "dr"];
const LABELS: &[&str] = &["passenger", "passengers", "pax", "traveler", "traveller"];
/// In tokens, on each side of the slash.
const LONGEST_HALF: usize = 3;

/// The name around a slash. `INPUT/OUTPUT` has no title after it, and no label before.
pub(super) fn around(text: &Text, slash: usize) -> Option<Range<usize>> {
    let is_part = |at: usize| {
        let is_a_word =
            text.at(at).shape == Shape::Upper && !text.is(at, TITLES) && !text.is(at, LABELS);
        is_a_word && !text.has(at, Class::PERSON_LABEL) || text.joins(at, "-")
    };
    let is_near = |at: usize| text.at(at).gap <= Gap::Space;
    let surname = (1..=LONGEST_HALF)
        .take_while(|back| is_part(before(slash, *back)) && is_near(slash + 1 - back));
    let given = (slash + 1..=slash + LONGEST_HALF).take_while(|at| is_part(*at) && is_near(*at));
    let name = slash - surname.count()..slash + 1 + given.count();
    if !text.joins(slash, "/") || name.start == slash || name.end == slash + 1 {
        return None;
    }
    let has_title =
        text.is(name.end, TITLES) && text.at(name.end).shape == Shape::Upper && is_near(name.end);
    let label = before(
        name.start,
        1 + usize::from(text.is_mark(before(name.start, 1), ":")),
    );
    let is_labelled =
        text.is(label, LABELS) || text.is(label, &["name"]) && text.is(before(label, 1), LABELS);
    (has_title || is_labelled).then_some(name)
}

/// The name around a caret. A program has one between constants or short variables.
pub(super) fn around_caret(text: &Text, caret: usize) -> Option<Range<usize>> {
    let (first, mut end) = (before(caret, 1), caret);
    if !text.is_mark(before(first, 1), "'\"[") {
        return None;
    }
    while text.joins(end, "^") && text.at(end + 1).is_capitalised() {
        end += 2;
    }
    let is_whole = text.is_mark(end, "'\"]");
    let is_typed = (2..=3).any(|back| text.word(before(first, back)) == "PN");
    let is_a_name = |at: usize| text.at(at).shape == Shape::Title && text.at(at).len() > 2;
    (end > caret && is_whole && (is_typed || is_a_name(first) && is_a_name(caret + 1)))
        .then_some(first..end)
}

/// The bytes of the name and the booking's reference that a boarding pass's barcode starts with:
/// `M1POND/SUMMER         EKQWXZP LHRJFK`.
pub(super) fn on_a_pass(text: &Text, token: usize) -> Option<[Range<usize>; 2]> {
    let start = text.at(token).range().start;
    let (name, booking) = (start + 2..start + 22, start + 23..start + 30);
    let is_filled = |part: &Range<usize>, test: fn(u8) -> bool| {
        let part = slice(text.as_str(), part.clone());
        !part.is_empty() && part.bytes().all(|it| test(it) || it.is_ascii_uppercase())
    };
    let is_one = matches!(
        text.word(token).as_bytes(),
        [b'M', b'1'..=b'4', b'A'..=b'Z', ..]
    ) && is_filled(&name, |it| b" /-".contains(&it))
        && is_filled(&booking, |it| it == b' ' || it.is_ascii_digit())
        && is_filled(&(booking.end..booking.end + 6), |_| false);
    let trimmed =
        |part: Range<usize>| part.start..part.start + slice(text.as_str(), part).trim_end().len();
    is_one.then(|| [name, booking].map(trimmed))
}
