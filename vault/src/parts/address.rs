//! An address's street, town, region and postcode.

use super::{is, stretch};
use crate::lexicon::Class;

/// What lies between two commas or line breaks, as words.
type Line<'v> = Vec<&'v str>;

pub(super) fn split(address: &str) -> [Option<&str>; 4] {
    let lines = address.split([',', '\n']).map(|line| {
        let words = line.split_whitespace();
        words.filter(|word| *word != ">").collect::<Line>()
    });
    let mut lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
    let is_country = |line: &Line| line.iter().all(|word| is(word, Class::COUNTRY));
    if lines.len() > 2 {
        lines.pop_if(|last| is_country(last));
    }
    let postcode = take_postcode(&mut lines);
    let region = postcode.as_ref().and_then(|_| take_region(&mut lines));

    let streets = lines.iter().rposition(|line| has_digit(line));
    let (street, places) = lines.split_at(streets.map_or(0, |last| last + 1));
    let (street, town) = match (street, places) {
        // The town has run into the street, as in dictation.
        ([line], []) if postcode.is_some() => after_street_word(line).unwrap_or_default(),
        ([], [_]) if postcode.is_none() => Default::default(),
        (_, [town]) => (street.concat(), town.clone()),
        _ => (street.concat(), Line::new()),
    };
    let (region, postcode) = (Line::from_iter(region), postcode.unwrap_or_default());
    [street, town, region, postcode].map(|part| stretch(address, &part))
}

/// From the end of the last line or, as most of Europe has it, from its start.
fn take_postcode<'v>(lines: &mut Vec<Line<'v>>) -> Option<Line<'v>> {
    let is_only_line = lines.len() == 1;
    let last = lines.last_mut()?;
    if last.iter().any(|word| is(word, Class::UNIT)) {
        return None;
    }
    let count = last.len();
    // On the street's own line, a number may be the house's.
    let follows_region = |at: usize| last[..at].last().is_some_and(|word| is_region(word));
    let at_end = [2, 1].into_iter().find_map(|length| {
        let at = count.checked_sub(length)?;
        let is_plain = !is_only_line || length == 2 || follows_region(at);
        (is_plain && is_postcode(&last[at..])).then_some(at..count)
    });
    let at_start = || {
        let length = [2, 1]
            .into_iter()
            .find(|length| last.get(..*length).is_some_and(is_postcode))?;
        let is_street = last.iter().any(|word| is(word, Class::STREET));
        (!is_only_line && !is_street).then_some(0..length)
    };
    let place = at_end.or_else(at_start)?;
    let postcode = last.drain(place).collect();
    lines.pop_if(|last| last.is_empty());
    Some(postcode)
}

fn take_region<'v>(lines: &mut Vec<Line<'v>>) -> Option<&'v str> {
    let region = lines.last_mut()?.pop_if(|word| is_region(word));
    lines.pop_if(|last| last.is_empty());
    region
}

fn is_region(word: &str) -> bool {
    is(word, Class::STATE) && !word.contains(char::is_lowercase)
}

fn is_postcode(words: &[&str]) -> bool {
    const FORMS: [&str; 18] = [
        "9999",
        "99999",
        "999999",
        "99999-9999",
        "99-999",
        "9999-999",
        "99999-999",
        "999-9999",
        "999 99",
        "9999 AA",
        "9999AA",
        "A9A 9A9",
        "A9 9AA",
        "A99 9AA",
        "AA9 9AA",
        "AA99 9AA",
        "A9A 9AA",
        "AA9A 9AA",
    ];
    let length = words.iter().map(|word| word.len() + 1).sum::<usize>();
    let sign = |byte| match byte {
        b'A'..=b'Z' => b'A',
        b'0'..=b'9' => b'9',
        other => other,
    };
    let form = || {
        words
            .iter()
            .flat_map(|word| word.bytes().map(sign).chain(*b" "))
    };
    FORMS
        .iter()
        .any(|known| known.len() + 1 == length && known.bytes().chain(*b" ").eq(form()))
}

fn has_digit(line: &Line) -> bool {
    line.iter()
        .any(|word| word.contains(|c: char| c.is_ascii_digit()))
}

/// The street and the town, where just one word such as "Street" parts them.
fn after_street_word<'v>(line: &Line<'v>) -> Option<(Line<'v>, Line<'v>)> {
    let mut ends = (0..line.len()).filter(|at| is(line[*at], Class::STREET));
    let end = ends.next().filter(|_| ends.next().is_none())?;
    let (street, town) = line.split_at(end + 1);
    let goes_on = |word: &&str| is(word, Class::DIRECTION | Class::UNIT);
    let town = town.to_vec();
    (!has_digit(&town) && !town.first().is_some_and(goes_on)).then(|| (street.to_vec(), town))
}
