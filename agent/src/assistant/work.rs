//! One task in progress, with all that it may use.

use std::time::Duration;

use anyhow::{Context as _, bail};
use hushgate_gateway::hub::Request;
use hushgate_gateway::masking::Masked;
use hushgate_gateway::model::{Call, CallResult, Part, Prompt};
use hushgate_gateway::toolset::Toolset;
use hushgate_gateway::{Content, Gateway, Halt, Outcome, Ran, Task, Turn, Work};
use hushgate_providers::{Providers, Tier};
use hushgate_services::{Servers, Services, Taped};

use super::receipt::Deed;
use super::sentence;
use super::taping::Taping;
use crate::screen::{Screen, Step, specs};
use crate::shell::{self, Shell};

/// A model that has been told twice will not get it right the third time.
const MOST_MALFORMED_CALLS: u32 = 2;
pub(super) const NO_DISPLAY: &str = "there is no display here to work on";

pub(super) struct Job<'a> {
    pub(super) gateway: &'a Gateway,
    pub(super) providers: &'a Providers,
    pub(super) task: Task<'a>,
    pub(super) services: &'a mut Services,
    pub(super) servers: &'a mut Servers,
    pub(super) screen: Option<&'a mut Screen>,
    pub(super) request: &'a Request,
    pub(super) earlier_deeds: &'a [Deed],
    /// The task that an "undo" is about, if not the latest.
    pub(super) to_undo: Option<String>,
    pub(super) notes: Notes,
}

#[derive(Default)]
pub(super) struct Notes {
    /// The results and views that the model has been shown.
    pub(super) seen: String,
    pub(super) has_consulted: bool,
    pub(super) was_sent_back: bool,
    /// The placeholder of the latest output that the model could not read.
    pub(super) withheld: Option<Masked>,
    /// What has been done, as a routine would do it again.
    pub(super) tape: Vec<Taped>,
    /// Whether the task turned dictation on or off.
    pub(super) dictation: Option<bool>,
    malformed_calls: u32,
}

/// Which set of tools a call is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Set {
    Screen,
    Shell,
    Services,
    Servers,
}

impl Set {
    /// For a tool that is not the screen's.
    pub(super) fn off_screen(tool: &str) -> Self {
        if tool == shell::NAME {
            Self::Shell
        } else {
            Self::Services
        }
    }
}

/// Reads a call for the screen or the shell. The error says how it is malformed.
pub(super) fn step_of(call: &Call) -> Result<Option<Step>, String> {
    match (call.name.as_str(), call.input.as_value()) {
        (shell::NAME, input) => shell::command_in(input).map(|_| None),
        // The screen has more tools and ways to point for the user than it offers a model.
        (name, _) if !specs::on_screen().iter().any(|it| it.name.as_str() == name) => {
            Err("there is no such tool here".into())
        }
        (_, input) if !input["number"].is_null() && call.name.as_str() == "click" => {
            Err("give `mark`, not `number`".into())
        }
        (name, input) => Step::parse(name, input).map(Some),
    }
}

/// The model could not do the job, and says why.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct GaveUp(pub(super) Masked);

impl Job<'_> {
    pub(super) async fn consult(
        &mut self,
        tier: Tier,
        why: &'static str,
        prompt: Prompt,
    ) -> Result<Turn, Halt> {
        let models = self.providers.models().await?.ok_or(Halt::NoModel)?;
        self.notes.has_consulted = true;
        self.task
            .consult(&mut models.choose(tier), why, Content::Prompt(prompt))
            .await
    }

    /// Fails if the rules switch off this set of tools, or this tool's area, and says whose they are.
    pub(super) fn check_switched_on(&self, set: Set, tool: &str) -> anyhow::Result<()> {
        let area = match set {
            Set::Screen => "screen",
            Set::Shell => "shell",
            Set::Servers => "mcp",
            Set::Services => Services::area_of(tool).unwrap_or_default(),
        };
        let policy = self.gateway.policy()?;
        match policy.settings().areas_off.get(area) {
            Some(hushgate_policy::Layer::Admin) => bail!(
                "the {area} area is off: your admin set that in {}",
                policy.admin().unwrap_or_default()
            ),
            Some(_) => bail!("the {area} area is off: you set that in rules.toml"),
            None => Ok(()),
        }
    }

    pub(super) async fn run(&mut self, work: Work<'_>, set: Set) -> anyhow::Result<Ran> {
        let is_a_glance = matches!(work, Work::LookIfAllowed(..));
        let (is_direct, is_a_step) = (
            matches!(work, Work::Direct(..)),
            matches!(work, Work::Direct(..) | Work::Model(_)),
        );
        self.check_switched_on(set, "")?;
        let mut shell;
        let tools: &mut dyn Toolset = match set {
            Set::Shell => {
                shell = Shell(&self.services.journal);
                &mut shell
            }
            Set::Services => self.services,
            Set::Servers => self.servers,
            Set::Screen => {
                let screen = self.screen.as_deref_mut().context(NO_DISPLAY)?;
                if !is_a_glance {
                    screen.claim()?;
                }
                screen
            }
        };
        let mut taping = Taping::of(tools, is_direct);
        let ran = self.task.run(work, &mut taping).await?;
        let needs_loading = |taped| {
            if set == Set::Servers {
                Taped::Unrepeatable("it used an MCP server".into())
            } else {
                taped
            }
        };
        self.notes
            .tape
            .extend(taping.taped.filter(|_| is_a_step).map(needs_loading));
        if !is_a_glance {
            self.notes.seen += ran.words.as_str();
            self.notes.withheld = ran.withheld.clone().or(self.notes.withheld.take());
        }
        Ok(ran)
    }

    /// What to tell a model whose call can't be read. The second time, the task fails.
    pub(super) fn malformed(&mut self, call: &Call, cause: &str) -> anyhow::Result<CallResult> {
        let cause = format!(
            "the model made a malformed tool call ({}: {cause})",
            call.name
        );
        self.notes.malformed_calls += 1;
        if self.notes.malformed_calls == MOST_MALFORMED_CALLS {
            bail!(cause);
        }
        self.task.progress(sentence(&cause));
        Ok(answer(call, self.task.refuse(call, cause)?))
    }

    /// Waits for the screen to settle after the latest input. Says whether that input changed it.
    pub(super) async fn settle(&mut self, patience: Duration) -> anyhow::Result<Option<bool>> {
        let screen = self.screen.as_deref_mut().context(NO_DISPLAY)?;
        tokio::select! {
            changed = screen.settle(patience) => changed,
            () = self.request.until_stopped() => Err(Halt::Stopped.into()),
        }
    }
}

pub(super) fn answer(call: &Call, ran: Ran) -> CallResult {
    let mut result = tell(call, ran.words, ran.outcome != Outcome::Done);
    result.parts.extend(ran.image.map(Part::Image));
    result
}

pub(super) fn tell(call: &Call, words: Masked, failed: bool) -> CallResult {
    CallResult {
        id: call.id.clone(),
        parts: vec![Part::Text(words)],
        failed,
    }
}

pub(super) fn done(ran: Ran) -> anyhow::Result<Masked> {
    match ran.outcome {
        Outcome::Done => Ok(ran.words),
        Outcome::NotDone(cause) | Outcome::Failed(cause) => bail!(cause),
    }
}
