//! Requests to Apple's Vision framework, which works on the device.
#![expect(unsafe_code, reason = "calls Vision and Core Graphics")]

use std::sync::mpsc;
use std::time::Duration;

use image::GrayImage;
use objc2::AnyThread;
use objc2::rc::autoreleasepool;
use objc2_core_foundation::{CFData, CGRect};
use objc2_core_graphics::{
    CGBitmapInfo, CGColorRenderingIntent, CGColorSpace, CGDataProvider, CGImage,
};
use objc2_foundation::{NSArray, NSDictionary};
use objc2_vision::{VNImageRequestHandler, VNRequest};

use super::PixelRect;
use super::error::{Error, Result};

/// The first request after an update of macOS compiles its model, which is slow.
const PATIENCE: Duration = Duration::from_secs(90);

/// Runs a request on a thread of its own, which is abandoned if it hangs.
pub(super) fn in_time<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, finished) = mpsc::channel();
    std::thread::spawn(move || sender.send(autoreleasepool(|_| work())).ok());
    finished
        .recv_timeout(PATIENCE)
        .map_err(|cause| match cause {
            mpsc::RecvTimeoutError::Timeout => Error::OcrTimedOut(PATIENCE),
            mpsc::RecvTimeoutError::Disconnected => failed("the request was cut short"),
        })?
}

pub(super) fn perform(request: &VNRequest, page: &GrayImage) -> Result<()> {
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
pub(super) fn in_pixels(bounds: CGRect, page: &GrayImage) -> PixelRect {
    let (width, height) = (f64::from(page.width()), f64::from(page.height()));
    let (low, high) = (bounds.min(), bounds.max());
    PixelRect::between(
        (low.x * width) as u32,
        ((1.0 - high.y) * height) as u32,
        (high.x * width).ceil() as u32,
        ((1.0 - low.y) * height).ceil() as u32,
    )
}

pub(super) fn failed(cause: &str) -> Error {
    Error::OcrFailed(format!("Vision: {cause}"))
}
