//! The log for people: in words, added up, in a spreadsheet, and on its way to a collector.

mod duties;
mod records;
mod spreadsheet;
mod summary;
mod syslog;
mod upkeep;
mod week;
mod when;
pub mod words;

pub use duties::{Duties, duties};
pub use records::{Records, Sources};
pub use spreadsheet::export_csv;
pub use summary::{ModelUse, Summary, TaskDigest, Verdicts};
pub use syslog::Collector;
pub use upkeep::Upkeep;
pub use week::Week;
pub use when::Period;
