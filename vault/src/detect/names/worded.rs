//! Names that the words alone give away: common given names, titles, greetings and signatures.

use std::ops::Range;

use super::MAX_NAME_TOKENS;
use crate::detect::Scan;
use crate::lexicon::Class;
use crate::name_words::{follows_honorific, is_addressed, is_code, is_name_here};
use crate::text::{Gap, Shape, Text, before};

pub(super) fn is_name(scan: &Scan, index: usize) -> bool {
    let text = scan.text;
    by_context(scan, index)
        || is_first_name_word(text, index)
        || text.has(index, Class::GIVEN) && !is_code(text, index) && is_name_here(text, index)
}

/// A first name that is also a word, after a verb such as "call" or before a surname.
fn is_first_name_word(text: &Text, index: usize) -> bool {
    if !text.has(index, Class::WORD_GIVEN) || is_code(text, index) {
        return false;
    }
    let is_object = is_addressed(text, index) && !text.has(before(index, 1), Class::FUNCTION);
    let has_surname = text.at(index).shape == Shape::Title
        && text.at(index + 1).shape == Shape::Title
        && text.at(index + 1).gap == Gap::Space
        && !text.has(index + 1, Class::ORDINARY)
        && !text.is_plain_word(index + 1);
    has_surname || is_object && is_name_here(text, index)
}

/// A title, a greeting, a label, a signature or a mail header says that a name is here.
fn by_context(scan: &Scan, index: usize) -> bool {
    let text = scan.text;
    let token = text.at(index);
    if token.class.has(Class::ORDINARY) && !token.class.has(Class::WORD_NAME)
        || token.class.has(Class::HONORIFIC)
    {
        return false;
    }
    let is_word = token.class.has(Class::FUNCTION)
        || token.class.has(Class::WORD_NAME) && token.shape == Shape::Lower;
    let previous = before(index, 1);
    let introduced = text.is(previous, &["named"])
        && text.is(
            before(index, 2),
            &["contact", "person", "friend", "someone"],
        );
    if !is_word && (follows_honorific(text, index) || introduced) {
        // Any word can follow "Mr." as a surname, but not "President".
        let is_short_title = text.at(previous).len() <= 4;
        return token.is_capitalised() && is_short_title || !text.is_plain_word(index);
    }
    if !token.is_capitalised() || is_code(text, index) || token.len() < 2 {
        return false;
    }

    let lead = (1..=3)
        .map(|back| before(index, back))
        .find(|at| !text.is_mark(*at, ",:\"'"))
        .unwrap_or(previous);
    let labelled =
        text.has(lead, Class::PERSON_LABEL) && (lead + 1..index).any(|at| text.is_mark(at, ":"));
    let greeted = text.has(lead, Class::GREETING)
        && token.gap == Gap::Space
        && !text.is(lead, &["welcome", "morning"]);
    let signed = text.has(lead, Class::SIGN_OFF)
        && token.gap >= Gap::Line
        && (lead + 1 < index || text.at(lead).gap >= Gap::Line);
    let may_head = text.has_any_mark("<")
        && (index + 2..index + MAX_NAME_TOKENS).any(|at| text.is_mark(at, "<"));
    if !(labelled || greeted || signed || may_head && text.at(index + 1).gap <= Gap::Space) {
        return false;
    }
    let end = grow(scan, index).end;
    let ends_field = text.at(end).gap >= Gap::Wide || !text.at(end).is_alphanumeric();
    let bracket = end + usize::from(text.is_mark(end, "\""));
    let heads_address = text.is_mark(bracket, "<") && scan.is_in_a_value(bracket + 1);
    // A file and a product have a "name" too, so one word after that label needs more.
    let is_thing = text.is(lead, &["name"])
        && end == index + 1
        && !text.is(
            before(lead, 1),
            &["first", "last", "full", "your", "family", "given"],
        )
        || text.is(lead, &["name"])
            && text.is(
                before(lead, 1),
                &[
                    "file", "product", "company", "project", "app", "host", "device",
                ],
            );
    !is_word
        && (heads_address && (end > index + 1 || !text.is_plain_word(index))
            || token.shape == Shape::Title && greeted && !text.is_plain_word(index)
            || ends_field
                && signed
                && !text.is_plain_word(index)
                && (token.shape == Shape::Title || token.len() <= 3)
            || ends_field
                && labelled
                && !is_thing
                && !(index..end).all(|at| text.is_plain_word(at))
                && (token.shape == Shape::Title || end > index + 1))
}

/// The whole name around the word at `index`: more names, initials, particles, hyphens.
pub(super) fn grow(scan: &Scan, index: usize) -> Range<usize> {
    let text = scan.text;
    let seed = text.at(index);
    let is_initial = |at: usize| {
        text.at(at).is_word() && text.word(at).chars().nth(1).is_none() && scan.is_free(at)
    };
    let is_part = |at: usize| {
        let token = text.at(at);
        if !token.is_word()
            || !scan.is_free(at)
            || is_initial(at)
            || token.class.has(Class::HONORIFIC | Class::PRODUCT)
        {
            return false;
        }
        // A surname follows the first name, so a word that only the dictionary knows may be one there.
        let is_surname_place = at == index + 1 && token.is_capitalised();
        let is_plain_word =
            token.class.has(Class::ORDINARY) || !is_surname_place && text.is_plain_word(at);
        let is_like_seed = seed.is_capitalised() && token.shape == seed.shape;
        let is_surname_word = token.class.has(Class::WORD_NAME)
            && !token.class.has(Class::FUNCTION | Class::MONTH)
            && at > index;
        // Without the model, a capital at the start of a sentence says nothing.
        let is_opening =
            at < index && text.starts_sentence(at) && !token.class.has(Class::WORD_NAME);
        is_like_seed && (!is_plain_word && !is_opening || is_surname_word)
            || token.class.has(Class::GIVEN) && !is_plain_word
    };
    let is_bridge = |at: usize| {
        is_initial(at) && text.at(at).is_capitalised()
            || text.has(at, Class::PARTICLE) && scan.is_free(at)
    };
    // The mark between two parts of a name: Jean-Luc, O'Neil, J. Smith.
    let links = |mark: usize| {
        text.joins(mark, "-")
            || text.joins(mark, "'") && !text.is(mark + 1, &["s", "d", "ll", "ve", "t", "m", "re"])
            || text.is_mark(mark, ".") && text.glued(mark) && is_initial(before(mark, 1))
    };

    let mut end = index + 1;
    let mut next = end;
    while next < index + MAX_NAME_TOKENS {
        let hyphenated = text.joins(next, "-")
            && text.at(next + 1).is_word()
            && !text.has(next + 1, Class::ORDINARY)
            && text.at(next + 1).is_capitalised();
        next += usize::from(links(next));
        if text.at(next).gap > Gap::Space
            || !(is_part(next) || is_bridge(next) || hyphenated && scan.is_free(next))
        {
            break;
        }
        let is_last_initial =
            is_initial(next) && text.is_mark(next + 1, ".") && !text.is(next, &["i", "a"]);
        if !is_bridge(next)
            || is_last_initial
            || text.at(next).is_capitalised() && !is_initial(next)
        {
            end = next + 1;
        }
        next += 1;
    }

    let mut start = index;
    while index - start < MAX_NAME_TOKENS && text.at(start).gap <= Gap::Space {
        let linked = links(before(start, 1));
        let previous = before(start, 1 + usize::from(linked));
        let is_lead = is_bridge(previous) && linked && !text.joins(before(previous, 1), ".'");
        if !is_part(previous) && !is_lead {
            break;
        }
        start = previous;
    }
    start..end
}
