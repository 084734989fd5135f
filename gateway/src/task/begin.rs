//! A task's start: the request is masked, judged and recorded before any byte leaves.

use std::sync::Mutex;
use std::time::Instant;

use hushgate_audit::{Entry, Event};
use hushgate_policy::{Decision, Layer, Verdict};
use hushgate_vault::pixels::Ocr;
use hushgate_vault::relay::{self, Shape};
use hushgate_vault::{Masked, Origin, Plain};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::memory::Memory;
use super::{Conversation, Task, random, record};
use crate::hub::Request;
use crate::{Gateway, Halt, blocking};

const LONGEST_REQUEST: usize = 32 * 1024;

/// Whether a request's own names stay readable to the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Names {
    /// They are masked like any other value.
    Masked,
    /// The user asked to keep them. That is a `disclose`.
    Kept,
}

/// A request as an API client sent it.
pub struct ClientRequest<'a> {
    /// Its body.
    pub json: &'a Value,
    /// Its dialect's allow-list.
    pub shape: &'a Shape,
    /// What reads its images.
    pub ocr: &'a Mutex<Ocr>,
    /// Given when the client hangs up, or the user says stop.
    pub stop: CancellationToken,
}

/// Who asks.
pub enum Opening<'a> {
    /// The user, of the assistant.
    Request(&'a Request, Names),
    /// An API client, which brings its own history and runs its own tools.
    Client(ClientRequest<'a>),
}

/// A request that did not become a task. That is on record, unless the log is what failed.
pub struct TurnedAway {
    /// Why.
    pub halt: Halt,
    /// What the user said in place of a yes or a no.
    pub correction: Option<Plain>,
}

impl From<Halt> for TurnedAway {
    fn from(halt: Halt) -> Self {
        Self {
            halt,
            correction: None,
        }
    }
}

impl Gateway {
    /// Masks a request, records it and puts it through the gate.
    pub async fn begin<'a>(
        &'a self,
        conversation: &'a mut Conversation,
        opening: Opening<'_>,
    ) -> Result<Task<'a>, TurnedAway> {
        let policy = self.policy()?;
        conversation.vault.use_detector(self.detector_for(&policy)?);
        let (stop, channel) = match &opening {
            Opening::Request(request, _) => (&request.stop, Some(record::channel(request.channel))),
            Opening::Client(request) => (&request.stop, None),
        };
        let mut task = Task {
            id: hex::encode(random::<6>()?),
            gateway: self,
            inherited: conversation.vault.entries().count(),
            met: Default::default(),
            vault: &mut conversation.vault,
            history: &mut conversation.history,
            stop: stop.clone(),
            policy,
            request: Masked::constant("(a request that was not sent)"),
            relayed: None,
            memory: Memory::default(),
            started: Instant::now(),
            spent: 0.0,
            steps: 0,
            permits: 0,
            turns: 0,
            unwritten: Vec::new(),
            held: Vec::new(),
            gated: None,
            correction: None,
            ended: false,
        };
        let judged = blocking(|| match &opening {
            Opening::Request(request, names) => {
                task.take_request(request.text.expose(), *names).map(Some)
            }
            Opening::Client(request) => task.take_clients(request),
        });
        let mut asked = task
            .entry(Event::Request)
            .with_text("request", task.request.as_str());
        (asked.channel, asked.masked) = (channel, task.request.counts());
        asked.route = channel.is_none().then(|| "api".into());
        task.unwritten.push(asked);
        match task.admit(judged, &opening).await {
            Ok(()) => Ok(task),
            Err(halt) => {
                let correction = task.take_correction();
                task.fail(Some(&halt), &halt.to_string())?;
                Err(TurnedAway { halt, correction })
            }
        }
    }
}

impl Task<'_> {
    async fn admit(
        &mut self,
        judged: Result<Option<Verdict>, Halt>,
        opening: &Opening<'_>,
    ) -> Result<(), Halt> {
        if let Some(verdict) = judged? {
            let mut entry: Entry = self.entry(Event::Verdict);
            entry.action = Some("request".into());
            record::describe_verdict(&mut entry, &verdict);
            self.settle(&verdict, &entry).await?;
            self.record([])?;
        }
        if let Opening::Request(request, Names::Kept) = opening {
            self.request = blocking(|| self.vault.mask_keeping_names(request.text.expose()))?;
        }
        Ok(())
    }

    fn take_request(&mut self, text: &str, names: Names) -> Result<Verdict, Halt> {
        if text.len() > LONGEST_REQUEST {
            return Err(Halt::TooLong);
        }
        self.request = self.vault.mask(text, &Origin::User)?;
        self.memory.request = text.to_owned();
        if names == Names::Kept
            && let Some(reason) = self.policy.lock("Names are always masked")
        {
            return Err(crate::Gated::Denied {
                rule: "admin".into(),
                reason,
            }
            .into());
        }
        let kinds: Vec<_> = self.request.counts().into_keys().collect();
        Ok(self
            .policy
            .judge_request(text, &kinds, names == Names::Kept))
    }

    fn take_clients(&mut self, request: &ClientRequest) -> Result<Option<Verdict>, Halt> {
        self.ready_to_send()?;
        let ocr = (!self.text_only()).then_some(request.ocr);
        let replies = &self.gateway.replies;
        let relayed = relay::mask(request.json, request.shape, ocr, self.vault, replies)?;
        let words: Vec<_> = relayed.user_words.iter().map(Plain::expose).collect();
        self.request = relayed.request.clone();
        self.memory.request = words.join("\n");
        for text in &relayed.results {
            self.memory.was_shown(text.expose(), self.vault);
        }
        let kinds: Vec<_> = relayed.sent.counts().into_keys().collect();
        let verdict = self.judge_clients(&words[relayed.answered..], &kinds);
        self.relayed = Some(relayed);
        Ok(verdict)
    }

    /// The verdict that holds a request back, if any.
    ///
    /// Only an admin's or the user's rules do. The shipped ones ask before the assistant sets out to
    /// pay or destroy; a client's talk of such things does neither, and its calls are judged anyway.
    fn judge_clients(&self, newest: &[&str], kinds: &[String]) -> Option<Verdict> {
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
}
