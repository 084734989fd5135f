//! The loudspeaker.

use std::ops::Range;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{FromSample, SampleFormat, SizedSample};

use crate::echo::volume;
use crate::resample::Resampler;
use crate::running::Running;
use crate::{Error, Playback, RATE};

/// Silence after a sound, so that it has left the device's buffer when the stream closes.
const TAIL: Duration = Duration::from_millis(120);
const LOOK_UP: Duration = Duration::from_millis(10);

/// Mono samples and their rate.
pub(crate) struct Audio(pub Vec<f32>, pub u32);

impl Audio {
    pub(crate) fn at_rate(&self, rate: u32) -> Result<Vec<f32>, Error> {
        let (mut resampler, mut samples) =
            (Resampler::between(self.1, rate as usize, 1)?, Vec::new());
        resampler.push(&self.0, &mut samples)?;
        resampler.push(
            &vec![0.0; (TAIL.as_secs_f32() * self.1 as f32) as usize],
            &mut samples,
        )?;
        Ok(samples)
    }

    /// Plays it on the default output, and returns when it has ended or `halted` turns true.
    pub(crate) fn play(
        &self,
        playback: Option<&Playback>,
        halted: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        let (device, config) = default_output()?;
        let (samples, mut echo) = (
            self.at_rate(config.sample_rate())?,
            Some(self.at_rate(RATE as u32)?),
        );
        let shared = playback.cloned();
        let handing = move |start, handed| {
            shared.as_ref().map_or(0..0, |playback| {
                echo.take()
                    .into_iter()
                    .for_each(|echo| playback.begin(start, echo));
                playback.lowered(handed)
            })
        };
        let played = match config.sample_format() {
            SampleFormat::I16 => play_as::<i16>(&device, config.config(), samples, handing, halted),
            SampleFormat::I32 => play_as::<i32>(&device, config.config(), samples, handing, halted),
            _ => play_as::<f32>(&device, config.config(), samples, handing, halted),
        };
        playback.filter(|_| halted()).inspect(|it| it.cut_short());
        played.map_err(|cause| Error::Output(format!("cannot play sound: {cause}")))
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
    mut handing: impl FnMut(Instant, usize) -> Range<usize> + Send + 'static,
    halted: &dyn Fn() -> bool,
) -> Result<(), cpal::Error> {
    let channels = usize::from(config.channels).max(1);
    let deadline = Instant::now()
        + Duration::from_secs(4 + samples.len() as u64 / u64::from(config.sample_rate.max(1)));
    let (finished, wait) = mpsc::sync_channel(1);
    let mut samples = samples.into_iter().enumerate();
    let (rate, mut handed, mut gain) = (config.sample_rate.max(1) as usize, 0, 1.0);
    let fill = move |buffer: &mut [T], info: &cpal::OutputCallbackInfo| {
        let time = info.timestamp();
        let latency = time.playback.saturating_duration_since(time.callback);
        handed += buffer.len() / channels;
        let lowered = handing(Instant::now() + latency, handed * RATE / rate);
        if samples.len() == 0 {
            let _ = finished.try_send(latency);
        }
        for frame in buffer.chunks_mut(channels) {
            let (at, sample) = samples.next().unwrap_or_default();
            // A step would click.
            gain += (volume(&lowered, at * RATE / rate) - gain) / 64.0;
            frame.fill(T::from_sample(sample * gain));
        }
    };
    let _running = Running::start(device.build_output_stream(config, fill, |_| {}, None)?)?;
    while !halted() {
        match wait.recv_timeout(LOOK_UP) {
            // Bluetooth can be later than the tail allows for.
            Ok(latency) => {
                std::thread::sleep(latency.saturating_sub(TAIL).min(Duration::from_millis(500)));
                break;
            }
            Err(_) if Instant::now() > deadline => {
                return Err(cpal::Error::new(cpal::ErrorKind::DeviceNotAvailable));
            }
            Err(_) => {}
        }
    }
    Ok(())
}
