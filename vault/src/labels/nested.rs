//! Labels that stand a step away from their value: on the list or object around it, or beside it.

use super::{Field, Shape, as_label, is_certain};

/// Keys whose value is a label, as in `{"name": "PIN", "value": "4821"}`.
const NAMING: [&str; 8] = [
    "name", "key", "label", "field", "id", "type", "title", "question",
];
const HOLDING: [&str; 3] = ["value", "answer", "content"];
const NAME_PARTS: [&str; 5] = ["first", "middle", "last", "given", "family"];

fn is_one_of(key: &str, keys: &[&str]) -> bool {
    keys.iter().any(|it| it.eq_ignore_ascii_case(key))
}

pub(crate) fn names_a_value(key: &str) -> bool {
    is_one_of(key, &NAMING)
}

pub(crate) fn holds_a_value(key: &str) -> bool {
    is_one_of(key, &HOLDING)
}

/// The label of what has no key, or the key `inner`, in a list or an object with the key `outer`.
pub(crate) fn inherited<'a>(outer: &'a str, inner: Option<&str>) -> Option<&'a str> {
    let one = outer.strip_suffix('s').filter(|one| {
        // Lists of keys and tokens are mostly a program's, and authors may be teams.
        let is_telling = |(_, shape)| !matches!(shape, Shape::Token | Shape::Name);
        is_certain(one) || as_label(one).is_some_and(is_telling)
    });
    let label = one.unwrap_or(outer);
    let Some(inner) =
        inner.filter(|it| !holds_a_value(it) && !it.bytes().all(|it| it.is_ascii_digit()))
    else {
        return Field::of_column(label).map(|_| label);
    };
    let is_birth =
        || label.eq_ignore_ascii_case("birth") || matches!(as_label(label), Some((_, Shape::Date)));
    if is_one_of(inner, &NAME_PARTS) {
        label
            .to_lowercase()
            .ends_with("name")
            .then_some("Full name")
    } else if is_one_of(inner, &["date", "year", "month", "day"]) {
        is_birth().then_some("Date of birth")
    } else if is_one_of(inner, &["name", "number"]) {
        label.eq_ignore_ascii_case("street").then_some(label)
    } else {
        None
    }
}
