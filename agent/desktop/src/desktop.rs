//! The crate's front door.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, Mutex, PoisonError};

use hushgate_gateway::Permit;
use hushgate_policy::{Context, Keys};

use crate::native::Native;
use crate::platform::{Platform, Sight};
use crate::recording::{Recording, Records};
use crate::{
    Area, Capture, Caret, Element, Error, Point, Reading, Result, Survey, WholePage, Window,
    WindowId, capture, elements, input, launch, marks, stack,
};

/// The user's screen, keyboard and mouse. Clones share one connection.
#[derive(Clone)]
pub struct Desktop {
    source: Arc<Source>,
    /// How many [`Border`]s are alive.
    borders: Arc<Mutex<usize>>,
    last_page: Arc<Mutex<Option<(WindowId, Context)>>>,
}

#[expect(clippy::large_enum_variant, reason = "there is one, behind an `Arc`")]
enum Source {
    Live(Box<Native>),
    Recorded(Recording),
}

/// Evaluates an expression on whichever [`Sight`] a desktop has.
macro_rules! look {
    ($desktop:expr, |$sight:ident| $body:expr) => {
        match &*$desktop.source {
            Source::Live(native) => {
                let $sight = &**native;
                $body
            }
            Source::Recorded(Recording {
                records: Records::Linux($sight),
                ..
            }) => $body,
            Source::Recorded(Recording {
                records: Records::Macos($sight),
                ..
            }) => $body,
        }
    };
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
            source: Arc::new(Source::Live(Box::new(Native::connect()?))),
            last_page: Arc::default(),
            borders: Arc::default(),
        })
    }

    /// A desktop that shows what was recorded, on any system. It has no pixels, and takes no input.
    pub fn replay(recording: Recording) -> Self {
        Self {
            source: Arc::new(Source::Recorded(recording)),
            last_page: Arc::default(),
            borders: Arc::default(),
        }
    }

    /// Whether it comes from [`Self::replay`].
    pub fn is_a_recording(&self) -> bool {
        self.live().is_err()
    }

    /// The system's records of all windows, and of what reading this one takes. They are not yet masked.
    pub fn record(&self, window: Option<&Window>) -> Result<Recording> {
        Ok(Recording::of(match &*self.source {
            Source::Live(native) => native.record(window)?,
            Source::Recorded(recording) => recording.again(window)?,
        }))
    }

    fn live(&self) -> Result<&Native> {
        match &*self.source {
            Source::Live(native) => Ok(native),
            Source::Recorded(_) => Err(Error::NoDisplay),
        }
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
        look!(self, |sight| stack::list(sight))
    }

    /// The window that keys go to.
    pub fn front(&self) -> Result<Option<Window>> {
        let active = look!(self, |sight| sight.active())?;
        Ok(self.windows()?.into_iter().find(|w| Some(w.id) == active))
    }

    /// The window that a request is about: the front one, unless that is where it was typed.
    pub fn subject(&self) -> Result<Option<Window>> {
        look!(self, |sight| stack::subject(sight))
    }

    /// The [subject](Self::subject), brought out from behind Hushgate's own window if need be.
    pub fn attend(&self) -> Result<Option<Window>> {
        match self.live() {
            Ok(native) => crate::focus::attend(native),
            Err(_) => Ok(self.subject()?.filter(|window| !window.own)),
        }
    }

    /// Brings a window to the front, and waits until it is there.
    pub fn raise(&self, id: WindowId) -> Result<()> {
        crate::focus::raise(self.live()?, stack::find(&self.windows()?, id)?)
    }

    /// A window's context, and the controls and text that it and its open menus show.
    pub fn read(&self, window: &Window) -> Result<Reading> {
        let mut reading = look!(self, |sight| elements::read(sight, window))?;
        self.keep_address(window, &mut reading.context);
        Ok(reading)
    }

    /// The controls alone. Cheaper than [`Self::read`].
    pub fn controls(&self, window: &Window) -> Result<Vec<Element>> {
        look!(self, |sight| elements::controls(sight, window))
    }

    /// What the gate needs to know about a window. Cheaper than [`Self::read`].
    pub fn context(&self, window: &Window) -> Result<Context> {
        Ok(self.survey(window)?.context)
    }

    /// The context, with what helps to complete it from pixels.
    pub fn survey(&self, window: &Window) -> Result<Survey> {
        let mut survey = look!(self, |sight| elements::survey(sight, window))?;
        self.keep_address(window, &mut survey.context);
        Ok(survey)
    }

    /// Chrome drops a page from its tree while it shows "Leave site?". It is still the page that it was.
    fn keep_address(&self, window: &Window, context: &mut Context) {
        let mut last = self
            .last_page
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if context.url.is_some() {
            *last = Some((window.id, context.clone()));
        } else if let Some((id, page)) = &*last
            && context.dialog.is_some()
            && (*id, &page.window) == (window.id, &context.window)
        {
            context.url.clone_from(&page.url);
        }
    }

    /// The label of the item in a window's menu bar that has these keys as its shortcut.
    pub fn menu_item(&self, window: &Window, keys: Keys) -> Result<Option<String>> {
        elements::menu_item(self.live()?, window, keys)
    }

    /// All of the page in a window, if it shows one.
    pub fn whole_page(&self, window: &Window) -> Result<Option<WholePage>> {
        look!(self, |sight| elements::whole_page(sight, window))
    }

    /// The text of the field that has the focus, and the place in it, if the app tells them.
    pub fn caret(&self, window: &Window) -> Result<Option<Caret>> {
        elements::caret(self.live()?, window)
    }

    /// The notifications that are on screen.
    pub fn notices(&self) -> Result<Vec<Window>> {
        self.live()?.notices()
    }

    /// Draws numbers and lines over the screen, in place of any drawn before. Captures may show them.
    pub fn mark(&self, numbers: &[(usize, Point)], lines: &[Area]) -> Result<()> {
        let scale = if numbers.is_empty() {
            None
        } else {
            self.capture(None)?.scale
        };
        self.live()?
            .set_patches(&marks::patches(numbers, lines, scale.unwrap_or(1.0))?)
    }

    /// The address of the page in a window, if it shows one and says so.
    pub fn url(&self, window: &Window) -> Result<Option<String>> {
        Ok(self.context(window)?.url)
    }

    /// The window that a click at `point` would reach, and the element, if the app names one.
    pub fn element_at(&self, point: Point) -> Result<Option<(Window, Option<Element>)>> {
        let Some(window) = stack::at(self.live()?, point)? else {
            return Ok(None);
        };
        let element = elements::at(self.live()?, &window, point)?;
        Ok(Some((window, element)))
    }

    /// The full name of the running or installed app that goes by `name`. Starts nothing.
    pub fn find_app(&self, name: &str) -> Option<String> {
        launch::find_app(self.live().ok()?, name)
    }

    /// The text on the clipboard.
    pub fn clipboard(&self) -> Option<String> {
        self.live().ok()?.clipboard()
    }

    /// A number that changes with any type of what the clipboard holds.
    pub fn clipboard_digest(&self) -> Result<u64> {
        Ok(BuildHasherDefault::<DefaultHasher>::new().hash_one(self.live()?.clipping()?))
    }

    /// Captures the monitor that shows most of `near`, or else the primary one.
    pub fn capture(&self, near: Option<&Window>) -> Result<Capture> {
        let monitors = look!(self, |sight| sight.monitors())?;
        let area = capture::monitor_for(&monitors, near.map(|window| window.area))
            .ok_or(Error::NoDisplay)?;
        let (image, scale) = match self.live() {
            Ok(native) => native.capture(area)?,
            Err(_) => (image::RgbaImage::new(1, 1), None),
        };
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
        order.perform(self.live()?)
    }

    /// Shows a border around each monitor until the result is dropped. The border takes no clicks
    /// and no focus, and no capture shows it.
    pub fn border(&self) -> Result<Border> {
        let mut borders = self.borders.lock().unwrap_or_else(PoisonError::into_inner);
        if *borders == 0 {
            let native = self.live()?;
            native.set_border(&native.monitors()?)?;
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
        let mut borders = self
            .0
            .borders
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *borders -= 1;
        if *borders == 0
            && let Err(error) = self.0.live().and_then(|native| native.set_border(&[]))
        {
            tracing::warn!(%error, "the border stays on screen");
        }
    }
}
