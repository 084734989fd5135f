//! A model call: masked once more, recorded, sent, and its reply admitted to the history.

use std::time::Instant;

use hushgate_audit::Event;
use hushgate_vault::pixels::MaskedImage;
use hushgate_vault::{Masked, Vault};

use super::{Task, record};
use crate::Halt;
use crate::masking::Restoring;
use crate::model::{
    Call, CallId, Message, Model, Part, Prompt, Recorded, Reply, Sending, ToolSpec,
};

/// What to send.
pub enum Content {
    /// This, after the conversation's earlier exchanges.
    Prompt(Prompt),
    /// The API client's request that began the task.
    Relayed,
}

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
    /// Another program's tool, as a model may be told of it. Its words are outside content.
    pub fn describe(
        &mut self,
        area: &str,
        name: &str,
        about: &str,
        schema: &serde_json::Value,
    ) -> Result<ToolSpec, Halt> {
        let origin = hushgate_vault::Origin::Outside(format!("the tools of {area}"));
        Ok(ToolSpec {
            area: self.name(area)?,
            name: self.name(name)?,
            description: crate::blocking(|| self.vault.mask(about, &origin))?,
            schema: self.vault.mask_json(schema, &origin)?,
        })
    }

    /// The name of another program, or of its tool.
    pub fn name(&mut self, name: &str) -> Result<Masked, Halt> {
        Ok(self.vault.mask_identifier(
            name,
            &hushgate_vault::Origin::Stored("a tool's name".into()),
        )?)
    }

    /// Asks a model. `why` tells a reviewer why it was this one.
    pub async fn consult(
        &mut self,
        model: &mut dyn Model,
        why: &'static str,
        content: Content,
    ) -> Result<Turn, Halt> {
        self.ready_to_send()?;
        // Turns that run nothing have a cap of their own, or a model could talk for ever.
        self.within_cap(self.turns.saturating_sub(self.steps))?;
        self.turns += 1;
        let (prompt, sent) = match (content, &self.relayed) {
            (Content::Prompt(mut prompt), _) => {
                prompt
                    .messages
                    .splice(..0, self.history.iter().flatten().cloned());
                let sent = Sent::remask(self.vault, &mut prompt)?;
                (Some(prompt), sent)
            }
            (Content::Relayed, Some(relayed)) => {
                let (text, images) = (relayed.sent.clone(), relayed.images.clone());
                (
                    None,
                    Sent {
                        shown: text.clone(),
                        text,
                        images,
                    },
                )
            }
            (Content::Relayed, None) => {
                return Err(Halt::Unresolved("no API client began this task".into()));
            }
        };
        if !sent.images.is_empty() && self.text_only() {
            return Err(Halt::TextOnly);
        }
        self.memory.read_outside |=
            sent.text.is_outside() || sent.shown.is_outside() || !sent.images.is_empty();
        match self.call(model, why, prompt.as_ref(), &sent).await {
            // After a tool has run, another model might not know it and run it again.
            Err(Halt::Model(error)) if self.permits == 0 && model.fall_back(&error) => {
                self.ready_to_send()?;
                let why = "the first model failed before any tool had run";
                self.call(model, why, prompt.as_ref(), &sent).await
            }
            result => result,
        }
    }

    async fn call(
        &mut self,
        model: &mut dyn Model,
        why: &'static str,
        prompt: Option<&Prompt>,
        sent: &Sent,
    ) -> Result<Turn, Halt> {
        let mut call = self
            .entry(Event::ModelCall)
            .with_text("reason", why)
            .with_text("sent", sent.text.as_str());
        (call.model, call.masked) = (Some(model.id().to_owned()), sent.shown.counts());
        let mut images = sent.images.iter().map(|image| image.bytes().to_vec());
        call.screenshot = images.next_back();
        let others = images.map(|image| {
            let mut entry = self.entry(Event::Image);
            (entry.model, entry.screenshot) = (call.model.clone(), Some(image));
            entry
        });
        let mut entries: Vec<_> = others.collect();
        entries.push(call);
        self.record(entries)?;

        let mut replied = self.entry(Event::ModelReply);
        replied.model = Some(model.id().to_owned());
        let body = self
            .relayed
            .as_ref()
            .map_or(&[][..], |relayed| &relayed.body);
        let request = Recorded(prompt.map_or(
            Sending::Relayed(body, Restoring(self.vault)),
            Sending::Prompt,
        ));
        let since = Instant::now();
        let reply = self.stop.run_until_cancelled(model.send(request)).await;
        replied.millis = record::millis(since);
        let reply = reply.filter(|_| !self.stop.is_cancelled());
        let turn = reply.ok_or(Halt::Stopped).and_then(|reply| {
            let reply = reply?;
            self.spent += reply.cost.unwrap_or_default();
            replied.cost = reply.cost;
            (replied.tokens_in, replied.tokens_out) =
                reply.usage.map(|it| (it.input, it.output)).unzip();
            self.admit_reply(reply)
        });
        self.unwritten.push(match &turn {
            Ok(turn) => replied.with_text(
                "reply",
                transcribe(turn.text.as_ref(), &turn.calls).as_str(),
            ),
            Err(halt) => {
                replied.outcome = Some(record::outcome_of(halt));
                replied.with_text(
                    "detail",
                    self.vault
                        .mask(&halt.to_string(), &record::ORIGIN)?
                        .as_str(),
                )
            }
        });
        // A client's task ends or asks at once, so its reply can share that commit.
        if self.relayed.is_none() {
            self.record([])?;
        }
        turn
    }

    fn admit_reply(&mut self, reply: Reply) -> Result<Turn, Halt> {
        if self.relayed.is_some() {
            let calls = reply.calls.iter().map(|call| &call.input);
            self.gateway
                .replies
                .remember(self.vault, &reply.text, calls);
            self.gateway.replies.remember_verbatim(&reply.verbatim);
        }
        let outside = self.memory.read_outside;
        let text = Some(self.vault.admit(&reply.text, outside)?).filter(|text| !text.is_empty());
        let calls = reply.calls.into_iter().map(|call| {
            Ok(Call {
                id: CallId(call.id),
                name: self.vault.admit(&call.name, outside)?,
                input: self.vault.admit_json(&call.input, outside)?,
            })
        });
        Ok(Turn {
            text,
            calls: calls.collect::<Result<_, Halt>>()?,
        })
    }
}

/// What a request holds besides the product's own constants.
#[derive(Default)]
struct Sent {
    /// For the log.
    text: Masked,
    /// All that the model did not write itself.
    shown: Masked,
    images: Vec<MaskedImage>,
}

impl Sent {
    /// The second line: a value that became known after a message was masked is hidden there too.
    fn remask(vault: &Vault, prompt: &mut Prompt) -> Result<Self, Halt> {
        let mut sent = Self::default();
        for tool in &prompt.tools {
            for text in [&tool.name, &tool.description, &tool.schema.to_text()] {
                vault.check_text(text)?;
                sent.shown.push(text);
            }
        }
        for message in &mut prompt.messages {
            match message {
                Message::User(parts) => sent.add("User:\n", parts, vault)?,
                Message::Results(results) => {
                    for result in results {
                        sent.add("Tool result:\n", &mut result.parts, vault)?;
                    }
                }
                Message::Assistant { text, calls } => {
                    *text = text.as_ref().map(|text| vault.remask(text)).transpose()?;
                    for call in calls.iter_mut() {
                        call.input = vault.remask_json(&call.input)?;
                    }
                    sent.text.push_constant("Model:\n");
                    sent.text.push(&transcribe(text.as_ref(), calls));
                    sent.text.push_constant("\n");
                }
            }
        }
        Ok(sent)
    }

    fn add(
        &mut self,
        speaker: &'static str,
        parts: &mut [Part],
        vault: &Vault,
    ) -> Result<(), Halt> {
        let mut words = Masked::constant(speaker);
        for part in parts {
            match part {
                Part::Text(text) => {
                    *text = vault.remask(text)?;
                    words.push(text);
                    words.push_constant("\n");
                }
                Part::Image(image) => {
                    vault.check_image(image)?;
                    self.images.push(image.clone());
                }
            }
        }
        self.text.push(&words);
        self.shown.push(&words);
        Ok(())
    }
}

fn transcribe(text: Option<&Masked>, calls: &[Call]) -> Masked {
    let mut said = text.cloned().unwrap_or_default();
    for call in calls {
        said.push_constant(if said.is_empty() { "" } else { "\n" });
        said.push(&call.name);
        said.push_constant(" ");
        said.push(&call.input.to_text());
    }
    said
}
