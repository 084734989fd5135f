//! The system's clipboard, as text.

use std::sync::{Mutex, PoisonError};

#[cfg(target_os = "macos")]
use arboard::SetExtApple as _;
#[cfg(target_os = "linux")]
use arboard::SetExtLinux as _;

use crate::Result;
use crate::error::Doing;

/// Opened on first use and then kept, because on X11 the text lives in the process that set it.
#[derive(Default)]
pub(crate) struct Clipboard(Mutex<Option<arboard::Clipboard>>);

impl Clipboard {
    pub(crate) fn text(&self) -> Option<String> {
        self.with(arboard::Clipboard::get_text).ok()
    }

    pub(crate) fn set(&self, text: Option<&str>) -> Result<()> {
        self.with(|clipboard| match text {
            Some(text) => clipboard.set().exclude_from_history().text(text),
            None => clipboard.clear(),
        })
        .doing("use the clipboard")
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&mut arboard::Clipboard) -> Result<T, arboard::Error>,
    ) -> Result<T, arboard::Error> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match &mut *slot {
            Some(clipboard) => work(clipboard),
            None => work(slot.insert(arboard::Clipboard::new()?)),
        }
    }
}
