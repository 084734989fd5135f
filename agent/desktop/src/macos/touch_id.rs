//! Touch ID. A password is not offered in its place, since keys are what the agent can send.

use block2::RcBlock;
use objc2::rc::Retained;
use objc2::runtime::Bool;
use objc2_foundation::{NSError, NSString};
use objc2_local_authentication::{LAContext, LAPolicy};

const FINGER: LAPolicy = LAPolicy::DeviceOwnerAuthenticationWithBiometrics;

pub(crate) struct Sensor(Retained<LAContext>);

impl Sensor {
    pub(crate) fn is_ready() -> bool {
        // SAFETY: these may be called on any thread, and prompt for nothing.
        unsafe { LAContext::new().canEvaluatePolicy_error(FINGER) }.is_ok()
    }

    pub(crate) fn prompt(reason: &str, ended: Box<dyn Fn(bool) + Send + Sync>) -> Option<Self> {
        let reply = RcBlock::new(move |is_owner: Bool, _: *mut NSError| ended(is_owner.as_bool()));
        // SAFETY: an empty reason would raise an exception. The block is copied, and may go to another thread.
        (!reason.is_empty() && Self::is_ready()).then(|| unsafe {
            // Each question has a context of its own, so no earlier touch counts.
            let context = LAContext::new();
            context.setLocalizedFallbackTitle(Some(&NSString::new()));
            context.evaluatePolicy_localizedReason_reply(
                FINGER,
                &NSString::from_str(reason),
                &reply,
            );
            Self(context)
        })
    }
}

impl Drop for Sensor {
    fn drop(&mut self) {
        // SAFETY: it may be called at any time, and closes the prompt.
        unsafe { self.0.invalidate() };
    }
}
