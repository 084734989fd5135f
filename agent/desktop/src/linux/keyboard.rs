//! Keys through XTEST, on whatever layout the user has.
//!
//! A character on the layout is typed with its own key. Any other borrows a key code that the
//! layout leaves unused. Changing the layout makes every client reload it, so that is kept rare.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant};

use hushgate_policy::{Key, Keys};
use x11rb::connection::Connection;
use x11rb::protocol::xkb::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{self, ConnectionExt as _, Keycode, Keysym, ModMask};

use super::x11::{Display, Result};
use crate::Error;
use crate::error::Doing;

const SHIFT: Keysym = 0xffe1;
const CONTROL: Keysym = 0xffe3;
const ALT: Keysym = 0xffe9;
/// An app looks a key code up when it gets round to the event, so a borrowed code keeps its
/// meaning for at least this long after it was last pressed.
const LOAN: Duration = Duration::from_millis(600);
/// Lets clients hear of a changed layout before its key arrives.
const RELOAD: Duration = Duration::from_millis(30);
const PRESS: &str = "press the keys";

#[derive(Default)]
pub(super) struct Keyboard {
    /// Borrowed codes, and when each was last pressed, the longest unused first.
    borrowed: Mutex<VecDeque<(Keycode, Instant)>>,
}

impl Keyboard {
    pub(super) fn chord(&self, x11: &Display, keys: Keys) -> crate::Result<()> {
        let layout = Layout::read(x11).doing("read the keyboard layout")?;
        let missing = || Error::NoSuchKey(keys.to_string());
        let (code, shifted) = self
            .key_for(x11, &layout, keysym(keys.key))
            .map_err(|_| missing())?;
        let held = keys.modifiers;
        let modifiers = [
            (held.cmd || held.ctrl, CONTROL),
            (held.alt, ALT),
            (held.shift || shifted, SHIFT),
        ];
        let mut codes = Vec::new();
        for (_, modifier) in modifiers.into_iter().filter(|(held, _)| *held) {
            codes.push(layout.find(modifier).ok_or_else(missing)?.0);
        }
        codes.push(code);
        press(x11, &codes)
    }

    pub(super) fn character(&self, x11: &Display, character: char) -> crate::Result<()> {
        let layout = Layout::read(x11).doing("read the keyboard layout")?;
        let key = self.key_for(x11, &layout, keysym(Key::Char(character)));
        match key.doing(PRESS)? {
            (code, false) => press(x11, &[code]),
            (code, true) => {
                let shift = layout.find(SHIFT).ok_or("the layout has no Shift key");
                let (shift, _) = shift.doing(PRESS)?;
                press(x11, &[shift, code])
            }
        }
    }

    /// The key code for a symbol, and whether it needs Shift.
    fn key_for(&self, x11: &Display, layout: &Layout, symbol: Keysym) -> Result<(Keycode, bool)> {
        let mut borrowed = self.borrowed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((code, shifted)) = layout.find(symbol) {
            if let Some(loan) = borrowed.iter().position(|(other, _)| *other == code) {
                borrowed.remove(loan);
                borrowed.push_back((code, Instant::now()));
            }
            return Ok((code, shifted));
        }
        let code = match layout.unused() {
            Some(code) => code,
            None => {
                let (code, pressed) = borrowed.pop_front().ok_or("no key code is free")?;
                sleep(LOAN.saturating_sub(pressed.elapsed()));
                code
            }
        };
        bind(x11, code, symbol)?;
        sleep(RELOAD);
        borrowed.push_back((code, Instant::now()));
        Ok((code, false))
    }

    /// Leaves the layout as it was found.
    pub(super) fn give_back(&self, x11: &Display) {
        let mut borrowed = self.borrowed.lock().unwrap_or_else(PoisonError::into_inner);
        for (code, pressed) in borrowed.drain(..) {
            sleep(LOAN.saturating_sub(pressed.elapsed()));
            if let Err(error) = bind(x11, code, x11rb::NO_SYMBOL) {
                tracing::warn!(%error, "a borrowed key code keeps its symbol");
            }
        }
    }
}

pub(super) fn modifier_held(x11: &Display) -> Result<bool> {
    Ok(u16::from(state(x11)?.base_mods) != 0)
}

fn state(x11: &Display) -> Result<xkb::GetStateReply> {
    let keyboard = xkb::ID::USE_CORE_KBD.into();
    Ok(x11.connection.xkb_get_state(keyboard)?.reply()?)
}

fn bind(x11: &Display, code: Keycode, symbol: Keysym) -> Result<()> {
    // With one symbol only, the server would make a capital letter the key's shifted form.
    let connection = &x11.connection;
    let sent = connection.change_keyboard_mapping(1, code, 2, &[symbol, symbol])?;
    Ok(sent.check()?)
}

/// A key takes on whatever modifiers are down as it arrives. So the last look at them and the keys
/// are one step, in which the server attends to no other client.
fn press(x11: &Display, codes: &[Keycode]) -> crate::Result<()> {
    let connection = &x11.connection;
    connection.grab_server().doing(PRESS)?;
    let sent = state(x11).doing(PRESS).and_then(|before| {
        if u16::from(before.base_mods) != 0 {
            return Err(Error::KeysHeld);
        }
        press_plainly(x11, &before, codes).doing(PRESS)
    });
    let released = connection.ungrab_server().and_then(|_| connection.flush());
    sent.and(released.doing(PRESS))
}

/// Presses the keys in order and releases them in reverse. Caps Lock and a second layout would
/// change what they mean, so both are set aside meanwhile.
fn press_plainly(x11: &Display, before: &xkb::GetStateReply, codes: &[Keycode]) -> Result<()> {
    let caps = before.locked_mods & ModMask::LOCK;
    let plain = u16::from(caps) == 0 && before.locked_group == xkb::Group::M1;
    let lock = |caps: ModMask, group: xkb::Group| -> Result<()> {
        if !plain {
            let (keyboard, none) = (xkb::ID::USE_CORE_KBD.into(), ModMask::default());
            x11.connection
                .xkb_latch_lock_state(keyboard, ModMask::LOCK, caps, true, group, none, false, 0)?
                .check()?;
        }
        Ok(())
    };
    let downs = codes.iter().map(|code| (xproto::KEY_PRESS_EVENT, *code));
    let ups = codes.iter().map(|code| (xproto::KEY_RELEASE_EVENT, *code));
    lock(ModMask::default(), xkb::Group::M1)?;
    let sent = x11.fake(&downs.chain(ups.rev()).collect::<Vec<_>>());
    lock(caps, before.locked_group).and(sent)
}

/// The symbols on each key code.
struct Layout {
    first: Keycode,
    per_key: usize,
    symbols: Vec<Keysym>,
}

impl Layout {
    fn read(x11: &Display) -> Result<Self> {
        let setup = x11.connection.setup();
        let (first, count) = (setup.min_keycode, setup.max_keycode - setup.min_keycode + 1);
        let reply = x11.connection.get_keyboard_mapping(first, count)?.reply()?;
        Ok(Self {
            first,
            per_key: usize::from(reply.keysyms_per_keycode).max(1),
            symbols: reply.keysyms,
        })
    }

    fn keys(&self) -> impl Iterator<Item = (Keycode, &[Keysym])> {
        (self.first..=Keycode::MAX).zip(self.symbols.chunks(self.per_key))
    }

    /// The first key that has the symbol, plain or shifted. The main block has the lowest codes.
    fn find(&self, symbol: Keysym) -> Option<(Keycode, bool)> {
        self.keys().find_map(|(code, symbols)| {
            let level = symbols.iter().take(2).position(|s| *s == symbol)?;
            Some((code, level == 1))
        })
    }

    fn unused(&self) -> Option<Keycode> {
        // Toolkits take the very first code for "no key".
        let mut keys = self.keys().skip(1);
        let free = keys.find(|(_, symbols)| symbols.iter().all(|s| *s == x11rb::NO_SYMBOL));
        free.map(|(code, _)| code)
    }
}

fn keysym(key: Key) -> Keysym {
    match key {
        Key::Char(latin @ ('\u{20}'..='\u{7e}' | '\u{a0}'..='\u{ff}')) => latin.into(),
        Key::Char(other) => 0x0100_0000 + Keysym::from(other),
        Key::Function(number) => 0xffbd + Keysym::from(number),
        Key::Space => 0x20,
        Key::Backspace => 0xff08,
        Key::Tab => 0xff09,
        Key::Return => 0xff0d,
        Key::Escape => 0xff1b,
        Key::Home => 0xff50,
        Key::Left => 0xff51,
        Key::Up => 0xff52,
        Key::Right => 0xff53,
        Key::Down => 0xff54,
        Key::PageUp => 0xff55,
        Key::PageDown => 0xff56,
        Key::End => 0xff57,
        Key::Delete => 0xffff,
    }
}
