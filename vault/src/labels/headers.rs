//! What a header means among the others of its table.

use super::field::{Field, PEOPLE, is_a_birthday, may_be_a_label, spelling};
use crate::Kind;

impl Field {
    pub(crate) fn of_columns(headers: &[&str]) -> Vec<Option<Self>> {
        let field = |header: &&str| Self::of_column(meant(header, headers));
        headers.iter().map(field).collect()
    }
}

/// The label that a header stands for among these. `First` and `Last` are names only together, and
/// `Name` is surely a person's only beside the other half or a birthday.
pub(crate) fn meant<'a>(header: &'a str, headers: &[&str]) -> &'a str {
    let halves = ["first", "last"];
    let has = |half: &&str| headers.iter().any(|it| it.eq_ignore_ascii_case(half));
    match halves.iter().any(|it| header.eq_ignore_ascii_case(it)) && halves.iter().all(has) {
        true => "Full name",
        false if is_a_persons(header, headers) => "Full name",
        false => gist(header),
    }
}

/// A product has a name and a customer may be a firm, but neither has a birthday.
fn is_a_persons(header: &str, headers: &[&str]) -> bool {
    if !may_be_a_label(header) {
        return false;
    }
    let own = spelling(header);
    let vouches = |other: &&str| is_a_birthday(other) || own == "name" && is_half_a_name(other);
    PEOPLE.contains(&own.as_str()) && headers.iter().any(vouches)
}

fn is_half_a_name(label: &str) -> bool {
    ["firstname", "surname"].contains(&spelling(label).as_str())
}

/// The label within a longer header: a survey's question, or an export's `Address 1 - Postal Code`.
fn gist(header: &str) -> &str {
    if !(header.contains(" - ") || header.contains(" your ")) {
        return header;
    }
    // "Forgot your password?" is a mail's subject.
    let is_label = |it: &&str| Field::of_column(it).is_some_and(|it| it.kind != Kind::Secret);
    let found = if let Some((group, part)) = header.split_once(" - ") {
        let group = group.trim_end_matches(|it: char| it.is_ascii_digit() || it == ' ');
        Some(if part == "Value" { group } else { part }).filter(is_label)
    } else {
        header.split_once(" your ").and_then(|(_, rest)| {
            let ends = rest
                .match_indices([' ', '?'])
                .map(|(at, _)| at)
                .chain([rest.len()]);
            let starts = ends.take(3).filter_map(|end| rest.get(..end));
            starts.filter(is_label).last()
        })
    };
    found.unwrap_or(header)
}
