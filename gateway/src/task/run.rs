//! The one way in which anything gets done.

use std::time::Instant;

use hushgate_audit::{Entry, Event};
use hushgate_policy::{Action, Showing};
use hushgate_vault::{Echoing, Error as VaultError, MaskedJson};
use serde_json::Value;

use super::gate::{Judged, Restored};
use super::report::{Ran, Reader};
use super::{Task, record};
use crate::masking::Masker;
use crate::model::Call;
use crate::toolset::{Failure, Output, Toolset};
use crate::{Halt, Leave};

/// A call to run, and whose it is.
pub enum Work<'a> {
    /// The model's, with placeholders.
    Model(&'a Call),
    /// A step that the user spelt out, with real values. Each of the request's counts as put in it.
    Direct(&'a str, Value),
    /// A look that the program needs in order to go on. It must only read.
    Look(&'static str, Value),
    /// A look that is left out if the rules don't simply allow it.
    LookIfAllowed(&'static str, Value),
}

impl Task<'_> {
    /// Restores a call, has it planned, judges it, asks, records it, runs it and masks its result.
    /// An error ends the task. What the model can put right is in the [`Ran`].
    pub async fn run(&mut self, work: Work<'_>, tools: &mut dyn Toolset) -> Result<Ran, Halt> {
        let written = match &work {
            Work::Model(call) => Some(&call.input),
            _ => None,
        };
        let ran = match self.carry_out(work, tools, written).await {
            Err(Halt::Unresolved(cause)) => self.report_fault(Ran::not_done, cause, written),
            // It quotes the model's own placeholder, which masking would take for a look-alike.
            Err(Halt::Vault(error @ VaultError::Unusable { .. })) if self.relayed.is_none() => {
                Ok(Ran::not_done(
                    error.to_string(),
                    &self.vault.admit(&error.to_string(), false)?,
                ))
            }
            ran => ran,
        };
        self.vault.end_call();
        ran
    }

    /// What to tell a model whose call can't be run at all. `cause` may quote the call.
    pub fn refuse(&mut self, call: &Call, cause: String) -> Result<Ran, Halt> {
        let ran = self.report_fault(Ran::not_done, cause, Some(&call.input));
        self.vault.end_call();
        ran
    }

    /// Whether a reply's calls could all be run: each restores, and there are not too many.
    pub fn check_all(&self, calls: &[Call]) -> Result<(), Halt> {
        self.within_cap(calls.len())?;
        calls
            .iter()
            .try_for_each(|call| self.restore(Work::Model(call)).map(drop))
    }

    async fn carry_out(
        &mut self,
        work: Work<'_>,
        tools: &mut dyn Toolset,
        written: Option<&MaskedJson>,
    ) -> Result<Ran, Halt> {
        let look_is_needed = match work {
            Work::Look(..) => Some(true),
            Work::LookIfAllowed(..) => Some(false),
            Work::Model(_) | Work::Direct(..) => None,
        };
        if look_is_needed.is_none() {
            self.steps += 1;
            self.within_cap(self.steps)?;
        }
        let mut call = self.restore(work)?;
        call.leave = self
            .leave_for(tools.look_ups(&call.tool, &call.arguments))
            .await?;
        let judged = self.plan(&call, tools, None).await?;
        let (judged, intent) = match look_is_needed {
            None => self
                .clear(&call, tools, judged)
                .await
                .map(|(judged, intent)| (judged, Some(intent)))?,
            Some(is_needed)
                if judged.plan.is_read_only
                    && self
                        .may_read(&judged.plan, &judged.verdict, is_needed)
                        .await? =>
            {
                (judged, None)
            }
            Some(_) => return Err(Halt::Unresolved(format!("{} was not allowed", call.tool))),
        };

        let (permit, since) = (self.permit(&judged, &call), Instant::now());
        let mut masker = Masker {
            vault: self.vault,
            policy: &self.policy,
            shown_links: &mut self.memory.shown_links,
        };
        let mut result = tools.run(permit, &mut masker).await;
        let conduct = judged.verdict.conduct.as_ref();
        if conduct.is_some_and(|it| it.showing == Showing::Withheld) {
            result = result.map(|output| Output {
                is_withheld: true,
                ..output
            });
        }
        if let Some(intent) = intent {
            self.record_outcome(intent, since, &result)?;
        }
        self.check()?;
        let place = place_of(&judged);
        if let Some(written) = written {
            self.expect_back(written, &judged, &place);
        }
        match result {
            Ok(output) => {
                // With no value and no file to go by, a result in the model's words tells it nothing.
                let may_be_an_echo = call.values.is_empty() && !judged.has_paths;
                self.report(
                    output,
                    &place,
                    written.map(|written| Reader {
                        written,
                        may_be_an_echo,
                    }),
                )
            }
            Err(Failure::Failed(cause)) => self.report_fault(Ran::failed, cause, written),
            Err(Failure::Unclear(cause)) => Err(Halt::Unclear(cause)),
        }
    }

    fn restore(&self, work: Work) -> Result<Restored, Halt> {
        let (tool, (arguments, values)) = match work {
            Work::Model(call) => {
                self.vault.check_text(&call.input.to_text())?;
                if self.relayed.is_none() {
                    self.vault.check_apart(call.input.as_value())?;
                }
                let alias = self
                    .relayed
                    .as_ref()
                    .and_then(|it| it.tool_names.get(call.name.as_str()));
                (
                    alias.map_or(call.name.as_str(), String::as_str),
                    self.vault.restore_json(call.input.as_value())?,
                )
            }
            Work::Direct(tool, arguments) => (
                tool,
                (arguments, self.vault.restore(self.request.as_str())?.values),
            ),
            Work::Look(tool, arguments) | Work::LookIfAllowed(tool, arguments) => {
                (tool, (arguments, Vec::new()))
            }
        };
        Ok(Restored {
            tool: tool.to_owned(),
            arguments,
            values,
            leave: Leave::default(),
        })
    }

    fn record_outcome(
        &mut self,
        intent: Entry,
        since: Instant,
        result: &Result<Output, Failure>,
    ) -> Result<(), Halt> {
        let cause = match result {
            Ok(output) if output.is_held => {
                self.held.push(intent);
                return Ok(());
            }
            Ok(output) => output.failure.as_ref(),
            Err(Failure::Failed(cause) | Failure::Unclear(cause)) => Some(cause),
        };
        let mut entry = record::following(&intent, Event::Outcome);
        entry.millis = record::millis(since);
        entry.outcome = Some(match cause {
            None => "done".into(),
            Some(_) if self.stop.is_cancelled() => "stopped".into(),
            Some(cause) => {
                let detail = self.mask_for_log(cause).unwrap_or_default();
                entry.text.insert("detail".into(), detail.to_string());
                "failed".into()
            }
        });
        self.record([entry])
    }

    /// What was typed or stored can come back in any later view or result of that place.
    fn expect_back(&mut self, written: &MaskedJson, Judged { plan, .. }: &Judged, place: &str) {
        let focused = plan.landing.context.focused.as_ref();
        let echoing = match plan.action {
            Action::TypeText { .. } | Action::Tool(_) if !plan.is_read_only => Echoing::From {
                place: place.to_owned(),
                field: focused
                    .map(|field| field.label.clone())
                    .filter(|label| !label.is_empty()),
            },
            _ => Echoing::Result,
        };
        self.vault.expect_back(written, &echoing);
    }
}

fn place_of(Judged { plan, .. }: &Judged) -> String {
    match &plan.action {
        Action::Tool(call) if !call.place.is_empty() => call.place.clone(),
        action if action.is_input() => plan
            .landing
            .context
            .place()
            .unwrap_or_else(|| "the screen".into()),
        action => action.name().to_owned(),
    }
}
