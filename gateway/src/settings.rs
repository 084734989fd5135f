//! The tables of `config.toml` that the gateway reads.

use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;

use serde::Deserialize;

/// `[masking]`: what the vault uses to find personal data.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MaskingConfig {
    /// Whether to find names with the local model. Without it, only contacts' names are masked.
    pub names: bool,
    /// A folder that holds the name model, in place of a download.
    pub name_model: Option<PathBuf>,
    /// A vCard file of people to mask.
    pub contacts: Option<PathBuf>,
    /// Whether to read the Contacts app on macOS. If this is not said, it is read where that is allowed.
    pub system_contacts: Option<bool>,
    /// Send the masked list of controls and text, and never an image.
    pub text_only: bool,
}

impl Default for MaskingConfig {
    fn default() -> Self {
        Self {
            names: true,
            name_model: None,
            contacts: None,
            system_contacts: None,
            text_only: false,
        }
    }
}

/// `[limits]`: how far one task may go. An admin's lower caps win.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// The most actions in one task.
    pub steps: NonZeroU32,
    /// No model is called once a task has cost this much.
    pub spend: Dollars,
    /// How long a question waits.
    pub answer_seconds: NonZeroU16,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            steps: const { NonZeroU32::new(25).unwrap() },
            spend: Dollars(0.5),
            answer_seconds: const { NonZeroU16::new(60).unwrap() },
        }
    }
}

/// An amount of US dollars that is finite and not negative.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub struct Dollars(pub(crate) f64);

impl TryFrom<f64> for Dollars {
    type Error = &'static str;

    fn try_from(amount: f64) -> Result<Self, Self::Error> {
        (amount.is_finite() && amount >= 0.0)
            .then_some(Self(amount))
            .ok_or("expected an amount of US dollars, such as 0.50")
    }
}
