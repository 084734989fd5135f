//! Apple Vision's reading of text.
#![expect(unsafe_code, reason = "calls Vision")]

use image::{GrayImage, Luma, imageops};
use objc2_foundation::NSRange;
use objc2_vision::{
    VNRecognizeTextRequest, VNRecognizedTextObservation, VNRequestTextRecognitionLevel,
};

use super::Reading;
use super::by_strips::{Page, Reader};
use crate::pixels::apple::{failed, in_pixels, in_time, perform};
use crate::pixels::error::Result;

/// Lines are stacked up to this height, as each request has a fixed cost.
const SHEET_HEIGHT: u32 = 1200;

#[derive(Default)]
pub(super) struct Vision;

impl Reader for Vision {
    const NAME: &str = "Vision";

    /// Vision keeps its own model loaded.
    fn warm_up(&mut self) -> Result<()> {
        Ok(())
    }

    fn read_lines(&mut self, pages: &[GrayImage]) -> Result<Vec<Vec<Reading>>> {
        let pitch = pages.iter().map(GrayImage::height).fold(1, u32::max);
        let mut read = Vec::new();
        for batch in pages.chunks((SHEET_HEIGHT / pitch).max(1) as usize) {
            // Vision does badly on images that are only a few dozen pixels across.
            let width = batch.iter().map(GrayImage::width).fold(256, u32::max);
            let mut sheet =
                GrayImage::from_pixel(width, (pitch * batch.len() as u32).max(256), Luma([255]));
            for (slot, page) in (0..).zip(batch) {
                imageops::replace(&mut sheet, page, 0, i64::from(slot * pitch));
            }
            let mut slots: Vec<Vec<Reading>> = batch.iter().map(|_| Vec::new()).collect();
            for word in in_time(move || recognize(&sheet))?.into_iter().flatten() {
                if let Some(slot) = slots.get_mut((word.rect.center().1 / pitch) as usize) {
                    slot.push(word);
                }
            }
            read.extend(slots);
        }
        Ok(read)
    }

    fn read_pictures(&mut self, pages: &[GrayImage]) -> Result<Vec<Page>> {
        pages
            .iter()
            .cloned()
            .map(|page| in_time(move || recognize(&page)))
            .collect()
    }
}

fn recognize(page: &GrayImage) -> Result<Vec<Vec<Reading>>> {
    let request = VNRecognizeTextRequest::new();
    request.setRecognitionLevel(VNRequestTextRecognitionLevel::Accurate);
    // Correction would turn names and keys into dictionary words.
    request.setUsesLanguageCorrection(false);
    request.setMinimumTextHeight(0.0);
    perform(&request, page)?;
    let lines = request.results().ok_or_else(|| failed("no result"))?;
    Ok(lines.iter().map(|line| words(&line, page)).collect())
}

fn words(line: &VNRecognizedTextObservation, page: &GrayImage) -> Vec<Reading> {
    let Some(best) = line.topCandidates(1).firstObject() else {
        return Vec::new();
    };
    let (mut words, mut offset) = (Vec::new(), 0);
    for word in best.string().to_string().split(' ') {
        let range = NSRange::new(offset, word.encode_utf16().count());
        offset += range.length + 1;
        if word.is_empty() {
            continue;
        }
        // SAFETY: the range is in UTF-16 units and inside the candidate's own string, and
        // `boundingBox` is a plain property.
        let bounds = unsafe {
            let own = best.boundingBoxForRange_error(range).ok();
            // An empty box would leave the word unpainted, so it takes its line's.
            own.map(|found| found.boundingBox())
                .filter(|bounds| !bounds.is_empty())
                .unwrap_or_else(|| line.boundingBox())
        };
        words.push(Reading {
            text: word.to_owned(),
            rect: in_pixels(bounds, page),
            confidence: best.confidence(),
        });
    }
    words
}
