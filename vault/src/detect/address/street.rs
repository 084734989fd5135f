//! The shapes of a street and its house number.

use std::ops::Range;

use super::Reader;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, before};

/// The most tokens in a street's name.
const MAX_NAME: usize = 8;
/// What a number before a street word may count instead: "2 hour drive", "4 lane road".
const MEASURES: &[&str] = &[
    "mile", "miles", "km", "min", "minute", "minutes", "hour", "hours", "gb", "tb", "mb", "inch",
    "wheel", "star", "bedroom", "bed",
];

impl Reader<'_> {
    /// The street that has `anchor` as its number, or as its street word if it has no number.
    pub(super) fn street(&self, anchor: usize) -> Option<Range<usize>> {
        let text = self.text;
        if text.is(anchor, &["fpo", "apo", "dpo"]) {
            return self.military(anchor);
        }
        if text.has(anchor, Class::NUMBER) {
            let words = (anchor..anchor + 6)
                .take_while(|index| text.has(*index, Class::NUMBER))
                .count();
            return self.name_then_street_word(anchor, anchor + words);
        }
        if !self.is_number(anchor) {
            return self.without_number(anchor);
        }
        let after = anchor
            + 1
            + 2 * usize::from(text.joins(anchor + 1, "-/") && self.is_number(anchor + 2));
        if text.is(after, &["highway", "hwy", "route"])
            && self.is_near(after)
            && self.is_near(after + 1)
            && self.is_number(after + 1)
        {
            return Some(anchor..after + 2);
        }
        self.post_box(anchor).or_else(|| {
            match (
                self.name_then_number(anchor, after),
                self.name_then_street_word(anchor, after),
            ) {
                // In "Visit Acme 12 Elm Street", the words before the number are not the street's.
                (Some(left), Some(right))
                    if self.has_street_ending(before(anchor, 1))
                        || self.is_introduced(left.start) =>
                {
                    Some(left.start..right.end)
                }
                (left, right) => right
                    .or(left)
                    .or_else(|| self.number_then_name(anchor, after)),
            }
        })
    }

    /// Among words in lower case, "av" is Swedish or Norwegian, and no avenue.
    fn means_of(&self, index: usize) -> bool {
        let text = self.text;
        let mut around = (index + 1..index + 4).chain([before(index, 1)]);
        text.is(index, &["av"])
            && text.at(index + 1).is_alphanumeric()
            && text.at(index + 1).gap == Gap::Space
            && !around.any(|at| text.at(at).is_capitalised())
    }

    /// `42 Wallaby Way`.
    fn name_then_street_word(&self, number: usize, name: usize) -> Option<Range<usize>> {
        let text = self.text;
        if text.is(name, MEASURES) {
            return None;
        }
        let mut end = None;
        let (mut capitalised, mut unusual) = (true, false);
        for index in name..name + MAX_NAME {
            let token = text.at(index);
            // A narrow column wraps an address anywhere.
            let wraps = token.gap == Gap::Line
                && token.is_capitalised()
                && capitalised
                && end.is_none()
                && index > name;
            if !self.is_near(index) && !wraps || !self.scan.is_free(index) || self.means_of(index) {
                break;
            }
            let is_named = index > name || text.is(index, &["broadway"]);
            if is_named
                && token.class.has(Class::STREET)
                && (capitalised
                    || unusual
                    || self.is_introduced(number)
                    || text.is(index, &["street", "avenue", "road"]) && text.at(number).is_digits())
                || is_named
                    && token.class.has(Class::MINOR_STREET)
                    && (capitalised
                        && token.is_capitalised()
                        && !wraps
                        && (unusual || !self.is_year(number))
                        || unusual && self.is_introduced(number))
            {
                end = Some(index + 1);
            } else if token.is_alphanumeric() {
                let is_initial = token.len() == 1
                    && (token.is_capitalised() || token.class.has(Class::DIRECTION));
                // Canada has "5112 48 Street".
                let is_ordinal = token.shape == Shape::Mixed && self.is_name(index, false)
                    || index == name
                        && token.len() <= 3
                        && text.at(number).len() >= 3
                        && self.is_number(index)
                        && !self.is_year(number)
                        && text.has(index + 1, Class::STREET)
                        && text.at(index + 1).is_capitalised();
                let is_inside = token.is_capitalised()
                    && token.len() > 1
                    && capitalised
                    && end.is_none()
                    && text.is(index, &["the", "over", "down"])
                    || text.is(index, &["s"]);
                let is_stop =
                    token.class.has(Class::FUNCTION | Class::UNIT) && !is_initial && !is_inside
                        || token.has_digit() && !is_ordinal;
                if is_stop || end.is_some() && !token.is_capitalised() {
                    break;
                }
                capitalised &=
                    token.shape != Shape::Lower || is_inside || token.class.has(Class::PARTICLE);
                unusual |= !token.class.has(Class::ORDINARY);
            } else if end.is_some() || !self.is_link(index) {
                break;
            }
        }
        end.map(|end| number..end)
    }

    /// `Augsburger Strasse 36`, `Via Roma 131`, `Kiannonkatu 98`.
    fn name_then_number(&self, number: usize, after: usize) -> Option<Range<usize>> {
        let text = self.text;
        let comma = usize::from(text.is_mark(before(number, 1), ","));
        let last = before(number, 1 + comma);
        if !self.is_near(number) || text.glued(number) && comma == 0 {
            return None;
        }
        let mut start = None;
        let mut prefix = None;
        for index in (last.saturating_sub(MAX_NAME)..=last).rev() {
            let is_prefix =
                text.has(index, Class::STREET_PREFIX) && index < last && !self.means_of(index);
            if self.is_name(index, false)
                || self.is_name(index, true)
                    && (is_prefix || start.is_none_or(|start| text.at(start).shape == Shape::Lower))
            {
                start = Some(index);
            } else if !is_prefix && !self.is_link(index) {
                break;
            }
            prefix = prefix.or(is_prefix.then_some(index));
            if !self.is_near(index) {
                break;
            }
        }
        let start = start?;
        let word = before(last, usize::from(text.is_mark(last, ".")));
        let is_unusual = |index: usize| {
            text.at(index).is_word()
                && text.at(index).len() > 2
                && !text.has(index, Class::ORDINARY | Class::STREET_PREFIX)
        };
        let has_capital = (start..=last).any(|index| text.at(index).is_capitalised());
        let street = |start: usize| {
            Some(
                start
                    ..after
                        + usize::from(text.is_mark(after, ".") && self.unit(after + 1).is_some()),
            )
        };

        if let Some(prefix) = prefix.filter(|prefix| (prefix + 1..=last).any(is_unusual)) {
            // In English, "via" and "place" come before other things.
            let is_english = text.is(prefix, &["via", "place", "route", "os", "al"])
                && !text.at(prefix).is_capitalised();
            if !is_english || self.is_number(before(prefix, 1)) || self.is_introduced(prefix) {
                return street(prefix.min(if self.is_number(before(start, 1)) {
                    start
                } else {
                    prefix
                }));
            }
        }
        if comma == 1
            || !(start..=last).any(is_unusual)
            || text.has(word, Class::MONTH | Class::PRODUCT)
            || text.has(after, Class::MONTH)
        {
            return None;
        }
        let is_street_word = text.has(word, Class::STREET) && word > start
            || self.has_street_ending(word)
            || text.is(word, &["u"]) && word < last;
        let before_name = before(start, 1);
        let has_building_number = self.is_number(before_name)
            && self.is_near(start)
            && (has_capital || self.is_introduced(before_name))
            && (text.at(before_name).gap >= Gap::Line
                || !text.at(before(start, 2)).is_capitalised())
            && self.ends_phrase(after)
            && !text.is_plain_word(word);
        let is_plausible =
            !self.is_year(number) && !text.is(after, MEASURES) && has_building_number;
        let says_street = text.is(after, &["street", "st"]);
        (is_street_word
            || is_plausible
            || says_street
            || self.is_introduced(start) && !self.counts(after) && !self.is_year(number)
            || self.precedes_unit(after)
            || has_capital && self.precedes_postcode(after))
        .then(|| street(start))?
    }

    /// `33 avenue de Provence`, and any name after a number that is introduced as an address.
    fn number_then_name(&self, number: usize, after: usize) -> Option<Range<usize>> {
        let text = self.text;
        let name = after + usize::from(text.is_mark(after, ","));
        let has_prefix = text.has(name, Class::STREET_PREFIX) && !self.means_of(name);
        let lower_case = !(name..name + 4).any(|index| text.at(index).is_capitalised());
        let mut end = None;
        for index in (name..name + MAX_NAME).take_while(|index| self.is_near(*index)) {
            if self.is_name(index, lower_case) && !text.has(index, Class::MONTH) {
                end = Some(index + 1);
            } else if !(self.is_link(index) && (index > name || !lower_case)
                || has_prefix && index == name)
            {
                break;
            }
        }
        let end = end.filter(|_| !text.is(name, MEASURES) && !text.glued(name))?;
        let is_unusual = (name + usize::from(has_prefix)..end)
            .any(|index| text.at(index).len() > 2 && !text.has(index, Class::ORDINARY));
        let is_english = text.is(name, &["via", "place", "route", "os", "al"])
            && !text.at(name).is_capitalised();
        let follows_at =
            text.is(before(number, 1), &["at"]) && text.at(number).len() >= 3 && !lower_case;
        let is_address = has_prefix && !is_english
            || name == after
                && (self.is_introduced(number) && !(lower_case && text.at(number).len() <= 2)
                    || follows_at
                    || self.precedes_unit(end)
                    || self.has_street_ending(end - 1)
                    || self.precedes_state(end));
        (is_unusual && is_address).then_some(number..end)
    }

    /// "I live on Elm Street", "the corner of Elm Street and Fifth Avenue".
    fn without_number(&self, street_word: usize) -> Option<Range<usize>> {
        let text = self.text;
        if !text.has(street_word, Class::STREET) || self.is_number(street_word + 1) {
            return None;
        }
        let names = (1..=3).map(|back| before(street_word, back));
        let start = names
            .take_while(|index| self.is_name(*index, false) && self.is_near(index + 1))
            .last()?;
        let follows_on = text.is(before(start, 1), &["on"])
            && text.is(
                street_word,
                &["street", "st", "avenue", "ave", "road", "rd", "lane"],
            )
            && !text.is(start, &["wall"]);
        (follows_on || self.is_introduced(start)).then_some(start..street_word + 1)
    }

    /// `P.O. Box 242`, `Postfach 53`, `PSC 5217, Box 4854`.
    fn post_box(&self, number: usize) -> Option<Range<usize>> {
        let text = self.text;
        let word = before(number, 1);
        if text.is(
            word,
            &[
                "postbox", "postboks", "postfach", "postbus", "apartado", "pobox",
            ],
        ) {
            return Some(word..number + 1);
        }
        if text.is(word, &["psc", "unit", "cmr"]) {
            let second = number + 1 + usize::from(text.is_mark(number + 1, ","));
            return (text.is(second, &["box"]) && self.is_number(second + 1))
                .then_some(word..second + 2);
        }
        let is_post = |start: &usize| {
            let words = (*start..word)
                .filter(|index| !text.is_mark(*index, "."))
                .map(|index| text.word(index));
            text.at(*start).is_word()
                && ["po", "gpo", "postoffice"]
                    .contains(&words.collect::<String>().to_lowercase().as_str())
        };
        let start = text
            .is(word, &["box"])
            .then(|| (word.saturating_sub(4)..word).find(is_post))??;
        Some(start..number + 1)
    }

    /// `USS Mahler, FPO AA 70489`.
    fn military(&self, office: usize) -> Option<Range<usize>> {
        let text = self.text;
        let ship = (2..=5)
            .map(|back| before(office, back))
            .find(|index| text.is(*index, &["uss", "usns", "usnv", "uscgc"]));
        (text.is(office + 1, &["aa", "ae", "ap"]) && self.is_number(office + 2))
            .then_some(ship.unwrap_or(office)..office + 3)
    }
}
