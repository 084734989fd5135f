//! A client's tools. It runs them itself, so to run one here is to hold it for release.

use async_trait::async_trait;
use hushgate_gateway::Permit;
use hushgate_gateway::masking::Masker;
use hushgate_gateway::model::ToolSpec;
use hushgate_gateway::toolset::{Failure, LookUp, Output, Plan, Planning, Toolset};
use hushgate_policy::Action;
use serde_json::Value;

#[derive(Default)]
pub(super) struct ClientTools {
    /// Each call's name and restored arguments, exactly as they were judged.
    pub(super) released: Vec<(String, Value)>,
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
        }))
    }

    async fn run(&mut self, permit: Permit, _: &mut Masker<'_>) -> Result<Output, Failure> {
        let approved = permit
            .spend()
            .map_err(|expired| Failure::Failed(expired.to_string()))?;
        let Action::ClientTool { name, arguments } = approved.action() else {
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
