//! What the listener gains beyond the terminal: the voice, and keys that work in every app.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use hushgate_desktop::{HotKey, HotKeys};
use hushgate_gateway::hub::Channels;

use super::stage::locked;
use super::{Settings, Speech, show};

/// The microphone's switch.
#[derive(Clone, Default)]
pub(crate) struct Mute(Arc<AtomicBool>);

impl Mute {
    pub(super) fn is_on(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Says whether it is on now.
    pub(crate) fn toggle(&self) -> bool {
        !self.0.fetch_not(Ordering::Relaxed)
    }
}

/// Both last until this is dropped.
pub(crate) struct HandsFree {
    speech: Arc<Mutex<Option<Speech>>>,
    mute: Option<Mute>,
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

        let mute = settings.enabled.then(Mute::default);
        if let Some(mute) = mute.clone() {
            let (hub, settings, slot) = (hub.clone(), settings.clone(), Arc::clone(&speech));
            std::thread::spawn(move || match Speech::start(hub.clone(), &settings, mute) {
                Ok(speech) => *locked(&slot) = Some(speech),
                Err(error) => show(&hub, format!("Voice is off: {error:#}.")),
            });
        }
        Self {
            speech,
            mute,
            _keys: keys.ok(),
        }
    }

    /// `None` where the voice is off.
    pub(crate) fn mute(&self) -> Option<Mute> {
        self.mute.clone()
    }
}

impl Drop for HandsFree {
    fn drop(&mut self) {
        locked(&self.speech).take();
    }
}
