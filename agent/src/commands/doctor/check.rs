//! One finding, and how it reads.

use std::fmt::Display;
use std::io;

use serde::Serialize;

use crate::terminal::say;

#[derive(Serialize)]
pub(crate) struct Check {
    name: &'static str,
    state: State,
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Ok,
    /// Switched off, not set up, or not reached because of another fault.
    Off,
    Fault,
}

impl Check {
    pub(crate) fn of(
        name: &'static str,
        result: Result<String, impl Display>,
        fix: impl Into<String>,
    ) -> Self {
        match result {
            Ok(detail) => Self::new(name, State::Ok, detail),
            Err(cause) => Self::new(name, State::Fault, format!("{cause:#}")).with_fix(fix),
        }
    }

    pub(super) fn off(name: &'static str, why: &str) -> Self {
        Self::new(name, State::Off, why.to_owned())
    }

    pub(super) fn with_fix(mut self, fix: impl Into<String>) -> Self {
        self.fix = Some(fix.into());
        self
    }

    fn new(name: &'static str, state: State, detail: String) -> Self {
        Self {
            name,
            state,
            detail,
            fix: None,
        }
    }

    pub(crate) fn is_fault(&self) -> bool {
        self.state == State::Fault
    }

    /// The verdict comes first, in a word, so that a listener can skip the rest.
    pub(crate) fn print(&self) -> io::Result<()> {
        let verdict = match self.state {
            State::Ok => "OK",
            State::Off => "Off",
            State::Fault => "Fault",
        };
        say(&format!(
            "{verdict}. {}: {}",
            self.name,
            self.detail.trim_end()
        ))?;
        (self.fix.iter()).try_for_each(|fix| say(&format!("  Fix: {fix}")))
    }
}
