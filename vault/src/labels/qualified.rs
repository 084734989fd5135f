//! The label within a longer one: `Guardian's last name`, `shipToZip`, `Surname of applicant`.

use super::without_remark;
use crate::hash::word_hash;
use crate::lexicon::{Class, class_of};

/// A label that ends in one of these means the same, whoever's it is. "Full name" and "city" are not
/// among them, since a class has the one and Kansas City ends in the other.
pub(super) const HEADS: &[&str] = &[
    "first name",
    "given name",
    "middle name",
    "last name",
    "maiden name",
    "forename",
    "surname",
    "holder name",
    "cardholder name",
    "user name",
    "post code",
    "postal code",
    "zip code",
    "zip",
    "street address",
    "address line 1",
    "address line 2",
    "date of birth",
    "birth date",
    "dob",
];
/// The small words that may stand before a head. "Sort by surname" labels nothing.
const LEADS: &[&str] = &[
    "your", "my", "his", "her", "their", "our", "s", "the", "to", "from", "other", "and",
];
/// "Of" puts the head first. So does a slash, before the same label in another language.
pub(super) const SEQUELS: &[&str] = &[
    " of ", " des ", " der ", " de ", " du ", " del ", " van ", "/", " /",
];
/// In bytes.
const LONGEST: usize = 64;

/// The certain label that a longer one is a case of.
pub(super) fn head_of(label: &str, is_certain: fn(&str) -> bool) -> Option<&str> {
    let label = Some(without_remark(label)).filter(|it| it.len() <= LONGEST)?;
    let label = label.trim_end_matches(|it: char| !it.is_alphanumeric());
    let last_byte = label.bytes().next_back()?.to_ascii_lowercase();
    let mut heads = HEADS
        .iter()
        .filter(|it| it.as_bytes().ends_with(&[last_byte]));
    let last = heads.find_map(|head| ending(label, head));
    last.or_else(|| {
        let gaps = (label.bytes().enumerate()).filter(|(_, it)| matches!(it, b' ' | b'/'));
        let cuts = gaps.filter_map(|(at, _)| {
            let (first, rest) = label.split_at_checked(at)?;
            SEQUELS
                .iter()
                .any(|it| rest.starts_with(it))
                .then_some(first)
        });
        cuts.rev().find(|it| is_certain(it))
    })
}

/// The end of `label` that spells `head`, if it is whole words and other words lead to it.
fn ending<'a>(label: &'a str, head: &str) -> Option<&'a str> {
    let mut letters = label.bytes().enumerate().rev();
    let mut start = 0;
    for wanted in head.bytes().rev().filter(|it| *it != b' ') {
        (start, _) = (letters.find(|(_, it)| !b" _-".contains(it)))
            .filter(|(_, it)| it.eq_ignore_ascii_case(&wanted))?;
    }
    let (lead, own) = label.split_at_checked(start)?;
    let is_parted = lead.ends_with([' ', '_', '-', '/'])
        || lead.ends_with(char::is_lowercase) && own.starts_with(char::is_uppercase);
    let mut words = lead.rsplit(|it: char| !it.is_alphanumeric());
    let word = words.find(|it| !it.is_empty())?;
    let is_grammar = class_of(word_hash(word)).has(Class::FUNCTION)
        && !LEADS.iter().any(|it| it.eq_ignore_ascii_case(word));
    (is_parted && !is_grammar).then_some(own)
}
