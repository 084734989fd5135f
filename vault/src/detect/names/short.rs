//! Names and initials of two letters. The model can hardly tell them from abbreviations.

use crate::Kind;
use crate::detect::{Finding, Rank};
use crate::lexicon::{Class, class_of};
use crate::text::{Gap, Shape, Source, Text, before, word_hash};

/// Calendars have these for weekdays, in one language or another.
const DAYS: &[&str] = &["di", "lu", "mo", "vi"];
/// After a number, these are ounces and months.
const UNITS: &[&str] = &["oz", "mo"];
/// In tokens: `- J.B.`
const LONGEST_MESSAGE: usize = 5;

/// Whether a word such as "Ed" or "Wu" is a name here. In other languages, most are plain words.
pub(super) fn is_name(text: &Text, index: usize, is_among_english: impl Fn() -> bool) -> bool {
    if !text.has(index, Class::SHORT_NAME) || text.at(index).shape != Shape::Title {
        return false;
    }
    let (previous, next) = (before(index, 1), index + 1);
    let beside = [(previous, index), (next, next)];
    let mut beside = (beside.into_iter())
        .filter(|(_, gap)| text.at(*gap).gap <= Gap::Space)
        .map(|(at, _)| text.at(at));
    let is_owner = text.joins(next, "'") && text.is(next + 1, &["s"]);
    let is_joined = [previous, next].iter().any(|at| text.joins(*at, "-_./"));
    let is_a_unit =
        text.is(index, UNITS) && text.at(previous).is_digits() && text.at(index).gap == Gap::Space;
    if is_joined || is_a_unit || text.source == Source::Ocr && text.is(index, &["al"]) {
        // OCR reads "AI" so.
        false
    } else if text.is(index, DAYS) {
        is_owner || is_among_english() && !beside.any(|it| it.len() == 2 && it.is_capitalised())
    } else {
        // OCR reads many an icon as a letter or two.
        is_among_english() || text.source == Source::Exact && !beside.any(|it| it.is_word())
    }
}

/// The initials or the short name that are all of a message, as in an answer to "Who shall I ask?"
pub(crate) fn whole_message(text: &Text) -> Option<Finding> {
    if text.len() > LONGEST_MESSAGE {
        return None;
    }
    let start = usize::from(text.is_mark(0, "-~"));
    let is_dotted = text.at(start).len() == 1 && text.joins(start + 1, ".");
    let end = start + if is_dotted { 3 } else { 1 };
    let letters = text.written(start..end).replace('.', "");
    let class = class_of(word_hash(&letters));
    let is_a_code = text.at(start).shape == Shape::Upper
        && class.has(Class::STATE | Class::COUNTRY | Class::DOMAIN);
    let is_a_word = class.has(Class::ORDINARY | Class::BRIEF) || is_a_code;
    let is_someones = match letters.len() {
        // Without a dash, it answers a question that has letters for its choices.
        1 => start > 0 && text.at(start).is_capitalised(),
        2 => (text.at(start).is_capitalised() || class.has(Class::SHORT_NAME)) && !is_a_word,
        _ => false,
    };
    let is_all = (end..text.len()).all(|at| text.is_mark(at, ".,!?"));
    (is_someones && is_all && letters.bytes().all(|it| it.is_ascii_alphabetic()))
        .then(|| Finding::new(text.bytes(start..end), Kind::Person, Rank::Guess))
}
