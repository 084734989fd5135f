//! The only way to answer a question.

use std::ops::Deref;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::Instant;

use super::{Answer, Channel, Heard, Hub, Question, QuestionId, Wants};

/// A channel on which a person can answer. With none left, a question goes unanswered at once.
pub struct Attendant {
    hub: Arc<Hub>,
    channel: Channel,
}

/// The hub, as the terminal, the voice and the console hold it. Only they can answer a question.
#[derive(Clone)]
pub struct Channels(Arc<Hub>);

impl Channels {
    /// A hub whose questions wait this long for an answer.
    pub fn new(patience: Duration) -> Self {
        Self(Arc::new(Hub {
            shared: Mutex::default(),
            floor: tokio::sync::Mutex::default(),
            patience,
        }))
    }

    /// Says that a person can be reached on this channel, for as long as the result is kept.
    pub fn attend(&self, channel: Channel) -> Attendant {
        self.shared().attendants.push(channel);
        Attendant {
            hub: self.hub(),
            channel,
        }
    }

    pub(crate) fn hub(&self) -> Arc<Hub> {
        Arc::clone(&self.0)
    }
}

impl Deref for Channels {
    type Target = Hub;

    fn deref(&self) -> &Hub {
        &self.0
    }
}

impl Attendant {
    /// Hands in what the person said or typed. It is matched whole, and a second unclear reply is a no.
    pub fn reply(&self, id: QuestionId, words: &str) -> Heard {
        self.hear(id, |question| question.read(words))
    }

    /// The same as the reply "yes", so it meets no challenge. A finger on the sensor meets any.
    pub fn approve(&self, id: QuestionId) -> Heard {
        self.hear(id, |question| match (self.channel, &question.wants) {
            (Channel::TouchId, Wants::Approval { .. }) => Ok(Answer::Approved),
            _ => question.read("yes"),
        })
    }

    /// Says no.
    pub fn refuse(&self, id: QuestionId) -> Heard {
        self.hear(id, |_| Ok(Answer::Refused))
    }

    /// Starts the wait afresh, as when reading the question aloud took long.
    pub fn extend(&self, id: QuestionId) {
        self.hear(id, |_| Err(Heard::Repeat));
    }

    fn hear(&self, id: QuestionId, read: impl FnOnce(&Question) -> Result<Answer, Heard>) -> Heard {
        let mut shared = self.hub.shared();
        shared.expire_if_due();
        let Some(pending) = shared.pending.as_mut().filter(|p| p.question.id == id) else {
            return Heard::TooLate;
        };
        let answer = match read(&pending.question) {
            Ok(answer) => answer,
            Err(Heard::AskAgain(_)) if pending.asked_again => Answer::Refused,
            Err(heard) => {
                pending.asked_again |= matches!(heard, Heard::AskAgain(_));
                pending.deadline = Instant::now() + self.hub.patience;
                return heard;
            }
        };
        shared.settle(answer, Some(self.channel));
        Heard::Settled
    }
}

impl Drop for Attendant {
    fn drop(&mut self) {
        let mut shared = self.hub.shared();
        let place = shared.attendants.iter().position(|it| *it == self.channel);
        place.map(|place| shared.attendants.swap_remove(place));
        if shared
            .pending
            .as_ref()
            .is_some_and(|it| !shared.can_answer(&it.question))
        {
            shared.settle(Answer::Unattended, None);
        }
    }
}
