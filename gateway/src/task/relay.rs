//! A task on behalf of an API client, which brings its own history and runs its own tools.

use hushgate_audit::{Entry, Event};
use hushgate_policy::{Action, Decision, Layer, Verdict};
use hushgate_vault::pixels::MaskedImage;
use hushgate_vault::{Masked, Plain};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{Task, record};
use crate::Halt;

/// What the gate and the log need to know of a client's request.
#[derive(Default)]
pub(crate) struct Relayed {
    /// The user's latest words, which name the task in the log.
    pub(crate) request: Masked,
    /// Every text of the user's, oldest first.
    pub(crate) user_words: Vec<Plain>,
    /// How many of those came before the model's last turn.
    pub(crate) answered: usize,
    /// All the text that is sent.
    pub(crate) sent: Masked,
    /// The last image that is sent.
    pub(crate) image: Option<MaskedImage>,
    /// Whether the history holds a tool's result or an image.
    pub(crate) read_outside: bool,
    /// The links in those results.
    pub(crate) links: Vec<String>,
}

impl Task<'_> {
    /// Stops the task on this signal, which a client's hanging up gives too.
    pub(crate) fn stop_on(&mut self, stop: CancellationToken) {
        self.stop = stop;
    }

    /// Judges a client's request and records it. After this it may be sent to `model`.
    pub(crate) async fn admit_relayed(
        &mut self,
        model: &str,
        relayed: Relayed,
    ) -> Result<(), Halt> {
        let words: Vec<_> = relayed.user_words.iter().map(Plain::expose).collect();
        self.memory.request = words.join("\n");
        if relayed.read_outside {
            self.read_outside(relayed.links);
        }
        let counts = relayed.sent.counts();
        let mut unwritten = vec![self.relayed_request(&relayed.request)];

        let kinds: Vec<_> = counts.keys().cloned().collect();
        if let Some(verdict) = self.judge_relayed(&words[relayed.answered..], &kinds) {
            let mut judged = self.entry(Event::Verdict);
            judged.action = Some("request".into());
            record::describe_verdict(&mut judged, &verdict);
            unwritten.push(judged.clone());
            self.write_relayed(std::mem::take(&mut unwritten))?;
            if verdict.decision == Decision::Deny {
                return Err(self.deny(&verdict));
            }
            self.confirm(&verdict, &judged).await?;
        }

        let mut call = (self.entry(Event::ModelCall))
            .with_text("reason", "an API client asked for this model")
            .with_text("sent", relayed.sent.as_str());
        call.model = Some(model.to_owned());
        call.masked = counts;
        call.screenshot = relayed.image.map(|image| image.bytes().to_vec());
        unwritten.push(call);
        self.write_relayed(unwritten)
    }

    /// Puts a reply's calls through the gate, and gives their restored arguments if all of them pass.
    ///
    /// One no withholds them all: the others may depend on it, and a no ends a task.
    pub(crate) async fn clear_relayed(
        &mut self,
        calls: &[(&str, &Value)],
    ) -> Result<Vec<Value>, Halt> {
        if calls.len() > self.step_cap() as usize {
            return Err(Halt::StepCap(self.step_cap()));
        }
        // All are restored first, so that nobody is asked about a reply that can't be released.
        let restored = calls
            .iter()
            .map(|(_, arguments)| self.vault.restore_json(arguments));
        let restored = restored.collect::<Result<Vec<_>, _>>()?;

        let (mut intents, mut cleared) = (Vec::new(), Ok(()));
        for ((name, _), (arguments, values)) in calls.iter().zip(&restored) {
            let mut action = Action::ClientTool {
                name: (*name).to_owned(),
                arguments: arguments.clone(),
            };
            let permit = self.clear(values, &mut action).await;
            intents.extend(self.intent.take());
            cleared = permit.and_then(|permit| permit.spend().map(drop).map_err(|_| Halt::Stopped));
            if cleared.is_err() {
                break;
            }
        }
        // A stop or a broken rules file during a later question undoes the earlier yeses too.
        let cleared = cleared.and_then(|()| self.check().map(drop));

        let (outcome, detail) = match cleared {
            Ok(()) => ("done", "released to the API client, which runs it"),
            Err(_) => (
                "withheld",
                "not released, since the reply's calls pass together or not at all",
            ),
        };
        let outcomes: Vec<_> = (intents.iter())
            .map(|(intent, _)| {
                let mut entry =
                    record::following(intent, Event::Outcome).with_text("detail", detail);
                entry.outcome = Some(outcome.into());
                entry
            })
            .collect();
        if !outcomes.is_empty() {
            self.write_relayed(outcomes)?;
        }
        cleared.map(|()| {
            restored
                .into_iter()
                .map(|(arguments, _)| arguments)
                .collect()
        })
    }

    /// Writes the task's last record, in one commit with `unwritten`. A failure comes with its
    /// message, and with its [`Halt`] if the gateway was what stopped it.
    pub(crate) fn end_relayed(
        &mut self,
        mut unwritten: Vec<Entry>,
        failure: Option<(Option<&Halt>, &str)>,
    ) -> Result<(), Halt> {
        if !self.on_record {
            unwritten.insert(
                0,
                self.relayed_request(&Masked::constant("(a request that was not sent)")),
            );
        }
        unwritten.push(match failure {
            None => self.last_entry("done".into()),
            Some((halt, message)) => {
                // If masking is what failed, the record goes without its detail.
                let detail = self.mask_for_log(message).unwrap_or_default();
                self.last_entry(halt.map_or("failed".into(), record::outcome_of))
                    .with_text("detail", detail)
            }
        });
        self.write_relayed(unwritten)
    }

    /// The verdict that holds a request back, if any.
    ///
    /// Only an admin's or the user's rules do. The shipped ones ask before the assistant sets out to
    /// pay or destroy; a client's talk of such things does neither, and its calls are judged anyway.
    fn judge_relayed(&self, newest: &[&str], kinds: &[String]) -> Option<Verdict> {
        let own_rules = || {
            self.policy
                .rules()
                .filter(|rule| rule.layer != Layer::Shipped)
        };
        own_rules().next()?;
        let whole = self
            .policy
            .judge_request(&self.memory.request, kinds, false);
        // The whole history is sent again, so all of it can be denied. Only new words are asked about.
        match whole.decision {
            Decision::Deny => Some(whole),
            Decision::Confirm if !newest.is_empty() => {
                let verdict = self.policy.judge_request(&newest.join("\n"), kinds, false);
                let is_own = own_rules().any(|rule| verdict.rules.contains(&rule.id));
                (is_own && verdict.decision != Decision::Allow).then_some(verdict)
            }
            Decision::Confirm | Decision::Allow => None,
        }
    }

    fn relayed_request(&self, request: &Masked) -> Entry {
        let mut entry = self
            .entry(Event::Request)
            .with_text("request", request.as_str());
        entry.route = Some("api".into());
        entry.masked = request.counts();
        entry
    }

    fn write_relayed(&mut self, entries: Vec<Entry>) -> Result<(), Halt> {
        self.gateway.record(entries)?;
        self.on_record = true;
        Ok(())
    }
}
