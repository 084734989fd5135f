//! The two grants that the desktop needs.

use objc2_application_services::{
    AXIsProcessTrusted, AXIsProcessTrustedWithOptions, kAXTrustedCheckOptionPrompt,
};
use objc2_core_foundation::{CFBoolean, CFDictionary};
use objc2_core_graphics::{CGPreflightScreenCaptureAccess, CGRequestScreenCaptureAccess};

use crate::{Error, Permission, Result};

pub(super) struct Grant {
    name: &'static str,
    /// What `tccutil` calls it.
    service: &'static str,
    granted: fn() -> bool,
}

pub(super) const ACCESSIBILITY: Grant = Grant {
    name: "Accessibility",
    service: "Accessibility",
    // SAFETY: the call takes nothing, and may be made from any thread.
    granted: || unsafe { AXIsProcessTrusted() },
};

pub(super) const SCREEN_RECORDING: Grant = Grant {
    name: "Screen Recording",
    service: "ScreenCapture",
    granted: || CGPreflightScreenCaptureAccess(),
};

impl Grant {
    pub(super) fn check(&self) -> Result<()> {
        if (self.granted)() {
            return Ok(());
        }
        Err(Error::NotAllowed {
            name: self.name,
            fix: self.fix(),
        })
    }

    /// A command-line tool's grants belong to the app that started it, which launchd names here.
    fn fix(&self) -> String {
        let Self { name, service, .. } = self;
        let holder = std::env::var("__CFBundleIdentifier").ok();
        let app = holder.as_deref().unwrap_or("the app that starts Hushgate");
        let id = holder.as_deref().unwrap_or("BUNDLE_ID");
        format!(
            "In System Settings > Privacy & Security > {name}, switch on {app}, then restart it. \
             If it is on already, the grant is for an earlier build: run `tccutil reset {service} \
             {id}` and grant it again."
        )
    }
}

pub(super) fn all() -> Vec<Permission> {
    let describe = |grant: Grant| Permission {
        name: grant.name,
        granted: (grant.granted)(),
        fix: grant.fix(),
    };
    [ACCESSIBILITY, SCREEN_RECORDING].map(describe).into()
}

/// Each call prompts only if its grant is missing, and adds the app to the list in Settings.
pub(super) fn request() {
    // SAFETY: the key is a constant of the framework, and takes a CFBoolean.
    unsafe {
        let (key, yes) = (kAXTrustedCheckOptionPrompt, CFBoolean::new(true));
        let options = CFDictionary::from_slices(&[key], &[yes]);
        AXIsProcessTrustedWithOptions(Some(options.as_opaque()));
    }
    CGRequestScreenCaptureAccess();
}
