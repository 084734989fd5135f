//! Hushgate's audit log: what was sent, asked, answered and done, in a form that shows tampering.
//!
//! An [`Entry`] becomes a [`Record`] when the [`Log`] commits it. A record has two halves:
//!
//! - **The chain** holds labels and numbers, and the hash of the record before. Every commit ends
//!   in a signed [`Checkpoint`], and a copy of the latest is kept outside the database.
//! - **The sealed parts** hold free text, screenshots and the placeholders' values, encrypted
//!   under the owner's [`Keys`]. The chain has only their salted hashes, so they can be erased.
//!
//! ```
//! use hushgate_audit::{Entry, Event, KeyStore, Keys, Log, verify};
//!
//! # let home = tempfile::tempdir()?;
//! # let folder = home.path();
//! let keys = Keys::open(folder, KeyStore::File)?;
//! let log = Log::open(folder, &keys)?;
//! log.append(Entry::new("t1", Event::Request).with_text("request", "mail [EMAIL_1]"))?;
//!
//! assert_eq!(log.timeline("t1")?[0].text("request"), Some("mail [EMAIL_1]"));
//! assert_eq!(verify(folder, &keys)?.records, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod archive;
mod by_value;
mod checkpoint;
mod clock;
mod entry;
mod erase;
mod error;
mod export;
mod files;
mod filter;
mod hash;
mod kept;
mod keys;
mod log;
mod outbox;
mod pieces;
pub mod private;
mod query;
mod record;
mod schema;
mod sealed;
mod spelling;
mod verify;
mod writer;

pub use archive::Archive;
pub use checkpoint::Checkpoint;
pub use clock::Now;
pub use entry::{Answer, Channel, Decision, Entry, Event};
pub use erase::{Forget, Retention};
pub use error::{Error, Fault, Result};
pub use export::{Machine, Office, Standing, Text, VerifiedExport, verify_export};
pub use filter::Filter;
pub use kept::Kept;
pub use keys::{KeyStore, Keys, PublicKey, random};
pub use log::Log;
pub use outbox::Batch;
pub use record::{Erasure, Record};
pub use verify::{Verified, verify};
