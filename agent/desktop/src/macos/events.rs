//! Mouse and key events, each stamped with exactly the modifiers that the gate saw.

use hushgate_policy::{Button, Direction, Key, Keys};
use objc2::MainThreadMarker;
use objc2_core_foundation::{CFRetained, CGPoint};
use objc2_core_graphics::{
    CGEvent, CGEventField, CGEventFlags as Flags, CGEventSource, CGEventSourceStateID,
    CGEventTapLocation, CGEventType, CGMouseButton, CGScrollEventUnit,
};

use super::layout::Layout;
use crate::platform::Input;
use crate::{Error, Point, Result};

/// Lets any listener tell the agent's events from a person's. It spells "HUSH".
const MARKER: i64 = 0x4855_5348;
/// About half a window.
const SCROLL_POINTS: i32 = 400;
const COMMAND_KEY: u16 = 0x37;
/// The codes of F1 to F20.
const FUNCTION_KEYS: [u16; 20] = [
    0x7a, 0x78, 0x63, 0x76, 0x60, 0x61, 0x62, 0x64, 0x65, 0x6d, 0x67, 0x6f, 0x69, 0x6b, 0x71, 0x6a,
    0x40, 0x4f, 0x50, 0x5a,
];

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

pub(super) fn post(input: Input, main: MainThreadMarker) -> Result<()> {
    let source = SOURCE.with(Clone::clone);
    let source = source.as_deref();
    let mouse = |kind, at: Point, button| {
        CGEvent::new_mouse_event(source, kind, CGPoint::new(at.x, at.y), button)
    };
    let stroke = |code| [true, false].map(|down| CGEvent::new_keyboard_event(source, code, down));
    let none = Flags::empty();
    match input {
        Input::Move(to) => send(
            [mouse(CGEventType::MouseMoved, to, CGMouseButton::Left)],
            none,
        ),
        Input::Drag(to) => send(
            [mouse(
                CGEventType::LeftMouseDragged,
                to,
                CGMouseButton::Left,
            )],
            none,
        ),
        Input::Button {
            button,
            down,
            at,
            nth,
        } => {
            let (press, release, button) = mouse_button(button);
            let event = mouse(if down { press } else { release }, at, button);
            // An app sees a double click by this count, not by the timing.
            let count = CGEventField::MouseEventClickState;
            CGEvent::set_integer_value_field(event.as_deref(), count, nth.into());
            send([event], none)
        }
        Input::Wheel(direction) => {
            let (up, left) = match direction {
                Direction::Up => (SCROLL_POINTS, 0),
                Direction::Down => (-SCROLL_POINTS, 0),
                Direction::Left => (0, SCROLL_POINTS),
                Direction::Right => (0, -SCROLL_POINTS),
            };
            let unit = CGScrollEventUnit::Pixel;
            send(
                [CGEvent::new_scroll_wheel_event2(
                    source, unit, 2, up, left, 0,
                )],
                none,
            )
        }
        Input::Chord(keys) => {
            let (code, flags) =
                chord(keys, main).ok_or_else(|| Error::NoSuchKey(keys.to_string()))?;
            send(stroke(code), flags)?;
            if keys.modifiers.cmd {
                // The app switcher stays open until Command itself comes up.
                send(
                    [CGEvent::new_keyboard_event(source, COMMAND_KEY, false)],
                    none,
                )?;
            }
            Ok(())
        }
        Input::Char(character) => {
            // The text is what gets typed. The key is for the apps that look at it as well.
            let key = Layout::current(main).and_then(|layout| layout.find(character, false));
            let (code, shifted) = key.unwrap_or_default();
            let events = stroke(code);
            let mut units = [0; 2];
            let text = character.encode_utf16(&mut units);
            for event in events.iter().flatten() {
                // SAFETY: the pointer and the length are those of `text`, which is copied.
                unsafe {
                    CGEvent::keyboard_set_unicode_string(
                        Some(event),
                        text.len() as _,
                        text.as_ptr(),
                    )
                };
            }
            send(events, if shifted { Flags::MaskShift } else { none })
        }
    }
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

fn mouse_button(button: Button) -> (CGEventType, CGEventType, CGMouseButton) {
    use CGEventType as Kind;
    match button {
        Button::Left => (Kind::LeftMouseDown, Kind::LeftMouseUp, CGMouseButton::Left),
        Button::Right => (
            Kind::RightMouseDown,
            Kind::RightMouseUp,
            CGMouseButton::Right,
        ),
        Button::Middle => (
            Kind::OtherMouseDown,
            Kind::OtherMouseUp,
            CGMouseButton::Center,
        ),
    }
}

/// `None` if the layout has no such key. A guess would be another shortcut than the one approved.
fn chord(keys: Keys, main: MainThreadMarker) -> Option<(u16, Flags)> {
    let held = keys.modifiers;
    let mut shift = held.shift;
    let code = match keys.key {
        Key::Char(character) => {
            let layout = Layout::current(main)?;
            // Layouts without Latin letters give them to Control as they do to Command.
            let as_command = || held.ctrl.then(|| layout.find(character, true))?;
            let (code, shifted) = layout.find(character, held.cmd).or_else(as_command)?;
            shift |= shifted;
            code
        }
        Key::Function(number) => *FUNCTION_KEYS.get(usize::from(number).checked_sub(1)?)?,
        Key::Return => 0x24,
        Key::Tab => 0x30,
        Key::Space => 0x31,
        Key::Backspace => 0x33,
        Key::Escape => 0x35,
        Key::Home => 0x73,
        Key::PageUp => 0x74,
        Key::Delete => 0x75,
        Key::End => 0x77,
        Key::PageDown => 0x79,
        Key::Left => 0x7b,
        Key::Right => 0x7c,
        Key::Down => 0x7d,
        Key::Up => 0x7e,
    };
    // A keyboard sends these keys with these flags, and the system's shortcuts expect them.
    let mut flags = match keys.key {
        Key::Left | Key::Right | Key::Down | Key::Up => {
            Flags::MaskSecondaryFn | Flags::MaskNumericPad
        }
        Key::Function(_) | Key::Home | Key::End | Key::PageUp | Key::PageDown | Key::Delete => {
            Flags::MaskSecondaryFn
        }
        _ => Flags::empty(),
    };
    flags.set(Flags::MaskCommand, held.cmd);
    flags.set(Flags::MaskControl, held.ctrl);
    flags.set(Flags::MaskAlternate, held.alt);
    flags.set(Flags::MaskShift, shift);
    Some((code, flags))
}
