//! User names: after an at sign, and wherever the model sees one.

use std::ops::Range;

use super::model::Scores;
use super::{Finding, Rank, Scan};
use crate::Kind;
use crate::lexicon::dictionary;
use crate::name_words::is_file_ending;
use crate::text::{Gap, Shape, Text, before};

/// The model's probability that makes a handle of a word, and that does so after an at sign.
const SURE: f32 = 0.7;
const POSSIBLE: f32 = 0.1;
/// The same for a word that is made of someone's name.
const NAMED: f32 = 0.01;
const MAX_TOKENS: usize = 12;
const NOBODY: &[&str] = &[
    "root",
    "admin",
    "git",
    "www",
    "nobody",
    "ubuntu",
    "username",
    "linuxbrew",
    "postgres",
];
/// A name follows these, which makes the model take them for one.
const DOCUMENTATION_TAGS: &[&str] = &["author", "authors", "copyright", "maintainer"];
/// `* @since 1.2`. A list has the same star before a handle, so no other word counts.
const COMMENT_TAGS: &[&str] = &[
    "deprecated",
    "example",
    "internal",
    "license",
    "link",
    "package",
    "param",
    "return",
    "returns",
    "see",
    "since",
    "throws",
    "todo",
    "type",
    "typedef",
    "var",
    "version",
];
const CREDITS: &[&str] = &["by", "thanks", "cc", "ping", "via"];

pub(super) fn find(scan: &mut Scan, scores: &Scores) {
    let text = scan.text;
    if scores.is_empty() && !text.has_any_mark("@") {
        return;
    }
    for index in 0..text.len() {
        let found = match text.at(index).shape {
            Shape::Mark(b'@') if is_a_tag(text, index) => {
                scan.clear(index + 1..index + 2);
                None
            }
            Shape::Mark(b'@') if !text.joins(index, "@") => mention(text, scores, index + 1),
            _ if scores.is_open(index) && is_scored(text, scores, index) => {
                Some(whole(text, index))
            }
            _ => None,
        };
        if let Some(tokens) = found.filter(|it| it.clone().all(|at| scan.is_free(at))) {
            scan.push(Finding::new(text.bytes(tokens), Kind::Person, Rank::Guess));
        }
    }
}

fn is_a_tag(text: &Text, sign: usize) -> bool {
    let follows_a_comment_mark = text.is_mark(before(sign, 1), "*/")
        && (1..=3).any(|back| text.at(before(sign, back)).gap >= Gap::Line);
    (text.is(sign + 1, DOCUMENTATION_TAGS)
        || follows_a_comment_mark && text.is(sign + 1, COMMENT_TAGS))
        && !text.glued(sign + 2)
        && !text.joins(sign, "@")
}

fn is_scored(text: &Text, scores: &Scores, index: usize) -> bool {
    let (handle, person) = (scores.handle(index), scores.person(index));
    // A name with a number after it, as in `austen48`.
    let word = text.word(index);
    let name = word.trim_end_matches(|it: char| it.is_ascii_digit());
    let is_numbered = name.len() >= 4 && name.len() < word.len() && dictionary::has_name(name);
    handle > person && handle + person >= SURE || is_numbered && handle + person >= NAMED
}

/// The word at `index`, with those that dots, dashes and underscores join to it.
pub(super) fn whole(text: &Text, index: usize) -> Range<usize> {
    let links = |mark: usize| {
        text.joins(mark, ".-") && !is_file_ending(text, mark + 1) || text.is_mark(mark, "_")
    };
    let is_part = |at: usize| text.at(at).is_alphanumeric() || links(at);
    let touches = |at: usize| text.glued(at) && (links(at) || links(before(at, 1)));
    let left = (1..MAX_TOKENS)
        .take_while(|back| is_part(before(index, *back)) && touches(before(index, back - 1)));
    let right = (index + 1..index + MAX_TOKENS).take_while(|at| is_part(*at) && touches(*at));
    index - left.count()..index + 1 + right.count()
}

pub(super) fn is_somebody(text: &Text, tokens: &Range<usize>) -> bool {
    let first = tokens.start;
    let has_letter = tokens
        .clone()
        .any(|at| text.at(at).is_alphanumeric() && !text.at(at).is_digits());
    has_letter
        && (tokens.len() > 1
            || text.at(first).len() > 1 && !text.is(first, NOBODY) && !text.is_plain_word(first))
}

fn mention(text: &Text, scores: &Scores, start: usize) -> Option<Range<usize>> {
    let tokens = (text.glued(start)
        && (text.at(start).is_alphanumeric() || text.is_mark(start, "_")))
    .then(|| whole(text, start))?;
    // `@types/node`, `@cache(8)`, `@3pm`.
    if text.glued(tokens.end) && text.is_mark(tokens.end, "/({=")
        || tokens.len() == 1
            && text.at(start).len() <= 4
            && text.word(start).starts_with(|it: char| it.is_ascii_digit())
    {
        return None;
    }
    if is_credited(text, &tokens) {
        return Some(tokens);
    }
    if is_a_variable(text, tokens.end) {
        return None;
    }
    let is_a_line = text.at(start - 1).gap >= Gap::Line && text.at(tokens.end).gap == Gap::Line;
    let is_handle = match tokens.clone().any(|at| scores.is_read(at)) {
        true => tokens
            .clone()
            .any(|at| scores.handle(at) + scores.person(at) >= POSSIBLE),
        // A decorator has a line of its own, and a tag follows a comment's star.
        false => is_somebody(text, &tokens) && !is_a_line && !text.is_mark(before(start, 2), "*"),
    };
    is_handle.then_some(tokens)
}

/// `@size ||= 0`, `@font-face {`, `@srcdir@`.
fn is_a_variable(text: &Text, end: usize) -> bool {
    let operator = (end..end + 2)
        .take_while(|at| text.is_mark(*at, "|+"))
        .count();
    let is_set = text.is_mark(end + operator, "=") || text.is_mark(end, "{");
    is_set && text.at(end).gap <= Gap::Space
        || text.is_mark(end, "@") && text.glued(end) && !text.glued(end + 1)
}

/// `by @akim`, `[@akim]`, `(@akim)`. Among the names of a program, the model takes these for code.
fn is_credited(text: &Text, tokens: &Range<usize>) -> bool {
    let previous = before(tokens.start, 2);
    // XPath's `a[@class]` and a call's `f(@size)` touch what is before them. SQL's `IN (@ids)` does not.
    let is_apart = !text.glued(previous) || text.is_mark(before(previous, 1), "([");
    let is_a_parameter =
        text.is(before(previous, 1), &["in", "values"]) && text.is_mark(previous, "(");
    text.is_mark(previous, "[(") && text.is_mark(tokens.end, "])") && is_apart && !is_a_parameter
        || text.is(previous, CREDITS) && is_somebody(text, tokens)
}
