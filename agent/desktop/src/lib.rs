//! Capture, elements and input on macOS and X11.
//!
//! A [`Desktop`] lists [`Window`]s, takes a [`Capture`] of a monitor, makes a [`Reading`] of a
//! window's accessibility tree, and performs an action if it is handed the gate's permit for it.
//! Every call blocks.
//!
//! All decisions are made in shared code. Each system only reports facts and sends single input events.
//! What a Mac's records mean is in `mac`, which is built everywhere, and which reads a [`Recording`] too.
//!
//! Three coordinate spaces meet here, and each has its own types: desktop points ([`Point`],
//! [`Area`]), a capture's pixels ([`Pixel`], [`PixelRect`]) and a model's grid ([`GridPoint`]).

mod capture;
mod desktop;
mod elements;
mod error;
mod extras;
#[cfg(test)]
mod fake;
mod focus;
mod geometry;
mod hotkeys;
mod input;
mod launch;
mod lock;
mod mac;
mod marks;
mod own;
mod platform;
mod pointer;
mod recording;
mod stack;
mod window;

#[cfg(target_os = "linux")]
#[path = "linux/mod.rs"]
mod native;
#[cfg(target_os = "macos")]
#[path = "macos/mod.rs"]
mod native;

pub use hushgate_gateway::{Point, WindowId};

pub use capture::{Capture, GridPoint, Pixel};
pub use desktop::{Border, Desktop, Permission};
pub use elements::{Caret, Element, Reading, Sheet, SheetRow, Survey, TextLine, WholePage};
pub use error::{Error, Result};
pub use extras::{Menu, MenuBarItem, MenuItem, TouchId};
pub use geometry::Area;
pub use hotkeys::{HotKey, HotKeys};
pub use hushgate_gateway::masking::pixels::PixelRect;
pub use lock::DesktopLock;
pub use recording::Recording;
pub use stack::withheld;
pub use window::{Level, Window};

/// Runs the program's work. Call it from `main`.
///
/// macOS takes keyboard layouts, windows and hot keys only on the main thread, so there the work
/// moves to another thread while the main one serves the run loop. On Linux this is a plain call.
pub fn run_main<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    native::run_main(work)
}
