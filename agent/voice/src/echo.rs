//! Takes the assistant's own voice out of what the microphone hears, with WebRTC's echo canceller.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use sonora_aec3::block::Block;
use sonora_aec3::block_processor::BlockProcessor;
use sonora_aec3::common::BLOCK_SIZE as FRAME;
use sonora_aec3::config::EchoCanceller3Config;

use crate::RATE;

/// The canceller counts as 16-bit samples do.
const FULL_SCALE: f32 = 32_767.0;
/// Sound that passes the suppressor at this level, about -40 dB, is the user's voice.
const VOICED: f32 = 300.0;
/// For how many frames after that the user is taken to be talking still: a second.
const TALKING: usize = RATE / FRAME;
/// The assistant's volume while the user talks over it.
const LOWERED: f32 = 0.15;
/// Until the canceller has found a new sound's echo, what it lets through is no sign of the user.
const SETTLING: usize = RATE * 3 / 2;
/// The canceller finds an echo only after its source, and a device's stated latency may be too long.
const LEAD: Duration = Duration::from_millis(60);
/// How long after the voice its echo may still come.
const TAIL: usize = RATE * 3 / 10;

/// What the loudspeaker plays, for the microphone to know. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Playback(Arc<Mutex<Option<Playing>>>);

#[derive(Debug)]
struct Playing {
    start: Instant,
    samples: Vec<f32>,
    /// Set once from the clock and then counted on, since jitter would spoil the filter.
    next: Option<isize>,
    /// How many samples the loudspeaker has been handed.
    handed: usize,
    lowered: Range<usize>,
}

impl Playback {
    /// These samples, at [`RATE`], reach the loudspeaker from `start` on.
    pub(crate) fn begin(&self, start: Instant, samples: Vec<f32>) {
        *self.playing() = Some(Playing {
            start,
            samples,
            next: None,
            handed: 0,
            lowered: 0..0,
        });
    }

    /// The part to play softly, as sample numbers. The loudspeaker is about to get those before `handed`.
    pub(crate) fn lowered(&self, handed: usize) -> Range<usize> {
        self.playing().as_mut().map_or(0..0, |playing| {
            playing.handed = handed;
            playing.lowered.clone()
        })
    }

    /// Lowers the voice for a second, from the first sample that neither side has used.
    fn lower(&self) {
        if let Some(playing) = &mut *self.playing() {
            let heard = playing.next.unwrap_or(0).max(0) as usize;
            let from = playing.handed.max(heard);
            if heard > SETTLING {
                playing.lowered = if playing.lowered.end < heard {
                    from
                } else {
                    playing.lowered.start
                }..from + RATE;
            }
        }
    }

    pub(crate) fn cut_short(&self) {
        if let Some(playing) = &mut *self.playing() {
            playing
                .samples
                .truncate(playing.next.unwrap_or(0).max(0) as usize);
        }
    }

    /// What played during the frame that was captured from `at` on, and when that sound began.
    /// `None` in silence.
    fn frame(&self, at: Instant) -> Option<([f32; FRAME], Instant)> {
        let mut slot = self.playing();
        let playing = slot.as_mut()?;
        let ahead = |one: Instant, two| {
            (one.saturating_duration_since(two).as_secs_f64() * RATE as f64) as isize
        };
        let first = playing
            .next
            .unwrap_or(ahead(at + LEAD, playing.start) - ahead(playing.start, at + LEAD));
        playing.next = Some(first + FRAME as isize);
        let frame = std::array::from_fn(|it| {
            usize::try_from(first + it as isize)
                .ok()
                .and_then(|it| Some(playing.samples.get(it)? * volume(&playing.lowered, it)))
                .unwrap_or(0.0)
        });
        let start = playing.start;
        if first > (playing.samples.len() + TAIL) as isize {
            *slot = None;
        }
        Some((frame, start))
    }

    fn playing(&self) -> std::sync::MutexGuard<'_, Option<Playing>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) fn volume(lowered: &Range<usize>, at: usize) -> f32 {
    if lowered.contains(&at) { LOWERED } else { 1.0 }
}

pub(crate) struct Canceller {
    playback: Playback,
    processor: Box<BlockProcessor>,
    /// When the sound began whose echo the processor has learnt.
    learnt: Option<Instant>,
    /// For how many more frames the user is taken to be talking.
    talking: usize,
    /// Samples that wait for their frame to fill.
    pub(crate) heard: Vec<f32>,
    epoch: Instant,
}

impl Canceller {
    pub(crate) fn new(playback: Playback, epoch: Instant) -> Self {
        Self {
            playback,
            processor: new_processor(),
            learnt: None,
            talking: 0,
            heard: Vec::new(),
            epoch,
        }
    }

    /// Moves whole frames of what was heard to `out`. The last sample came at `end` after the epoch.
    pub(crate) fn clean(&mut self, end: Duration, out: &mut Vec<f32>) {
        let mut left = self.heard.len();
        for heard in self.heard.chunks_exact(FRAME) {
            // In silence the samples pass untouched, and cost nothing.
            match self
                .playback
                .frame(self.epoch + end.saturating_sub(crate::duration_of(left)))
            {
                None => out.extend(heard),
                Some((played, start)) => {
                    // Each sound is a stream of its own, with its own delay. A processor that trusts
                    // the last one's lets the echo through, and a new one holds back what may be echo.
                    if self.learnt.replace(start) != Some(start) {
                        self.processor = new_processor();
                    }
                    let (mut suppressed, mut subtracted) = (block_of(heard), Block::new(1, 1));
                    self.processor.buffer_render(&block_of(&played));
                    self.processor.process_capture(
                        false,
                        false,
                        Some(&mut subtracted),
                        &mut suppressed,
                    );
                    let power =
                        suppressed.view(0, 0).iter().map(|it| it * it).sum::<f32>() / FRAME as f32;
                    self.talking = self.talking.saturating_sub(1);
                    if power > VOICED * VOICED {
                        self.talking = TALKING;
                        self.playback.lower();
                    }
                    // The suppressor also bites pieces out of a voice that talks over the echo, and Whisper
                    // copes better with what subtraction leaves.
                    let clean = if self.talking > 0 {
                        subtracted
                    } else {
                        suppressed
                    };
                    out.extend(
                        clean
                            .view(0, 0)
                            .iter()
                            .map(|it| (it / FULL_SCALE).clamp(-1.0, 1.0)),
                    );
                }
            }
            left -= FRAME;
        }
        self.heard.drain(..self.heard.len() - left);
    }
}

fn new_processor() -> Box<BlockProcessor> {
    let mut config = EchoCanceller3Config::default();
    config.filter.export_linear_aec_output = true;
    Box::new(BlockProcessor::new(&config, RATE, 1, 1))
}

fn block_of(samples: &[f32]) -> Block {
    let mut block = Block::new(1, 1);
    block
        .view_mut(0, 0)
        .iter_mut()
        .zip(samples)
        .for_each(|(to, from)| *to = from * FULL_SCALE);
    block
}

#[cfg(target_os = "linux")]
#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Speakable, Speaker};

    fn speech(text: &str) -> Vec<f32> {
        let said = Speaker::new(None, false).synthesise(&Speakable::exact(text));
        said.unwrap().at_rate(RATE as u32).unwrap()
    }

    /// The voice as the microphone gets it, `delay` samples late and once more off a wall.
    fn echo_of(voice: &[f32], delay: usize) -> Vec<f32> {
        let delayed = |at: usize, by: usize| at.checked_sub(by).map_or(0.0, |at| voice[at]);
        (0..voice.len())
            .map(|at| 0.6 * delayed(at, delay) + 0.2 * delayed(at, delay + 400))
            .collect()
    }

    /// What is left of `heard`, while `voice` plays from this many minutes after the epoch.
    fn left_of(canceller: &mut Canceller, minute: u64, voice: &[f32], heard: &[f32]) -> Vec<f32> {
        let (start, mut left) = (Duration::from_secs(60 * minute), Vec::new());
        canceller
            .playback
            .begin(canceller.epoch + start, voice.to_vec());
        canceller.heard = heard.to_vec();
        canceller.clean(start + crate::duration_of(heard.len()), &mut left);
        left
    }

    fn power(samples: &[f32]) -> f32 {
        samples.iter().map(|it| it * it).sum()
    }

    const REPLY: &str =
        "The meeting is at ten, in the large room on the second floor, and it lasts an hour.";

    #[test]
    fn the_assistants_own_voice_is_taken_out_from_the_start_of_each_sound() {
        let mut canceller = Canceller::new(Playback::default(), Instant::now());
        let voice = speech(REPLY);
        for (minute, delay) in (0..).zip([700, 950, 420, 1300]) {
            let heard = echo_of(&voice, delay);
            let left = left_of(&mut canceller, minute, &voice, &heard);
            let share = power(&left) / power(&heard);
            assert!(
                share < 0.01,
                "{share} of an echo that is {delay} samples late"
            );
        }
    }

    #[test]
    fn a_word_that_is_said_over_the_start_of_a_sound_gets_through() {
        let (voice, word) = (speech(REPLY), speech("Stop."));
        for from in [RATE / 4, RATE / 2, RATE, 3 * RATE] {
            let mut heard = echo_of(&voice, 700);
            (heard[from..].iter_mut().zip(&word)).for_each(|(heard, word)| *heard += 0.6 * word);
            let mut canceller = Canceller::new(Playback::default(), Instant::now());
            let left = left_of(&mut canceller, 0, &voice, &heard);
            let share = power(&left[from..][..word.len()]) / (0.36 * power(&word));
            assert!(share > 0.5, "{share} of a word from sample {from}");
        }
    }
}
