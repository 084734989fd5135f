//! Passwords that were said aloud.

use std::ops::Range;

use super::REMARKS;
use crate::detect::spoken;
use crate::lexicon::Class;
use crate::text::{Gap, Text, before};

const SYMBOLS: &[(&str, char)] = &[
    ("exclamation", '!'),
    ("question", '?'),
    ("hash", '#'),
    ("dollar", '$'),
    ("percent", '%'),
    ("ampersand", '&'),
    ("asterisk", '*'),
    ("star", '*'),
    ("underscore", '_'),
    ("dash", '-'),
    ("hyphen", '-'),
    ("dot", '.'),
];

/// "hunter two exclamation mark": a word, then digits and symbols by name.
pub(super) fn dictated(text: &Text, start: usize) -> Option<(Range<usize>, String)> {
    let mut usable = String::new();
    let (mut index, mut end, mut named, mut words) = (start, start, 0, 0);
    while index < start + 24 && (index == start || text.at(index).gap <= Gap::Space) {
        if let Some((_, symbol)) = SYMBOLS.iter().find(|(name, _)| text.is(index, &[name])) {
            usable.push(*symbol);
            index += 1 + usize::from(text.is(index + 1, &["mark", "point", "sign"]));
            named += 1;
        } else if let Some((digits, next)) = spoken::read_group(text, index) {
            usable.push_str(&digits);
            named += usize::from(index > start && !text.glued(index));
            index = next;
        } else if text.at(index).is_alphanumeric()
            && !text.has(index, Class::FUNCTION)
            && !text.is(index, REMARKS)
        {
            usable.push_str(text.word(index));
            words += 1;
            index += 1;
        } else if text.is_mark(index, "\"")
            || text.is_mark(index, ".,")
                && SYMBOLS.iter().any(|(name, _)| text.is(index + 1, &[name]))
        {
            index += 1;
            continue;
        } else {
            break;
        }
        end = index;
    }
    let is_a_measure = text.is(
        before(end, 1),
        &["characters", "digits", "days", "long", "old"],
    );
    (named > 0 && (words > 0 || usable.len() >= 4) && !is_a_measure).then_some((start..end, usable))
}
