//! The five sounds, made of pure tones. Each has a shape of its own, so that none relies on pitch.

use std::f32::consts::TAU;
use std::sync::mpsc;
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{FromSample, SampleFormat, SizedSample};

use crate::Error;
use crate::running::Running;

const VOLUME: f32 = 0.25;
/// Played after the tones, so that they have left the device's buffer when the stream closes.
const TAIL_SECONDS: f32 = 0.12;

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

    fn samples(self, rate: u32) -> Vec<f32> {
        let rate = rate as f32;
        let note = |&(hertz, seconds): &(f32, f32)| {
            (0..(seconds * rate) as usize).map(move |index| {
                let time = index as f32 / rate;
                // Fading in and out keeps the edges from clicking.
                let swell = (time / seconds * TAU / 2.0).sin();
                VOLUME * swell * (time * hertz * TAU).sin()
            })
        };
        let tail = std::iter::repeat_n(0.0, (TAIL_SECONDS * rate) as usize);
        self.notes().iter().flat_map(note).chain(tail).collect()
    }

    /// Plays it on the default output, and returns when it has ended.
    pub(crate) fn play(self) -> Result<(), Error> {
        let (device, config) = default_output()?;
        let samples = self.samples(config.sample_rate());
        match config.sample_format() {
            SampleFormat::I16 => play_as::<i16>(&device, config.config(), samples),
            SampleFormat::I32 => play_as::<i32>(&device, config.config(), samples),
            _ => play_as::<f32>(&device, config.config(), samples),
        }
        .map_err(|cause| Error::Output(format!("cannot play sounds: {cause}")))
    }
}

pub(crate) fn default_output() -> Result<(cpal::Device, cpal::SupportedStreamConfig), Error> {
    crate::quiet_audio_library();
    let usable = |device: cpal::Device| device.default_output_config().ok().map(|c| (device, c));
    let output = cpal::default_host()
        .default_output_device()
        .and_then(usable);
    output.ok_or_else(|| {
        Error::Output("there is no sound output; connect loudspeakers or headphones".into())
    })
}

fn play_as<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: cpal::StreamConfig,
    samples: Vec<f32>,
) -> Result<(), cpal::Error> {
    let channels = usize::from(config.channels).max(1);
    let (finished, wait) = mpsc::sync_channel(1);
    let mut samples = samples.into_iter();
    let fill = move |buffer: &mut [T], info: &cpal::OutputCallbackInfo| {
        if samples.len() == 0 {
            let time = info.timestamp();
            let _ = finished.try_send(time.playback.saturating_duration_since(time.callback));
        }
        for frame in buffer.chunks_mut(channels) {
            frame.fill(T::from_sample(samples.next().unwrap_or(0.0)));
        }
    };
    let stream = device.build_output_stream(config, fill, |_| {}, None)?;
    let _running = Running::start(stream)?;
    let latency = wait.recv_timeout(Duration::from_secs(4));
    let latency = latency.map_err(|_| cpal::Error::new(cpal::ErrorKind::DeviceNotAvailable))?;
    // Bluetooth can be later than the tail allows for.
    let tail = Duration::from_secs_f32(TAIL_SECONDS);
    std::thread::sleep(latency.saturating_sub(tail).min(Duration::from_millis(500)));
    Ok(())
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
