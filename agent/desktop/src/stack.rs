//! The windows on screen: which a request is about, which input would reach, and what may be shown.

use crate::platform::{Platform, Sight};
use crate::{Area, Error, Level, Point, Result, Window, WindowId, own};

/// A window lower than this is a pill, a bar or a tooltip, whatever its app calls it.
const LOWEST_WINDOW: f64 = 100.0;
/// A bar's frame that is thicker than this takes in more than the bar.
const THICKEST_BAR: f64 = 200.0;

pub(crate) fn list(sight: &impl Sight) -> Result<Vec<Window>> {
    let mut windows = sight.windows()?;
    own::mark(&mut windows, &sight.processes()?);
    Ok(windows)
}

pub(crate) fn find(windows: &[Window], id: WindowId) -> Result<&Window> {
    let found = windows.iter().find(|window| window.id == id);
    found.ok_or(Error::WindowGone)
}

/// The window that a request is about: the active one, unless that is where it was typed.
pub(crate) fn subject(sight: &impl Sight) -> Result<Option<Window>> {
    let (active, windows) = (sight.active()?, list(sight)?);
    let active = windows.iter().find(|window| Some(window.id) == active);
    let others = || main_one(windows.iter().filter(|window| !window.own));
    // With no other window, the gate gets Hushgate's own, and says why not.
    Ok(active
        .filter(|it| !it.own)
        .or_else(others)
        .or(active)
        .cloned())
}

/// The frontmost one that people work in, or else the frontmost that floats.
pub(crate) fn main_one<'a>(windows: impl Iterator<Item = &'a Window>) -> Option<&'a Window> {
    let windows = windows.filter(|window| window.is_an_apps());
    windows
        .min_by_key(|window| window.level == Level::Floating || window.area.height < LOWEST_WINDOW)
}

/// All of a monitor but what shows the subject, its popups and the bars. `windows` run from front to back.
pub fn withheld(monitor: Area, windows: &[Window], subject: Option<&Window>) -> Vec<Area> {
    let (mut shown, mut others) = (Vec::new(), Vec::new());
    for window in windows {
        if subject.is_some_and(|subject| window.belongs_to(subject)) {
            shown.extend(window.area.minus(&others));
        } else if window.level != Level::Bar {
            others.push(window.area);
        } else if window.area.width.min(window.area.height) <= THICKEST_BAR {
            // A bar is clear in places, so it shows only where no other app's window is behind it.
            let behind = windows
                .iter()
                .filter(|it| it.level != Level::Bar && !it.area.holds(monitor));
            shown.extend(
                window
                    .area
                    .minus(&[&others[..], &Vec::from_iter(behind.map(|it| it.area))].concat()),
            );
        }
    }
    monitor.minus(&shown)
}

/// The window that a click at `point` would reach.
pub(crate) fn at(platform: &impl Platform, point: Point) -> Result<Option<Window>> {
    let top = platform.under(point)?;
    Ok(list(platform)?
        .into_iter()
        .find(|window| Some(window.id) == top))
}

/// For a menu or a sheet, the window that it belongs to: its app's active one, or else its frontmost.
pub(crate) fn owner(sight: &impl Sight, window: &Window) -> Result<Option<Window>> {
    if window.is_an_apps() {
        return Ok(None);
    }
    let (active, windows) = (sight.active()?, sight.windows()?);
    let same_app = windows
        .into_iter()
        .filter(|other| other.is_an_apps() && other.same_app(window));
    Ok(same_app.min_by_key(|other| Some(other.id) != active))
}

/// The same app's next window.
pub(crate) fn behind(sight: &impl Sight, window: &Window) -> Result<Option<Window>> {
    let windows = sight.windows()?.into_iter();
    let mut windows = windows.skip_while(|other| other.id != window.id).skip(1);
    Ok(windows.find(|other| other.is_an_apps() && other.same_app(window)))
}
