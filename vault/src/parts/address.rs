//! An address's street, town, region and postcode.

use smallvec::SmallVec;

use super::{is, stretch};
use crate::lexicon::Class;

/// What lies between two commas or line breaks, as words.
type Line<'w, 'v> = &'w [&'v str];

pub(super) fn split(address: &str) -> [Option<&str>; 4] {
    let (mut words, mut ends) = (SmallVec::<[&str; 24]>::new(), SmallVec::<[usize; 8]>::new());
    for line in address.split([',', '\n']) {
        words.extend(line.split_whitespace().filter(|word| *word != ">"));
        ends.push(words.len());
    }
    let mut start = 0;
    let lines = ends
        .iter()
        .map(|end| &words[std::mem::replace(&mut start, *end)..*end]);
    let mut lines = SmallVec::<[Line; 8]>::from_iter(lines.filter(|line| !line.is_empty()));
    let is_country = |line: &Line| line.iter().all(|word| is(word, Class::COUNTRY));
    if lines.len() > 2 && lines.last().is_some_and(is_country) {
        lines.pop();
    }
    let is_only_line = lines.len() == 1;
    let postcode = take(&mut lines, |last| postcode_in(last, is_only_line));
    let region = postcode.and_then(|_| take(&mut lines, region_in));

    let streets = lines.iter().rposition(|line| has_digit(line));
    let (street, places) = lines.split_at(streets.map_or(0, |last| last + 1));
    let whole = || {
        let (first, last) = (street.first()?.first()?, street.last()?.last()?);
        stretch(address, &[first, last])
    };
    let (street, town) = match (street, places) {
        // The town has run into the street, as in dictation.
        ([line], []) if postcode.is_some() => {
            let (street, town) = after_street_word(line).unwrap_or_default();
            (stretch(address, street), town)
        }
        ([], [_]) if postcode.is_none() => Default::default(),
        (_, [town]) => (whole(), *town),
        _ => (whole(), Line::default()),
    };
    let [town, region, postcode] = [Some(town), region, postcode].map(|it| stretch(address, it?));
    [street, town, region, postcode]
}

/// Takes a part from the last line. `cut` gives that part, and the rest of the line.
fn take<'w, 'v>(
    lines: &mut SmallVec<[Line<'w, 'v>; 8]>,
    cut: impl Fn(Line<'w, 'v>) -> Option<[Line<'w, 'v>; 2]>,
) -> Option<Line<'w, 'v>> {
    let [part, rest] = cut(lines.last()?)?;
    lines.pop();
    lines.extend((!rest.is_empty()).then_some(rest));
    Some(part)
}

/// At the end of the line or, as most of Europe has it, at its start.
fn postcode_in<'w, 'v>(line: Line<'w, 'v>, is_only_line: bool) -> Option<[Line<'w, 'v>; 2]> {
    let at_end = [2, 1].into_iter().find_map(|length| {
        let (rest, code) = line.split_at(line.len().checked_sub(length)?);
        // On the street's own line, a number may be the house's.
        let is_plain = || !is_only_line || length == 2 || region_in(rest).is_some();
        (is_postcode(code) && is_plain()).then_some([code, rest])
    });
    let has = |class| line.iter().any(|word| is(word, class));
    let at_start = || {
        let mut cuts = [2, 1]
            .into_iter()
            .filter_map(|it| line.split_at_checked(it));
        let (code, rest) = cuts.find(|(code, _)| is_postcode(code))?;
        (!is_only_line && !has(Class::STREET)).then_some([code, rest])
    };
    at_end.or_else(at_start).filter(|_| !has(Class::UNIT))
}

fn region_in<'w, 'v>(line: Line<'w, 'v>) -> Option<[Line<'w, 'v>; 2]> {
    let (rest, last) = line.split_at(line.len().checked_sub(1)?);
    let is_region = |word: &&str| !word.contains(char::is_lowercase) && is(word, Class::STATE);
    last.iter().all(is_region).then_some([last, rest])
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
    let sign = |byte| match byte {
        b'A'..=b'Z' => b'A',
        b'0'..=b'9' => b'9',
        other => other,
    };
    let mut form = SmallVec::<[u8; 32]>::new();
    for word in words {
        form.extend(word.bytes().map(sign));
        form.push(b' ');
    }
    form.pop();
    FORMS.iter().any(|known| *known.as_bytes() == *form)
}

fn has_digit(line: Line) -> bool {
    line.iter()
        .any(|word| word.bytes().any(|it| it.is_ascii_digit()))
}

/// The street and the town, where just one word such as "Street" parts them.
fn after_street_word<'w, 'v>(line: Line<'w, 'v>) -> Option<(Line<'w, 'v>, Line<'w, 'v>)> {
    let mut ends = (0..line.len()).filter(|at| is(line[*at], Class::STREET));
    let end = ends.next().filter(|_| ends.next().is_none())?;
    let (street, town) = line.split_at(end + 1);
    let goes_on = |word: &&str| is(word, Class::DIRECTION | Class::UNIT);
    (!has_digit(town) && !town.first().is_some_and(goes_on)).then_some((street, town))
}
