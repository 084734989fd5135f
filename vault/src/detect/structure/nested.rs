//! `"zip": [97205, 97206]`, `"name": [{"family": "Brook"}]` and `name: PIN` beside `value: 4821`.

use std::borrow::Cow;
use std::ops::Range;

use super::Labelled;
use super::keys::{end_of_key, key_before};
use super::tree::{self, scalar};
use crate::detect::Scan;
use crate::labels::{Field, Siblings, holds_a_value, inherited, names_a_value};
use crate::text::{Gap, Text, before};

/// In tokens: from the key of a label to the key of its value, or back.
const REACH: usize = 160;

/// The values that take their label from the keys around their own.
pub(super) fn find(scan: &mut Scan, labelled: &mut Vec<Labelled>) {
    let text = scan.text;
    let nodes = tree::read(text);
    let key_of = |node: &tree::Node| node.key.clone().map(|it| text.written(it));
    let mut siblings = vec![Siblings::default(); nodes.len()];
    for node in &nodes {
        if let Some((parent, key)) = node.parent.zip(key_of(node)) {
            siblings[parent] = siblings[parent].and(key);
        }
    }
    let mut labels = Vec::<Option<Cow<str>>>::with_capacity(nodes.len());
    for node in &nodes {
        let (key, outer) = (
            key_of(node),
            node.parent.and_then(|it| labels[it].as_deref()),
        );
        let siblings = node
            .parent
            .map_or_else(Siblings::default, |it| siblings[it]);
        let given = (outer.and_then(|it| inherited(it, key)))
            .or_else(|| Some(siblings.label(key?)?.into()));
        if let Some(value) = node.value.clone() {
            if key.is_some_and(|it| siblings.is_wording(it)) {
                scan.clear(value);
            } else if let Some(field) = given.as_deref().and_then(Field::of_column) {
                labelled.push((field, value));
            } else if text.is_mark(before(value.start, 1), ">")
                && text.is_mark(before(value.start, 2), "\"'")
            {
                // Attributes part an element's name from its text.
                let field = key
                    .and_then(Field::of_column)
                    .filter(|it| it.is_certain() || it.needs_digits() || it.is_a_password());
                labelled.extend(field.map(|it| (it, value)));
            }
        }
        let label = match (given, key) {
            (None, Some(key)) => Some(key.into()),
            (given, _) => given.as_deref().or(outer).map(|it| it.to_owned().into()),
        };
        labels.push(label);
    }
}

/// The value after `mark`, if its key is one such as `value` and another key gives its label.
pub(super) fn held_value(text: &Text, mark: usize) -> Option<Labelled> {
    let opens = text.is_mark(mark + 1, "[{") || text.at(mark + 1).gap == Gap::Line;
    let is_held = holds_a_value(text.word(end_of_key(text, mark))) && !opens;
    let field = (is_held && leads_to_a_value(text, mark)).then(|| label_beside(text, mark))??;
    Some((field, value_after(text, mark)?))
}

/// A PDF has `/V (Pond)`.
fn leads_to_a_value(text: &Text, mark: usize) -> bool {
    text.is_mark(mark, ":=>") || text.is_mark(mark, "(") && text.is_mark(before(mark, 2), "/")
}

fn value_after(text: &Text, mark: usize) -> Option<Range<usize>> {
    if text.is_mark(mark, "(") {
        return Some(mark + 1..text.other_bracket(mark)?);
    }
    let value = scalar(text, mark)?;
    // qpdf marks its strings so.
    let is_marked = text.word(value.start) == "u" && text.joins(value.start + 1, ":");
    Some(value.start + 2 * usize::from(is_marked)..value.end)
}

/// The label that another key of the same object or element gives, before this one or after.
fn label_beside(text: &Text, mark: usize) -> Option<Field> {
    let earlier = (mark.saturating_sub(REACH)..mark).rev();
    let later = mark + 1..text.len().min(mark + REACH);
    let label = |at: usize| {
        let is_a_lead = leads_to_a_value(text, at) && !text.is_mark(at, ">");
        let key = is_a_lead.then(|| key_before(text, at))??;
        let label = names_a_value(text.word(key.end - 1)).then(|| value_after(text, at))??;
        Field::of_column(text.written(label))
    };
    (members(text, earlier, "}").chain(members(text, later, "{"))).find_map(label)
}

/// The tokens up to the edge of their object, without those of objects inside it, which start at `opening`.
fn members(
    text: &Text,
    tokens: impl Iterator<Item = usize>,
    opening: &str,
) -> impl Iterator<Item = usize> {
    let depths = tokens.scan(0_usize, move |depth, at| {
        let starts_an_item = text.is_mark(at, "-") && text.at(at).gap >= Gap::Line;
        if text.is_mark(at, opening) {
            *depth += 1;
        } else if text.is_mark(at, "{}") {
            *depth = depth.checked_sub(1)?;
        }
        let is_an_edge = starts_an_item || text.is_mark(at, "<>");
        (!is_an_edge).then_some((at, *depth))
    });
    depths.filter_map(|(at, depth)| (depth == 0).then_some(at))
}
