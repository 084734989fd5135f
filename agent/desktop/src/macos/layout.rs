//! What each key gives on the user's layout.

use std::ffi::{c_ulong, c_void};
use std::ptr::NonNull;

use objc2::MainThreadMarker;
use objc2_core_foundation::{CFData, CFRetained, CFString, CFType};

/// Carbon's `cmdKey` and `shiftKey`, shifted right by 8 as `UCKeyTranslate` wants them.
const COMMAND: u32 = 1;
const SHIFT: u32 = 2;
const KEY_DISPLAY: u16 = 3;
const NO_DEAD_KEYS: u32 = 1;

#[link(name = "Carbon", kind = "framework")]
unsafe extern "C" {
    static kTISPropertyUnicodeKeyLayoutData: &'static CFString;
    fn TISCopyCurrentKeyboardLayoutInputSource() -> Option<NonNull<CFType>>;
    fn TISGetInputSourceProperty(source: &CFType, key: &CFString) -> Option<NonNull<CFData>>;
    fn LMGetKbdType() -> u8;
    fn UCKeyTranslate(
        layout: *const c_void,
        code: u16,
        action: u16,
        modifiers: u32,
        keyboard_type: u32,
        options: u32,
        dead_key_state: *mut u32,
        capacity: c_ulong,
        length: *mut c_ulong,
        text: *mut u16,
    ) -> i32;
}

pub(super) struct Layout(CFRetained<CFData>);

impl Layout {
    /// Asking on any other thread makes macOS kill the process.
    pub(super) fn current(_: MainThreadMarker) -> Option<Self> {
        // SAFETY: this is the main thread. The source comes from a Copy function, so it is ours to
        // release. Its data comes from a Get function, so it is retained before the source goes.
        unsafe {
            let source = CFRetained::from_raw(TISCopyCurrentKeyboardLayoutInputSource()?);
            let data = TISGetInputSourceProperty(&source, kTISPropertyUnicodeKeyLayoutData)?;
            Some(Self(CFRetained::retain(data)))
        }
    }

    pub(super) fn translate(&self, code: u16, command: bool, shift: bool) -> Option<char> {
        let modifiers = u32::from(command) * COMMAND + u32::from(shift) * SHIFT;
        let (mut dead_key_state, mut length, mut text) = (0, 0, [0_u16; 4]);
        // SAFETY: the data is a `UCKeyboardLayout` that `self` keeps alive, and the capacity given
        // is that of `text`.
        let status = unsafe {
            UCKeyTranslate(
                self.0.byte_ptr().cast(),
                code,
                KEY_DISPLAY,
                modifiers,
                LMGetKbdType().into(),
                NO_DEAD_KEYS,
                &mut dead_key_state,
                text.len() as c_ulong,
                &mut length,
                text.as_mut_ptr(),
            )
        };
        char::from_u32(text[0].into()).filter(|_| status == 0 && length == 1)
    }
}
