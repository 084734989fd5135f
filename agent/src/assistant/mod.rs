//! Carries out requests: a direct command, a routed model call, or the vision loop.

mod claims;
mod cycles;
mod direct;
mod moves;
mod offer;
mod recap;
mod receipt;
mod router;
mod routine;
mod taping;
mod telling;
mod undo;
mod vetting;
mod vision;
mod work;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::bail;
use hushgate_gateway::hub::{Channel, Event, Request, Utterance};
use hushgate_gateway::masking::{Masked, Plain};
use hushgate_gateway::{Conversation, Gateway, Halt, Names, Opening};
use hushgate_providers::Providers;
use hushgate_services::{Command, Servers, Services};

use self::claims::{Untruth, asks_for_a_deed, only_asks};
use self::direct::NothingThere;
use self::receipt::{Deed, receipt};
use self::work::{GaveUp, Job, Notes};
use crate::exit::Exit;
use crate::grammar::{self, Mode};
use crate::screen::Screen;

/// After a pause this long, a request starts a new conversation, and the old values are wiped.
const CONVERSATION_PAUSE: Duration = Duration::from_secs(300);
/// Dictation ends by itself after this long, since it types whatever is said in the room.
const DICTATION_PAUSE: Duration = Duration::from_secs(120);
/// During dictation, a request that starts with this is not dictated.
pub(crate) const ASIDE: char = '/';

pub(crate) struct Assistant {
    gateway: Arc<Gateway>,
    providers: Arc<Providers>,
    services: Services,
    servers: Servers,
    screen: Option<Screen>,
    talk: Option<Talk>,
    /// The task that the next "undo" is about, if not the latest.
    to_undo: Option<String>,
    /// While dictation is on, when it was last used.
    dictating: Option<Instant>,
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
    /// Whether dictation goes on, if the task had to do with it.
    is_dictating: Option<bool>,
}

impl Ending {
    fn halted(halt: &Halt, correction: Option<Plain>) -> Self {
        Self {
            exit: Exit::of(halt),
            words: Utterance::open(sentence(&halt.to_string())),
            is_dictating: None,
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
            servers: Servers::new(services.clone()),
            services,
            screen,
            talk: None,
            to_undo: None,
            dictating: None,
        }
    }

    /// Carries out a request, and any correction of it, and tells every channel how it ended.
    pub(crate) async fn handle(&mut self, mut request: Request, mut names: Names) -> Exit {
        let hub = Arc::clone(self.gateway.hub());
        let _border = self
            .screen
            .as_ref()
            .and_then(|screen| screen.desktop.border().ok());
        self.forget_if_idle();
        if request.channel != Channel::Schedule {
            self.tell_the_untold();
        }
        let mut waiting = Vec::new();
        loop {
            let mut mode = match request.channel {
                Channel::Schedule => Mode::Scheduled,
                Channel::Voice | Channel::Terminal if self.dictating.is_some() => Mode::Dictating,
                _ => Mode::Asked,
            };
            if let Some(rest) = request
                .text
                .expose()
                .strip_prefix(ASIDE)
                .filter(|_| mode == Mode::Dictating)
            {
                (request.text, mode) = (rest.to_owned().into(), Mode::Asked);
            }
            if let Some(rest) =
                without_keep_names(request.text.expose()).filter(|_| mode != Mode::Dictating)
            {
                (request.text, names) = (rest.to_owned().into(), Names::Kept);
            }
            hub.publish(Event::Request(request.clone()));
            let ending = self
                .run(&request, names, mode)
                .await
                .unwrap_or_else(|halt| Ending::halted(&halt, None));
            ending
                .is_dictating
                .into_iter()
                .for_each(|is_on| self.dictate(is_on));
            if let Some(screen) = &mut self.screen {
                screen.release();
            }
            if request.channel == Channel::Schedule && ending.exit != Exit::Done {
                let news = format!(
                    "The scheduled request \"{}\" was not carried out. {}",
                    request.text.expose(),
                    ending.words.spoken.expose()
                );
                if let Err(error) = self.services.tell_later(news) {
                    tracing::warn!("a schedule's failure was not kept: {error}");
                }
            }
            hub.publish(match ending.exit {
                Exit::Done => Event::Reply(ending.words),
                _ => Event::Failed(ending.words),
            });
            // A note's lines run in order, until one of them fails.
            waiting.extend(self.services.take_requests().into_iter().rev());
            waiting.retain(|_| ending.exit == Exit::Done && !request.stopped());
            match ending.correction.or_else(|| waiting.pop().map(Into::into)) {
                Some(words) => (request.text, names) = (words, Names::Masked),
                None => return ending.exit,
            }
        }
    }

    /// What happened to schedules while the user was away.
    fn tell_the_untold(&self) {
        for news in self.services.take_untold().unwrap_or_default() {
            self.gateway
                .hub()
                .publish(Event::Notice(crate::tools::aloud(&self.gateway, &news)));
        }
    }

    fn dictate(&mut self, is_on: bool) {
        if std::mem::replace(&mut self.dictating, is_on.then(Instant::now)).is_some() != is_on {
            self.gateway.hub().publish(Event::Dictating(is_on));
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

    /// Wipes a conversation that has gone quiet, and ends its dictation.
    pub(crate) fn forget_if_idle(&mut self) {
        if self
            .dictating
            .is_some_and(|used| used.elapsed() >= DICTATION_PAUSE)
        {
            self.dictate(false);
            self.gateway
                .hub()
                .publish(Event::Notice(Utterance::open("Dictation is off.")));
        }
        self.talk
            .take_if(|c| c.last_active.elapsed() >= CONVERSATION_PAUSE);
    }

    async fn run(&mut self, request: &Request, names: Names, mode: Mode) -> Result<Ending, Halt> {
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
            servers: &mut self.servers,
            screen: self.screen.as_mut(),
            request,
            earlier_deeds: &earlier_deeds,
            to_undo,
            notes: Notes::default(),
        };
        let mut result = job.route(mode).await.map(|reply| job.with_withheld(reply));
        if let (Ok(reply), false) = (&mut result, job.notes.tape.is_empty()) {
            match job.keep_tape() {
                Ok(true) => reply.push_constant(
                    "
That is the third time. To do it with one command, say: save that as a routine.",
                ),
                Ok(false) => {}
                Err(error) => tracing::warn!("the task's steps were not kept: {error}"),
            }
        }
        let is_dictating = job
            .notes
            .dictation
            .or((mode == Mode::Dictating).then_some(true));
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
            is_dictating,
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
    async fn route(&mut self, mode: Mode) -> anyhow::Result<Masked> {
        // Speech needs a dictated address made usable. Typed text is taken to the letter.
        let meant = self.task.request_as_meant()?;
        let is_spoken = self.request.channel == Channel::Voice;
        let words = if is_spoken {
            meant.expose()
        } else {
            self.request.text.expose()
        };
        let dictated = || {
            vec![Command {
                tool: "dictate".into(),
                arguments: serde_json::json!({ "text": words }),
            }]
        };
        let commands = match grammar::parse(words, mode) {
            None if mode == Mode::Dictating => {
                return self.obey(dictated()).await.map(|_| Masked::default());
            }
            None if is_spoken && !self.providers.has_model().await? => bail!(
                "no model is connected, and that is no command that I know. Say help to hear them"
            ),
            None => return self.ask_router("the request is not a direct command").await,
            Some(commands) => commands,
        };
        match self.obey(commands).await.map_err(anyhow::Error::downcast) {
            Ok(reply) => Ok(reply),
            Err(Ok(NothingThere(cause))) if mode == Mode::Dictating => bail!(cause),
            Err(Ok(_)) if self.providers.has_model().await? => {
                self.services.is_only_asked = only_asks(words);
                self.ask_router("it reads like a direct command, but names nothing that is there")
                    .await
            }
            Err(Ok(NothingThere(cause))) if is_spoken => bail!(cause),
            Err(Ok(NothingThere(cause))) => bail!("{}\n{}", sentence(&cause), Halt::NoModel),
            Err(Err(error)) => Err(error),
        }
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
