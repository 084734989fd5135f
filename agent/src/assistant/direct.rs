//! Carries out the commands that the grammar has read. No model takes part.

use std::time::Duration;

use anyhow::{Context as _, bail};
use hushgate_gateway::hub::Event;
use hushgate_gateway::masking::Masked;
use hushgate_gateway::{Outcome, Ran, Route, Work};
use hushgate_services::Command;
use serde_json::json;

use super::recap::Question;
use super::telling::Telling;
use super::work::{Job, NO_DISPLAY, Set, done};
use crate::grammar;
use crate::screen::Said;

/// How long an app or a page may take to open, before the step after it.
const OPENING: Duration = Duration::from_secs(5);

/// A first step found nothing to act on, so the request may have meant something else.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct NothingThere(pub(super) String);

impl Job<'_> {
    pub(super) async fn obey(&mut self, commands: Vec<Command>) -> anyhow::Result<Masked> {
        if commands.first().is_some_and(|it| it.tool == "undo") && commands.len() == 1 {
            return self.undo().await;
        }
        self.task
            .route(Route::Direct, "the request is a direct command")?;
        self.task.within_cap(commands.len())?;
        self.services.is_only_asked = false;
        let mut reply = Masked::default();
        for (before, command) in commands.iter().enumerate() {
            let words = self
                .command(command)
                .await
                .map_err(|error| match error.downcast() {
                    Ok(NothingThere(cause)) if before > 0 => anyhow::anyhow!(cause),
                    Ok(nothing) => nothing.into(),
                    Err(error) => error,
                })?;
            reply = match before
                .checked_sub(1)
                .filter(|_| command.arguments["which"] == "back")
            {
                // An edit ends by putting the caret back.
                Some(edit) => Masked::constant(if commands[edit].tool == "key" {
                    "Deleted."
                } else {
                    "Changed."
                }),
                None => words,
            };
            if before + 1 < commands.len() {
                self.let_open(command).await?;
            }
        }
        Ok(reply)
    }

    async fn command(&mut self, command: &Command) -> anyhow::Result<Masked> {
        let (screen, arguments) = (self.screen.as_deref(), &command.arguments);
        let other = |tool: &str, arguments| Command {
            tool: tool.into(),
            arguments,
        };
        let number = &arguments["number"];
        let command = match command.tool.as_str() {
            "undo" => other("key", json!({"keys": "cmd+z"})),
            "scratch" if screen.is_some_and(|it| it.has_typed()) => {
                self.call(&other("select", json!({"dictated": true})))
                    .await?;
                self.call(&other("key", json!({"keys": "backspace"})))
                    .await?;
                return Ok(Masked::constant("Scratched."));
            }
            "scratch" => return self.undo().await,
            "pick" if screen.is_some_and(|it| it.shows_a_grid()) => {
                other("marks", json!({"show": "grid", "square": number}))
            }
            "pick" => other("click", json!({"number": number})),
            "read"
                if arguments["what"] == "rest"
                    && !screen.is_some_and(|it| it.has_more_to_read()) =>
            {
                other("media", json!({"action": "play"}))
            }
            "routine_run" => {
                return self
                    .replay(arguments["name"].as_str(), arguments["values"].as_str())
                    .await;
            }
            "recap" => {
                return self
                    .recap(if arguments["question"] == "did" {
                        Question::Did
                    } else {
                        Question::Sent
                    })
                    .await;
            }
            "help" => return Ok(self.help().await),
            "announce" => {
                let text = format!(
                    "Reminder: {}.",
                    arguments["text"].as_str().unwrap_or_default()
                );
                return done(
                    self.task
                        .run(
                            Work::Look("announce", ().into()),
                            &mut Telling("the schedule", || Ok(text.clone())),
                        )
                        .await?,
                );
            }
            "quiet" => {
                self.gateway.hub().publish(Event::Pause);
                return Ok(Masked::default());
            }
            "dictation" => {
                let is_on = arguments["on"] == true;
                screen.context(NO_DISPLAY)?;
                self.notes.dictation = Some(is_on);
                return Ok(Masked::constant(if is_on {
                    "Dictating."
                } else {
                    "Dictation is off."
                }));
            }
            _ => command.clone(),
        };
        self.call(&command).await
    }

    /// Runs one call. Where several controls have the name that it gives, the user picks one.
    pub(super) async fn call(&mut self, command: &Command) -> anyhow::Result<Masked> {
        let Command { tool, arguments } = command;
        let set = Said::of(tool, arguments).map_or(Set::off_screen(tool), |_| Set::Screen);
        self.check_switched_on(set, tool)?;
        if set == Set::Screen && self.screen.is_none() {
            bail!(NothingThere(NO_DISPLAY.into()));
        }
        let Ran {
            outcome,
            words,
            withheld,
            ..
        } = self.run(Work::Direct(tool, arguments.clone()), set).await?;
        let choices = self
            .screen
            .as_deref()
            .filter(|_| tool == "click" && arguments["label"].is_string())
            .map(|it| it.choices())
            .unwrap_or_default();
        match outcome {
            Outcome::Done => Ok(withheld.unwrap_or(words)),
            Outcome::NotDone(cause) if !choices.is_empty() => {
                let answer = self
                    .task
                    .ask_for_words(format!("Which one? {}.", choices.join("; ")))
                    .await?;
                let mut arguments = arguments.clone();
                arguments["number"] = answer
                    .and_then(|it| grammar::number_in(it.expose()))
                    .context(cause)?
                    .into();
                done(self.run(Work::Direct(tool, arguments), set).await?)
            }
            Outcome::NotDone(cause) => bail!(NothingThere(cause)),
            Outcome::Failed(cause) => bail!(cause),
        }
    }

    pub(super) async fn let_open(&mut self, command: &Command) -> anyhow::Result<()> {
        if ["open_app", "open_url"].contains(&command.tool.as_str()) {
            self.settle(OPENING).await?;
        }
        Ok(())
    }

    async fn help(&self) -> Masked {
        use hushgate_gateway::toolset::Toolset;
        let (tools, has_screen) = (self.services.specs(), self.screen.is_some());
        let has = |name: &str| tools.iter().any(|tool| tool.name.as_str() == name);
        let has_model = self.providers.has_model().await.unwrap_or(false);
        let lines = [
            (
                has_screen,
                "To move about: open an app, go back, new tab, scroll down, list windows, switch to an app, press any key.\n",
            ),
            (
                has_screen,
                "To point: click a control by its name, show numbers, show grid.\n",
            ),
            (
                has_screen,
                "To write: start dictation, scratch that, select, replace or delete some words, undo, save.\n",
            ),
            (
                has_screen,
                "To hear: where am I, what can I click, read this, read the page, read my notifications, pause, go on.\n",
            ),
            (
                has("task_add"),
                "Remind me to do something, set a timer, list my tasks.\n",
            ),
            (
                has("calendar_list"),
                "What's on my calendar today or tomorrow.\n",
            ),
            (has("mail_search"), "Any new mail.\n"),
            (
                has("system_status"),
                "What time is it, battery, system status.\n",
            ),
            (
                has("routine_save"),
                "Save that as a routine, run a routine, list my routines.\n",
            ),
            (
                has("schedule_add"),
                "Every weekday at eight, give me my briefing. List my schedules.\n",
            ),
            (true, "Undo that, what did you do, what did you send.\n"),
            (has_model, "Anything else goes to the model, masked."),
            (
                !has_model,
                "Anything else needs a model, and none is set up.",
            ),
        ];
        let mut help = Masked::constant("You can say these.\n");
        lines
            .into_iter()
            .filter(|(works, _)| *works)
            .for_each(|(_, line)| help.push_constant(line));
        help
    }
}
