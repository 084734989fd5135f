//! What a word's place in its sentence says about whether it is a name.

use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, before};

/// In bytes. Alone, a word in capitals that is no longer is likely to be one.
pub(crate) const ABBREVIATION: usize = 4;

/// Whether a word of a longer name should be masked when it shows alone.
pub(crate) fn is_name_part(text: &Text, index: usize) -> bool {
    let token = text.at(index);
    token.is_word()
        && text.word(index).chars().nth(1).is_some()
        && !token
            .class
            .has(Class::PARTICLE | Class::HONORIFIC | Class::RELATION)
        && (!token.class.has(Class::ORDINARY) || token.class.has(Class::WORD_NAME))
}

/// Whether a word that is someone's name is used as one here: "ask Mark", not "Mark as read".
pub(crate) fn is_name_here(text: &Text, index: usize) -> bool {
    let token = text.at(index);
    let is_word = token.class.has(Class::WORD_NAME | Class::PARTICLE) || text.is_plain_word(index);
    if !is_word && token.len() > 2 {
        return true;
    }
    let previous = before(index, 1);
    let is_date = token.class.has(Class::MONTH)
        && (text.at(index + 1).has_digit()
            || text.at(previous).has_digit()
            || text.is(previous, &["in", "of", "last", "next", "until", "since"]));
    if is_date || text.joins(previous, "'") {
        return false;
    }
    let is_possessive = text.joins(index + 1, "'") && text.is(index + 2, &["s"]);
    let is_alone = token.gap >= Gap::Wide
        && (text.at(index + 1).gap >= Gap::Wide || text.is_mark(index + 1, ":,"));
    match token.shape {
        Shape::Title => {
            let in_heading = text.at(previous).shape == Shape::Title
                && text.has(previous, Class::COMMON)
                && !text.has(
                    previous,
                    Class::CONTACT_VERB | Class::GREETING | Class::SIGN_OFF,
                );
            !text.starts_sentence(index) && !in_heading
                || follows_honorific(text, index)
                || token.class.has(Class::WORD_NAME)
                    && (is_possessive || is_alone && !token.class.has(Class::FUNCTION))
                || text.is(
                    index + 1,
                    &[
                        "said", "says", "wrote", "is", "was", "has", "will", "asked", "sent",
                        "called",
                    ],
                ) && !token.class.has(Class::FUNCTION)
        }
        _ => {
            let takes_object = text.is(index + 1, &["as", "all", "it", "this", "them"]);
            is_addressed(text, index) && !takes_object && !token.class.has(Class::FUNCTION)
        }
    }
}

/// Whether the word follows "call", "reply to" or the like.
pub(crate) fn is_addressed(text: &Text, index: usize) -> bool {
    let previous = before(index, 1);
    text.at(index).gap == Gap::Space && text.has(previous, Class::CONTACT_VERB | Class::GREETING)
}

/// Whether the word is part of an identifier, a path or a call.
pub(crate) fn is_code(text: &Text, index: usize) -> bool {
    let previous = before(index, 1);
    text.at(index).shape != Shape::Title
        && (text.joins(previous, "._") || text.joins(index + 1, "._"))
        || text.glued(index + 1) && text.is_mark(index + 1, "(=")
        || text.is_mark(index + 1, ":") && text.is_mark(index + 2, ":")
        || text.glued(index) && text.is_mark(previous, "$&")
        || text.glued(index) && text.is_mark(previous, ":-") && text.is_mark(before(index, 2), ":-")
}

pub(crate) fn follows_honorific(text: &Text, index: usize) -> bool {
    let title = before(index, 1 + usize::from(text.is_mark(before(index, 1), ".")));
    // "20 ms", "miss the bus" and "Elm Dr" are not titles.
    let is_other = text.at(before(title, 1)).is_digits()
        || text.at(title).shape == Shape::Upper && text.at(index).shape != Shape::Upper
        || text.at(title).shape == Shape::Lower && !text.is(title, &["mr", "mrs", "ms", "dr"]);
    text.has(title, Class::HONORIFIC) && !is_other && text.at(index).gap <= Gap::Space
}

/// `KeyRef`, but not `McKay`.
pub(crate) fn is_identifier(text: &Text, index: usize) -> bool {
    let word = text.word(index);
    let rest = ["Mc", "Mac", "De", "Di", "Du", "La", "Le", "Van", "Jo"]
        .iter()
        .find_map(|prefix| word.strip_prefix(prefix))
        .unwrap_or(word);
    text.at(index).shape != Shape::Upper && rest.chars().skip(1).any(char::is_uppercase)
}

/// The `odt` of `thanks.odt`.
pub(crate) fn is_file_ending(text: &Text, index: usize) -> bool {
    text.joins(before(index, 1), ".")
        && text.at(index).shape != Shape::Title
        && (3..=4).contains(&text.at(index).len())
        && !mime_guess::from_ext(text.word(index)).is_empty()
}
