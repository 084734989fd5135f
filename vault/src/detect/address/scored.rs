//! Addresses in any form or language, from the model's scores.

use chrono::NaiveDate;

use super::addressee;
use crate::Kind;
use crate::detect::birth::is_year;
use crate::detect::digits::counts_up;
use crate::detect::model::Scores;
use crate::detect::{Finding, Rank, Scan};
use crate::lexicon::Class;
use crate::text::{Text, before};

/// The probability that one token of an address needs, and that each of the others does.
const SURE: f32 = 0.6;
const LIKELY: f32 = 0.25;
/// The most marks between two words of an address: `., `.
const MOST_MARKS: usize = 3;
const WEEK: usize = 7;
const DATES: [&str; 4] = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"];

pub(in crate::detect) fn find(scan: &mut Scan, scores: &Scores) {
    let text = scan.text;
    let mut start = 0;
    while start < text.len() && !scores.is_empty() {
        let belongs = |index: usize| {
            text.at(index).is_alphanumeric()
                && (scan.is_address(index)
                    || scan.is_free(index)
                        && scores.address(index) >= LIKELY
                        && !is_counted(text, index)
                        && !is_a_date_or_an_amount(text, index))
        };
        if !belongs(start) {
            start += 1;
            continue;
        }
        let mut end = start + 1;
        while let Some(next) = (end..=end + MOST_MARKS)
            .find(|at| text.at(*at).is_alphanumeric())
            .filter(|next| {
                // The patterns have parted their own findings already.
                let is_parted =
                    scan.is_address(end - 1) && scan.is_address(*next) && !scan.continues(*next);
                let leaves_a_cell = (end..*next).any(|at| scan.parts_cells(at));
                belongs(*next)
                    && !is_parted
                    && !leaves_a_cell
                    && !(end..*next).any(|at| text.is_mark(at, "|;\"!?:"))
            })
        {
            end = next + 1;
        }
        let any = |test: &dyn Fn(usize) -> bool| (start..end).any(test);
        // OCR makes a letter or two of an icon, and a unit has no more.
        let has_name = any(&|at| {
            text.at(at).is_word() && (text.at(at).len() > 3 || !text.word(at).is_ascii())
        });
        // A town alone is nobody's address.
        if any(&|at| text.at(at).has_digit())
            && has_name
            && any(&|at| scores.is_open(at) && scores.address(at) >= SURE)
        {
            let mut address = start..end;
            if let Some((name, rest)) = addressee::part(scan, scores, start..end) {
                scan.push(Finding::new(text.bytes(name), Kind::Person, Rank::Guess));
                address = rest;
            }
            scan.push(Finding::new(
                text.bytes(address),
                Kind::Address,
                Rank::Guess,
            ));
        }
        start = end;
    }
}

/// A statement has a date before each shop, and an amount after it.
fn is_a_date_or_an_amount(text: &Text, index: usize) -> bool {
    let is_joined = |mark: usize| {
        text.joins(mark, "/-.") && text.at(mark - 1).is_digits() && text.at(mark + 1).is_digits()
    };
    let earlier = (0..3).take_while(|it| is_joined(before(index, 2 * it + 1)));
    let later = (0..3).take_while(|it| is_joined(index + 2 * it + 1));
    let (first, last) = (index - 2 * earlier.count(), index + 2 * later.count());
    let figure = text.written(first..last + 1);
    let is_a_date = |format: &&str| NaiveDate::parse_from_str(figure, format).is_ok();
    // A street may be named after a month, but not after its short form.
    let is_a_day = |at: usize| {
        text.at(at).is_digits()
            && text.has(at + 1, Class::MONTH)
            && text.at(at + 1).len() == 3
            && !text.is(at + 1, &["may"])
    };
    match last - first {
        0 if is_year(text, index) => text.has(before(index, 1), Class::MONTH),
        0 => is_a_day(index) || is_a_day(before(index, 1)),
        2 => text.is_mark(first + 1, ".") && text.at(last).len() == 2,
        _ => (is_year(text, first) || is_year(text, last)) && DATES.iter().any(is_a_date),
    }
}

/// A day of a month's grid, or a page's number in a row of them, which no word makes a house number.
fn is_counted(text: &Text, index: usize) -> bool {
    let number = |at: usize| text.word(at).parse::<u32>().ok();
    let steps = |at: usize| number(at).is_some_and(|it| it.checked_add(1) == number(at + 1));
    if !steps(index) && !steps(before(index, 1)) {
        return false;
    }
    let earlier = (1..WEEK).map_while(|back| number(before(index, back)));
    let mut row = Vec::from_iter(earlier);
    row.reverse();
    row.extend((index..index + WEEK).map_while(number));
    counts_up(&row)
}
