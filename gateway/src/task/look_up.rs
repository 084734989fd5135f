//! Reading that no model asked for. It is judged like any call, and leaves one record.

use hushgate_audit::{Entry, Event};
use hushgate_policy::{Action, Context, Decision, Facts, Policy, ToolCall, Verdict};

use super::Task;
use crate::rulebook::path_facts;
use crate::toolset::{Impact, LookUp, Plan};
use crate::{Approved, Gateway, Halt, Leave, NO_TASK, Permit, blocking, locked};

impl Gateway {
    /// Leave for one of the console's standing cards, which no model sees. `None` unless the rules
    /// allow it unasked. Each fetch is recorded, and a look at a local store once.
    pub fn glance(&self, call: ToolCall) -> Result<Option<Permit>, Halt> {
        let policy = self.policy()?;
        let (is_local, key) = (
            call.outbound.is_none(),
            (call.name.clone(), policy.hash().to_owned()),
        );
        let mut entry = Entry::new(NO_TASK, Event::Read).with_text("reason", "for the console");
        (entry.action, entry.rules_hash) = (Some(key.0.clone()), Some(key.1.clone()));
        let plan = Plan::tool(call, Impact::ReadOnly);
        if self.judge(&policy, &plan, &mut Facts::default()).decision != Decision::Allow {
            return Ok(None);
        }
        let mut recorded = locked(&self.glances);
        if !recorded.contains(&key) {
            self.record(vec![entry])?;
            recorded.extend(is_local.then_some(key));
        }
        Ok(Some(Permit::issue(Approved {
            action: plan.action,
            context: plan.landing.context,
            aim: plan.landing.aim,
            leave: Leave::default(),
            is_users_own: false,
            conduct: None,
            step: Default::default(),
            stop: Default::default(),
        })))
    }

    pub(super) fn judge(&self, policy: &Policy, plan: &Plan, facts: &mut Facts) -> Verdict {
        self.gather(policy, &plan.action, &plan.landing.context, facts);
        policy.judge(&plan.action, &plan.landing.context, facts)
    }

    /// Adds what this machine knows about an action.
    pub fn gather(&self, policy: &Policy, action: &Action, context: &Context, facts: &mut Facts) {
        // `hushgate do` has no console, but another process of this user's may.
        facts.console_ports = self.home().console_ports();
        blocking(|| path_facts(policy, action, context, self.home(), facts));
        let model = self.name_model.get();
        facts.meanings = blocking(|| model.map(|it| it.read(action, context))).unwrap_or_default();
    }
}

impl Task<'_> {
    pub(super) async fn leave_for(&mut self, look_ups: Vec<LookUp>) -> Result<Leave, Halt> {
        let mut leave = Leave::default();
        for LookUp { call, is_needed } in look_ups {
            let (policy, plan) = (self.check()?, Plan::tool(call, Impact::ReadOnly));
            let verdict = self
                .gateway
                .judge(&policy, &plan, &mut self.memory.facts(&plan, &[]));
            if self.may_read(&plan, &verdict, is_needed).await? {
                leave.0.push(plan.action.name().to_owned());
            }
        }
        Ok(leave)
    }

    /// A yes holds for the task. Nobody is asked about reading that can be done without.
    pub(super) async fn may_read(
        &mut self,
        plan: &Plan,
        verdict: &Verdict,
        is_needed: bool,
    ) -> Result<bool, Halt> {
        let tool = plan.action.name().to_owned();
        let is_allowed = match verdict.decision {
            Decision::Confirm => self.memory.may_read.contains(&tool),
            decision => decision == Decision::Allow,
        };
        if !is_allowed {
            let entry = self.verdict_entry(plan, verdict, &[])?;
            if !is_needed {
                return self.record([entry]).map(|()| false);
            }
            self.settle(verdict, &entry).await?;
            self.memory.may_read.push(tool.clone());
        }
        let mut read = self.entry(Event::Read);
        (read.action, read.app) = (Some(tool), plan.landing.context.app.clone());
        read.rules.clone_from(&verdict.rules);
        self.record([read]).map(|()| true)
    }
}
