//! Why an image could not be redacted. After any of these, there is nothing to send.

use std::io;
use std::time::Duration;

/// A failure to read, redact or encode an image.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are damaged, or in a format that is not read.
    #[error("not a readable PNG, JPEG, GIF or WebP image: {0}")]
    Decode(String),
    /// The image is over [`MAX_PIXELS`](super::MAX_PIXELS).
    #[error("the image is {width} by {height} pixels, over the limit of 64 megapixels")]
    TooLarge {
        /// Its width.
        width: u32,
        /// Its height.
        height: u32,
    },
    /// The image has no pixels.
    #[error("the image has no pixels")]
    Empty,
    /// The image holds more than could be read in reasonable time.
    #[error("the image holds over {0} separate lines of text or marks like text, too many to read")]
    TooMuchText(usize),
    /// The OCR program could not be started.
    #[error(
        "cannot start tesseract, which reads the screen (on Debian, install tesseract-ocr): {0}"
    )]
    OcrMissing(io::Error),
    /// OCR ended with an error, or left part of its work undone.
    #[error("OCR failed: {0}")]
    OcrFailed(String),
    /// OCR hung, and was given up.
    #[error("OCR gave no answer within {} s", .0.as_secs())]
    OcrTimedOut(Duration),
    /// The redacted image could not be encoded.
    #[error("cannot encode the redacted image: {0}")]
    Encode(String),
    /// A detector failed on the image's text.
    #[error(transparent)]
    Masking(#[from] crate::Error),
}

pub(super) type Result<T> = std::result::Result<T, Error>;
