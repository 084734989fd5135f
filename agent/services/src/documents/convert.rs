//! From a file's bytes to its text, or to the reason why it has none.

use anydoc::{ConvertError, Format};

use super::{LOCKED, markdown, pdf};
use crate::error::{Result, failed};
use crate::text;

pub(super) fn to_text(bytes: &[u8], extension: &str) -> Result<String> {
    match Format::from_bytes(bytes).or(Format::from_extension(extension)) {
        None => text::decode(bytes),
        Some(_) if bytes.is_empty() => Err(failed("the file is empty")),
        Some(Format::Pdf) => pdf::to_text(bytes),
        Some(format) => match anydoc::to_markdown_bytes(bytes, format) {
            Ok(converted) => Ok(markdown::to_plain(&converted)),
            Err(ConvertError::Encrypted) => Err(failed(LOCKED)),
            Err(error @ (ConvertError::Malformed { .. } | ConvertError::MissingPart { .. })) => {
                Err(failed(format!("it is damaged: {error}")))
            }
            Err(error) => Err(failed(format!("it can't be read: {error}"))),
        },
    }
}
