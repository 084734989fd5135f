//! Ties a value to the label beside it, above it, or at the head of its column.
//!
//! On a screen, only position says that `4821` is a PIN. Position can mislead, as an empty
//! password field has a button under it, so a value must also look like what its label names.

use super::{Line, PixelRect};

/// What the value under a label looks like.
#[derive(Clone, Copy)]
enum Shape {
    Name,
    Address,
    /// Holds at least this many digits, and is mostly digits and capitals.
    Digits(usize),
    Date,
    Token,
}

/// How labels end, the wording that the detectors are given for them, and their values' shape.
/// The first match counts.
const LABELS: &[(&[&str], &str, Shape)] = &[
    (
        &[
            "email address",
            "ip address",
            "mac address",
            "web address",
            "file name",
            "company name",
            "product name",
            "device name",
            "network name",
            "project name",
        ],
        "",
        Shape::Token,
    ),
    (
        &[
            "password",
            "passphrase",
            "secret",
            "token",
            "key",
            "passwort",
            "mot de passe",
            "contraseña",
        ],
        "Password",
        Shape::Token,
    ),
    (&["pin", "passcode", "pin code"], "PIN", Shape::Digits(4)),
    (
        &["cvc", "cvv", "cvv2", "csc", "security code"],
        "CVC",
        Shape::Digits(3),
    ),
    (
        &[
            "verification code",
            "one-time code",
            "recovery code",
            "backup code",
            "access code",
            "login code",
            "otp",
        ],
        "Verification code",
        Shape::Digits(4),
    ),
    (
        &[
            "date of birth",
            "birth date",
            "birthdate",
            "birthday",
            "born",
            "dob",
            "geburtsdatum",
        ],
        "Date of birth",
        Shape::Date,
    ),
    (
        &[
            "phone",
            "phone number",
            "telephone",
            "tel",
            "mobile",
            "mobile number",
            "cell",
            "fax",
            "telefon",
        ],
        "Phone",
        Shape::Digits(6),
    ),
    (
        &["card number", "card no", "card"],
        "Card number",
        Shape::Digits(12),
    ),
    (&["iban"], "IBAN", Shape::Digits(8)),
    (
        &["ssn", "social security", "social security number"],
        "SSN",
        Shape::Digits(8),
    ),
    (
        &["passport", "passport no", "passport number"],
        "Passport no",
        Shape::Digits(5),
    ),
    (
        &[
            "account",
            "account no",
            "account number",
            "routing number",
            "sort code",
        ],
        "Account number",
        Shape::Digits(6),
    ),
    (
        &[
            "tax id",
            "national id",
            "member id",
            "patient id",
            "employee id",
            "customer id",
            "student id",
            "id number",
            "tax number",
            "insurance number",
            "policy number",
            "member number",
            "nhs number",
            "record number",
            "mrn",
            "license",
            "licence",
            "license number",
            "licence number",
        ],
        "ID number",
        Shape::Digits(5),
    ),
    (
        &[
            "address",
            "address line 1",
            "street",
            "ship to",
            "bill to",
            "deliver to",
            "adresse",
        ],
        "Address",
        Shape::Address,
    ),
    (
        &[
            "name",
            "name on card",
            "surname",
            "holder",
            "cardholder",
            "payee",
            "payer",
            "beneficiary",
            "recipient",
            "sender",
            "from",
            "author",
            "owner",
            "assignee",
            "contact",
            "customer",
            "patient",
            "employee",
            "guest",
            "passenger",
            "attendee",
            "manager",
        ],
        "Name",
        Shape::Name,
    ),
];

/// The wording of each line's label, where it has one.
pub(super) fn of_lines(lines: &[Line]) -> Vec<Option<&'static str>> {
    let labels: Vec<_> = lines
        .iter()
        .map(|line| as_label(line.text.expose()))
        .collect();
    let mut found = vec![None; lines.len()];
    for (label, (wording, shape)) in labels
        .iter()
        .enumerate()
        .filter_map(|(line, label)| Some((line, (*label)?)))
    {
        let fits = |&line: &usize| labels[line].is_none() && shape.fits(lines[line].text.expose());
        let rect = lines[label].rect;
        match to_the_right(lines, rect).filter(fits) {
            Some(value) => found[value] = Some(wording),
            None => {
                let cells = column_under(lines, rect)
                    .into_iter()
                    .take_while(|&line| labels[line].is_none());
                cells
                    .filter(fits)
                    .for_each(|value| _ = found[value].get_or_insert(wording));
            }
        }
    }
    found
}

fn as_label(text: &str) -> Option<(&'static str, Shape)> {
    let text = text.split('(').next().unwrap_or(text).to_lowercase();
    let text = text.trim_matches(|letter: char| !letter.is_alphanumeric());
    if text.split(' ').count() > 4 {
        return None;
    }
    let ends_with = |ending: &&str| {
        text.strip_suffix(ending)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with(' '))
    };
    let &(_, wording, shape) = LABELS
        .iter()
        .find(|(endings, ..)| endings.iter().any(ends_with))?;
    // "12 Mill Street" is a value, and "Add contact" a button.
    let first = text.split(' ').next().unwrap_or_default();
    let is_other = first.starts_with(|letter: char| letter.is_ascii_digit())
        || ["add", "new", "edit", "delete", "remove", "forgot"].contains(&first)
            && matches!(shape, Shape::Name);
    (!wording.is_empty() && !is_other).then_some((wording, shape))
}

impl Shape {
    fn fits(self, text: &str) -> bool {
        let count = |test: fn(&char) -> bool| text.chars().filter(test).count();
        let (digits, small) = (
            count(char::is_ascii_digit),
            count(|letter| letter.is_lowercase()),
        );
        let words = text.split(' ').count();
        match self {
            Self::Name => {
                let capitalised = text
                    .split(' ')
                    .filter(|word| word.starts_with(char::is_uppercase))
                    .count();
                digits == 0
                    && words <= 4
                    && capitalised >= words.min(2)
                    && !text.contains(['@', ':', '/', '_'])
            }
            Self::Address => {
                digits > 0 && words >= 2 && count(|letter| letter.is_alphabetic()) >= 4
            }
            Self::Digits(least) => {
                digits >= least && small * 3 <= digits && !text.contains(['$', '€', '£', ':'])
            }
            Self::Date => digits >= 3 && words <= 4,
            Self::Token => {
                let is_odd = |letter: char| !letter.is_lowercase() && !" .?:-".contains(letter);
                words <= 2
                    && text
                        .split(' ')
                        .any(|word| word.len() >= 6 && word.chars().skip(1).any(is_odd))
            }
        }
    }
}

fn to_the_right(lines: &[Line], label: PixelRect) -> Option<usize> {
    let is_beside = |rect: PixelRect| {
        rect.x >= label.right()
            && rect.is_level_with(label)
            && rect.gap_across(label) <= 60 * label.height
    };
    (0..lines.len())
        .filter(|&line| is_beside(lines[line].rect))
        .min_by_key(|&line| lines[line].rect.x)
}

/// The line under a label, and those after it for as long as they are rows of a table.
fn column_under(lines: &[Line], label: PixelRect) -> Vec<usize> {
    // A field's border and padding, or an avatar, move its text in a little.
    let is_aligned = |rect: PixelRect| {
        rect.y >= label.bottom()
            && (rect.x.abs_diff(label.x) <= 3 * label.height
                || rect.right().abs_diff(label.right()) <= label.height)
    };
    let is_in_row = |rect: PixelRect| {
        let is_beside = |other: PixelRect| {
            other != rect && other.center().1.abs_diff(rect.center().1) * 3 <= rect.height
        };
        lines.iter().any(|other| is_beside(other.rect))
    };
    let (mut column, mut last) = (Vec::new(), label);
    for line in (0..lines.len()).filter(|&line| is_aligned(lines[line].rect)) {
        let rect = lines[line].rect;
        let is_table = || {
            is_in_row(label)
                && is_in_row(last)
                && is_in_row(rect)
                && rect.gap_down(last) <= 6 * label.height
        };
        if !(if column.is_empty() {
            rect.gap_down(label) <= 4 * label.height
        } else {
            is_table()
        }) {
            break;
        }
        column.push(line);
        last = rect;
    }
    column
}
