//! Displays and their pixels. ScreenCaptureKit answers on its own queue, so only plain data
//! crosses back from there.

use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use block2::RcBlock;
use image::RgbaImage;
use objc2::AnyThread;
use objc2::rc::autoreleasepool;
use objc2_core_foundation::{CGPoint, CGRect, CGSize};
use objc2_core_graphics::{
    CGBitmapContextCreate, CGColorSpace, CGContext, CGDirectDisplayID, CGDisplayBounds, CGError,
    CGGetActiveDisplayList, CGImage, CGImageAlphaInfo, CGWindowID,
};
use objc2_foundation::{NSArray, NSError};
use objc2_screen_capture_kit::{
    SCContentFilter, SCScreenshotManager, SCShareableContent, SCStreamConfiguration,
};

use super::geometry::area_of;
use crate::error::Doing;
use crate::{Area, Error, Result};

const MAX_DISPLAYS: u32 = 32;
const TIME_LIMIT: Duration = Duration::from_secs(15);

type Answer = Sender<Result<RgbaImage, String>>;

/// The displays that are awake. The system lists the main one first.
pub(super) fn displays() -> Result<Vec<(CGDirectDisplayID, Area)>> {
    let mut ids = [0; MAX_DISPLAYS as usize];
    let mut count = 0;
    // SAFETY: `ids` has room for the number of displays that is asked for.
    let status = unsafe { CGGetActiveDisplayList(MAX_DISPLAYS, ids.as_mut_ptr(), &mut count) };
    if status != CGError::Success {
        return Err(Error::system("list the displays", status.0));
    }
    let ids = ids.into_iter().take(count as usize);
    Ok(ids.map(|id| (id, area_of(CGDisplayBounds(id)))).collect())
}

/// The display at `monitor` at its full resolution, without the pointer or the `hidden` windows.
pub(super) fn display(monitor: Area, hidden: Vec<CGWindowID>) -> Result<RgbaImage> {
    let found = displays()?.into_iter().find(|(_, area)| *area == monitor);
    let (id, _) = found.ok_or(Error::NoDisplay)?;
    let (answer, answered) = channel();
    let handler = RcBlock::new(
        move |content: *mut SCShareableContent, error: *mut NSError| {
            // SAFETY: each argument is null, or valid until the handler returns.
            let (content, error) = unsafe { (content.as_ref(), error.as_ref()) };
            if content
                .and_then(|content| shoot(content, id, &hidden, answer.clone()))
                .is_none()
            {
                let _ = answer.send(Err(cause(error)));
            }
        },
    );
    // SAFETY: the framework copies the block, and all that it holds may go to another thread.
    autoreleasepool(|_| unsafe {
        SCShareableContent::getShareableContentExcludingDesktopWindows_onScreenWindowsOnly_completionHandler(false, true, &handler);
    });
    let image = answered.recv_timeout(TIME_LIMIT);
    image
        .doing("capture the screen")?
        .doing("capture the screen")
}

/// The same through xcap, whose older call can leave no window out, and makes macOS 15 warn the user.
pub(super) fn display_as_it_is(monitor: Area) -> Result<RgbaImage> {
    let middle = monitor.center();
    let display = xcap::Monitor::from_point(middle.x as i32, middle.y as i32);
    display
        .and_then(|display| display.capture_image())
        .doing("capture the screen")
}

fn shoot(
    content: &SCShareableContent,
    id: CGDirectDisplayID,
    hidden: &[CGWindowID],
    answer: Answer,
) -> Option<()> {
    let handler = RcBlock::new(move |image: *mut CGImage, error: *mut NSError| {
        // SAFETY: each argument is null, or valid until the handler returns.
        let (image, error) = unsafe { (image.as_ref(), error.as_ref()) };
        // Nobody listens any more after the time limit.
        let _ = answer.send(image.and_then(pixels).ok_or_else(|| cause(error)));
    });
    // SAFETY: these are plain getters, setters and initialisers, on objects that only this thread
    // has. The framework copies the block, and all that it holds may go to another thread.
    unsafe {
        let display = content.displays().iter().find(|d| d.displayID() == id)?;
        let mut windows = content.windows().to_vec();
        windows.retain(|window| hidden.contains(&window.windowID()));
        let filter = SCContentFilter::initWithDisplay_excludingWindows(
            SCContentFilter::alloc(),
            &display,
            &NSArray::from_retained_slice(&windows),
        );
        let (size, scale) = (
            filter.contentRect().size,
            f64::from(filter.pointPixelScale()),
        );
        let settings = SCStreamConfiguration::new();
        settings.setWidth((size.width * scale).round() as usize);
        settings.setHeight((size.height * scale).round() as usize);
        settings.setShowsCursor(false);
        SCScreenshotManager::captureImageWithFilter_configuration_completionHandler(
            &filter,
            &settings,
            Some(&handler),
        );
    }
    Some(())
}

/// Draws the image into a buffer of known layout, whatever its own row length and channel order.
fn pixels(image: &CGImage) -> Option<RgbaImage> {
    let (width, height) = (CGImage::width(Some(image)), CGImage::height(Some(image)));
    let mut buffer = RgbaImage::new(width.try_into().ok()?, height.try_into().ok()?);
    let colours = CGColorSpace::new_device_rgb()?;
    let (data, layout) = (
        buffer.as_mut_ptr().cast(),
        CGImageAlphaInfo::PremultipliedLast.0,
    );
    // SAFETY: the buffer has `height` rows of `4 * width` bytes, and outlives the context.
    let context = unsafe {
        CGBitmapContextCreate(data, width, height, 8, 4 * width, Some(&colours), layout)
    }?;
    let whole = CGRect::new(CGPoint::ZERO, CGSize::new(width as f64, height as f64));
    CGContext::draw_image(Some(&context), whole, Some(image));
    drop(context);
    Some(buffer)
}

fn cause(error: Option<&NSError>) -> String {
    let described = error.map(|error| error.localizedDescription().to_string());
    described.unwrap_or_else(|| "the display gave no image".into())
}
