//! Keeps capture through ALSA's PulseAudio plugin from spinning.
//!
//! The plugin reports data as soon as it has part of a period, and cpal then polls without pause
//! for the rest, which takes half a core. Reading a little behind the device avoids that. The
//! server buffers meanwhile, so nothing is lost, which would not hold for a sound card.

use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

/// How far behind the device to read.
const LAG: Duration = Duration::from_millis(40);
/// More CPU time than this for one period was spent polling for it.
const SPIN: Duration = Duration::from_micros(500);
/// Reading runs this much fast, so that a quick device builds up no backlog.
const HASTE: f64 = 0.998;

pub(super) struct Pacer {
    /// When the next period is to be read.
    due: Instant,
    cpu_time: Duration,
}

impl Pacer {
    /// A pacer, if the device needs one.
    pub(super) fn for_device(id: &str) -> Option<Self> {
        is_pulse_plugin(id)?.then(|| Self {
            due: Instant::now(),
            cpu_time: Duration::ZERO,
        })
    }

    /// Rests in the device's callback, which has just read `period` of audio.
    pub(super) fn keep_behind(&mut self, period: Duration) {
        let cpu_time =
            Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
        let now = Instant::now();
        if cpu_time > std::mem::replace(&mut self.cpu_time, cpu_time) + SPIN {
            self.due = now + LAG;
        }
        self.due += period.mul_f64(HASTE);
        std::thread::sleep(self.due.saturating_duration_since(now));
    }
}

#[cfg(target_os = "linux")]
fn is_pulse_plugin(id: &str) -> Option<bool> {
    let pcm = alsa::PCM::new(id, alsa::Direction::Capture, true).ok()?;
    let mut description = alsa::Output::buffer_open().ok()?;
    pcm.dump(&mut description).ok()?;
    Some(description.to_string().contains("PulseAudio"))
}

#[cfg(not(target_os = "linux"))]
fn is_pulse_plugin(_id: &str) -> Option<bool> {
    None
}
