//! The vision loop: plan, act and verify, one action a step.

use std::time::Duration;

use anyhow::{anyhow, bail};
use hushgate_gateway::model::{CallResult, Message, Part, Prompt, Tier};
use hushgate_gateway::{Point, Route, WindowId};
use hushgate_vault::{Masked, Used};

use super::Exchange;
use super::calls::{Move, ON_SCREEN};
use super::cycles::{Circling, Footprint, GOING_ROUND, Trail};
use super::dispatch::{Effect, Fault, Work};
use super::router::history;
use super::step::{Place, Step};
use crate::screen::{Looking, View, describe_windows};

const SYSTEM: &str = concat!(
    include_str!("prompts/common.txt"),
    include_str!("prompts/vision.txt")
);

/// How long an input may take to show. A wait, an app or a page gets longer.
const PATIENCE: Duration = Duration::from_millis(800);
const LONG_PATIENCE: Duration = Duration::from_secs(5);

/// What the loop remembers between steps.
#[derive(Default)]
struct Progress {
    /// Without any view. It only grows, so that each request starts as the one before did.
    messages: Vec<Message>,
    /// The latest list of windows.
    windows: Vec<WindowId>,
    trail: Trail,
    last_click: Option<Point>,
    /// The text of the latest typing, and whether it was also the latest action.
    last_typed: Option<(String, bool)>,
}

impl Work<'_> {
    /// `before` is what the router's own tool calls gave, if it made any.
    pub(super) async fn work_on_screen(
        &mut self,
        asked: &Masked,
        earlier: &[Exchange],
        goal: &Masked,
        before: &Masked,
    ) -> anyhow::Result<Masked> {
        self.task
            .route(Route::Vision, "the model asked to see the screen")?;
        self.screen()?.claim()?;
        self.settle(LONG_PATIENCE).await?;
        let mut brief = Masked::constant("Request: ");
        brief.push(asked);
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
        let mut progress = Progress {
            messages: history(earlier),
            ..Progress::default()
        };
        progress
            .messages
            .push(Message::User(vec![Part::Text(brief)]));
        let tools: Vec<_> = ON_SCREEN.iter().map(|tool| tool.name).collect();
        let mut view = self.look(&progress)?;
        loop {
            let tier = if view.image.is_some() {
                Tier::Vision
            } else {
                Tier::Large
            };
            let prompt = progress.prompt(&view);
            let turn = self
                .task
                .consult(tier, "a step on the screen", prompt)
                .await?;
            if turn.calls.is_empty() {
                let reply = turn.text.clone().unwrap_or_default();
                let Some(objection) = self.vet(&reply, &tools)? else {
                    return Ok(reply);
                };
                progress
                    .messages
                    .extend([turn.into(), Message::User(vec![Part::Text(objection)])]);
                continue;
            }
            let mut results = Vec::new();
            let mut moved = false;
            for call in &turn.calls {
                let (text, failed) = match self.read_call(call, ON_SCREEN) {
                    // This holds for `done` too: only a view taken after the action can show it.
                    Ok(_) if moved => (
                        Masked::constant(
                            "Not run: one action a step. Look at the new view first.\n",
                        ),
                        true,
                    ),
                    Ok((Move::Done, _)) => {
                        let summary = self.argument(call, "summary")?;
                        match self.vet(&summary, &tools)? {
                            Some(objection) => (objection, true),
                            None => return Ok(summary),
                        }
                    }
                    Ok((Move::GiveUp, _)) => {
                        let reason = self.argument(call, "reason")?;
                        self.check_placeholders(&reason)?;
                        bail!(
                            "the model gave up: {}",
                            self.task.utter(&reason).shown.expose()
                        );
                    }
                    Ok((Move::Note | Move::UseScreen, _)) => (Masked::constant("Noted.\n"), false),
                    Ok((Move::ListWindows, _)) => (self.list_windows(&mut progress)?, false),
                    Ok((Move::SwitchWindow(number), _)) => {
                        match progress.windows.get(number.wrapping_sub(1)) {
                            Some(&id) => {
                                moved = true;
                                self.step(Step::Switch(id), &[], &view, &mut progress)
                                    .await?
                            }
                            None => (
                                Masked::constant("No window has that number. Call list_windows.\n"),
                                true,
                            ),
                        }
                    }
                    Ok((Move::Wait, _)) => {
                        moved = true;
                        self.wait(&view, &mut progress).await?
                    }
                    Ok((Move::Act(step), values)) => {
                        moved = true;
                        self.step(step, &values, &view, &mut progress).await?
                    }
                    Err(fault) => self.report(Err(fault))?,
                };
                let (id, parts) = (call.id.clone(), vec![Part::Text(text)]);
                results.push(CallResult { id, parts, failed });
            }
            if moved {
                view = self.look(&progress)?;
            } else {
                self.count_step()?;
            }
            progress
                .messages
                .extend([turn.into(), Message::Results(results)]);
        }
    }

    fn list_windows(&mut self, progress: &mut Progress) -> anyhow::Result<Masked> {
        let policy = self.task.check()?;
        let screen = self
            .screen
            .as_deref()
            .ok_or_else(|| anyhow!("there is no display"))?;
        let text;
        (progress.windows, text) = describe_windows(screen, self.task.vault(), &policy)?;
        Ok(text)
    }

    fn look(&mut self, progress: &Progress) -> anyhow::Result<View> {
        let policy = self.task.check()?;
        let how = Looking {
            policy: &policy,
            text_only: self.task.text_only(),
            last_click: progress.last_click,
        };
        let screen = self
            .screen
            .as_deref_mut()
            .ok_or_else(|| anyhow!("there is no display"))?;
        let view = screen.look(self.task.vault(), &how)?;
        self.task.read_outside(view.links());
        self.seen += view.text.as_str();
        Ok(view)
    }

    async fn wait(
        &mut self,
        view: &View,
        progress: &mut Progress,
    ) -> anyhow::Result<(Masked, bool)> {
        self.count_step()?;
        let warning = warning(progress.trail.add(Footprint::Wait))?;
        self.watch_from(view.capture.clone());
        let mut text = Masked::constant(match self.settle(LONG_PATIENCE).await? {
            Some(true) => "Waited.\n",
            _ => "Waited, and nothing changed.\n",
        });
        text.push_constant(warning);
        Ok((text, false))
    }

    async fn step(
        &mut self,
        step: Step,
        values: &[Used],
        view: &View,
        progress: &mut Progress,
    ) -> anyhow::Result<(Masked, bool)> {
        self.count_step()?;
        let aimed = self.aim(step.clone(), Some(view)).await;
        let point = aimed.as_ref().ok().and_then(|aimed| aimed.point());
        let footprint = point.map_or_else(|| Footprint::Other(step.clone()), Footprint::Pointer);
        let mut warning = warning(progress.trail.add(footprint))?;
        let result = match aimed {
            Ok(_) if progress.repeats_typing(&step, view) => Err(Fault::Unresolved(
                "you have just typed this same text, and it is there".into(),
            )),
            Ok(aimed) => self.act(aimed, values).await,
            Err(fault) => Err(fault),
        };
        let on_screen = matches!(result, Ok(Effect::OnScreen(_)));
        let (mut text, failed) = self.report(result)?;
        if on_screen {
            progress.did(&step, point);
            // The view that gave the mark its meaning is not sent again.
            if let Step::Click {
                place: Place::Mark(number),
                ..
            } = step
            {
                text.push(&view.recall(number));
            }
            let opens = matches!(step, Step::OpenApp(_) | Step::OpenUrl(_));
            match self
                .settle(if opens { LONG_PATIENCE } else { PATIENCE })
                .await?
            {
                Some(false) => text.push_constant("Nothing on the screen changed.\n"),
                // Working down a page or through a form repeats these, and each gets further.
                _ if step.only_moves_on() => {
                    progress.trail.excuse_last();
                    warning = "";
                }
                _ => {}
            }
        }
        text.push_constant(warning);
        Ok((text, failed))
    }
}

impl Progress {
    /// Only the latest view is sent, and it comes last.
    fn prompt(&self, view: &View) -> Prompt {
        let mut messages = self.messages.clone();
        match messages.last_mut() {
            Some(Message::User(parts)) => parts.extend(view.parts()),
            // Nova can refuse content beside a tool result, so the view goes inside it.
            Some(Message::Results(results)) => {
                if let Some(last) = results.last_mut() {
                    last.parts.extend(view.parts());
                }
            }
            _ => {}
        }
        Prompt {
            system: SYSTEM,
            messages,
            tools: ON_SCREEN.to_vec(),
            must_call: true,
        }
    }

    /// The same text may go into a second field, but not twice into one.
    fn repeats_typing(&self, step: &Step, view: &View) -> bool {
        let (Step::Type(text), Some((typed, was_last))) = (step, &self.last_typed) else {
            return false;
        };
        let focused = view.reading.context.focused.as_ref();
        text == typed && (*was_last || focused.is_some_and(|field| field.value.ends_with(text)))
    }

    fn did(&mut self, step: &Step, point: Option<Point>) {
        self.last_click = point.or(self.last_click);
        self.last_typed = match step {
            Step::Type(text) => Some((text.clone(), true)),
            _ => self.last_typed.take().map(|(text, _)| (text, false)),
        };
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
