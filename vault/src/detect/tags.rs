//! Keeps the name model off the names of XML's elements and attributes, such as `ele` and `lon`.

use super::Scan;
use crate::hash::Hashed;
use crate::text::{Gap, Shape, Text, before};

/// In tokens.
const LONGEST_TAG: usize = 96;

pub(super) fn clear(scan: &mut Scan) {
    let text = scan.text;
    let closes = |at: &usize| text.is_mark(*at, "<") && text.is_mark(at + 1, "/");
    // A chat has `<maria>` too, and never closes it.
    let closed = Hashed::from_iter(
        (0..text.len())
            .filter(closes)
            .map(|at| (text.at(at + 2).hash, ())),
    );
    for open in (0..text.len()).filter(|at| text.is_mark(*at, "<") && text.glued(at + 1)) {
        let name = open + 1 + usize::from(text.is_mark(open + 1, "/"));
        let is_inside = |at: &usize| !text.is_mark(*at, "<>") && text.at(*at).gap < Gap::Paragraph;
        let mut attributes = (name + 1..name + LONGEST_TAG)
            .take_while(is_inside)
            .filter(|at| is_an_attribute(text, *at))
            .peekable();
        if attributes.peek().is_some() || closed.contains_key(&text.at(name).hash) {
            // With a capital, it may be someone's after all.
            for at in attributes
                .chain([name])
                .filter(|at| text.at(*at).shape == Shape::Lower)
            {
                scan.clear(at..at + 1);
            }
        }
    }
}

fn is_an_attribute(text: &Text, index: usize) -> bool {
    let is_apart = !text.glued(index) || text.is_mark(before(index, 1), ":-");
    is_apart && text.is_mark(index + 1, "=") && text.is_mark(index + 2, "\"'")
}
