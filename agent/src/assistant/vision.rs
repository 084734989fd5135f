//! The vision loop: plan, act and verify, one action a step.

use std::time::Duration;

use anyhow::{Context as _, bail};
use hushgate_gateway::masking::Masked;
use hushgate_gateway::model::{Call, CallResult, Message, Part, Prompt, ToolSpec};
use hushgate_gateway::toolset::Toolset;
use hushgate_gateway::{Outcome, Route, Work};
use hushgate_providers::Tier;

use super::claims::only_asks;
use super::cycles::{Circling, Footprint, GOING_ROUND, Trail};
use super::moves;
use super::work::{GaveUp, Job, NO_DISPLAY, Set, answer, step_of, tell};
use crate::screen::{LOOK, Place, Step};
use crate::shell;

const SYSTEM: &str = concat!(
    include_str!("prompts/common.txt"),
    include_str!("prompts/vision.txt")
);

/// How long an input may take to show. A wait, an app or a page gets longer.
const PATIENCE: Duration = Duration::from_millis(800);
const LONG_PATIENCE: Duration = Duration::from_secs(5);

impl Job<'_> {
    /// `before` is what the router's own tool calls gave, if it made any.
    pub(super) async fn work_on_screen(
        &mut self,
        goal: &Masked,
        before: &Masked,
    ) -> anyhow::Result<Masked> {
        self.task
            .route(Route::Vision, "the model asked to see the screen")?;
        let screen = self.screen.as_deref_mut().context(NO_DISPLAY)?;
        screen.claim()?;
        let has_shell = !self
            .gateway
            .policy()?
            .settings()
            .areas_off
            .contains_key("shell");
        let tools = [
            screen.specs(),
            Vec::from_iter(has_shell.then(shell::spec)),
            moves::on_screen(),
        ]
        .concat();
        self.settle(LONG_PATIENCE).await?;
        let mut brief = Masked::constant("Request: ");
        brief.push(self.task.request());
        for (heading, text) in [
            ("\nUnderstood as: ", goal),
            ("\nCalls made so far, and their results:\n", before),
        ] {
            if !text.is_empty() {
                brief.push_constant(heading);
                brief.push(text);
            }
        }
        brief.push_constant("\n");
        // It holds no view and only grows, so that each request starts as the one before did.
        let mut messages = vec![Message::User(vec![Part::Text(brief)])];
        let (mut trail, mut view) = (Trail::default(), self.look().await?);
        let mut has_only_talked = false;
        loop {
            let tier = if view.len() > 1 {
                Tier::Vision
            } else {
                Tier::Large
            };
            let turn = self
                .consult(
                    tier,
                    "a step on the screen",
                    prompt(&messages, &view, &tools),
                )
                .await?;
            if turn.calls.is_empty() {
                let reply = turn.text.clone().unwrap_or_default();
                // Some services ignore the demand for a call. Words alone can answer, but can't do a job.
                let objection = match self.vet(&reply, &tools)? {
                    Some(objection) => objection,
                    None if only_asks(self.request.text.expose()) => return Ok(reply),
                    None if std::mem::replace(&mut has_only_talked, true) => {
                        bail!("the model only talked, and called no tool")
                    }
                    None => Masked::constant(
                        "Words do nothing here. Call a tool to act, `done` if the view shows the job done, or `give_up`.\n",
                    ),
                };
                messages.extend([turn.into(), Message::User(vec![Part::Text(objection)])]);
                continue;
            }
            let (mut results, mut moved) = (Vec::new(), false);
            for call in &turn.calls {
                results.push(match call.name.as_str() {
                    // This holds for `done` too: only a view taken after the action can show it.
                    _ if moved => tell(
                        call,
                        Masked::constant(
                            "Not run: one action a step. Look at the new view first.\n",
                        ),
                        true,
                    ),
                    "done" => match call.input.text_at("/summary") {
                        summary if summary.is_empty() => {
                            self.malformed(call, "missing field `summary`")?
                        }
                        summary => match self.vet(&summary, &tools)? {
                            Some(objection) => tell(call, objection, true),
                            None => return Ok(summary),
                        },
                    },
                    "give_up" => {
                        let mut reason = Masked::constant("The model gave up: ");
                        reason.push(&call.input.text_at("/reason"));
                        self.check_placeholders(&reason)?;
                        return Err(GaveUp(reason).into());
                    }
                    "plan" | "note" => tell(call, Masked::constant("Noted.\n"), false),
                    "wait" => {
                        moved = true;
                        tell(call, self.wait(&mut trail).await?, false)
                    }
                    _ => match step_of(call) {
                        Ok(step) => {
                            moved = step != Some(Step::ListWindows);
                            self.step(call, step, &mut trail).await?
                        }
                        Err(cause) => self.malformed(call, &cause)?,
                    },
                });
            }
            if moved {
                view = self.look().await?;
            }
            messages.extend([turn.into(), Message::Results(results)]);
        }
    }

    /// The image goes first, as Nova's guide advises for locating things.
    async fn look(&mut self) -> anyhow::Result<Vec<Part>> {
        let kind = if self.task.text_only() {
            "text"
        } else {
            "image"
        };
        let ran = self.run(Work::Look(LOOK, kind.into()), Set::Screen).await?;
        if let Outcome::NotDone(cause) | Outcome::Failed(cause) = ran.outcome {
            bail!(cause);
        }
        Ok(ran
            .image
            .map(Part::Image)
            .into_iter()
            .chain([Part::Text(ran.words)])
            .collect())
    }

    async fn wait(&mut self, trail: &mut Trail) -> anyhow::Result<Masked> {
        let warning = warning(trail.add(Footprint::Wait))?;
        self.screen.as_deref_mut().context(NO_DISPLAY)?.watch();
        let mut text = Masked::constant(match self.settle(LONG_PATIENCE).await? {
            Some(true) => "Waited.\n",
            _ => "Waited, and nothing changed.\n",
        });
        text.push_constant(warning);
        Ok(text)
    }

    /// With no step, the call is the shell's.
    async fn step(
        &mut self,
        call: &Call,
        step: Option<Step>,
        trail: &mut Trail,
    ) -> anyhow::Result<CallResult> {
        let screen = self.screen.as_deref().context(NO_DISPLAY)?;
        let (point, recalled) = match &step {
            // The view that gave a mark its meaning is not sent again.
            Some(Step::Click {
                place: place @ Place::Mark(number),
                ..
            }) => (screen.point_of(place), screen.recall(*number)),
            Some(Step::Click { place, .. } | Step::Drag { from: place, .. }) => {
                (screen.point_of(place), Masked::default())
            }
            _ => (None, Masked::default()),
        };
        let other = || Footprint::Other(format!("{} {}", call.name, call.input.to_text()));
        let mut warning = warning(trail.add(point.map_or_else(other, Footprint::Pointer)))?;
        let mut ran = self
            .run(
                Work::Model(call),
                if step.is_some() {
                    Set::Screen
                } else {
                    Set::Shell
                },
            )
            .await?;
        if let Some(step) = step.filter(|_| ran.outcome == Outcome::Done) {
            ran.words.push(&recalled);
            let opens = matches!(step, Step::OpenApp(_) | Step::OpenUrl(_));
            match self
                .settle(if opens { LONG_PATIENCE } else { PATIENCE })
                .await?
            {
                Some(false) => ran.words.push_constant("Nothing on the screen changed.\n"),
                // Working down a page or through a form repeats these, and each gets further.
                _ if step.only_moves_on() => {
                    trail.excuse_last();
                    warning = "";
                }
                _ => {}
            }
        }
        ran.words.push_constant(warning);
        Ok(answer(call, ran))
    }
}

/// Only the latest view is sent, and it comes last.
fn prompt(messages: &[Message], view: &[Part], tools: &[ToolSpec]) -> Prompt {
    let mut messages = messages.to_vec();
    match messages.last_mut() {
        Some(Message::User(parts)) => parts.extend_from_slice(view),
        // Nova can refuse content beside a tool result, so the view goes inside it.
        Some(Message::Results(results)) => results
            .last_mut()
            .into_iter()
            .for_each(|last| last.parts.extend_from_slice(view)),
        _ => {}
    }
    Prompt {
        system: SYSTEM,
        messages,
        tools: tools.to_vec(),
        must_call: true,
    }
}

fn warning(circling: Circling) -> anyhow::Result<&'static str> {
    match circling {
        Circling::No => Ok(""),
        Circling::TwoRounds => {
            Ok("Warning: you are repeating the same steps. Try another way, or give up.\n")
        }
        Circling::ThreeRounds => bail!(GOING_ROUND),
    }
}
