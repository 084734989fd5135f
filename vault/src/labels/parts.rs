//! Keys that name a part of what the key before them names: `last` in `name`, `year` in `birth`.

use super::{Shape, as_label};

pub(super) const NAME_PARTS: [&str; 5] = ["first", "middle", "last", "given", "family"];

pub(super) fn is_one_of(key: &str, keys: &[&str]) -> bool {
    keys.iter().any(|it| it.eq_ignore_ascii_case(key))
}

/// The label of a path that an export or a form has made one key of: `name.last`, `user[name][last]`.
pub(super) fn flattened(path: &str) -> Option<&'static str> {
    let is_a_key = |it: &&str| !it.bytes().all(|it| it.is_ascii_digit());
    let mut keys = path.rsplit(['.', '[', ']', '_']).filter(is_a_key);
    let (part, whole) = (keys.next()?, keys.next()?);
    part_of(whole, part)
}

/// The label of a part of a name, a birthday or an address.
pub(super) fn part_of(whole: &str, part: &str) -> Option<&'static str> {
    let is = |shape: fn(Shape) -> bool| as_label(whole).is_some_and(|(_, it)| shape(it));
    if is_one_of(part, &NAME_PARTS) {
        let one = whole.strip_suffix('s').unwrap_or(whole);
        let is_a_name = one.to_lowercase().ends_with("name")
            || matches!(as_label(one), Some((_, Shape::Name)))
                && is_one_of(part, &["given", "family"]);
        is_a_name.then_some("Full name")
    } else if is_one_of(part, &["date", "year", "month", "day"]) {
        (is_one_of(whole, &["birth"]) || is(|it| matches!(it, Shape::Date)))
            .then_some("Date of birth")
    } else if is_one_of(part, &["line", "lines", "line1", "line2"]) {
        is(|it| matches!(it, Shape::Address)).then_some("Street")
    } else if is_one_of(part, &["name", "number"]) {
        is_one_of(whole, &["street"]).then_some("Street")
    } else {
        // In small letters, it is when a file was made.
        (part == "birthTime").then_some("Date of birth")
    }
}
