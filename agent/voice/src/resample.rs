//! From a device's own rate and channels to 16 kHz mono.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _};

use crate::{Error, RATE};

pub(crate) struct Resampler {
    channels: usize,
    /// `None` when the rate is right already.
    filter: Option<Fft<f32>>,
    waiting: Vec<f32>,
    block: Vec<f32>,
}

impl Resampler {
    pub(crate) fn new(rate: u32, channels: usize) -> Result<Self, Error> {
        Self::between(rate, RATE, channels)
    }

    pub(crate) fn between(rate: u32, to: usize, channels: usize) -> Result<Self, Error> {
        if !(4_000..=768_000).contains(&rate) {
            return Err(Error::Rate(rate));
        }
        let from = rate as usize;
        let filter = (from != to)
            .then(|| Fft::new(from, to, from / 50, 1, FixedSync::Both))
            .transpose()
            .map_err(|_| Error::Rate(rate))?;
        Ok(Self {
            channels: channels.max(1),
            block: vec![0.0; filter.as_ref().map_or(0, |f| f.output_frames_max())],
            filter,
            waiting: Vec::new(),
        })
    }

    /// Appends to `out` whatever these frames complete.
    pub(crate) fn push(&mut self, interleaved: &[f32], out: &mut Vec<f32>) -> Result<(), Error> {
        let mono = interleaved.chunks_exact(self.channels).map(|frame| {
            // One NaN would stay in the detector's memory for good.
            let sum: f32 = frame.iter().filter(|sample| sample.is_finite()).sum();
            (sum / frame.len() as f32).clamp(-1.0, 1.0)
        });
        let Some(filter) = &mut self.filter else {
            out.extend(mono);
            return Ok(());
        };
        self.waiting.extend(mono);
        let mut used = 0;
        let (needed, room) = (filter.input_frames_next(), self.block.len());
        for chunk in self.waiting.chunks_exact(needed) {
            let input = InterleavedSlice::new(chunk, 1, needed).map_err(Error::recognition)?;
            let mut output =
                InterleavedSlice::new_mut(&mut self.block, 1, room).map_err(Error::recognition)?;
            let (_, made) = filter
                .process_into_buffer(&input, &mut output, None)
                .map_err(Error::recognition)?;
            out.extend(self.block[..made].iter().map(|s| s.clamp(-1.0, 1.0)));
            used += needed;
        }
        self.waiting.drain(..used);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two seconds of a tone in every channel, fed in uneven pieces.
    fn resampled(hertz: f32, rate: u32, channels: usize) -> Vec<f32> {
        let tone = (0..rate * 2).map(|i| {
            (f64::from(i) * f64::from(hertz) / f64::from(rate) * std::f64::consts::TAU).sin() as f32
        });
        let input: Vec<f32> = tone.flat_map(|s| vec![s * 0.5; channels]).collect();
        let mut resampler = Resampler::new(rate, channels).unwrap();
        let mut out = Vec::new();
        for piece in input.chunks(317 * channels) {
            resampler.push(piece, &mut out).unwrap();
        }
        out
    }

    #[test]
    fn pitch_and_length_survive_every_common_rate() {
        for rate in [
            8_000, 11_025, 16_000, 22_050, 24_000, 44_100, 48_000, 192_000,
        ] {
            let out = resampled(440.0, rate, 2);
            assert!(out.len().abs_diff(2 * RATE) < 1_000, "{rate}");
            let second = &out[RATE / 2..RATE / 2 + RATE];
            let rises = second.windows(2).filter(|w| w[0] < 0.0 && w[1] >= 0.0);
            assert!(rises.count().abs_diff(440) <= 1, "{rate}");
        }
    }

    #[test]
    fn what_is_too_high_does_not_fold_into_speech() {
        let out = resampled(14_000.0, 48_000, 1);
        assert!(out[RATE / 2..].iter().all(|s| s.abs() < 0.001));
    }

    #[test]
    fn samples_that_are_not_numbers_become_silence() {
        let mut out = Vec::new();
        let mut resampler = Resampler::new(16_000, 1).unwrap();
        resampler.push(&[f32::NAN, 9.0], &mut out).unwrap();
        assert_eq!(out, [0.0, 1.0]);
    }
}
