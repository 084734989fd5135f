//! Local hearing and speech. No audio leaves this crate, and none that it hears is written anywhere.
//!
//! Hearing is one pipeline, whatever the source:
//!
//! ```text
//! Microphone or Wav ─> Segmenter ─> Cut ─> Ear (Whisper, WakeName) ─> Heard
//! ```
//!
//! The [`Segmenter`] is cheap and always runs. The [`Ear`] is costly, so for each phrase its caller
//! gives a [`Focus`], and it does no more than that needs.
//!
//! Speaking goes through a [`Speaker`], which takes [`Speakable`] text and [`Sound`]s. [`Outputs`]
//! mutes the loudspeakers while an answer is awaited.

mod ear;
mod echo;
mod error;
mod microphone;
mod mute;
mod output;
mod recording;
mod resample;
mod running;
mod segmenter;
mod sound;
mod speakable;
mod speaker;
mod transcriber;
mod wake;
mod wav;
mod whisper;

pub use ear::{Ear, Focus, Heard, Kind};
pub use echo::Playback;
pub use error::Error;
pub use microphone::{Fault, Input, Microphone, Signal, check_microphone, microphones};
pub use mute::{Muted, Outputs};
pub use recording::Summary;
pub use segmenter::{Cut, Pace, Phrase, Segmenter};
pub use sound::Sound;
pub use speakable::Speakable;
pub use speaker::{Speaker, Voice, check_speech_output};
pub use transcriber::sounds_like_stop;
pub use wake::WakeName;
pub use wav::Wav;
pub use whisper::{Whisper, convert_weights};

/// Samples a second, for the detector and for Whisper.
const RATE: usize = 16_000;

/// How long this many samples last at [`RATE`].
fn duration_of(samples: usize) -> std::time::Duration {
    std::time::Duration::from_secs_f64(samples as f64 / RATE as f64)
}

/// Keeps ALSA from printing its own complaints from this thread. They would repeat at every
/// retry, and a screen reader would read them all.
fn quiet_audio_library() {
    #[cfg(target_os = "linux")]
    drop(alsa::Output::local_error_handler());
}
