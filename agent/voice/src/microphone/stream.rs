//! One open device.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{ErrorKind, FromSample, Sample, SampleFormat, SizedSample};

use super::Fault;
use super::pacer::Pacer;
use crate::running::Running;

pub(super) const POLL: Duration = Duration::from_millis(200);
/// A device that sends nothing for this long has gone, whether or not the system says so.
const STALL: Duration = Duration::from_secs(6);
/// Samples are handed over in pieces this long, since waking a thread costs more than hearing.
const CHUNK: Duration = Duration::from_millis(48);
const WAITING_CHUNKS: usize = 200;

pub(super) struct Stream {
    pub(super) name: String,
    pub(super) rate: u32,
    pub(super) channels: usize,
    pub(super) opened: Instant,
    last_chunk: Instant,
    chunks: Receiver<Result<Chunk, Fault>>,
    _running: Running,
}

pub(super) struct Chunk {
    pub(super) samples: Vec<f32>,
    pub(super) length: Duration,
    /// When the last sample was captured.
    pub(super) end: Instant,
    /// Whether chunks before this one found the queue full.
    pub(super) after_loss: bool,
}

impl Chunk {
    pub(super) fn has_sound(&self) -> bool {
        self.samples.iter().any(|&sample| sample != 0.0)
    }
}

impl Stream {
    pub(super) fn open(choices: &[String]) -> Result<Self, Fault> {
        crate::quiet_audio_library();
        if access_is_denied() {
            return Err(Fault::Denied);
        }
        let device = choose(choices)?;
        let config = device
            .default_input_config()
            .map_err(|error| match Fault::from(error) {
                // ALSA always has a default device, even with no sound card behind it.
                Fault::Failed(_) if super::microphones().is_ok_and(|all| all.is_empty()) => {
                    Fault::Missing
                }
                fault => fault,
            })?;
        let (sender, chunks) = mpsc::sync_channel(WAITING_CHUNKS);
        let record = match config.sample_format() {
            SampleFormat::I8 => record::<i8>,
            SampleFormat::U8 => record::<u8>,
            SampleFormat::I16 => record::<i16>,
            SampleFormat::U16 => record::<u16>,
            SampleFormat::I24 => record::<cpal::I24>,
            SampleFormat::I32 => record::<i32>,
            SampleFormat::F64 => record::<f64>,
            _ => record::<f32>,
        };
        let running = Running::start(record(&device, config.config(), sender)?)?;
        Ok(Self {
            name: device.description()?.name().to_owned(),
            rate: config.sample_rate(),
            channels: config.channels().into(),
            opened: Instant::now(),
            last_chunk: Instant::now(),
            chunks,
            _running: running,
        })
    }

    /// The next chunk, if one comes soon.
    pub(super) fn next(&mut self) -> Result<Option<Chunk>, Fault> {
        match self.chunks.recv_timeout(POLL) {
            Ok(chunk) => {
                self.last_chunk = Instant::now();
                chunk.map(Some)
            }
            Err(mpsc::RecvTimeoutError::Timeout) if self.last_chunk.elapsed() < STALL => Ok(None),
            Err(_) => Err(Fault::Unplugged),
        }
    }
}

/// A chosen device is never swapped for the default: that might be a microphone in another room.
fn choose(choices: &[String]) -> Result<cpal::Device, Fault> {
    if choices.is_empty() {
        return cpal::default_host()
            .default_input_device()
            .ok_or(Fault::Missing);
    }
    let devices = super::devices()?;
    let find = |choice: &String| {
        let part = choice.to_lowercase();
        let exact = devices
            .iter()
            .find(|(input, _)| input.id == *choice || input.name == *choice);
        exact.or_else(|| {
            devices
                .iter()
                .find(|(input, _)| input.name.to_lowercase().contains(&part))
        })
    };
    let found = choices
        .iter()
        .find_map(find)
        .map(|(_, device)| device.clone());
    found.ok_or_else(|| Fault::NotFound(choices.join(" or ")))
}

fn record<T: SizedSample>(
    device: &cpal::Device,
    mut config: cpal::StreamConfig,
    sender: SyncSender<Result<Chunk, Fault>>,
) -> Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let per_second = f64::from(config.sample_rate.max(1)) * f64::from(config.channels.max(1));
    let length_of = move |samples: usize| Duration::from_secs_f64(samples as f64 / per_second);
    let errors = sender.clone();
    let (mut samples, mut after_loss) = (Vec::new(), false);
    let mut pacer = Pacer::for_device(device.id()?.id());
    if pacer.is_some() {
        // Each period costs a round trip to the sound server.
        config.buffer_size = cpal::BufferSize::Fixed(config.sample_rate / 25);
    }
    let on_data = move |data: &[T], info: &cpal::InputCallbackInfo| {
        samples.extend(data.iter().map(|&sample| f32::from_sample(sample)));
        let (length, period) = (length_of(samples.len()), length_of(data.len()));
        // Audio that waited in a buffer must not pass for audio from after a question's end.
        let time = info.timestamp();
        let waited = (time.callback.saturating_duration_since(time.capture)).saturating_sub(period);
        if length >= CHUNK {
            let now = Instant::now();
            let chunk = Chunk {
                end: now.checked_sub(waited).unwrap_or(now),
                samples: std::mem::take(&mut samples),
                length,
                after_loss,
            };
            after_loss = sender.try_send(Ok(chunk)).is_err();
        }
        if let Some(pacer) = &mut pacer {
            pacer.keep_behind(period);
        }
    };
    let on_error = move |error: cpal::Error| {
        let fault = match error.kind() {
            ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => return,
            ErrorKind::PermissionDenied => Fault::Denied,
            _ => Fault::Unplugged,
        };
        let _ = errors.try_send(Err(fault));
    };
    device.build_input_stream(config, on_data, on_error, None)
}

/// Without permission macOS opens the stream all the same, and fills it with zeros.
#[cfg(target_os = "macos")]
#[expect(unsafe_code, reason = "AVFoundation has no safe binding")]
fn access_is_denied() -> bool {
    use objc2_av_foundation::{AVAuthorizationStatus as Status, AVCaptureDevice, AVMediaTypeAudio};
    // SAFETY: the constant is never written after the framework loads. The query may be made from
    // any thread, and throws only for a media type other than audio or video.
    let status = unsafe {
        AVMediaTypeAudio.map(|audio| AVCaptureDevice::authorizationStatusForMediaType(audio))
    };
    status == Some(Status::Denied) || status == Some(Status::Restricted)
}

#[cfg(not(target_os = "macos"))]
fn access_is_denied() -> bool {
    false
}
