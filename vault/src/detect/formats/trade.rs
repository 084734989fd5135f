//! X12 and EDIFACT, in which firms send claims, orders and passenger lists: `NM1*IL*1*POND*SUMMER~`.

use std::ops::Range;

use super::{add, parts};
use crate::Kind;
use crate::detect::Scan;
use crate::text::{Gap, Shape, Text, before};

/// In tokens.
const LONGEST_SEGMENT: usize = 120;
/// With no mark at their ends, fewer may be a program's products: `N3*N4`.
const FEWEST_UNENDED: usize = 3;

struct Syntax {
    separator: &'static str,
    /// With the mark inside an element.
    separators: &'static str,
    end: &'static str,
    rules: &'static [Rule],
}

/// A segment's name, the place of a code and the codes that count, and the kind and places of the values.
struct Rule(&'static str, Option<Codes>, Kind, &'static [usize]);
type Codes = (usize, &'static [&'static str]);

const PHONES: &[&str] = &["TE", "CP", "HP", "WP", "FX"];
const X12: Syntax = Syntax {
    separator: "*",
    separators: "*",
    end: "~",
    rules: &[
        Rule("NM1", Some((2, &["1"])), Kind::Person, &[3, 4, 5]),
        Rule("NM1", Some((2, &["1"])), Kind::Id, &[9]),
        Rule("N3", None, Kind::Address, &[1, 2]),
        Rule("N4", None, Kind::Address, &[1, 3]),
        Rule("DMG", Some((1, &["D8"])), Kind::Dob, &[2]),
        Rule("REF", Some((1, &["SY"])), Kind::Ssn, &[2]),
        Rule(
            "REF",
            Some((1, &["0B", "0F", "1W", "23", "EA", "EJ", "IG"])),
            Kind::Id,
            &[2],
        ),
        Rule("CLM", None, Kind::Id, &[1]),
        Rule("CLP", None, Kind::Id, &[1]),
        Rule("PER", None, Kind::Person, &[2]),
        Rule("PER", Some((3, PHONES)), Kind::Phone, &[4]),
        Rule("PER", Some((5, PHONES)), Kind::Phone, &[6]),
    ],
};
/// Passengers and crew, and then those to whom goods and bills go.
const TRAVELLERS: &[&str] = &["FL", "FM", "DDT", "DDU"];
const RECIPIENTS: &[&str] = &["DP", "UD", "UC"];
const EDIFACT: Syntax = Syntax {
    separator: "+",
    separators: "+:",
    end: "'",
    rules: &[
        Rule("NAD", Some((1, TRAVELLERS)), Kind::Person, &[4]),
        Rule("NAD", Some((1, RECIPIENTS)), Kind::Person, &[4]),
        Rule("NAD", None, Kind::Address, &[5, 6, 8]),
        Rule("DTM", Some((1, &["329"])), Kind::Dob, &[1]),
        Rule("DOC", Some((1, &["P", "V", "I"])), Kind::Id, &[2]),
        Rule("CTA", None, Kind::Person, &[2]),
    ],
};

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    for syntax in [&X12, &EDIFACT] {
        if !text.has_any_mark(syntax.separator) {
            continue;
        }
        let names = text.those(|it| matches!(it.shape, Shape::Upper | Shape::Mixed));
        let segments = Vec::from_iter(names.filter_map(|at| syntax.segment(text, at)));
        let is_sure = segments.len() >= FEWEST_UNENDED;
        for segment in segments {
            if is_sure || text.is_mark(segment.end, syntax.end) {
                syntax.read(scan, &segment);
            }
        }
    }
}

impl Syntax {
    fn segment(&self, text: &Text, name: usize) -> Option<Range<usize>> {
        let opens = text.is_mark(name + 1, self.separator)
            && text.glued(name + 1)
            && (text.at(name).starts_line() || text.is_mark(before(name, 1), self.end))
            && self.rules.iter().any(|rule| rule.0 == text.word(name));
        // O'Brien has an apostrophe too, but no segment follows that.
        let closes = |at: usize| {
            let is_followed = text.at(at + 1).len() <= 3 && text.is_mark(at + 2, self.separator);
            text.is_mark(at, self.end) && (is_followed || !text.joins(at, "'"))
        };
        let mut rest = opens.then_some(name + 1..name + LONGEST_SEGMENT)?;
        let end = rest.find(|at| text.at(*at).gap >= Gap::Line || closes(*at))?;
        Some(name..end)
    }

    fn read(&self, scan: &mut Scan, segment: &Range<usize>) {
        let text = scan.text;
        let elements = Vec::from_iter(parts(text, segment, self.separator));
        scan.clear(segment.start..segment.start + 1);
        for Rule(name, codes, kind, places) in self.rules {
            let has_code = |(place, codes): Codes| {
                (elements.get(place)).is_some_and(|it| codes.contains(&text.word(it.start)))
            };
            if *name != text.word(segment.start) || !codes.is_none_or(has_code) {
                continue;
            }
            for element in places.iter().filter_map(|place| elements.get(*place)) {
                let components = parts(text, element, self.separators);
                // A date stands between two codes, and an id before its issuer's.
                let is_a_value = |(number, _): &(usize, _)| match kind {
                    Kind::Dob => *number == usize::from(*name == "DTM"),
                    Kind::Id => *number == 0,
                    _ => true,
                };
                for (_, value) in components.enumerate().filter(is_a_value) {
                    add(scan, value, kind);
                }
            }
        }
    }
}
