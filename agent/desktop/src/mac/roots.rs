//! The element that stands for a window.

use std::collections::VecDeque;
use std::time::Duration;

use hushgate_policy::Context;

use super::Server;
use super::ax::{Ax, Value};
use super::node::Handle;
use super::scene::{MENU_BAR_TITLE, SAME_FRAME};
use crate::platform::wait_until;
use crate::{Result, Window};

/// A cold Chrome takes over five seconds to build a page's tree.
const BUILDING: Duration = Duration::from_secs(8);
/// A page lies among the first elements of its window.
const MOST_SEARCHED: usize = 400;

pub(super) fn of<S: Server>(server: &S, window: &Window) -> Result<Option<Handle<S::Element>>> {
    let Some(pid) = window.pid else {
        return Ok(None);
    };
    let Some(app) = server.app(pid)? else {
        return Ok(None);
    };
    if window.is_an_apps() && server.is_new(pid) {
        wake(&app, window)?;
    }
    let mut root = match window.is_chrome() && window.title == MENU_BAR_TITLE {
        true => app.get("AXMenuBar")?.element(),
        false => listed(&app, window)?,
    };
    if root.is_none() {
        // Menus, sheets and popovers are in no list, but can be found from the inside.
        let fits = |element: &S::Element| {
            let area = element.area().ok().flatten();
            area.is_some_and(|area| area.likeness(window.area) > SAME_FRAME / 2.0)
                && matches!(
                    &*element.role(),
                    "AXMenu" | "AXSheet" | "AXPopover" | "AXWindow"
                )
        };
        root = app
            .at(window.area.center())?
            .and_then(|inside| inside.lineage().find(fits));
    }
    // The Dock, the desktop and status items hang from the app itself.
    let root = root.or_else(|| window.is_chrome().then(|| app.clone()));
    root.map(|root| Handle::new(app, root)).transpose()
}

/// Electron builds its tree two seconds after the last time that it is told to, so it is told once.
/// `AXEnhancedUserInterface` would also upset window moves.
fn wake(app: &impl Ax, window: &Window) -> Result<()> {
    let is_electron = app.set("AXManualAccessibility", &Value::Flag(true));
    let context = Context {
        app: Some(window.app.clone()),
        bundle_id: window.bundle_id.clone(),
        ..Context::default()
    };
    let is_safari = window
        .bundle_id
        .as_ref()
        .is_some_and(|id| id.starts_with("com.apple."));
    if is_electron || (context.is_in_browser() && !is_safari) {
        wait_until(BUILDING, || {
            listed(app, window)?.map_or(Ok(true), has_a_page)
        })?;
    }
    Ok(())
}

fn has_a_page(root: impl Ax) -> Result<bool> {
    let mut waiting = VecDeque::from([root]);
    for _ in 0..MOST_SEARCHED {
        let Some(element) = waiting.pop_front() else {
            break;
        };
        match element.get_all(["AXRole", "AXChildren"])? {
            Some([role, _]) if role.text() == "AXWebArea" => return Ok(true),
            Some([_, children]) => waiting.extend(children.elements()),
            None => {}
        }
    }
    Ok(false)
}

/// The app's window with this frame. Among several, the title decides, and then the order.
fn listed<E: Ax>(app: &E, window: &Window) -> Result<Option<E>> {
    let mut same_frame = Vec::new();
    // A panel that has the keyboard may be in no list.
    for element in app
        .get("AXWindows")?
        .elements()
        .into_iter()
        .chain(app.get("AXFocusedWindow")?.element())
    {
        if element
            .area()?
            .is_some_and(|area| area.likeness(window.area) > SAME_FRAME)
        {
            same_frame.push((
                element.get("AXTitle")?.text().starts_with(&window.title),
                element,
            ));
        }
    }
    Ok(same_frame
        .into_iter()
        .min_by_key(|(is_titled, _)| !is_titled)
        .map(|(_, element)| element))
}
