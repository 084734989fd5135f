//! Passwords of several words with no quotes around them. Only grammar tells one from a remark.

use std::ops::Range;

use super::{Link, REMARKS};
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, before};

const MOST_WORDS: usize = 8;
/// People put these in a password, and hardly any other word that joins a sentence.
const JOINERS: &[&str] = &["i", "my", "our", "we", "me", "you", "the", "a", "and", "of"];
/// These make a remark of several words. Alone or dictated, each may be a password.
const OF_A_PROMPT: &[&str] = &[
    "characters",
    "digits",
    "bytes",
    "bad",
    "wrong",
    "weak",
    "strong",
    "empty",
    "error",
    "enter",
    "show",
    "reset",
];
/// What may start a new clause after a password.
const CONNECTIVES: &[&str] = &["and", "but", "for", "so", "if", "please", "thanks"];

/// The words after a password's label, up to the end of the clause, a comment or the next setting.
pub(super) struct Phrase<'t> {
    text: &'t Text<'t>,
    /// The tokens of each.
    words: Vec<Range<usize>>,
    /// Whether the label opens its line, as in a note or a file of settings, and unlike "Bad password:".
    is_a_field: bool,
}

impl<'t> Phrase<'t> {
    /// `None` for a command or an expression.
    pub(super) fn read(text: &'t Text, label: usize, start: usize, link: Link) -> Option<Self> {
        // "your password to unlock things" has a purpose after it.
        let is_changed = (1..=3)
            .any(|back| text.is(before(label, back), &["change", "changed", "set", "reset"]));
        if text.is(before(start, 1), &["to"]) && !is_changed {
            return None;
        }
        let (mut words, mut first) = (Vec::new(), start);
        while text.at(first).is_alphanumeric() && words.len() <= MOST_WORDS {
            let is_inside = |at: &usize| {
                text.at(*at).is_alphanumeric()
                    || text.is_mark(*at, "!@#$%&*")
                    || text.joins(*at, "-'_.")
            };
            let end = (first + 1..).find(|at| !text.glued(*at) || !is_inside(at))?;
            if text.glued(end) && text.is_mark(end, ":=") {
                break;
            }
            words.push(first..end);
            match text.at(end).gap {
                Gap::None if text.is_mark(end, "([{</?") => return None,
                Gap::Space if text.is_mark(end, "./$=+*<>{[?:") => return None,
                Gap::Space if text.is_mark(end, "-") && text.glued(end + 1) => return None,
                Gap::Space => first = end,
                _ => break,
            }
        }
        let opening = (0..6)
            .map(|back| before(label, back))
            .find(|at| text.at(*at).gap >= Gap::Wide);
        let is_said = |at: usize| {
            text.has(at, Class::FUNCTION) && !text.is(at, JOINERS) || is_a_remark(text, at)
        };
        let is_a_field = link == Link::Sign && opening.is_some_and(|at| !(at..label).any(is_said));
        Some(Self {
            text,
            words,
            is_a_field,
        })
    }

    /// The bytes of the words that are secret, if there are `fewest` or more.
    pub(super) fn secret(&self, fewest: usize) -> Option<Range<usize>> {
        let (text, words) = (self.text, self.words.as_slice());
        let count = match self.is_a_saying() {
            true => words.len(),
            false => words.iter().take_while(|it| !self.is_grammar(it)).count(),
        };
        let (secret, after) = words.split_at(count);
        let stands_out = secret.iter().any(|word| {
            self.is_mixed(word)
                || text.at(word.start).is_word() && !text.has(word.start, Class::ORDINARY)
        });
        let is_ended = match after.first() {
            Some(next) => stands_out && text.is(next.start, CONNECTIVES),
            None => stands_out || self.is_a_field,
        };
        let tokens = secret.first()?.start..secret.last()?.end;
        (is_ended && (fewest..=MOST_WORDS).contains(&count)).then(|| text.bytes(tokens))
    }

    /// "my dog Spot1", or words of a dictionary that no sentence would string together.
    fn is_a_saying(&self) -> bool {
        let (text, words) = (self.text, &self.words);
        let grammar = Vec::from_iter(words.iter().filter(|it| self.is_grammar(it)));
        let ends_oddly = words.last().is_some_and(|it| text.at(it.start).has_digit());
        let rare = (words.iter()).filter(|it| !text.has(it.start, Class::ORDINARY));
        let is_random = grammar.len() == 1 && rare.count() >= 3 && !self.is_grammar(&words[0]);
        self.is_a_field
            && (is_random || ends_oddly && grammar.iter().all(|it| text.is(it.start, JOINERS)))
    }

    /// Whether the word is one that a sentence about a password has.
    fn is_grammar(&self, word: &Range<usize>) -> bool {
        let (text, first) = (self.text, word.start);
        let is_inflected = text.at(first).shape == Shape::Lower
            && text.at(first).len() > 3
            && ["ed", "ly", "ing", "able"]
                .iter()
                .any(|it| text.word(first).ends_with(it));
        // "is stored safely", but not "is purple flying monkey".
        let is_a_predicate =
            first == self.words[0].start && (is_inflected || text.has(first, Class::PRODUCT));
        let is_of_prose = is_a_predicate || text.is(first, CONNECTIVES);
        !self.is_mixed(word)
            && (text.has(first, Class::FUNCTION | Class::SECRET_CUE)
                || is_a_remark(text, first)
                || is_of_prose && !self.is_a_field)
    }

    fn is_mixed(&self, word: &Range<usize>) -> bool {
        word.clone()
            .any(|at| self.text.at(at).shape == Shape::Mixed)
    }
}

fn is_a_remark(text: &Text, word: usize) -> bool {
    text.is(word, REMARKS) || text.is(word, OF_A_PROMPT)
}
