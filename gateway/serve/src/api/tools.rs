//! A client's tools. It runs them itself, so to run one here is to hold it for release.

use async_trait::async_trait;
use hushgate_gateway::Permit;
use hushgate_gateway::masking::Masker;
use hushgate_gateway::model::ToolSpec;
use hushgate_gateway::toolset::{Failure, LookUp, Output, Plan, Planning, Toolset};
use hushgate_policy::{Action, Choice};
use serde_json::Value;

pub(super) struct ClientTools {
    /// The tool that the request left the model no choice but to call.
    only: Option<String>,
    /// Whether the request demands a call of some tool.
    must_call: bool,
    /// Each call's name and restored arguments, exactly as they were judged.
    pub(super) released: Vec<(String, Value)>,
}

impl ClientTools {
    /// For a request in any dialect.
    pub(super) fn of(request: &Value) -> Self {
        let config = request.get("toolConfig").unwrap_or(request);
        let choice = config.get("toolChoice").unwrap_or(&config["tool_choice"]);
        let name = |tool: &Value| {
            ["/name", "/function/name", "/tool/name", "/toolSpec/name"]
                .iter()
                .find_map(|at| Some(tool.pointer(at)?.as_str()?.to_owned()))
        };
        let must_call =
            choice == "required" || choice["type"] == "any" || choice["any"].is_object();
        let mut offered: Vec<_> = super::reply::list(&config["tools"])
            .iter()
            .filter_map(name)
            .collect();
        // Anthropic's newer models take no forced call, so libraries offer the answer's type as the one tool.
        let is_a_type = |name: &String| {
            name.starts_with(char::is_uppercase) && config["tools"][0]["input_schema"].is_object()
        };
        let sole = offered
            .pop()
            .filter(|name| offered.is_empty() && (must_call || is_a_type(name)));
        Self {
            only: name(choice).or(sole),
            must_call,
            released: Vec::new(),
        }
    }
}

#[async_trait]
impl Toolset for ClientTools {
    /// The client's request tells the model of them.
    fn specs(&self) -> Vec<ToolSpec> {
        Vec::new()
    }

    fn look_ups(&self, _: &str, _: &Value) -> Vec<LookUp> {
        Vec::new()
    }

    async fn plan(&mut self, call: Planning<'_>) -> Result<Plan, String> {
        Ok(Plan::unseen(Action::ClientTool {
            name: call.tool.to_owned(),
            arguments: call.arguments.clone(),
            choice: match self.must_call {
                _ if self.only.as_deref() == Some(call.tool) => Choice::Only,
                true => Choice::Any,
                false => Choice::Free,
            },
        }))
    }

    async fn run(&mut self, permit: Permit, _: &mut Masker<'_>) -> Result<Output, Failure> {
        let approved = permit
            .spend()
            .map_err(|expired| Failure::Failed(expired.to_string()))?;
        let Action::ClientTool {
            name, arguments, ..
        } = approved.action()
        else {
            return Err(Failure::Failed(
                "the permit is not for a client's tool".into(),
            ));
        };
        self.released.push((name.clone(), arguments.clone()));
        Ok(Output {
            is_held: true,
            ..Output::default()
        })
    }
}
