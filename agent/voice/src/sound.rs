//! The five sounds, made of pure tones. Each has a shape of its own, so that none relies on pitch.

use std::f32::consts::TAU;

use crate::RATE;

const VOLUME: f32 = 0.25;
/// A third of the shortest note, at the microphone's rate.
const FRAME: usize = RATE / 64;
/// The share of a frame's power that one pitch has in a note. A voice spreads over many.
const PURE: f32 = 0.9;

/// What the assistant is doing, for the ear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sound {
    /// Two rising notes: speak now.
    Listening,
    /// One soft tick: the request was taken.
    Working,
    /// One high note twice: answer now.
    Asking,
    /// Three rising notes.
    Done,
    /// Two low falling notes.
    Failed,
}

impl Sound {
    const ALL: [Self; 5] = [
        Self::Listening,
        Self::Working,
        Self::Asking,
        Self::Done,
        Self::Failed,
    ];

    /// Each note's hertz and seconds.
    fn notes(self) -> &'static [(f32, f32)] {
        match self {
            Self::Listening => &[(880.0, 0.07), (1319.0, 0.09)],
            Self::Working => &[(988.0, 0.05)],
            Self::Asking => &[(1568.0, 0.06), (1568.0, 0.06)],
            Self::Done => &[(1047.0, 0.06), (1319.0, 0.06), (1568.0, 0.1)],
            Self::Failed => &[(440.0, 0.13), (311.0, 0.2)],
        }
    }

    pub(crate) fn samples(self, rate: u32) -> Vec<f32> {
        let rate = rate as f32;
        let note = |&(hertz, seconds): &(f32, f32)| {
            (0..(seconds * rate) as usize).map(move |index| {
                let time = index as f32 / rate;
                // Fading in and out keeps the edges from clicking.
                let swell = (time / seconds * TAU / 2.0).sin();
                VOLUME * swell * (time * hertz * TAU).sin()
            })
        };
        self.notes().iter().flat_map(note).collect()
    }
}

/// What the microphone heard, with the notes of these sounds silenced. They can be louder than
/// the user. A room leaves their pitch as it is, so it does not matter when they were played.
pub(crate) fn without_notes(heard: &[f32]) -> Vec<f32> {
    let mut left = heard.to_vec();
    for (index, frame) in heard.chunks(FRAME).enumerate() {
        let power: f32 = frame.iter().map(|it| it * it).sum();
        let mut notes = Sound::ALL.iter().flat_map(|sound| sound.notes());
        if notes.any(|(hertz, _)| power_at(frame, *hertz) > PURE * power) {
            // A frame in which a note swells or gives way to the next is not pure.
            left[index.saturating_sub(1) * FRAME..heard.len().min((index + 2) * FRAME)].fill(0.0);
        }
    }
    left
}

fn power_at(frame: &[f32], hertz: f32) -> f32 {
    let (mut sine, mut cosine) = (0.0, 0.0);
    for (index, sample) in frame.iter().enumerate() {
        let angle = index as f32 * hertz * TAU / RATE as f32;
        sine += sample * angle.sin();
        cosine += sample * angle.cos();
    }
    2.0 * (sine * sine + cosine * cosine) / frame.len() as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sounds_are_short_distinct_and_free_of_clicks() {
        let all = Sound::ALL.map(|sound| sound.samples(48_000));
        for (index, samples) in all.iter().enumerate() {
            assert!(samples.len() < 24_000);
            assert!(samples.iter().any(|s| s.abs() > 0.2));
            assert!(samples.windows(2).all(|w| (w[0] - w[1]).abs() < 0.06));
            assert!(!all[..index].contains(samples));
        }
    }

    fn share_left(heard: &[f32]) -> f32 {
        let power = |samples: &[f32]| samples.iter().map(|it| it * it).sum::<f32>();
        power(&without_notes(heard)) / power(heard)
    }

    #[test]
    fn each_sound_is_taken_out_whenever_it_comes() {
        for (sound, delay) in Sound::ALL
            .iter()
            .flat_map(|it| [(it, 0), (it, 77), (it, 190)])
        {
            let heard = [vec![0.0; delay], sound.samples(RATE as u32), vec![0.0; 900]];
            let share = share_left(&heard.concat());
            assert!(share < 0.01, "{share} of {sound:?}, {delay} samples late");
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_voice_is_left_in() {
        let said = crate::Speaker::new(None, false).synthesise(&crate::Speakable::exact("Stop."));
        let share = share_left(&said.unwrap().at_rate(RATE as u32).unwrap());
        assert!(share > 0.95, "{share}");
    }
}
