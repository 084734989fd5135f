//! Finds runs of digits, leaving out dates, times, prices and versions.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::digits::{Cue, Digits, cue_before, is_code_label, is_numbered};
use super::{Finding, Scan};
use crate::Kind;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Source, Text, Token, before};

/// The groupings after which a card number is complete, whatever follows.
const CARD_GROUPS: &[&[usize]] = &[&[4, 4, 4, 4, 3], &[4, 4, 4, 4], &[4, 6, 5], &[4, 6, 4]];
/// The same for phones and social security numbers.
const WHOLE_GROUPS: &[&[usize]] = &[&[1, 3, 3, 4], &[3, 3, 4], &[3, 2, 4]];
const EXTENSION: [char; 2] = ['x', 'X'];
const CURRENCIES: &[&str] = &["$", "€", "£", "¥", "₹", "usd", "eur", "gbp"];

/// Digits with no space among them: `555-0132`, `(0)85`, `2024-03-01`.
struct Piece {
    tokens: Range<usize>,
    /// Whether it is a date, a time, an amount, a version, or part of a longer name.
    is_other: bool,
}

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    let mut index = 0;
    while let Some(next) = text.next(index, Token::has_digit) {
        index = next;
        if !is_group(text, index) || !scan.is_free(index) {
            index += 1;
            continue;
        }
        let first = read_piece(scan, index);
        index = first.tokens.end;
        if first.is_other {
            continue;
        }
        let cue = cue_before(text, first.tokens.start);
        let mut pieces: SmallVec<[_; 8]> = smallvec![first.tokens];
        while let Some(next) = next_piece(scan, &pieces, cue) {
            index = next.end;
            pieces.push(next);
        }
        let mut rest = pieces.as_slice();
        let (mut cue, mut after_card) = (cue, false);
        while !rest.is_empty() {
            let (value, tail) = rest.split_at(whole_value(text, rest));
            let kind = add(scan, value, cue, after_card);
            after_card = kind == Some(Kind::Card);
            cue = cue.filter(|_| kind.is_none());
            rest = tail;
        }
    }
}

/// Digits, or digits with a phone's extension run on: `0132x45`.
fn is_group(text: &Text, index: usize) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    text.at(index).is_digits()
        || text.at(index).shape == Shape::Mixed
            && text
                .word(index)
                .split_once(EXTENSION)
                .is_some_and(|(number, extension)| {
                    is_digits(number)
                        && is_digits(extension)
                        && (number.len() >= 7
                            || number.len() == 4 && text.joins(before(index, 1), "-."))
                })
}

fn group<'t>(text: &'t Text, index: usize) -> &'t str {
    let word = text.word(index);
    match text.at(index).is_digits() {
        true => word,
        false => word.split(EXTENSION).next().unwrap_or_default(),
    }
}

fn read_piece(scan: &Scan, start: usize) -> Piece {
    let text = scan.text;
    if let Some(tokens) = with_underscores(text, start) {
        return Piece {
            tokens,
            is_other: false,
        };
    }
    let mut last = start;
    loop {
        let marks = (last + 1..last + 3)
            .take_while(|at| text.glued(*at) && text.is_mark(*at, "-./:,()"))
            .count();
        let next = last + 1 + marks;
        // In `4155550132,4155550133` the comma parts two fields.
        let is_field_end = scan.parts_cells(last + 1)
            || text.is_mark(last + 1, ",")
                && (text.at(last).len() > 3
                    || text.at(next).len() > 3
                    || text.joins(next + 1, "-"))
            || text.is_mark(last + 1, ",:/")
                && (text.at(last).len() >= 7 || last > start && text.joins(last - 1, "-"));
        if marks == 0
            || is_field_end
            || !text.glued(next)
            || !is_group(text, next)
            || !scan.is_free(next)
        {
            break;
        }
        last = next;
    }
    let tokens = start..last + 1;
    Piece {
        is_other: is_other(text, tokens.clone()),
        tokens,
    }
}

/// `415_555_0132`, as in a file's name. A program's number ends in a group of three.
fn with_underscores(text: &Text, start: usize) -> Option<Range<usize>> {
    let is_joined = |mark: usize| text.joins(mark, "_") && text.at(mark + 1).is_digits();
    let is_whole = is_joined(start + 1)
        && is_joined(start + 3)
        && !is_joined(start + 5)
        && WHOLE_GROUPS.contains(&[0, 2, 4].map(|at| text.at(start + at).len()).as_slice());
    is_whole.then_some(start..start + 5)
}

fn is_other(text: &Text, tokens: Range<usize>) -> bool {
    let (start, end) = (tokens.start, tokens.end);
    let has_mark = |marks| tokens.clone().any(|index| text.is_mark(index, marks));
    let lengths: SmallVec<[usize; 8]> = tokens
        .clone()
        .filter(|index| text.at(*index).has_digit())
        .map(|index| group(text, index).len())
        .collect();
    let value = |position: usize| {
        text.word(start + 2 * position)
            .parse::<u32>()
            .unwrap_or(u32::MAX)
    };
    let is_day = |first, second| {
        value(first).min(value(second)) <= 12 && value(first).max(value(second)) <= 31
    };
    let is_year = |position| (1900..2100).contains(&value(position));
    let international = text.is_mark(before(start, 1), "+")
        && text.glued(start)
        && !text.joins(before(start, 1), "+")
        && (10..=15).contains(&lengths.iter().sum::<usize>());

    let is_date = match lengths.as_slice() {
        [4, 1 | 2, 1 | 2, ..] => is_year(0) && is_day(1, 2),
        [1 | 2, 1 | 2, 4] => is_day(0, 1) && is_year(2),
        [1 | 2, 1 | 2, 2] | [1 | 2, 1 | 2 | 4] => has_mark("/"),
        _ => false,
    };
    let is_decimal_or_version = has_mark(".")
        && !international
        && !matches!(
            lengths.as_slice(),
            [3, 3, 4] | [1 | 3, 3, 3, 4] | [2, 2, 2, 2, 2] | [4, 4, 4, 4] | [3, 2, 4]
        )
        && !is_dotted_value(text, tokens.clone(), &lengths);
    let is_amount = text.is(before(start, 1), CURRENCIES)
        || text.is(end, &["%", "€"]) && text.glued(end) && !text.at(end + 1).has_digit();
    let in_name =
        |mark: usize, word: usize| text.joins(mark, "-_.") && text.at(word).shape == Shape::Mixed;
    let is_uuid_part = in_name(before(start, 1), before(start, 2))
        || in_name(end, end + 1) && text.word(end + 1).len() >= 4;
    is_date || is_decimal_or_version || is_amount || is_uuid_part || has_mark(":,")
}

/// Ids and phones have dots too, but more digits than a version, and no group of one among them.
fn is_dotted_value(text: &Text, tokens: Range<usize>, lengths: &[usize]) -> bool {
    let (start, digits) = (tokens.start, lengths.iter().sum::<usize>());
    let has_dash = tokens.clone().any(|index| text.is_mark(index, "-("));
    let has_unit =
        text.is(tokens.end, CURRENCIES) || text.is_mark(tokens.end, "~+") && text.glued(tokens.end);
    match (lengths, cue_before(text, start)) {
        // After an area code.
        ([3, 4], _) => {
            text.is_mark(before(start, 1), ")") && text.at(before(start, 2)).len() == 3
                || text.at(before(start, 1)).is_digits() && text.at(before(start, 1)).len() == 3
        }
        ([] | [_] | [_, _], _) | (_, Some(Cue::Harmless)) => false,
        (_, Some(Cue::Phone | Cue::Id | Cue::Ssn)) => digits >= 7,
        _ if has_dash && text.source == Source::Ocr => true,
        ([_, middle @ .., last], _) => {
            digits >= 8
                && middle.iter().all(|len| (2..=4).contains(len))
                && (*last > 1 || has_dash)
                && *last <= 4
                && !has_unit
        }
    }
}

/// The piece that carries on the run, across a space or a pause in dictation.
fn next_piece(scan: &Scan, pieces: &[Range<usize>], cue: Option<Cue>) -> Option<Range<usize>> {
    let text = scan.text;
    let last = pieces.last()?;
    let marks = (last.end..last.end + 3)
        .take_while(|at| text.is_mark(*at, "()-,./") && text.at(*at).gap <= Gap::Space)
        .count();
    let start = last.end + marks;
    if !is_group(text, start) || !scan.is_free(start) {
        return None;
    }
    let fours = |piece: &Range<usize>| piece.len() == 1 && text.at(piece.start).len() == 4;
    let is_pause = (last.end..start).any(|at| text.is_mark(at, ",."));
    // "… (3)" counts the calls.
    let is_count = text.is_mark(start - 1, "(")
        && text.is_mark(start + 1, ")")
        && !text.at(start + 2).is_digits();
    let carries_on = if is_count {
        false
    } else if text.at(start).gap == Gap::Wide {
        // Justified text and a form's boxes set groups as far apart as a table does its cells.
        let whole = match cue {
            Some(Cue::Card) => 15,
            Some(Cue::Phone) => 10,
            Some(Cue::Ssn) => 9,
            _ => 0,
        };
        marks == 0 && text.at(start).len() <= 6 && digits_of(text, pieces).all.len() < whole
    } else if text.at(start).gap > Gap::Space {
        // A line may wrap inside a card number or after an area code.
        text.at(start).gap == Gap::Line
            && !is_pause
            && (pieces.len() < 4 && pieces.iter().all(fours) && text.at(start).len() == 4
                || text.is_mark(last.end, ")-")
                    && text.glued(last.end)
                    && text.at(last.end - 1).len() == 3
                || pieces.len() < 4
                    && text.is_mark(before(pieces[0].start, 1), "+")
                    && digits_of(text, pieces).all.len() < 10)
    } else if is_pause {
        let short = last.len() == 1 && text.at(last.start).len() <= 5;
        let previous = before(pieces[0].start, 1);
        let in_list = text.is_mark(previous, "[({")
            || text.is_mark(previous, ",") && text.at(before(previous, 1)).is_digits();
        let is_like = text.at(last.start).len() == text.at(start).len()
            && matches!(text.at(start).len(), 1 | 4);
        let counts_up = pieces.len() == 1
            && text
                .word(last.start)
                .parse::<u32>()
                .is_ok_and(|number| text.word(start).parse() == Ok(u64::from(number) + 1));
        short
            && !in_list
            && (matches!(
                cue,
                Some(Cue::Card | Cue::Ssn | Cue::Phone | Cue::Code | Cue::Id)
            ) || is_like && !counts_up)
    } else if (last.end..start).any(|at| text.is_mark(at, "/")) {
        // A slash sets off an area code, or parts two whole numbers.
        pieces.len() < 4 && digits_of(text, pieces).all.len() <= 6
    } else {
        true
    };
    let piece = carries_on.then(|| read_piece(scan, start))?;
    (!piece.is_other).then_some(piece.tokens)
}

fn digits_of(text: &Text, pieces: &[Range<usize>]) -> Digits {
    let mut digits = Digits::default();
    let (Some(first), Some(last)) = (pieces.first(), pieces.last()) else {
        return digits;
    };
    for index in first.start..last.end {
        if text.at(index).has_digit() {
            digits.push(group(text, index));
        }
        digits.is_deliberate |= text.is_mark(index, "-.)/") && text.glued(index);
    }
    let opening = usize::from(text.is_mark(before(first.start, 1), "("));
    digits.has_plus = text.is_mark(before(first.start, 1 + opening), "+");
    digits
}

/// How many of the leading pieces make one value, so that the numbers beside a card or a phone
/// don't spoil it.
fn whole_value(text: &Text, pieces: &[Range<usize>]) -> usize {
    let stands_alone = |piece: &Range<usize>| {
        piece
            .clone()
            .map(|index| text.at(index).len())
            .sum::<usize>()
            >= 10
    };
    let has_prefix = |count: usize| {
        let head = digits_of(text, &pieces[..count]);
        head.has_plus && head.all.len() <= 6
            || head.all.len() <= 4 && (head.all.starts_with('0') || *head.all == "1")
    };
    // A narrow cell breaks a card's number anywhere.
    if let [_, _] = pieces
        && let digits = digits_of(text, pieces)
        && (15..=16).contains(&digits.all.len())
        && digits.groups.len() == 2
        && luhn::valid(&digits.all)
    {
        return pieces.len();
    }
    for count in (1..pieces.len().min(6)).rev() {
        let head = digits_of(text, &pieces[..count]);
        let is_card = CARD_GROUPS.contains(&head.groups.as_slice()) && luhn::valid(&head.all);
        if is_card || head.is_deliberate && WHOLE_GROUPS.contains(&head.groups.as_slice()) {
            return count;
        }
    }
    match pieces.iter().position(stands_alone) {
        Some(position) if position == 0 || position <= 3 && has_prefix(position) => position + 1,
        Some(position) => position,
        None => pieces.len(),
    }
}

fn add(
    scan: &mut Scan,
    pieces: &[Range<usize>],
    cue: Option<Cue>,
    after_card: bool,
) -> Option<Kind> {
    let text = scan.text;
    let (mut start, mut end) = (pieces.first()?.start, pieces.last()?.end);
    let digits = digits_of(text, pieces);
    // "481922 is your verification code", "… (mobile)".
    let cue = cue
        .filter(|cue| !matches!(cue, Cue::Vague | Cue::Stated))
        .or_else(|| {
            let says_code = text.is(end, &["is"])
                && (end + 1..end + 6)
                    .any(|at| is_code_label(text, at) || text.has(at, Class::CODE_CUE));
            let mut line = (end..end + 8)
                .take_while(|at| text.at(*at).gap <= Gap::Space && !text.at(*at).has_digit());
            let says_code = says_code
                || text.may_have(Class::GLOSSED)
                    && line.any(|at| text.is_foreign(at, Class::CODE_CUE));
            let label = end + usize::from(text.is_mark(end, "(-"));
            let says_phone = text.at(label).gap <= Gap::Space
                && text.is(label, &["mobile", "cell", "fax", "office", "home", "work"]);
            says_code
                .then_some(Cue::Code)
                .or(says_phone.then_some(Cue::Phone))
                .or(cue)
        });
    // `CVE-2024-0006`, `#issuecomment-359044704`, `-2147467261`.
    let is_suffix = text.is_mark(before(start, 1), "-")
        && text.glued(start)
        && digits.groups.len() <= 2
        && digits.all.len() <= 10;
    if is_suffix && cue.is_none() {
        return None;
    }
    let (kind, rank) = match digits.classify(cue) {
        // What runs on from a card is its expiry or its security code.
        None if after_card && digits.all.len() >= 3 => (Kind::Number, super::Rank::Guess),
        None if cue == Some(Cue::Id) && digits.is_a_short_id() && is_numbered(text, start) => {
            (Kind::Id, super::Rank::Form)
        }
        other => other?,
    };
    if text.is_mark(before(start, 1), "(") && (start..end).any(|index| text.is_mark(index, ")")) {
        start -= 1;
    }
    if digits.has_plus && text.is_mark(before(start, 1), "+") {
        start -= 1;
    }
    if kind == Kind::Phone && text.at(end).gap <= Gap::Space {
        let number = end + 1 + usize::from(text.is_mark(end + 1, "."));
        if text.is(end, &["x", "ext", "extension"]) && text.at(number).is_digits() {
            end = number + 1;
        } else if text
            .word(end)
            .strip_prefix(EXTENSION)
            .is_some_and(|rest| rest.parse::<u16>().is_ok())
        {
            end += 1;
        }
    }
    scan.push(Finding::new(text.bytes(start..end), kind.clone(), rank));
    if let Some(code) = (kind == Kind::Card)
        .then(|| security_code(text, end))
        .flatten()
    {
        scan.add(code..code + 1, Kind::Secret);
    }
    Some(kind)
}

/// The last number of `04/27 482`, if that stands at `after_card`.
fn security_code(text: &Text, after_card: usize) -> Option<usize> {
    let mut near = (after_card..after_card + 10).take_while(|at| text.at(*at).gap <= Gap::Line);
    let mut next = || {
        let is_between =
            |at: &usize| text.is_mark(*at, "/|,;:") || text.is(*at, &["exp", "expiry", "expires"]);
        near.find(|at| !is_between(at))
            .filter(|at| text.at(*at).is_digits())
    };
    let (month, year, code) = (next()?, next()?, next()?);
    let is_an_expiry = text
        .word(month)
        .parse()
        .is_ok_and(|it: u8| (1..=12).contains(&it))
        && text.joins(month + 1, "/|")
        && matches!(text.at(year).len(), 2 | 4);
    let is_alone = !text.joins(code - 1, "/") && !text.joins(code + 1, "./");
    (is_an_expiry && is_alone && matches!(text.at(code).len(), 3 | 4)).then_some(code)
}
