//! From a file's bytes to its text, or to the reason why it has none.

use std::sync::LazyLock;

use anydoc::{ConvertError, Format};
use pdf_inspector::PdfError;
use regex::Regex;

use super::markdown;
use crate::error::{Result, failed};
use crate::text;

const LOCKED: &str = "it is locked with a password; open it in its app, or save a copy without one";

pub(super) fn to_text(bytes: &[u8], extension: &str) -> Result<String> {
    match Format::from_bytes(bytes).or(Format::from_extension(extension)) {
        None => text::decode(bytes),
        Some(_) if bytes.is_empty() => Err(failed("the file is empty")),
        Some(Format::Pdf) => pdf(bytes),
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

/// Page by page, so that one scanned page does not cost the others.
fn pdf(bytes: &[u8]) -> Result<String> {
    let pages = match pdf_inspector::extract_pages_markdown_mem(bytes, None) {
        Ok(extracted) => extracted.pages,
        Err(PdfError::Encrypted) => return Err(failed(LOCKED)),
        Err(error) => return Err(failed(format!("it is damaged: {error}"))),
    };
    // A font with no table of its letters gives a cipher, which a model could read and the vault not.
    let is_readable = |page: &pdf_inspector::PageMarkdown| !page.needs_ocr;
    if !pages.iter().any(is_readable) {
        return Err(failed(
            "the PDF has no text that can be read; it may be a scan",
        ));
    }
    let texts = pages.iter().map(|page| match is_readable(page) {
        true => unwrapped(&markdown::to_plain(&page.markdown)),
        false => format!("(Page {} has no text that can be read.)", page.page + 1),
    });
    Ok(texts.collect::<Vec<_>>().join("\n\n"))
}

/// A narrow cell breaks an email address over two lines, and half of one would not be masked.
fn unwrapped(text: &str) -> String {
    #[expect(clippy::expect_used, reason = "a literal, which the tests compile")]
    static BROKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?:(@\S*) ([a-z]{1,2}|[a-z0-9-]*\.[a-z0-9.-]*[a-z])|(@[a-z0-9-]+\.) ([a-z]+)) \|",
        )
        .expect("a valid pattern")
    });
    BROKEN.replace_all(text, "$1$2$3$4 |").into_owned()
}
