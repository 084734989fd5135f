//! The three layers of rules.

use std::fmt;

use serde::Serialize;

/// Whose rules they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    /// Compiled into the program.
    Shipped,
    /// The machine's admin's.
    Admin,
    /// The user's own.
    User,
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Shipped => "shipped",
            Self::Admin => "admin",
            Self::User => "user",
        })
    }
}
