//! Says what a run of digits is, from its grouping, its checksum and the words before it.

use smallvec::SmallVec;
use zeroize::Zeroizing;

use super::Rank;
use crate::Kind;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, before};

/// How many words back a label may be.
const REACH: usize = 6;
/// How compound words for an id start, after their first letter: "Paspoortnummer", "Steuer-ID".
const ID_STEMS: [&str; 5] = ["aspoort", "eisepass", "ersonalausweis", "ersonnum", "teuer"];

/// A week of a calendar, or the numbers of a ruler or of pages.
pub(super) fn counts_up(numbers: &[u32]) -> bool {
    let steps = numbers
        .windows(2)
        .filter(|pair| pair[1].checked_sub(pair[0]) == Some(1));
    numbers.len() >= 4 && steps.count() * 3 >= (numbers.len() - 1) * 2
}

/// What the words before a number say that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cue {
    Phone,
    Card,
    Ssn,
    Id,
    /// A PIN, a one-time code or a card's security code.
    Code,
    /// "Number", with nothing to say of what.
    Vague,
    /// Capitals and a colon, as most countries' ids have.
    Acronym,
    /// "Is", so it is being told to someone, and is no program's timestamp.
    Stated,
    /// An order, a version, a size.
    Harmless,
}

/// The nearest label before the token at `start`, in its sentence or at the end of the line above.
pub(super) fn cue_before(text: &Text, start: usize) -> Option<Cue> {
    // `PIN (4 digits): 4821`.
    let remark = (text.other_bracket(before(start, 2)))
        .filter(|open| *open < start && text.is_mark(start - 1, ":"));
    (remark.and_then(|open| nearest_cue(text, open)))
        .filter(|it| *it != Cue::Vague)
        .or_else(|| nearest_cue(text, start))
}

fn nearest_cue(text: &Text, start: usize) -> Option<Cue> {
    let (mut words, mut vague) = (0, false);
    for index in (start.saturating_sub(3 * REACH)..start).rev() {
        let gap = text.at(index + 1).gap;
        let is_abbreviation = text.at(before(index, 1)).len() <= 4;
        if gap >= Gap::Line && (words > 0 || gap == Gap::Paragraph && !text.is_mark(index, ":"))
            || text.is_mark(index, ";|!&")
            || text.is_mark(index, ".") && gap != Gap::None && !is_abbreviation
            || text.at(index).is_digits() && words < REACH
        {
            break;
        }
        if !text.at(index).is_alphanumeric() {
            continue;
        }
        // Ids and harmless numbers have everyday words for labels, so those must be close.
        let cue =
            cue_of(text, index).filter(|cue| words <= 1 || !matches!(cue, Cue::Id | Cue::Harmless));
        if cue.is_some() {
            return cue;
        }
        let is_number = text.is(index, &["number", "no", "num", "nr"]);
        vague |= is_number;
        words += usize::from(!is_number && !text.is(index, &["is", "s", "was", "id"]));
        if words == REACH {
            break;
        }
    }
    let label = before(start, 2);
    let is_acronym = text.is_mark(before(start, 1), ":")
        && text.at(label).shape == Shape::Upper
        && text.at(label).len() > 1
        && !text.is_plain_word(label);
    (is_acronym.then_some(Cue::Acronym))
        .or(vague.then_some(Cue::Vague))
        .or(text.is(before(start, 1), &["is"]).then_some(Cue::Stated))
}

/// Whether the label just before `start` calls it a number or an id. `Tax: 1250` is an amount.
pub(super) fn is_numbered(text: &Text, start: usize) -> bool {
    let mut back = (start.saturating_sub(4)..start).rev();
    let label = back.find(|at| !text.is(*at, &[":", ".", "\"", "is"]));
    label.is_some_and(|at| {
        let owner = before(at, 1 + usize::from(text.joins(before(at, 1), "_-")));
        text.is(at, &["mrn"])
            || text.is(at, &["number", "no", "nr", "id", "#"])
                && (text.has(owner, Class::ID_CUE) || text.is(owner, &["id"]))
    })
}

fn cue_of(text: &Text, index: usize) -> Option<Cue> {
    let previous = before(index, 1 + usize::from(text.joins(before(index, 1), "_-")));
    let (word, class) = (text.word(index), text.at(index).class);
    let is_idaho = text.is_mark(previous, ",") && text.at(index + 1).len() == 5;
    if text.joins(index + 1, "-")
        && text.at(index + 2).is_word()
        && !text.is(index + 2, &["number", "no", "code", "id"])
    {
        // "Pin-project" and "call-center" label nothing.
        None
    } else if class.has(Class::CODE_CUE) || is_code_label(text, index) {
        Some(Cue::Code)
    } else if class.has(Class::SSN_CUE) {
        Some(Cue::Ssn)
    } else if class.has(Class::CARD_CUE) {
        Some(
            if text.has(previous, Class::ID_CUE) || text.is(previous, &["id"]) {
                Cue::Id
            } else {
                Cue::Card
            },
        )
    } else if class.has(Class::PHONE_CUE) {
        // "Tu código de WhatsApp".
        let is_whose = |back| text.is_foreign(before(index, back), Class::CODE_CUE);
        Some(if is_whose(1) || is_whose(2) {
            Cue::Code
        } else {
            Cue::Phone
        })
    } else if class.has(Class::ID_CUE)
        || (word.get(1..)).is_some_and(|rest| ID_STEMS.iter().any(|it| rest.starts_with(it)))
        || word == "ID" && !text.has(previous, Class::HARMLESS_CUE) && !is_idaho
        || text.is(index, &["id"]) && text.is(previous, &["my"])
    {
        Some(Cue::Id)
    } else {
        class.has(Class::HARMLESS_CUE).then_some(Cue::Harmless)
    }
}

/// "Verification code" and "your code" are secrets; "zip code" and "exit code" are not.
pub(super) fn is_code_label(text: &Text, index: usize) -> bool {
    const SECRET: &[&str] = &[
        "security",
        "verification",
        "confirmation",
        "authentication",
        "auth",
        "access",
        "login",
        "time",
        "sms",
        "door",
        "gate",
        "alarm",
        "recovery",
        "backup",
        "reset",
        "activation",
        "factor",
        "in",
        "your",
        "my",
        "the",
        "this",
        "use",
        "enter",
        "pass",
        "unlock",
        "redeem",
        "redemption",
        "claim",
    ];
    const LOCKS: &[&str] = &[
        "garage", "lockbox", "keypad", "padlock", "lock", "locker", "safe", "buzzer", "entry",
    ];
    let previous = before(index, 1 + usize::from(text.joins(before(index, 1), "_-")));
    text.is(index, &["code", "combination"]) && text.is(previous, LOCKS)
        || text.is(index, &["keypad", "lockbox", "padlock"]) && text.is_mark(index + 1, ":")
        || text.is(index, &["code"])
            && (text.is(previous, SECRET)
                || text.is(before(previous, 1), &["your"])
                    && !text.is(previous, &["zip", "postal", "area", "error"]))
}

/// Enough for any card or phone.
const USUAL_ROOM: usize = 24;

/// A run of digits, as it was grouped.
#[derive(Default)]
pub(super) struct Digits {
    pub(super) all: Zeroizing<String>,
    pub(super) groups: SmallVec<[usize; 8]>,
    pub(super) has_plus: bool,
    /// Whether dashes, dots or brackets set the groups apart, or they were said one by one.
    pub(super) is_deliberate: bool,
}

impl Digits {
    pub(super) fn push(&mut self, group: &str) {
        // A string that grows leaves its old bytes unwiped.
        if self.groups.is_empty() {
            self.all.reserve(USUAL_ROOM);
        }
        self.all.push_str(group);
        self.groups.push(group.len());
    }

    pub(super) fn classify(&self, cue: Option<Cue>) -> Option<(Kind, Rank)> {
        let len = self.all.len();
        let kind = match (cue, self.groups.as_slice()) {
            _ if self.has_plus && (8..=15).contains(&len) => Kind::Phone,
            (Some(Cue::Card), _) if (12..=19).contains(&len) => Kind::Card,
            (Some(Cue::Ssn), _) if len == 9 => Kind::Ssn,
            (Some(Cue::Code), _) if (3..=10).contains(&len) => Kind::Secret,
            (Some(Cue::Phone), _) if (7..=15).contains(&len) => Kind::Phone,
            (Some(Cue::Id), [3, 2, 4]) => Kind::Ssn,
            (Some(Cue::Id), _) if len >= 5 && !self.is_card() => Kind::Id,
            (Some(Cue::Card | Cue::Ssn), _) if len >= 7 => Kind::Number,
            (Some(Cue::Harmless), [_] | [3, 7, 7]) if !(self.is_card() && len >= 15) => {
                return None;
            }
            (_, [3, 2, 4]) => Kind::Ssn,
            (_, [4, 4, 4, 4]) if !self.is_years() => Kind::Card,
            (Some(Cue::Acronym), _) if len >= 7 && !self.is_card() && !self.is_round() => Kind::Id,
            _ if self.is_timestamp() && matches!(cue, None | Some(Cue::Harmless))
                || self.is_years()
                || self.is_isbn()
                || self.is_a_count() =>
            {
                return None;
            }
            _ if self.is_card() => Kind::Card,
            _ if self.is_phone() => Kind::Phone,
            (Some(Cue::Vague), _) if (7..=11).contains(&len) && !self.is_round() => Kind::Phone,
            _ if len >= 9 && !self.is_round() => return Some((Kind::Number, Rank::Guess)),
            (_, [_, _, ..]) if len >= 7 && !self.is_round() => {
                return Some((Kind::Number, Rank::Guess));
            }
            _ => return None,
        };
        Some((kind, Rank::Form))
    }

    pub(super) fn is_a_short_id(&self) -> bool {
        *self.groups == [4] && !self.is_years()
    }

    fn is_card(&self) -> bool {
        let digits = self.all.as_str();
        let shortest = if digits.starts_with(['5', '6']) {
            12
        } else {
            13
        };
        (shortest..=19).contains(&digits.len())
            && (digits.starts_with(['2', '3', '4', '5', '6']) || digits.starts_with("1800"))
            && luhn::valid(digits)
    }

    fn is_phone(&self) -> bool {
        let len = self.all.len();
        match self.groups.as_slice() {
            [3, 3, 4] | [1 | 3, 3, 3, 4] | [3, 7] => true,
            [3, 4] => self.is_deliberate && !self.is_round(),
            _ if self.all.starts_with("00") => {
                (11..=15).contains(&len) && !self.all.starts_with("000")
            }
            _ if self.all.starts_with('0') => (9..=12).contains(&len),
            [_] => len == 10 && !self.all.starts_with('1') && !self.is_round(),
            _ => self.is_deliberate && (8..=11).contains(&len) && self.groups.len() >= 3,
        }
    }

    /// Seconds to nanoseconds since 1970, in this century, or `YYYYMMDDhhmmss` with or without its zone.
    fn is_timestamp(&self) -> bool {
        let digits = self.all.as_str();
        let in_range = |at: usize, most: u32| {
            digits
                .get(at..at + 2)
                .and_then(|part| part.parse().ok())
                .is_some_and(|part| (1..=most).contains(&part))
        };
        match self.groups.as_slice() {
            [10 | 13 | 16 | 19] => digits.starts_with('1'),
            // A Swedish id starts with a date too, and ends in a check digit.
            [8, 4] if luhn::valid(digits.get(2..).unwrap_or_default()) => false,
            [12 | 14] | [14, 4] | [8, 2 | 4 | 6] => {
                digits.starts_with("20") && in_range(4, 12) && in_range(6, 31)
            }
            _ => false,
        }
    }

    fn is_a_count(&self) -> bool {
        if self.is_deliberate || self.groups.len() < 2 || self.groups.iter().any(|len| *len > 3) {
            return false;
        }
        let mut end = 0;
        let numbers = Vec::from_iter(self.groups.iter().filter_map(|len| {
            end += len;
            self.all.get(end - len..end)?.parse::<u32>().ok()
        }));
        counts_up(&numbers)
    }

    fn is_years(&self) -> bool {
        self.groups.iter().all(|len| *len == 4)
            && self
                .all
                .as_bytes()
                .chunks(4)
                .all(|year| year.starts_with(b"19") || year.starts_with(b"20"))
    }

    fn is_isbn(&self) -> bool {
        self.all.len() == 13 && (self.all.starts_with("978") || self.all.starts_with("979"))
    }

    /// Quantities: `500-1000`, `1 000 000 000`, `4294967296`.
    fn is_round(&self) -> bool {
        let is_power = |number: u128| number.is_power_of_two() || (number + 1).is_power_of_two();
        let mut end = 0;
        let mut groups = self.groups.iter().map(|len| {
            end += len;
            self.all.get(..end).unwrap_or_default()
        });
        match self.groups.len() {
            1 => {
                self.all.ends_with("000000")
                    || self.all.len() <= 20 && self.all.parse().is_ok_and(is_power)
            }
            _ => self.all.ends_with("000000") || groups.all(|head| head.ends_with('0')),
        }
    }
}
