//! `"zip": [97205, 97206]`, `"name": [{"family": "Brook"}]` and `name: PIN` beside `value: 4821`.

use std::borrow::Cow;

use super::Labelled;
use super::keys::{end_of_key, key_before};
use super::tree::{self, scalar};
use crate::detect::Scan;
use crate::labels::{Field, Siblings, holds_a_value, inherited, names_a_value};
use crate::text::{Gap, Text, before};

/// In tokens: from the key of a label to the key of its value, or back.
const REACH: usize = 40;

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
    is_held.then(|| label_beside(text, mark).zip(scalar(text, mark)))?
}

/// The label that another key of the same object or element gives, before this one or after.
fn label_beside(text: &Text, mark: usize) -> Option<Field> {
    let is_inside = |at: &usize| {
        let starts_item = text.is_mark(*at, "-") && text.at(*at).gap >= Gap::Line;
        *at < text.len() && !text.is_mark(*at, "{}<>") && !starts_item
    };
    let earlier = (mark.saturating_sub(REACH)..mark)
        .rev()
        .take_while(is_inside);
    let later = (mark + 1..mark + REACH).take_while(is_inside);
    let label = |at: usize| {
        let key = text.is_mark(at, ":=").then(|| key_before(text, at))??;
        let label = names_a_value(text.word(key.end - 1)).then(|| scalar(text, at))??;
        Field::of_column(text.written(label))
    };
    earlier.chain(later).find_map(label)
}
