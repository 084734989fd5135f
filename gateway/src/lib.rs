//! Hushgate's trusted core: the only way to a model, and the only source of permits.
//!
//! A process opens one [`Gateway`]. Each request becomes a [`Task`], which keeps the three promises:
//!
//! - **Masked.** [`Task::consult`] takes only what the vault has masked.
//! - **Gated.** [`Task::clear`] makes a [`Permit`], without which no function acts.
//! - **Recorded.** Both write to the log first, and fail if they can't.
//!
//! Questions reach people through the [`hub`]. The [`server`] offers the same protection to other
//! programs, and serves the console.

#![forbid(unsafe_code)]

pub mod console;
mod duties;
mod gateway;
mod halt;
mod home;
pub mod hub;
mod masking;
pub mod model;
mod permit;
mod proxy;
pub mod rulebook;
pub mod server;
mod settings;
mod task;

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::runtime::{Handle, RuntimeFlavor};

pub use duties::duties;
pub use gateway::Gateway;
pub use halt::{Gated, Halt};
pub use home::Home;
pub use permit::{Aim, Approved, Expired, Permit, Point, WindowId};
pub use settings::{Dollars, Limits, MaskingConfig};
pub use task::{Names, Observation, Route, Scene, Task, Turn};

/// Runs work that waits on the disk or fills a core, without holding up the runtime's other tasks.
fn blocking<T>(work: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}

/// Every update under our locks is whole before anything can panic, so a poisoned lock is still sound.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
