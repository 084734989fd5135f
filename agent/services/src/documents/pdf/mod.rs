//! A PDF's text, in the order in which it is drawn, which keeps a cell's or a column's lines
//! together. Read by position, they are shuffled, and a piece of a value would not be masked.

mod blocks;
mod fields;
mod ink;
mod lines;
mod rows;
mod tables;
#[cfg(test)]
mod tests;
mod words;

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};

use self::tables::Part;
use super::LOCKED;
use crate::error::{Result, failed};

const END: &[u8] = b"%%EOF";
/// In bytes, besides padding.
const MOST_AFTER_END: usize = 1 << 14;

/// One scanned page does not cost the others.
pub(super) fn to_text(bytes: &[u8]) -> Result<String> {
    // The parser would make do with the pages and the fonts that are left.
    let ending = bytes
        .windows(END.len())
        .rev()
        .skip_while(|it| it.iter().all(|it| *it <= b' '));
    if !ending.take(MOST_AFTER_END).any(|it| it == END) {
        return Err(failed("it is damaged: its end is missing"));
    }
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) => failed(LOCKED),
        LoadPdfError::Decryption(cause) => failed(format!("it can't be read: {cause}")),
        LoadPdfError::Invalid => failed(format!("it is damaged: {error}")),
    })?;
    let cache = InterpreterCache::new();
    let (mut pages, mut has_text) = (Vec::new(), false);
    for page in pdf.pages().iter() {
        let layers = ink::of(page, &cache);
        let lines = Vec::from_iter(layers.iter().map(lines::of));
        let fields = fields::of(page, &lines.concat());
        let rows = (layers.iter().zip(lines))
            .flat_map(|(layer, lines)| rows::of(blocks::of(lines, &layer.rules), &layer.rules));
        let mut parts = Vec::from_iter(rows.map(Part::Row).chain(fields.map(Part::Text)));
        has_text |= !parts.is_empty();
        if parts.is_empty() {
            let number = pages.len() + 1;
            parts.push(Part::Text(format!(
                "(Page {number} has no text that can be read.)"
            )));
        }
        pages.push(parts);
    }
    if !has_text {
        return Err(failed(
            "the PDF has no text that can be read; it may be a scan",
        ));
    }
    Ok(tables::written(pages))
}
