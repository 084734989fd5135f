//! The pointer on both systems, through enigo.

use std::sync::{Mutex, PoisonError};

use enigo::{Axis, Coordinate, Enigo, Mouse, Settings};
use hushgate_policy::{Button, Direction};

use crate::error::Doing;
use crate::platform::Gesture;
use crate::{Error, Result};

const MAC: bool = cfg!(target_os = "macos");
/// Lets any listener on a Mac tell the agent's events from a person's. It spells "HUSH".
pub(crate) const MARKER: i64 = 0x4855_5348;
/// About half a window: in lines on a Mac, and in clicks of the wheel on X11.
const SCROLL: i32 = if MAC { 12 } else { 4 };
/// Positions are rounded to whole points, twice.
const SLACK: f64 = 2.0;
const USE: &str = "use the pointer";

pub(crate) struct Pointer(Mutex<Option<Enigo>>);

impl Pointer {
    /// On X11 enigo wants a spare key code, so it connects before the keyboard has borrowed them all.
    pub(crate) fn new() -> Self {
        Self(Mutex::new(connect().ok()))
    }

    pub(crate) fn send(&self, gesture: Gesture) -> Result<()> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // On a Mac it counts clicks by time alone, and would join two on different controls into one.
        slot.take_if(|_| MAC && matches!(gesture, Gesture::Press { nth: 1, .. }));
        let enigo = match &mut *slot {
            Some(enigo) => enigo,
            None => slot.insert(connect()?),
        };
        match gesture {
            Gesture::Move(to) => enigo.move_mouse(to.x as i32, to.y as i32, Coordinate::Abs),
            Gesture::Press { button, at, .. } => {
                // A press goes wherever the pointer is now.
                let (x, y) = enigo.location().doing(USE)?;
                if (f64::from(x) - at.x).abs().max((f64::from(y) - at.y).abs()) > SLACK {
                    return Err(Error::PointerMoved);
                }
                enigo.button(named(button), enigo::Direction::Press)
            }
            Gesture::Release(button) => enigo.button(named(button), enigo::Direction::Release),
            Gesture::Wheel(Direction::Up) => enigo.scroll(-SCROLL, Axis::Vertical),
            Gesture::Wheel(Direction::Down) => enigo.scroll(SCROLL, Axis::Vertical),
            Gesture::Wheel(Direction::Left) => enigo.scroll(-SCROLL, Axis::Horizontal),
            Gesture::Wheel(Direction::Right) => enigo.scroll(SCROLL, Axis::Horizontal),
        }
        .doing(USE)
    }
}

fn connect() -> Result<Enigo> {
    Enigo::new(&Settings {
        linux_delay: 0,
        event_source_user_data: Some(MARKER),
        open_prompt_to_get_permissions: false,
        ..Settings::default()
    })
    .doing(USE)
}

fn named(button: Button) -> enigo::Button {
    match button {
        Button::Left => enigo::Button::Left,
        Button::Middle => enigo::Button::Middle,
        Button::Right => enigo::Button::Right,
    }
}
