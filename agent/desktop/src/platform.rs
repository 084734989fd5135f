//! All that an operating system has to provide. Nothing behind these traits decides anything.

use std::ops::Range;
use std::time::{Duration, Instant};

use hushgate_policy::{Arrangement, Button, Direction, Keys, Role};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use crate::{Area, Point, Result, Window, WindowId};

/// The width of the border that shows while the agent works, in points.
pub(crate) const BORDER_WIDTH: f64 = 4.0;
/// Its colour: amber.
pub(crate) const BORDER_RGB: [u8; 3] = [0xff, 0x9f, 0x0a];

/// What can be read of a desktop. A recording has this much too.
pub(crate) trait Sight {
    /// A reference to an element of an app's accessibility tree.
    type Handle: Clone + PartialEq;

    /// The windows on screen from front to back, without any border. `own` is left unset.
    fn windows(&self) -> Result<Vec<Window>>;
    /// The window that keys go to.
    fn active(&self) -> Result<Option<WindowId>>;
    fn processes(&self) -> Result<Vec<Process>>;
    /// The monitors, the primary one first.
    fn monitors(&self) -> Result<Vec<Area>>;

    /// The element for a window, or `None` if its app has no tree.
    fn root(&self, window: &Window) -> Result<Option<Self::Handle>>;
    /// Reads elements, all at once. `None` stands for one that has gone, or that `reach` lets the
    /// platform leave out.
    fn describe(
        &self,
        handles: &[Self::Handle],
        reach: Reach,
    ) -> Result<Vec<Option<Node<Self::Handle>>>>;
    /// The fields, dialogs, documents, lists and focused elements under `root` in document order, those
    /// scrolled out of view included, if the app can list them without a walk.
    fn landmarks(&self, root: &Self::Handle) -> Result<Option<Vec<Self::Handle>>>;
    /// The first of a list's selected rows, or their cells.
    fn selected(&self, list: &Self::Handle) -> Result<Vec<Self::Handle>>;
    /// Each element's text as it is laid out, or nothing where the app does not say.
    fn lines(&self, handles: &[Self::Handle]) -> Vec<Vec<(String, Area)>>;
}

/// The rest of a live desktop: what only input needs to know, pixels, and input itself.
pub(crate) trait Platform: Sight {
    /// All that the clipboard holds, in each of its types.
    type Clipping: std::hash::Hash;

    /// The window that a click at a point would reach, past any that let clicks through.
    fn under(&self, point: Point) -> Result<Option<WindowId>>;
    /// Asks for a window to come to the front, without waiting.
    fn activate(&self, window: &Window) -> Result<()>;

    /// A monitor's pixels without any border, and the scale at which apps draw there.
    fn capture(&self, monitor: Area) -> Result<(RgbaImage, Option<f32>)>;
    /// Shows a border around each of `monitors`, in place of any shown before.
    fn set_border(&self, monitors: &[Area]) -> Result<()>;

    /// The items of the menu bar that go with `root` and have a shortcut.
    fn shortcuts(&self, root: &Self::Handle) -> Result<Vec<Shortcut>>;
    /// The element that the app finds at a point, followed by its ancestors. Nothing where the app
    /// can't be trusted to say.
    fn hit(&self, root: &Self::Handle, point: Point) -> Result<Vec<Self::Handle>>;
    /// Whether the element itself handles clicks, whatever its role.
    fn clickable(&self, handle: &Self::Handle) -> bool;

    /// A field's text and its selection, in characters. In a rich editor, those of the caret's paragraph.
    fn caret(&self, field: &Self::Handle) -> Result<Option<(String, Range<usize>)>>;
    /// Takes the same characters that [`Self::caret`] gives.
    fn select(&self, field: &Self::Handle, range: Range<usize>) -> Result<()>;
    /// `frame` gives the window's place within the usable part of its monitor, for those arrangements that have one.
    fn arrange(
        &self,
        window: &Window,
        how: Arrangement,
        frame: &dyn Fn(Area) -> Option<Area>,
    ) -> Result<()>;
    /// The notifications that are on screen.
    fn notices(&self) -> Result<Vec<Window>>;
    /// Shows small pictures over everything, in place of any shown before. They take no clicks.
    fn set_patches(&self, patches: &[Patch]) -> Result<()>;

    /// Whether the user holds a modifier that would change what [`Self::send`] means.
    fn modifier_held(&self) -> Result<bool>;
    /// Where a key would take on a modifier that has gone down since, it fails with `KeysHeld`.
    fn send(&self, input: Input) -> Result<()>;
    fn clipboard(&self) -> Option<String>;
    fn clipping(&self) -> Result<Self::Clipping>;
    /// Puts text on the clipboard, marked so that clipboard histories skip it.
    fn set_clipboard(&self, text: &str) -> Result<()>;
    fn return_clipboard(&self, clipping: Self::Clipping) -> Result<()>;

    /// The full name of the installed app that goes by `name`.
    fn installed_app(&self, name: &str) -> Option<String>;
    /// Starts the installed app of this name.
    fn open_app(&self, name: &str) -> Result<()>;
    fn open_url(&self, url: &str) -> Result<()>;
}

/// Which elements a reader wants. Most of a long page is out of view, and a sheet has no end.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    /// Every row of a page's tables too.
    Whole,
    /// Also what is scrolled out of view, but not the rows of an app's own tables.
    All,
    InView,
    /// What is in view, and of a long table only the row at this point.
    At(Point),
}

impl Reach {
    pub(crate) fn is_in_view(self) -> bool {
        matches!(self, Self::InView | Self::At(_))
    }
}

/// How an element sits among the others.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Layout {
    Block,
    /// Part of a line of text.
    Inline,
    Cell,
    /// A spreadsheet, whose cells have names such as B2.
    Sheet,
    /// A menu bar or a toolbar.
    Bar,
    Status,
    /// A menu, which may reach beyond whatever holds it.
    Floating,
    /// A window with no frame of its own, such as a find bar.
    Panel,
    /// A view of files that may draw its items without listing them.
    Drawn,
    /// A dialog for picking a file, whose words are names of files and folders.
    Chooser,
}

/// The row and the column, from 0, of a cell with a name such as B2.
pub(crate) fn cell_place(name: &str) -> Option<(u32, u32)> {
    let name = name.trim().rsplit(' ').next()?;
    let (letters, digits) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let column = letters.chars().try_fold(0_u32, |column, letter| {
        let place = letter.to_digit(36)?.checked_sub(9)?;
        column.checked_mul(26)?.checked_add(place)
    });
    Some((
        digits.parse::<u32>().ok()?.checked_sub(1)?,
        column?.checked_sub(1)?,
    ))
}

/// One input event. A key goes down and up within one event, so none is ever left held.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(test, derive(Debug))]
pub(crate) enum Input {
    Pointer(Gesture),
    Chord(Keys),
    Char(char),
}

/// One event of the pointer.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(test, derive(Debug))]
pub(crate) enum Gesture {
    Move(Point),
    Press {
        button: Button,
        at: Point,
        /// 2 for the second click of a double click.
        nth: u8,
    },
    Release(Button),
    Wheel(Direction),
}

/// A menu item, and the keys that choose it. `cmd` is Control on Linux.
#[derive(Clone)]
pub(crate) struct Shortcut {
    pub keys: Keys,
    pub label: String,
    pub disabled: bool,
}

/// A picture, and where it goes.
pub(crate) struct Patch {
    pub area: Area,
    pub image: RgbaImage,
}

/// A longer text is not edited by voice.
pub(crate) const LONGEST_EDITED: usize = 500_000;

/// A running process.
pub(crate) struct Process {
    pub pid: u32,
    pub parent: u32,
    pub name: String,
    pub has_terminal: bool,
}

/// One element of an accessibility tree.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Node<H> {
    /// [`Role::Other`] for anything that only holds other elements.
    pub role: Role,
    pub name: String,
    /// A field's text, a switch's "on" or "off", or a terminal's text up to the cursor.
    pub value: String,
    pub area: Option<Area>,
    /// A link's target or a document's address.
    pub url: Option<String>,
    pub children: Vec<H>,
    pub layout: Layout,
    /// What a field holds beside its text, such as a mail's recipients.
    pub tokens: Vec<String>,
    /// A table's column headers, also those that have scrolled away.
    pub headers: Vec<(String, Area)>,
    pub disabled: bool,
    /// It is the button that Return presses.
    pub is_default: bool,
    /// The programmer's name for a control that has no other.
    pub identifier: String,
    /// It is a dialog, sheet or alert.
    pub dialog: bool,
    pub modal: bool,
    pub focused: bool,
    pub selected: bool,
    /// It is not drawn at all, or is scrolled out of view.
    pub out_of_view: bool,
    /// Its children are cut off at its edges.
    pub clips: bool,
}

impl<H> Node<H> {
    pub(crate) fn new(role: Role) -> Self {
        Self {
            role,
            name: String::new(),
            value: String::new(),
            area: None,
            url: None,
            children: Vec::new(),
            layout: Layout::Block,
            tokens: Vec::new(),
            headers: Vec::new(),
            disabled: false,
            is_default: false,
            identifier: String::new(),
            dialog: false,
            modal: false,
            focused: false,
            selected: false,
            out_of_view: false,
            clips: false,
        }
    }

    /// The same, with other names for its children.
    pub(crate) fn with_children<T>(self, children: Vec<T>) -> Node<T> {
        Node {
            children,
            role: self.role,
            name: self.name,
            value: self.value,
            area: self.area,
            url: self.url,
            layout: self.layout,
            tokens: self.tokens,
            headers: self.headers,
            disabled: self.disabled,
            is_default: self.is_default,
            identifier: self.identifier,
            dialog: self.dialog,
            modal: self.modal,
            focused: self.focused,
            selected: self.selected,
            out_of_view: self.out_of_view,
            clips: self.clips,
        }
    }
}

/// More selected rows or cells than this are not read.
pub(crate) const MOST_SELECTED: usize = 120;

/// Polls until `done`, and says whether that happened within `limit`.
pub(crate) fn wait_until(limit: Duration, mut done: impl FnMut() -> Result<bool>) -> Result<bool> {
    let deadline = Instant::now() + limit;
    while !done()? {
        if Instant::now() >= deadline {
            return Ok(false);
        }
        std::thread::sleep(Duration::from_millis(15));
    }
    Ok(true)
}
