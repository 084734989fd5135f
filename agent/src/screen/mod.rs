//! The desktop as a task uses it: what the model is shown, and what its pointing lands on.

mod aloud;
mod describe;
mod drawn;
mod find;
mod landing;
mod marks;
mod record;
mod settle;
pub(crate) mod specs;
mod step;
mod text;
mod tools;
mod view;

use std::path::PathBuf;

use anyhow::Context as _;
use hushgate_desktop::{Capture, Desktop, DesktopLock, Point, Window, WindowId};
use hushgate_gateway::masking::pixels::Ocr;
use hushgate_services::Journal;

pub(crate) use self::step::{Place, Step};
pub(crate) use self::tools::{LOOK, Said};
use self::view::View;

pub(crate) struct Screen {
    pub(crate) desktop: Desktop,
    /// Keeps what it has read, so that a step pays only for what changed.
    ocr: Ocr,
    home: PathBuf,
    /// Where typing is noted, so that it can be undone.
    pub(crate) journal: Option<Journal>,
    lock: Option<DesktopLock>,
    /// The latest that the task's model was shown.
    view: Option<View>,
    /// The latest list of windows.
    listed: Vec<WindowId>,
    /// The window of the input that is being judged.
    aimed_at: Option<Window>,
    /// The screen just before the latest input that nobody has waited on yet.
    unsettled: Option<Capture>,
    last_click: Option<Point>,
    /// The text of the latest typing, and whether it was also the latest action.
    last_typed: Option<(String, bool)>,
    /// The rest outlasts a task, since the user's next command may build on it.
    marks: Option<marks::Marks>,
    editor: text::Editor,
    /// The latest list of windows that the user was told.
    told: Vec<WindowId>,
    /// What is left of the latest reading, and its window.
    unread: Option<(hushgate_policy::Context, String)>,
}

impl Screen {
    /// `None` where there is no display.
    pub(crate) fn connect(home: PathBuf) -> anyhow::Result<Option<Self>> {
        match Desktop::connect() {
            Err(hushgate_desktop::Error::NoDisplay) => Ok(None),
            desktop => Ok(Some(Self::on(desktop?, home))),
        }
    }

    pub(crate) fn on(desktop: Desktop, home: PathBuf) -> Self {
        Self {
            desktop,
            ocr: crate::download::ocr(),
            home,
            journal: None,
            lock: None,
            view: None,
            listed: Vec::new(),
            aimed_at: None,
            unsettled: None,
            last_click: None,
            last_typed: None,
            marks: None,
            editor: text::Editor::default(),
            told: Vec::new(),
            unread: None,
        }
    }

    /// Keeps other Hushgate processes off the desktop until [`Screen::release`].
    pub(crate) fn claim(&mut self) -> anyhow::Result<()> {
        if self.lock.is_none() {
            self.lock = Some(DesktopLock::take(&self.home)?);
        }
        Ok(())
    }

    /// Lets go of the desktop, and forgets the task.
    pub(crate) fn release(&mut self) {
        (self.lock, self.view, self.aimed_at, self.unsettled) = (None, None, None, None);
        (self.listed, self.last_click, self.last_typed) = (Vec::new(), None, None);
    }

    /// Whether there is anything for "scratch that" to take back.
    pub(crate) fn has_typed(&self) -> bool {
        self.editor.has_typed()
    }

    pub(crate) fn has_more_to_read(&self) -> bool {
        self.unread.is_some()
    }

    /// The window that a request is about, brought to the front.
    fn front_window(&self) -> anyhow::Result<Window> {
        self.desktop.attend()?.context("no window is open")
    }

    /// Brings the window to the front, and gives it as it is now.
    fn bring_forward(&self, window: &Window) -> anyhow::Result<Window> {
        let is_it = |front: &Window| front.id == window.id;
        if self.desktop.is_a_recording() {
            return Ok(window.clone());
        }
        if let Some(front) = self.desktop.front()?.filter(is_it) {
            return Ok(front);
        }
        self.desktop.raise(window.id)?;
        let front = self.desktop.front()?.filter(is_it);
        front.context("the window is no longer in front")
    }
}
