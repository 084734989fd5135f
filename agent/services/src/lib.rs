//! The everyday tools: mail, calendar, tasks, memory, skills, the web, files and the computer.
//!
//! [`Services`] is a [`Toolset`](hushgate_gateway::toolset::Toolset). Its plan of a call states what
//! will happen: the real recipients, the real path, the effects. It then runs only what a permit holds.
//!
//! All text here is real, since the core restores before and masks after. The caller installs rustls's default crypto provider.

#![forbid(unsafe_code)]

mod assistant;
mod briefing;
mod browser;
mod calendar;
mod catalog;
mod clock;
mod computer;
pub mod connect;
mod documents;
mod error;
mod files;
mod glance;
mod handles;
mod host;
mod http;
mod keeping;
mod kept;
mod mail;
mod mcp;
mod memory;
mod output;
mod programs;
mod secret;
mod services;
mod settings;
mod skills;
mod status;
mod store;
mod tasks;
#[cfg(test)]
mod testing;
mod text;
mod tool;
mod toolset;
mod trials;
mod undo;
mod weather;
mod web;

pub use documents::{READ_DOCUMENT, read_document};
pub use error::Error;
pub use host::{Host, Link, Page};
use hushgate_gateway::toolset::Output;
pub use kept::{Journal, Keeping};
pub use mcp::{Importable, ServerTool, Servers};
pub use memory::forget_recent_tasks;
pub use services::{Places, Services};
pub use settings::Settings;
pub use skills::routine::Taped;
pub use skills::steps::{Command, Routine};
pub use trials::{try_event_kit, try_mail_app, try_scripts};
pub use undo::{Typed, UNDO, Undo};
