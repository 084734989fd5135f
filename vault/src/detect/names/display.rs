//! The name before an address in angle brackets, which need not look like one: `Even Moe <even.moe@…>`.
//!
//! A word that the address spells would give the address away too.

use std::ops::Range;

use super::MAX_NAME_TOKENS;
use crate::detect::Scan;
use crate::hash::squashed;
use crate::lexicon::{Class, dictionary};
use crate::text::{Gap, Shape, Text, before};

/// In tokens.
const LONGEST_MAILBOX: usize = 16;

/// The name before the bracket at `open`, with the words of it that are found already.
pub(super) fn before_address(scan: &Scan, open: usize) -> Option<Range<usize>> {
    let text = scan.text;
    let mailbox = Mailbox::at(scan, open + 1)?;
    let end = open - usize::from(text.is_mark(before(open, 1), "\""));
    let is_found = |at: usize| scan.is_in_a_value(at);
    let is_a_part = |at: &usize| {
        let token = text.at(*at);
        let ends_a_name = at + 1 == end && token.shape == Shape::Title && is_found(before(*at, 1));
        let fits = match token.shape {
            Shape::Mark(_) => text.joins(*at, "-_./") || text.is_mark(*at, "'\"") && *at + 1 < end,
            Shape::Digits | Shape::Symbol => false,
            _ => is_found(*at) || ends_a_name || !is_english(text, *at) || mailbox.spells(*at),
        };
        let is_next_to_the_rest = match at + 1 == end {
            true => text.at(open).gap < Gap::Line,
            false => text.at(at + 1).gap <= Gap::Space,
        };
        fits && is_next_to_the_rest && (scan.is_free(*at) || token.is_word())
    };
    let near = (end.saturating_sub(MAX_NAME_TOKENS)..end).rev();
    let first = near.take_while(is_a_part).last()?;
    // A list writes its own name after its member's.
    if text.is(before(first, 1), &["via"]) || (first..end).any(|at| text.is_mark(at, "@")) {
        return None;
    }
    let mut words = (first..end).filter(|at| text.at(*at).is_alphanumeric());
    let is_someones = |at: usize| {
        !text.has(at, Class::PRODUCT)
            && (!is_english(text, at) || dictionary::has_name(text.word(at)))
            && !mailbox.host.contains(&squashed(text.word(at)))
    };
    if mailbox.is_initials_of(words.clone()) {
        return Some(words.next()?..end);
    }
    let is_a_person = words
        .clone()
        .any(|at| is_found(at) || mailbox.spells(at) && is_someones(at));
    let start = words.find(|at| is_found(*at) || mailbox.spells(*at))?;
    is_a_person.then_some(start..end)
}

fn is_english(text: &Text, index: usize) -> bool {
    text.is_plain_word(index) || text.has(index, Class::FUNCTION)
}

/// The two halves of an address, in small letters with no marks.
struct Mailbox<'t> {
    text: &'t Text<'t>,
    tokens: Range<usize>,
    user: String,
    host: String,
}

impl<'t> Mailbox<'t> {
    fn at(scan: &Scan<'t>, start: usize) -> Option<Self> {
        let text = scan.text;
        let mut inside = (start..start + LONGEST_MAILBOX).take_while(|at| scan.is_in_a_value(*at));
        let sign = inside.find(|at| text.is(*at, &["@", "at"]))?;
        Some(Self {
            text,
            tokens: start..sign,
            user: squashed(text.written(start..sign)),
            host: squashed(text.written(sign + 1..inside.last()?)),
        })
    }

    /// One or two letters are in most addresses, so those must stand apart in it.
    fn spells(&self, index: usize) -> bool {
        let word = squashed(self.text.word(index));
        let rest = word
            .chars()
            .next()
            .and_then(|it| self.user.strip_prefix(it));
        match word.len() {
            0 => false,
            // `hbaker`.
            _ if rest
                .is_some_and(|it| it.len() > 2 && it == squashed(self.text.word(index + 1))) =>
            {
                true
            }
            1 | 2 => (self.tokens.clone()).any(|at| squashed(self.text.word(at)) == word),
            _ => self.user.contains(&word),
        }
    }

    fn is_initials_of(&self, words: impl Iterator<Item = usize>) -> bool {
        let initials = words.filter_map(|at| squashed(self.text.word(at)).chars().next());
        self.user.len() > 1 && initials.eq(self.user.chars())
    }
}
