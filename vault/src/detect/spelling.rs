//! Values that are spelt out: `W-H-I-T-C-O-M-B-E`, "my member number is a b four eight two".

use super::digits::{Cue, cue_before};
use super::{Scan, ids, spoken};
use crate::Kind;
use crate::lexicon::{Class, dictionary};
use crate::text::{Gap, Text, before};

/// In tokens.
const LONGEST: usize = 64;
/// In tokens, back to the words that say what is spelt.
const REACH: usize = 8;

/// Single letters and digits, in a row.
pub(super) struct Spelling {
    /// The token after the last.
    pub(super) end: usize,
    /// What they spell, in capitals.
    pub(super) spelt: String,
}

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    let is_a_sign = |at: usize| text.has(at, Class::NUMBER) || is_a_letter(text, at);
    let mut start = 0;
    while let Some(next) = text.next(start, |it| it.class.has(Class::NUMBER | Class::LETTER)) {
        start = next;
        let is_one = is_a_sign(start) && {
            let next = after_pause(text, start + 1);
            is_a_sign(next) || text.at(next).is_digits()
        };
        let Some(spelling) = is_one.then(|| read(text, start)).flatten() else {
            start += 1;
            continue;
        };
        let tokens = start..spelling.end;
        if tokens.clone().all(|at| scan.is_free(at))
            && let Some((kind, usable)) = meaning(text, start, spelling)
        {
            scan.add_dictated(tokens.clone(), kind, usable);
        }
        start = tokens.end;
    }
}

fn meaning(text: &Text, start: usize, Spelling { end, spelt }: Spelling) -> Option<(Kind, String)> {
    let letters = spelt.chars().filter(|it| it.is_alphabetic()).count();
    let length = spelt.chars().count();
    // "It is a four eight two one" has an article.
    if letters == 0 || letters == 1 && text.is(start, &["a", "i"]) || length < 3 {
        return None;
    }
    let earlier = (start.saturating_sub(REACH)..start).rev();
    let earlier = earlier.take_while(|at| text.at(at + 1).gap <= Gap::Space);
    let follows = |words: &[&str]| earlier.clone().any(|at| text.is(at, words));
    let is_told = text.is(before(start, 1), &["is", "s", "spelled", "spelt"]);
    if is_told && follows(&["password", "passphrase"]) {
        return Some((Kind::Secret, spelt.to_lowercase()));
    }
    let kind = match cue_before(text, start) {
        _ if length < 5 => None,
        Some(Cue::Code) if is_told || letters < length => Some(Kind::Secret),
        Some(Cue::Id) if is_told || letters < length => Some(Kind::Id),
        _ => ids::follows_a_label(text, start).then_some(Kind::Id),
    };
    if kind.is_some() || letters < length {
        return kind.zip(Some(spelt));
    }
    // A sheet's columns and a week's days are single letters too.
    let counts_up = (spelt.as_bytes().windows(2)).all(|pair| pair[1].wrapping_sub(pair[0]) <= 1);
    let has_dashes = (start + 1..end).step_by(2).all(|at| text.joins(at, "-"));
    let is_strange =
        !dictionary::contains(&spelt) && spelt.contains(['A', 'E', 'I', 'O', 'U', 'Y']);
    let is_a_name = follows(&["name", "surname"]) && (is_told || has_dashes || is_strange)
        || is_strange
            && length >= 4
            && (follows(&["spelled", "spelt"]) || has_dashes && length >= 5);
    let is_an_acronym = text.joins(start + 1, ".") && !is_told;
    let mut rest = spelt.chars();
    let name = rest
        .next()
        .into_iter()
        .chain(rest.flat_map(char::to_lowercase));
    (is_a_name && !counts_up && !is_an_acronym).then(|| (Kind::Person, name.collect()))
}

pub(super) fn read(text: &Text, start: usize) -> Option<Spelling> {
    let (mut index, mut end, mut spelt) = (start, start, String::new());
    while index < start + LONGEST && (index == start || text.at(index).gap <= Gap::Space) {
        // Among digits, "o" is one too.
        let is_nought = text.is(index, &["o"]) && spelt.ends_with(|it: char| it.is_ascii_digit());
        if is_a_letter(text, index) && !is_nought && !begins_a_clause(text, index) {
            spelt.push_str(&text.word(index).to_uppercase());
            end = index + 1;
        } else if text.is(index, &["double"]) && is_a_letter(text, index + 1) {
            spelt.push_str(&text.word(index + 1).to_uppercase().repeat(2));
            end = index + 2;
        } else if let Some((digits, next)) = spoken::read_group(text, index) {
            spelt.push_str(&digits);
            end = next;
        } else {
            break;
        }
        index = after_pause(text, end);
    }
    (end > start).then_some(Spelling { end, spelt })
}

fn after_pause(text: &Text, index: usize) -> usize {
    index + usize::from(text.is_mark(index, ",-.") || text.is(index, &["dash"]))
}

/// One on its own, unlike the last of "that's".
#[inline(always)]
fn is_a_letter(text: &Text, index: usize) -> bool {
    (text.at(index).len() == 1) & text.at(index).is_word()
        && !text.joins(before(index, 1), "'")
        && !text.joins(index + 1, "'")
}

/// "P O N D, I think".
fn begins_a_clause(text: &Text, letter: usize) -> bool {
    let next = text.at(letter + 1);
    text.is(letter, &["a", "i"])
        && text.is_mark(before(letter, 1), ",.")
        && !text.is_mark(before(letter, 3), ",.")
        && next.gap == Gap::Space
        && next.len() > 1
        && !text.has(letter + 1, Class::NUMBER)
}
