//! Names with the surname first: `Pond, Summer` and `Pond, S. J.` The model has seen few whose surname is a word.

use crate::detect::model::Scores;
use crate::lexicon::Class;
use crate::text::{Gap, Text, before, ends_in};

/// After the comma.
const MOST_GIVEN: usize = 3;

/// Whether the word, a comma and given names or initials fill an entry of a list.
pub(super) fn is_surname(text: &Text, scores: &Scores, index: usize, sure: f32) -> bool {
    let token = text.at(index);
    let is_spoken = token
        .class
        .has(Class::GREETING | Class::SIGN_OFF | Class::FUNCTION)
        || token.class.has(Class::ORDINARY) && !token.class.has(Class::WORD_NAME);
    let opens = token.gap >= Gap::Wide || text.is_mark(before(index, 1), ":;|-.,&(\"");
    // "Agreed, Summer".
    let is_a_remark = || {
        text.is_plain_word(index)
            && ["ed", "ly", "ful"]
                .iter()
                .any(|it| ends_in(text.word(index), it))
    };
    if !(has_comma(text, index) && opens) || is_spoken || is_a_remark() {
        return false;
    }
    let is_given = |at: &usize| {
        let word = text.at(*at);
        word.shape == token.shape && word.gap <= Gap::Space && scores.person(*at) >= sure
    };
    let names = (index + 2..).take(MOST_GIVEN).take_while(is_given).count();
    let end = after_initials(text, index + 2 + names);
    end > index + 2 && ends_an_entry(text, end)
}

/// Where a sentence goes on, the letters are no initials: "Summer, P.S. call me".
fn ends_an_entry(text: &Text, end: usize) -> bool {
    text.at(end).gap >= Gap::Wide
        || text.is_mark(end, ";|()<\"")
        || text.is_mark(before(end, 1), ".") && text.is_mark(end, ",&")
}

/// The end of the initials that follow this surname and its comma.
pub(super) fn initials_end(text: &Text, surname: usize) -> Option<usize> {
    let end = after_initials(text, surname + 2);
    (has_comma(text, surname) && end > surname + 2 && ends_an_entry(text, end)).then_some(end - 1)
}

fn has_comma(text: &Text, surname: usize) -> bool {
    text.at(surname).is_capitalised()
        && text.is_mark(surname + 1, ",")
        && text.at(surname + 2).gap == Gap::Space
}

/// The token after the letters and full stops that start here.
fn after_initials(text: &Text, start: usize) -> usize {
    let is_one = |at: &usize| {
        let token = text.at(*at);
        token.len() == 1
            && token.is_capitalised()
            && token.gap <= Gap::Space
            && text.is_mark(at + 1, ".")
    };
    let letters = (start..).step_by(2).take(MOST_GIVEN);
    start + 2 * letters.take_while(is_one).count()
}
