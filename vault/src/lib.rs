//! Finds personal data in text and images, swaps it for placeholders, and restores it.
//!
//! A [`Detector`] finds values, and is shared by the whole process. A [`Vault`] is one
//! conversation: it gives each value a placeholder, keeps the value, and puts it back on request.
//! Only a vault can make [`Masked`] text, which is all that a model client accepts.
//!
//! ```
//! use std::sync::Arc;
//! use hushgate_vault::{Detector, Origin, Settings, Vault};
//!
//! let mut vault = Vault::new(Arc::new(Detector::new(Settings::default())?));
//! let masked = vault.mask("write to ana@example.com", &Origin::User)?;
//! assert_eq!(masked.as_str(), "write to [EMAIL_1]");
//! assert_eq!(vault.restore("To: [EMAIL_1]")?.text.expose(), "To: ana@example.com");
//! # Ok::<(), hushgate_vault::Error>(())
//! ```

mod cell_labels;
mod contacts;
mod detect;
mod echo;
mod error;
mod fields;
mod hash;
mod json;
mod kind;
mod known;
mod labels;
mod leaves;
mod lexicon;
mod likeness;
mod linking;
mod links;
mod located;
mod masked;
mod name_words;
mod parts;
pub mod pixels;
mod place;
mod placeholder;
mod plain;
pub mod relay;
mod repeats;
mod restore;
mod returning;
mod said;
mod scan;
mod search;
mod settings;
mod stamp;
mod store;
mod text;
mod vault;

pub use cell_labels::table_labels;
pub use contacts::{Contact, read_vcards, system_contacts};
pub use detect::Detector;
pub use error::{Error, Result};
pub use fields::Field;
pub use kind::Kind;
pub use lexicon::dictionary::contains as is_ordinary_word;
pub use masked::{Masked, MaskedJson, Span};
pub use place::Place;
pub use plain::Plain;
pub use restore::{Restored, StreamRestorer, Used};
pub use said::Echoing;
pub use settings::{CustomPattern, Settings};
pub use stamp::Origin;
pub use vault::Vault;

/// The hub id of the model that, with the vault's own adapter, finds names, addresses and handles.
pub const NAME_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

/// The most text, in bytes, that one call will mask.
pub const MAX_TEXT_BYTES: usize = 16 * 1024 * 1024;
