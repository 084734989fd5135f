//! What Hushgate offers beside the assistant: the API for other programs, the [`console`], and the
//! [`review`] of the log. None of it makes a permit.

#![forbid(unsafe_code)]

mod api;
pub mod console;
pub mod review;
mod server;

pub use server::Server;
