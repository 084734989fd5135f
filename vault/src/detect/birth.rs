//! Dates of birth. A date is one after a word that says so, or in a column of them; other dates stay readable.

use std::ops::Range;

use super::Scan;
use crate::Kind;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, before};

/// How many tokens may lie between the label and the date: `birth (dd/mm/yyyy):`.
const REACH: usize = 10;
const MAX_DATE_TOKENS: usize = 14;
const ORDINALS: &[&str] = &[
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
    "eleventh",
    "twelfth",
    "thirteenth",
    "fourteenth",
    "fifteenth",
    "sixteenth",
    "seventeenth",
    "eighteenth",
    "nineteenth",
    "twentieth",
    "thirtieth",
];

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    if !text.may_have(Class::BIRTH_CUE) && !text.has_any_mark("*") && !text.has_keyword("b") {
        return;
    }
    for label in 0..text.len() {
        let is_initials = text.is(label, &["b"])
            && text.joins(before(label, 1), ".")
            && text.is(before(label, 2), &["o"]);
        if !text.has(label, Class::BIRTH_CUE) && !is_initials {
            if let Some(date) = after_abbreviation(text, label).filter(|it| scan.is_free(it.start))
            {
                scan.add(date, Kind::Dob);
            }
            continue;
        }
        // "Birthday party on 3 May" is an appointment, unless it gives a year or says "is".
        let stated = !text.is(label, &["birthday", "bday"])
            || text.is(label + 1, &["is"])
            || text.is_mark(label + 1, ":\"");
        // German and Chinese put the verb after its date.
        if text.has(label, Class::GLOSSED) {
            let mut starts = label.saturating_sub(REACH)..label;
            let ends_here = |start| {
                foreign_date(text, start).filter(|end| (*end..label).len() <= 1 && *end <= label)
            };
            if let Some(date) = starts
                .find_map(|start| Some(start..ends_here(start)?))
                .filter(|it| scan.is_free(it.start))
            {
                scan.add(date, Kind::Dob);
            }
        }
        let date = (label + 1..=label + REACH)
            .take_while(|index| {
                text.at(*index).gap < Gap::Paragraph && !ends_sentence(text, *index, label)
            })
            .find_map(|start| Some((start, read_date(text, start)?)));
        if let Some((start, end)) = date
            && scan.is_free(start)
            && (stated || start <= label + 2 && (start..end).any(|index| is_year(text, index)))
        {
            scan.add(start..end, Kind::Dob);
        }
    }
}

/// `Pond (b. 3 Feb 1984)` or `Pond, * 3.2.1984`. A list's `b.` or star starts its line.
fn after_abbreviation(text: &Text, label: usize) -> Option<Range<usize>> {
    let start = match text.is_mark(label, "*") {
        true => label + 1,
        false => (text.is(label, &["b"]) && text.is_mark(label + 1, ".")).then_some(label + 2)?,
    };
    let follows_a_name = text.is_mark(before(label, 1), "(,")
        && text.at(label).gap <= Gap::Space
        && text.at(before(label, 2)).is_capitalised();
    let end = follows_a_name.then(|| read_date(text, start))??;
    (start..end)
        .any(|at| is_year(text, at))
        .then_some(start..end)
}

/// Whether a cell that is a day and nothing else lies before 2000. A database adds midnight to a day.
pub(super) fn is_long_ago(text: &Text, cell: Range<usize>) -> Option<bool> {
    let end =
        read_date(text, cell.start).filter(|end| (cell.start + 3..=cell.end).contains(end))?;
    let is_midnight = (end..cell.end)
        .all(|at| text.is_mark(at, ":.") || text.word(at).bytes().all(|it| it == b'0'));
    let numbers = || (cell.start..end).filter_map(|at| text.word(at).parse::<u16>().ok());
    let year = numbers().find(|it| (1900..2100).contains(it));
    let is_short = text.joins(end - 2, "/") && text.at(end - 1).len() == 2;
    let is_a_day = numbers().filter(|it| *it > 31).count() <= 1 && (year.is_some() || is_short);
    (is_midnight && is_a_day).then(|| numbers().any(|it| matches!(it, 40..100 | 1900..2000)))
}

fn ends_sentence(text: &Text, index: usize, label: usize) -> bool {
    index > label + 1 && text.is_mark(index, ".!") && !text.glued(index + 1)
}

pub(super) fn is_year(text: &Text, index: usize) -> bool {
    text.at(index).is_digits()
        && text.at(index).len() == 4
        && matches!(text.word(index).get(..2), Some("19" | "20"))
}

/// `3. Februar 1984`, `3 de febrero de 1984`, `03.02.1984` or `1984年2月3日`. Any word may be the month.
fn foreign_date(text: &Text, start: usize) -> Option<usize> {
    if is_year(text, start) {
        let is_marked = text.is(start + 1, &["年", "년"]) && text.is(start + 3, &["月", "월"]);
        let has_day = text.is(start + 5, &["日", "일"]);
        return is_marked.then_some(start + 4 + 2 * usize::from(has_day));
    }
    let after = |part: usize| part + 1 + usize::from(text.is(part + 1, &[".", "de"]));
    let is_a_day = text
        .word(start)
        .trim_end_matches("er")
        .parse()
        .is_ok_and(|day: u8| (1..=31).contains(&day));
    let month = after(start);
    let is_a_month =
        text.at(month).is_word() && !text.is_plain_word(month) || text.joins(month + 1, ".");
    (is_a_day && is_a_month && is_year(text, after(month))).then(|| after(month) + 1)
}

fn read_date(text: &Text, start: usize) -> Option<usize> {
    if let Some(end) = foreign_date(text, start) {
        return Some(end);
    }
    let is_part = |index: usize| {
        let token = text.at(index);
        token.is_digits() && token.len() <= 4
            || token.shape == Shape::Mixed
                && token.len() <= 9
                && text
                    .word(index)
                    .starts_with(|first: char| first.is_ascii_digit())
            || text.has(index, Class::MONTH | Class::NUMBER)
            || text.is(index, ORDINALS)
    };
    if text.at(start).is_digits() && matches!(text.at(start).len(), 6 | 8) {
        return Some(start + 1);
    }
    let (mut index, mut end, mut parts, mut has_month) = (start, start, 0, false);
    while index < start + MAX_DATE_TOKENS && is_part(index) {
        has_month |= text.has(index, Class::MONTH);
        parts += 1;
        end = index + 1;
        let is_complete = parts >= 3 && text.at(index).is_digits();
        index = end + usize::from(text.is_mark(end, "/-.,") || text.is(end, &["of", "the", "and"]));
        if is_complete || text.at(index).gap > Gap::Space {
            break;
        }
    }
    (parts >= 3 || parts == 2 && (has_month || text.joins(start + 1, "/"))).then_some(end)
}
