//! Carries out requests: a direct command, a routed model call, or the vision loop.

mod claims;
mod cycles;
mod direct;
mod moves;
mod recap;
mod receipt;
mod router;
mod undo;
mod vetting;
mod vision;
mod work;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::bail;
use hushgate_gateway::hub::{Channel, Event, Request, Utterance};
use hushgate_gateway::masking::{Masked, Plain};
use hushgate_gateway::{Conversation, Gateway, Halt, Names, Opening, Outcome, Route, Work};
use hushgate_providers::Providers;
use hushgate_services::Services;

use self::claims::{Untruth, asks_for_a_deed, only_asks};
use self::recap::Recap;
use self::receipt::{Deed, receipt};
use self::work::{GaveUp, Job, NO_DISPLAY, Notes, Set};
use crate::exit::Exit;
use crate::screen::Screen;

/// After a pause this long, a request starts a new conversation, and the old values are wiped.
const CONVERSATION_PAUSE: Duration = Duration::from_secs(300);

pub(crate) struct Assistant {
    gateway: Arc<Gateway>,
    providers: Arc<Providers>,
    services: Services,
    screen: Option<Screen>,
    talk: Option<Talk>,
    /// The task that the next "undo" is about, if not the latest.
    to_undo: Option<String>,
}

struct Talk {
    conversation: Conversation,
    deeds: Vec<Deed>,
    last_active: Instant,
}

struct Ending {
    exit: Exit,
    words: Utterance,
    correction: Option<Plain>,
}

impl Ending {
    fn halted(halt: &Halt, correction: Option<Plain>) -> Self {
        Self {
            exit: Exit::of(halt),
            words: Utterance::open(sentence(&halt.to_string())),
            correction,
        }
    }
}

impl Assistant {
    pub(crate) fn new(
        gateway: Arc<Gateway>,
        providers: Arc<Providers>,
        services: Services,
        screen: Option<Screen>,
    ) -> Self {
        Self {
            gateway,
            providers,
            services,
            screen,
            talk: None,
            to_undo: None,
        }
    }

    /// Carries out a request, and any correction of it, and tells every channel how it ended.
    pub(crate) async fn handle(&mut self, mut request: Request, mut names: Names) -> Exit {
        let hub = Arc::clone(self.gateway.hub());
        let _border = self
            .screen
            .as_ref()
            .and_then(|screen| screen.desktop.border().ok());
        loop {
            if let Some(rest) = without_keep_names(request.text.expose()) {
                (request.text, names) = (rest.to_owned().into(), Names::Kept);
            }
            hub.publish(Event::Request(request.clone()));
            let ending = self
                .run(&request, names)
                .await
                .unwrap_or_else(|halt| Ending::halted(&halt, None));
            if let Some(screen) = &mut self.screen {
                screen.release();
            }
            hub.publish(match ending.exit {
                Exit::Done => Event::Reply(ending.words),
                _ => Event::Failed(ending.words),
            });
            match ending.correction {
                Some(words) => (request.text, names) = (words, Names::Masked),
                None => return ending.exit,
            }
        }
    }

    /// Undoes a task, by its id or the start of that.
    pub(crate) async fn undo(&mut self, task: Option<String>, channel: Channel) -> Exit {
        self.to_undo = task;
        let request = self
            .gateway
            .hub()
            .request("undo".to_owned().into(), channel);
        self.handle(request, Names::Masked).await
    }

    /// Wipes a conversation that has gone quiet.
    pub(crate) fn forget_if_idle(&mut self) {
        self.talk
            .take_if(|c| c.last_active.elapsed() >= CONVERSATION_PAUSE);
    }

    async fn run(&mut self, request: &Request, names: Names) -> Result<Ending, Halt> {
        self.forget_if_idle();
        let to_undo = self.to_undo.take();
        let talk = match &mut self.talk {
            Some(talk) => talk,
            none => none.insert(Talk {
                conversation: Conversation::new(&self.gateway)?,
                deeds: Vec::new(),
                last_active: Instant::now(),
            }),
        };
        let task = match self
            .gateway
            .begin(&mut talk.conversation, Opening::Request(request, names))
            .await
        {
            Ok(task) => task,
            Err(refusal) => return Ok(Ending::halted(&refusal.halt, refusal.correction)),
        };
        self.services.is_only_asked = only_asks(request.text.expose());
        let earlier_deeds = talk.deeds.clone();
        let mut job = Job {
            gateway: &self.gateway,
            providers: &self.providers,
            task,
            services: &mut self.services,
            screen: self.screen.as_mut(),
            request,
            earlier_deeds: &earlier_deeds,
            notes: Notes::default(),
        };
        let result = match undo::is_asked_for(request.text.expose()) {
            true => job.undo(to_undo.as_deref()).await,
            false => job.route().await.map(|reply| job.with_withheld(reply)),
        };
        let deeds = job
            .deeds()
            .map_err(|error| Halt::Log(format!("{error:#}")))?;
        let receipt = match &result {
            // Code words a direct command's reply.
            _ if !job.notes.has_consulted => None,
            Ok(_) => receipt(&deeds, asks_for_a_deed(request.text.expose())),
            Err(error) => receipt(&deeds, error.is::<Untruth>()),
        };
        let Job {
            mut task, services, ..
        } = job;
        talk.deeds.extend(deeds);
        talk.last_active = Instant::now();
        let correction = task.take_correction();

        let (exit, words) = match result.map_err(anyhow::Error::downcast) {
            Ok(reply) => {
                let finished = task.finish(&reply)?;
                let kept = finished.request.map(|request| {
                    services.finished(request.expose(), finished.words.shown.expose())
                });
                if let Some(Err(error)) = kept {
                    tracing::warn!("the task was not kept as context: {error}");
                }
                (Exit::Done, finished.words)
            }
            Err(Ok(GaveUp(reason))) => (Exit::Failed, task.give_up(&reason)?),
            Err(Err(error)) => {
                let halt = error.downcast_ref();
                (
                    halt.map_or(Exit::Failed, Exit::of),
                    task.fail(halt, &sentence(&format!("{error:#}")))?,
                )
            }
        };
        Ok(Ending {
            exit,
            words: receipt.into_iter().fold(words, Utterance::followed_by),
            correction,
        })
    }
}

impl Job<'_> {
    /// The user gets what a command worked out, even from a model that left it out of its reply.
    fn with_withheld(&self, mut reply: Masked) -> Masked {
        if let Some(output) = self
            .notes
            .withheld
            .as_ref()
            .filter(|_| !reply.as_str().contains("OUTPUT_"))
        {
            reply.push_constant("\nThe command's output: ");
            reply.push(output);
        }
        reply
    }

    /// Picks the cheapest path that can do the job, and gives the reply.
    async fn route(&mut self) -> anyhow::Result<Masked> {
        let said = self.request.text.expose();
        if let Some(question) = recap::Question::parse(said) {
            self.task.route(Route::Direct, "the log has the answer")?;
            let mut recap = Recap {
                question,
                log: self.gateway.archive(),
                current_task: self.task.id().to_owned(),
            };
            let ran = self
                .task
                .run(Work::Look("log_read", ().into()), &mut recap)
                .await?;
            return match ran.outcome {
                Outcome::Done => Ok(ran.words),
                Outcome::NotDone(cause) | Outcome::Failed(cause) => bail!(cause),
            };
        }
        // Speech needs a dictated address made usable. Typed text is taken to the letter.
        let meant = self.task.request_as_meant()?;
        let words = if self.request.channel == Channel::Voice {
            meant.expose()
        } else {
            said
        };
        let (calls, set) = match (hushgate_services::direct(words), direct::parse(words)) {
            (Some(call), _) => (vec![call], Set::Services),
            (None, Some(steps)) => (
                steps.iter().map(crate::screen::Step::call).collect(),
                Set::Screen,
            ),
            (None, None) => return self.ask_router("the request is not a direct command").await,
        };
        self.task
            .route(Route::Direct, "the request is a direct command")?;
        let mut reply = Masked::default();
        for (done, (tool, arguments)) in calls.into_iter().enumerate() {
            let outcome = match set {
                Set::Screen if self.screen.is_none() => Outcome::NotDone(NO_DISPLAY.into()),
                _ => {
                    let ran = self.run(Work::Direct(tool, arguments), set).await?;
                    reply = ran.words;
                    ran.outcome
                }
            };
            match outcome {
                Outcome::Done => {}
                Outcome::NotDone(_) if done == 0 && self.providers.has_model().await? => {
                    return self
                        .ask_router(
                            "it reads like a direct command, but names nothing that is there",
                        )
                        .await;
                }
                Outcome::NotDone(cause) if done == 0 => {
                    bail!("{}\n{}", sentence(&cause), Halt::NoModel)
                }
                Outcome::NotDone(cause) | Outcome::Failed(cause) => bail!(cause),
            }
        }
        Ok(reply)
    }
}

/// The rest of a request that starts by asking to keep its names.
fn without_keep_names(request: &str) -> Option<&str> {
    static KEEP: std::sync::LazyLock<regex::Regex> =
        pattern!(r"(?is)^\s*(?:keep(?:ing)?|with) (?:the )?names?[,:.]? +(.+)$");
    Some(KEEP.captures(request)?.get(1)?.as_str())
}

/// An error's text as a sentence, since it is spoken and shown by itself.
fn sentence(message: &str) -> String {
    let mut letters = message.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    let stop = (!message.ends_with(['.', '?', '!'])).then_some('.');
    first.chain(letters).chain(stop).collect()
}
