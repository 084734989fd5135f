//! Keys that are printed in groups for people to type: FileVault's, an app's own password, one that
//! Safari made up, a gift card's.

use std::ops::Range;

use super::Scan;
use crate::Kind;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, before};

/// In letters and digits. A UUID has longer groups.
const GROUP: std::ops::RangeInclusive<usize> = 2..=6;
const SHORTEST: usize = 12;
const FEWEST_GROUPS: usize = 3;
/// In tokens. A dialog has a sentence between the word "key" and the key.
const REACH: usize = 16;
const LABELS: &[&str] = &["key", "code", "serial", "licence", "license"];

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    let mut start = 0;
    while let Some(next) = text.next(start, |it| (it.len() == 4) | it.is_mark("-")) {
        start = start.max(next.saturating_sub(usize::from(text.is_mark(next, "-"))));
        let is_dashed = text.joins(start + 1, "-");
        if !is_dashed && text.at(start).len() != 4 {
            start += 1;
            continue;
        }
        let step = 1 + usize::from(is_dashed);
        let goes_on = |at: &usize| match is_dashed {
            true => text.joins(at - 1, "-"),
            false => is_spaced_group(text, *at),
        };
        let count = 1 + (start + step..).step_by(step).take_while(goes_on).count();
        let tokens = start..start + (count - 1) * step + 1;
        start = tokens.end;
        if count >= FEWEST_GROUPS
            && let Some(key) = key_in(text, tokens, step)
        {
            // A part of a key may look like an id. An IBAN has groups too, and may have a word after it.
            let mut free = key.clone().step_by(step).map(|at| scan.is_free(at));
            if is_dashed && free.clone().any(|it| it) || free.all(|it| it) {
                scan.add(key, Kind::Secret);
            }
        }
    }
}

fn is_spaced_group(text: &Text, index: usize) -> bool {
    let token = text.at(index);
    token.len() == 4 && token.gap == Gap::Space && token.is_alphanumeric()
}

/// The key among groups that stand `step` tokens apart.
fn key_in(text: &Text, mut tokens: Range<usize>, step: usize) -> Option<Range<usize>> {
    if step == 1 {
        // A sentence may have words of four letters on either side.
        let is_a_group = |at: &usize| {
            let token = text.at(*at);
            token.is_alphanumeric()
                && (token.shape == Shape::Upper || !token.class.has(Class::ORDINARY))
        };
        tokens = tokens.clone().find(is_a_group)?..tokens.rfind(is_a_group)? + 1;
    }
    let groups = Groups { text, tokens, step };
    (groups.are_random() && groups.are_a_key()).then_some(groups.tokens)
}

struct Groups<'t> {
    text: &'t Text<'t>,
    tokens: Range<usize>,
    step: usize,
}

impl Groups<'_> {
    fn words(&self) -> impl Iterator<Item = &str> {
        (self.tokens.clone().step_by(self.step)).map(|at| self.text.word(at))
    }

    fn characters(&self) -> impl Iterator<Item = u8> {
        self.words().flat_map(str::bytes)
    }

    fn count(&self, test: impl Fn(usize) -> bool) -> usize {
        (self.tokens.clone().step_by(self.step))
            .filter(|at| test(*at))
            .count()
    }

    /// Unlike words, a file's name, `XXXX-XXXX-XXXX` and `tty1 tty2 tty3`. Digits alone are a number.
    fn are_random(&self) -> bool {
        let (text, tokens) = (self.text, &self.tokens);
        let is_a_word = |at: usize| {
            text.at(at).len() > 2
                && (text.has(at, Class::ORDINARY | Class::GIVEN | Class::WORD_NAME)
                    || text.is_plain_word(at))
        };
        let distinct = || self.characters().fold(0_u128, |all, it| all | 1 << it);
        let opening = text.word(tokens.start).get(..2);
        self.words()
            .all(|it| GROUP.contains(&it.len()) && it.is_ascii())
            && self.characters().count() >= SHORTEST
            && !text.joins(before(tokens.start, 1), "_./")
            && !text.joins(tokens.end, "_./")
            && self.count(is_a_word) * 4 <= self.words().count()
            && self.characters().any(|it| it.is_ascii_alphabetic())
            && distinct().count_ones() >= 8
            && self.words().any(|it| it.get(..2) != opening)
    }

    /// The less regular they are, the more a label must say.
    fn are_a_key(&self) -> bool {
        let (text, start) = (self.text, self.tokens.start);
        let (count, size) = (self.words().count(), text.at(start).len());
        let is_a_label = |at| text.has(at, Class::SECRET_CUE) || text.is(at, LABELS);
        let follows_a_label = || (start.saturating_sub(REACH)..start).any(is_a_label);
        let with_digits = self.count(|at| text.at(at).shape == Shape::Mixed);
        if self.step == 1 {
            // A dump and a fingerprint have such groups, and so has a sentence in another language.
            let is_a_dump = self.characters().all(|it| it.is_ascii_hexdigit());
            return count >= 4 && !is_a_dump && (with_digits >= 3 || follows_a_label());
        }
        let has_capitals = self.characters().any(|it| it.is_ascii_uppercase());
        let is_in_capitals = !self.characters().any(|it| it.is_ascii_lowercase());
        let has_inner_capital = |at: usize| {
            let rest = text.word(at).get(1..).unwrap_or_default();
            rest.contains(char::is_uppercase) && text.word(at).contains(char::is_lowercase)
        };
        if self.words().all(|it| it.len() == size) {
            // An advisory's id has a prefix: `GHSA-r7qv-8r2h-pg27`.
            let is_prefixed = text.at(start).shape == Shape::Upper
                && !self
                    .characters()
                    .skip(size)
                    .any(|it| it.is_ascii_uppercase());
            let is_odd = with_digits > 0 && has_capitals || self.count(has_inner_capital) > 1;
            return !is_prefixed
                && ((size > 3 || size == 3 && !is_in_capitals) && is_odd
                    || size >= 4 && (count >= 4 || follows_a_label()));
        }
        // Ciphers and products have names of this sort, with their digits last: `AES256-GCM-SHA384`.
        let has_inner_digit = |at: usize| {
            (text.word(at).trim_end_matches(char::is_numeric)).contains(char::is_numeric)
        };
        let is_announced = text.is(before(start, 1), &[":", "is"]) && is_a_label(before(start, 2));
        let scrambled = self.count(has_inner_digit);
        is_in_capitals
            && self.words().skip(1).all(|it| it.len() >= 4)
            && (is_announced || count >= 6 || scrambled > 0 && follows_a_label())
    }
}
