//! Labels that say which kind of value comes next, however programs and people spell them.

use std::sync::LazyLock;

use super::endings::Endings;
use super::parts::flattened;
use super::qualified::{HEADS, head_of};
use super::recent::Recent;
use super::{LABELS, SHORT_FOR_NUMBER, Shape, as_label, has_hump, without_remark};
use crate::Kind;
use crate::hash::{Hashed, squashed, word_hash};
use crate::lexicon::{dictionary, glossary};

/// Longer text is a remark, and the detectors read it as any other.
const LONGEST_VALUE: usize = 120;
const LONGEST_LABEL: usize = 48;

#[derive(Clone, Copy)]
enum Holds {
    Name,
    Login,
    Street,
    Town,
    /// It stays readable, and its column tells it from a name.
    Country,
    /// Of at least this length.
    Postcode(usize),
    Birthday,
    /// A latitude or a longitude.
    Angle,
    /// It may be any word at all.
    Password,
    /// A label that may also be something else's, so the value must look right.
    Shaped(Shape),
}

/// Labels that leave no doubt, without their spaces, case and accents.
const CERTAIN: [(&str, Holds); 8] = [
    (
        "firstname givenname forename middlename lastname surname familyname maidenname fullname displayname \
         contactname customername clientname patientname employeename holdername cardholdername fname lname \
         firstnames givennames forenames middlenames familynames preferredname realname legalname birthname \
         passengername guestname studentname attendeename knownas nextofkin emergencycontact \
         sendername recipientname payeename beneficiaryname",
        Holds::Name,
    ),
    (
        "username user userid login loginname screenname nickname handle samaccountname adduser",
        Holds::Login,
    ),
    (
        "street streetaddress homeaddress postaladdress mailingaddress billingaddress shippingaddress \
         addressline1 addressline2 address1 street1 street2 streetaddress2 strtnm adrline",
        Holds::Street,
    ),
    ("town city towncity citytown twnnm", Holds::Town),
    (
        "postcode postalcode zipcode zippostalcode pstcd",
        Holds::Postcode(1),
    ),
    // Programs use this word too, with small numbers.
    ("zip", Holds::Postcode(3)),
    (
        "dateofbirth birthdate birthday dob born birthyear birthmonth yearofbirth dobyear dobmonth dobday birthdt",
        Holds::Birthday,
    ),
    (
        "latitude longitude lat lon lng gpslatitude gpslongitude",
        Holds::Angle,
    ),
];
/// Labels that are also surnames, and so may be values in a column of names.
const SURNAMES: [&str; 9] = [
    "street", "born", "town", "guest", "holder", "key", "card", "pin", "sender",
];
/// Labels of a name that may also be a thing's or a firm's.
pub(super) const PEOPLE: &[&str] = &[
    "name",
    "patient",
    "customer",
    "employee",
    "guest",
    "passenger",
    "member",
    "student",
    "child",
];
/// Whose field it is, as in `billing_city`.
const OWNERS: &[&str] = &[
    "billing", "shipping", "mailing", "delivery", "ship", "shipto", "billto", "address", "home",
    "work", "business", "customer", "contact", "patient", "employee", "your",
];

/// A labelled place for a value.
#[derive(Clone)]
pub(crate) struct Field {
    pub(crate) kind: Kind,
    holds: Holds,
}

/// A label in English, without its spaces, case and accents, or what it has in brackets.
pub(super) fn spelling(label: &str) -> String {
    let label = without_remark(label);
    let mut letters = squashed(label);
    // OCR reads "rn" as "m", in `Sumame` and `Usemame`.
    if let Some(start) = letters.strip_suffix("mame") {
        letters = format!("{start}rname");
    }
    glossary::english(label, &letters).map_or(letters, squashed)
}

/// Core Data, which most of a Mac's own databases use, has `ZLASTNAME`.
fn stored(label: &str) -> Option<&str> {
    (label.strip_prefix('Z')).filter(|it| !it.contains(char::is_lowercase))
}

/// Whether a text is worth reading as a label. It errs only towards `true`.
pub(super) fn may_be_a_label(text: &str) -> bool {
    static ENDINGS: LazyLock<Endings> = LazyLock::new(|| {
        let certain = CERTAIN.iter().flat_map(|(all, _)| all.split(' '));
        let shaped = LABELS.iter().flat_map(|(all, ..)| all.iter());
        let others = shaped.chain(HEADS).chain(PEOPLE).chain(&SHORT_FOR_NUMBER);
        let all = certain.chain(others.chain(&["country", "mame"]).copied());
        Endings::of(all.chain(glossary::labels()).map(squashed))
    });
    // A remark, a path of keys or a sequel has its label elsewhere than at its end.
    let is_compound = text.as_bytes().windows(2).any(|pair| match pair[0] {
        b'(' | b'/' | b'[' | b']' | b'_' => true,
        b'.' => pair[1].is_ascii_alphabetic(),
        b' ' => matches!(pair[1], b'o' | b'd' | b'v'),
        _ => false,
    });
    is_compound || ENDINGS.may_end(text)
}

impl Field {
    fn certain(label: &str) -> Option<Self> {
        static HOLDS: LazyLock<Hashed<Holds>> = LazyLock::new(|| {
            CERTAIN
                .iter()
                .flat_map(|(labels, holds)| {
                    labels.split(' ').map(|label| (word_hash(label), *holds))
                })
                .collect()
        });
        // A program's comments line up as a column does.
        let may_be_one = label.len() <= LONGEST_LABEL && !label.starts_with("/*");
        let is_stored = stored(label).is_some();
        let label = may_be_one.then(|| spelling(label))?;
        let start = label.as_bytes().first_chunk::<2>();
        let owners = OWNERS
            .iter()
            .filter(|it| it.as_bytes().first_chunk() == start);
        let unowned = owners.filter_map(|owner| label.strip_prefix(owner));
        let holds = *[label.as_str()]
            .into_iter()
            .chain(unowned)
            .chain(label.get(1..).filter(|_| is_stored))
            .find_map(|it| HOLDS.get(&word_hash(it)))?;
        let kind = match holds {
            Holds::Name | Holds::Login => Kind::Person,
            Holds::Birthday => Kind::Dob,
            _ => Kind::Address,
        };
        Some(Self { kind, holds })
    }

    /// The same, whoever's it is.
    fn telling(label: &str) -> Option<Self> {
        Self::certain(label)
            .or_else(|| Self::certain(head_of(label, is_certain)?))
            .or_else(|| Self::certain(flattened(label)?))
    }

    /// A key such as `homePhone` is one word to the detectors, so they see no label in it.
    pub(crate) fn after_joined_key(key: &str) -> Option<Self> {
        let field = has_hump(key).then(|| Self::shaped(key))??;
        field.is_of_digits().then_some(field)
    }

    /// After any other key, the detectors read the key themselves.
    pub(crate) fn after_key(key: &str) -> Option<Self> {
        thread_local!(static KEYS: Recent<Option<Field>> = const { Recent::new() });
        may_be_a_label(key).then(|| KEYS.with(|it| it.or_read(key, Self::read_key)))?
    }

    fn read_key(key: &str) -> Option<Self> {
        let street = Self {
            kind: Kind::Address,
            holds: Holds::Shaped(Shape::Address),
        };
        Self::telling(key).or_else(|| (spelling(key) == "address").then_some(street))
    }

    pub(crate) fn of_column(header: &str) -> Option<Self> {
        thread_local!(static HEADERS: Recent<Option<Field>> = const { Recent::new() });
        may_be_a_label(header).then(|| HEADERS.with(|it| it.or_read(header, Self::read)))?
    }

    fn read(header: &str) -> Option<Self> {
        let country = Self {
            kind: Kind::Address,
            holds: Holds::Country,
        };
        (Self::telling(header).or_else(|| Self::shaped(header)))
            .or_else(|| Self::shaped(stored(header)?))
            .or(header.eq_ignore_ascii_case("country").then_some(country))
    }

    /// A header on two lines, if the lower says less alone: `Student` above `number`.
    pub(crate) fn of_wrapped(upper: &str, lower: &str) -> Option<Self> {
        let is_short = upper.len() + lower.len() < LONGEST_LABEL && !lower.contains(' ');
        // A label with a dash or a remark under it is still one, but those are a row's cells.
        let goes_on = is_short && lower.starts_with(char::is_alphabetic);
        let whole = goes_on.then(|| format!("{upper} {lower}"))?;
        let says_more = is_certain(&whole) || Self::of_column(lower).is_none();
        Self::of_column(&whole).filter(|_| says_more)
    }

    fn shaped(header: &str) -> Option<Self> {
        let (wording, shape) = as_label(header)?;
        let kind = match (wording, shape) {
            (_, Shape::Name) => Kind::Person,
            (_, Shape::Address) => Kind::Address,
            (_, Shape::Date) => Kind::Dob,
            ("Phone", _) => Kind::Phone,
            ("Card number", _) => Kind::Card,
            ("IBAN", _) => Kind::Iban,
            ("SSN", _) => Kind::Ssn,
            // A column of keys is more often a map's than a safe's.
            ("Password", _) if header.eq_ignore_ascii_case("key") => return None,
            ("Password" | "PIN" | "CVC" | "Verification code", _) => Kind::Secret,
            _ => Kind::Id,
        };
        let holds = match shape {
            Shape::Password => Holds::Password,
            _ => Holds::Shaped(shape),
        };
        Some(Self { kind, holds })
    }

    /// Whether this cell of its column is a person's name, though it is spelt as a label.
    pub(crate) fn takes_as_surname(&self, cell: &str) -> bool {
        self.is_a_name() && is_a_surname(cell)
    }

    pub(crate) fn is_a_name(&self) -> bool {
        matches!(self.holds, Holds::Name)
    }

    pub(crate) fn is_a_password(&self) -> bool {
        matches!(self.holds, Holds::Password)
    }

    pub(crate) fn is_town(&self) -> bool {
        matches!(self.holds, Holds::Town)
    }

    pub(crate) fn is_an_angle(&self) -> bool {
        matches!(self.holds, Holds::Angle)
    }

    pub(crate) fn is_postcode(&self) -> bool {
        matches!(self.holds, Holds::Postcode(_))
    }

    pub(crate) fn is_certain(&self) -> bool {
        !matches!(self.holds, Holds::Shaped(_) | Holds::Password)
    }

    pub(crate) fn is_of_digits(&self) -> bool {
        matches!(self.holds, Holds::Shaped(Shape::Digits(_) | Shape::Code))
    }

    pub(crate) fn needs_digits(&self) -> bool {
        matches!(
            self.holds,
            Holds::Birthday | Holds::Angle | Holds::Postcode(_) | Holds::Shaped(Shape::Digits(_))
        )
    }

    pub(crate) fn is_country(&self) -> bool {
        matches!(self.holds, Holds::Country)
    }

    pub(crate) fn is_street(&self) -> bool {
        matches!(self.holds, Holds::Street | Holds::Shaped(Shape::Address))
    }

    pub(crate) fn is_one_word(&self) -> bool {
        matches!(self.holds, Holds::Login)
    }

    /// Whether only a quote or a cell's edge shows where its value ends.
    pub(crate) fn needs_bounds(&self) -> bool {
        self.is_street()
    }

    pub(crate) fn fits(&self, value: &str) -> bool {
        let value = value.trim();
        let has_digit = value.contains(|it: char| it.is_ascii_digit());
        let is_english = || {
            value
                .split(' ')
                .all(|word| word.len() <= 2 || dictionary::contains(word))
        };
        let fits = match self.holds {
            Holds::Name => value.contains(char::is_alphabetic) && !value.contains(['{', '$', '%']),
            Holds::Login => {
                value.contains(char::is_alphabetic)
                    && (!value.contains(' ') || is_a_full_name(value))
                    && !value.contains(['{', '$', '%', '@'])
                    && !is_english()
                    && !["root", "admin"].contains(&value)
            }
            Holds::Street | Holds::Town | Holds::Country => value.contains(char::is_alphanumeric),
            // A package's name may end in "zip", and has a version after it.
            Holds::Postcode(least) => {
                has_digit && (least..=12).contains(&value.len()) && value.matches('.').count() < 2
            }
            Holds::Birthday => has_digit,
            // With fewer than four decimals, it points at a town.
            Holds::Angle => value
                .split_once(['.', ','])
                .is_some_and(|(whole, decimals)| {
                    whole
                        .parse()
                        .is_ok_and(|it: i16| (-180..=180).contains(&it))
                        && decimals.len() >= 4
                        && decimals.bytes().all(|it| it.is_ascii_digit())
                }),
            Holds::Password => {
                value.contains(char::is_alphanumeric)
                    && !value.contains("${")
                    && !value.contains("{{")
            }
            // Products and files have names too, and the model tells one word from another.
            Holds::Shaped(Shape::Name) => {
                Shape::Name.fits(value) && value.contains(' ') && !is_english()
            }
            Holds::Shaped(shape) => shape.fits(value),
        };
        fits && value.len() <= LONGEST_VALUE
    }
}

/// The kind of a value that an app itself ties to this label, if the label settles it.
pub(crate) fn certain(label: &str, value: &str) -> Option<Kind> {
    Field::telling(label)
        .filter(|field| field.fits(value))
        .map(|field| field.kind)
}

/// Whether this is a label that settles the kind of some value, with nothing else in it.
pub(crate) fn is_certain(label: &str) -> bool {
    Field::certain(label).is_some()
}

pub(crate) fn is_a_surname(label: &str) -> bool {
    SURNAMES.iter().any(|it| it.eq_ignore_ascii_case(label))
}

pub(super) fn is_a_birthday(label: &str) -> bool {
    Field::certain(label).is_some_and(|it| it.kind == Kind::Dob)
}

pub(crate) fn is_a_full_name(value: &str) -> bool {
    let is_a_name = |word: &str| {
        word.starts_with(char::is_uppercase)
            && word.ends_with(char::is_lowercase)
            && word.chars().all(char::is_alphabetic)
    };
    value.split(' ').count() == 2 && value.split(' ').all(is_a_name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labels::qualified::SEQUELS;

    /// A label that the quick test rules out would leave its values readable.
    #[test]
    fn no_label_is_ruled_out_by_its_ending() {
        let certain = CERTAIN.iter().flat_map(|(all, _)| all.split(' '));
        let shaped = LABELS.iter().flat_map(|(all, ..)| all.iter().copied());
        let others = ["Country", "Sumame", "phone no", "Member Nr", "card num"];
        let paths = [
            "name.last",
            "user[name][first]",
            "birth_year",
            "name.given.0",
        ];
        let labels = (certain.chain(shaped).chain(glossary::labels()))
            .chain(HEADS.iter().chain(&others).chain(&paths).copied());
        let frames = [
            "@",
            "Guardian's @:",
            "1. @ *",
            "@ (optional)",
            "billing_@",
            "@?",
            "“@”",
        ];
        let sequels = Vec::from_iter(SEQUELS.iter().map(|it| format!("@{it}applicant")));
        let mut read = 0;
        for label in labels {
            for frame in frames.into_iter().chain(sequels.iter().map(String::as_str)) {
                let text = frame.replace('@', label);
                for text in [text.to_uppercase(), text] {
                    let is_one = Field::read(&text).is_some();
                    assert!(!is_one || may_be_a_label(&text), "{text}");
                    read += usize::from(is_one);
                }
            }
        }
        assert!(read > 5000, "{read}");
        assert!(
            !["Suite 632", "Ana Kowalski", "12"]
                .into_iter()
                .any(may_be_a_label)
        );
    }
}
