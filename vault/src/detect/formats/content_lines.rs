//! The lines of a vCard or a calendar's file: `NAME;PARAMETER=value:value`.

use std::ops::Range;

use calcard::common::IanaParse;
use calcard::icalendar::ICalendarProperty;
use calcard::vcard::VCardProperty;
use chrono::NaiveDate;

use super::{add, parts};
use crate::Kind;
use crate::detect::Scan;
use crate::text::{Gap, Shape, Text, slice};

/// Properties and parameters whose whole value is a person's name.
const NAMES: &str = "CN FN NICKNAME SORT-AS SORT-STRING X-ABRELATEDNAMES X-ASSISTANT X-DISPLAYNAME X-MAIDENNAME \
    X-MANAGER X-PHONETIC-FIRST-NAME X-PHONETIC-LAST-NAME X-PHONETIC-MIDDLE-NAME X-SPOUSE X-USER";
/// Those whose value ends in a handle.
const HANDLES: &str =
    "IMPP X-AIM X-ICQ X-JABBER X-SKYPE X-SKYPE-USERNAME X-SOCIALPROFILE X-TWITTER";
/// Those whose value, in capitals, is a keyword or a time.
const KEYWORDS: &str = "BEGIN CALSCALE CHARSET CUTYPE DTEND DTSTART DUE DURATION ENCODING END EXDATE PARTSTAT RDATE \
    RECURRENCE-ID RRULE RSVP TRIGGER TYPE TZNAME VALUE";

/// A property or a parameter, in tokens.
struct Pair {
    name: Range<usize>,
    value: Range<usize>,
}

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    // Some programs write a card in small letters.
    let mut is_in_card = false;
    for start in (0..text.len()).filter(|at| text.at(*at).gap >= Gap::Line) {
        if text.is_mark(start + 1, ":") && text.is(start + 2, &["vcard"]) {
            is_in_card = text.is(start, &["begin"]);
        }
        let any_case = is_in_card || text.is(start + 2, &["vcard"]);
        let Some((property, parameters)) = line(text, start, any_case) else {
            continue;
        };
        let is_a_room =
            (parameters.iter()).any(|it| text.is(it.value.start, &["room", "resource"]));
        for pair in parameters.iter().chain([&property]) {
            scan.clear(pair.name.clone());
            let value = text.written(pair.value.clone());
            let name = text.written(pair.name.clone()).to_ascii_uppercase();
            let is_in = |names: &str| names.split(' ').any(|it| it == name);
            let (kind, parts) = match name.as_str() {
                _ if is_in(KEYWORDS)
                    && !value.contains(' ')
                    && (any_case || !value.contains(char::is_lowercase)) =>
                {
                    // A number that is no date may be a phone's.
                    let is_a_date = |at| {
                        NaiveDate::parse_from_str(text.word(at), "%Y%m%d").is_ok()
                            && text.at(at).len() == 8
                    };
                    (pair.value.clone().filter(|at| {
                        text.at(*at).is_word()
                            || text.at(*at).shape == Shape::Mixed
                            || is_a_date(*at)
                    }))
                    .for_each(|at| scan.clear(at..at + 1));
                    continue;
                }
                _ if is_in(NAMES) && !is_a_room => (Kind::Person, vec![pair.value.clone()]),
                _ if is_in(HANDLES) => (
                    Kind::Person,
                    Vec::from_iter(parts(text, &pair.value, ":/").last()),
                ),
                // Titles come after the three names, and the country after six parts of an address.
                "N" if value.contains(';') => (
                    Kind::Person,
                    parts(text, &pair.value, ";").take(3).collect(),
                ),
                "ADR" => (
                    Kind::Address,
                    parts(text, &pair.value, ";").take(6).collect(),
                ),
                "GEO" | "X-ADDRESS" => (Kind::Address, vec![pair.value.clone()]),
                "LABEL" if is_in_card => (Kind::Address, vec![pair.value.clone()]),
                "TEL" => (
                    Kind::Phone,
                    Vec::from_iter(parts(text, &pair.value, ":").last()),
                ),
                "BDAY" => (Kind::Dob, vec![pair.value.clone()]),
                _ => continue,
            };
            for part in parts {
                add(scan, part, &kind);
            }
        }
    }
}

/// The property of the line from `start`, and its parameters.
fn line(text: &Text, start: usize, any_case: bool) -> Option<(Pair, Vec<Pair>)> {
    // Contacts groups its lines so: `item1.ADR`.
    let is_grouped = (any_case || text.at(start).has_digit()) && text.joins(start + 1, ".");
    let property = name(text, start + 2 * usize::from(is_grouped), any_case)?;
    let spelt = text.written(property.clone()).as_bytes();
    let is_known = || {
        text.is(property.start, &["x"]) && property.len() > 1
            || VCardProperty::parse(spelt).is_some()
            || ICalendarProperty::parse(spelt).is_some()
    };
    if !text.is_mark(property.end, ";:") || !is_known() {
        return None;
    }
    // A written `\n` parts an address's lines. Elsewhere it ends one of a card that is in a string.
    let is_an_address = text.is(property.start, &["adr", "label"]);
    let is_written = |at: usize| {
        slice(
            text.as_str(),
            text.at(at - 1).range().end..text.at(at).range().start,
        ) == "\\n"
    };
    let is_a_break = |at: &usize| {
        text.at(*at).gap >= Gap::Line
            && !(is_an_address && is_written(*at) && start > 0 && !is_written(start))
    };
    let end = (start + 1..text.len())
        .find(is_a_break)
        .unwrap_or(text.len());
    let (mut mark, mut parameters) = (property.end, Vec::new());
    while mark < end && text.is_mark(mark, ";") {
        let name = name(text, mark + 1, any_case || text.is_mark(mark + 2, "="))?;
        let is_quoted = text.is_mark(name.end, "=") && text.is_mark(name.end + 1, "\"");
        let first = name.end + usize::from(text.is_mark(name.end, "=")) + usize::from(is_quoted);
        let until = |from: usize, marks| {
            (from..end)
                .find(|at| text.is_mark(*at, marks))
                .unwrap_or(end)
        };
        let value = first.min(end)..until(first, if is_quoted { "\"" } else { ";:" });
        mark = until(value.end, ";:");
        parameters.push(Pair { name, value });
    }
    // A fold may have cut it short. With neither sign, it is a table's row: `N;LOPEZ;MARIA`.
    if mark >= end && parameters.iter().all(|it| it.value.is_empty()) {
        return None;
    }
    // With a space after its colon, it is a heading.
    let first = if text.glued(mark + 1) { mark + 1 } else { end };
    let value = first.min(end)..end;
    Some((
        Pair {
            name: property,
            value,
        },
        parameters,
    ))
}

/// Words that hyphens join.
fn name(text: &Text, start: usize, any_case: bool) -> Option<Range<usize>> {
    let is_a_name = text.at(start).is_word() && (any_case || text.at(start).shape == Shape::Upper);
    let mut end = start + 1;
    while is_a_name && text.joins(end, "-") {
        end += 2;
    }
    is_a_name.then_some(start..end)
}
