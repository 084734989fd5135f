//! What to make of the model's answer.

use super::{LIKELY, POSSIBLE, SURE};
use crate::detect::model::Scores;
use crate::lexicon::Class;
use crate::name_words::{is_addressed, is_code, is_identifier, is_name_here};
use crate::text::{Gap, Shape, Text, before};

pub(super) fn by_model(text: &Text, scores: &Scores, index: usize) -> bool {
    let (token, person) = (text.at(index), scores.person(index));
    let never = Class::HONORIFIC | Class::PRODUCT | Class::RELATION;
    let opens_letter =
        token.class.has(Class::GREETING | Class::SIGN_OFF) && text.starts_sentence(index);
    if token.len() < 2 || token.class.has(never) || opens_letter {
        return false;
    }
    if is_unknown_addressee(text, scores, index) {
        return true;
    }
    if person < POSSIBLE {
        return (scores.is_rare(index) || scores.is_rare(index + 1))
            && (is_unknown_pair(text, scores, index) || follows_article(text, scores, index));
    }
    if is_identifier(text, index) {
        return false;
    }
    // "Okafor, Maria", as directories write it.
    let is_inverted = token.shape == Shape::Title
        && text.is_mark(index + 1, ",")
        && text.has(index + 2, Class::GIVEN);
    if is_inverted
        && !token.class.has(Class::ORDINARY)
        && scores.place(index) < SURE
        && !text.is_plain_word(index)
    {
        return true;
    }
    if token.class.has(Class::WORD_NAME) {
        let is_word = token.class.has(Class::ORDINARY) || token.shape == Shape::Lower;
        return person >= if is_word { SURE } else { LIKELY }
            || !token.class.has(Class::FUNCTION | Class::MONTH)
                && is_addressed(text, index)
                && !text.has(before(index, 1), Class::FUNCTION)
                && is_name_here(text, index);
    }
    if text.is_plain_word(index) {
        return person >= SURE
            && token.is_capitalised()
            && !text.starts_sentence(index)
            && !token.class.has(Class::FUNCTION);
    }
    if is_code(text, index) {
        return person >= SURE && (token.shape == Shape::Title || token.class.has(Class::GIVEN));
    }
    let is_elsewhere = scores.place(index) >= SURE;
    person >= LIKELY
        || !is_elsewhere
            && (is_addressed(text, index)
                || token.shape == Shape::Title && scores.is_rare(index) && person >= LIKELY / 3.0)
        || is_unknown_pair(text, scores, index)
}

/// Two capitalised words that are in no dictionary and are not a place. With little around them,
/// the model takes many a foreign name for a company's.
fn is_unknown_pair(text: &Text, scores: &Scores, first: usize) -> bool {
    let is_unknown = |index: usize| {
        text.at(index).shape == Shape::Title
            && text.at(index).len() > 2
            && text.at(index).class == Class::NONE
            && !is_identifier(text, index)
            && !text.is_plain_word(index)
    };
    let initial =
        usize::from(text.at(first + 1).shape == Shape::Upper && text.at(first + 1).len() == 1);
    let second = first + 1 + initial + usize::from(initial == 1 && text.is_mark(first + 2, "."));
    // The model only guesses at two words that it has never met, unless the sentence points to a place.
    let is_a_guess = scores.is_rare(first)
        && scores.is_rare(second)
        && !text.is(before(first, 1), &["in", "at", "near", "of"]);
    let is_place =
        initial == 0 && !is_a_guess && scores.place(first).max(scores.place(second)) >= SURE;
    text.at(second).gap == Gap::Space
        && (scores.is_rare(first) || scores.is_rare(second))
        && !is_place
        && is_unknown(first)
        && is_unknown(second)
}

/// "Ask thandiwe": a rare word after a verb that takes a person. At the end of a short command,
/// the model has too little to go by.
fn is_unknown_addressee(text: &Text, scores: &Scores, index: usize) -> bool {
    let verbs = [
        "ask", "tell", "thank", "invite", "remind", "call", "text", "email", "message", "cc",
    ];
    let handing = [
        "send", "sending", "transfer", "pay", "give", "forward", "reply", "write",
    ];
    // After "send it to", the model takes many a name for a town's.
    let receives = text.is(before(index, 1), &["to"])
        && text.at(index).shape == Shape::Title
        && (2..=5).any(|back| text.is(before(index, back), &handing));
    is_addressed(text, index)
        && is_rare_stranger(text, scores, index)
        && (receives || text.is(before(index, 1), &verbs) && scores.place(index) < SURE)
}

/// A word that is in no list or dictionary, and that the model has not met whole.
pub(super) fn is_rare_stranger(text: &Text, scores: &Scores, index: usize) -> bool {
    let token = text.at(index);
    token.len() > 3
        && token.class == Class::NONE
        && scores.is_rare(index)
        && !text.is_plain_word(index)
        && !is_identifier(text, index)
        && !is_code(text, index)
}

/// `al-Rashid`.
fn follows_article(text: &Text, scores: &Scores, index: usize) -> bool {
    text.at(index).shape == Shape::Title
        && text.joins(before(index, 1), "-")
        && text.is(before(index, 2), &["al", "el"])
        && scores.place(index) < SURE
}
