//! Carries out requests: a direct command, a routed model call, or the vision loop.

mod calls;
mod claims;
mod cycles;
mod direct;
mod dispatch;
mod recap;
mod receipt;
mod router;
mod step;
mod vetting;
mod vision;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hushgate_gateway::hub::{Channel, Event, Request, Utterance};
use hushgate_gateway::{Gateway, Halt, Names, Route, Task};
use hushgate_vault::{Masked, Plain, Vault};

use self::claims::{Untruth, asks_for_a_deed};
use self::dispatch::{Fault, Work};
use self::receipt::{Deed, receipt};
use self::step::Step;
use crate::exit::Exit;
use crate::screen::Screen;
use crate::tools::Toolbox;

/// After a pause this long, a request starts a new conversation, and the old values are wiped.
pub(crate) const CONVERSATION_PAUSE: Duration = Duration::from_secs(300);
const REMEMBERED_EXCHANGES: usize = 6;

pub(crate) struct Assistant {
    gateway: Arc<Gateway>,
    toolbox: Arc<Toolbox>,
    screen: Option<Screen>,
    conversation: Option<Conversation>,
}

struct Conversation {
    vault: Vault,
    exchanges: VecDeque<Exchange>,
    deeds: Vec<Deed>,
    /// What one task read stays in the history that the next is shown.
    read_outside: bool,
    last_active: Instant,
}

/// An earlier request and how it ended.
struct Exchange {
    request: Masked,
    reply: Masked,
}

struct Ending {
    exit: Exit,
    words: Utterance,
    correction: Option<Plain>,
}

impl Assistant {
    pub(crate) fn new(
        gateway: Arc<Gateway>,
        toolbox: Arc<Toolbox>,
        screen: Option<Screen>,
    ) -> Self {
        Self {
            gateway,
            toolbox,
            screen,
            conversation: None,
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
                .unwrap_or_else(|halt| Ending {
                    exit: Exit::of(&halt),
                    words: Utterance::open(sentence(&halt.to_string())),
                    correction: None,
                });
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

    /// Wipes a conversation that has gone quiet.
    pub(crate) fn forget_if_idle(&mut self) {
        self.conversation
            .take_if(|c| c.last_active.elapsed() >= CONVERSATION_PAUSE);
    }

    async fn run(&mut self, request: &Request, names: Names) -> Result<Ending, Halt> {
        self.forget_if_idle();
        let conversation = match &mut self.conversation {
            Some(conversation) => conversation,
            none => none.insert(Conversation {
                vault: Vault::new(self.gateway.detector()?),
                exchanges: VecDeque::new(),
                deeds: Vec::new(),
                read_outside: false,
                last_active: Instant::now(),
            }),
        };
        let mut task = Task::new(&self.gateway, &mut conversation.vault)?;
        if conversation.read_outside {
            task.read_outside([]);
        }
        let earlier_deeds = conversation.deeds.clone();
        let mut work = Work::new(
            &self.gateway,
            task,
            &self.toolbox,
            self.screen.as_mut(),
            request,
            &earlier_deeds,
        );
        let (asked, result) = match work.task.admit(request, names).await {
            Ok(asked) => {
                let result = work
                    .route(&asked, conversation.exchanges.make_contiguous())
                    .await;
                (Some(asked), result)
            }
            Err(halt) => (None, Err(halt.into())),
        };
        let deeds = work
            .deeds()
            .map_err(|error| Halt::Log(format!("{error:#}")))?;
        let receipt = match &result {
            // Code words a direct command's reply.
            _ if !work.has_consulted => None,
            Ok(_) => receipt(&deeds, asks_for_a_deed(request.text.expose())),
            Err(error) => receipt(&deeds, error.is::<Untruth>()),
        };
        let mut task = work.task;
        conversation.deeds.extend(deeds);
        conversation.read_outside = task.has_read_outside();
        conversation.last_active = Instant::now();
        let correction = task.take_correction();

        let (exit, words, reply) = match result {
            Ok(reply) => {
                let words = task.utter(&reply);
                task.finish(&reply)?;
                self.toolbox
                    .finished(request.text.expose(), words.shown.expose())
                    .await;
                (Exit::Done, words, reply)
            }
            Err(error) => {
                let (halt, message) = (error.downcast_ref(), sentence(&format!("{error:#}")));
                let words = task.utter_real(message.clone());
                task.fail(halt, &message)?;
                let reply = Masked::constant(match correction {
                    Some(_) => "I had this ready, and you stopped me before the last step.",
                    None => "That was not completed.",
                });
                (halt.map_or(Exit::Failed, Exit::of), words, reply)
            }
        };
        // A request that the gate turned away must not leave later, as history.
        conversation
            .exchanges
            .extend(asked.map(|request| Exchange { request, reply }));
        if conversation.exchanges.len() > REMEMBERED_EXCHANGES {
            conversation.exchanges.pop_front();
        }
        Ok(Ending {
            exit,
            words: receipt.into_iter().fold(words, Utterance::followed_by),
            correction,
        })
    }
}

impl Work<'_> {
    /// Picks the cheapest path that can do the job, and gives the reply.
    async fn route(&mut self, asked: &Masked, earlier: &[Exchange]) -> anyhow::Result<Masked> {
        let said = self.request.text.expose();
        if let Some(question) = recap::Question::parse(said) {
            self.task.route(Route::Direct, "the log has the answer")?;
            return question.answer(self.gateway.log(), &mut self.task);
        }
        let restored = self.task.vault().restore(asked.as_str())?;
        // Restoring turns a dictated address into a usable one. Typed text is taken to the letter.
        let words = match self.request.channel {
            Channel::Voice => restored.text.expose(),
            _ => said,
        };
        let steps = match self.toolbox.direct(words) {
            Some((name, arguments)) => Some(vec![Step::Tool {
                name: name.to_owned(),
                arguments,
            }]),
            None => direct::parse(words),
        };
        let Some(steps) = steps else {
            return self
                .ask_router(asked, earlier, "the request is not a direct command")
                .await;
        };
        self.task
            .route(Route::Direct, "the request is a direct command")?;
        let mut reply = Masked::default();
        for (done, step) in steps.into_iter().enumerate() {
            match self.act_directly(step, &restored.values).await {
                Ok(words) => reply = words,
                Err(Fault::Unresolved(_)) if done == 0 && self.gateway.has_model().await? => {
                    let why = "it reads like a direct command, but names nothing that is there";
                    return self.ask_router(asked, earlier, why).await;
                }
                Err(Fault::Unresolved(cause)) if done == 0 => {
                    anyhow::bail!("{}\n{}", sentence(&cause), Halt::NoModel)
                }
                Err(fault) => return Err(fault.into_error()),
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
