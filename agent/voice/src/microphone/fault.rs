//! Why nothing can be heard, and what to do about it.

use std::time::Duration;

const MAC: bool = cfg!(target_os = "macos");

/// A microphone's trouble. Its text names the cause, and [`Fault::fix`] the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// There is no device at all.
    #[error("No microphone was found.")]
    Missing,
    /// The chosen device is not there.
    #[error("The microphone {0} was not found.")]
    NotFound(String),
    /// It went away while in use.
    #[error("The microphone was unplugged, or stopped sending sound.")]
    Unplugged,
    /// The system refuses access.
    #[error("Access to the microphone is denied.")]
    Denied,
    /// Every sample is exactly zero, which no room is.
    #[error("The microphone gives only silence.")]
    Zeros,
    /// Anything else, in the system's words.
    #[error("The microphone failed: {0}")]
    Failed(String),
}

impl Fault {
    /// What the user can do.
    pub fn fix(&self) -> &'static str {
        match self {
            Self::Missing | Self::Unplugged => "Connect one, and listening will resume.",
            Self::NotFound(_) => "Connect it, or choose another from `hushgate microphones`.",
            Self::Denied if MAC => {
                "Allow it in System Settings, under Privacy and Security, Microphone."
            }
            Self::Denied => "Add your user to the audio group, and log in again.",
            Self::Zeros if MAC => {
                "Unmute it, open the lid, or allow it under Privacy and Security."
            }
            Self::Zeros => "Unmute it, or choose another.",
            Self::Failed(_) => "Close other programs that use it, or choose another.",
        }
    }

    pub(super) fn failed(cause: impl ToString) -> Self {
        Self::Failed(cause.to_string())
    }
}

impl From<cpal::Error> for Fault {
    fn from(error: cpal::Error) -> Self {
        match error.kind() {
            cpal::ErrorKind::PermissionDenied => Self::Denied,
            cpal::ErrorKind::DeviceNotAvailable | cpal::ErrorKind::HostUnavailable => Self::Missing,
            _ => Self::failed(error),
        }
    }
}

/// Decides when exact zeros have gone on long enough to be a fault.
pub(super) struct ZeroWatch {
    run: Duration,
    patience: Duration,
}

impl Default for ZeroWatch {
    fn default() -> Self {
        Self {
            run: Duration::ZERO,
            patience: Duration::from_secs(5),
        }
    }
}

impl ZeroWatch {
    /// A headset with a noise gate gives zeros whenever nobody speaks. So once a device has given
    /// sound it gets longer, and longer again after each alarm.
    pub(super) fn sound(&mut self) {
        if self.run >= self.patience {
            self.patience = self.patience.saturating_mul(4);
        }
        self.patience = self.patience.max(Duration::from_secs(20));
        self.run = Duration::ZERO;
    }

    /// Counts more zeros, and says whether they are a fault by now.
    pub(super) fn silence(&mut self, length: Duration) -> bool {
        self.run += length;
        self.run >= self.patience
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_are_told_soon_at_first_and_a_noise_gate_does_not_nag() {
        let mut watch = ZeroWatch::default();
        let mut seconds_to_alarm = || {
            let seconds = (1..).find(|_| watch.silence(Duration::from_secs(1)));
            watch.sound();
            seconds.unwrap()
        };
        assert_eq!([(); 4].map(|()| seconds_to_alarm()), [5, 20, 80, 320]);
    }

    #[test]
    fn a_refusal_is_told_from_an_absence() {
        let fault = |kind| Fault::from(cpal::Error::new(kind));
        assert_eq!(fault(cpal::ErrorKind::PermissionDenied), Fault::Denied);
        assert_eq!(fault(cpal::ErrorKind::DeviceNotAvailable), Fault::Missing);
    }
}
