//! Ctrl-C and its kin, caught so that a task can stop between input events and release held keys.

use std::io;

use tokio::signal::unix::{Signal, SignalKind, signal};

pub(crate) struct Interrupts {
    ctrl_c: Signal,
    terminate: Signal,
    hang_up: Signal,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interrupt {
    CtrlC,
    /// The system wants the process gone.
    Quit,
}

impl Interrupts {
    pub(crate) fn catch() -> io::Result<Self> {
        Ok(Self {
            ctrl_c: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
            hang_up: signal(SignalKind::hangup())?,
        })
    }

    pub(crate) async fn next(&mut self) -> Interrupt {
        tokio::select! {
            _ = self.ctrl_c.recv() => Interrupt::CtrlC,
            _ = self.terminate.recv() => Interrupt::Quit,
            _ = self.hang_up.recv() => Interrupt::Quit,
        }
    }
}
