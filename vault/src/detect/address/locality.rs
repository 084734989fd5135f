//! What follows a street: the unit, the town, the region, the postcode and the country.

use std::ops::Range;

use super::Reader;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, before};

const MAX_TOKENS: usize = 40;
const MAX_LINES: usize = 6;
/// The most words in a row without a comma, a number or a new line.
const MAX_WORDS: usize = 7;

impl Reader<'_> {
    /// Where the address ends, given where its street does.
    ///
    /// Words on the street's own line belong to it. A later line belongs to it only once a unit,
    /// a postcode or a country shows that the address went on that far.
    pub(super) fn locality(&self, street_end: usize, lower_case: bool) -> usize {
        let text = self.text;
        let (mut index, mut end) = (street_end, street_end);
        let (mut lines, mut words) = (0, 0);
        let (mut has_unit, mut has_postcode) = (false, false);
        // Whether what is being read needs no postcode after it.
        let mut is_sure = true;
        while index < (street_end + MAX_TOKENS).min(text.len()) {
            let token = text.at(index);
            if token.gap == Gap::Wide {
                break;
            }
            if token.gap >= Gap::Line {
                lines += 1;
                words = 0;
                // Quoted mail starts each line with the same marks.
                index = (index..index + 6)
                    .find(|at| !text.is_mark(*at, ">?*|,"))
                    .unwrap_or(index);
                is_sure = has_unit
                    && !has_postcode
                    && token.gap == Gap::Line
                    && self.is_short_line(index, lower_case);
                if lines > MAX_LINES {
                    break;
                }
            }
            let token = text.at(index);
            let is_label = text.is_mark(index + 1, ":")
                || token
                    .class
                    .has(Class::PHONE_CUE | Class::MONTH | Class::HONORIFIC)
                    && !token.class.has(Class::STATE);
            let is_house_number = index
                == street_end
                    + usize::from(
                        text.is_mark(street_end, ".")
                            && text.at(before(street_end, 1)).shape == Shape::Lower,
                    )
                && lines == 0
                && self.is_number(index)
                && token.len() <= 4
                && (!self.is_near(index + 1)
                    || !text.at(index + 1).is_word()
                    || self.unit(index + 1).is_some());
            if is_house_number {
                index += 1;
                end = index;
            } else if let Some(next) = self.unit(index) {
                (index, end, has_unit, is_sure, words) = (next, next, true, true, 0);
            } else if let Some(next) = self.postcode(index).filter(|_| !has_postcode) {
                // `10115 Berlin` goes on; `OR 97205` ends the line.
                is_sure = words == 0;
                (index, end, has_postcode, words) = (next, next, true, 0);
            } else if is_label || words >= MAX_WORDS {
                break;
            } else if self.is_name(index, lower_case)
                || token.class.has(Class::STATE) && self.is_number(index + 1)
            {
                let is_first = index == street_end;
                let is_ordinary = token.class.has(Class::ORDINARY)
                    && !text.is(index, &["new", "city"])
                    || token.class.has(Class::GIVEN) && words == 0;
                let is_of_street = is_first && token.class.has(Class::DIRECTION | Class::STREET)
                    || self.is_corner(street_end);
                let is_loose = lower_case && !has_unit && !is_of_street;
                is_sure &= !is_ordinary || has_unit;
                if token.class.has(Class::COUNTRY) && !text.is(index, &["us"])
                    || is_sure && !is_loose
                {
                    end = index + 1;
                }
                words += 1;
                index += 1;
            } else if lines == 0
                && token.shape == Shape::Mixed
                && token.len() <= 5
                && self.scan.is_free(index)
            {
                // A room or a door: `b201`.
                end = if index == street_end { index + 1 } else { end };
                index += 1;
            } else if text.is_mark(index, ",")
                || text.is_mark(index, "-")
                    && !text.glued(index)
                    && text.is_mark(before(street_end, 2), ",")
                || text.is_mark(index, ".") && text.is(index + 1, &["apt", "suite", "ste"])
            {
                is_sure &= !has_postcode;
                words = 0;
                index += 1;
            } else if text.is_mark(index, "()") && words > 0
                || text.is(index, &["and", "&"]) && self.is_corner(street_end)
            {
                index += 1;
            } else if self.is_link(index) {
                // After "St." a new sentence may start.
                is_sure &= !(text.is_mark(index, ".")
                    && !text.has(index + 1, Class::DIRECTION)
                    && !text.is_mark(index + 1, ",")
                    && (!has_unit || text.is_plain_word(index + 1)));
                if has_unit
                    && is_sure
                    && token.is_word()
                    && (text.at(index + 1).gap >= Gap::Line || text.is_mark(index + 1, "."))
                {
                    end = index + 1;
                }
                words += usize::from(token.is_word());
                index += 1;
            } else {
                break;
            }
        }
        end
    }

    /// The end of the postcode at `index`: `97205-1234`, `394 13`, `SW1A 2AA`, `1012 AB`.
    fn postcode(&self, index: usize) -> Option<usize> {
        let text = self.text;
        if self.is_lettered_postcode(index) {
            return Some(index + 2);
        }
        let len = text.at(index).len();
        if !self.is_number(index) || !text.at(index).is_digits() || text.joins(index + 1, "/") {
            return None;
        }
        let next = text.at(index + 1);
        let end = if text.joins(index + 1, "-") && self.is_number(index + 2) {
            index + 3
        } else if self.is_near(index + 1)
            && next.len() == 2
            && (len == 3 && next.is_digits() || len == 4 && next.shape == Shape::Upper)
        {
            index + 2
        } else if len >= 4
            || len == 3 && (text.at(index + 1).gap >= Gap::Line || self.is_name(index + 1, false))
        {
            index + 1
        } else {
            return None;
        };
        // A number that starts a line and runs on into a street or a sentence is something else.
        let runs_on = self.is_near(end)
            && text.at(index).gap >= Gap::Line
            && (text.at(end).shape == Shape::Lower
                && text.is_plain_word(end)
                && !text.has(end, Class::FUNCTION)
                || (end..end + 4).any(|at| text.has(at, Class::STREET) && self.is_near(at)));
        (!runs_on && !text.joins(end, "-")).then_some(end)
    }

    /// British and Canadian postcodes.
    fn is_lettered_postcode(&self, index: usize) -> bool {
        let text = self.text;
        let form = |at: usize| -> Vec<u8> {
            text.word(at)
                .bytes()
                .map(|byte| if byte.is_ascii_digit() { b'9' } else { b'A' })
                .collect()
        };
        (index..index + 2).all(|at| {
            text.at(at).shape == Shape::Mixed && text.at(at).len() <= 4 && self.scan.is_free(at)
        }) && self.is_near(index + 1)
            && matches!(
                (form(index).as_slice(), form(index + 1).as_slice()),
                (b"A9" | b"A99" | b"AA9" | b"AA99" | b"A9A" | b"AA9A", b"9AA") | (b"A9A", b"9A9")
            )
    }

    pub(super) fn is_state_and_zip(&self, state: usize) -> bool {
        let text = self.text;
        text.has(state, Class::STATE)
            && text.at(state).shape == Shape::Upper
            && self.is_near(state + 1)
            && self.is_number(state + 1)
            && text.at(state + 1).len() == 5
    }

    /// An address's last line, with no street before it: `Portland, OR 97205`, `London SW1A 2AA`.
    pub(super) fn town_and_postcode(&self, code: usize) -> Option<Range<usize>> {
        let text = self.text;
        let state = before(code, 1);
        let is_lettered =
            self.is_lettered_postcode(code) && !text.word(code).contains(char::is_lowercase);
        if !is_lettered && !self.is_state_and_zip(state) {
            return None;
        }
        let first = if is_lettered { code } else { state };
        let comma = usize::from(text.is_mark(before(first, 1), ","));
        let words = (1..=3).map(|back| before(first, back + comma));
        let town = words
            .take_while(|index| {
                self.is_name(*index, false)
                    && self.is_near(index + 1)
                    && !text.has(*index, Class::ORDINARY)
            })
            .last();
        // "Ticket ID 12345" is not in Idaho.
        let start = town
            .filter(|_| comma == 1 || !text.is(state, &["id", "pr", "or", "in", "ok"]))
            .or(is_lettered.then_some(code))?;
        Some(start..self.postcode(code)?)
    }

    /// Whether the line from `start` holds nothing but a few words that could name a place.
    fn is_short_line(&self, start: usize, lower_case: bool) -> bool {
        let text = self.text;
        let end = (start + 1..start + 8).find(|index| {
            text.at(*index).gap >= Gap::Line
                || text.is_mark(*index, ".")
                || text.has(*index, Class::FUNCTION)
        });
        end.is_some_and(|end| {
            (start..end).all(|index| {
                self.is_name(index, lower_case) || self.is_link(index) || text.is_mark(index, ",()")
            }) && !text.has(start, Class::SIGN_OFF | Class::GIVEN)
                && !(start..end).all(|index| text.has(index, Class::ORDINARY))
        })
    }

    fn is_corner(&self, street_end: usize) -> bool {
        (1..=10).any(|back| self.text.is(before(street_end, back), &["corner"]))
    }
}
