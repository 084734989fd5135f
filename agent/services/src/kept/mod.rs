//! What is kept of the things that an action changes.
//!
//! Whatever can be undone is a [`Thing`] with a value that can be read and written. Its value before
//! the action is on disk before the action starts, and its value after shows any later change.

pub(crate) mod files;
pub(crate) mod journal;
mod thing;

pub use self::journal::{Journal, Keeping};
pub(crate) use self::journal::{Step, step_of};
pub(crate) use self::thing::Thing;

pub(crate) fn can_keep(paths: &[std::path::PathBuf]) -> bool {
    files::survey(&files::Root::all(paths)).is_some()
}
