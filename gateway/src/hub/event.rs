//! What the hub tells the channels. The text here is real, so none of it can be printed by accident.

use std::sync::Arc;

use hushgate_vault::Plain;
use tokio_util::sync::CancellationToken;

use super::{Answer, Question, QuestionId, Utterance};

/// A way in which a person talks with the assistant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// The controlling terminal.
    Terminal,
    /// The microphone and loudspeaker.
    Voice,
    /// The console in a browser.
    Console,
    /// A Mac's menu bar.
    Menu,
    /// A Mac's fingerprint sensor.
    TouchId,
    /// The clock, which makes the requests that the user scheduled.
    Schedule,
}

/// A titled list for the console: a briefing, the open tasks, the weather.
#[derive(Clone, PartialEq, Eq)]
pub struct Card {
    /// The heading.
    pub title: Plain,
    /// The items below it.
    pub lines: Vec<Plain>,
}

/// What a person asked for.
#[derive(Clone)]
pub struct Request {
    /// Their words.
    pub text: Plain,
    /// Where they came from.
    pub channel: Channel,
    pub(crate) stop: CancellationToken,
}

impl Request {
    /// Whether the user has said stop since they made the request.
    pub fn stopped(&self) -> bool {
        self.stop.is_cancelled()
    }

    /// Ends when the user says stop.
    pub async fn until_stopped(&self) {
        self.stop.cancelled().await;
    }
}

/// News for every channel, in the order in which it happened.
#[derive(Clone)]
pub enum Event {
    /// Work on a request began.
    Request(Request),
    /// A step was taken. Shown, not spoken.
    Progress(Plain),
    /// The request is done.
    Reply(Utterance),
    /// The request failed, or the gate or the user stopped it.
    Failed(Utterance),
    /// Something that belongs to no request: a reminder, new rules, a fault of the microphone.
    Notice(Utterance),
    /// A list to show.
    Card(Card),
    /// Sets or clears one of the console's standing cards, which are sorted by this key.
    Glance(&'static str, Option<Card>),
    /// A question waits for an answer.
    Asked(Arc<Question>),
    /// That question is closed.
    Settled {
        /// Which one.
        id: QuestionId,
        /// How it ended.
        answer: Answer,
        /// Where the answer came from, if a person gave it.
        channel: Option<Channel>,
    },
    /// The user said stop.
    Stop,
    /// The user asked for quiet. What is unsaid is kept.
    Pause,
    /// Dictation began or ended.
    Dictating(bool),
    /// The user chose another voice by name.
    SwitchVoice(String),
}
