//! Who speaks, in a saved chat: `[02/01/2027, 14:02:11] River: ok` or `[14:03] <river_b> yes`.

use std::ops::Range;

use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, before};

/// In tokens.
const LONGEST_NAME: usize = 6;
const LONGEST_TIME: usize = 16;
/// What a log has in that place.
const LEVELS: &[&str] = &[
    "debug", "trace", "info", "notice", "warn", "warning", "error", "fatal", "critical",
];

/// The speaker's name from `index`.
pub(super) fn at(text: &Text, index: usize) -> Option<Range<usize>> {
    if !text.has_any_mark(":") {
        return None;
    }
    let is_a_nick = text.is_mark(before(index, 1), "<") && text.glued(index);
    let mark = before(index, 1 + usize::from(is_a_nick));
    if !(text.is_mark(mark, "]-") || is_a_nick && text.at(mark).is_digits()) || text.glued(mark + 1)
    {
        return None;
    }
    let start =
        (mark.saturating_sub(LONGEST_TIME)..=mark).rfind(|at| text.at(*at).gap >= Gap::Line)?;
    let is_of_a_time = |at: usize| !text.at(at).is_word() || text.is(at, &["am", "pm"]);
    let has = |marks| (start..mark).any(|at| text.is_mark(at, marks));
    if text.at(mark + 1).gap > Gap::Space || !(start..=mark).all(is_of_a_time) || !has(":") {
        return None;
    }
    let mut rest =
        (index + 1..=index + LONGEST_NAME).take_while(|at| text.at(*at).gap <= Gap::Space);
    let end = rest.find(|at| text.is_mark(*at, if is_a_nick { ">" } else { ":" }))?;
    // A chat has a comma after its date, and few logs do.
    let is_a_name = is_a_nick
        || has(",")
            && has("/.")
            && text.at(index).shape == Shape::Title
            && text.at(end - 1).is_capitalised();
    let is_no_one = end == index + 1
        && (text.is(index, LEVELS) || text.has(index, Class::RELATION | Class::FUNCTION));
    (is_a_name && !is_no_one && !text.glued(end + 1)).then_some(index..end)
}
