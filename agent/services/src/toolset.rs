//! The areas as one set of tools for the core.

use async_trait::async_trait;
use hushgate_gateway::masking::{Masked, Masker};
use hushgate_gateway::model::ToolSpec;
use hushgate_gateway::toolset::{Failure, Impact, LookUp, Plan, Planning, Toolset};
use hushgate_gateway::{Leave, Permit};
use hushgate_policy::{Action, ToolCall};
use serde_json::{Value, json};

use crate::catalog::{self, AREAS};
use crate::error::{Result, invalid};
use crate::tool::Prepared;
use crate::{Error, Output, Services, browser, computer, memory, skills};

/// What goes to a model beside a request, each as the reading of the tool that it stands for.
const BACKGROUND: [(&str, &str); 2] = [
    ("background_skills", "skill_list"),
    ("background_memory", "memory_recall"),
];

#[async_trait]
impl Toolset for Services {
    fn specs(&self) -> Vec<ToolSpec> {
        AREAS.iter().flat_map(|area| self.ready_in(area)).collect()
    }

    fn look_ups(&self, tool: &str, arguments: &Value) -> Vec<LookUp> {
        let Ok((_, tool)) = self.find_ready(tool) else {
            return Vec::new();
        };
        let needed = (tool.looks_up)(arguments).map(|name| (name, true));
        let gathered = tool
            .gathers
            .iter()
            .filter(|name| self.find_ready(name).is_ok());
        let all = needed
            .into_iter()
            .chain(gathered.map(|name| (*name, false)));
        all.map(|(name, is_needed)| LookUp {
            call: reading(name),
            is_needed,
        })
        .collect()
    }

    async fn plan(&mut self, call: Planning<'_>) -> Result<Plan, String> {
        if let Some((_, tool)) = BACKGROUND.iter().find(|(name, _)| *name == call.tool) {
            let arguments = json!({ "background": call.arguments });
            return Ok(Plan::tool(
                ToolCall {
                    arguments,
                    ..reading(tool)
                },
                Impact::ReadOnly,
            ));
        }
        let prepared = self
            .under(call.leave)
            .prepare(call.tool, call.arguments)
            .await;
        let (call, concerns) = prepared.map_err(|error| error.to_string())?;
        let is_for_pages = browser::AREA.tools.iter().any(|it| it.name == call.name);
        let impact = match call.effects.as_slice() {
            [] if call.receipt.is_empty() => Impact::ReadOnly,
            // An answer may be on a page that is not open yet.
            [] if self.is_only_asked && !is_for_pages => {
                return Err("the user only asked a question; look, and answer it".into());
            }
            [] => Impact::Undoable,
            effects => Impact::Effects(effects.to_vec()),
        };
        Ok(Plan::tool(call, impact).concerning(concerns))
    }

    async fn run(&mut self, permit: Permit, _: &mut Masker<'_>) -> Result<Output, Failure> {
        self.spend(permit).await.map_err(|error| match error {
            Error::Unclear(_) => Failure::Unclear(error.to_string()),
            error => Failure::Failed(error.to_string()),
        })
    }
}

impl Services {
    /// The time, for a model.
    pub fn now(&self) -> Masked {
        self.zone().now_in_words()
    }

    /// The looks that have something to tell a model beside a request. Each takes the request.
    pub fn background(&self) -> impl Iterator<Item = &'static str> + use<> {
        let there = [
            self.has(&skills::AREA) && skills::any(self),
            self.has(&memory::AREA) && memory::any(self),
        ];
        BACKGROUND
            .into_iter()
            .zip(there)
            .filter_map(|((name, _), is_there)| is_there.then_some(name))
    }

    /// Keeps a task that a model has seen for a day, so that a later request can refer to it.
    pub fn finished(&self, request: &str, reply: &str) -> Result<()> {
        if self.has(&memory::AREA) {
            memory::keep_recent(self, request, reply)?;
        }
        Ok(())
    }

    pub(crate) fn under(&self, leave: &Leave) -> Self {
        let tools = AREAS
            .iter()
            .flat_map(|area| area.tools.iter().map(|tool| (area.name, tool.name)));
        let reach = tools
            .chain(computer::LOOK_UPS)
            .filter(|(_, tool)| leave.covers(tool));
        Self {
            reach: reach.map(|(area, _)| area).collect(),
            ..self.clone()
        }
    }

    /// Resolves a model's arguments into the exact call that would run. It changes nothing.
    pub(crate) async fn prepare(&self, name: &str, arguments: &Value) -> Result<Prepared> {
        let (area, tool) = self.find_ready(name)?;
        self.note_use_of(area);
        let (mut call, concerns) = (tool.prepare)(self, arguments.clone()).await?;
        if call.place.is_empty() {
            call.place = area.name.to_owned();
        }
        Ok((call, concerns))
    }

    async fn spend(&self, permit: Permit) -> Result<Output> {
        let approved = permit.spend().map_err(|_| Error::Stopped)?;
        let Action::Tool(call) = approved.action() else {
            return Err(invalid("the permit is not for a tool"));
        };
        let services = Self {
            is_users_own: approved.is_users_own(),
            step: crate::kept::step_of(&approved),
            ..self.under(approved.leave())
        };
        tokio::select! {
            biased;
            output = services.perform(call) => output,
            () = approved.until_stopped() => Err(if call.effects.is_empty() {
                Error::Stopped
            } else {
                Error::Unclear(format!("stopped while trying to {}", call.summary))
            }),
        }
    }

    pub(crate) async fn perform(mut self, call: &ToolCall) -> Result<Output> {
        let (area, tool) = self.find_ready(&call.name)?;
        self.reach.push(area.name);
        let pieces = match call.arguments["background"].as_str() {
            None => return (tool.run)(&self, call.arguments.clone()).await,
            Some(_) if area.name == skills::AREA.name => skills::background(&self),
            Some(request) => memory::background(&self, request).await?,
        };
        Ok(Output {
            pieces,
            ..Output::default()
        })
    }
}

/// A tool's call with nothing in it, which is how rules see a look-up.
pub(crate) fn reading(tool: &str) -> ToolCall {
    let own = computer::LOOK_UPS
        .into_iter()
        .find(|(_, name)| *name == tool)
        .map(|(area, _)| area);
    let area = own
        .or(catalog::find(tool).map(|(area, _)| area.name))
        .unwrap_or_default();
    ToolCall {
        name: tool.to_owned(),
        summary: format!("look at your {area}"),
        place: area.to_owned(),
        ..ToolCall::default()
    }
}
