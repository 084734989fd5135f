//! Keeps the main thread for AppKit, which starts only once something needs the desktop.

use std::sync::OnceLock;
use std::sync::mpsc::{Sender, channel};

use dispatch2::{DispatchQueue, run_on_main};
use objc2::MainThreadMarker;
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::AnyObject;
use objc2_app_kit::{
    NSApplication, NSApplicationActivationPolicy, NSEvent, NSEventMask, NSEventModifierFlags,
    NSEventType,
};
use objc2_foundation::{
    NSActivityOptions, NSDate, NSDefaultRunLoopMode, NSDictionary, NSPoint, NSProcessInfo,
    NSUserDefaults, ns_string,
};

use crate::{Error, Result};

/// As much as the main thread has, where other threads get a quarter of it.
const STACK: usize = 8 << 20;

enum Wake {
    Serve,
    Finished,
}

static MAIN: OnceLock<Sender<Wake>> = OnceLock::new();

pub(crate) fn run_main<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let (wake, woken) = channel();
    let Some(main) = MainThreadMarker::new().filter(|_| MAIN.set(wake.clone()).is_ok()) else {
        return work();
    };
    // Otherwise ggml aborts if the process ends while Whisper still holds a buffer, from macOS 15 on.
    // SAFETY: this is the start of `main`, and there is no other thread yet.
    unsafe { std::env::set_var("GGML_METAL_NO_RESIDENCY", "1") };
    let outcome = std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK);
        let worker = worker.spawn_scoped(scope, move || {
            let _even_after_a_panic = Finish(wake);
            work()
        });
        let worker = worker.map_err(|cause| Box::new(cause) as _)?;
        if let Ok(Wake::Serve) = woken.recv() {
            run_loop(main, || {
                woken.try_iter().any(|wake| matches!(wake, Wake::Finished))
            });
        }
        worker.join()
    });
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Serves events and the main queue. `NSApplication::run` would miss a stop that came before it.
fn run_loop(main: MainThreadMarker, finished: impl Fn() -> bool) {
    let app = autoreleasepool(|_| launch(main));
    // App Nap slows the timers and threads of an app that shows no window.
    let _no_nap = NSProcessInfo::processInfo().beginActivityWithOptions_reason(
        NSActivityOptions::UserInitiatedAllowingIdleSystemSleep,
        ns_string!("Waiting for a request"),
    );
    // SAFETY: this is a constant of the framework.
    let mode = unsafe { NSDefaultRunLoopMode };
    while !finished() {
        autoreleasepool(|_| {
            let never = NSDate::distantFuture();
            let event = app.nextEventMatchingMask_untilDate_inMode_dequeue(
                NSEventMask::Any,
                Some(&never),
                mode,
                true,
            );
            if let Some(event) = event {
                app.sendEvent(&event);
            }
        });
    }
}

fn launch(main: MainThreadMarker) -> Retained<NSApplication> {
    // AppKit would take the command line's words for documents to open.
    let no: &AnyObject = ns_string!("NO");
    let defaults = NSDictionary::from_slices(&[ns_string!("NSTreatUnknownArgumentsAsOpen")], &[no]);
    // SAFETY: a default must be a property list, and a string is one.
    unsafe { NSUserDefaults::standardUserDefaults().registerDefaults(&defaults) };
    let app = NSApplication::sharedApplication(main);
    // No Dock icon and no menu bar, but windows are allowed: the border is one.
    app.setActivationPolicy(NSApplicationActivationPolicy::Accessory);
    app.finishLaunching();
    app
}

/// Has the main thread run AppKit's loop. Until it does, a call sent there would wait for ever.
pub(super) fn serve() -> Result<()> {
    let asked = MAIN.get().and_then(|main| main.send(Wake::Serve).ok());
    asked.ok_or_else(|| Error::system("use the desktop", "`main` did not call `run_main`"))?;
    // AX and ScreenCaptureKit rely on the connection to the window server that AppKit sets up.
    on_main(|_| ());
    Ok(())
}

/// Runs `work` on the main thread and waits for it. It has a pool of its own, since the loop's is
/// drained only after an event, and hours may pass without one.
pub(super) fn on_main<T: Send>(work: impl FnOnce(MainThreadMarker) -> T + Send) -> T {
    run_on_main(|main| autoreleasepool(|_| work(main)))
}

struct Finish(Sender<Wake>);

impl Drop for Finish {
    fn drop(&mut self) {
        // The main thread is either waiting for this message, or serving its queue.
        let _ = self.0.send(Wake::Finished);
        DispatchQueue::main().exec_async(|| {
            if let Some(main) = MainThreadMarker::new() {
                wake_up(&NSApplication::sharedApplication(main));
            }
        });
    }
}

/// The loop looks for the end only between events, so one is made up.
fn wake_up(app: &NSApplication) {
    let event = NSEvent::otherEventWithType_location_modifierFlags_timestamp_windowNumber_context_subtype_data1_data2(
        NSEventType::ApplicationDefined, NSPoint::ZERO, NSEventModifierFlags::empty(), 0.0, 0, None, 0, 0, 0,
    );
    if let Some(event) = event {
        app.postEvent_atStart(&event, true);
    }
}
