//! Joins phrases into utterances, and transcribes those that are meant for the assistant.

use std::ops::Range;
use std::time::Duration;

use crate::transcriber::{Expect, Transcriber, Words};
use crate::{Cut, Error, Phrase, RATE, WakeName, Whisper};

/// Of a phrase longer than `SHORT`, only the `OPENING` is searched for the name.
const SHORT: usize = 6 * RATE;
const OPENING: usize = 4 * RATE;
/// Up to this length, an utterance is transcribed at every gap, in case the gap becomes the pause.
const EAGER: usize = 10 * RATE;
const WHISPER_WINDOW: usize = 28 * RATE;
const LONGEST: Duration = Duration::from_secs(120);

/// What to listen for in a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Focus {
    /// Drop it unheard.
    Nothing,
    /// Give it back at once as a [`Kind::Scrap`], since it may hold a "stop".
    Stop,
    /// As `Stop`, but a scrap that opens with the name also begins an utterance.
    StopOrName,
    /// Drop it unless it opens with the name. No more than its first words are ever transcribed.
    Name,
    /// As `Name`, but give back other speech as a [`Kind::Scrap`]. For recordings.
    NameOrScrap,
    /// It is meant for the assistant, with or without the name.
    Words,
}

/// How much of what was said a [`Heard`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// All of it, up to the closing pause.
    Whole,
    /// One phrase, or a window of one.
    Scrap,
    /// It was too long, or part of it was lost. Its words are left out: half a sentence can mean
    /// the opposite of the whole.
    Garbled,
}

/// Something that was said.
pub struct Heard {
    /// When the voice began and ended.
    pub span: Range<Duration>,
    /// Whether it is all there.
    pub kind: Kind,
    /// The transcript.
    pub text: String,
    /// Whether it opens with the name.
    pub named: bool,
    /// The transcript without that opening.
    pub words: String,
    /// False where Whisper was guessing, as at a cough.
    pub sure: bool,
    /// Whether the loudest word of a scrap sounds like "stop" by itself, whatever the transcript has.
    pub stresses_stop: bool,
}

/// Turns a [`crate::Segmenter`]'s cuts into words.
pub struct Ear {
    transcriber: Transcriber,
    utterance: Option<Utterance>,
}

struct Utterance {
    span: Range<Duration>,
    /// The parts that are transcribed for good.
    settled: Vec<Words>,
    /// The phrases after those, and their transcript if it is up to date.
    audio: Vec<f32>,
    draft: Option<Words>,
    expect: Expect,
}

impl Ear {
    /// An ear for this name.
    pub fn new(whisper: Whisper, name: WakeName) -> Result<Self, Error> {
        Ok(Self {
            transcriber: Transcriber::new(whisper, name)?,
            utterance: None,
        })
    }

    /// Takes the next cut. For a phrase, `focus` is asked what to do with speech of that span.
    pub fn hear(
        &mut self,
        cut: Cut,
        focus: impl FnOnce(Range<Duration>) -> Focus,
    ) -> Result<Option<Heard>, Error> {
        // Taken out, so that an error leaves no half of an utterance behind.
        let utterance = self.utterance.take();
        let phrase = match cut {
            Cut::Phrase(phrase) => phrase,
            Cut::Pause => return utterance.map_or(Ok(None), |whole| self.finish(whole)),
            Cut::Lost => return Ok(utterance.map(Utterance::garbled)),
        };
        match (focus(phrase.began..phrase.ended), utterance) {
            (Focus::Stop, _) => {
                let words = self.transcriber.scrap(&phrase.audio)?;
                Ok(self.heard(phrase.began..phrase.ended, Kind::Scrap, vec![words]))
            }
            (Focus::StopOrName, _) => self.interrupt(phrase),
            // Even a phrase that could be dropped alone may be the "not" in this sentence.
            (_, Some(utterance)) => self.extend(utterance, phrase),
            (Focus::Nothing, None) => Ok(None),
            (focus, None) => self.begin(phrase, focus),
        }
    }

    fn interrupt(&mut self, phrase: Phrase) -> Result<Option<Heard>, Error> {
        let mut words = self.transcriber.scrap(&phrase.audio)?;
        if !words.named && !words.text.is_empty() && !words.text.to_lowercase().contains("stop") {
            words = Some(
                self.transcriber
                    .transcribe(&phrase.audio, Expect::NameOrNothing)?,
            )
            .filter(|it| it.named)
            .unwrap_or(words);
        }
        let span = phrase.began..phrase.ended;
        self.utterance = words.named.then(|| Utterance {
            span: span.clone(),
            settled: Vec::new(),
            audio: phrase.audio,
            draft: None,
            expect: Expect::Name,
        });
        Ok(self.heard(span, Kind::Scrap, vec![words]))
    }

    fn begin(&mut self, phrase: Phrase, focus: Focus) -> Result<Option<Heard>, Error> {
        let span = phrase.began..phrase.ended;
        let is_short = phrase.audio.len() <= SHORT;
        let words = if focus == Focus::Words {
            self.transcriber.transcribe(&phrase.audio, Expect::Words)?
        } else {
            let opening = if is_short {
                &phrase.audio
            } else {
                &phrase.audio[..OPENING]
            };
            let expect = if focus == Focus::Name {
                Expect::NameOrNothing
            } else {
                Expect::Words
            };
            let start = self.transcriber.transcribe(opening, expect)?;
            match (start.named, is_short) {
                (false, _) if focus == Focus::Name => return Ok(None),
                (_, true) => start,
                (true, false) => self.transcriber.transcribe(&phrase.audio, Expect::Name)?,
                (false, false) => Words {
                    named: false,
                    ..self.transcriber.transcribe(&phrase.audio, Expect::Words)?
                },
            }
        };
        if !words.named && focus != Focus::Words {
            return Ok(self.heard(span, Kind::Scrap, vec![words]));
        }
        let is_bare = self.transcriber.name().strip(&words.text) == Some("");
        let mut utterance = Utterance {
            span,
            settled: Vec::new(),
            audio: phrase.audio,
            expect: if words.named {
                Expect::Name
            } else {
                Expect::Words
            },
            draft: Some(words),
        };
        if is_bare {
            self.settle(&mut utterance)?;
        }
        self.utterance = Some(utterance);
        Ok(None)
    }

    fn extend(&mut self, mut utterance: Utterance, phrase: Phrase) -> Result<Option<Heard>, Error> {
        utterance.span.end = phrase.ended;
        if utterance.span.end.saturating_sub(utterance.span.start) > LONGEST {
            return Ok(Some(utterance.garbled()));
        }
        if utterance.audio.len() + phrase.audio.len() > WHISPER_WINDOW {
            self.settle(&mut utterance)?;
        }
        utterance
            .audio
            .extend(phrase.audio.into_iter().skip(phrase.overlap));
        utterance.draft = (utterance.audio.len() <= EAGER)
            .then(|| {
                self.transcriber
                    .transcribe(&utterance.audio, utterance.expect)
            })
            .transpose()?;
        self.utterance = Some(utterance);
        Ok(None)
    }

    fn settle(&mut self, utterance: &mut Utterance) -> Result<(), Error> {
        let audio = std::mem::take(&mut utterance.audio);
        let expect = std::mem::replace(&mut utterance.expect, Expect::Words);
        match utterance.draft.take() {
            Some(words) => utterance.settled.push(words),
            None if audio.is_empty() => {}
            None => utterance
                .settled
                .push(self.transcriber.transcribe(&audio, expect)?),
        }
        Ok(())
    }

    fn finish(&mut self, mut utterance: Utterance) -> Result<Option<Heard>, Error> {
        self.settle(&mut utterance)?;
        if utterance.settled.iter().any(|part| part.cut_off) {
            return Ok(Some(utterance.garbled()));
        }
        Ok(self.heard(utterance.span, Kind::Whole, utterance.settled))
    }

    /// `None` if there are no words in it.
    fn heard(&self, span: Range<Duration>, kind: Kind, parts: Vec<Words>) -> Option<Heard> {
        let named = parts.first()?.named;
        let texts: Vec<&str> = parts.iter().map(|part| part.text.as_str()).collect();
        let text = texts.join(" ").trim().to_owned();
        let words = self
            .transcriber
            .name()
            .strip(&text)
            .filter(|_| named)
            .unwrap_or(&text);
        (!text.is_empty()).then(|| Heard {
            span,
            kind,
            named,
            words: words.to_owned(),
            sure: parts.iter().all(|part| part.sure),
            stresses_stop: parts.iter().any(|part| part.stresses_stop),
            text: text.clone(),
        })
    }
}

impl Utterance {
    fn garbled(self) -> Heard {
        Heard {
            named: self.expect == Expect::Name
                || self.settled.first().is_some_and(|part| part.named),
            span: self.span,
            kind: Kind::Garbled,
            text: String::new(),
            words: String::new(),
            sure: false,
            stresses_stop: false,
        }
    }
}
