//! Key events, each stamped with exactly the modifiers that the gate saw.

use hushgate_policy::Keys;
use objc2::MainThreadMarker;
use objc2_core_foundation::CFRetained;
use objc2_core_graphics::{
    CGEvent, CGEventField, CGEventFlags as Flags, CGEventSource, CGEventSourceStateID,
    CGEventTapLocation,
};

use super::layout::Layout;
use crate::mac::keys;
use crate::pointer::MARKER;
use crate::{Error, Result};

const COMMAND_KEY: u16 = 0x37;

type Event = Option<CFRetained<CGEvent>>;

thread_local! {
    /// One for all events, so that a release belongs to its press.
    static SOURCE: Option<CFRetained<CGEventSource>> = new_source();
}

/// A private source keeps its own record of what is held, apart from the user's keyboard.
fn new_source() -> Option<CFRetained<CGEventSource>> {
    let source = CGEventSource::new(CGEventSourceStateID::Private)?;
    // The user's own keys, the stop key above all, must get through while events are being posted.
    CGEventSource::set_local_events_suppression_interval(Some(&source), 0.0);
    Some(source)
}

fn key(code: u16, down: bool) -> Event {
    SOURCE.with(|source| CGEvent::new_keyboard_event(source.as_deref(), code, down))
}

pub(super) fn chord(chord: Keys, main: MainThreadMarker) -> Result<()> {
    let layout = Layout::current(main);
    let stroke = keys::chord(
        &|code, command, shift| layout.as_ref()?.translate(code, command, shift),
        chord,
    );
    let stroke = stroke.ok_or_else(|| Error::NoSuchKey(chord.to_string()))?;
    send(
        [key(stroke.code, true), key(stroke.code, false)],
        Flags::from_bits_retain(stroke.flags),
    )?;
    if chord.modifiers.cmd {
        // The app switcher stays open until Command itself comes up.
        send([key(COMMAND_KEY, false)], Flags::empty())?;
    }
    Ok(())
}

/// The text is what gets typed. The key is for the apps that look at it as well.
pub(super) fn character(character: char, main: MainThreadMarker) -> Result<()> {
    let layout = Layout::current(main);
    let stroke = keys::character(
        &|code, command, shift| layout.as_ref()?.translate(code, command, shift),
        character,
        false,
    )
    .unwrap_or_default();
    let (events, mut units) = ([key(stroke.code, true), key(stroke.code, false)], [0; 2]);
    let text = character.encode_utf16(&mut units);
    for event in events.iter().flatten() {
        // SAFETY: the pointer and the length are those of `text`, which is copied.
        unsafe {
            CGEvent::keyboard_set_unicode_string(Some(event), text.len() as _, text.as_ptr())
        };
    }
    send(events, Flags::from_bits_retain(stroke.flags))
}

/// Posts all of the events or none, so that no key goes down without coming up.
///
/// Only the first has the flags. The system takes those of the last event for the modifiers that
/// are held, so a release that had them would leave them stuck for the user.
fn send<const N: usize>(events: [Event; N], flags: Flags) -> Result<()> {
    if events.iter().any(Option::is_none) {
        return Err(Error::system("send input", "the system made no event"));
    }
    for (index, event) in events.iter().map(Option::as_deref).enumerate() {
        CGEvent::set_flags(event, if index == 0 { flags } else { Flags::empty() });
        CGEvent::set_integer_value_field(event, CGEventField::EventSourceUserData, MARKER);
        CGEvent::post(CGEventTapLocation::HIDEventTap, event);
    }
    Ok(())
}
