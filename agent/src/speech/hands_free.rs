//! What the listener gains beyond the terminal: the voice, and keys that work in every app.

use std::sync::{Arc, Mutex};

use hushgate_desktop::{HotKey, HotKeys};
use hushgate_gateway::hub::Channels;

use super::stage::locked;
use super::{Settings, Speech, show};

/// Both last until this is dropped.
pub(crate) struct HandsFree {
    speech: Arc<Mutex<Option<Speech>>>,
    _keys: Option<HotKeys>,
}

impl HandsFree {
    /// Returns at once, and never fails: the keyboard works while the speech model downloads, and
    /// whatever can't be had is reported on the hub.
    pub(crate) fn attach(hub: &Channels, settings: &Settings) -> Self {
        let speech = Arc::<Mutex<Option<Speech>>>::default();
        let mut chords = vec![(HotKey::Stop, settings.stop_key.as_str())];
        chords.extend(
            settings
                .enabled
                .then_some((HotKey::Talk, settings.talk_key.as_str())),
        );
        let (stopped, talked_to) = (hub.clone(), Arc::clone(&speech));
        let keys = HotKeys::register(&chords, move |key, down| {
            if key == HotKey::Stop {
                if down {
                    stopped.stop();
                }
            } else if let Some(speech) = &*locked(&talked_to) {
                speech.push_to_talk(down);
            }
        });
        match &keys {
            Ok(_) | Err(hushgate_desktop::Error::NoDisplay) => {}
            Err(error) => show(
                hub,
                format!("The stop key and the talk key are off: {error}."),
            ),
        }

        if settings.enabled {
            let (hub, settings, slot) = (hub.clone(), settings.clone(), Arc::clone(&speech));
            std::thread::spawn(move || match Speech::start(hub.clone(), &settings) {
                Ok(speech) => *locked(&slot) = Some(speech),
                Err(error) => show(&hub, format!("Voice is off: {error:#}.")),
            });
        }
        Self {
            speech,
            _keys: keys.ok(),
        }
    }
}

impl Drop for HandsFree {
    fn drop(&mut self) {
        locked(&self.speech).take();
    }
}
