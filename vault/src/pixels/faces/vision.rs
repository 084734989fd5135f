//! Apple Vision's face detector.
#![expect(unsafe_code, reason = "calls Vision")]

use image::GrayImage;
use objc2_vision::VNDetectFaceRectanglesRequest;

use crate::pixels::PixelRect;
use crate::pixels::apple::{failed, in_pixels, in_time, perform};
use crate::pixels::error::Result;

#[derive(Default)]
pub(in crate::pixels) struct Faces(());

impl Faces {
    pub(in crate::pixels) fn find(&mut self, grey: &GrayImage) -> Result<Vec<PixelRect>> {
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
}
