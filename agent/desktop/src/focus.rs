//! Bringing a window forward.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::platform::{Platform, wait_until};
use crate::{Error, Result, Window, elements, stack};

const RAISE_LIMIT: Duration = Duration::from_secs(5);
const FOCUS_LIMIT: Duration = Duration::from_secs(1);
/// While the focus passes from one window to another, neither has it.
const HANDOVER: Duration = Duration::from_millis(300);

/// The window that a request is about, in front. The focus is taken only from Hushgate's own
/// window or from none, so that a look never buries a dialog that has just opened.
pub(crate) fn attend(platform: &impl Platform) -> Result<Option<Window>> {
    let since = Instant::now();
    loop {
        let (active, windows) = (platform.active()?, stack::list(platform)?);
        let front = windows.iter().find(|window| Some(window.id) == active);
        if let Some(front) = front.filter(|it| !it.own) {
            return Ok(Some(front.clone()));
        }
        let Some(subject) = stack::main_one(windows.iter().filter(|it| !it.own)) else {
            return Ok(None);
        };
        if front.is_some() || since.elapsed() > HANDOVER {
            raise(platform, subject)?;
            return Ok(Some(
                stack::find(&stack::list(platform)?, subject.id)?.clone(),
            ));
        }
        sleep(HANDOVER / 20);
    }
}

/// Brings a window to the front, and waits until it is there.
pub(crate) fn raise(platform: &impl Platform, window: &Window) -> Result<()> {
    let in_front = || Ok(platform.active()? == Some(window.id));
    if !window.is_an_apps() || in_front()? {
        return Ok(());
    }
    platform.activate(window)?;
    if !wait_until(RAISE_LIMIT, in_front)? {
        return Err(Error::FocusMoved);
    }
    // The app learns of it a moment later, and until then reports that nothing has the focus.
    if platform.root(window)?.is_some() {
        wait_until(FOCUS_LIMIT, || {
            Ok(elements::context(platform, window)?.focused.is_some())
        })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::WindowId;
    use crate::fake::{Fake, window};

    fn attended(active: u64) -> (String, WindowId) {
        let mut fake = Fake::default();
        fake.windows = vec![window(1, "Draft"), window(2, "Find")];
        fake.active.set(WindowId(active));
        (attend(&fake).unwrap().unwrap().title, fake.active.get())
    }

    #[test]
    fn a_look_leaves_the_focus_with_an_app_that_has_it() {
        assert_eq!(attended(2), ("Find".into(), WindowId(2)));
    }

    #[test]
    fn a_focus_that_nothing_takes_goes_to_the_top_window() {
        assert_eq!(attended(9), ("Draft".into(), WindowId(1)));
    }
}
