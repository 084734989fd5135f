//! What signs a message. Initials tell the model nothing, and a name such as Sunny misleads it.

use std::ops::Range;

use crate::lexicon::Class;
use crate::text::{Gap, Shape, Source, Text, before};

/// The fewest tokens in a line of prose, with its full stop.
const PROSE: usize = 5;

/// What signs in a person's place.
const OFFICES: &[&str] = &[
    "team",
    "support",
    "admin",
    "sales",
    "staff",
    "management",
    "billing",
    "accounts",
    "reception",
    "security",
    "marketing",
    "finance",
    "payroll",
    "helpdesk",
    "webmaster",
];

pub(super) fn at(text: &Text, index: usize) -> Option<Range<usize>> {
    // Either starts a line, or follows a dash that does.
    if text.at(index).gap < Gap::Line && !text.is_mark(before(index, 1), "-~") {
        return None;
    }
    initials(text, index).or_else(|| is_a_lone_name(text, index).then_some(index..index + 1))
}

/// Whether the word has a line to itself, under one such as `Kindest regards,`.
fn is_a_lone_name(text: &Text, index: usize) -> bool {
    let (token, closing) = (text.at(index), before(index, 2));
    token.gap >= Gap::Line
        && text.is_mark(before(index, 1), ",")
        && text.has(closing, Class::SIGN_OFF)
        && (0..3).any(|back| {
            let first = text.at(before(closing, back));
            let opens = back < 2 || text.is(before(closing, back), &["with", "all", "lots"]);
            opens && first.gap >= Gap::Line && first.shape == Shape::Title
        })
        && token.shape == Shape::Title
        && text.at(index + 1).gap >= Gap::Line
        && !token
            .class
            .has(Class::FUNCTION | Class::PRODUCT | Class::RELATION)
        && !text.is(index, OFFICES)
}

/// The initials from `index`, if they have a line to themselves after prose or a sign-off.
fn initials(text: &Text, index: usize) -> Option<Range<usize>> {
    let token = text.at(index);
    // OCR reads many an icon as a letter or two.
    if token.len() > 2 || text.source == Source::Ocr {
        return None;
    }
    let has_dash = token.gap < Gap::Line && text.is_mark(before(index, 1), "-~");
    let first = index - usize::from(has_dash);
    let is_dotted = text.joins(index + 1, ".") && text.at(index + 2).len() == 1;
    let end = index + if is_dotted { 3 } else { 1 };
    let end = end + usize::from(is_dotted && text.is_mark(end, "."));
    let is_a_line = text.at(first).gap >= Gap::Line && text.at(end).gap >= Gap::Line;
    let is_ended = text.is_mark(before(first, 1), ".?!");
    let is_of_prose = |at: usize| text.at(at).gap <= Gap::Space;
    let follows_prose = first >= PROSE && is_ended && (first + 1 - PROSE..first).all(is_of_prose);
    let last_word = before(first, 1 + usize::from(text.is_mark(before(first, 1), ",!")));
    let follows_sign_off = text.has(last_word, Class::SIGN_OFF);
    // A lone letter may be a list's, and "No" a button.
    let is_marked = has_dash || is_dotted || token.shape == Shape::Upper && token.len() == 2
        // After the end of a message, it can be little else.
        || token.len() == 2 && end == text.len() && text.at(first).gap == Gap::Paragraph;
    let is_a_word = token.len() == 2 && text.has(index, Class::ORDINARY);
    // `-rf` is a flag, except as the last word of a message.
    let is_signed = match token.is_capitalised() {
        true => follows_prose || follows_sign_off,
        false => has_dash && end == text.len() && follows_sign_off,
    };
    (is_a_line && is_signed && is_marked && !is_a_word).then_some(index..end)
}
