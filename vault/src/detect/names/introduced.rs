//! "My name is summer pond". Said so, even plain words in lower case are a name.

use std::ops::Range;

use super::worded;
use crate::detect::Scan;
use crate::labels::is_certain;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, before};

const OWNERS: &[&str] = &["my", "his", "her"];
const PARTS: &[&str] = &["first", "last", "middle", "maiden", "given", "family"];
const MOST_WORDS: usize = 4;

/// The name that the label at `label` leads to.
pub(super) fn after(scan: &Scan, label: usize) -> Option<Range<usize>> {
    let text = scan.text;
    let is_owned = (1..=5).any(|back| text.is(before(label, back), OWNERS));
    let is_a_part = text.is(before(label, 1), PARTS) || text.is(label, &["surname"]);
    // "My file's name is…" and "my company name is…" are no person's.
    let owner = before(
        label,
        1 + 2 * usize::from(text.is_mark(before(label, 2), "'")),
    );
    let is_a_persons = is_a_part
        || text.is(owner, OWNERS)
        || text.is(owner, &["full", "real", "legal", "child", "friend", "baby"])
        || text.has(owner, Class::RELATION);
    if is_a_part && let Some(name) = in_a_form(text, label) {
        return Some(name);
    }
    let verb = label + 1 + usize::from(text.is_mark(label + 1, "'"));
    let is_changed = is_a_part && text.is(verb, &["to"]);
    let start = verb + 1;
    let is_told = (text.is(verb, &["is", "s", "was"]) || is_changed) && (is_owned || is_a_part);
    if !is_told || text.at(start).gap > Gap::Space || !may_be_one(text, start) {
        return None;
    }
    let is_inside = |at: &usize| {
        text.at(*at).gap <= Gap::Space && (may_be_one(text, *at) || text.joins(*at, "-"))
    };
    let end = start + (start..start + MOST_WORDS).take_while(is_inside).count();
    let ends_a_clause = text.at(end).gap >= Gap::Line
        || text.is_mark(end, ".,;!")
        || text.is(end, &["and", "but", "please"]);
    let stands_out = !text.is_plain_word(start) && !text.has(start, Class::WORD_NAME)
        || is_a_persons && text.at(start).is_capitalised();
    let grown = (stands_out && scan.is_free(start)).then(|| worded::grow(scan, start));
    let is_whole = is_owned && is_a_persons && ends_a_clause;
    let end = is_whole.then_some(end).max(grown.map(|it| it.end))?;
    Some(start..end)
}

/// `Last name Pond`, as a form's text has it. In `Last Name Field`, all is one title.
fn in_a_form(text: &Text, label: usize) -> Option<Range<usize>> {
    let first = if text.is(label, &["surname"]) {
        label
    } else {
        before(label, 1)
    };
    let is_a_label =
        text.at(first).is_capitalised() && (first == label || text.at(label).shape != Shape::Title);
    let is_inside = |at: &usize| {
        text.at(*at).gap <= Gap::Space
            && (text.at(*at).is_capitalised()
                && may_be_one(text, *at)
                && !is_certain(text.word(*at))
                || text.joins(*at, "-'"))
    };
    let start = label + 1;
    let end = start + (start..start + MOST_WORDS).take_while(is_inside).count();
    let ends_a_field = text.at(end).gap >= Gap::Wide || text.at(end).is_capitalised();
    (is_a_label && end > start && !text.glued(start) && ends_a_field).then_some(start..end)
}

/// Whether the word is none that a remark on a name has, as "wrong" and "misspelled" are.
fn may_be_one(text: &Text, index: usize) -> bool {
    let word = text.word(index);
    let is_inflected = || {
        ["ed", "ly", "ing", "ful", "able", "spelt"]
            .iter()
            .any(|it| word.ends_with(it))
            && !text.at(index).is_capitalised()
            && text.is_plain_word(index)
    };
    text.at(index).is_word()
        && !text.has(index, Class::HONORIFIC)
        && (!text.has(index, Class::ORDINARY) && !is_inflected()
            || text.has(index, Class::WORD_NAME)
                && (text.at(index).is_capitalised() || !text.has(index, Class::FUNCTION)))
}
