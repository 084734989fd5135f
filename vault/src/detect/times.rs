//! Keeps the looser detectors off timestamps and time zones.

use super::Scan;
use crate::text::{Shape, slice, starts_with_timestamp, zone_length};

/// `20270102T143000Z`.
const LONGEST_TIMESTAMP: usize = 16;

pub(super) fn clear(scan: &mut Scan) {
    let text = scan.text;
    for (index, token) in text.tokens().iter().enumerate() {
        if token.shape == Shape::Mixed {
            if token.len() <= LONGEST_TIMESTAMP && starts_with_timestamp(text.word(index)) {
                scan.clear(index..index + 1);
            }
        } else if token.shape == Shape::Mark(b'/') && text.joins(index, "/") {
            let start = text.at(index - 1).range().start;
            if let Some(length) = zone_length(slice(text.as_str(), start..text.as_str().len())) {
                scan.clear(text.tokens_in(&(start..start + length)));
            }
        }
    }
}
