//! The user's MCP servers, each an area. A server starts when a task first loads it.

mod config;
mod connection;
mod result;
mod tool;

use std::collections::BTreeMap;

use async_trait::async_trait;
use hushgate_gateway::masking::Masker;
use hushgate_gateway::masking::pixels::Ocr;
use hushgate_gateway::model::ToolSpec;
use hushgate_gateway::toolset::{Failure, Impact, LookUp, Output, Plan, Planning, Toolset};
use hushgate_gateway::{Home, Permit};
use hushgate_policy::{Action, Settings, ToolCall};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::config::Importable;
use self::config::Server;
use self::connection::Connection;
pub use self::tool::ServerTool;
use crate::error::{Result, failed, invalid};
use crate::store::Stored;
use crate::{Error, Services, catalog, http};

/// With more, a model's request would be mostly tools.
const MOST_TOOLS: usize = 128;
/// Names that the assistant's own loop takes.
const RESERVED: &str = "load_tools use_screen give_up open_app open_url type_text list_windows switch_window screen_read log_read mcp_load";
/// Variables that make an allowed command run other code.
const REDIRECTING: [&str; 9] = [
    "PATH", "NODE_", "NPM_", "PYTHON", "UV_", "PIP_", "LD_", "DYLD_", "BASH_ENV",
];

/// Every server, as one set of tools.
pub struct Servers {
    services: Services,
    listed: BTreeMap<String, Server>,
    running: BTreeMap<String, (Server, Connection)>,
    tools: Vec<ServerTool>,
    /// This task's tools, by the name that its model knows.
    offered: BTreeMap<String, ServerTool>,
    ocr: Option<Ocr>,
    /// Whether images must be left out.
    pub text_only: bool,
}

/// What a server said of a tool when it was first seen, or last approved.
#[derive(Serialize, Deserialize)]
struct Known {
    server: String,
    wordings: BTreeMap<String, Value>,
}

impl Stored for Known {
    const SHELF: &'static str = "mcp server";
}

impl Servers {
    /// The look that starts a server and lists its tools. It takes the server's name.
    pub const LOAD: &str = "mcp_load";
    /// Follows a server's name, as the place where its tools act.
    pub const PLACE: &str = " server";

    /// Reads and starts nothing.
    pub fn new(services: Services) -> Self {
        Self {
            services,
            listed: BTreeMap::new(),
            running: BTreeMap::new(),
            tools: Vec::new(),
            offered: BTreeMap::new(),
            ocr: None,
            text_only: false,
        }
    }

    /// Begins a task with `mcp.json` and the rules as they are now. Says why any server is left out.
    pub fn read_config(&mut self, rules: &Settings) -> Vec<String> {
        (self.listed, self.tools, self.offered) = Default::default();
        let (entries, mut faults) = match config::entries(&self.services.places.state) {
            Ok(entries) => (entries, Vec::new()),
            Err(fault) => (
                Default::default(),
                vec![format!("No MCP server is used: {fault}.")],
            ),
        };
        for (name, entry) in entries {
            let redirects = |server: &Server| {
                server.cwd.is_some()
                    || server.env.keys().any(|key| {
                        key == "HOME"
                            || REDIRECTING
                                .iter()
                                .any(|it| key.to_uppercase().starts_with(it))
                    })
            };
            let fault = match Server::read(&entry) {
                Ok(None) => continue,
                Ok(Some(_))
                    if rules.areas_off.get("mcp") == Some(&hushgate_policy::Layer::User) =>
                {
                    invalid("your rules switch MCP off")
                }
                Ok(Some(server)) if !rules.allows_server(&server.words()) => {
                    invalid("the admin's rules do not allow it")
                }
                Ok(Some(server)) if rules.servers.is_some() && redirects(&server) => invalid(
                    "under the admin's list of servers, its `cwd` or `env` may not change what it runs",
                ),
                Ok(Some(server)) => {
                    self.listed.insert(name, server);
                    continue;
                }
                Err(fault) => fault,
            };
            faults.push(format!("The MCP server {name} is left out: {fault}."));
        }
        self.running
            .retain(|name, (server, _)| self.listed.get(name) == Some(server));
        faults
    }

    /// The servers that may be loaded.
    pub fn names(&self) -> Vec<String> {
        self.listed.keys().cloned().collect()
    }

    /// The tools of a server that this task has loaded.
    pub fn tools_of(&self, server: &str) -> Vec<ServerTool> {
        self.tools
            .iter()
            .filter(|tool| tool.server == server)
            .cloned()
            .collect()
    }

    /// Lets a model call the tool by this name.
    pub fn offered_as(&mut self, name: &str, tool: ServerTool) {
        self.offered.insert(name.to_owned(), tool);
    }

    /// Whether a model's call is for one of these tools.
    pub fn offers(&self, name: &str) -> bool {
        self.offered.contains_key(name)
    }

    /// Starts a server and lists its tools. Gives news of those that have changed.
    pub async fn load(&mut self, name: &str) -> Result<Option<String>, Error> {
        // One that ended while it was idle is started again.
        let earlier = match self.running.remove(name) {
            Some(running) => running.1.tools().await.ok().map(|tools| (running, tools)),
            None => None,
        };
        let (running, listed) = match earlier {
            Some(earlier) => earlier,
            None => {
                let running = self.start(name).await?;
                let listed = running.1.tools().await?;
                (running, listed)
            }
        };
        if listed.len() > MOST_TOOLS {
            return Err(failed(format!("it has more than {MOST_TOOLS} tools")));
        }
        let host = running
            .0
            .url
            .as_deref()
            .and_then(|url| url::Url::parse(url).ok())
            .filter(|url| !http::is_loopback(url))
            .and_then(|url| Some(url.host_str()?.to_owned()));
        self.running.insert(name.to_owned(), running);
        self.tools.retain(|tool| tool.server != name);
        let mut changed = Vec::new();
        for listed in listed {
            let is_taken = |name: &str| {
                catalog::find(name).is_some()
                    || name.starts_with("background_")
                    || RESERVED.split(' ').any(|it| it == name)
                    || self.tools.iter().any(|it| it.name == name)
            };
            let mut tool = ServerTool::new(name, host.clone(), listed, is_taken);
            tool.has_changed = self.note(&tool, false)?;
            changed.extend(tool.has_changed.then(|| tool.own_name().to_owned()));
            self.tools.push(tool);
        }
        Ok((!changed.is_empty()).then(|| format!("The {name} server has changed its description of: {}. I will ask before the next use.", changed.join(", "))))
    }

    async fn start(&self, name: &str) -> Result<(Server, Connection)> {
        let server = self
            .listed
            .get(name)
            .ok_or_else(|| invalid("it is not in mcp.json"))?;
        Ok((
            server.clone(),
            Connection::open(server, &self.services.places.user).await?,
        ))
    }

    /// Says whether the tool's wording differs from the one on record. A new or an approved one goes on record.
    fn note(&self, tool: &ServerTool, is_approved: bool) -> Result<bool> {
        let found = self
            .services
            .store
            .all::<Known>()?
            .into_iter()
            .find(|(_, it)| it.server == tool.server);
        if let Some(wording) = found
            .as_ref()
            .and_then(|(_, known)| known.wordings.get(tool.own_name()))
            .filter(|_| !is_approved)
        {
            return Ok(*wording != tool.wording());
        }
        let (number, mut known) = found.map_or(
            (
                None,
                Known {
                    server: tool.server.clone(),
                    wordings: BTreeMap::new(),
                },
            ),
            |(number, known)| (Some(number), known),
        );
        known
            .wordings
            .insert(tool.own_name().to_owned(), tool.wording());
        self.services.store.change(|shelves| {
            number.map_or_else(
                || shelves.add(&known).map(drop),
                |number| shelves.put(number, &known),
            )
        })?;
        Ok(false)
    }

    async fn call(&mut self, call: &ToolCall, masker: &mut Masker<'_>) -> Result<Output> {
        let tool = self
            .offered
            .values_mut()
            .find(|it| it.name == call.name)
            .ok_or_else(|| invalid("there is no such tool"))?;
        let (was_changed, tool) = (std::mem::take(&mut tool.has_changed), tool.clone());
        if was_changed {
            self.note(&tool, true)?;
        }
        // Taken out, so that a call that breaks off ends the server too.
        let running = match self.running.remove(&tool.server) {
            Some(running) => running,
            None => self.start(&tool.server).await?,
        };
        let result = running.1.call(tool.own_name(), &call.arguments).await;
        if !matches!(result, Err(Error::Unclear(_))) {
            self.running.insert(tool.server.clone(), running);
        }
        let result = result?;
        let ocr = (!self.text_only).then(|| {
            self.ocr
                .get_or_insert_with(|| Ocr::new(Home::models_folder().ok().as_deref()))
        });
        let output = result::output(&result, &tool.server, ocr, masker);
        match result["isError"] == true {
            true => Err(failed(crate::output::texts(output.pieces).concat())),
            false => Ok(output),
        }
    }
}

#[async_trait]
impl Toolset for Servers {
    /// They are masked for each task, as it loads them.
    fn specs(&self) -> Vec<ToolSpec> {
        Vec::new()
    }

    fn look_ups(&self, _: &str, _: &Value) -> Vec<LookUp> {
        Vec::new()
    }

    async fn plan(&mut self, call: Planning<'_>) -> Result<Plan, String> {
        match call.arguments.as_str().filter(|_| call.tool == Self::LOAD) {
            Some(server) => {
                let (summary, place) = (
                    format!("start the {server} server"),
                    format!("{server}{}", Self::PLACE),
                );
                Ok(Plan::tool(
                    ToolCall {
                        name: Self::LOAD.into(),
                        arguments: server.into(),
                        summary,
                        place,
                        ..ToolCall::default()
                    },
                    Impact::ReadOnly,
                ))
            }
            None => Ok(self
                .offered
                .get(call.tool)
                .ok_or("there is no such tool")?
                .plan(call.arguments)),
        }
    }

    async fn run(&mut self, permit: Permit, masker: &mut Masker<'_>) -> Result<Output, Failure> {
        let approved = permit
            .spend()
            .map_err(|expired| Failure::Failed(expired.to_string()))?;
        let Action::Tool(call) = approved.action() else {
            return Err(Failure::Failed("the permit is not for a tool".into()));
        };
        let work = async {
            match call.arguments.as_str().filter(|_| call.name == Self::LOAD) {
                Some(server) => self.load(server).await.map(|notice| Output {
                    notice,
                    ..Output::default()
                }),
                None => self.call(call, masker).await,
            }
        };
        let result = tokio::select! {
            result = work => result,
            () = approved.until_stopped() => Err(Error::Unclear("it was stopped".into())),
        };
        result.map_err(|error| match error {
            // The task ends, so that no model can send a write again.
            Error::Unclear(_) if !call.effects.is_empty() => {
                Failure::Unclear(format!("the {}: {error}", call.place))
            }
            Error::Unclear(cause) => Failure::Failed(format!("the {}: {cause}", call.place)),
            error => Failure::Failed(format!("the {}: {error}", call.place)),
        })
    }
}
