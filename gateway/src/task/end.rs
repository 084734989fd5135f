//! A task's last record, and what is kept of it.

use hushgate_audit::{Entry, Event};
use hushgate_vault::{Masked, Plain};
use zeroize::Zeroizing;

use super::{Task, record};
use crate::Halt;
use crate::hub::Utterance;
use crate::model::{Message, Part};

const REMEMBERED_EXCHANGES: usize = 6;

/// How a task that did its work ended.
#[non_exhaustive]
pub struct Finished {
    /// The reply, restored for the user's eyes and ears.
    pub words: Utterance,
    /// The request, if a later model may be told of it and of the reply: one has seen both.
    pub request: Option<Plain>,
}

impl Task<'_> {
    /// Ends a task that did what was asked.
    pub fn finish(mut self, reply: &Masked) -> Result<Finished, Halt> {
        // A stop or a broken rules file during a later question undoes the earlier yeses too.
        if !self.held.is_empty()
            && let Err(halt) = self.check()
        {
            self.fail(Some(&halt), &halt.to_string())?;
            return Err(halt);
        }
        let words = self.utter(reply);
        let request = (self.turns > 0 && !self.has_given_out("[OUTPUT_1]"))
            .then(|| self.request_as_meant())
            .transpose()?;
        let mut entry = self.last_entry("done".into(), reply.as_str());
        if self.relayed.is_none() {
            entry = entry.with_text("reply", self.vault.remask(reply)?.as_str());
        }
        self.record([entry])?;
        self.remember(reply.clone());
        Ok(Finished { words, request })
    }

    /// Ends a task that did not, and words the real `message` for the user. `halt` is given where
    /// the gateway was what stopped it.
    pub fn fail(mut self, halt: Option<&Halt>, message: &str) -> Result<Utterance, Halt> {
        // If masking is what failed, the record goes without its detail.
        let detail = self.mask_for_log(message).unwrap_or_default();
        let entry = self.last_entry(
            halt.map_or("failed".into(), record::outcome_of),
            detail.as_str(),
        );
        self.record([entry.with_text("detail", detail.as_str())])?;
        self.remember(Masked::constant(match halt {
            Some(Halt::Gated(_)) => "I had this ready, and was stopped before the last step.",
            _ => "That was not completed.",
        }));
        Ok(self.utter_real(message.to_owned()))
    }

    /// Ends a task that the model could not do, for the reason that it gives.
    pub fn give_up(self, reason: &Masked) -> Result<Utterance, Halt> {
        let reason = self.vault.restore_reply(reason.as_str());
        self.fail(None, reason.expose())
    }

    fn utter(&self, text: &Masked) -> Utterance {
        Utterance {
            shown: self.vault.restore_reply(text.as_str()),
            spoken: self.vault.restore_aloud(text.as_str()),
        }
    }

    fn remember(&mut self, reply: Masked) {
        if self.turns > 0 {
            let asked = Message::User(vec![Part::Text(self.request.clone())]);
            self.history.push_back([
                asked,
                Message::Assistant {
                    text: Some(reply),
                    calls: Vec::new(),
                },
            ]);
            self.history
                .drain(..self.history.len().saturating_sub(REMEMBERED_EXCHANGES));
        }
    }

    /// It keeps the values, sealed, for the owner to reveal.
    fn last_entry(&mut self, outcome: String, reply: &str) -> Entry {
        self.ended = true;
        self.vault.hide_names_again();
        for intent in std::mem::take(&mut self.held) {
            let (fate, detail) = match outcome.as_str() {
                "done" => ("done", "released to the API client, which runs it"),
                _ => (
                    "withheld",
                    "not released, since the reply's calls pass together or not at all",
                ),
            };
            let mut entry = record::following(&intent, Event::Outcome).with_text("detail", detail);
            entry.outcome = Some(fate.into());
            self.unwritten.push(entry);
        }
        let mut entry = self.entry(Event::TaskEnd);
        (entry.outcome, entry.millis) = (Some(outcome), record::millis(self.started));
        let own = self.vault.entries().enumerate().filter(|(number, it)| {
            *number >= self.inherited || self.met.contains(number) || reply.contains(it.0)
        });
        let values = own.map(|(_, (name, _, value))| (name.to_owned(), value.clone()));
        let values = values.chain(self.vault.restored_parts());
        entry.values = values
            .map(|(name, value)| (name, Zeroizing::new(value.expose().to_owned())))
            .collect();
        entry
    }
}

impl Drop for Task<'_> {
    /// A task that is dropped half way, as when an API client hangs up, still gets its last record.
    fn drop(&mut self) {
        if !self.ended {
            let entry = self.last_entry("abandoned".into(), "");
            if let Err(error) = self.record([entry]) {
                tracing::warn!(%error, "the end of an abandoned task was not recorded");
            }
        }
    }
}
