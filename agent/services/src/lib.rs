//! The everyday tools: mail, calendar, tasks, memory, skills, the web, files and the computer.
//!
//! A call takes two steps. [`Services::prepare`] turns a model's arguments into a
//! [`ToolCall`](hushgate_policy::ToolCall) that states what will happen: the real recipients,
//! the real path, the effects. The gate judges that, and [`Services::run`] carries out the call
//! that its permit holds. Nothing public runs a tool without one.
//!
//! All text here is real. The caller restores placeholders before, and masks results after.
//! It also installs rustls's default crypto provider.

#![forbid(unsafe_code)]

mod assistant;
mod briefing;
mod browser;
mod calendar;
mod catalog;
mod clock;
mod computer;
pub mod connect;
mod direct;
mod documents;
mod error;
mod files;
mod glance;
mod handles;
mod host;
mod http;
mod mail;
mod memory;
mod output;
mod programs;
mod services;
mod settings;
mod skills;
mod store;
mod tasks;
#[cfg(test)]
mod testing;
mod text;
mod tool;
mod weather;
mod web;

pub use catalog::Offer;
pub use direct::direct;
pub use documents::{READ_DOCUMENT, read_document};
pub use error::Error;
pub use host::{Card, Host, Link, Page};
pub use memory::forget_recent_tasks;
pub use output::{Output, Trust};
pub use services::{Places, Services};
pub use settings::Settings;
