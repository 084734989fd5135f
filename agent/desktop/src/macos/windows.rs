//! The window server's list, and which app has the keyboard.

use objc2::rc::autoreleasepool;
use objc2_app_kit::{NSRunningApplication, NSScreen, NSWindow, NSWorkspace};
use objc2_core_foundation::{CFDictionary, CGPoint, CGRect};
use objc2_core_graphics::{
    CGDisplayBounds, CGMainDisplayID, CGRectMakeWithDictionaryRepresentation,
    CGWindowListCopyWindowInfo, CGWindowListOption, kCGNullWindowID,
};

use super::ax::{self, Element};
use super::geometry::area_of;
use super::main_thread::on_main;
use super::{capture, session};
use crate::mac::ax::Ax;
use crate::mac::scene::{App, Scene, Surface};
use crate::{Area, Error, Point, Result, WindowId};

pub(super) fn scene() -> Result<Scene> {
    let displays = capture::displays()?
        .into_iter()
        .map(|(_, area)| area)
        .collect();
    let mut scene = Scene {
        displays,
        own_pid: Some(std::process::id()),
        ..Scene::default()
    };
    if session::is_locked() {
        return Ok(scene);
    }
    let list = CGWindowListCopyWindowInfo(CGWindowListOption::OptionOnScreenOnly, kCGNullWindowID);
    for entry in ax::items(&*list.ok_or(Error::NoDisplay)?) {
        let Some((surface, owner)) = entry.downcast_ref().and_then(surface) else {
            continue;
        };
        if !scene.apps.iter().any(|app| app.pid == surface.pid) {
            scene.apps.push(app(surface.pid, owner));
        }
        scene.surfaces.push(surface);
    }
    scene.front = front_app();
    // An app may be in front with no window.
    scene
        .apps
        .extend(scene.front.map(|pid| app(pid, String::new())));
    scene.focused = scene.front.and_then(focused_frame);
    let dock = scene
        .apps
        .iter()
        .find(|app| app.bundle_id.as_deref() == Some("com.apple.dock"));
    scene.dock = dock.and_then(|dock| {
        Element::app(dock.pid)
            .get("AXChildren")
            .ok()?
            .elements()
            .first()?
            .area()
            .ok()?
    });
    Ok(scene)
}

/// With its owner's name.
fn surface(entry: &CFDictionary) -> Option<(Surface, String)> {
    let get = |key| ax::entry(entry, key);
    let (bounds, mut frame) = (ax::raw_entry(entry, "kCGWindowBounds")?, CGRect::ZERO);
    // SAFETY: the dictionary is a rectangle's, and the pointer is to a live one.
    unsafe { CGRectMakeWithDictionaryRepresentation(Some(bounds.downcast_ref()?), &mut frame) }
        .then_some(())?;
    let surface = Surface {
        number: get("kCGWindowNumber").number()? as u32,
        pid: get("kCGWindowOwnerPID").number()? as u32,
        title: get("kCGWindowName").text(),
        layer: get("kCGWindowLayer").number()? as i64,
        alpha: get("kCGWindowAlpha").number().unwrap_or(1.0),
        area: area_of(frame),
    };
    Some((surface, get("kCGWindowOwnerName").text()))
}

/// With a sheet up, some apps answer with the sheet.
fn focused_frame(pid: u32) -> Option<Area> {
    let focused = Element::app(pid).get("AXFocusedWindow").ok()?.element()?;
    let window = focused.clone().lineage().find(|it| it.role() == "AXWindow");
    window.unwrap_or(focused).area().ok()?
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

fn app(pid: u32, owner: String) -> App {
    autoreleasepool(|_| {
        let app = NSRunningApplication::runningApplicationWithProcessIdentifier(pid as libc::pid_t);
        App {
            pid,
            name: app
                .as_ref()
                .and_then(|app| app.localizedName())
                .map_or(owner, |name| name.to_string()),
            bundle_id: app
                .and_then(|app| app.bundleIdentifier())
                .map(|id| id.to_string()),
        }
    })
}

/// The window server's own hit test, which knows where a window is clear or ignores the mouse.
pub(super) fn under(point: Point) -> Option<WindowId> {
    let point = CGPoint::new(point.x, flipped(point.y));
    let number =
        on_main(|main| NSWindow::windowNumberAtPoint_belowWindowWithWindowNumber(point, 0, main));
    u64::try_from(number).ok().filter(|n| *n != 0).map(WindowId)
}

/// Each display, less the menu bar and the Dock.
pub(super) fn usable_areas() -> Vec<Area> {
    let from_top = |area: Area| Area {
        y: flipped(area.bottom()),
        ..area
    };
    on_main(|main| {
        NSScreen::screens(main)
            .iter()
            .map(|screen| from_top(area_of(screen.visibleFrame())))
            .collect()
    })
}

/// AppKit's y runs up from the bottom of the primary display, and everyone else's down from its top.
pub(super) fn flipped(y: f64) -> f64 {
    CGDisplayBounds(CGMainDisplayID()).size.height - y
}
