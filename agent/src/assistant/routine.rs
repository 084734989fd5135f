//! Replays a routine, and keeps each task's steps so that it can become one.

use std::time::Duration;

use anyhow::anyhow;
use hushgate_gateway::masking::Masked;
use hushgate_gateway::{Halt, Work};
use hushgate_services::{Command, Taped};
use serde_json::json;

use super::direct::NothingThere;
use super::work::{Job, Set, done};
use crate::grammar;

/// A screen may be slower than when it was recorded.
const WAITS: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(3)];

impl Job<'_> {
    /// With no name, it is the latest.
    pub(super) async fn replay(
        &mut self,
        name: Option<&str>,
        values: Option<&str>,
    ) -> anyhow::Result<Masked> {
        let number = name
            .filter(|it| !it.contains(' '))
            .and_then(grammar::number_in)
            .map(|it| it.to_string());
        let found = self
            .services
            .routine(name)
            .or_else(|error| number.map_or(Err(error), |it| self.services.routine(Some(&it))));
        let (name, routine) = found.map_err(|error| NothingThere(error.to_string()))?;
        let steps = routine.with(values)?;
        self.task.within_cap(steps.len() + 1)?;
        // The rules on skills hold for it.
        done(
            self.run(
                Work::Direct("skill_run", json!({"name": name})),
                Set::Services,
            )
            .await?,
        )?;
        let mut reply = Masked::default();
        for (number, step) in (1..).zip(&steps) {
            let words = self
                .patiently(step)
                .await
                .map_err(|error| match error.is::<Halt>() {
                    true => error,
                    false => anyhow!(
                        "the routine stopped at step {number} of {} ({}): {error:#}",
                        steps.len(),
                        step.in_words()
                    ),
                })?;
            if step.arguments["in_app"].is_null() && step.tool != "open_app" {
                reply.push(&words);
                reply.push_constant("\n");
            }
            self.let_open(step).await?;
        }
        self.notes.tape = vec![Taped::Boundary];
        reply.push_constant("The routine is done.");
        Ok(reply)
    }

    async fn patiently(&mut self, step: &Command) -> anyhow::Result<Masked> {
        for wait in WAITS {
            match self.call(step).await {
                Err(error) if error.is::<NothingThere>() => tokio::time::sleep(wait).await,
                result => return result,
            }
        }
        self.call(step).await
    }

    /// Says whether the same task has now been done for the third time.
    pub(super) fn keep_tape(&mut self) -> anyhow::Result<bool> {
        let request = self.task.request_as_meant()?;
        let (request, detector) = (request.expose(), self.gateway.detector()?);
        let values = tokio::task::block_in_place(|| detector.values_in(request))?;
        let values = values
            .into_iter()
            .filter_map(|(at, _)| request.get(at))
            .collect();
        Ok(self.services.keep_steps(
            std::mem::take(&mut self.notes.tape),
            request,
            values,
            self.notes.has_consulted,
        )?)
    }
}
