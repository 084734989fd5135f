//! The parts of a value that a form asks for one by one. A part is given only where the value
//! itself shows which it is.

mod address;
mod date;
mod name;

use crate::Kind;
use crate::lexicon::{Class, class_of};
use crate::text::word_hash;

/// The parts that a kind has, as a placeholder writes them: `[PERSON_1.first]`.
pub(crate) fn names(kind: &str) -> &'static [&'static str] {
    match kind {
        "PERSON" => &["first", "last"],
        "ADDRESS" => &["street", "town", "region", "postcode"],
        "DOB" => &["day", "month", "year"],
        _ => &[],
    }
}

/// Each part that can be told, by its name, as the value writes it.
pub(crate) fn of<'v>(kind: &Kind, value: &'v str) -> Vec<(&'static str, &'v str)> {
    let parts: &[_] = match kind {
        Kind::Person => &name::split(value),
        Kind::Address => &address::split(value),
        Kind::Dob => &date::split(value),
        _ => &[],
    };
    let named = names(kind.as_str())
        .iter()
        .copied()
        .zip(parts.iter().copied());
    named
        .filter_map(|(name, part)| Some((name, part.filter(|part| !part.is_empty())?)))
        .collect()
}

/// Whether the lexicon has this word in one of these sections.
fn is(word: &str, class: Class) -> bool {
    class_of(word_hash(word.trim_end_matches('.'))).has(class)
}

/// The stretch of `whole` from the first of its `words` to the last.
fn stretch<'v>(whole: &'v str, words: &[&str]) -> Option<&'v str> {
    let offset = |word: &str| word.as_ptr().addr() - whole.as_ptr().addr();
    let (first, last) = (words.first()?, words.last()?);
    whole.get(offset(first)..offset(last) + last.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every part of the kind in order, with `?` for one that can't be told.
    fn told(kind: &Kind, value: &str) -> String {
        let parts = of(kind, value);
        let part = |name| parts.iter().find(|(told, _)| told == name);
        let all = names(kind.as_str()).iter();
        let all: Vec<_> = all.map(|name| part(name).map_or("?", |it| it.1)).collect();
        all.join("|")
    }

    #[test]
    fn names_are_split_only_where_the_surname_is_plain() {
        for (name, parts) in [
            ("Odalys Brennecke", "Odalys|Brennecke"),
            ("Dr. Zoë O'Neil-Park Jr.", "Zoë|O'Neil-Park"),
            ("Brennecke, Odalys", "Odalys|Brennecke"),
            ("García López, María José", "María José|García López"),
            ("Marit van der Berg", "Marit|van der Berg"),
            ("John F. Kettering", "John|Kettering"),
            ("OKAFOR Nneka", "Nneka|OKAFOR"),
            ("J. Kettering", "?|Kettering"),
            ("Odalys B.", "Odalys|?"),
            ("María García López", "?|?"),
            ("Odalys", "?|?"),
            ("王小明", "?|?"),
        ] {
            assert_eq!(told(&Kind::Person, name), parts);
        }
    }

    #[test]
    fn addresses_are_split_as_each_country_writes_them() {
        for (address, parts) in [
            (
                "48 Alder Street, Portland, OR 97205",
                "48 Alder Street|Portland|OR|97205",
            ),
            (
                "48 Alder St, Apt 4B\nNew York NY 10001-2345\nUSA",
                "48 Alder St, Apt 4B|New York|NY|10001-2345",
            ),
            (
                "48 Alder Street Portland OR 97205",
                "48 Alder Street|Portland|OR|97205",
            ),
            (
                "Flat 2, 7 Quarry Lane, Ludlow SY8 1AB",
                "Flat 2, 7 Quarry Lane|Ludlow|?|SY8 1AB",
            ),
            (
                "7 Quarry Lane\nLudlow\nSY8 1AB\nUnited Kingdom",
                "7 Quarry Lane|Ludlow|?|SY8 1AB",
            ),
            (
                "Lindenweg 12, 10115 Berlin, Germany",
                "Lindenweg 12|Berlin|?|10115",
            ),
            (
                "Damrak 1, 1012 LG Amsterdam",
                "Damrak 1|Amsterdam|?|1012 LG",
            ),
            ("Storgatan 3, 394 13 Kalmar", "Storgatan 3|Kalmar|?|394 13"),
            (
                "5 George St, Sydney NSW 2000",
                "5 George St|Sydney|NSW|2000",
            ),
            (
                "9 King St, Ottawa, ON K1A 0B1",
                "9 King St|Ottawa|ON|K1A 0B1",
            ),
            ("Portland, OR 97205", "?|Portland|OR|97205"),
            ("9120 Larch Avenue", "9120 Larch Avenue|?|?|?"),
            // A village and its town, or a town and its county.
            (
                "7 Quarry Lane, Onibury, Ludlow, SY8 1AB",
                "7 Quarry Lane|?|?|SY8 1AB",
            ),
            ("12 Park Green Park City UT 84060", "?|?|UT|84060"),
            ("Portland", "?|?|?|?"),
        ] {
            assert_eq!(told(&Kind::Address, address), parts);
        }
    }

    #[test]
    fn a_date_that_reads_both_ways_gives_only_its_year() {
        for (date, parts) in [
            ("14 March 1987", "14|March|1987"),
            ("Mar. 2nd, 1987", "2|Mar|1987"),
            ("the 3rd of May", "3|May|?"),
            ("1990-11-03", "03|11|1990"),
            ("23.11.1990", "23|11|1990"),
            ("11/23/1990", "23|11|1990"),
            ("04/04/1990", "04|04|1990"),
            ("03/04/1990", "?|?|1990"),
            ("03/04/05", "?|?|?"),
            ("12 May 05", "?|May|?"),
            ("31/31/1990", "?|?|1990"),
        ] {
            assert_eq!(told(&Kind::Dob, date), parts);
        }
    }
}
