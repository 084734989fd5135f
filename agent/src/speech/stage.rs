//! Holds the dialogue for the threads that feed it, and carries out its orders.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use hushgate_gateway::hub::{Attendant, Channel, Channels, Event, Hub, Question};
use hushgate_policy::challenge_word;
use hushgate_voice::{Focus, Muted, Outputs, Pace, Speaker};

use super::dialogue::{Asking, Dialogue, Input, Order, Turn};
use super::settings::{Confirm, Settings};

/// The speaker's thread looks for a halt every 10 ms.
const TIME_TO_FALL_SILENT: Duration = Duration::from_millis(50);

pub(super) struct Stage {
    hub: Channels,
    epoch: Instant,
    confirm: Confirm,
    speaker: Mutex<Speaker>,
    /// Apart from the rest, so that the microphone never waits for the mixer.
    pace: Mutex<Pace>,
    hushed_through: AtomicU64,
    /// `None` once the channel is closed.
    live: Mutex<Option<Live>>,
}

struct Live {
    dialogue: Dialogue,
    attendant: Attendant,
    turns: mpsc::Sender<Turn>,
    last_turn: u64,
    /// As they were when the question was asked.
    outputs: Option<Outputs>,
    muted: Option<Muted>,
}

impl Stage {
    pub(super) fn new(
        hub: Channels,
        settings: &Settings,
        speaker: Speaker,
        turns: mpsc::Sender<Turn>,
        epoch: Instant,
    ) -> Self {
        let live = Live {
            dialogue: Dialogue::new(settings.follow_up(), settings.name.as_str()),
            attendant: hub.attend(Channel::Voice),
            turns,
            last_turn: 0,
            outputs: None,
            muted: None,
        };
        Self {
            hub,
            epoch,
            confirm: settings.confirm,
            speaker: Mutex::new(speaker),
            pace: Mutex::default(),
            hushed_through: AtomicU64::new(0),
            live: Mutex::new(Some(live)),
        }
    }

    pub(super) fn hub(&self) -> &Hub {
        &self.hub
    }

    pub(super) fn speaker(&self) -> Speaker {
        locked(&self.speaker).clone()
    }

    pub(super) fn pace(&self) -> Pace {
        *locked(&self.pace)
    }

    pub(super) fn is_hushed(&self, turn: u64) -> bool {
        turn <= self.hushed_through.load(Ordering::Relaxed)
    }

    pub(super) fn focus(&self, span: Range<Duration>) -> Focus {
        let live = locked(&self.live);
        live.as_ref().map_or(Focus::Nothing, |live| {
            live.dialogue.focus(span, self.epoch.elapsed())
        })
    }

    /// Falls silent, unmutes, and leaves the hub.
    pub(super) fn close(&self) {
        self.hushed_through.store(u64::MAX, Ordering::Relaxed);
        locked(&self.live).take();
        std::thread::sleep(TIME_TO_FALL_SILENT);
    }

    /// Passes on the hub's news, in its spoken form only.
    pub(super) fn follow(&self, event: Event) {
        self.feed(match event {
            Event::Request(request) => Input::Started(
                (request.channel == Channel::Voice).then(|| request.text.expose().to_owned()),
            ),
            Event::Reply(reply) => Input::Finished {
                text: reply.spoken.expose().to_owned(),
                well: true,
            },
            Event::Failed(failure) => Input::Finished {
                text: failure.spoken.expose().to_owned(),
                well: false,
            },
            Event::Notice(notice) => Input::Notice(notice.spoken.expose().to_owned()),
            Event::Asked(question) => Input::Asked(self.asking(&question)),
            Event::Settled { id, .. } => Input::Settled(id),
            Event::Stop => Input::Stopped,
            Event::Pause => Input::Paused,
            Event::Dictating(is_on) => Input::Dictating(is_on),
            Event::SwitchVoice(name) => {
                let chosen = locked(&self.speaker).choose_voice(&name);
                return match chosen {
                    Ok(voice) => super::tell(&self.hub, format!("This is {}.", voice.name)),
                    Err(error) => super::tell(&self.hub, format!("Sorry, {error}.")),
                };
            }
            _ => return,
        });
    }

    fn asking(&self, question: &Question) -> Asking {
        let outputs = (self.confirm == Confirm::Mute && !question.needs_touch_id)
            .then(Outputs::find)
            .flatten();
        let can_mute = outputs.is_some();
        if let Some(live) = locked(&self.live).as_mut() {
            live.outputs = outputs;
        }
        Asking {
            id: question.id,
            text: question.text.spoken.expose().to_owned(),
            details: question.details.spoken.expose().to_owned(),
            spellable: question
                .spellable
                .iter()
                .map(|value| value.expose().to_owned())
                .collect(),
            wants: question.wants.clone(),
            needs_touch_id: question.needs_touch_id,
            can_mute,
            // The hasher's keys come from the system's random source.
            spare_word: challenge_word(RandomState::new().hash_one(()) as u32),
        }
    }

    pub(super) fn feed(&self, input: Input) {
        let mut live = locked(&self.live);
        let Some(live) = live.as_mut() else { return };
        let mut inputs = VecDeque::from([input]);
        while let Some(input) = inputs.pop_front() {
            let orders = live.dialogue.feed(input, self.epoch.elapsed());
            *locked(&self.pace) = live.dialogue.pace();
            inputs.extend(
                orders
                    .into_iter()
                    .filter_map(|order| self.obey(live, order)),
            );
        }
    }

    /// Carries out an order, and returns what the dialogue needs to know of the result.
    fn obey(&self, live: &mut Live, order: Order) -> Option<Input> {
        match order {
            Order::Play(turn) => {
                live.last_turn = turn.number;
                let unsent = live.turns.send(turn).err()?;
                return Some(Input::Played(unsent.0.number));
            }
            Order::Hush => {
                self.hushed_through
                    .fetch_max(live.last_turn, Ordering::Relaxed);
            }
            Order::Submit(words) => {
                let refusal = self.hub.submit(words.into(), Channel::Voice).err()?;
                return Some(Input::Finished {
                    text: refusal.to_string(),
                    well: false,
                });
            }
            Order::Stop => self.hub.stop(),
            Order::Mute => {
                live.muted = live.outputs.as_ref().and_then(Outputs::mute);
                return Some(Input::Muted(live.muted.is_some()));
            }
            Order::Unmute => live.muted = None,
            Order::Answer {
                id,
                words,
                only_if_muted,
            } => {
                if only_if_muted && !live.muted.as_ref().is_some_and(Muted::holds) {
                    return Some(Input::MuteBroken);
                }
                return Some(Input::Answered(live.attendant.reply(id, &words)));
            }
            Order::Extend(id) => live.attendant.extend(id),
        }
        None
    }
}

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
