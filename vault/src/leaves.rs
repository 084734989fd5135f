//! The keys, strings and numbers of JSON, each with what its surroundings say of it.

use std::borrow::Cow;

use serde_json::Value;

use crate::cell_labels::table_labels;
use crate::detect::address_in;
use crate::labels::{
    Field, Siblings, as_label, heading, holds_a_value, inherited, is_certain, names_a_value,
};
use crate::scan::Input;
use crate::text::{mix, word_hash};
use crate::{Place, Plain};

/// Longer keys are data, not labels.
const MAX_LABEL_BYTES: usize = 64;

#[derive(Clone, Copy)]
pub(crate) enum Label<'a> {
    None,
    Key(&'a str),
    /// From a table's header, or from the other cells of a row.
    Column(&'a str),
}

struct Leaf {
    /// It starts with the label.
    text: Plain,
    label: usize,
    is_field: bool,
    place: Option<Place>,
}

/// In the order in which [`rewrite`](crate::json::rewrite) visits them.
#[derive(Default)]
pub(crate) struct Leaves(Vec<Leaf>);

impl Leaves {
    pub(crate) fn inputs(&self) -> impl Iterator<Item = Input<'_>> {
        self.0.iter().map(|leaf| {
            let mut input = match leaf.is_field {
                true => Input::field(leaf.text.expose(), leaf.label),
                false => Input::new(leaf.text.expose(), leaf.label),
            };
            input.place = leaf.place;
            input
        })
    }

    pub(crate) fn add(&mut self, json: &Value, label: Label, place: Option<Place>) {
        match json {
            Value::Null | Value::Bool(_) => {}
            Value::Number(_) | Value::String(_) => self.push(&spelt(json), label, place),
            Value::Array(rows) if rows.iter().all(|it| it.is_array() || it.is_object()) => {
                let table = self.0.len();
                let texts =
                    Vec::from_iter(rows.iter().map(|row| {
                        Vec::from_iter(row.as_array().into_iter().flatten().map(spelt))
                    }));
                let texts = texts
                    .iter()
                    .map(|row| row.iter().map(AsRef::as_ref).collect());
                for (row, headers) in rows.iter().zip(table_labels(&Vec::from_iter(texts))) {
                    self.add_row(row, label, &headers, table);
                }
            }
            Value::Array(_) | Value::Object(_) => self.add_row(json, label, &[], self.0.len()),
        }
    }

    /// Adds an array's items or an object's members. Rows with the same `table` share their columns.
    fn add_row(&mut self, json: &Value, label: Label, headers: &[&str], table: usize) {
        let cells = match json {
            Value::Object(members) => {
                Vec::from_iter(members.iter().map(|(key, it)| (Some(key), it)))
            }
            _ => Vec::from_iter(json.as_array().into_iter().flatten().map(|it| (None, it))),
        };
        let texts = Vec::from_iter(cells.iter().map(|(_, it)| spelt(it)));
        let mut columns = headers.to_vec();
        columns.resize(cells.len(), "");
        for (index, part) in address_in(&Vec::from_iter(texts.iter().map(AsRef::as_ref))) {
            if columns[index].is_empty() {
                columns[index] = part.label();
            }
        }
        let naming = cells
            .iter()
            .filter(|(key, _)| key.is_some_and(|it| names_a_value(it)));
        let named =
            (naming.filter_map(|(_, it)| it.as_str())).find(|it| Field::of_column(it).is_some());
        let keys = cells.iter().filter_map(|(key, _)| *key);
        let siblings = keys.fold(Siblings::default(), |all, key| all.and(key));
        let row = self.0.len();
        for (index, ((key, cell), column)) in cells.into_iter().zip(columns).enumerate() {
            let from_outside = match label {
                Label::Key(outer) => inherited(outer, key.map(String::as_str)),
                _ => None,
            };
            let own = (named.filter(|_| key.is_some_and(|it| holds_a_value(it))))
                .or(from_outside.as_deref())
                .or_else(|| key.map(|it| siblings.label(it).unwrap_or(it)))
                .map_or(label, Label::Key);
            let is_settled = match key {
                Some(key) => is_certain(column) && as_label(key).is_none(),
                None => !column.is_empty(),
            };
            let label = if is_settled {
                Label::Column(column)
            } else {
                own
            };
            let column = mix(table as u64, key.map_or(index as u64, |key| word_hash(key))) as usize;
            if let Some(key) = key {
                self.push(key, Label::None, None);
            }
            self.add(cell, label, Some(Place { row, column }));
        }
    }

    fn push(&mut self, leaf: &str, label: Label, place: Option<Place>) {
        let start = match label {
            Label::Key(key) if key.len() <= MAX_LABEL_BYTES => {
                // A quote that the value lacks, so that a labelled secret runs to its end.
                let quote = ['"', '\''].into_iter().find(|quote| !leaf.contains(*quote));
                format!("{key}: {}", quote.unwrap_or('`'))
            }
            Label::Column(header) => heading(header, leaf),
            _ => String::new(),
        };
        self.0.push(Leaf {
            label: start.len(),
            text: (start + leaf).into(),
            is_field: matches!(label, Label::Column(_)),
            place,
        });
    }
}

/// A string's or a number's text, and nothing for the rest.
fn spelt(json: &Value) -> Cow<'_, str> {
    match json {
        Value::String(text) => text.into(),
        Value::Number(number) => number.to_string().into(),
        _ => "".into(),
    }
}
