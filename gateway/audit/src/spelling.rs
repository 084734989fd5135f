//! Keyed tags of what all of a value's spellings share.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::Keys;

/// One way to know a value. A search finds it if the search's own tags are all among these.
pub(crate) type Tags = BTreeSet<String>;

/// A phone's last digits are the same with or without its country's code.
const LINE_DIGITS: usize = 8;
const TITLES: &str = "mr mrs ms miss mx dr prof herr frau of the";
const SHORT: [(&str, &str); 8] = [
    ("st", "street"),
    ("rd", "road"),
    ("ave", "avenue"),
    ("ln", "lane"),
    ("blvd", "boulevard"),
    ("apt", "apartment"),
    ("ct", "court"),
    ("str", "strasse"),
];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const DIGITS: [&str; 10] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine",
];

/// Without case, accents or punctuation.
fn words(value: &str) -> Vec<String> {
    let plain = value
        .nfkd()
        .filter(|c| !is_combining_mark(*c) && !"'’".contains(*c))
        .collect::<String>()
        .to_lowercase();
    let plain = [("ß", "ss"), ("ø", "o"), ("ł", "l"), ("æ", "ae"), ("đ", "d")]
        .into_iter()
        .fold(plain, |text, (one, other)| text.replace(one, other));
    plain
        .split(|c: char| !c.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .map(str::to_owned)
        .collect()
}

/// In one piece, whether it was typed or spoken.
fn compact(value: &str) -> String {
    let digit = |word: String| {
        DIGITS
            .iter()
            .position(|it| *it == word)
            .map_or(word, |digit| digit.to_string())
    };
    words(value)
        .into_iter()
        .filter(|word| !["dot", "at"].contains(&word.as_str()))
        .map(digit)
        .collect()
}

fn line_of(compact: &str) -> Option<String> {
    let is_a_number = (LINE_DIGITS..=15).contains(&compact.len())
        && compact.bytes().all(|it| it.is_ascii_digit());
    is_a_number.then(|| format!("line {}", compact.split_at(compact.len() - LINE_DIGITS).1))
}

/// The words of a name or an address, in no order. German writes "ü" as "ue" too.
fn parts(value: &str) -> Vec<String> {
    let words = words(value)
        .into_iter()
        .filter(|word| !TITLES.split(' ').any(|it| it == word));
    let whole = words.map(|word| {
        SHORT
            .iter()
            .find(|(short, _)| *short == word)
            .map_or(word, |(_, long)| (*long).to_owned())
    });
    whole
        .map(|word| {
            format!(
                "part {}",
                word.replace("ue", "u")
                    .replace("oe", "o")
                    .replace("ae", "a")
            )
        })
        .collect()
}

/// Its three numbers, in no order.
fn date(value: &str) -> Option<String> {
    let month = |word: &str| {
        MONTHS
            .iter()
            .position(|it| word.len() >= 3 && it.starts_with(word))
            .map(|at| at as u32 + 1)
    };
    let mut numbers: Vec<u32> = words(value)
        .iter()
        .filter_map(|word| month(word).or(word.trim_end_matches(char::is_alphabetic).parse().ok()))
        .collect();
    numbers.sort_unstable();
    (numbers.len() == 3).then(|| format!("date {numbers:?}"))
}

fn tagged(keys: &Keys, forms: Vec<Vec<String>>) -> Vec<Tags> {
    let tags = |form: Vec<String>| {
        form.iter()
            .map(|it| hex::encode(&keys.tag("value", it.as_bytes())[..8]))
            .collect::<Tags>()
    };
    forms
        .into_iter()
        .map(tags)
        .filter(|it| !it.is_empty())
        .collect()
}

pub(crate) fn stored(keys: &Keys, kind: &str, value: &str) -> Vec<Tags> {
    let whole = compact(value);
    let other = match kind {
        "PERSON" | "ADDRESS" => parts(value),
        "DOB" => Vec::from_iter(date(value)),
        "PHONE" | "NUMBER" => Vec::from_iter(line_of(&whole)),
        _ => Vec::new(),
    };
    tagged(keys, vec![vec![whole], other])
}

/// Each way in which a value of any kind may have been stored. None if it has no letter or digit.
pub(crate) fn sought(keys: &Keys, value: &str) -> Vec<Tags> {
    let whole = compact(value);
    let (line, whole) = (line_of(&whole), Some(whole).filter(|it| !it.is_empty()));
    tagged(
        keys,
        vec![
            Vec::from_iter(line),
            Vec::from_iter(whole),
            parts(value),
            Vec::from_iter(date(value)),
        ],
    )
}
