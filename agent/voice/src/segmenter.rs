//! Cuts a stream into phrases, by voice activity.
//!
//! A phrase ends at a short gap, well before the pause that ends a request. So Whisper can start
//! on it while that pause is still running, and a wake name is found after any breath.

use std::time::Duration;

use crate::echo::Canceller;
use crate::resample::Resampler;
use crate::{Error, RATE, duration_of};

const FRAME: usize = 256;
const fn frames(millis: usize) -> usize {
    millis * RATE / 1000 / FRAME
}

const VOICE_SCORE: f32 = 0.5;
/// Less voice than this is a click or a knock.
const LEAST_VOICE: usize = frames(80);
/// Kept before the first voiced frame, since the detector is late for soft consonants.
const LEAD_IN: usize = frames(320);
const GAP: usize = frames(400);
const QUICK_GAP: usize = frames(240);
/// Whisper takes 30 s at most.
const LONGEST: usize = frames(24_000);
const QUICK_LONGEST: usize = frames(2_400);
/// Longer than the word "stop", so that one window always holds all of it.
const QUICK_OVERLAP: usize = frames(720);

/// How eagerly to cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pace {
    /// Wait for the speaker to finish.
    #[default]
    Normal,
    /// Give short, overlapping windows even when the sound never pauses, to catch a "stop".
    Quick,
    /// The talk key is down: only its release ends the request.
    Held,
}

/// A stretch of speech with no gap in it.
pub struct Phrase {
    /// When the voice began, on the caller's clock.
    pub began: Duration,
    /// When the voice ended.
    pub ended: Duration,
    pub(crate) audio: Vec<f32>,
    /// How many of its first samples the phrase before it had too.
    pub(crate) overlap: usize,
}

/// What the segmenter finds.
pub enum Cut {
    /// Speech, which more may follow.
    Phrase(Phrase),
    /// The speaker has finished.
    Pause,
    /// Audio was lost, so the phrases since the last pause are not the whole of what was said.
    Lost,
}

/// Turns samples into [`Cut`]s. Its memory is bounded by the longest phrase.
pub struct Segmenter {
    resampler: Resampler,
    canceller: Option<Canceller>,
    detector: Box<earshot::Detector>,
    unframed: Vec<f32>,
    cutter: Cutter,
}

impl Segmenter {
    /// For audio of this shape, in which `pause` of quiet ends a request.
    pub fn new(rate: u32, channels: usize, pause: Duration) -> Result<Self, Error> {
        Ok(Self {
            resampler: Resampler::new(rate, channels)?,
            canceller: None,
            detector: earshot::Detector::default_boxed(),
            unframed: Vec::new(),
            cutter: Cutter::new(frames(pause.as_millis() as usize)),
        })
    }

    pub(crate) fn cancelling(self, canceller: Canceller) -> Self {
        Self {
            canceller: Some(canceller),
            ..self
        }
    }

    /// Takes interleaved frames, of which the last was captured at `end`.
    pub fn push(&mut self, samples: &[f32], end: Duration, pace: Pace) -> Result<Vec<Cut>, Error> {
        match &mut self.canceller {
            Some(canceller) => {
                self.resampler.push(samples, &mut canceller.heard)?;
                canceller.clean(end, &mut self.unframed);
            }
            None => self.resampler.push(samples, &mut self.unframed)?,
        }
        let mut cuts = Vec::new();
        let mut left = self.unframed.len();
        for frame in self.unframed.chunks_exact(FRAME) {
            left -= FRAME;
            let voiced = self.detector.predict_f32(frame) >= VOICE_SCORE;
            let time = end.saturating_sub(duration_of(left));
            self.cutter.step(frame, voiced, time, pace, &mut cuts);
        }
        self.unframed.drain(..self.unframed.len() - left);
        Ok(cuts)
    }

    /// Ends the stream, as a pause would.
    pub fn finish(mut self) -> Vec<Cut> {
        let mut cuts = Vec::new();
        self.cutter.close_all(&mut cuts);
        cuts
    }
}

/// The decisions, apart from the signal processing.
struct Cutter {
    pause: usize,
    audio: Vec<f32>,
    open: Option<Open>,
    quiet: usize,
    owes_pause: bool,
    held: bool,
}

struct Open {
    began: Duration,
    ended: Duration,
    voiced: usize,
    /// It began under the assistant's own voice. Its echo must end soon after that voice does,
    /// or a prompt answer would be taken as part of it.
    quick: bool,
    overlap: usize,
}

impl Cutter {
    fn new(pause: usize) -> Self {
        Self {
            pause: pause.max(GAP),
            audio: Vec::new(),
            open: None,
            quiet: 0,
            owes_pause: false,
            held: false,
        }
    }

    fn step(
        &mut self,
        frame: &[f32],
        voiced: bool,
        time: Duration,
        pace: Pace,
        out: &mut Vec<Cut>,
    ) {
        let was_held = std::mem::replace(&mut self.held, pace == Pace::Held);
        if was_held && !self.held {
            self.close_all(out);
        }
        self.audio.extend(frame);
        self.quiet = if voiced { 0 } else { self.quiet + 1 };
        if voiced {
            let open = self.open.get_or_insert(Open {
                began: time.saturating_sub(duration_of(FRAME)),
                ended: time,
                voiced: 0,
                quick: pace == Pace::Quick,
                overlap: 0,
            });
            open.ended = time;
            open.voiced += 1;
        }
        let Some(open) = &self.open else {
            self.keep_last(LEAD_IN);
            if self.quiet >= self.pause && !self.held {
                self.close_all(out);
            }
            return;
        };
        let length = self.audio.len() / FRAME;
        if self.quiet >= if open.quick { QUICK_GAP } else { GAP } {
            self.close_phrase(out);
            self.keep_last(self.quiet.min(LEAD_IN));
        } else if pace == Pace::Quick && length >= QUICK_LONGEST {
            self.close_phrase(out);
            self.keep_last(QUICK_OVERLAP);
            self.open = Some(Open {
                began: time.saturating_sub(duration_of(self.audio.len())),
                ended: time,
                voiced: LEAST_VOICE,
                quick: true,
                overlap: self.audio.len(),
            });
        } else if length >= LONGEST || (length >= LONGEST * 3 / 4 && self.quiet >= frames(100)) {
            self.close_phrase(out);
            self.audio.clear();
        }
    }

    fn close_phrase(&mut self, out: &mut Vec<Cut>) {
        if let Some(open) = self.open.take().filter(|open| open.voiced >= LEAST_VOICE) {
            self.owes_pause = true;
            out.push(Cut::Phrase(Phrase {
                began: open.began,
                ended: open.ended,
                audio: self.audio.clone(),
                overlap: open.overlap,
            }));
        }
    }

    fn close_all(&mut self, out: &mut Vec<Cut>) {
        self.close_phrase(out);
        if std::mem::take(&mut self.owes_pause) {
            out.push(Cut::Pause);
        }
    }

    fn keep_last(&mut self, frames: usize) {
        let excess = self.audio.len().saturating_sub(frames * FRAME);
        self.audio.drain(..excess);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Pace::{Held, Normal, Quick};

    /// Runs stretches of (milliseconds, voiced, pace), and describes the cuts in tenths of a second.
    fn cuts(script: &[(usize, bool, Pace)]) -> Vec<String> {
        let mut cutter = Cutter::new(frames(800));
        let (mut out, mut count) = (Vec::new(), 0);
        for &(millis, voiced, pace) in script {
            for _ in 0..frames(millis) {
                count += FRAME;
                cutter.step(&[0.0; FRAME], voiced, duration_of(count), pace, &mut out);
                assert!(cutter.audio.len() <= LONGEST * FRAME);
            }
        }
        let describe = |cut| match cut {
            Cut::Phrase(p) => format!("{:.1}-{:.1}", p.began.as_secs_f32(), p.ended.as_secs_f32()),
            Cut::Pause => "pause".to_owned(),
            Cut::Lost => "lost".to_owned(),
        };
        out.into_iter().map(describe).collect()
    }

    #[test]
    fn a_breath_ends_a_phrase_and_only_a_pause_ends_the_request() {
        let script = [
            (800, false, Normal),
            (800, true, Normal),
            (608, false, Normal),
            (800, true, Normal),
            (2000, false, Normal),
        ];
        assert_eq!(cuts(&script), ["0.8-1.6", "2.2-3.0", "pause"]);
    }

    #[test]
    fn a_click_is_not_speech() {
        assert!(cuts(&[(48, true, Normal), (2000, false, Normal)]).is_empty());
    }

    #[test]
    fn unbroken_sound_comes_in_overlapping_windows_when_a_stop_is_awaited() {
        assert_eq!(
            cuts(&[(6000, true, Quick)]),
            ["0.0-2.4", "1.7-4.1", "3.4-5.8"]
        );
    }

    #[test]
    fn a_prompt_answer_is_not_joined_to_the_echo_of_the_question() {
        let script = [
            (800, true, Quick),
            (304, false, Normal),
            (400, true, Normal),
            (1000, false, Normal),
        ];
        assert_eq!(cuts(&script), ["0.0-0.8", "1.1-1.5", "pause"]);
    }

    #[test]
    fn the_talk_key_outlasts_pauses_and_its_release_ends_the_request_at_once() {
        let script = [
            (800, true, Held),
            (3200, false, Held),
            (800, true, Held),
            (16, false, Normal),
        ];
        assert_eq!(cuts(&script), ["0.0-0.8", "4.0-4.8", "pause"]);
    }

    #[test]
    fn endless_sound_is_cut_to_fit_whisper() {
        assert_eq!(cuts(&[(50_000, true, Normal)]), ["0.0-24.0", "24.0-48.0"]);
    }
}
