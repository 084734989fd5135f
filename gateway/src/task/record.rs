//! What a task writes to the log.

use std::time::Instant;

use hushgate_audit::{self as audit, Entry, Event};
use hushgate_policy::{Decision, Verdict};
use hushgate_vault::{Masked, Origin, Used};
use serde_json::{Value, json};

use super::Task;
use crate::hub::{Answer, Channel};
use crate::toolset::Plan;
use crate::{Gated, Halt, blocking};

/// Logging an action never makes one of its values look at home in the app that it is going to.
pub(super) const ORIGIN: Origin = Origin::Record;

/// A window's text beyond this adds nothing to a review, and masking it would hold up the action.
const LONGEST_CONTEXT_TEXT: usize = 1000;

/// The path that a request takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// Carried out or answered here, with no model.
    Direct,
    /// A model picks a tool or answers.
    Router,
    /// A model works from the screen.
    Vision,
}

impl Task<'_> {
    /// Records which path the request takes, and why.
    pub fn route(&mut self, route: Route, why: &'static str) -> Result<(), Halt> {
        let mut entry = self.entry(Event::Route).with_text("reason", why);
        let name = match route {
            Route::Direct => "direct",
            Route::Router => "router",
            Route::Vision => "vision",
        };
        entry.route = Some(name.into());
        self.record([entry])
    }

    /// Commits these entries, after any that were waiting.
    pub(super) fn record(&mut self, entries: impl IntoIterator<Item = Entry>) -> Result<(), Halt> {
        self.unwritten.extend(entries);
        let mut entries = std::mem::take(&mut self.unwritten);
        // Each value is tagged before it can leave: one that this task found, or an earlier task's that it names.
        for (number, (name, kind, value)) in self
            .vault
            .entries()
            .enumerate()
            .filter(|(_, it)| *it.1 != hushgate_vault::Kind::Output)
        {
            let names = |entry: &&mut Entry| {
                number >= self.inherited
                    || entry
                        .text
                        .values()
                        .any(|text| text.contains(name) || text.contains(&name.replace(']', ".")))
            };
            if let Some(entry) = entries
                .iter_mut()
                .filter(|_| !self.met.contains(&number))
                .find(names)
            {
                entry
                    .tagged
                    .push((kind.to_string(), value.expose().to_owned().into()));
                self.met.insert(number);
            }
        }
        if entries.is_empty() {
            Ok(())
        } else {
            self.gateway.record(entries)
        }
    }

    pub(super) fn entry(&self, event: Event) -> Entry {
        let mut entry = Entry::new(&self.id, event);
        entry.rules_hash = Some(self.policy.hash().to_owned());
        entry
    }

    pub(super) fn verdict_entry(
        &mut self,
        plan: &Plan,
        verdict: &Verdict,
        values: &[Used],
    ) -> Result<Entry, Halt> {
        let mut context = json!(plan.landing.context);
        shorten(&mut context);
        let real = json!([plan.action, context]);
        let masked = blocking(|| self.vault.mask_json(&real, &ORIGIN))?;
        let (action, context) = (&masked.as_value()[0], &masked.as_value()[1]);

        let mut entry = self.entry(Event::Verdict);
        describe_verdict(&mut entry, verdict);
        entry.action = Some(plan.action.name().to_owned());
        entry.app.clone_from(&plan.landing.context.app);
        for value in values {
            *entry.masked.entry(value.kind.to_string()).or_default() += 1;
        }
        if !verdict.meanings.is_empty() {
            entry = entry.with_text("meanings", json!(verdict.meanings).to_string());
        }
        Ok(entry
            .with_text("action", action.to_string())
            .with_text("context", context.to_string()))
    }

    pub(super) fn mask_for_log(&mut self, real: &str) -> Result<Masked, Halt> {
        Ok(blocking(|| self.vault.mask(real, &ORIGIN))?)
    }
}

fn shorten(value: &mut Value) {
    match value {
        Value::String(text) if text.len() > LONGEST_CONTEXT_TEXT => {
            // Whole lines only: half a value would not be recognised, and would stay readable.
            text.truncate(text.floor_char_boundary(LONGEST_CONTEXT_TEXT));
            text.truncate(text.rfind('\n').unwrap_or_default());
            text.push('…');
        }
        Value::Array(items) => items.iter_mut().for_each(shorten),
        Value::Object(fields) => fields.values_mut().for_each(shorten),
        _ => {}
    }
}

pub(super) fn describe_verdict(entry: &mut Entry, verdict: &Verdict) {
    entry.decision = Some(match verdict.decision {
        Decision::Allow => audit::Decision::Allow,
        Decision::Confirm => audit::Decision::Confirm,
        Decision::Deny => audit::Decision::Deny,
    });
    entry.effects = verdict.effects.iter().map(ToString::to_string).collect();
    entry.rules.clone_from(&verdict.rules);
    if let Some(reason) = &verdict.reason {
        entry.text.insert("reason".into(), reason.clone());
    }
}

/// A later record about the same action, so that a filter by app, effect or rule finds it too.
pub(super) fn following(earlier: &Entry, event: Event) -> Entry {
    let mut entry = Entry::new(&earlier.task, event);
    entry.action.clone_from(&earlier.action);
    entry.app.clone_from(&earlier.app);
    entry.effects.clone_from(&earlier.effects);
    entry.rules.clone_from(&earlier.rules);
    entry.rules_hash.clone_from(&earlier.rules_hash);
    if let (Event::Intent, Some(action)) = (event, earlier.text.get("action")) {
        entry.text.insert("action".into(), action.clone());
    }
    entry
}

/// The record of an action that was judged and then not done.
pub(super) fn changed(judged: &Entry) -> Entry {
    let mut entry = following(judged, Event::Outcome);
    entry.outcome = Some(outcome_of(&Halt::Changed));
    entry
}

pub(super) fn outcome_of(halt: &Halt) -> String {
    match halt {
        Halt::Gated(Gated::Denied { .. }) => "policy_denied",
        Halt::Gated(Gated::Refused) => "user_refused",
        Halt::Gated(Gated::Expired) => "expired",
        Halt::Gated(Gated::Unattended) => "unattended",
        Halt::Stopped => "stopped",
        Halt::Changed => "changed",
        _ => "failed",
    }
    .into()
}

/// Words in reply to an open question approve nothing, and refuse nothing either.
pub(super) fn answer(answer: &Answer, is_open: bool) -> Option<audit::Answer> {
    Some(match answer {
        Answer::Words(_) if is_open => return None,
        Answer::Approved | Answer::ApprovedForTask => audit::Answer::Approved,
        Answer::Refused | Answer::Words(_) => audit::Answer::UserRefused,
        Answer::Expired => audit::Answer::Expired,
        Answer::Unattended => audit::Answer::Unattended,
        Answer::Stopped => audit::Answer::Stopped,
    })
}

pub(super) fn channel(channel: Channel) -> audit::Channel {
    match channel {
        Channel::Terminal => audit::Channel::Terminal,
        Channel::Voice => audit::Channel::Voice,
        Channel::Console => audit::Channel::Console,
        Channel::Schedule => audit::Channel::Schedule,
        Channel::Menu => audit::Channel::Menu,
        Channel::TouchId => audit::Channel::TouchId,
    }
}

pub(super) fn millis(since: Instant) -> Option<u64> {
    since.elapsed().as_millis().try_into().ok()
}
