//! The action gate: judge, ask, record, look again, and only then permit.

use std::time::{Duration, Instant};

use async_trait::async_trait;
use hushgate_audit::{Entry, Event};
use hushgate_policy::{Action, Context, Decision, Verdict};
use hushgate_vault::Used;

use super::memory::Consent;
use super::{Task, record};
use crate::rulebook::path_facts;
use crate::{Aim, Gated, Halt, Permit, blocking};

/// How often the gate starts over on a scene that keeps changing.
const ROUNDS: usize = 3;

/// An action and its surroundings, as the operating system reports them at one moment.
#[derive(Clone)]
#[non_exhaustive]
pub struct Observation {
    /// The restored action, with its target resolved.
    pub action: Action,
    /// The window that it lands in.
    pub context: Context,
    /// Where it lands.
    pub aim: Aim,
    /// The clipboard's text, where the action could paste.
    pub clipboard: Option<String>,
    /// Whether the window is a Hushgate terminal or console.
    pub own_window: bool,
}

impl Observation {
    /// An action that lands in no window.
    pub fn of(action: Action) -> Self {
        Self {
            action,
            context: Context::default(),
            aim: Aim::default(),
            clipboard: None,
            own_window: false,
        }
    }
}

/// How the gate looks at the place where an action would land. It looks more than once.
#[async_trait]
pub trait Scene: Send {
    /// Brings the action's window to the front, since answering moves the focus, and reads it.
    /// The error says why there is nothing to act on.
    async fn observe(&mut self) -> Result<Observation, String>;
}

/// An action that does not depend on the screen is its own scene.
#[async_trait]
impl Scene for Action {
    async fn observe(&mut self) -> Result<Observation, String> {
        Ok(Observation::of(self.clone()))
    }
}

/// An allowed input needs no second look this soon after the first, which is less than a look takes.
const JUST_NOW: Duration = Duration::from_millis(15);

struct Judged {
    seen_at: Instant,
    seen: Observation,
    verdict: Verdict,
}

impl Judged {
    /// Whether acting now would do just what was judged before.
    fn still_holds(&self, now: &Self) -> bool {
        let (before, after) = (&self.seen.context, &now.seen.context);
        let focus = |context: &Context| {
            let focused = context.focused.as_ref();
            focused.map(|focused| (focused.role, focused.label.clone()))
        };
        let goes_to_focus = matches!(
            self.seen.action,
            Action::TypeText { .. } | Action::Key { .. }
        );
        // A yes is to this mail or this order, so more must hold than the question put into words.
        let same_subject = self.verdict.decision == Decision::Allow
            || (&before.window, &before.url, &before.fields)
                == (&after.window, &after.url, &after.fields);
        self.seen.action == now.seen.action
            && self.seen.aim == now.seen.aim
            && self.verdict == now.verdict
            && (!goes_to_focus || focus(before) == focus(after))
            && same_subject
    }
}

impl Task<'_> {
    /// Puts an action through the gate. `values` are those that were restored into it.
    ///
    /// The permit's intent is in the log by the time it is returned. Report what came of it with
    /// [`Task::outcome`].
    pub async fn clear(&mut self, values: &[Used], scene: &mut dyn Scene) -> Result<Permit, Halt> {
        let mut judged = self.judge(values, scene).await?;
        let mut answered = false;
        for _ in 0..ROUNDS {
            let entry = self.verdict_entry(&judged.seen, &judged.verdict, values)?;
            let (consent, mut unwritten) = match judged.verdict.decision {
                Decision::Allow => (Consent::NotNeeded, vec![entry.clone()]),
                Decision::Confirm => {
                    self.gateway.record(vec![entry.clone()])?;
                    (self.confirm(&judged.verdict, &entry).await?, Vec::new())
                }
                Decision::Deny => {
                    self.gateway.record(vec![entry])?;
                    return Err(self.deny(&judged.verdict));
                }
            };
            answered |= consent != Consent::NotNeeded;
            let is_current = !judged.seen.action.is_input() || judged.seen_at.elapsed() < JUST_NOW;
            if consent == Consent::NotNeeded && is_current {
                return self.permit(judged, values, consent, &entry, unwritten);
            }
            let now = match self.judge(values, scene).await {
                Ok(now) if judged.still_holds(&now) => {
                    return self.permit(now, values, consent, &entry, unwritten);
                }
                now => now,
            };
            unwritten.push(record::changed(&entry));
            self.gateway.record(unwritten)?;
            judged = match now {
                Err(Halt::Unresolved(_)) => break,
                // Another control took its place. Clicking that unasked is what nobody wanted.
                Ok(now)
                    if now.seen.action != judged.seen.action
                        && now.verdict.decision == Decision::Allow =>
                {
                    break;
                }
                now => now?,
            };
            if consent != Consent::NotNeeded {
                self.progress("That changed while you answered, so it was not done.".into());
            }
        }
        // A yes that came to nothing ends the task. Otherwise the model may look again.
        Err(if answered {
            Halt::Changed
        } else {
            Halt::Unresolved("the screen changed just before the action".into())
        })
    }

    async fn judge(&mut self, values: &[Used], scene: &mut dyn Scene) -> Result<Judged, Halt> {
        self.check()?;
        let seen = scene.observe().await.map_err(Halt::Unresolved)?;
        let seen_at = Instant::now();
        let policy = self.check()?;
        let mut facts = self.memory.facts(&seen, values);
        facts.console_ports = self.gateway.console_ports();
        let home = self.gateway.home();
        blocking(|| path_facts(&policy, &seen.action, &seen.context, home, &mut facts));
        let verdict = policy.judge(&seen.action, &seen.context, &facts);
        Ok(Judged {
            seen_at,
            seen,
            verdict,
        })
    }

    fn permit(
        &mut self,
        Judged { seen, verdict, .. }: Judged,
        values: &[Used],
        consent: Consent,
        judged: &Entry,
        mut unwritten: Vec<Entry>,
    ) -> Result<Permit, Halt> {
        let intent = record::following(judged, Event::Intent);
        unwritten.push(intent.clone());
        self.gateway.record(unwritten)?;
        self.intent = Some((intent, Instant::now()));
        self.permits += 1;
        self.memory.permitted(&seen, values, &verdict, consent);
        let stop = self.stop.clone();
        Ok(Permit::issue(seen.action, seen.context, seen.aim, stop))
    }

    pub(super) fn deny(&mut self, verdict: &Verdict) -> Halt {
        self.close(Gated::Denied {
            rule: verdict.rules.first().cloned().unwrap_or_default(),
            reason: verdict.reason.clone().unwrap_or_default(),
        })
    }

    pub(super) fn close(&mut self, gated: Gated) -> Halt {
        self.gated.insert(gated).clone().into()
    }
}
