//! Times and time zones as programs write them. They look like ids and names, and are nobody's.

use chrono::NaiveDateTime;
use chrono_tz::Tz;

use super::slice;

/// `America/Argentina/ComodRivadavia`.
const LONGEST_ZONE: usize = 32;

/// Whether the text starts with a time such as `20270102T143000`.
pub(crate) fn starts_with_timestamp(text: &str) -> bool {
    text.as_bytes().get("20270102".len()) == Some(&b'T')
        && NaiveDateTime::parse_and_remainder(text, "%Y%m%dT%H%M").is_ok()
}

/// The length of a zone such as `Europe/Sofia` that the text starts with.
pub(crate) fn zone_length(text: &str) -> Option<usize> {
    if !text.starts_with(|it: char| it.is_ascii_uppercase()) {
        return None;
    }
    let is_inside = |it: &u8| it.is_ascii_alphanumeric() || b"_-+/".contains(it);
    let run = text.bytes().take(LONGEST_ZONE + 1).take_while(is_inside);
    let run = slice(text, 0..run.count());
    let ends = run.match_indices('/').map(|(at, _)| at).chain([run.len()]);
    ends.skip(1)
        .take(2)
        .filter(|end| slice(run, 0..*end).parse::<Tz>().is_ok())
        .last()
}
