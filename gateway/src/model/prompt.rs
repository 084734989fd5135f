//! What a model is sent, and what comes back. A prompt can hold only masked content and constants.

use hushgate_vault::pixels::MaskedImage;
use hushgate_vault::{Masked, MaskedJson};
use serde_json::Value;

/// The kind of work that a model is picked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// Short requests, where speed matters most.
    Small,
    /// Planning and long requests.
    Large,
    /// Anything with a screenshot.
    Vision,
}

/// A tool that the model may call. It is made of constants, so it needs no masking.
#[derive(Clone, Copy, Debug)]
pub struct ToolSpec {
    /// Letters, digits and underscores only: Nova fails on a hyphen.
    pub name: &'static str,
    /// What the tool does and when to use it.
    pub description: &'static str,
    /// The arguments' JSON Schema. References are inlined and the root is trimmed before sending.
    pub schema: fn() -> Value,
}

/// One piece of a user's turn or of a tool's result.
#[derive(Clone)]
pub enum Part {
    /// Masked words.
    Text(Masked),
    /// A redacted picture.
    Image(MaskedImage),
}

/// Pairs a tool call with its result. Only a model's reply yields one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallId(pub(super) String);

impl CallId {
    /// The id as it goes on the wire.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A tool call that the vault has admitted to the history.
#[derive(Clone)]
pub struct Call {
    /// What its result must quote.
    pub id: CallId,
    /// The tool's name.
    pub name: String,
    /// The arguments, with their placeholders.
    pub input: MaskedJson,
}

/// What came of a tool call.
#[derive(Clone)]
pub struct CallResult {
    /// The call that this answers.
    pub id: CallId,
    /// The tool's output, or why it did not run.
    pub parts: Vec<Part>,
    /// Whether the model should read it as an error.
    pub failed: bool,
}

/// One entry of a conversation's history.
#[derive(Clone)]
pub enum Message {
    /// What the user said, and what the model is shown with it.
    User(Vec<Part>),
    /// An earlier reply.
    Assistant {
        /// Its words, if it had any.
        text: Option<Masked>,
        /// The tools that it called.
        calls: Vec<Call>,
    },
    /// The results of the previous reply's calls.
    Results(Vec<CallResult>),
}

/// Everything that one model call sends.
///
/// The history may be cut anywhere. Turn order, unanswered calls, blank text and the number of
/// images are put right before it is sent.
#[derive(Clone)]
pub struct Prompt {
    /// The product's own instructions.
    pub system: &'static str,
    /// The history, oldest first.
    pub messages: Vec<Message>,
    /// The tools on offer.
    pub tools: Vec<ToolSpec>,
    /// Whether the reply must be a tool call.
    pub must_call: bool,
}

/// The tokens that a call was billed for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Tokens sent.
    pub input: u64,
    /// Tokens received, reasoning included.
    pub output: u64,
}

/// A reply as the model gave it, less its thinking. The vault has not admitted it yet.
pub(crate) struct RawReply {
    /// Empty when the model only called tools.
    pub(crate) text: String,
    pub(crate) calls: Vec<RawCall>,
    pub(crate) usage: Usage,
}

/// A tool call as the model gave it. `input` is always a JSON object.
pub(crate) struct RawCall {
    pub(crate) id: CallId,
    pub(crate) name: String,
    pub(crate) input: Value,
}
