//! Which tokens only the model can judge, and what it reads with them.

use std::ops::Range;

use crate::detect::scan::Scan;
use crate::lexicon::{Class, class_of, dictionary};
use crate::name_words::{is_addressed, is_file_ending, is_identifier};
use crate::text::{Gap, Shape, Text, before, is_unspaced, word_hash};

/// The tokens on each side of an open one that are read with it.
const CONTEXT: usize = 5;
/// The most tokens at the middle of one window. Attention is quadratic, so this keeps long texts linear.
const LONGEST_MIDDLE: usize = 40;
/// How far after a street a number may be its postcode.
const POSTCODE_REACH: usize = 12;
/// Unlike Green and Gray, these are hardly ever surnames.
const PLAIN_COLOURS: &[&str] = &["red", "orange", "yellow", "blue", "purple"];

pub(super) struct Window {
    pub(super) read: Range<usize>,
    /// From its first open token to its last.
    pub(super) middle: Range<usize>,
}

/// A token is judged by its neighbours alone. Names stand in JSON, logs and code as they do in prose.
pub(super) fn open_tokens(scan: &Scan) -> Vec<bool> {
    let (text, mut last_address) = (scan.text, None);
    let open = (0..text.len()).map(|index| {
        if scan.is_address(index) {
            last_address = Some(index);
        }
        let may_be_postcode = text.at(index).has_digit()
            && text.at(index).len() >= 3
            && last_address.is_some_and(|last| index - last <= POSTCODE_REACH);
        scan.is_free(index) && (may_be_postcode || is_open(text, index))
    });
    open.collect()
}

fn is_open(text: &Text, index: usize) -> bool {
    let (token, previous) = (text.at(index), before(index, 1));
    if !token.is_alphanumeric() || token.is_digits() || !(2..=48).contains(&token.len()) {
        return false;
    }
    if text.is_mark(previous, "@") && text.glued(index) {
        return true;
    }
    let is_host = text.joins(index + 1, ".") && text.has(index + 2, Class::DOMAIN)
        || text.is(before(index, 2), &["www"]);
    // The "ll" of "I'll".
    let is_ending = text.joins(previous, "'") && token.len() == 2;
    let is_day = text.is(index, &["sun"])
        && (text.at(index + 1).shape != Shape::Title
            || text.is(index + 1, &["mon"])
            || text.has(index + 1, Class::MONTH));
    // Finder lists its tags so.
    let is_a_colour = token.gap >= Gap::Wide
        && text.at(index + 1).gap >= Gap::Wide
        && (text.is(index, PLAIN_COLOURS) || text.is(index, &["green", "gray", "grey"]))
        && (text.is(previous, PLAIN_COLOURS) || text.is(index + 1, PLAIN_COLOURS));
    // A program's, as in `'Ж'`. One character can be a Chinese surname.
    let is_a_letter = text.is_mark(previous, "'")
        && text.is_mark(index + 1, "'")
        && text.word(index).chars().nth(1).is_none()
        && !text.word(index).starts_with(is_unspaced);
    if is_host
        || is_a_letter
        || is_a_colour
        || is_file_ending(text, index)
        || is_day
        || is_compound(text, index)
        || is_ending
        || is_stretched(text.word(index))
        || token
            .class
            .has(Class::HONORIFIC | Class::INFORMAL | Class::PRODUCT | Class::RELATION)
    {
        return false;
    }
    if token.shape == Shape::Mixed {
        let word = text.word(index);
        // Every window of a terminal names its device.
        return word.chars().take(3).all(char::is_alphabetic)
            && !word.starts_with("tty")
            && !word.chars().all(|it| it.is_ascii_hexdigit());
    }
    if token.class.has(Class::WORD_NAME) {
        let is_a_command = text.starts_sentence(index)
            && (text.is(
                index + 1,
                &["as", "all", "it", "this", "them", "you", "i", "we", "the"],
            ) || text.is(index + 2, &["as"]));
        let is_a_thing = text.is(previous, &["the", "a", "my", "your"]);
        return (token.is_capitalised()
            || is_addressed(text, index)
            || token.class.has(Class::WORD_GIVEN) && !is_a_thing)
            && !is_a_command;
    }
    // Any word can be a surname, and a lone capital inside a sentence may be one.
    let stands_out = token.shape == Shape::Title
        && token.gap == Gap::Space
        && !token.class.has(Class::ORDINARY)
        && text
            .at(before(index, 1 + usize::from(text.is_mark(previous, ","))))
            .shape
            == Shape::Lower
        && !text.is(
            previous,
            &[
                "the", "a", "an", "your", "as", "click", "open", "press", "select", "choose",
            ],
        );
    // A thing would have an article: "Barb has left".
    let is_a_subject = token.shape == Shape::Title
        && !token
            .class
            .has(Class::FUNCTION | Class::MONTH | Class::NUMBER)
        && (!token.class.has(Class::ORDINARY) || text.starts_sentence(index))
        && text.at(index + 1).gap == Gap::Space
        && text.is(
            index + 1,
            &[
                "is", "was", "has", "had", "does", "did", "will", "said", "says", "wrote", "and",
            ],
        );
    // A surname may come first: "Pond, Summer".
    let is_inverted = token.is_capitalised()
        && !token.class.has(Class::ORDINARY)
        && text.is_mark(index + 1, ",")
        && text.at(index + 2).is_capitalised()
        && (text.at(index + 2).len() == 1 && text.is_mark(index + 3, ".")
            || !text.is_plain_word(index + 2));
    stands_out || is_a_subject || is_inverted || !text.is_plain_word(index)
}

/// "Sooo" and "goooood", but not "Mikeeee".
fn is_stretched(word: &str) -> bool {
    let runs = || word.as_bytes().chunk_by(u8::eq_ignore_ascii_case);
    let shortened = |kept: usize| {
        let letters = runs().flat_map(|run| &run[..if run.len() > 2 { kept } else { run.len() }]);
        String::from_iter(letters.map(|it| char::from(*it)))
    };
    if !word.is_ascii() || runs().all(|run| run.len() <= 2) {
        return false;
    }
    let words = [1, 2].map(shortened);
    let has = |word: &str, class| class_of(word_hash(word)).has(class);
    let is_a_name = |word: &str| has(word, Class::GIVEN | Class::WORD_NAME);
    let is_plain =
        |word: &str| has(word, Class::ORDINARY | Class::INFORMAL) || dictionary::contains(word);
    words.iter().any(|it| is_plain(it)) && !words.iter().any(|it| is_a_name(it))
}

/// `PostalCode`, but not `JoAnne`.
fn is_compound(text: &Text, index: usize) -> bool {
    let word = text.word(index);
    let first_end = word
        .char_indices()
        .skip(1)
        .find(|(_, letter)| letter.is_uppercase());
    let first = first_end.and_then(|(end, _)| word.get(..end));
    text.at(index).shape != Shape::Mixed
        && is_identifier(text, index)
        && first.is_none_or(dictionary::contains)
}

pub(super) fn around(text: &Text, open: &[bool]) -> Vec<Window> {
    let mut middles: Vec<Range<usize>> = Vec::new();
    for index in (0..open.len()).filter(|index| open[*index]) {
        match middles.last_mut() {
            Some(last)
                if index <= last.end + 2 * CONTEXT && index - last.start < LONGEST_MIDDLE =>
            {
                last.end = index + 1
            }
            _ => middles.push(index..index + 1),
        }
    }
    let window = |middle: Range<usize>| Window {
        read: middle.start.saturating_sub(CONTEXT)..(middle.end + CONTEXT).min(text.len()),
        middle,
    };
    middles.into_iter().map(window).collect()
}
