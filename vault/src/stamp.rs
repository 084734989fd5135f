//! Where a text came from, which stays with it once it is masked.

use std::sync::atomic::{AtomicU64, Ordering};

/// Where a text came from. The gate treats a value by where it was seen.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The user's own request, or their own steps.
    User,
    /// The store where the user's earlier words, or the program's, were kept.
    Stored(String),
    /// The app, host or tool where it was seen. Anyone may have written it.
    Outside(String),
    /// It is masked for the log, and goes to no model.
    Record,
}

impl Origin {
    /// The app, host, tool or store.
    pub fn place(&self) -> Option<&str> {
        match self {
            Self::Stored(place) | Self::Outside(place) => Some(place),
            Self::User | Self::Record => None,
        }
    }
}

/// Whose placeholders a text holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Mint {
    #[default]
    Program,
    Vault(u64),
    Several,
}

impl Mint {
    pub(crate) fn new() -> Self {
        static VAULTS: AtomicU64 = AtomicU64::new(0);
        Self::Vault(VAULTS.fetch_add(1, Ordering::Relaxed))
    }

    pub(crate) fn stamp(self, origin: &Origin) -> Stamp {
        let is_outside = matches!(origin, Origin::Outside(_) | Origin::Record);
        Stamp {
            mint: self,
            is_outside,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Stamp {
    pub(crate) mint: Mint,
    pub(crate) is_outside: bool,
}

impl Stamp {
    /// The stamp of two texts joined.
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            mint: match (self.mint, other.mint) {
                (Mint::Program, mint) | (mint, Mint::Program) => mint,
                (one, two) if one == two => one,
                _ => Mint::Several,
            },
            is_outside: self.is_outside || other.is_outside,
        }
    }
}
