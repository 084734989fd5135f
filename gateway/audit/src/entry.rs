//! What a caller hands to the log.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::Error;

/// Declares an enum with the one name that each variant has in files, filters and output.
macro_rules! named {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$about])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $text)] $variant,)+
        }

        impl $name {
            /// Its name in the log.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                match text.trim().to_lowercase().as_str() {
                    $($text => Ok(Self::$variant),)+
                    _ => Err(Error::Invalid(format!(
                        "{text:?} is not one of: {}",
                        [$($text),+].join(", ")
                    ))),
                }
            }
        }
    };
}

named! {
    /// What a record is about.
    Event {
        /// A request began a task.
        Request = "request",
        /// The router chose a path.
        Route = "route",
        /// Something is about to be sent to a model.
        ModelCall = "model_call",
        /// A further image goes with the call that follows.
        Image = "image",
        /// Something is about to be read that no model asked for, such as the screen.
        Read = "read",
        /// A model answered, or failed to.
        ModelReply = "model_reply",
        /// The gate judged a request or an action.
        Verdict = "verdict",
        /// A person was asked.
        Question = "question",
        /// A question ended.
        Answer = "answer",
        /// An action is about to be carried out.
        Intent = "intent",
        /// An action ended.
        Outcome = "outcome",
        /// A task ended.
        TaskEnd = "task_end",
        /// The rules in force changed, or failed to load.
        Rules = "rules",
        /// The owner looked at a task's real values.
        Reveal = "reveal",
        /// The owner erased sealed data.
        Forget = "forget",
        /// Retention removed old data.
        Prune = "prune",
        /// The log before this one was set aside.
        Restart = "restart",
        /// Someone looked for a real value in the log.
        Search = "search",
        /// The clock jumped.
        Clock = "clock",
    }
}

named! {
    /// The gate's verdict.
    Decision {
        /// It may go ahead.
        Allow = "allow",
        /// It needs a person's yes.
        Confirm = "confirm",
        /// It may not happen.
        Deny = "deny",
    }
}

named! {
    /// How a question ended.
    Answer {
        /// A person said yes.
        Approved = "approved",
        /// A person said no.
        UserRefused = "user_refused",
        /// Nobody answered in time.
        Expired = "expired",
        /// There was nobody to ask.
        Unattended = "unattended",
        /// The task was stopped while it waited.
        Stopped = "stopped",
    }
}

named! {
    /// Where a request or an answer came from.
    Channel {
        /// Typed at the terminal.
        Terminal = "terminal",
        /// Spoken.
        Voice = "voice",
        /// The web console.
        Console = "console",
        /// A Mac's menu bar.
        Menu = "menu",
        /// A Mac's fingerprint sensor.
        TouchId = "touch_id",
        /// A schedule.
        Schedule = "schedule",
    }
}

/// A record to be written. It has no `Debug`, because it can hold real values.
///
/// `route`, `model`, `action` and `outcome` are labels, stored in the clear. One that is not a
/// short run of letters, digits and `_.:/-` is free text: it is sealed, and `other` stands for it.
#[derive(Clone)]
pub struct Entry {
    /// The task that it belongs to, as a label.
    pub task: String,
    /// What it is about.
    pub event: Event,
    /// The router's path, such as `direct`.
    pub route: Option<String>,
    /// The model's id.
    pub model: Option<String>,
    /// Tokens sent.
    pub tokens_in: Option<u64>,
    /// Tokens received.
    pub tokens_out: Option<u64>,
    /// In US dollars.
    pub cost: Option<f64>,
    /// The time taken.
    pub millis: Option<u64>,
    /// How many values were masked, by kind.
    pub masked: BTreeMap<String, u32>,
    /// The action's type, or the tool's name.
    pub action: Option<String>,
    /// The action's effects.
    pub effects: Vec<String>,
    /// The ids of the rules that matched.
    pub rules: Vec<String>,
    /// The hash of the rules in force.
    pub rules_hash: Option<String>,
    /// The gate's verdict.
    pub decision: Option<Decision>,
    /// How the question ended.
    pub answer: Option<Answer>,
    /// Where the request or answer came from.
    pub channel: Option<Channel>,
    /// How the action or task ended: `done`, or why not.
    pub outcome: Option<String>,
    /// The app acted on. Sealed.
    pub app: Option<String>,
    /// Masked free text, under `request`, `reason`, `action`, `context`, `question`, `sent`,
    /// `reply` or `detail`. Sealed.
    pub text: BTreeMap<String, String>,
    /// The redacted PNG or JPEG that the model saw. Sealed, and kept for a shorter time.
    pub screenshot: Option<Vec<u8>>,
    /// The real value behind each placeholder. Sealed, and kept for a shorter time.
    pub values: BTreeMap<String, Zeroizing<String>>,
    /// Each masked value that the task has newly met, after its kind. Only keyed tags of them are stored, sealed.
    pub tagged: Vec<(String, Zeroizing<String>)>,
}

impl Entry {
    /// An entry with nothing else filled in.
    pub fn new(task: &str, event: Event) -> Self {
        Self {
            task: task.to_owned(),
            event,
            route: None,
            model: None,
            tokens_in: None,
            tokens_out: None,
            cost: None,
            millis: None,
            masked: BTreeMap::new(),
            action: None,
            effects: Vec::new(),
            rules: Vec::new(),
            rules_hash: None,
            decision: None,
            answer: None,
            channel: None,
            outcome: None,
            app: None,
            text: BTreeMap::new(),
            screenshot: None,
            values: BTreeMap::new(),
            tagged: Vec::new(),
        }
    }

    /// Adds a piece of masked free text.
    #[must_use]
    pub fn with_text(mut self, key: &str, text: impl Into<String>) -> Self {
        self.text.insert(key.to_owned(), text.into());
        self
    }
}
