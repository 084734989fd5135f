//! Puts a task's questions to a person, with each question and answer on record.

use hushgate_audit::{Entry, Event};
use hushgate_policy::{Verdict, challenge_word};
use hushgate_vault::{Kind, Origin, Plain};

use super::memory::Consent;
use super::{Task, random, record};
use crate::hub::{Answer, Question, QuestionId, Utterance, Wants};
use crate::{Gated, Halt, blocking};

impl Task<'_> {
    /// Asks who "my mom" is, for each relation in the request that no contact answers to.
    /// The name stays on this machine. With no answer, the task goes on without the link.
    pub async fn ask_about_relations(&mut self) -> Result<(), Halt> {
        for relation in self.vault.unlinked_relations() {
            let question = Question {
                id: question_id()?,
                text: Utterance::open(format!("What is the name of your {relation}?")),
                details: Utterance::open(""),
                spellable: Vec::new(),
                wants: Wants::Words,
            };
            let about = self.entry(Event::Question);
            match self.ask(question, &about).await? {
                Answer::Words(name) => self.vault.link_relation(&relation, name.expose()),
                Answer::Stopped => return Err(Halt::Stopped),
                _ => self.vault.link_relation(&relation, ""),
            }
        }
        Ok(())
    }

    /// Gets a person's yes to what the verdict describes. Anything else ends the task.
    pub(super) async fn confirm(
        &mut self,
        verdict: &Verdict,
        judged: &Entry,
    ) -> Result<Consent, Halt> {
        let mut text = verdict.question.clone().unwrap_or_default();
        let mut challenge = None;
        if verdict.challenge {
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
                Gated::Unattended
            }
        };
        Err(self.close(gated))
    }

    async fn ask(&mut self, question: Question, about: &Entry) -> Result<Answer, Halt> {
        let mut asked = record::following(about, Event::Question);
        let words = self.mask_for_log(question.text.shown.expose())?;
        asked.text.insert("question".into(), words);
        self.gateway.record(vec![asked])?;

        let is_open = question.wants == Wants::Words;
        let since = std::time::Instant::now();
        let (answer, channel) = self.gateway.hub().ask(question, &self.stop).await;
        let mut answered = record::following(about, Event::Answer);
        answered.answer = record::answer(&answer, is_open);
        answered.channel = channel.map(record::channel);
        answered.millis = record::millis(since);
        self.gateway.record(vec![answered])?;
        Ok(answer)
    }

    /// The values in a question that may be spelt aloud.
    fn spellable(&mut self, question: &str) -> Result<Vec<Plain>, Halt> {
        let origin = Origin::Outside(record::LOG_ORIGIN.into());
        let (_, spans) = blocking(|| self.vault.mask_with_spans(question, &origin))?;
        let spans = spans.into_iter();
        let open = spans.filter(|span| !span.kind.is_sensitive() && span.kind != Kind::Number);
        let values = open.filter_map(|span| question.get(span.range));
        Ok(values.map(|value| value.to_owned().into()).collect())
    }
}

fn question_id() -> Result<QuestionId, Halt> {
    Ok(QuestionId(u64::from_le_bytes(random()?)))
}
