//! Windows, from the window server, and which of them has the keyboard, from AX.

use objc2::rc::autoreleasepool;
use objc2_app_kit::{NSRunningApplication, NSWindow, NSWorkspace};
use objc2_core_foundation::{CFDictionary, CGPoint, CGRect};
use objc2_core_graphics::{
    CGDisplayBounds, CGMainDisplayID, CGRectMakeWithDictionaryRepresentation, CGWindowID,
    CGWindowListCopyWindowInfo, CGWindowListOption, kCGNullWindowID,
};

use super::ax::{self, Element, Value};
use super::geometry::area_of;
use super::main_thread::on_main;
use super::{capture, session};
use crate::{Area, Error, Point, Result, Window, WindowId};

const DOCK_LAYER: i64 = 20;
pub(super) const MENU_BAR_TITLE: &str = "Menubar";
const MENU_BAR_LAYER: i64 = 24;
const STATUS_LAYER: i64 = 25;
const MENU_LAYER: i64 = 101;
const SCREEN_SAVER_LAYER: i64 = 1000;
/// More than the menu bar's height in points, even beside a notch at the finest scale.
const TALLEST_BAR: f64 = 80.0;
/// Invisible marks of writing direction. WhatsApp's name starts with one.
const DIRECTION_MARKS: [char; 2] = ['\u{200e}', '\u{200f}'];
/// How alike two frames are when they are one window's.
pub(super) const SAME_FRAME: f64 = 0.9;

/// A window as the window server lists it.
struct Listed {
    number: CGWindowID,
    pid: u32,
    owner: String,
    /// Empty without the Screen Recording permission.
    title: String,
    layer: i64,
    area: Area,
    /// It floats over a whole display and is mostly clear, as the border and Notification Centre are.
    cover: bool,
    /// It is a cover, or invisible, or the pointer. Such a window is neither listed nor captured.
    overlay: bool,
    /// It is the menu bar or an item in it. Their layers alone don't tell: apps put popovers and
    /// drop-down terminals there too, and those must be blanked like any other window.
    in_bar: bool,
}

impl Listed {
    fn all() -> Result<Vec<Self>> {
        if session::is_locked() {
            return Ok(Vec::new());
        }
        let list =
            CGWindowListCopyWindowInfo(CGWindowListOption::OptionOnScreenOnly, kCGNullWindowID);
        let list = list.ok_or(Error::NoDisplay)?;
        let displays: Vec<Area> = capture::displays()?.iter().map(|(_, area)| *area).collect();
        let entries = ax::items(&list);
        Ok(entries
            .iter()
            .filter_map(|entry| Self::read(entry, &displays))
            .collect())
    }

    fn read(entry: &Value, displays: &[Area]) -> Option<Self> {
        let entry = entry.as_type::<CFDictionary>()?;
        let get = |key| ax::entry(entry, key);
        let (bounds, mut frame) = (get("kCGWindowBounds"), CGRect::ZERO);
        // SAFETY: the dictionary is a rectangle's, and the pointer is to a live one.
        if !unsafe { CGRectMakeWithDictionaryRepresentation(Some(bounds.as_type()?), &mut frame) } {
            return None;
        }
        let (area, layer) = (area_of(frame), get("kCGWindowLayer").number()? as i64);
        let fills_display = displays
            .iter()
            .any(|display| display.likeness(area) > SAME_FRAME);
        let at_top = displays
            .iter()
            .any(|display| (area.y - display.y).abs() < TALLEST_BAR);
        let pid = get("kCGWindowOwnerPID").number()? as u32;
        // The border keeps its size when a display's changes.
        let cover = (layer > DOCK_LAYER && fills_display) || pid == std::process::id();
        Some(Self {
            number: get("kCGWindowNumber").number()? as CGWindowID,
            pid,
            owner: get("kCGWindowOwnerName").text(),
            title: get("kCGWindowName").text(),
            cover,
            overlay: cover
                || layer > SCREEN_SAVER_LAYER
                || get("kCGWindowAlpha").number() == Some(0.0),
            in_bar: matches!(layer, MENU_BAR_LAYER | STATUS_LAYER)
                && at_top
                && area.height < TALLEST_BAR,
            layer,
            area,
        })
    }

    /// In an app that is not in front, a sheet is known by being untitled and on a titled window.
    fn sits_on(&self, behind: &Self) -> bool {
        self.pid == behind.pid
            && self.title.is_empty()
            && !behind.title.is_empty()
            && behind.area.contains(self.area.center())
    }

    fn is_chrome(&self) -> bool {
        self.layer < 0 || self.layer == DOCK_LAYER || self.in_bar
    }
}

pub(super) fn list() -> Result<Vec<Window>> {
    let mut listed = Listed::all()?;
    listed.retain(|window| !window.overlay && window.area.width > 1.0 && window.area.height > 1.0);
    let front = front_app();
    let active = front.and_then(|pid| active_among(&listed, pid));
    let windows = listed.iter().enumerate().map(|(index, window)| {
        // The window server draws the menu bar, but the menus in it are the front app's.
        let menu_bar = window.in_bar && window.layer == MENU_BAR_LAYER;
        let pid = front.filter(|_| menu_bar).unwrap_or(window.pid);
        let (name, bundle_id) = identity(pid);
        // Sheets, popovers and suggestion lists are windows of their own, over the active one.
        let attached = match Some(pid) == front {
            true => active.is_some_and(|active| index < active),
            false => listed
                .get(index + 1)
                .is_some_and(|behind| window.sits_on(behind)),
        };
        let chrome = window.is_chrome();
        Window {
            id: WindowId(window.number.into()),
            app: name.unwrap_or_else(|| window.owner.clone()),
            bundle_id,
            title: if menu_bar {
                MENU_BAR_TITLE.into()
            } else {
                window.title.clone()
            },
            pid: Some(pid),
            area: window.area,
            popup: !chrome && (attached || window.layer >= MENU_LAYER),
            chrome,
            own: false,
        }
    });
    Ok(windows.collect())
}

pub(super) fn overlays() -> Result<Vec<CGWindowID>> {
    let overlays = Listed::all()?.into_iter().filter(|window| window.overlay);
    Ok(overlays.map(|window| window.number).collect())
}

pub(super) fn covers() -> Result<Vec<CGWindowID>> {
    let covers = Listed::all()?.into_iter().filter(|window| window.cover);
    Ok(covers.map(|window| window.number).collect())
}

pub(super) fn active() -> Result<Option<WindowId>> {
    let mut listed = Listed::all()?;
    listed.retain(|window| !window.overlay);
    let index = front_app().and_then(|pid| active_among(&listed, pid));
    Ok(index.map(|index| WindowId(listed[index].number.into())))
}

/// AX knows the focused window, but has no public way to give its number. Its frame tells.
fn active_among(listed: &[Listed], pid: u32) -> Option<usize> {
    let focused = Element::app(pid).get("AXFocusedWindow").ok();
    let is_window = |element: &Element| element.get("AXRole").is_ok_and(|r| r.text() == "AXWindow");
    // With a sheet up, some apps answer with the sheet.
    let window = focused.and_then(|focused| focused.element()?.lineage().find(is_window));
    let frame = window.and_then(|window| window.area().ok()?);
    let position =
        |fits: &dyn Fn(&Listed) -> bool| listed.iter().position(|w| w.pid == pid && fits(w));
    frame
        .and_then(|frame| position(&|window| window.area.likeness(frame) > SAME_FRAME))
        .or_else(|| position(&|window| window.layer == 0))
        // Finder with no window open still has the desktop.
        .or_else(|| position(&|window| window.layer < 0))
}

/// AX sees panels that take keys without activating their app, such as Spotlight. It fails for
/// some Electron apps, and then AppKit answers, on the thread whose run loop keeps it current.
fn front_app() -> Option<u32> {
    let focused = Element::system().get("AXFocusedApplication").ok();
    focused.and_then(|app| app.element()?.pid()).or_else(|| {
        on_main(|_| {
            let app = NSWorkspace::sharedWorkspace().frontmostApplication()?;
            app.processIdentifier().try_into().ok()
        })
    })
}

/// An app's name and bundle id.
fn identity(pid: u32) -> (Option<String>, Option<String>) {
    autoreleasepool(|_| {
        let app = NSRunningApplication::runningApplicationWithProcessIdentifier(pid as libc::pid_t);
        let Some(app) = app else { return (None, None) };
        let name = app.localizedName().map(|name| name.to_string());
        let name = name.map(|name| name.replace(DIRECTION_MARKS, ""));
        (name, app.bundleIdentifier().map(|id| id.to_string()))
    })
}

/// The window server's own hit test, which knows where a window is clear or ignores the mouse.
pub(super) fn under(point: Point) -> Option<WindowId> {
    let point = CGPoint::new(point.x, flipped(point.y));
    let number =
        on_main(|main| NSWindow::windowNumberAtPoint_belowWindowWithWindowNumber(point, 0, main));
    u64::try_from(number).ok().filter(|n| *n != 0).map(WindowId)
}

/// Through AX, because since macOS 14 AppKit ignores a background process that activates another.
pub(super) fn activate(window: &Window) -> Result<()> {
    let app = Element::app(window.pid.ok_or(Error::WindowGone)?);
    if let Some(element) = element_for(&app, window)? {
        element.switch_on("AXMain");
        element.raise();
    }
    app.switch_on("AXFrontmost");
    Ok(())
}

/// The app's window with this frame. Among several, the title decides, and then the order.
pub(super) fn element_for(app: &Element, window: &Window) -> Result<Option<Element>> {
    let mut same_frame = Vec::new();
    for element in app.get("AXWindows")?.elements() {
        if element
            .area()?
            .is_some_and(|area| area.likeness(window.area) > SAME_FRAME)
        {
            let titled = element.get("AXTitle")?.text().starts_with(&window.title);
            same_frame.push((titled, element));
        }
    }
    let best = same_frame.into_iter().min_by_key(|(titled, _)| !titled);
    Ok(best.map(|(_, element)| element))
}

/// AppKit's y runs up from the bottom of the primary display, and everyone else's down from its top.
pub(super) fn flipped(y: f64) -> f64 {
    CGDisplayBounds(CGMainDisplayID()).size.height - y
}
