//! The one tool that runs a command. One that only looks is contained, and one that changes files has them kept.

mod output;
mod process;
pub(crate) mod sandbox;

use anyhow::{Context, Result, bail};
use async_trait::async_trait;
use hushgate_gateway::masking::Masker;
use hushgate_gateway::model::ToolSpec;
use hushgate_gateway::toolset::{Failure, LookUp, Output, Plan, Planning, Toolset};
use hushgate_gateway::{Permit, blocking};
use hushgate_policy::{Action, Changes, Showing, Within, changes_of};
use hushgate_services::{Journal, Keeping};
use serde_json::{Value, json};

use self::sandbox::Cell;

pub(crate) const NAME: &str = "shell";

/// A NUL after each file's name shows where the line starts, and no binary file says that it matched.
const EXACT_GREP: &str = "grep() { command grep --null -I \"$@\"; }; ";

pub(crate) struct Shell<'a>(pub(crate) &'a Journal);

pub(crate) fn spec() -> ToolSpec {
    let about = "Run one bash command in the user's home folder. You get listings and files' own lines. \
                 Any other output, such as a count, comes as a placeholder for your reply.";
    ToolSpec::constant(NAME, NAME, about, || {
        json!({
            "type": "object",
            "properties": {
                "command": { "type": "string", "description": "The command line." },
                "outside": { "type": "boolean", "description": "Only if the sandbox stopped it. The user is asked." },
            },
            "required": ["command"],
        })
    })
}

/// The error is for the model and the user.
pub(crate) fn command_in(arguments: &Value) -> Result<&str, String> {
    arguments["command"]
        .as_str()
        .ok_or_else(|| "missing field `command`".into())
}

/// Whether a command would destroy more than can be kept.
pub(crate) fn is_too_much_to_keep(command: &str) -> bool {
    !changes(command).is_ok_and(|changes| Journal::can_keep(&changes))
}

fn changes(command: &str) -> Result<Changes> {
    Ok(changes_of(command, &home()?.to_string_lossy()))
}

fn home() -> Result<std::path::PathBuf> {
    std::env::home_dir().context("the user has no home folder")
}

#[async_trait]
impl Toolset for Shell<'_> {
    fn specs(&self) -> Vec<ToolSpec> {
        vec![spec()]
    }

    fn look_ups(&self, _: &str, _: &Value) -> Vec<LookUp> {
        Vec::new()
    }

    async fn plan(&mut self, call: Planning<'_>) -> Result<Plan, String> {
        let command = command_in(call.arguments)?;
        let outside = call.arguments["outside"] == true || sandbox::status().is_err();
        let mut plan = Plan::unseen(Action::Shell {
            command: command.to_owned(),
            outside,
        });
        plan.too_much_to_keep = blocking(|| is_too_much_to_keep(command));
        Ok(plan)
    }

    async fn run(&mut self, permit: Permit, masker: &mut Masker<'_>) -> Result<Output, Failure> {
        self.spend(permit, masker)
            .await
            .map_err(|error| Failure::Failed(format!("{error:#}")))
    }
}

impl Shell<'_> {
    async fn spend(&self, permit: Permit, masker: &mut Masker<'_>) -> Result<Output> {
        let approved = permit.spend()?;
        let (Action::Shell { command, .. }, Some(conduct)) =
            (approved.action(), approved.conduct())
        else {
            bail!("the permit is not for a shell command");
        };
        let home = home()?;
        let (cell, keeping) = match &conduct.sandbox {
            Some(sandbox) => (Some(blocking(|| Cell::build(sandbox, &home))?), None),
            None => (
                None,
                blocking(|| anyhow::Ok(self.0.keep_files(&approved, &changes(command)?)?))?,
            ),
        };
        let line = match &conduct.showing {
            Showing::Found(search) if search.within != Within::FileName => {
                format!("{EXACT_GREP}{command}")
            }
            _ => command.clone(),
        };
        let ended = tokio::select! {
            ended = process::execute(&line, &home, cell.as_ref(), process::TIME_LIMIT) => ended,
            () = approved.until_stopped() => Err(anyhow::anyhow!("the command was stopped")),
        };
        blocking(|| keeping.map(Keeping::finish));
        blocking(|| output::report(ended?, conduct, masker.detector()))
    }
}
