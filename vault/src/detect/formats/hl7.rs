//! HL7 version 2, in which clinics send patients' records: `PID|1||4471902||POND^SUMMER`.

use super::{add, lines, parts};
use crate::Kind;
use crate::detect::Scan;

/// The standard's types of field.
#[derive(Clone, Copy)]
enum Holds {
    Id,
    Name,
    /// A member of staff: an id, and then a name.
    Staff,
    Birthday,
    Address,
    Phone,
}

use Holds::{Address, Birthday, Id, Name, Phone, Staff};

impl Holds {
    /// The kind of a field's component, counted from 0. The others are codes, titles, regions and countries.
    fn kind(self, component: usize) -> Option<Kind> {
        match (self, component) {
            (Id | Staff, 0) => Some(Kind::Id),
            (Name, 0..=2) | (Staff, 1..=3) => Some(Kind::Person),
            (Birthday, 0) => Some(Kind::Dob),
            (Address, 0..=2 | 4) => Some(Kind::Address),
            (Phone, 0 | 5 | 6 | 11) => Some(Kind::Phone),
            _ => None,
        }
    }
}

/// The numbers of a segment's fields that hold one type.
const FIELDS: &[(&str, Holds, &[usize])] = &[
    ("PID", Id, &[2, 3, 4, 18, 19, 20, 21]),
    ("PID", Name, &[5, 6, 9]),
    ("PID", Birthday, &[7]),
    ("PID", Address, &[11]),
    ("PID", Phone, &[13, 14]),
    ("MRG", Id, &[1, 2, 3, 4]),
    ("MRG", Name, &[7]),
    ("NK1", Id, &[12, 33, 37]),
    ("NK1", Name, &[2, 26, 30]),
    ("NK1", Birthday, &[16]),
    ("NK1", Address, &[4, 32]),
    ("NK1", Phone, &[5, 6, 31]),
    ("GT1", Id, &[2, 12, 19]),
    ("GT1", Name, &[3, 4, 42, 45]),
    ("GT1", Birthday, &[8]),
    ("GT1", Address, &[5, 17]),
    ("GT1", Phone, &[6, 7, 18, 46]),
    ("IN1", Id, &[36, 49]),
    ("IN1", Name, &[6, 16]),
    ("IN1", Birthday, &[18]),
    ("IN1", Address, &[19, 44]),
    ("IN2", Id, &[1, 2, 6, 8]),
    ("IN2", Name, &[7, 9, 22, 40]),
    ("PV1", Id, &[19]),
    ("PV1", Staff, &[7, 8, 9, 17, 52]),
    ("PD1", Staff, &[4]),
    ("EVN", Staff, &[5]),
    ("ORC", Staff, &[10, 11, 12, 19]),
    ("OBR", Staff, &[10, 16, 28]),
    ("OBX", Staff, &[16, 25]),
    ("RXA", Staff, &[10]),
    ("ROL", Staff, &[4]),
    ("TXA", Staff, &[5, 9, 10, 11]),
];

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    for line in lines(text) {
        // A log has its own words before a message, and a table has spaces around its bars.
        let Some(bar) = line.clone().find(|at| text.is_mark(*at, "|")) else {
            continue;
        };
        if bar == line.start || !text.glued(bar) || !text.glued(bar + 1) {
            continue;
        }
        let known = FIELDS
            .iter()
            .filter(|(name, ..)| *name == text.word(bar - 1));
        // `PID|NAME|STATE` heads a table. A segment has parts or empty fields.
        let is_a_segment = || {
            (bar..line.end)
                .any(|at| text.is_mark(at, "^") || text.word(at) == "|" && text.word(at + 1) == "|")
        };
        if known.clone().next().is_none() || !is_a_segment() {
            continue;
        }
        scan.clear(bar - 1..bar);
        for (number, field) in parts(text, &(bar..line.end), "|").enumerate() {
            let Some((_, holds, _)) = known.clone().find(|(.., all)| all.contains(&number)) else {
                continue;
            };
            for repeat in parts(text, &field, "~") {
                for (place, component) in parts(text, &repeat, "^").enumerate() {
                    if let Some(kind) = holds.kind(place) {
                        add(scan, component, &kind);
                    }
                }
            }
        }
    }
}
