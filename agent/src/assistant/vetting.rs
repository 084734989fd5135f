//! A reply reaches the user only if the log bears it out.

use hushgate_vault::Masked;

use super::claims::{Grounds, Untruth};
use super::dispatch::Work;
use super::receipt::Deed;
use crate::logged::PLACEHOLDER;

impl Work<'_> {
    /// `None` if the reply may go on, or what to tell the model. The second time, the task fails.
    pub(super) fn vet(&mut self, reply: &Masked, tools: &[&str]) -> anyhow::Result<Option<Masked>> {
        let deeds = self.deeds()?;
        let checked = self.check_placeholders(reply).and_then(|()| {
            let grounds = Grounds {
                request: self.request.text.expose(),
                deeds: &deeds,
                earlier: self.earlier_deeds,
                seen: &self.seen,
                tools,
            };
            grounds.check(reply.as_str())
        });
        match checked {
            Ok(()) => Ok(None),
            Err(untruth) if std::mem::replace(&mut self.was_sent_back, true) => Err(untruth.into()),
            Err(untruth) => {
                self.task
                    .progress(format!("Asking again, since {untruth}."));
                Ok(Some(Masked::constant(untruth.for_the_model())))
            }
        }
    }

    pub(super) fn check_placeholders(&mut self, reply: &Masked) -> Result<(), Untruth> {
        let vault = self.task.vault();
        // The vault knows its own kinds in any spelling, and a model makes up others too.
        let is_made_up = |found: regex::Match| {
            let mut given_out = vault.entries().map(|(placeholder, ..)| placeholder);
            !given_out.any(|it| {
                it.trim_end_matches(']')
                    == found.as_str().split(['.', ']']).next().unwrap_or_default()
            }) && !self.seen.contains(found.as_str())
        };
        match vault.restore(reply.as_str()) {
            Ok(_) if !PLACEHOLDER.find_iter(reply.as_str()).any(is_made_up) => Ok(()),
            _ => Err(Untruth::NoSuchValue),
        }
    }

    pub(super) fn deeds(&self) -> anyhow::Result<Vec<Deed>> {
        Ok(Deed::all_in(&self.gateway.log().timeline(self.task.id())?))
    }
}
