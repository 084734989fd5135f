//! A question for a person, and the ways in which it can end.

use std::fmt;
use std::str::FromStr;

use hushgate_policy::{Effect, Reply, read_reply};
use hushgate_vault::Plain;

use super::Utterance;

/// Names one question. It is random, so an answer meant for another question never fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QuestionId(pub(crate) u64);

impl fmt::Display for QuestionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for QuestionId {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(Self)
    }
}

/// What a question needs in reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wants {
    /// A yes or a no to an action.
    Approval {
        /// What the action would do.
        effects: Vec<Effect>,
        /// The word to give in place of "yes". The question's text names it.
        challenge: Option<&'static str>,
    },
    /// Any words, such as a name.
    Words,
}

/// A question that waits for a person.
#[non_exhaustive]
pub struct Question {
    /// Its name.
    pub id: QuestionId,
    /// The question itself.
    pub text: Utterance,
    /// The whole action, for someone who asks for details.
    pub details: Utterance,
    /// The addresses, numbers and names in it, for someone who says "spell it". Never a secret.
    pub spellable: Vec<Plain>,
    /// What it needs in reply.
    pub wants: Wants,
    /// Whether only Touch ID can approve. Any channel can refuse.
    pub needs_touch_id: bool,
}

/// How a question ended.
#[derive(Clone)]
pub enum Answer {
    /// A person said yes.
    Approved,
    /// A person said yes, and that the same app need not be asked about again in this task.
    ApprovedForTask,
    /// A person said no, or twice said something unclear.
    Refused,
    /// A person's own words: a correction, which is a no, or the reply to an open question.
    Words(Plain),
    /// Nobody answered in time.
    Expired,
    /// There was nobody to ask.
    Unattended,
    /// The user stopped the task.
    Stopped,
}

/// What became of a reply, and so what its channel should do next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Heard {
    /// It closed the question. [`super::Event::Settled`] says how.
    Settled,
    /// It was unclear. Give this prompt, and wait once more.
    AskAgain(String),
    /// Give the question again.
    Repeat,
    /// Give the details.
    Details,
    /// Spell the values out.
    Spell,
    /// That question is closed already.
    TooLate,
}

impl Question {
    /// The answer that a reply gives, or else what to do about it.
    pub(super) fn read(&self, reply: &str) -> Result<Answer, Heard> {
        let (effects, challenge) = match &self.wants {
            Wants::Approval { effects, challenge } => (effects.as_slice(), *challenge),
            Wants::Words => (&[][..], None),
        };
        let is_open = self.wants == Wants::Words;
        match read_reply(reply, effects, challenge) {
            Reply::Repeat => Err(Heard::Repeat),
            Reply::Details => Err(Heard::Details),
            Reply::Spell => Err(Heard::Spell),
            Reply::No => Ok(Answer::Refused),
            _ if is_open => Ok(Answer::Words(reply.trim().to_owned().into())),
            Reply::Yes | Reply::YesForTask if self.needs_touch_id => Err(Heard::AskAgain(
                "Only Touch ID can approve this. Use it, or say no.".into(),
            )),
            Reply::Yes => Ok(Answer::Approved),
            Reply::YesForTask => Ok(Answer::ApprovedForTask),
            Reply::Correction(words) => Ok(Answer::Words(words.into())),
            _ => Err(Heard::AskAgain(format!(
                "That was not clear. Say {} to go ahead, or no.",
                challenge.unwrap_or("yes")
            ))),
        }
    }
}
