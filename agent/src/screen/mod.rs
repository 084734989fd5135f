//! The desktop as a task uses it: what the model is shown, and what its pointing lands on.

mod describe;
mod drawn;
mod find;
mod scene;
mod settle;
mod view;

use std::path::PathBuf;

use anyhow::Context as _;
use hushgate_desktop::{Desktop, DesktopLock, Window};
use hushgate_policy::Context;
use hushgate_vault::Origin;
use hushgate_vault::pixels::Ocr;

pub(crate) use self::describe::{describe_front, describe_windows};
pub(crate) use self::scene::{Input, InputScene, RaiseScene, Spot};
pub(crate) use self::view::{Looking, View};

pub(crate) struct Screen {
    pub(crate) desktop: Desktop,
    /// Keeps what it has read, so that a step pays only for what changed.
    ocr: Ocr,
    home: PathBuf,
    lock: Option<DesktopLock>,
}

impl Screen {
    /// `None` where there is no display.
    pub(crate) fn connect(home: PathBuf) -> anyhow::Result<Option<Self>> {
        match Desktop::connect() {
            Err(hushgate_desktop::Error::NoDisplay) => Ok(None),
            desktop => Ok(Some(Self {
                desktop: desktop?,
                ocr: Ocr::new(),
                home,
                lock: None,
            })),
        }
    }

    /// Keeps other Hushgate processes off the desktop until [`Screen::release`].
    pub(crate) fn claim(&mut self) -> anyhow::Result<()> {
        if self.lock.is_none() {
            self.lock = Some(DesktopLock::take(&self.home)?);
        }
        Ok(())
    }

    pub(crate) fn release(&mut self) {
        self.lock = None;
    }

    /// The window that a request is about: the front one, unless that is where it was typed.
    pub(crate) fn subject(&self) -> anyhow::Result<Option<Window>> {
        match self.desktop.front()? {
            Some(front) if front.own => {
                let mut windows = self.desktop.windows()?.into_iter();
                // With no other window, the gate gets this one, and says why not.
                Ok(windows
                    .find(|w| !w.own && !w.popup && !w.chrome)
                    .or(Some(front)))
            }
            // Between one window's closing and the next one's focus, none is active.
            None => Ok(self
                .desktop
                .windows()?
                .into_iter()
                .find(|w| !w.own && !w.popup && !w.chrome)),
            front => Ok(front),
        }
    }

    pub(crate) fn subject_or_error(&self) -> anyhow::Result<Window> {
        self.subject()?.context("no window is open")
    }

    /// Brings the window to the front, and gives it as it is now.
    fn bring_forward(&self, window: &Window) -> anyhow::Result<Window> {
        let is_it = |front: &Window| front.id == window.id;
        if let Some(front) = self.desktop.front()?.filter(is_it) {
            return Ok(front);
        }
        self.desktop.raise(window.id)?;
        let front = self.desktop.front()?.filter(is_it);
        front.context("the window is no longer in front")
    }
}

fn origin(context: &Context) -> Origin {
    Origin::Outside(context.place().unwrap_or_else(|| "the screen".to_owned()))
}
