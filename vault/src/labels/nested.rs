//! Labels that stand a step away from their value: on the list or object around it, or beside it.

use std::borrow::Cow;

use super::field::is_a_birthday;
use super::parts::{NAME_PARTS, is_one_of, part_of};
use super::{Field, Shape, as_label, is_certain};
use crate::text::ends_in;

/// How a key ends whose value is a label, as in `{"name": "PIN", "value": "4821"}` and `FieldName: PIN`.
const NAMING: [&str; 5] = ["name", "namealt", "key", "label", "title"];
const HOLDING: [&str; 3] = ["value", "valuedefault", "answer"];

/// A PDF's field has its name under `/T`, and its wording under `/TU`.
pub(crate) fn names_a_value(key: &str) -> bool {
    NAMING.iter().any(|it| ends_in(key, it))
        || is_one_of(key, &["field", "id", "type", "question", "k", "t", "tu"])
}

pub(crate) fn holds_a_value(key: &str) -> bool {
    HOLDING.iter().any(|it| ends_in(key, it)) || is_one_of(key, &["content", "val", "v", "dv"])
}

/// What the keys of one object say of each other.
#[derive(Clone, Copy, Default)]
pub(crate) struct Siblings {
    has_given: bool,
    has_family: bool,
    is_a_person: bool,
    is_a_term: bool,
}

impl Siblings {
    pub(crate) fn and(self, key: &str) -> Self {
        Self {
            has_given: self.has_given || is_one_of(key, &["given"]),
            has_family: self.has_family || is_one_of(key, &["family"]),
            is_a_person: self.is_a_person || is_one_of(key, &["gender"]) || is_a_birthday(key),
            is_a_term: self.is_a_term || key == "codeSystem",
        }
    }

    /// The label that a key is only in this company. A font has a family too, and a book an identifier.
    pub(crate) fn label(self, key: &str) -> Option<&'static str> {
        if self.has_given && self.has_family && is_one_of(key, &NAME_PARTS)
            || self.is_a_person && is_one_of(key, &["name"])
        {
            Some("Full name")
        } else {
            (self.is_a_person && is_one_of(key, &["identifier"])).then_some("ID number")
        }
    }

    /// Whether the key has the wording of a code, as a health record gives each diagnosis.
    pub(crate) fn is_wording(self, key: &str) -> bool {
        self.is_a_term && key == "displayName"
    }
}

/// The label of what has no key, or the key `inner`, in a list or an object with the key `outer`.
pub(crate) fn inherited<'a>(outer: &'a str, inner: Option<&str>) -> Option<Cow<'a, str>> {
    let ones = ["s", "es"].map(|ending| outer.strip_suffix(ending));
    let one = ones.into_iter().flatten().find(|one| {
        // Lists of keys and tokens are mostly a program's, and authors may be teams.
        let is_telling = |(_, shape)| !matches!(shape, Shape::Token | Shape::Name);
        is_certain(one) || as_label(one).is_some_and(is_telling)
    });
    let label = one.unwrap_or(outer);
    let holds_it = |key: &str| {
        holds_a_value(key)
            || key.bytes().all(|it| it.is_ascii_digit())
            || key == "extension" && label.ends_with(" id")
    };
    match inner.filter(|key| !holds_it(key)) {
        Some(key) => {
            (part_of(label, key).map(Cow::from)).or_else(|| Some(joined(label, key)?.into()))
        }
        None => Field::of_column(label).map(|_| label.into()),
    }
}

/// Two keys that are a label only together: `passport` around `number`.
fn joined(outer: &str, inner: &str) -> Option<String> {
    // `fname` is a label, and `f` a variable.
    if outer.len() == 1 || !is_one_of(inner, &["id", "name", "number", "code"]) {
        return None;
    }
    let outer = outer.strip_suffix("Role").unwrap_or(outer);
    let owners = [Some(outer), outer.strip_suffix('s')];
    let mut labels = (owners.into_iter().flatten()).map(|it| format!("{it} {inner}"));
    // Anything has a name, so that needs a label which leaves no doubt.
    labels.find(|it| is_certain(it) || !is_one_of(inner, &["name"]) && as_label(it).is_some())
}
