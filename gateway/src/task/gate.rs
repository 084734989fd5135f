//! The action gate: judge, ask, look again, record, and only then permit.

use std::time::{Duration, Instant};

use hushgate_audit::{Entry, Event};
use hushgate_policy::{Action, Context, Decision, Verdict};
use hushgate_vault::Used;
use serde_json::Value;

use super::memory::Consent;
use super::{Task, record};
use crate::toolset::{Plan, Planning, Toolset};
use crate::{Approved, Halt, Leave, Permit};

/// How often the gate starts over on a scene that keeps changing.
const ROUNDS: usize = 3;
/// An allowed input needs no second look this soon after the first, which is less than a look takes.
const JUST_NOW: Duration = Duration::from_millis(15);

/// Too short to be an address with anything in it.
const LONGEST_HANDLE: usize = 5;

/// A call with its values restored.
pub(super) struct Restored {
    pub(super) tool: String,
    pub(super) arguments: Value,
    pub(super) values: Vec<Used>,
    pub(super) leave: Leave,
}

pub(super) struct Judged {
    seen_at: Instant,
    pub(super) plan: Plan,
    pub(super) verdict: Verdict,
    /// Whether the action names any file.
    pub(super) has_paths: bool,
    is_users_own: bool,
}

impl Judged {
    /// Whether acting now would do just what was judged before.
    fn still_holds(&self, now: &Self) -> bool {
        let (before, after) = (&self.plan.landing.context, &now.plan.landing.context);
        let focus = |context: &Context| {
            let focused = context.focused.as_ref();
            focused.map(|focused| (focused.role, focused.label.clone()))
        };
        let goes_to_focus = matches!(
            self.plan.action,
            Action::TypeText { .. } | Action::Key { .. }
        );
        // A yes is to this mail or this order, so more must hold than the question put into words.
        let same_subject = self.verdict.decision == Decision::Allow
            || (&before.window, &before.url, &before.fields)
                == (&after.window, &after.url, &after.fields);
        self.plan.action == now.plan.action
            && self.plan.landing.aim == now.plan.landing.aim
            && self.verdict == now.verdict
            && (!goes_to_focus || focus(before) == focus(after))
            && same_subject
    }
}

impl Task<'_> {
    /// Puts a planned call through the gate. Gives the plan that holds, and its intent, which is in the log.
    pub(super) async fn clear(
        &mut self,
        call: &Restored,
        tools: &mut dyn Toolset,
        mut judged: Judged,
    ) -> Result<(Judged, Entry), Halt> {
        let (first, mut answered) = (judged.plan.clone(), false);
        for _ in 0..ROUNDS {
            let entry = self.verdict_entry(&judged.plan, &judged.verdict, &call.values)?;
            let consent = self.settle(&judged.verdict, &entry).await?;
            answered |= consent != Consent::NotNeeded;
            let is_current = !judged.plan.action.is_input() || judged.seen_at.elapsed() < JUST_NOW;
            if consent == Consent::NotNeeded && is_current {
                return self.intend(judged, call, consent, &entry);
            }
            let now = match self.plan(call, tools, Some(&first)).await {
                Ok(now) if judged.still_holds(&now) => {
                    return self.intend(now, call, consent, &entry);
                }
                now => now,
            };
            self.record([record::changed(&entry)])?;
            judged = match now {
                Err(Halt::Unresolved(_)) => break,
                // Another control took its place. Clicking that unasked is what nobody wanted.
                Ok(now)
                    if now.plan.action != judged.plan.action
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

    /// Has the toolset say what the call would do now, and judges that.
    pub(super) async fn plan(
        &mut self,
        call: &Restored,
        tools: &mut dyn Toolset,
        earlier: Option<&Plan>,
    ) -> Result<Judged, Halt> {
        self.check()?;
        let planning = Planning {
            tool: &call.tool,
            arguments: &call.arguments,
            leave: &call.leave,
            earlier,
        };
        let plan = tools.plan(planning).await.map_err(Halt::Unresolved)?;
        let seen_at = Instant::now();
        let policy = self.check()?;
        if plan
            .concerns
            .as_ref()
            .is_some_and(|page| policy.never_capture(page))
        {
            return Err(Halt::Unresolved(
                "the rules keep that page from a model".into(),
            ));
        }
        let mut facts = self.memory.facts(&plan, &call.values);
        let mut is_users_own = !facts.read_outside;
        if let Action::Tool(tool) = &plan.action {
            is_users_own |= tool
                .remembers
                .as_ref()
                .is_some_and(|words| facts.are_users_own(words));
            // A link that the model picked by its handle, such as `l12`, holds no words of the model's.
            let mut written = call
                .arguments
                .as_object()
                .into_iter()
                .flat_map(|it| it.values());
            if written.all(|it| it.as_str().is_some_and(|it| it.len() <= LONGEST_HANDLE)) {
                facts.shown_links.extend(tool.urls.iter().cloned());
            }
        }
        let verdict = self.gateway.judge(&policy, &plan, &mut facts);
        Ok(Judged {
            seen_at,
            plan,
            verdict,
            has_paths: !facts.paths.is_empty(),
            is_users_own,
        })
    }

    fn intend(
        &mut self,
        judged: Judged,
        call: &Restored,
        consent: Consent,
        verdict: &Entry,
    ) -> Result<(Judged, Entry), Halt> {
        let intent = record::following(verdict, Event::Intent);
        self.record([intent.clone()])?;
        self.permits += 1;
        self.memory
            .permitted(&judged.plan, &call.values, &judged.verdict, consent);
        Ok((judged, intent))
    }

    /// Only for a plan that is on record.
    pub(super) fn permit(&self, judged: &Judged, call: &Restored) -> Permit {
        Permit::issue(Approved {
            action: judged.plan.action.clone(),
            context: judged.plan.landing.context.clone(),
            aim: judged.plan.landing.aim,
            leave: call.leave.clone(),
            is_users_own: judged.is_users_own,
            conduct: judged.verdict.conduct.clone(),
            step: (self.id.clone(), self.permits),
            stop: self.stop.clone(),
        })
    }
}
