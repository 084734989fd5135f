//! The window server's list, and which of its entries are windows to work on.

use serde::{Deserialize, Serialize};

use crate::{Area, Level, Window, WindowId};

const DOCK_LAYER: i64 = 20;
const MENU_BAR_LAYER: i64 = 24;
const STATUS_LAYER: i64 = 25;
const MENU_LAYER: i64 = 101;
const SCREEN_SAVER_LAYER: i64 = 1000;
pub(super) const MENU_BAR_TITLE: &str = "Menubar";
/// More than the menu bar's height in points, even beside a notch at the finest scale.
const TALLEST_BAR: f64 = 80.0;
/// Invisible marks of writing direction. WhatsApp's name starts with one.
const DIRECTION_MARKS: [char; 2] = ['\u{200e}', '\u{200f}'];
/// How alike two frames are when they are one window's.
pub(super) const SAME_FRAME: f64 = 0.9;

/// What is on screen at one moment.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Scene {
    /// The main one first.
    pub displays: Vec<Area>,
    /// From front to back.
    pub surfaces: Vec<Surface>,
    pub apps: Vec<App>,
    /// The app that has the keyboard.
    pub front: Option<u32>,
    /// The frame of the window that AX says has the keyboard. It has no public way to give its number.
    pub focused: Option<Area>,
    /// Where the Dock is drawn. Its window's frame is a whole display.
    pub dock: Option<Area>,
    /// This process, whose windows are the border and the menu-bar item.
    pub own_pid: Option<u32>,
    /// Hushgate's terminals and consoles, in a recording, which lists no processes.
    pub own: Vec<WindowId>,
}

/// A window as the window server lists it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Surface {
    pub number: u32,
    pub pid: u32,
    /// Empty without the Screen Recording permission.
    pub title: String,
    pub layer: i64,
    pub alpha: f64,
    pub area: Area,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct App {
    pub pid: u32,
    pub name: String,
    pub bundle_id: Option<String>,
}

impl Surface {
    fn id(&self) -> WindowId {
        WindowId(self.number.into())
    }

    /// In an app that is not in front, a sheet is known by being untitled and on a titled window.
    fn sits_on(&self, behind: &Self) -> bool {
        self.pid == behind.pid
            && self.title.is_empty()
            && !behind.title.is_empty()
            && behind.area.contains(self.area.center())
    }
}

impl Scene {
    /// The window that keys go to. If AX names one that is not listed, there is none: a guess
    /// would have the gate judge one window while the keys reach another.
    pub(crate) fn active(&self) -> Option<WindowId> {
        let mut own = self
            .surfaces
            .iter()
            .filter(|it| Some(it.pid) == self.front && it.alpha > 0.0 && !self.is_in_bar(it));
        let found = match self.focused {
            Some(frame) => own.find(|it| it.area.likeness(frame) > SAME_FRAME),
            // Finder with no window open still has the desktop.
            None => own.find(|it| it.layer < MENU_LAYER || self.fills_a_display(it)),
        };
        found
            .filter(|it| Some(it.pid) != self.own_pid)
            .map(Surface::id)
    }

    /// Those that are neither listed nor captured: the invisible, the pointer, and covers.
    pub(crate) fn overlays(&self) -> impl Iterator<Item = &Surface> {
        let active = self.active();
        self.surfaces.iter().filter(move |it| {
            Some(it.id()) != active
                && (self.is_a_cover(it) || it.layer > SCREEN_SAVER_LAYER || it.alpha == 0.0)
        })
    }

    /// Whether it floats over a whole display and is mostly clear, as the border and Notification Centre are.
    pub(crate) fn is_a_cover(&self, surface: &Surface) -> bool {
        // The border keeps its size when a display's changes.
        (surface.layer > DOCK_LAYER && self.fills_a_display(surface))
            || Some(surface.pid) == self.own_pid
    }

    fn fills_a_display(&self, surface: &Surface) -> bool {
        self.displays
            .iter()
            .any(|display| display.likeness(surface.area) > SAME_FRAME)
    }

    /// Layers alone don't tell the menu bar and its items: apps put popovers and drop-down terminals there too.
    fn is_in_bar(&self, surface: &Surface) -> bool {
        let is_at_top = |display: &Area| (surface.area.y - display.y).abs() < TALLEST_BAR;
        matches!(surface.layer, MENU_BAR_LAYER | STATUS_LAYER)
            && self.displays.iter().any(is_at_top)
            && surface.area.height < TALLEST_BAR
    }

    pub(crate) fn windows(&self) -> Vec<Window> {
        let overlays: Vec<_> = self.overlays().map(Surface::id).collect();
        let listed = self.surfaces.iter().filter(|it| {
            !overlays.contains(&it.id()) && it.area.width > 1.0 && it.area.height > 1.0
        });
        let (listed, active) = (Vec::from_iter(listed), self.active());
        let active = listed.iter().position(|it| Some(it.id()) == active);
        let window = |(index, surface): (usize, &&Surface)| {
            // Sheets, popovers and suggestion lists are windows of their own, over the active one.
            let is_attached = match Some(surface.pid) == self.front {
                true => active.is_some_and(|active| {
                    index < active
                        && (surface.layer == listed[active].layer || surface.title.is_empty())
                }),
                false => listed
                    .get(index + 1)
                    .is_some_and(|behind| surface.sits_on(behind)),
            };
            let level = match surface.layer {
                ..0 => Level::Backdrop,
                layer
                    if Some(index) != active
                        && (layer == DOCK_LAYER || self.is_in_bar(surface)) =>
                {
                    Level::Bar
                }
                layer if Some(index) != active && (is_attached || layer == MENU_LAYER) => {
                    Level::Popup
                }
                0 => Level::Ordinary,
                _ => Level::Floating,
            };
            self.window(surface, level)
        };
        listed.iter().enumerate().map(window).collect()
    }

    /// Notification Centre's windows, which cover a display while a banner shows.
    #[cfg(target_os = "macos")]
    pub(crate) fn notices(&self) -> Vec<Window> {
        let all = self
            .surfaces
            .iter()
            .filter(|it| it.layer > 0)
            .map(|it| self.window(it, Level::Floating));
        all.filter(|it| it.bundle_id.as_deref() == Some("com.apple.notificationcenterui"))
            .collect()
    }

    fn window(&self, surface: &Surface, level: Level) -> Window {
        // The window server draws the menu bar, but the menus in it are the front app's.
        let is_menu_bar = level == Level::Bar && surface.layer == MENU_BAR_LAYER;
        let pid = self.front.filter(|_| is_menu_bar).unwrap_or(surface.pid);
        let app = self.apps.iter().find(|app| app.pid == pid);
        let dock = self
            .dock
            .filter(|_| level == Level::Bar && surface.layer == DOCK_LAYER);
        Window {
            id: surface.id(),
            app: app
                .map(|app| app.name.replace(DIRECTION_MARKS, ""))
                .unwrap_or_default(),
            bundle_id: app.and_then(|app| app.bundle_id.clone()),
            title: if is_menu_bar {
                MENU_BAR_TITLE.into()
            } else {
                surface.title.clone()
            },
            pid: Some(pid),
            area: dock
                .and_then(|dock| dock.intersect(surface.area))
                .unwrap_or(surface.area),
            level,
            own: self.own.contains(&surface.id()),
        }
    }
}
