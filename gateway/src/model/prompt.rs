//! What a model is sent, and what comes back. A prompt can hold only masked content and constants.

use hushgate_vault::pixels::MaskedImage;
use hushgate_vault::{Masked, MaskedJson};

/// A tool that the model may call.
#[derive(Clone, Debug)]
pub struct ToolSpec {
    /// The set of tools that it is loaded with, such as "mail".
    pub area: Masked,
    /// Letters, digits and underscores only: Nova fails on a hyphen.
    pub name: Masked,
    /// What the tool does and when to use it.
    pub description: Masked,
    /// The arguments' JSON Schema. References are inlined and the root is trimmed before sending.
    pub schema: MaskedJson,
}

impl ToolSpec {
    /// A tool that is part of the program.
    pub fn constant(
        area: &'static str,
        name: &'static str,
        description: &'static str,
        schema: fn() -> serde_json::Value,
    ) -> Self {
        Self {
            area: Masked::constant(area),
            name: Masked::constant(name),
            description: Masked::constant(description),
            schema: MaskedJson::constant(schema),
        }
    }
}

/// One piece of a user's turn or of a tool's result.
#[derive(Clone)]
pub enum Part {
    /// Masked words.
    Text(Masked),
    /// A redacted picture.
    Image(MaskedImage),
}

/// Pairs a tool call with its result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallId(pub(crate) String);

impl CallId {
    /// An id that is part of the program.
    pub fn constant(id: &'static str) -> Self {
        Self(id.to_owned())
    }

    /// The id as it goes on the wire.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A tool call as the model wrote it.
#[derive(Clone)]
pub struct Call {
    /// What its result must quote.
    pub id: CallId,
    /// The tool's name.
    pub name: Masked,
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
