//! Apple's Vision framework, which finds text and faces on the device.
#![expect(unsafe_code, reason = "calls Vision and Core Graphics")]

use std::sync::mpsc;
use std::time::Duration;

use image::{GrayImage, Luma, imageops};
use objc2::AnyThread;
use objc2::rc::autoreleasepool;
use objc2_core_foundation::{CFData, CGRect};
use objc2_core_graphics::{
    CGBitmapInfo, CGColorRenderingIntent, CGColorSpace, CGDataProvider, CGImage,
};
use objc2_foundation::{NSArray, NSDictionary, NSRange};
use objc2_vision::{
    VNDetectFaceRectanglesRequest, VNImageRequestHandler, VNRecognizeTextRequest,
    VNRecognizedTextObservation, VNRequest, VNRequestTextRecognitionLevel,
};

use super::Reading;
use crate::pixels::PixelRect;
use crate::pixels::error::{Error, Result};

/// The first request after an update of macOS compiles its model, which is slow.
const PATIENCE: Duration = Duration::from_secs(90);
/// Lines are stacked up to this height, as each request has a fixed cost.
const SHEET_HEIGHT: u32 = 1200;

#[derive(Default)]
pub(super) struct Engine;

impl Engine {
    /// Vision keeps its own model loaded.
    pub(super) fn warm_up(&mut self) -> Result<()> {
        Ok(())
    }

    /// The words of pages that hold one line each.
    pub(super) fn read_lines(&mut self, pages: &[GrayImage]) -> Result<Vec<Vec<Reading>>> {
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

    /// The lines of pages that may have text anywhere.
    pub(super) fn read_pictures(&self, pages: &[GrayImage]) -> Result<Vec<Vec<Vec<Reading>>>> {
        pages
            .iter()
            .cloned()
            .map(|page| in_time(move || recognize(&page)))
            .collect()
    }
}

pub(in crate::pixels) fn faces(grey: &GrayImage) -> Result<Vec<PixelRect>> {
    // Vision refuses the very smallest images, which could show no face.
    if grey.width().min(grey.height()) < 16 {
        return Ok(Vec::new());
    }
    let grey = grey.clone();
    in_time(move || {
        // SAFETY: `new` takes no arguments, and a request may be made on any thread.
        let request = unsafe { VNDetectFaceRectanglesRequest::new() };
        perform(&request, &grey)?;
        // SAFETY: the request has finished, so nothing else writes its results.
        let found = unsafe { request.results() }.ok_or_else(|| failed("no result"))?;
        // SAFETY: reads a plain property of an observation that is retained here.
        let faces = found
            .iter()
            .map(|face| in_pixels(unsafe { face.boundingBox() }, &grey));
        // Vision's box ends at the brows and the chin.
        Ok(faces
            .map(|face| face.grown(face.width / 4, face.height / 3))
            .collect())
    })
}

/// Runs a request on a thread of its own, which is abandoned if it hangs.
fn in_time<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let (sender, finished) = mpsc::channel();
    std::thread::spawn(move || sender.send(autoreleasepool(|_| work())).ok());
    finished
        .recv_timeout(PATIENCE)
        .map_err(|cause| match cause {
            mpsc::RecvTimeoutError::Timeout => Error::OcrTimedOut(PATIENCE),
            mpsc::RecvTimeoutError::Disconnected => failed("the request was cut short"),
        })?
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

fn perform(request: &VNRequest, page: &GrayImage) -> Result<()> {
    let (width, height) = (page.width() as usize, page.height() as usize);
    let provider = CGDataProvider::with_cf_data(Some(&CFData::from_bytes(page.as_raw())));
    // SAFETY: the provider owns a copy of `width * height` bytes, one for each grey pixel, and a
    // null decode array is allowed.
    let image = unsafe {
        CGImage::new(
            width,
            height,
            8,
            8,
            width,
            CGColorSpace::new_device_gray().as_deref(),
            CGBitmapInfo::empty(),
            provider.as_deref(),
            std::ptr::null(),
            false,
            CGColorRenderingIntent::RenderingIntentDefault,
        )
    }
    .ok_or_else(|| failed("the image was refused"))?;
    // SAFETY: the options are empty, so none has a wrong type, and the handler retains the image.
    let handler = unsafe {
        VNImageRequestHandler::initWithCGImage_options(
            VNImageRequestHandler::alloc(),
            &image,
            &NSDictionary::new(),
        )
    };
    handler
        .performRequests_error(&NSArray::from_slice(&[request]))
        .map_err(|error| failed(&error.localizedDescription().to_string()))
}

/// Vision measures from the bottom left corner, in fractions of the image.
fn in_pixels(bounds: CGRect, page: &GrayImage) -> PixelRect {
    let (width, height) = (f64::from(page.width()), f64::from(page.height()));
    let (low, high) = (bounds.min(), bounds.max());
    PixelRect::between(
        (low.x * width) as u32,
        ((1.0 - high.y) * height) as u32,
        (high.x * width).ceil() as u32,
        ((1.0 - low.y) * height).ceil() as u32,
    )
}

fn failed(cause: &str) -> Error {
    Error::OcrFailed(format!("Vision: {cause}"))
}
