//! A reply reaches the user only if the log bears it out.

use hushgate_gateway::masking::Masked;
use hushgate_gateway::model::ToolSpec;

use super::claims::{Grounds, Untruth};
use super::receipt::Deed;
use super::work::Job;
use crate::logged::PLACEHOLDER;

impl Job<'_> {
    /// `None` if the reply may go on, or what to tell the model. The second time, the task fails.
    pub(super) fn vet(
        &mut self,
        reply: &Masked,
        tools: &[ToolSpec],
    ) -> anyhow::Result<Option<Masked>> {
        let (deeds, tools) = (
            self.deeds()?,
            Vec::from_iter(tools.iter().map(|tool| tool.name.as_str())),
        );
        let checked = self.check_placeholders(reply).and_then(|()| {
            let grounds = Grounds {
                request: self.request.text.expose(),
                deeds: &deeds,
                earlier: self.earlier_deeds,
                seen: &self.notes.seen,
                tools: &tools,
            };
            grounds.check(reply.as_str())
        });
        match checked {
            Ok(()) => Ok(None),
            Err(untruth) if std::mem::replace(&mut self.notes.was_sent_back, true) => {
                Err(untruth.into())
            }
            Err(untruth) => {
                self.task
                    .progress(format!("Asking again, since {untruth}."));
                Ok(Some(Masked::constant(untruth.for_the_model())))
            }
        }
    }

    pub(super) fn check_placeholders(&self, reply: &Masked) -> Result<(), Untruth> {
        // The vault knows its own kinds in any spelling, and a model makes up others too.
        let is_made_up = |found: regex::Captures| {
            !self
                .task
                .has_given_out(&format!("[{}_{}]", &found[1], &found[2]))
                && !self.notes.seen.contains(&found[0])
        };
        let is_sound = self.task.knows(reply.as_str())
            && !PLACEHOLDER.captures_iter(reply.as_str()).any(is_made_up);
        is_sound.then_some(()).ok_or(Untruth::NoSuchValue)
    }

    pub(super) fn deeds(&self) -> anyhow::Result<Vec<Deed>> {
        Ok(Deed::all_in(
            &self.gateway.archive().timeline(self.task.id())?,
        ))
    }
}
