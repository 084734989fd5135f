//! Hushgate's trusted core: the only way to a model, and the only source of permits.

#![forbid(unsafe_code)]

mod console;
mod home;
pub mod hub;
pub mod model;
mod permit;
mod proxy;
pub mod rulebook;
pub mod server;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use home::Home;
pub use permit::{Aim, Approved, Expired, Permit, Point, WindowId};

/// Every update under our locks is whole before anything can panic, so a poisoned lock is still sound.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
