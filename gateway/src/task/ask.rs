//! Puts a task's questions to a person, with each question and answer on record.

use hushgate_audit::{Entry, Event};
use hushgate_policy::{Decision, Verdict, challenge_word};
use hushgate_vault::{Kind, Plain};

use super::memory::Consent;
use super::{Task, random, record};
use crate::hub::{Answer, Question, QuestionId, Utterance, Wants};
use crate::{Gated, Halt, blocking};

impl Task<'_> {
    /// Asks who "my mom" is, for each relation in the request that no contact answers to.
    /// The name stays on this machine. With no answer, the task goes on without the link.
    pub async fn ask_about_relations(&mut self) -> Result<(), Halt> {
        for relation in self.vault.unlinked_relations() {
            let name = self
                .ask_for_words(format!("What is the name of your {relation}?"))
                .await?;
            self.vault
                .link_relation(&relation, name.as_ref().map_or("", Plain::expose));
        }
        Ok(())
    }

    /// Asks an open question, which approves nothing.
    pub async fn ask_for_words(&mut self, text: String) -> Result<Option<Plain>, Halt> {
        let question = Question {
            id: question_id()?,
            text: self.utter_real(text),
            details: Utterance::open(""),
            spellable: Vec::new(),
            wants: Wants::Words,
            needs_touch_id: false,
        };
        let about = self.entry(Event::Question);
        match self.ask(question, &about).await? {
            Answer::Words(words) => Ok(Some(words)),
            Answer::Stopped => Err(Halt::Stopped),
            _ => Ok(None),
        }
    }

    /// Carries out a verdict, and puts its entry on record. Anything but leave ends the task.
    pub(super) async fn settle(
        &mut self,
        verdict: &Verdict,
        entry: &Entry,
    ) -> Result<Consent, Halt> {
        self.unwritten.push(entry.clone());
        match verdict.decision {
            Decision::Allow => Ok(Consent::NotNeeded),
            Decision::Confirm => self.confirm(verdict, entry).await,
            Decision::Deny => {
                self.record([])?;
                Err(self.close(Gated::Denied {
                    rule: verdict.rules.first().cloned().unwrap_or_default(),
                    reason: verdict.reason.clone().unwrap_or_default(),
                }))
            }
        }
    }

    async fn confirm(&mut self, verdict: &Verdict, judged: &Entry) -> Result<Consent, Halt> {
        let mut text = verdict.question.clone().unwrap_or_default();
        let mut challenge = None;
        if verdict.touch_id {
            text.push_str(" To approve, use Touch ID.");
        } else if verdict.challenge {
            let word = *challenge.insert(challenge_word(u32::from_le_bytes(random()?)));
            text.push_str(&format!(" To approve, say the word {word}."));
        }
        let details = verdict.details.iter();
        let details: Vec<_> = details
            .map(|d| format!("{}: {}", d.label, d.value))
            .collect();
        let question = Question {
            id: question_id()?,
            spellable: self.spellable(&text)?,
            text: self.utter_real(text),
            details: self.utter_real(details.join("\n")),
            wants: Wants::Approval {
                effects: verdict.effects.clone(),
                challenge,
            },
            needs_touch_id: verdict.touch_id,
        };
        let gated = match self.ask(question, judged).await? {
            Answer::Approved => return Ok(Consent::Once),
            Answer::ApprovedForTask => return Ok(Consent::ForTask),
            Answer::Stopped => return Err(Halt::Stopped),
            Answer::Words(correction) => {
                self.correction = Some(correction);
                Gated::Refused
            }
            Answer::Refused => Gated::Refused,
            Answer::Expired => Gated::Expired,
            Answer::Unattended => {
                self.progress(verdict.question.clone().unwrap_or_default());
                if verdict.touch_id {
                    self.progress(
                        "A rule demands Touch ID for this, and there is none here.".into(),
                    );
                }
                Gated::Unattended
            }
        };
        Err(self.close(gated))
    }

    async fn ask(&mut self, question: Question, about: &Entry) -> Result<Answer, Halt> {
        let mut asked = record::following(about, Event::Question);
        let words = self.mask_for_log(question.text.shown.expose())?;
        asked.text.insert("question".into(), words.to_string());
        self.record([asked])?;

        let is_open = question.wants == Wants::Words;
        let since = std::time::Instant::now();
        let (answer, channel) = self.gateway.hub().ask(question, &self.stop).await;
        let mut answered = record::following(about, Event::Answer);
        answered.answer = record::answer(&answer, is_open);
        answered.channel = channel.map(record::channel);
        answered.millis = record::millis(since);
        self.record([answered])?;
        Ok(answer)
    }

    /// The values in a question that may be spelt aloud.
    fn spellable(&mut self, question: &str) -> Result<Vec<Plain>, Halt> {
        let detector = self.gateway.detector_for(&self.policy)?;
        let found = blocking(|| detector.values_in(question))?.into_iter();
        let open = found.filter(|(_, kind)| !kind.is_sensitive() && *kind != Kind::Number);
        let values = open.filter_map(|(range, _)| question.get(range));
        Ok(values.map(|value| value.to_owned().into()).collect())
    }
}

fn question_id() -> Result<QuestionId, Halt> {
    Ok(QuestionId(u64::from_le_bytes(random()?)))
}
