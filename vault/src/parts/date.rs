//! A date's day, month and year.

use super::is;
use crate::lexicon::Class;

pub(super) fn split(date: &str) -> [Option<&str>; 3] {
    let words = || date.split(|c: char| !c.is_alphanumeric());
    let month_name = words().find(|word| is(word, Class::MONTH));
    let numbers: Vec<_> = words()
        .map(|word| word.trim_end_matches(char::is_alphabetic))
        .filter(|word| word.parse::<u16>().is_ok())
        .collect();
    let year = numbers.iter().copied().find(|number| number.len() == 4);
    let up_to = |most: u16, number: &str| number.parse().is_ok_and(|it| (1..=most).contains(&it));
    let fits = |day, month| up_to(31, day) && up_to(12, month);
    let short: Vec<_> = numbers.iter().copied().filter(|it| it.len() <= 2).collect();
    let (day, month) = match (month_name, short.as_slice()) {
        (Some(month), &[day]) if up_to(31, day) => (Some(day), Some(month)),
        (Some(month), _) => (None, Some(month)),
        (None, &[one, two]) if year.is_some() => {
            let year_first = numbers.first().copied() == year;
            match (fits(one, two) && !year_first, fits(two, one)) {
                (true, false) => (Some(one), Some(two)),
                (false, true) => (Some(two), Some(one)),
                (true, true) if one == two => (Some(one), Some(two)),
                _ => (None, None),
            }
        }
        (None, _) => (None, None),
    };
    [day, month, year]
}
