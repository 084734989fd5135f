//! The console counts as a place to ask only while a browser has it open.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::Instant;

use hushgate_gateway::hub::{Attendant, Channel, Channels};
use hushgate_gateway::locked;

/// A browser lets a tab that has long been hidden poll only once a minute.
const LEASE: Duration = Duration::from_secs(90);

#[derive(Default)]
pub(super) struct Presence(Mutex<Option<(Attendant, Instant)>>);

impl Presence {
    /// Notes that a page has just been in touch.
    pub(super) fn renew(self: &Arc<Self>, hub: &Channels) {
        let until = Instant::now() + LEASE;
        let mut lease = locked(&self.0);
        if let Some((_, ends)) = lease.as_mut() {
            *ends = until;
            return;
        }
        *lease = Some((hub.attend(Channel::Console), until));
        let presence = Arc::clone(self);
        tokio::spawn(async move {
            while let Some(ends) = presence.end_if_due() {
                tokio::time::sleep_until(ends).await;
            }
        });
    }

    fn end_if_due(&self) -> Option<Instant> {
        let mut lease = locked(&self.0);
        lease.take_if(|(_, ends)| *ends <= Instant::now());
        lease.as_ref().map(|(_, ends)| *ends)
    }
}
