//! A look whose answer the assistant works out by itself.

use async_trait::async_trait;
use hushgate_gateway::Permit;
use hushgate_gateway::masking::Masker;
use hushgate_gateway::model::ToolSpec;
use hushgate_gateway::toolset::{
    Author, Failure, Impact, LookUp, Output, Piece, Plan, Planning, Toolset,
};
use hushgate_policy::ToolCall;
use serde_json::Value;

/// The place that it looks at, and what reads the answer there.
pub(super) struct Telling<F>(pub(super) &'static str, pub(super) F);

#[async_trait]
impl<F: FnMut() -> anyhow::Result<String> + Send> Toolset for Telling<F> {
    fn specs(&self) -> Vec<ToolSpec> {
        Vec::new()
    }

    fn look_ups(&self, _: &str, _: &Value) -> Vec<LookUp> {
        Vec::new()
    }

    async fn plan(&mut self, call: Planning<'_>) -> Result<Plan, String> {
        let call = ToolCall {
            name: call.tool.into(),
            summary: format!("look at {}", self.0),
            place: self.0.into(),
            ..ToolCall::default()
        };
        Ok(Plan::tool(call, Impact::ReadOnly))
    }

    async fn run(&mut self, permit: Permit, _: &mut Masker<'_>) -> Result<Output, Failure> {
        let told = permit.spend().map_err(Into::into).and_then(|_| self.1());
        Ok(Piece::new(
            Author::Anyone,
            told.map_err(|error| Failure::Failed(format!("{error:#}")))?,
        )
        .into())
    }
}
