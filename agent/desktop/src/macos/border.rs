//! The border and the marks: a clear panel over each display, on all Spaces, that ignores the mouse.

use std::sync::{Mutex, PoisonError};

use dispatch2::MainThreadBound;
use objc2::rc::Retained;
use objc2::{AnyThread, MainThreadMarker, MainThreadOnly};
use objc2_app_kit::{
    NSBackingStoreType, NSBox, NSBoxType, NSColor, NSImage, NSImageView, NSPanel,
    NSScreenSaverWindowLevel, NSView, NSWindowAnimationBehavior,
    NSWindowCollectionBehavior as Behavior, NSWindowStyleMask,
};
use objc2_foundation::{NSData, NSPoint, NSRect, NSSize};

use super::main_thread::on_main;
use super::windows::flipped;
use crate::Area;
use crate::platform::{BORDER_RGB, BORDER_WIDTH, Patch};

#[derive(Default)]
pub(super) struct Overlay(Mutex<Option<MainThreadBound<Vec<Retained<NSPanel>>>>>);

impl Overlay {
    pub(super) fn set(
        &self,
        monitors: &[Area],
        content: impl Fn(Area, MainThreadMarker) -> Retained<NSView> + Sync,
    ) {
        on_main(|main| {
            let panels = monitors
                .iter()
                .map(|area| show(*area, &content(*area, main), main))
                .collect();
            let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let old = slot.replace(MainThreadBound::new(panels, main));
            for panel in old.into_iter().flat_map(|old| old.into_inner(main)) {
                panel.close();
            }
        });
    }
}

/// It covers a whole display above the ordinary windows, so even the captures of another Hushgate
/// leave it out as an overlay.
fn show(monitor: Area, content: &NSView, main: MainThreadMarker) -> Retained<NSPanel> {
    let origin = NSPoint::new(monitor.x, flipped(monitor.bottom()));
    let panel = NSPanel::initWithContentRect_styleMask_backing_defer(
        NSPanel::alloc(main),
        NSRect::new(origin, NSSize::new(monitor.width, monitor.height)),
        NSWindowStyleMask::Borderless | NSWindowStyleMask::NonactivatingPanel,
        NSBackingStoreType::Buffered,
        false,
    );
    // SAFETY: `Retained` releases the panel, so closing it must not.
    unsafe { panel.setReleasedWhenClosed(false) };
    panel.setLevel(NSScreenSaverWindowLevel);
    panel.setCollectionBehavior(
        Behavior::CanJoinAllSpaces
            | Behavior::FullScreenAuxiliary
            | Behavior::Stationary
            | Behavior::IgnoresCycle,
    );
    panel.setIgnoresMouseEvents(true);
    panel.setHidesOnDeactivate(false);
    panel.setCanHide(false);
    panel.setAnimationBehavior(NSWindowAnimationBehavior::None);
    panel.setOpaque(false);
    panel.setHasShadow(false);
    panel.setBackgroundColor(Some(&NSColor::clearColor()));
    panel.setContentView(Some(content));
    panel.orderFrontRegardless();
    panel
}

pub(super) fn frame(_: Area, main: MainThreadMarker) -> Retained<NSView> {
    let [red, green, blue] = BORDER_RGB.map(|channel| f64::from(channel) / 255.0);
    let frame = NSBox::new(main);
    frame.setBoxType(NSBoxType::Custom);
    frame.setBorderWidth(BORDER_WIDTH);
    frame.setBorderColor(&NSColor::colorWithSRGBRed_green_blue_alpha(
        red, green, blue, 1.0,
    ));
    frame.setFillColor(&NSColor::clearColor());
    frame.into_super()
}

pub(super) fn pictures(
    patches: &[Patch],
    monitor: Area,
    main: MainThreadMarker,
) -> Retained<NSView> {
    let view = NSView::new(main);
    for Patch { area, image } in patches {
        let mut png = std::io::Cursor::new(Vec::new());
        let written = image.write_to(&mut png, image::ImageFormat::Png).ok();
        let Some(image) = written.and_then(|()| {
            NSImage::initWithData(NSImage::alloc(), &NSData::from_vec(png.into_inner()))
        }) else {
            continue;
        };
        let size = NSSize::new(area.width, area.height);
        image.setSize(size);
        let picture = NSImageView::imageViewWithImage(&image, main);
        picture.setFrame(NSRect::new(
            NSPoint::new(area.x - monitor.x, monitor.bottom() - area.bottom()),
            size,
        ));
        view.addSubview(&picture);
    }
    view
}
