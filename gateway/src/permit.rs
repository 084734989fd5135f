//! The proof that one action passed the gate and is in the log.

use std::time::{Duration, Instant, SystemTime};

use hushgate_policy::{Action, Conduct, Context};
use tokio_util::sync::CancellationToken;

/// Long enough to hand a permit to another thread, too short for the screen to become another.
const LIFETIME: Duration = Duration::from_secs(10);

/// A place on the desktop, in points from the top left of the primary display.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// Negative on a display to the left of the primary one.
    pub x: f64,
    /// Negative on a display above the primary one.
    pub y: f64,
}

/// The window system's own number for a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct WindowId(pub u64);

/// Where an action lands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aim {
    /// The window that was judged. Input must go to no other.
    pub window: Option<WindowId>,
    /// Where to click or scroll, or where a drag starts.
    pub at: Option<Point>,
    /// Where a drag ends.
    pub to: Option<Point>,
}

/// Leave to do one action, once. Only the gate makes one, and every function that acts takes one.
///
/// ```
/// fn act(permit: hushgate_gateway::Permit) {
///     let _ = permit.spend();
/// }
/// ```
///
/// It can't be spent twice:
///
/// ```compile_fail,E0382
/// fn act(permit: hushgate_gateway::Permit) {
///     let _ = permit.spend();
///     let _ = permit.spend();
/// }
/// ```
///
/// It can't be copied:
///
/// ```compile_fail,E0599
/// fn act(permit: hushgate_gateway::Permit) {
///     let _ = permit.clone().spend();
/// }
/// ```
///
/// It can't be made outside the gate, from nothing or from a spent one:
///
/// ```compile_fail,E0624
/// use hushgate_gateway::{Approved, Permit};
/// fn forge(approved: Approved) -> Permit {
///     Permit::issue(approved)
/// }
/// ```
///
/// ```compile_fail,E0451
/// use hushgate_gateway::{Approved, Permit};
/// fn renew(approved: Approved, other: Permit) -> Permit {
///     Permit { approved, ..other }
/// }
/// ```
#[must_use = "the log says that this action is about to happen"]
pub struct Permit {
    approved: Approved,
    issued: Instant,
    // `Instant` stands still while a Mac sleeps.
    issued_by_wall_clock: SystemTime,
}

impl Permit {
    pub(crate) fn issue(approved: Approved) -> Self {
        Self {
            approved,
            issued: Instant::now(),
            issued_by_wall_clock: SystemTime::now(),
        }
    }

    /// What the permit is for, so that it can be handed to the code that does it.
    pub fn action(&self) -> &Action {
        &self.approved.action
    }

    /// Where it lands.
    pub fn aim(&self) -> &Aim {
        &self.approved.aim
    }

    /// Its place in the log, and the window as the gate saw it.
    pub fn step(&self) -> ((&str, u32), &Context) {
        (self.approved.step(), &self.approved.context)
    }

    /// Uses the permit up. Call this just before acting.
    pub fn spend(self) -> Result<Approved, Expired> {
        let by_wall_clock = self.issued_by_wall_clock.elapsed().unwrap_or_default();
        if self.issued.elapsed().max(by_wall_clock) > LIFETIME || self.approved.stopped() {
            return Err(Expired);
        }
        Ok(self.approved)
    }
}

/// What a spent [`Permit`] allows: the restored action, exactly as it was judged.
pub struct Approved {
    pub(crate) action: Action,
    pub(crate) context: Context,
    pub(crate) aim: Aim,
    pub(crate) leave: Leave,
    pub(crate) is_users_own: bool,
    pub(crate) conduct: Option<Conduct>,
    pub(crate) step: (String, u32),
    pub(crate) stop: CancellationToken,
}

/// The look-ups that the gate has allowed and recorded for one call. The default allows none.
#[derive(Clone, Debug, Default)]
pub struct Leave(pub(crate) Vec<String>);

impl Leave {
    /// Whether the call may read what this tool reads.
    pub fn covers(&self, tool: &str) -> bool {
        self.0.iter().any(|allowed| allowed == tool)
    }
}

impl Approved {
    /// What it may look up besides.
    pub fn leave(&self) -> &Leave {
        &self.leave
    }

    /// Whether no outside content can have shaped the words that it stores.
    pub fn is_users_own(&self) -> bool {
        self.is_users_own
    }

    /// For a command, the terms on which it runs.
    pub fn conduct(&self) -> Option<&Conduct> {
        self.conduct.as_ref()
    }

    /// Its task's id, and which of that task's intents this is, from 1.
    pub fn step(&self) -> (&str, u32) {
        (&self.step.0, self.step.1)
    }

    /// The action, with real values in it.
    pub fn action(&self) -> &Action {
        &self.action
    }

    /// The window as the gate saw it.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Where the action lands.
    pub fn aim(&self) -> &Aim {
        &self.aim
    }

    /// Whether the user has said stop. Check it before each input event.
    pub fn stopped(&self) -> bool {
        self.stop.is_cancelled()
    }

    /// Ends when the user says stop.
    pub async fn until_stopped(&self) {
        self.stop.cancelled().await;
    }
}

/// The permit was not used at once, or its task was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the permit ran out before the action began, so nothing was done")]
pub struct Expired;

#[cfg(test)]
mod tests {
    use super::*;

    fn permit(stop: &CancellationToken) -> Permit {
        let action = Action::OpenApp {
            name: "Notes".into(),
        };
        Permit::issue(Approved {
            action,
            context: Context::default(),
            aim: Aim::default(),
            leave: Leave::default(),
            is_users_own: true,
            conduct: None,
            step: Default::default(),
            stop: stop.clone(),
        })
    }

    #[test]
    fn a_fresh_permit_can_be_spent_and_then_sees_a_stop() {
        let stop = CancellationToken::new();
        let approved = permit(&stop).spend().unwrap();
        assert!(!approved.stopped());
        stop.cancel();
        assert!(approved.stopped());
        assert_eq!(permit(&stop).spend().err(), Some(Expired));
    }

    #[test]
    fn a_permit_expires_by_either_clock() {
        let stop = CancellationToken::new();
        let mut old = permit(&stop);
        old.issued -= LIFETIME * 2;
        assert_eq!(old.spend().err(), Some(Expired));

        let mut slept = permit(&stop);
        slept.issued_by_wall_clock -= LIFETIME * 2;
        assert_eq!(slept.spend().err(), Some(Expired));
    }
}
