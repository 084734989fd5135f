//! A family tree's lines: a level, a tag in capitals, and its value.

use std::ops::Range;

use super::{add, lines, parts};
use crate::Kind;
use crate::detect::Scan;
use crate::text::{Gap, Shape, Text};

const TAGS: &str = "ABBR ADDR ADOP ADR1 ADR2 AGE ASSO AUTH BAPM BIRT BURI CAUS CENS CHAN CHAR CHIL CHR CITY CONC CONT \
    COPR CORP CREM CTRY DATA DATE DEAT DEST DIV EDUC EMAIL EMIG ENGA EVEN FAM FAMC FAMS FAX FILE FORM GEDC GIVN GRAD HEAD \
    HUSB IDNO IMMI INDI LANG LATI LONG MAP MARR NAME NATU NCHI NICK NOTE NPFX NSFX OBJE OCCU PAGE PEDI PHON PLAC POST \
    PROB PUBL QUAY REFN RELI REPO RESI RIN SEX SOUR SPFX SSN STAE SUBM SURN TEXT TIME TITL TRLR TYPE VERS WIFE WILL";
/// Chan and Nick are names too, so fewer lines in a row may be a numbered list.
const FEWEST_LINES: usize = 3;
/// In tokens: the rest of a line that has wrapped.
const LONGEST_BREAK: usize = 12;

struct Line {
    level: usize,
    /// From the level to the tag.
    head: Range<usize>,
    value: Range<usize>,
}

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    let all = Vec::from_iter(lines(text).filter_map(|it| Line::of(text, it)));
    let runs = all.chunk_by(|above, below| below.head.start - above.value.end <= LONGEST_BREAK);
    for run in runs.filter(|it| it.len() >= FEWEST_LINES) {
        let mut above = Vec::new();
        for Line { level, head, value } in run {
            let tag = text.word(head.end - 1);
            above.resize(*level, "");
            let parent = above.last().copied().unwrap_or_default();
            above.push(tag);
            scan.clear(head.clone());
            let kind = match (parent, tag) {
                _ if is_a_pointer(text, value.start) => {
                    scan.clear(value.start..value.start + 3);
                    continue;
                }
                (_, "PLAC") if !text.has_digit_in(value.clone()) => {
                    scan.clear(value.clone());
                    continue;
                }
                // A program's name, or an archive's.
                ("SOUR" | "REPO", "NAME") => continue,
                (_, "NAME" | "GIVN" | "SURN" | "NICK" | "MARNM" | "AKA") => Kind::Person,
                ("BIRT" | "CHR" | "BAPM", "DATE") => Kind::Dob,
                (_, "ADDR" | "ADR1" | "ADR2" | "CITY" | "POST") | ("ADDR", "CONT") => Kind::Address,
                (_, "PHON" | "FAX") => Kind::Phone,
                (_, "SSN" | "IDNO") => Kind::Id,
                _ => continue,
            };
            // Slashes mark a surname.
            for part in parts(text, value, if kind == Kind::Person { "/" } else { "" }) {
                add(scan, part, &kind);
            }
        }
    }
}

impl Line {
    fn of(text: &Text, line: Range<usize>) -> Option<Self> {
        let first = text.at(line.start);
        if !first.is_digits() || first.len() > 1 || text.at(line.start + 1).gap != Gap::Space {
            return None;
        }
        let start = line.start + 1 + 3 * usize::from(is_a_pointer(text, line.start + 1));
        // A program's own tags start with an underscore.
        let tag = start + usize::from(text.is_mark(start, "_"));
        let is_a_tag = tag > start && text.at(tag).shape == Shape::Upper
            || matches!(text.at(tag).shape, Shape::Upper | Shape::Mixed)
                && TAGS.split_ascii_whitespace().any(|it| it == text.word(tag));
        (is_a_tag && tag < line.end && !text.glued(tag + 1)).then_some(Self {
            level: text.word(line.start).parse().ok()?,
            head: line.start..tag + 1,
            value: tag + 1..line.end,
        })
    }
}

/// `@I12@`, which is a record's number in the file.
fn is_a_pointer(text: &Text, start: usize) -> bool {
    text.is_mark(start, "@")
        && text.at(start + 1).has_digit()
        && text.is_mark(start + 2, "@")
        && text.glued(start + 1)
        && text.glued(start + 2)
}
