use std::path::PathBuf;

/// What can go wrong in hearing or speaking. A microphone's troubles are a [`crate::Fault`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A recording can't be read.
    #[error("{0}")]
    Recording(String),
    /// Audio comes at a rate that holds no speech, or that no device has.
    #[error("its sample rate of {0} Hz is outside 4,000 to 768,000 Hz")]
    Rate(u32),
    /// The weights can't be converted or loaded.
    #[error("cannot use the speech model {}: {cause}", path.display())]
    Model {
        /// The file at fault.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// Whisper failed on some audio.
    #[error("speech recognition failed: {0}")]
    Recognition(String),
    /// The wake name can't be listened for.
    #[error("the wake name {0:?} must be one to three words, with 3 to 30 letters in all")]
    WakeName(String),
    /// Speech or a sound could not be played.
    #[error("{0}")]
    Output(String),
}

impl Error {
    pub(crate) fn model(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self::Model {
            path: path.into(),
            cause: cause.to_string(),
        }
    }

    pub(crate) fn recognition(cause: impl ToString) -> Self {
        Self::Recognition(cause.to_string())
    }
}
