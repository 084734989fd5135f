//! `To: Okafor, Maria T.; Lin, Teresa`, as company directories write people.

use crate::Kind;
use crate::detect::Scan;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, before};

const MOST_WORDS: usize = 3;

pub(super) fn find(scan: &mut Scan, colon: usize) {
    let (text, header) = (scan.text, before(colon, 1));
    if !text.is(header, &["from", "to", "cc", "bcc"])
        || !text.at(header).is_capitalised() && text.at(header).gap < Gap::Line
    {
        return;
    }
    let mut start = colon + 1;
    while let Some(end) = surname_first(text, start) {
        // Without a semicolon, "Anna, Ben" may be two people, and "Paris, France" is none.
        let is_listed = text.is_mark(end, ";<") || start > colon + 1;
        let is_sender =
            text.is(header, &["from"]) && text.has(start + 2, Class::GIVEN | Class::WORD_GIVEN);
        if !(is_listed || is_sender) || (start..end).any(|at| !scan.is_free(at)) {
            break;
        }
        scan.add(
            start..end - usize::from(text.is_mark(end - 1, ".")),
            Kind::Person,
        );
        if !text.is_mark(end, ";") {
            break;
        }
        start = end + 1;
    }
}

fn surname_first(text: &Text, start: usize) -> Option<usize> {
    let words = |start: usize| {
        let is_inside = |at: &usize| {
            text.at(*at).gap <= Gap::Space
                && (text.at(*at).is_capitalised()
                    || text.joins(*at, "-'")
                    || text.is_mark(*at, ".") && text.at(at - 1).len() <= 2)
        };
        (text.at(start).shape == Shape::Title).then(|| {
            start
                + 1
                + (start + 1..start + 2 * MOST_WORDS)
                    .take_while(is_inside)
                    .count()
        })
    };
    let comma = words(start).filter(|comma| text.is_mark(*comma, ","))?;
    words(comma + 1)
}
