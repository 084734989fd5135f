//! Notes each step that succeeds, in the form in which a routine can take it again.

use std::sync::LazyLock;

use async_trait::async_trait;
use hushgate_gateway::Permit;
use hushgate_gateway::masking::Masker;
use hushgate_gateway::model::ToolSpec;
use hushgate_gateway::toolset::{Failure, LookUp, Output, Plan, Planning, Toolset};
use hushgate_policy::{Action, Role, Target};
use hushgate_services::{Command, Taped};
use regex::Regex;
use serde_json::{Value, json};

/// Stands between the core and a set of tools, for one call.
pub(super) struct Taping<'a> {
    tools: &'a mut dyn Toolset,
    /// Whether the user gets the result as it is, with no model to put it in words.
    is_direct: bool,
    called: Command,
    pub(super) taped: Option<Taped>,
}

impl<'a> Taping<'a> {
    pub(super) fn of(tools: &'a mut dyn Toolset, is_direct: bool) -> Self {
        Self {
            tools,
            is_direct,
            called: Command::default(),
            taped: None,
        }
    }

    fn tape(&self, permit: &Permit) -> Option<Taped> {
        static HANDLE: LazyLock<Regex> = pattern!(r#""[metlnr]\d+""#);
        let (context, Command { tool, arguments }) = (permit.step().1, &self.called);
        let named =
            |target: &Option<Target>| target.clone().filter(|it| !it.label.trim().is_empty());
        let needs_thought = |why: &str| Some(Taped::Unrepeatable(why.into()));
        let (tool, mut arguments) = match permit.action() {
            Action::Click {
                target,
                button,
                count,
            } => match named(target) {
                Some(it) => (
                    "click",
                    json!({"label": it.label, "role": it.role, "exactly": true, "button": button, "count": count}),
                ),
                None => return needs_thought("it clicked something that has no name"),
            },
            Action::Drag { target, to } => match named(target).zip(named(to)) {
                Some((from, to)) => (
                    "drag",
                    json!({"from_name": from.label, "to_name": to.label}),
                ),
                None => return needs_thought("it dragged something that has no name"),
            },
            Action::TypeText { .. }
                if context
                    .focused
                    .as_ref()
                    .is_some_and(|it| it.role == Role::SecureField) =>
            {
                return needs_thought("it typed a password");
            }
            Action::OpenApp { name } => ("open_app", json!({"name": name})),
            Action::Tool(_)
                if ["marks", "list_windows", "skill_run", "skill_list"]
                    .contains(&tool.as_str()) =>
            {
                return None;
            }
            Action::Tool(_) if HANDLE.is_match(&arguments.to_string()) => {
                return needs_thought("it picked something from a list, which takes a model");
            }
            _ => (tool.as_str(), arguments.clone()),
        };
        if let (Some(app), Some(arguments)) = (
            context.app.as_ref().filter(|_| permit.action().is_input()),
            arguments.as_object_mut(),
        ) {
            arguments.insert("in_app".into(), app.as_str().into());
        }
        Some(Taped::Step(Command {
            tool: tool.into(),
            arguments,
        }))
    }
}

#[async_trait]
impl Toolset for Taping<'_> {
    fn specs(&self) -> Vec<ToolSpec> {
        self.tools.specs()
    }

    fn look_ups(&self, tool: &str, arguments: &Value) -> Vec<LookUp> {
        self.tools.look_ups(tool, arguments)
    }

    async fn plan(&mut self, call: Planning<'_>) -> Result<Plan, String> {
        self.called = Command {
            tool: call.tool.into(),
            arguments: call.arguments.clone(),
        };
        self.tools.plan(call).await
    }

    async fn run(&mut self, permit: Permit, masker: &mut Masker<'_>) -> Result<Output, Failure> {
        static LISTED: LazyLock<Regex> = pattern!(r"(?m)^[metlnr]\d+ \| (.*)$");
        let taped = self.tape(&permit);
        let mut output = self.tools.run(permit, masker).await?;
        self.taped = taped.filter(|_| output.failure.is_none());
        // Handles and bars are for a model.
        for piece in output
            .pieces
            .iter_mut()
            .filter(|_| self.is_direct && self.called.tool != "read")
        {
            piece.text = LISTED
                .replace_all(&piece.text, |line: &regex::Captures| {
                    line[1].replace(" | ", ", ")
                })
                .into_owned();
        }
        Ok(output)
    }
}
