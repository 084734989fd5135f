//! A model call: masked once more, recorded, sent, and its reply admitted to the history.

use std::collections::BTreeMap;
use std::time::Instant;

use hushgate_audit::Event;
use hushgate_vault::pixels::MaskedImage;
use hushgate_vault::{Masked, Vault};

use super::{Task, record};
use crate::Halt;
use crate::model::{Call, Message, Models, Part, Prompt, RawReply, Tier};

/// A model's reply, fit to go back into the history.
#[derive(Clone)]
#[non_exhaustive]
pub struct Turn {
    /// Its words, less its thinking.
    pub text: Option<Masked>,
    /// The tools that it asks for. None has run.
    pub calls: Vec<Call>,
}

impl From<Turn> for Message {
    fn from(Turn { text, calls }: Turn) -> Self {
        Self::Assistant { text, calls }
    }
}

impl Task<'_> {
    /// Asks the model for this tier. `why` tells a reviewer why it was that tier.
    pub async fn consult(
        &mut self,
        tier: Tier,
        why: &'static str,
        mut prompt: Prompt,
    ) -> Result<Turn, Halt> {
        self.ready_to_send()?;
        let models = self.gateway.models().await?.ok_or(Halt::NoModel)?;
        let sent = Sent::remask(self.vault, &mut prompt);
        if sent.image.is_some() && self.text_only() {
            return Err(Halt::TextOnly);
        }
        let first = models.id(tier);
        let result = self.call(&models, &first, why, &prompt, &sent).await;
        match (result, models.fallback(&first)) {
            // After a tool has run, another model might not know it and run it again.
            (Err(Halt::Model(error)), Some(second))
                if self.permits == 0 && error.another_model_may_help() =>
            {
                self.ready_to_send()?;
                let why = "the first model failed before any tool had run";
                self.call(&models, second, why, &prompt, &sent).await
            }
            (result, _) => result,
        }
    }

    /// Everything that must hold before a byte leaves.
    pub(crate) fn ready_to_send(&mut self) -> Result<(), Halt> {
        let policy = self.check()?;
        self.gateway.ready_to_send()?;
        let own = self.gateway.limits.spend.0;
        let cap = own.min(policy.settings().max_spend.unwrap_or(own));
        if self.spent >= cap {
            return Err(Halt::SpendCap(cap));
        }
        Ok(())
    }

    async fn call(
        &mut self,
        models: &Models,
        id: &str,
        why: &'static str,
        prompt: &Prompt,
        sent: &Sent,
    ) -> Result<Turn, Halt> {
        let mut call = self.entry(Event::ModelCall);
        call.model = Some(id.to_owned());
        call.masked = sent.counts.clone();
        call.text.insert("reason".into(), why.into());
        call.text.insert("sent".into(), sent.text.clone());
        call.screenshot = sent.image.as_ref().map(|image| image.bytes().to_vec());
        self.gateway.record(vec![call])?;

        let since = Instant::now();
        let reply = tokio::select! {
            reply = models.converse(id, prompt) => reply.map_err(Halt::from),
            () = self.stop.cancelled() => Err(Halt::Stopped),
        };
        let mut replied = self.entry(Event::ModelReply);
        replied.model = Some(id.to_owned());
        replied.millis = record::millis(since);
        let turn = reply.and_then(|reply| {
            let cost = models.cost(id, reply.usage);
            self.spent += cost;
            replied.cost = Some(cost);
            replied.tokens_in = Some(reply.usage.input);
            replied.tokens_out = Some(reply.usage.output);
            self.admit_reply(reply)
        });
        match &turn {
            Ok(turn) => {
                let said = transcribe(turn.text.as_ref(), &turn.calls);
                replied.text.insert("reply".into(), said);
            }
            Err(halt) => {
                replied.outcome = Some(record::outcome_of(halt));
                replied
                    .text
                    .insert("detail".into(), self.mask_for_log(&halt.to_string())?);
            }
        }
        self.gateway.record(vec![replied])?;
        turn
    }

    fn admit_reply(&mut self, reply: RawReply) -> Result<Turn, Halt> {
        let text = Some(self.vault.admit(&reply.text)?).filter(|text| !text.is_empty());
        let calls = reply.calls.into_iter().map(|call| {
            Ok(Call {
                input: self.vault.admit_json(&call.input)?,
                id: call.id,
                name: call.name,
            })
        });
        let calls = calls.collect::<Result<_, Halt>>()?;
        Ok(Turn { text, calls })
    }
}

/// What a prompt holds besides the product's own constants, for the log.
#[derive(Default)]
struct Sent {
    text: String,
    counts: BTreeMap<String, u32>,
    image: Option<MaskedImage>,
}

impl Sent {
    /// The second line: a value that became known after a message was masked is hidden there too.
    fn remask(vault: &Vault, prompt: &mut Prompt) -> Self {
        let mut sent = Self::default();
        // A placeholder that shows in several messages is one value.
        let mut shown = Masked::default();
        for message in &mut prompt.messages {
            match message {
                Message::User(parts) => shown.push(&sent.add("User", parts, vault)),
                Message::Results(results) => {
                    for result in results {
                        shown.push(&sent.add("Tool result", &mut result.parts, vault));
                    }
                }
                Message::Assistant { text, calls } => {
                    *text = text.as_ref().map(|text| vault.remask(text));
                    for call in calls.iter_mut() {
                        call.input = vault.remask_json(&call.input);
                    }
                    let said = transcribe(text.as_ref(), calls);
                    sent.text.push_str(&format!("Model:\n{said}\n"));
                }
            }
        }
        sent.counts = shown.counts();
        sent
    }

    fn add(&mut self, speaker: &str, parts: &mut [Part], vault: &Vault) -> Masked {
        let mut words = Masked::default();
        for part in parts {
            match part {
                Part::Text(text) => {
                    *text = vault.remask(text);
                    words.push(text);
                    words.push_constant("\n");
                }
                Part::Image(image) => self.image = Some(image.clone()),
            }
        }
        self.text.push_str(&format!("{speaker}:\n{words}"));
        words
    }
}

fn transcribe(text: Option<&Masked>, calls: &[Call]) -> String {
    let calls = calls
        .iter()
        .map(|call| format!("{} {}", call.name, call.input.to_text()));
    let lines: Vec<_> = text
        .map(Masked::to_string)
        .into_iter()
        .chain(calls)
        .collect();
    lines.join("\n")
}
