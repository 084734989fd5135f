//! Keys that work in every app: stop, and push to talk.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use global_hotkey::hotkey::HotKey as Chord;
use global_hotkey::{GlobalHotKeyEvent, HotKeyState};

use crate::{Error, Result, native};

/// What a global key is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HotKey {
    /// Halts speech and the task.
    Stop,
    /// Listens while it is held.
    Talk,
}

type Handler = Arc<dyn Fn(HotKey, bool) + Send + Sync>;

/// The library takes one handler for the life of the process, so it looks the chords up here.
static BOUND: Mutex<Vec<(Chord, HotKey, Handler)>> = Mutex::new(Vec::new());

fn bound() -> MutexGuard<'static, Vec<(Chord, HotKey, Handler)>> {
    BOUND.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Global keys, registered until this is dropped.
#[must_use = "the keys are released when this is dropped"]
pub struct HotKeys {
    chords: Vec<Chord>,
    _grab: native::KeyGrab,
}

impl HotKeys {
    /// Registers chords such as `ctrl+alt+Escape`. The handler gets `true` when one goes down
    /// and `false` when it comes up, on another thread, and should return quickly.
    pub fn register(
        keys: &[(HotKey, &str)],
        handler: impl Fn(HotKey, bool) + Send + Sync + 'static,
    ) -> Result<Self> {
        let parse = |(_, text): &(HotKey, &str)| {
            text.parse::<Chord>()
                .map_err(|cause| Error::system("read a hot key", format!("{text:?}: {cause}")))
        };
        let chords = keys.iter().map(parse).collect::<Result<Vec<_>>>()?;
        GlobalHotKeyEvent::set_event_handler(Some(dispatch));
        let grab = native::KeyGrab::new(&chords)?;
        let handler: Handler = Arc::new(handler);
        for (chord, (key, _)) in chords.iter().zip(keys) {
            bound().push((*chord, *key, handler.clone()));
        }
        Ok(Self {
            chords,
            _grab: grab,
        })
    }
}

impl Drop for HotKeys {
    fn drop(&mut self) {
        bound().retain(|(chord, ..)| !self.chords.contains(chord));
    }
}

fn dispatch(event: GlobalHotKeyEvent) {
    let found = bound().iter().find(|(c, ..)| c.id() == event.id).cloned();
    if let Some((_, key, handler)) = found {
        handler(key, event.state == HotKeyState::Pressed);
    }
}
