//! Hushgate's enforcing core: the only way to a model, and the only source of permits.
//!
//! A process opens one [`Gateway`]. All work is a [`Task`], which has three verbs:
//!
//! ```text
//! Gateway::begin   mask ─> judge the request ─> record
//! Task::consult    record ─> send ─> record
//! Task::run        restore ─> plan ─> judge ─> ask ─> look again ─> record ─> act ─> mask the result
//! ```
//!
//! A [`Model`](model::Model) sends only what has been recorded, and a [`Toolset`](toolset::Toolset)
//! acts only with a [`Permit`]. Questions reach people through the [`hub`].

#![forbid(unsafe_code)]

mod gateway;
mod halt;
mod home;
pub mod hub;
pub mod masking;
pub mod model;
mod permit;
pub mod rulebook;
mod settings;
mod task;
pub mod toolset;

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::runtime::{Handle, RuntimeFlavor};

pub use gateway::{Gateway, NO_TASK};
pub use halt::{Gated, Halt};
pub use home::Home;
pub use permit::{Aim, Approved, Expired, Leave, Permit, Point, WindowId};
pub use settings::{Dollars, Limits, MaskingConfig};
pub use task::{
    ClientRequest, Content, Conversation, Finished, Names, Opening, Outcome, Ran, Route, Task,
    Turn, TurnedAway, Work,
};

/// Runs work that waits on the disk or fills a core, without holding up the runtime's other tasks.
pub fn blocking<T>(work: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}

/// Every update under our locks is whole before anything can panic, so a poisoned lock is still sound.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
