//! The crate's front door.

use std::sync::{Arc, Mutex, PoisonError};

use hushgate_gateway::Permit;
use hushgate_policy::Context;

use crate::native::Native;
use crate::platform::Platform;
use crate::{
    Capture, Element, Error, Point, Reading, Result, Survey, WholePage, Window, WindowId, capture,
    elements, input, launch, stack,
};

/// The user's screen, keyboard and mouse. Clones share one connection.
#[derive(Clone)]
pub struct Desktop {
    native: Arc<Native>,
    /// How many [`Border`]s are alive.
    borders: Arc<Mutex<usize>>,
}

/// Something that the system must provide or allow.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Permission {
    /// Its name, as the system's settings give it.
    pub name: &'static str,
    /// Whether it is there.
    pub granted: bool,
    /// How to get it.
    pub fix: String,
}

impl Desktop {
    /// Connects to the session's display, or fails with [`Error::NoDisplay`].
    pub fn connect() -> Result<Self> {
        Ok(Self {
            native: Arc::new(Native::connect()?),
            borders: Arc::default(),
        })
    }

    /// What the desktop needs from the system, and whether it has it. Prompts for nothing.
    pub fn permissions() -> Vec<Permission> {
        Native::permissions()
    }

    /// Has the system prompt for the permissions that are missing, where it can.
    pub fn request_permissions() {
        Native::request_permissions();
    }

    /// The windows on screen from front to back, menus and other popups included.
    pub fn windows(&self) -> Result<Vec<Window>> {
        stack::list(&*self.native)
    }

    /// The window that keys go to.
    pub fn front(&self) -> Result<Option<Window>> {
        let active = self.native.active()?;
        Ok(self.windows()?.into_iter().find(|w| Some(w.id) == active))
    }

    /// Brings a window to the front, and waits until it is there.
    pub fn raise(&self, id: WindowId) -> Result<()> {
        crate::focus::raise(&*self.native, stack::find(&self.native.windows()?, id)?)
    }

    /// A window's context, and the controls and text that it and its open menus show.
    pub fn read(&self, window: &Window) -> Result<Reading> {
        elements::read(&*self.native, window)
    }

    /// The controls alone. Cheaper than [`Self::read`].
    pub fn controls(&self, window: &Window) -> Result<Vec<Element>> {
        elements::controls(&*self.native, window)
    }

    /// What the gate needs to know about a window. Cheaper than [`Self::read`].
    pub fn context(&self, window: &Window) -> Result<Context> {
        elements::context(&*self.native, window)
    }

    /// The context, with what helps to complete it from pixels.
    pub fn survey(&self, window: &Window) -> Result<Survey> {
        elements::survey(&*self.native, window)
    }

    /// All of the page in a window, if it shows one.
    pub fn whole_page(&self, window: &Window) -> Result<Option<WholePage>> {
        elements::whole_page(&*self.native, window)
    }

    /// The address of the page in a window, if it shows one and says so.
    pub fn url(&self, window: &Window) -> Result<Option<String>> {
        Ok(self.context(window)?.url)
    }

    /// The window that a click at `point` would reach, and the element, if the app names one.
    pub fn element_at(&self, point: Point) -> Result<Option<(Window, Option<Element>)>> {
        let Some(window) = stack::at(&*self.native, point)? else {
            return Ok(None);
        };
        let element = elements::at(&*self.native, &window, point)?;
        Ok(Some((window, element)))
    }

    /// The full name of the running or installed app that goes by `name`. Starts nothing.
    pub fn find_app(&self, name: &str) -> Option<String> {
        launch::find_app(&*self.native, name)
    }

    /// The text on the clipboard.
    pub fn clipboard(&self) -> Option<String> {
        self.native.clipboard()
    }

    /// Captures the monitor that shows most of `near`, or else the primary one.
    pub fn capture(&self, near: Option<&Window>) -> Result<Capture> {
        let monitors = self.native.monitors()?;
        let area = capture::monitor_for(&monitors, near.map(|window| window.area))
            .ok_or(Error::NoDisplay)?;
        let (image, scale) = self.native.capture(area)?;
        Ok(Capture { image, area, scale })
    }

    /// Performs the action that the gate permitted.
    ///
    /// Before each input event it checks that the task has not been stopped, and that the event
    /// would reach the window that was judged. No key or button stays held, however it ends.
    pub fn perform(&self, permit: Permit) -> Result<()> {
        let approved = permit.spend().map_err(|_| Error::Expired)?;
        let order = input::Order {
            action: approved.action(),
            context: approved.context(),
            aim: approved.aim(),
            stopped: &|| approved.stopped(),
        };
        order.perform(&*self.native)
    }

    /// Shows a border around each monitor until the result is dropped. The border takes no clicks
    /// and no focus, and no capture shows it.
    pub fn border(&self) -> Result<Border> {
        let mut borders = self.borders.lock().unwrap_or_else(PoisonError::into_inner);
        if *borders == 0 {
            self.native.set_border(&self.native.monitors()?)?;
        }
        *borders += 1;
        Ok(Border(self.clone()))
    }
}

/// The sign that the agent is at work. See [`Desktop::border`].
#[must_use = "the border is hidden when this is dropped"]
pub struct Border(Desktop);

impl Drop for Border {
    fn drop(&mut self) {
        let Desktop { native, borders } = &self.0;
        let mut borders = borders.lock().unwrap_or_else(PoisonError::into_inner);
        *borders -= 1;
        if *borders == 0
            && let Err(error) = native.set_border(&[])
        {
            tracing::warn!(%error, "the border stays on screen");
        }
    }
}
