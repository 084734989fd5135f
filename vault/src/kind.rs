//! The kinds of value that get a placeholder.

use std::fmt;
use std::sync::Arc;

/// What a masked value is. It displays as it does in a placeholder: `EMAIL`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kind {
    /// An email address.
    Email,
    /// A phone or fax number.
    Phone,
    /// A payment card number.
    Card,
    /// An international bank account number.
    Iban,
    /// A US social security number.
    Ssn,
    /// A national or labelled id: a passport, a licence, an account.
    Id,
    /// A person's name.
    Person,
    /// A street address.
    Address,
    /// A date of birth.
    Dob,
    /// An IP address.
    Ip,
    /// A password, key, token, PIN or one-time code.
    Secret,
    /// A long run of digits that fits no other kind, such as a misheard card number.
    Number,
    /// A term on an always-mask list.
    Private,
    /// Text that already looked like a placeholder. It restores to itself.
    Literal,
    /// What a command worked out from content. Only a person may read it.
    Output,
    /// The kind of a custom pattern.
    Custom(Arc<str>),
}

impl Kind {
    pub(crate) const BUILT_IN: [Self; 14] = [
        Self::Email,
        Self::Phone,
        Self::Card,
        Self::Iban,
        Self::Ssn,
        Self::Id,
        Self::Person,
        Self::Address,
        Self::Dob,
        Self::Ip,
        Self::Secret,
        Self::Number,
        Self::Private,
        Self::Literal,
    ];

    /// The name used in placeholders.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Email => "EMAIL",
            Self::Phone => "PHONE",
            Self::Card => "CARD",
            Self::Iban => "IBAN",
            Self::Ssn => "SSN",
            Self::Id => "ID",
            Self::Person => "PERSON",
            Self::Address => "ADDRESS",
            Self::Dob => "DOB",
            Self::Ip => "IP",
            Self::Secret => "SECRET",
            Self::Number => "NUMBER",
            Self::Private => "PRIVATE",
            Self::Literal => "LITERAL",
            Self::Output => "OUTPUT",
            Self::Custom(name) => name,
        }
    }

    /// Whether restoring it is a disclosure even when the user gave the value.
    pub fn is_sensitive(&self) -> bool {
        matches!(
            self,
            Self::Card | Self::Iban | Self::Ssn | Self::Id | Self::Secret
        )
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl serde::Serialize for Kind {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
