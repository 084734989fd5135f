//! What the label of a field or a column says about its values.

mod endings;
mod field;
mod headers;
mod nested;
mod parts;
mod qualified;
mod recent;

use std::sync::LazyLock;

use crate::hash::{Hashed, exact_hash, squashed, word_hash};
use crate::lexicon::{Class, class_of, dictionary, glossary};
use crate::text::up_to;

pub(crate) use field::{Field, certain, is_a_full_name, is_a_surname, is_certain};
pub(crate) use headers::meant;
pub(crate) use nested::{Siblings, holds_a_value, inherited, names_a_value};

/// What the value under a label looks like.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Name,
    /// A few words that no button or remark has, though the dictionary may: `Pond`.
    Words,
    Address,
    /// Holds at least this many digits, and is mostly digits and capitals.
    Digits(usize),
    Date,
    /// Capitals, digits or both: `KQWXZP`.
    Code,
    Token,
    /// A token, or one word in lower case.
    Password,
    /// One word, and no button's.
    Login,
}

const MOST_WORDS: usize = 4;
const SHORT_FOR_NUMBER: [&str; 3] = [" no", " nr", " num"];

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
            "shared key",
            "wifi key",
            "wi-fi key",
            "network key",
            "wpa key",
        ],
        "Password",
        Shape::Password,
    ),
    (
        &["security answer", "secret answer", "memorable word"],
        "Password",
        Shape::Words,
    ),
    (&["secret", "token", "key"], "Password", Shape::Token),
    (
        &[
            "booking reference",
            "record locator",
            "plate",
            "registration",
            "serial number",
        ],
        "Serial number",
        Shape::Code,
    ),
    (&["pin", "passcode", "pin code"], "PIN", Shape::Digits(4)),
    (
        &["cvc", "cvv", "cvv2", "csc", "security code", "card code"],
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
    (&["card number", "card"], "Card number", Shape::Digits(12)),
    (&["iban"], "IBAN", Shape::Digits(8)),
    (
        &["ssn", "social security", "social security number"],
        "SSN",
        Shape::Digits(8),
    ),
    (
        &["passport", "passport number"],
        "Passport no",
        Shape::Digits(5),
    ),
    (
        &["account", "account number", "routing number", "sort code"],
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
            "membership number",
            "patient number",
            "employee number",
            "customer number",
            "student number",
            "nhs number",
            "record number",
            "mrn",
            "license",
            "licence",
            "license number",
            "licence number",
        ],
        "ID number",
        Shape::Digits(4),
    ),
    (
        &[
            "address",
            "address line 1",
            "street",
            "ship to",
            "bill to",
            "deliver to",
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

/// The wording that the detectors are given for a label, and the shape of its values.
pub(crate) fn as_label(text: &str) -> Option<(&'static str, Shape)> {
    static PLACES: LazyLock<Hashed<usize>> = LazyLock::new(|| {
        // A database folds `PassportNumber` to one case.
        let spellings = |label: &str| [label, &label.replace(' ', "")].map(exact_hash);
        let entries = LABELS.iter().enumerate().rev();
        (entries.flat_map(|(place, (all, ..))| {
            all.iter()
                .flat_map(move |it| spellings(it).map(|it| (it, place)))
        }))
        .collect()
    });
    let is_edge = |letter: char| !letter.is_alphanumeric();
    let is_long = |text: &str| text.bytes().filter(|it| *it == b' ').count() >= MOST_WORDS;
    let text =
        in_words(Some(without_remark(text)).filter(|it| !is_long(it.trim_matches(is_edge)))?);
    let text = Some(text.trim_matches(is_edge)).filter(|it| !is_long(it))?;
    let text = endings(text).find_map(in_english).unwrap_or(text);
    let short = SHORT_FOR_NUMBER.iter().find_map(|it| text.strip_suffix(it));
    let in_full = match short {
        Some(rest) => &format!("{rest} number"),
        None => text,
    };
    let places = endings(in_full).filter_map(|it| PLACES.get(&exact_hash(it)));
    let (_, wording, shape) = LABELS[*places.min()?];
    // "12 Mill Street" is a value, and "Add contact" a button.
    let first = text.split(' ').next().unwrap_or_default();
    let is_other = first.starts_with(|letter: char| letter.is_ascii_digit())
        || ["add", "new", "edit", "delete", "remove", "forgot"].contains(&first)
            && matches!(shape, Shape::Name);
    (!wording.is_empty() && !is_other).then_some((wording, shape))
}

/// `homePhone`.
pub(crate) fn has_hump(key: &str) -> bool {
    (key.as_bytes().windows(2)).any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase())
}

fn without_remark(label: &str) -> &str {
    up_to(label, |it| it == b'(')
}

/// The words from each one on.
fn endings(label: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(label), |it| {
        it.get(up_to(it, |it| it == b' ').len() + 1..)
    })
}

/// In lower case. A program's name for a field, such as `homePhone`, becomes its last words.
fn in_words(label: &str) -> String {
    let mut words = String::with_capacity(label.len() + MOST_WORDS);
    let mut small = 0;
    for letter in label.chars() {
        // One small letter starts a brand, as in "iPhone".
        if (small > usize::from(words.len() == 1)) & letter.is_uppercase() {
            words.push(' ');
        }
        match letter {
            '_' => words.push(' '),
            ..='~' => words.push(letter.to_ascii_lowercase()),
            _ => words.extend(letter.to_lowercase()),
        }
        small = if letter.is_lowercase() { small + 1 } else { 0 };
    }
    let mut spaces = (words.bytes().enumerate()).filter(|(_, it)| *it == b' ');
    if let Some((at, _)) = spaces
        .nth_back(MOST_WORDS - 1)
        .filter(|_| !label.contains(' '))
    {
        words.drain(..=at);
    }
    words
}

fn in_english(label: &str) -> Option<&'static str> {
    let first = up_to(label, |it| matches!(it, b' ' | b'-' | b'.' | b'\''));
    let may_be_one = !first.is_ascii() || glossary::may_start(word_hash(first));
    may_be_one.then(|| glossary::english(label, &squashed(label)))?
}

impl Shape {
    pub(crate) fn fits(self, text: &str) -> bool {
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
            Self::Words => {
                let is_inside = |word: &str| {
                    let is_proper = word.starts_with(char::is_uppercase)
                        || words == 1
                        || !dictionary::contains(word);
                    class_of(word_hash(word)).has(Class::PARTICLE)
                        || is_proper && !is_ordinary(word)
                };
                let is_plain = |it: char| it.is_alphabetic() || " -'’.,".contains(it);
                text.starts_with(char::is_alphabetic)
                    && text.chars().all(is_plain)
                    && words <= MOST_WORDS
                    && text
                        .split([' ', ','])
                        .filter(|it| !it.is_empty())
                        .all(is_inside)
            }
            Self::Code => {
                small == 0
                    && text.contains(char::is_uppercase)
                    && words <= 3
                    && text.len() >= 5
                    && text
                        .chars()
                        .all(|it| it.is_ascii_alphanumeric() || " -".contains(it))
                    && (digits > 0 || !dictionary::contains(text))
            }
            Self::Password => {
                Self::Token.fits(text)
                    || small >= 6 && small == text.chars().count() && !is_ordinary(text)
            }
            Self::Address => {
                // "302 S 700 E" has few letters, and "0x7f 0x80" few words.
                digits > 0
                    && (words >= 4 || words >= 2 && count(|letter| letter.is_alphabetic()) >= 4)
            }
            Self::Digits(least) => {
                digits >= least && small * 3 <= digits && !text.contains(['$', '€', '£', ':'])
            }
            Self::Login => {
                words == 1 && (text.starts_with(char::is_lowercase) || digits > 0 && small > 0)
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

fn is_ordinary(word: &str) -> bool {
    let class = class_of(word_hash(word));
    class.has(Class::ORDINARY) && !class.has(Class::WORD_NAME) && !is_a_surname(word)
}

/// What the detectors read before a value: its label, in their own wording where they have one.
pub(crate) fn heading(label: &str, value: &str) -> String {
    let label = label.trim().trim_end_matches([':', '*', ' ']);
    let known = as_label(label).filter(|(_, shape)| shape.fits(value));
    match known {
        _ if label.is_empty() => String::new(),
        Some((wording, _)) if certain(label, value).is_none() => format!("{wording}: "),
        _ => format!("{label}: "),
    }
}

/// Whether two values have digits, and in the same places.
pub(crate) fn are_alike(one: &str, two: &str) -> bool {
    let digits = |text: &str| Vec::from_iter(text.chars().map(char::is_numeric));
    one.contains(char::is_numeric) && digits(one) == digits(two)
}
