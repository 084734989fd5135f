//! The part of the dialogue that reads a question aloud and takes its answer.
//!
//! An approval counts only if it began after the question had ended, and either the loudspeakers
//! were muted all through it, or it holds a word that was chosen at random for this question.

use std::time::Duration;

use hushgate_gateway::hub::{self, QuestionId, Wants};
use hushgate_policy::{Reply, read_reply};
use hushgate_voice::{Heard, Kind, Sound, Speakable};

use super::{Dialogue, ECHO, OVERRUN, Order, Turn, words};

/// Other programs, a screen reader among them, get their sound back after this long.
const LONGEST_MUTE: Duration = Duration::from_secs(15);
/// Each prompt restarts the time-out, so noise must not be able to cause them without end.
const MOST_PROMPTS: u8 = 3;

/// A question, in the words that may be spoken.
pub(in crate::speech) struct Asking {
    pub(in crate::speech) id: QuestionId,
    pub(in crate::speech) text: String,
    pub(in crate::speech) details: String,
    pub(in crate::speech) spellable: Vec<String>,
    pub(in crate::speech) wants: Wants,
    pub(in crate::speech) needs_touch_id: bool,
    pub(in crate::speech) can_mute: bool,
    /// Demanded where muting fails. It is spoken and never shown, so no screen reader says it.
    pub(in crate::speech) spare_word: &'static str,
}

pub(super) struct Waiting {
    asking: Asking,
    /// From when speech counts as an answer. `None` while the assistant has the floor.
    open_since: Option<Duration>,
    muted: bool,
    prompts: u8,
    was_misheard: bool,
}

impl Waiting {
    pub(super) fn is_open_at(&self, time: Duration) -> bool {
        self.open_since.is_some_and(|since| time >= since)
    }

    /// The word that is needed in place of "yes", if any.
    fn word(&self) -> Option<&'static str> {
        match self.asking.wants {
            _ if self.asking.needs_touch_id => None,
            Wants::Approval { challenge, .. } => {
                challenge.or((!self.asking.can_mute).then_some(self.asking.spare_word))
            }
            Wants::Words => None,
        }
    }

    /// No prompt ends in the approving word, so not even its last echo could approve.
    fn prompt(&self) -> Speakable {
        match (&self.asking.wants, self.word()) {
            (Wants::Words, _) => Speakable::default(),
            _ if self.asking.needs_touch_id => Speakable::exact("Or say no."),
            (_, Some(word)) => Speakable::exact(&format!("Say {word} to go ahead, or no.")),
            // Some voices' lone "yes" is misheard again and again, where these longer words are not.
            (_, None) if self.was_misheard => Speakable::exact("Say go ahead, or cancel."),
            (_, None) => Speakable::exact("Yes or no?"),
        }
    }
}

impl Dialogue {
    pub(super) fn ask(&mut self, asking: Asking) {
        self.close_question(None);
        self.withdraw_invitation();
        self.question = Some(Waiting {
            asking,
            open_since: None,
            muted: false,
            prompts: 0,
            was_misheard: false,
        });
        self.read_question();
    }

    /// Closes the question with this id, or whichever is open.
    pub(super) fn close_question(&mut self, id: Option<QuestionId>) {
        if let Some(question) = self
            .question
            .take_if(|q| id.is_none_or(|id| id == q.asking.id))
        {
            self.orders.extend(question.muted.then_some(Order::Unmute));
            self.hush();
        }
    }

    fn read_question(&mut self) {
        let Some(Waiting { asking, .. }) = &self.question else {
            return;
        };
        let mut speech = Speakable::exact(&asking.text);
        let request = self.spoken_request.as_deref().unwrap_or_default();
        let values = format!("{}\n{}", asking.details, asking.spellable.join("\n"));
        for value in words::dictated(&values, request, &asking.text) {
            speech = speech.then(Speakable::exact(&format!("I heard {value}")));
        }
        self.take_floor(speech);
    }

    /// Says something about the question, and then asks for the answer.
    fn take_floor(&mut self, speech: Speakable) {
        let Some(question) = &mut self.question else {
            return;
        };
        question.open_since = None;
        self.orders
            .extend(std::mem::take(&mut question.muted).then_some(Order::Unmute));
        let turn = Turn {
            speech: speech.then(question.prompt()),
            after: Some(Sound::Asking),
            ..Turn::default()
        };
        self.play(turn);
    }

    fn prompt_again(&mut self, why: &str) {
        if let Some(question) = self.question.as_mut().filter(|q| q.prompts < MOST_PROMPTS) {
            question.prompts += 1;
            self.take_floor(Speakable::exact(why));
        } else if let Some(question) = &mut self.question {
            // What was doubtful may go on, and its end must not be taken alone.
            question.open_since = Some(self.now + OVERRUN * 3);
        }
    }

    pub(super) fn question_was_read(&mut self) {
        let Some(question) = &mut self.question else {
            return;
        };
        self.orders.push(Order::Extend(question.asking.id));
        if question.asking.can_mute {
            self.orders.push(Order::Mute);
        } else {
            question.open_since = Some(self.quiet_since);
        }
    }

    pub(super) fn muted(&mut self, worked: bool) {
        let Some(question) = &mut self.question else {
            return;
        };
        if worked {
            question.muted = true;
            question.open_since = Some(self.now + ECHO);
        } else {
            question.asking.can_mute = false;
            self.take_floor(Speakable::default());
        }
    }

    pub(super) fn mind_question(&mut self) {
        let Some(question) = &mut self.question else {
            return;
        };
        match question.open_since {
            None => self.orders.push(Order::Extend(question.asking.id)),
            Some(since) if question.muted && self.now > since + LONGEST_MUTE => {
                question.muted = false;
                self.orders.push(Order::Unmute);
            }
            Some(_) => {}
        }
    }

    /// Speech that began before the question's end is no answer, but its speaker should know that.
    pub(super) fn hear_early_answer(&mut self, heard: &Heard) {
        let since = self
            .question
            .as_ref()
            .and_then(|question| question.open_since);
        if since.is_some_and(|since| heard.span.end > since + OVERRUN) {
            self.prompt_again("Please answer after the tone.");
        }
    }

    pub(super) fn hear_answer(&mut self, mut heard: Heard) {
        let Some(question) = &self.question else {
            return;
        };
        if heard.kind == Kind::Garbled {
            return self.prompt_again("Once more, please.");
        }
        if heard.words.is_empty() {
            return;
        }
        let (effects, hubs_word) = match &question.asking.wants {
            Wants::Approval { effects, challenge } => (Some(effects.as_slice()), *challenge),
            Wants::Words => (None, None),
        };
        // Whisper often writes a lone "no" so, and to refuse by mistake costs little.
        let lone = heard.words.trim_end_matches(['.', '!']).to_lowercase();
        if effects.is_some() && ["now", "know"].contains(&lone.as_str()) {
            heard.words = "no".into();
        }
        let read = |word| read_reply(&heard.words, effects.unwrap_or_default(), word);
        let approves =
            |word| effects.is_some() && matches!(read(word), Reply::Yes | Reply::YesForTask);
        let word = question.word();
        let waited = question
            .open_since
            .is_some_and(|since| heard.span.start > since + LONGEST_MUTE);
        let is_command = matches!(
            read(word),
            Reply::No | Reply::Repeat | Reply::Details | Reply::Spell
        );
        let (id, can_mute) = (question.asking.id, question.asking.can_mute);

        if approves(word) {
            if !heard.sure {
                self.note_mishearing();
                return self.prompt_again("Once more, please.");
            }
            if can_mute && !question.muted {
                return self.prompt_again("Once more, please.");
            }
            self.orders.push(Order::Answer {
                id,
                // The hub knows nothing of the spare word.
                words: if word == hubs_word {
                    heard.words
                } else {
                    "yes".into()
                },
                only_if_muted: can_mute,
            });
        } else if approves(None) {
            self.prompt_again("A plain yes is not enough here.");
        } else if is_command || heard.named || (heard.sure && !waited) || !can_mute {
            // Otherwise it is a cough, or talk in the room long after the question. Where the
            // word is the only guard, every wrong one counts, or a page could try them all.
            self.orders.push(Order::Answer {
                id,
                words: heard.words,
                only_if_muted: false,
            });
        } else if !waited {
            // It may have been a misheard answer, whose speaker would otherwise wait in vain.
            self.note_mishearing();
            self.prompt_again("Once more, please.");
        }
    }

    fn note_mishearing(&mut self) {
        self.question
            .iter_mut()
            .for_each(|it| it.was_misheard = true);
    }

    pub(super) fn answered(&mut self, heard: hub::Heard) {
        let Some(Waiting { asking, .. }) = &self.question else {
            return;
        };
        match heard {
            hub::Heard::Settled | hub::Heard::TooLate => self.close_question(None),
            hub::Heard::AskAgain(_) => {
                self.note_mishearing();
                self.take_floor(Speakable::exact("That was not clear."));
            }
            hub::Heard::Repeat => self.read_question(),
            hub::Heard::Details => self.take_floor(Speakable::exact(&asking.details)),
            hub::Heard::Spell => {
                let spelt = asking.spellable.iter().map(|value| Speakable::spelt(value));
                let spelt =
                    spelt.reduce(|all, next| all.then(Speakable::exact("Next:")).then(next));
                self.take_floor(
                    spelt.unwrap_or_else(|| Speakable::exact("There is nothing to spell.")),
                );
            }
        }
    }
}
