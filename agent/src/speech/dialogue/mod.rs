//! Who may speak when, and what their words mean. A pure state machine: [`Input`]s and the time go
//! in, and [`Order`]s come out.

mod question;
mod reading;
#[cfg(test)]
mod tests;
mod words;

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use hushgate_gateway::hub::{self, QuestionId};
use hushgate_policy::{Reply, read_reply};
use hushgate_voice::{Focus, Heard, Kind, Pace, Sound, Speakable};

pub(super) use question::Asking;
use question::Waiting;

/// How long the room and the sound system still carry the assistant's voice after it ends.
const ECHO: Duration = Duration::from_millis(150);
/// Sound that runs this far past the echo is a person who began too early.
const OVERRUN: Duration = Duration::from_millis(300);
const AFTER_CHIME: Duration = Duration::from_secs(8);
/// Speech this old has queued behind other speech, and nobody waits for its answer any more.
const STALE: Duration = Duration::from_secs(30);
/// Without a limit, a radio could keep a conversation going for ever.
const MOST_FOLLOW_UPS: u8 = 5;
const MOST_DEFERRED: usize = 16;

/// Something that happened.
pub(super) enum Input {
    Heard(Heard),
    /// The talk key went down or up.
    TalkKey(bool),
    /// Work began on a request, with its words if they were spoken.
    Started(Option<String>),
    Finished {
        text: String,
        well: bool,
    },
    Notice(String),
    Asked(Asking),
    Settled(QuestionId),
    Stopped,
    Paused,
    Dictating(bool),
    /// The microphone works, for the first time or again.
    Live,
    /// The turn with this number has been played, or given up.
    Played(u64),
    /// Whether [`Order::Mute`] worked.
    Muted(bool),
    /// An approval was held back, because the outputs were no longer muted.
    MuteBroken,
    /// What the hub made of an [`Order::Answer`].
    Answered(hub::Heard),
    /// Time has passed.
    Tick,
}

/// Something to do.
pub(super) enum Order {
    Play(Turn),
    /// Drop all turns so far, the one that is playing too.
    Hush,
    Submit(String),
    Stop,
    Mute,
    Unmute,
    Answer {
        id: QuestionId,
        words: String,
        only_if_muted: bool,
    },
    /// Restart the question's time-out.
    Extend(QuestionId),
}

/// One go at the loudspeaker.
#[derive(Clone, Default)]
pub(super) struct Turn {
    pub(super) number: u64,
    pub(super) before: Option<Sound>,
    pub(super) speech: Speakable,
    pub(super) after: Option<Sound>,
}

impl Turn {
    fn new(before: Option<Sound>, speech: Speakable) -> Self {
        Self {
            before,
            speech,
            ..Self::default()
        }
    }
}

#[derive(Default)]
pub(super) struct Dialogue {
    follow_up: Duration,
    now: Duration,
    orders: Vec<Order>,
    turns: u64,
    /// The last turn that was given up.
    hushed: u64,
    /// The last turn still to be heard. The listening chime is not one: people talk over it.
    speaking: Option<u64>,
    /// What has been said since the loudspeaker was last quiet.
    own_words: String,
    quiet_since: Duration,
    chime: Option<(u64, Range<Duration>)>,
    /// Speech that begins in this span needs no name.
    invited: Range<Duration>,
    invite_after_speech: bool,
    follow_ups: u8,
    talk_key: Range<Duration>,
    busy: bool,
    spoken_request: Option<String>,
    last_reply: Option<Speakable>,
    question: Option<Waiting>,
    /// Turns that wait until the user has had theirs.
    deferred: VecDeque<Turn>,
    name: String,
    /// The pieces of a long reply that have not been heard to their end, each with its turn.
    unread: VecDeque<(u64, Speakable)>,
    /// The user has called over a reply, and the rest of their request is awaited until then.
    cut_in_until: Duration,
    dictating: bool,
}

impl Dialogue {
    /// `follow_up` is how long after a reply a request needs no name.
    pub(super) fn new(follow_up: Duration, name: &str) -> Self {
        Self {
            follow_up,
            name: name.to_owned(),
            ..Self::default()
        }
    }

    /// How the microphone's stream should be cut just now.
    pub(super) fn pace(&self) -> Pace {
        if self.speaking.is_some() {
            Pace::Quick
        } else if self.talk_key.end == Duration::MAX {
            Pace::Held
        } else if self.busy && self.question.is_none() && !self.dictating {
            Pace::Quick
        } else {
            Pace::Normal
        }
    }

    /// What to listen for in speech that lasted this span.
    pub(super) fn focus(&self, span: Range<Duration>, now: Duration) -> Focus {
        let is_chime =
            |(_, chime): &(_, Range<Duration>)| chime.start <= span.start && span.end <= chime.end;
        if self.chime.as_ref().is_some_and(is_chime) {
            Focus::Nothing
        } else if self.speaking.is_some() {
            if self.may_cut_in() && !self.busy {
                Focus::StopOrName
            } else {
                Focus::Stop
            }
        } else if let Some(question) = &self.question {
            if question.is_open_at(span.start) {
                Focus::Words
            } else {
                Focus::Stop
            }
        } else if self.is_keyed(&span)
            || span.start < self.cut_in_until
            || (self.dictating && span.start >= self.quiet_since)
        {
            Focus::Words
        } else if self.busy {
            Focus::Stop
        } else if now > span.end + STALE {
            Focus::Nothing
        } else if span.start < self.quiet_since {
            Focus::Stop
        } else if self.invited.contains(&span.start) {
            Focus::Words
        } else {
            Focus::Name
        }
    }

    pub(super) fn feed(&mut self, input: Input, now: Duration) -> Vec<Order> {
        self.now = now;
        match input {
            Input::Heard(heard) => self.hear(heard),
            Input::TalkKey(down) => self.talk_key(down),
            Input::Started(spoken) => {
                (self.busy, self.spoken_request) = (true, spoken);
                self.withdraw_invitation();
                // A sound would cover the start of the next sentence.
                if !self.dictating {
                    self.play(Turn::new(Some(Sound::Working), Speakable::default()));
                }
            }
            Input::Finished { text, well: true } if self.dictating && text.is_empty() => {
                (self.busy, self.spoken_request) = (false, None)
            }
            Input::Finished { text, well } => {
                self.busy = false;
                self.invite_after_speech = self.spoken_request.take().is_some();
                let (sound, speech) = match well {
                    true => (Sound::Done, Speakable::prose(&text)),
                    false => (Sound::Failed, Speakable::exact(&text)),
                };
                self.last_reply = Some(speech.clone());
                self.defer(Turn::new(Some(sound), speech));
            }
            Input::Notice(text) => self.defer(Turn::new(None, Speakable::prose(&text))),
            Input::Asked(asking) => self.ask(asking),
            Input::Settled(id) => self.close_question(Some(id)),
            Input::Stopped => self.stopped(),
            Input::Paused => self.hush(),
            Input::Dictating(is_on) => self.dictating = is_on,
            Input::Live if self.speaking.is_none() && self.question.is_none() => self.chime(),
            Input::Live => {}
            Input::Played(number) => self.played(number),
            Input::Muted(worked) => self.muted(worked),
            Input::MuteBroken => self.muted(false),
            Input::Answered(heard) => self.answered(heard),
            Input::Tick => self.mind_question(),
        }
        let users_turn = self.question.is_some()
            || self.invited.contains(&now)
            || self.talk_key.contains(&now)
            || now < self.cut_in_until;
        while let Some(turn) = self.deferred.pop_front_if(|_| !users_turn) {
            self.read_out(turn);
        }
        std::mem::take(&mut self.orders)
    }

    fn hear(&mut self, heard: Heard) {
        if heard.kind == Kind::Scrap {
            return self.hear_scrap(&heard);
        }
        // The focus was chosen before Whisper ran, and things may have moved on since.
        let focus = self.focus(heard.span.clone(), heard.span.end);
        let addressed = heard.named || focus == Focus::Words;
        let has_cut_in = heard.span.start < std::mem::take(&mut self.cut_in_until);
        if focus == Focus::StopOrName
            || (heard.span.start + ECHO < self.quiet_since
                && self.question.is_none()
                && !has_cut_in
                && focus != Focus::Words)
        {
            // It began under the assistant's voice, and was taken for its echo.
            return;
        }
        if words::is_stop(&heard.words) && (addressed || self.busy) {
            self.stop();
            self.orders.extend(
                self.dictating
                    .then(|| Order::Submit("stop dictation".into())),
            );
        } else if self.question.is_some() {
            if focus == Focus::Words {
                self.hear_answer(heard);
            }
        } else if addressed {
            self.hear_request(heard);
        }
    }

    /// Sound from while the assistant was speaking or working.
    fn hear_scrap(&mut self, heard: &Heard) {
        let over_speech = self.speaking.is_some() || heard.span.start < self.quiet_since;
        if self.is_a_stop(heard, over_speech) {
            self.stop();
        } else if self.question.is_some() {
            self.hear_early_answer(heard);
        } else if self.speaking.is_some()
            && words::is_pause(&heard.words)
            && !words::holds(&self.own_words, "pause")
        {
            self.hush();
        } else if self.speaking.is_some() && heard.named && !self.busy {
            self.cut_in(heard);
        } else if self.speaking.is_none()
            && over_speech
            && heard.span.end > self.quiet_since + OVERRUN
        {
            // Its beginning is lost, so the rest must not pass for a request.
            self.withdraw_invitation();
        } else if self.busy && heard.named && !over_speech {
            self.play(Turn::new(None, Speakable::exact("I am still working.")));
        }
    }

    /// What is left of an echo is heard as all sorts of words, and now and then as "stop".
    fn is_a_stop(&self, scrap: &Heard, over_speech: bool) -> bool {
        let own = if over_speech { &self.own_words } else { "" };
        let holds_stop = words::holds_stop(&scrap.text, own);
        let is_plain = scrap.named || words::is_stop(&scrap.words);
        if over_speech && self.question.is_some() {
            // Nothing is being done, so a missed stop costs only a word. A false one costs the task.
            holds_stop && is_plain && scrap.sure
        } else if over_speech && !is_plain {
            scrap.stresses_stop && (holds_stop || words::holds_bent_stop(&scrap.text, own))
        } else {
            holds_stop
        }
    }

    fn hear_request(&mut self, heard: Heard) {
        let deliberate = heard.named || self.is_keyed(&heard.span);
        // A cough is a word or two. Dictation loses no more than that in silence.
        let is_dictated = self.dictating && (heard.sure || heard.words.split(' ').count() > 2);
        if !deliberate && !is_dictated && !heard.sure && heard.kind == Kind::Whole {
            return;
        }
        self.withdraw_invitation();
        self.follow_ups = if deliberate {
            0
        } else {
            self.follow_ups.saturating_add(1)
        };
        let wants_repeat = read_reply(&heard.words, &[], None) == Reply::Repeat;
        if heard.kind == Kind::Garbled {
            let text = "I could not make all of that out. Please say it in shorter parts.";
            self.play(Turn::new(Some(Sound::Failed), Speakable::exact(text)));
        } else if heard.words.is_empty() {
            self.invited = heard.span.end..self.now + AFTER_CHIME;
            self.chime();
        } else if words::is_go_on(&heard.words) && (heard.named || !self.dictating) && self.go_on()
        {
            self.invite_after_speech = true;
        } else if self.dictating {
            let aside = heard.named.then_some(crate::assistant::ASIDE);
            self.orders.push(Order::Submit(
                aside.into_iter().chain(heard.words.chars()).collect(),
            ));
        } else if let Some(reply) = self.last_reply.clone().filter(|_| wants_repeat) {
            self.invite_after_speech = true;
            self.read_out(Turn::new(None, reply));
        } else if !words::is_dismissal(&heard.words) {
            self.busy = true;
            self.orders.push(Order::Submit(heard.words));
        }
    }

    fn talk_key(&mut self, down: bool) {
        let was_down = self.talk_key.end == Duration::MAX;
        if down && !was_down {
            self.talk_key = self.now..Duration::MAX;
            // A question must be heard to its end before it can be answered.
            if self.question.is_none() {
                self.hush();
                self.chime();
            }
        } else if !down && was_down {
            self.talk_key.end = self.now;
        }
    }

    fn is_keyed(&self, span: &Range<Duration>) -> bool {
        span.end > self.talk_key.start.max(self.quiet_since) + ECHO
            && span.start < self.talk_key.end
    }

    fn stop(&mut self) {
        self.orders.push(Order::Stop);
        self.stopped();
    }

    fn stopped(&mut self) {
        self.close_question(None);
        self.hush();
        self.withdraw_invitation();
        self.deferred.clear();
        (self.busy, self.spoken_request) = (false, None);
    }

    fn withdraw_invitation(&mut self) {
        self.invited = Range::default();
        self.invite_after_speech = false;
    }

    fn defer(&mut self, turn: Turn) {
        if self.deferred.len() == MOST_DEFERRED {
            self.deferred.pop_front();
        }
        self.deferred.push_back(turn);
    }

    fn play(&mut self, turn: Turn) {
        if self.speaking.is_none() && !turn.speech.as_str().is_empty() {
            self.own_words.clear();
        }
        self.own_words.extend([" ", turn.speech.as_str()]);
        self.speaking = Some(self.queue(turn));
    }

    fn chime(&mut self) {
        let number = self.queue(Turn::new(Some(Sound::Listening), Speakable::default()));
        self.chime = Some((number, self.now..Duration::MAX));
    }

    fn queue(&mut self, turn: Turn) -> u64 {
        self.turns += 1;
        let number = self.turns;
        self.orders.push(Order::Play(Turn { number, ..turn }));
        number
    }

    fn hush(&mut self) {
        self.invite_after_speech = false;
        if self.speaking.take().is_some() {
            self.quiet_since = self.now + ECHO;
            self.hushed = self.turns;
            self.orders.push(Order::Hush);
        }
    }

    fn played(&mut self, number: u64) {
        if number > self.hushed {
            self.unread.retain(|(turn, _)| *turn != number);
        }
        if let Some((_, span)) = self.chime.as_mut().filter(|(chime, _)| *chime == number) {
            span.end = self.now + ECHO;
        }
        if self.speaking.take_if(|last| *last == number).is_none() {
            return;
        }
        self.quiet_since = self.now + ECHO;
        if self.question.is_some() {
            self.question_was_read();
        } else if std::mem::take(&mut self.invite_after_speech) && self.follow_ups < MOST_FOLLOW_UPS
        {
            self.invited = self.quiet_since..self.quiet_since + self.follow_up;
        }
    }
}
