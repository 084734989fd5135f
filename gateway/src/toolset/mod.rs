//! What the core needs of a set of tools: the built-in areas, the screen or another program's.

mod output;
mod plan;

use async_trait::async_trait;
use hushgate_policy::ToolCall;
use serde_json::Value;

pub use self::output::{About, Author, Failure, Output, Piece};
pub use self::plan::{Impact, Landing, Plan};
use crate::masking::Masker;
use crate::model::ToolSpec;
use crate::{Leave, Permit};

/// Tools. They get and give real values, and the core does the rest.
#[async_trait]
pub trait Toolset: Send {
    /// The tools that are ready for a model to call.
    fn specs(&self) -> Vec<ToolSpec>;

    /// What a call reads besides its own matter, as it is planned or as it runs.
    fn look_ups(&self, tool: &str, arguments: &Value) -> Vec<LookUp>;

    /// Says exactly what a call would do, and changes nothing. The gate may ask more than once.
    /// The error says why there is nothing to do.
    async fn plan(&mut self, call: Planning<'_>) -> Result<Plan, String>;

    /// Does what the permit holds.
    async fn run(&mut self, permit: Permit, masker: &mut Masker<'_>) -> Result<Output, Failure>;
}

/// A call to be planned.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Planning<'a> {
    /// The tool's name.
    pub tool: &'a str,
    /// The arguments, with their real values.
    pub arguments: &'a Value,
    /// The look-ups that are allowed.
    pub leave: &'a Leave,
    /// The first plan for this call, when the gate looks again.
    pub earlier: Option<&'a Plan>,
}

/// Reading that is judged as if the tool for it had been called.
pub struct LookUp {
    /// That tool's call.
    pub call: ToolCall,
    /// Whether a denial ends the task. Otherwise the call goes on without it.
    pub is_needed: bool,
}
