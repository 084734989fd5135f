//! The five sounds, made of pure tones. Each has a shape of its own, so that none relies on pitch.

use std::f32::consts::TAU;

const VOLUME: f32 = 0.25;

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sounds_are_short_distinct_and_free_of_clicks() {
        use Sound::*;
        let all = [Listening, Working, Asking, Done, Failed].map(|sound| sound.samples(48_000));
        for (index, samples) in all.iter().enumerate() {
            assert!(samples.len() < 24_000);
            assert!(samples.iter().any(|s| s.abs() > 0.2));
            assert!(samples.windows(2).all(|w| (w[0] - w[1]).abs() < 0.06));
            assert!(!all[..index].contains(samples));
        }
    }
}
