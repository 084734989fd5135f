//! Turns a permitted action into input events, checking before each that it may still be sent.

use std::thread::sleep;
use std::time::{Duration, Instant};

use hushgate_gateway::Aim;
use hushgate_policy::{
    Action, Arrangement, Button, Context, Direction, Focused, Key, Keys, Modifiers, Role,
};

use crate::platform::{Gesture, Input, Platform, Sight, wait_until};
use crate::{Area, Error, Point, Result, Window, elements, launch, stack};

/// Keys that were sent can't be called back, so they go no faster than an app takes them.
const KEY_PACE: Duration = Duration::from_millis(5);
/// Lets the app see the pointer arrive before the button goes down.
const HOVER: Duration = Duration::from_millis(20);
const MOVING_ON: Duration = Duration::from_millis(60);
const DRAG_STEPS: u8 = 12;
const HELD_LIMIT: Duration = Duration::from_secs(3);
const PASTE_LIMIT: Duration = Duration::from_secs(3);
const BUSY_LIMIT: Duration = Duration::from_secs(30);

/// What a spent permit allows.
pub(crate) struct Order<'a> {
    pub action: &'a Action,
    pub context: &'a Context,
    pub aim: &'a Aim,
    pub stopped: &'a dyn Fn() -> bool,
}

impl Order<'_> {
    pub(crate) fn perform(&self, platform: &impl Platform) -> Result<()> {
        self.check_stop()?;
        let point = |point: Option<Point>| point.ok_or(Error::Unfit("it has no point"));
        let hand = || Hand::over_window(platform, self);
        match self.action {
            Action::Click { button, count, .. } => {
                hand()?.click(point(self.aim.at)?, *button, *count)
            }
            Action::Drag { .. } => hand()?.drag(point(self.aim.at)?, point(self.aim.to)?),
            Action::Scroll { direction } => hand()?.scroll(*direction),
            Action::Key { keys } => hand()?.key(Input::Chord(*keys)),
            Action::TypeText { text } => hand()?.type_text(text),
            Action::Select { start, end } => {
                elements::select(platform, &hand()?.window, *start..*end)
            }
            Action::Arrange { how } => {
                let window = hand()?.window;
                platform.arrange(&window, *how, &|usable| frame(*how, window.area, usable))
            }
            // Taking hold of a window brings it to the front.
            Action::OpenApp { .. } if self.aim.window.is_some() => hand().map(drop),
            Action::OpenApp { name } => launch::open_app(platform, name, self.stopped),
            Action::OpenUrl { url } => launch::open_url(platform, url, self.stopped),
            Action::Shell { .. } | Action::Tool(_) | Action::ClientTool { .. } => {
                Err(Error::Unfit("it is a command or a tool"))
            }
        }
    }

    fn check_stop(&self) -> Result<()> {
        if (self.stopped)() {
            return Err(Error::Stopped);
        }
        Ok(())
    }
}

/// Sends input to the one window that was judged.
struct Hand<'a, P> {
    platform: &'a P,
    order: &'a Order<'a>,
    window: Window,
}

impl<'a, P: Platform> Hand<'a, P> {
    fn over_window(platform: &'a P, order: &'a Order<'a>) -> Result<Self> {
        let id = order.aim.window.ok_or(Error::Unfit("it has no window"))?;
        let window = stack::find(&stack::list(platform)?, id)?.clone();
        if window.own {
            return Err(Error::OwnWindow);
        }
        crate::focus::raise(platform, &window)?;
        Ok(Self {
            platform,
            order,
            window,
        })
    }

    fn click(&self, at: Point, button: Button, count: u8) -> Result<()> {
        if !(1..=3).contains(&count) {
            return Err(Error::Unfit("a click is single, double or triple"));
        }
        self.point_at(at)?;
        for nth in 1..=count {
            self.order.check_stop()?;
            self.gesture(Gesture::Press { button, at, nth })?;
            // Chromium takes two presses in one millisecond for the same one.
            sleep(KEY_PACE);
            self.gesture(Gesture::Release(button))?;
        }
        Ok(())
    }

    /// Once begun, a drag is finished: letting go halfway would drop on something unjudged.
    fn drag(&self, from: Point, to: Point) -> Result<()> {
        if stack::at(self.platform, to)?.is_some_and(|window| window.own) {
            return Err(Error::OwnWindow);
        }
        self.point_at(from)?;
        self.gesture(Gesture::Press {
            button: Button::Left,
            at: from,
            nth: 1,
        })?;
        let way = (1..=DRAG_STEPS).map(|step| {
            let share = f64::from(step) / f64::from(DRAG_STEPS);
            let (x, y) = (
                from.x + (to.x - from.x) * share,
                from.y + (to.y - from.y) * share,
            );
            (HOVER, Point { x, y })
        });
        // A target accepts a drop only in answer to a move within it, and may be slow to answer.
        let over = [1.0, 0.0, 1.0, 0.0].map(|by| (HOVER * 3, Point { x: to.x + by, ..to }));
        let moved = way.chain(over).try_for_each(|(pause, point)| {
            sleep(pause);
            self.gesture(Gesture::Move(point))
        });
        sleep(HOVER * 4);
        self.gesture(Gesture::Release(Button::Left)).and(moved)
    }

    fn scroll(&self, direction: Direction) -> Result<()> {
        self.point_at(self.order.aim.at.unwrap_or(self.window.area.center()))?;
        self.gesture(Gesture::Wheel(direction))
    }

    fn type_text(&self, text: &str) -> Result<()> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if text.contains(|c: char| c.is_control() && c != '\n' && c != '\t') {
            return Err(Error::Unfit("the text holds a control character"));
        }
        if self.order.context.takes_as_paste(&text) {
            return self.paste(&text);
        }
        text.chars().try_for_each(|character| {
            sleep(KEY_PACE);
            let key = match character {
                '\n' => Key::Return,
                '\t' => Key::Tab,
                other => return self.key(Input::Char(other)),
            };
            self.key(Input::Chord(Keys::plain(key)))?;
            // A spreadsheet drops a second Tab that comes while it is moving on from the first.
            // An app answers for its tree only once it has caught up.
            sleep(MOVING_ON);
            let _ = self.platform.root(&self.window);
            Ok(())
        })
    }

    fn paste(&self, text: &str) -> Result<()> {
        let before = written(self.platform, &self.window)?;
        let clipping = self.platform.clipping()?;
        self.platform.set_clipboard(text)?;
        let sent = self.key(Input::Chord(Keys {
            modifiers: Modifiers {
                cmd: true,
                ..Modifiers::default()
            },
            key: Key::Char('v'),
        }));
        // An app that is slow to paste would get the user's own text if that were put back too
        // soon. One that answers for its tree has caught up with its keys.
        let since = Instant::now();
        let is_over = |now| now != before || since.elapsed() > PASTE_LIMIT;
        let _ = wait_until(BUSY_LIMIT, || {
            Ok(sent.is_err() || written(self.platform, &self.window).is_ok_and(is_over))
        });
        sent.and(self.platform.return_clipboard(clipping))
    }

    fn key(&self, input: Input) -> Result<()> {
        loop {
            self.wait_for_free_keys()?;
            self.check_in_front()?;
            match self.platform.send(input) {
                Err(Error::KeysHeld) => {}
                sent => return sent,
            }
        }
    }

    fn check_in_front(&self) -> Result<()> {
        let active = self.platform.active()?;
        let in_front = if self.window.is_popup() {
            // A menu takes the keys while its app's window stays the active one.
            let windows = self.platform.windows()?;
            let menu = stack::find(&windows, self.window.id)?;
            let mut same_app = windows.iter().filter(|window| window.same_app(menu));
            same_app.any(|window| Some(window.id) == active)
        } else {
            active == Some(self.window.id)
        };
        in_front.then_some(()).ok_or(Error::FocusMoved)
    }

    /// Moves the pointer, and checks that what lies under it is still the judged window, one of
    /// its menus, or the desktop's own menu bar or Dock.
    fn point_at(&self, point: Point) -> Result<()> {
        self.gesture(Gesture::Move(point))?;
        sleep(HOVER);
        self.wait_for_free_keys()?;
        if self.platform.under(point)? == Some(self.window.id) {
            return Ok(());
        }
        match stack::at(self.platform, point)? {
            Some(top) if top.own => Err(Error::OwnWindow),
            Some(top) if top.is_chrome() || (top.is_popup() && top.same_app(&self.window)) => {
                Ok(())
            }
            _ => Err(Error::FocusMoved),
        }
    }

    fn gesture(&self, gesture: Gesture) -> Result<()> {
        self.platform.send(Input::Pointer(gesture))
    }

    /// Reaching for the stop key holds modifiers, which would turn typed letters into shortcuts.
    fn wait_for_free_keys(&self) -> Result<()> {
        let free = wait_until(HELD_LIMIT, || {
            self.order.check_stop()?;
            Ok(!self.platform.modifier_held()?)
        })?;
        free.then_some(()).ok_or(Error::KeysHeld)
    }
}

/// Where a window goes within the usable part of its monitor.
fn frame(how: Arrangement, window: Area, usable: Area) -> Option<Area> {
    let (width, height) = (usable.width / 2.0, usable.height / 2.0);
    Some(match how {
        Arrangement::Left => Area { width, ..usable },
        Arrangement::Right => Area {
            x: usable.x + width,
            width,
            ..usable
        },
        Arrangement::Top => Area { height, ..usable },
        Arrangement::Bottom => Area {
            y: usable.y + height,
            height,
            ..usable
        },
        Arrangement::Centre => Area {
            x: usable.x + width - window.width / 2.0,
            y: usable.y + height - window.height / 2.0,
            ..window
        }
        .intersect(usable)?,
        Arrangement::Fill => usable,
        Arrangement::FullScreen
        | Arrangement::LeaveFullScreen
        | Arrangement::Minimise
        | Arrangement::Close => return None,
    })
}

/// What a paste changes. Mail's body is a page, whose text is in the elements under it.
fn written(sight: &impl Sight, window: &Window) -> Result<(Option<Focused>, Option<String>)> {
    let focused = elements::context(sight, window)?.focused;
    let page = match focused.as_ref().map(|it| it.role) {
        Some(Role::Document) => elements::whole_page(sight, window)?,
        _ => None,
    };
    Ok((focused, page.map(|page| page.text)))
}

#[cfg(test)]
mod tests;
