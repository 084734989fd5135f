//! A postcode that only words lead to: "my zip code is 97301", `--postcode 2041`, "PLZ 50667".

use std::ops::Range;

use crate::Kind;
use crate::detect::{Scan, spelling};
use crate::labels::Field;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, before};

const LINKS: &[&str] = &["is", "was", "to", "of", "ist", "lautet", "est", "es", "é"];
/// In letters and digits.
const LENGTH: std::ops::RangeInclusive<usize> = 3..=10;

pub(in crate::detect) fn find(scan: &mut Scan) {
    let text = scan.text;
    let labels = text.of_class(Class::POSTCODE_CUE | Class::GLOSSED);
    for label in labels.filter(|at| is_label(text, *at)) {
        let start = label + 1 + usize::from(text.is(label + 1, LINKS));
        if text.at(start).gap != Gap::Space {
            continue;
        }
        // An archive has this name too, and a size after it.
        let fits = |length: usize| match text.is(label, &["zip"]) {
            true => length == 5 || length == 9,
            false => LENGTH.contains(&length),
        };
        let is_free = |tokens: Range<usize>| tokens.into_iter().all(|at| scan.is_free(at));
        if let Some(it) = spelling::read(text, start)
            .filter(|it| it.end > start + 2 && !text.joins(start + 1, "-"))
        {
            if fits(it.spelt.len()) && is_free(start..it.end) {
                scan.add_dictated(start..it.end, Kind::Address, it.spelt);
            }
        } else if let Some(tokens) = written(text, start) {
            let length = (text.written(tokens.clone()).chars()).filter(|it| it.is_alphanumeric());
            if fits(length.count()) && is_free(tokens.clone()) {
                scan.add(tokens, Kind::Address);
            }
        }
    }
}

fn is_label(text: &Text, last: usize) -> bool {
    let is_one = |first: usize| {
        Field::after_key(text.written(first..last + 1)).is_some_and(|it| it.is_postcode())
    };
    !text.joins(before(last, 1), "./") && (last.saturating_sub(2)..=last).any(is_one)
}

/// `97301-1234`, `k1a 0b1`, `1012 AB`, `114 55`.
fn written(text: &Text, start: usize) -> Option<Range<usize>> {
    let next = start + 1 + usize::from(text.joins(start + 1, "-"));
    let token = text.at(next);
    let is_a_half = token.gap <= Gap::Space
        && token.len() <= 4
        && (text.at(start).len() <= 4 || text.glued(next))
        && (token.has_digit() || token.shape == Shape::Upper && token.len() == 2);
    let end = if is_a_half { next + 1 } else { start + 1 };
    (text.at(start).has_digit() && !text.joins(end, "./:")).then_some(start..end)
}
