//! The address in a row that has no header in sight, as after `grep` or in a sheet that is scrolled.
//!
//! `9` and `11230` say nothing in cells of their own. A street, a town and a postcode side by side do.

use std::ops::Range;

use crate::detect::{Scan, address};
use crate::lexicon::{Class, dictionary};
use crate::text::{Shape, Source, Text, before};

/// In bytes. A longer cell is a remark.
const LONGEST_CELL: usize = 80;
/// A district, a town, a region and a country may stand between a street and its postcode.
const MOST_PLACES: usize = 4;

/// What a cell is of someone's record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Street,
    Town,
    Postcode,
    Country,
    Phone,
    Name,
}

impl Part {
    /// The header that its column would have.
    pub(crate) const fn label(self) -> &'static str {
        match self {
            Self::Street => "Street",
            Self::Town => "City",
            Self::Postcode => "Postcode",
            Self::Country => "Country",
            Self::Phone => "Phone",
            Self::Name => "Surname",
        }
    }
}

/// The parts of an address, and the name and phone beside it, by their places in the row.
pub(crate) fn address_in(cells: &[&str]) -> Vec<(usize, Part)> {
    let may_be_street = |cell: &str| cell.len() <= LONGEST_CELL && cell.trim().contains(' ');
    let has_digit = |cell: &&str| cell.contains(|it: char| it.is_ascii_digit());
    if !cells.iter().any(|it| may_be_street(it)) || !cells.iter().any(has_digit) {
        return Vec::new();
    }
    let filled = (cells.iter().enumerate()).filter(|(_, cell)| !cell.trim().is_empty());
    let (places, texts): (Vec<_>, Vec<_>) = filled
        .map(|(place, cell)| {
            let cell = if cell.len() <= LONGEST_CELL { cell } else { "" };
            (place, Text::new(cell, Source::Exact))
        })
        .unzip();
    let first_person =
        (0..texts.len()).find(|at| shows_a_person(&texts[*at]) || is_half_a_name(&texts, *at));
    let (mut parts, mut next) = (Vec::new(), 0);
    for street in 0..texts.len() {
        if street >= next && may_be_street(cells[places[street]]) {
            let found = around(&texts, street, next, first_person).unwrap_or_default();
            next = found.iter().map(|(at, _)| at + 1).max().unwrap_or(next);
            parts.extend(found);
        }
    }
    if let Some(first) = parts.iter().map(|(at, _)| *at).min() {
        let mut is_taken = vec![false; texts.len()];
        parts.iter().for_each(|(at, _)| is_taken[*at] = true);
        for at in (0..texts.len()).filter(|at| !is_taken[*at]) {
            if is_half_a_name(&texts[..first], at) || at < first && is_a_whole_name(&texts[at]) {
                parts.push((at, Part::Name));
            } else if first_person.is_some_and(|person| person < at) && is_short_phone(&texts[at]) {
                parts.push((at, Part::Phone));
            }
        }
    }
    Vec::from_iter(parts.into_iter().map(|(at, part)| (places[at], part)))
}

fn is_a_whole_name(text: &Text) -> bool {
    let is_a_part = |at: usize| {
        text.at(at).shape == Shape::Title && !text.is_plain_word(at)
            || text.has(at, Class::PARTICLE)
    };
    (2..=4).contains(&text.len()) && (0..text.len()).all(is_a_part) && shows_a_person(text)
}

/// Whether the cell is one word beside another, as a given name and a surname are. Alone, "Odd" is a word.
fn is_half_a_name(cells: &[Text], at: usize) -> bool {
    let word = |at: usize| {
        let text = cells.get(at)?;
        let last = text.len().checked_sub(1)?;
        let is_one = (0..last).all(|at| text.has(at, Class::PARTICLE))
            && text.at(last).shape == Shape::Title
            && !text.has(last, Class::COUNTRY | Class::FUNCTION);
        is_one.then(
            || match (text.has(last, Class::ORDINARY), is_strange(text, last)) {
                _ if shows_a_person(text) => Word::Listed,
                (_, true) => Word::Strange,
                (true, _) => Word::Everyday,
                _ => Word::English,
            },
        )
    };
    let beside = [before(at, 1), at + 1]
        .map(word)
        .into_iter()
        .max()
        .flatten();
    // Of three such cells, a plain word is a department or a status.
    let is_third = || {
        [before(at, 2), at + 2]
            .map(word)
            .iter()
            .any(Option::is_some)
    };
    match word(at).zip(beside) {
        Some((Word::Listed, _)) => true,
        Some((Word::Strange, other)) => other > Word::Everyday,
        Some((Word::English, other)) => other >= Word::Strange && !is_third(),
        Some((Word::Everyday, other)) => other == Word::Listed && !is_third(),
        None => false,
    }
}

/// From the least like a name to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Word {
    Everyday,
    English,
    Strange,
    Listed,
}

/// Denmark's and Norway's are too short to be masked with no address beside them.
fn is_short_phone(text: &Text) -> bool {
    let digits = String::from_iter(text.as_str().chars().filter(char::is_ascii_digit));
    let is_a_date = matches!(
        digits.as_bytes(),
        [b'1', b'9', _, _, b'0' | b'1', ..] | [b'2', b'0', _, _, b'0' | b'1', ..]
    );
    (0..text.len()).all(|at| text.at(at).is_digits()) && digits.len() == 8 && !is_a_date
}

/// The address whose street is the cell at `street`, among the cells from `first`.
fn around(
    cells: &[Text],
    street: usize,
    first: usize,
    first_person: Option<usize>,
) -> Option<Vec<(usize, Part)>> {
    let text = &cells[street];
    let is_sure = is_worded_as_a_street(text)?;
    let mut parts = locality(cells, street + 1..cells.len());
    let has = |parts: &[(usize, Part)], part| parts.iter().any(|(_, it)| *it == part);
    // A row's own number comes before the person, and a postcode after.
    if !has(&parts, Part::Postcode)
        && let Some(person) = first_person
    {
        let earlier = locality(cells, (first.max(person + 1)..street).rev());
        if has(&earlier, Part::Postcode) && has(&earlier, Part::Town) {
            parts = earlier;
        }
    }
    let (has_town, has_postcode) = (has(&parts, Part::Town), has(&parts, Part::Postcode));
    let is_unusual = (0..text.len()).any(|at| text.at(at).is_word() && is_strange(text, at));
    // "Pixel 8" has the form of a street too, so without a street's word the rest must bear it out.
    let is_borne_out = has_town
        && text.has_digit
        && match first_person.filter(|at| !parts.iter().any(|(part, _)| part == at)) {
            Some(_) => is_unusual || has_postcode && text.at(0).is_digits() && text.len() > 2,
            None => is_unusual && has_postcode && has(&parts, Part::Country),
        };
    (is_sure && (has_town || has_postcode) || is_borne_out).then(|| {
        parts.push((street, Part::Street));
        parts
    })
}

/// The parts that follow each other away from a street.
fn locality(cells: &[Text], order: impl Iterator<Item = usize>) -> Vec<(usize, Part)> {
    let (mut parts, mut has_town, mut has_postcode) = (Vec::new(), false, false);
    // "Reading" is a town if a country follows, and "Paid" is none.
    let mut plain = None;
    for at in order.take(MOST_PLACES + 1) {
        let text = &cells[at];
        let mut words = (0..text.len()).filter(|at| text.at(*at).is_word());
        let part = if !has_postcode && is_postcode(text) {
            Part::Postcode
        } else if parts.is_empty() && text.has(0, Class::UNIT) && text.len() <= 4 {
            Part::Street
        } else if !is_place(text) {
            break;
        } else if (has_town || plain.is_some()) && is_country(text, 0..text.len()) {
            parts.extend(
                plain
                    .take()
                    .filter(|_| !has_town)
                    .map(|at| (at, Part::Town)),
            );
            Part::Country
        } else if has_town && has_postcode {
            break;
        } else if words.any(|at| is_strange(text, at)) {
            Part::Town
        } else {
            plain = plain.or(Some(at));
            continue;
        };
        has_town |= matches!(part, Part::Town | Part::Country);
        has_postcode |= part == Part::Postcode;
        parts.push((at, part));
    }
    // With no postcode to end them, a second name may be anyone's.
    if !has_postcode && let Some(town) = parts.iter().position(|(_, it)| *it == Part::Town) {
        let mut count = 0..;
        parts.retain(|(_, part)| count.next() <= Some(town) || *part == Part::Country);
    }
    parts
}

fn is_strange(text: &Text, word: usize) -> bool {
    text.at(word).len() > 2 && !text.is_plain_word(word)
}

/// Whether its own words say that the cell is a street. `None` if it cannot be one.
fn is_worded_as_a_street(text: &Text) -> Option<bool> {
    let is_a_figure = |at: usize| {
        text.joins(at, ".:") && text.at(at + 1).is_digits() && text.at(at - 1).is_digits()
    };
    let is_other = |at: usize| {
        is_a_figure(at)
            || text.is_mark(at, "@$%=!?_<>{}[]\\")
            || text.at(at).is_digits() && text.at(at).len() > 6
            || text.at(at).shape == Shape::Lower && text.is(at, &["the", "to", "for", "is", "at"])
    };
    if !(0..text.len()).any(|at| text.at(at).is_word()) || (0..text.len()).any(is_other) {
        return None;
    }
    let mut scan = Scan::new(text);
    address::find(&mut scan);
    let is_named = text.len() > 1
        && (text.has(0, Class::STREET_PREFIX) && !text.has(0, Class::ORDINARY)
            || text.has(text.len() - 1, Class::STREET) && text.at(0).is_capitalised());
    let is_sure = is_named || !scan.findings.is_empty();
    let is_a_date_or_a_product = (0..text.len())
        .all(|at| !text.at(at).is_word() || text.has(at, Class::MONTH | Class::PRODUCT));
    (is_sure || !is_a_date_or_a_product).then_some(is_sure)
}

/// `2113`, `H-1073`, `01007-010`, `1016 GV` and `SW1V 3EN`, but no amount and no date.
fn is_postcode(text: &Text) -> bool {
    let code = text.as_str().trim();
    let digits = code.bytes().filter(u8::is_ascii_digit).count();
    let letters = code.bytes().filter(u8::is_ascii_uppercase).count();
    let breaks = code.bytes().filter(|it| b" -".contains(it)).count();
    let fits = match (letters, breaks) {
        (0, 0) => (4..=8).contains(&digits),
        (0, _) => (5..=9).contains(&digits),
        _ => digits >= 2 && letters <= 5 && (5..=8).contains(&(digits + letters)),
    };
    fits && breaks <= 1 && digits + letters + breaks == code.len() && text.at(0).is_alphanumeric()
}

/// A name, perhaps with a district's number after it: `Saint-Denis`, `Praha 5`.
fn is_place(text: &Text) -> bool {
    let has_district = |at: usize| at > 0 && text.at(at).is_digits() && text.at(at).len() <= 2;
    (0..text.len()).any(|at| text.at(at).is_capitalised() || !text.word(at).is_ascii())
        && (0..text.len())
            .all(|at| text.at(at).is_word() || text.is_mark(at, "-'.()/") || has_district(at))
}

pub(super) fn is_country(text: &Text, mut tokens: Range<usize>) -> bool {
    tokens.clone().any(|at| text.has(at, Class::COUNTRY))
        && tokens.all(|at| text.has(at, Class::COUNTRY | Class::ORDINARY))
}

/// An email address, an international phone number, or a word that may be a name.
fn shows_a_person(text: &Text) -> bool {
    let is_a_name = |at: usize| {
        text.at(at).is_capitalised()
            && (text.has(at, Class::GIVEN | Class::WORD_GIVEN)
                || dictionary::has_name(text.word(at)))
    };
    let is_words = !text.has_digit;
    let is_a_pair = text.len() == 2
        && (0..2).all(|at| text.at(at).shape == Shape::Title && is_strange(text, at));
    is_a_pair
        || (0..text.len()).any(|at| text.joins(at, "@") || is_words && is_a_name(at))
        || text.is_mark(0, "+") && text.at(1).is_digits()
}
