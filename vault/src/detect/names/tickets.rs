//! Names as airlines write them: `POND/SUMMER MS`.

use std::ops::Range;

use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, before};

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
