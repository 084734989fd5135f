//! What the gate decides, and what a person answers.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Conduct, Effect, Field, Meanings};

/// The three decisions, from the loosest to the strictest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// Go ahead without asking.
    Allow,
    /// Ask a person first.
    Confirm,
    /// Refuse.
    Deny,
}

impl Decision {
    /// The decision's name in rules and JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Confirm => "confirm",
            Self::Deny => "deny",
        }
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// What found an action's effects, or found that it has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Judge {
    /// The shipped words and tables.
    Vocabulary,
    /// The classifier: without it the effects would be others.
    Classifier,
}

/// A decision and its grounds. Two verdicts are equal only if they state the same facts, so
/// comparing them is how the gate checks that nothing changed while a person was answering.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[must_use = "an action may go ahead only if its verdict says so"]
#[non_exhaustive]
pub struct Verdict {
    /// The decision.
    pub decision: Decision,
    /// What the action does, sorted.
    pub effects: Vec<Effect>,
    /// What found them.
    pub source: Judge,
    /// What the classifier said.
    #[serde(skip_serializing_if = "Meanings::is_empty")]
    pub meanings: Meanings,
    /// The ids of the rules behind the decision, the deciding one first.
    pub rules: Vec<String>,
    /// The deciding rule's reason, for the user.
    pub reason: Option<String>,
    /// What to ask, on one line, for `confirm`. It holds real values and no control characters.
    pub question: Option<String>,
    /// What to show with the question, uncut: a whole command, a mail's body.
    pub details: Vec<Field>,
    /// Whether a random challenge word must be given in place of "yes".
    pub challenge: bool,
    /// Whether only Touch ID can approve.
    pub touch_id: bool,
    /// Whether a yes also covers the app's own "Are you sure?" for the same effects.
    pub covers_dialog: bool,
    /// Whether the user may allow `unknown` clicks in this app for the rest of the task.
    pub offers_allow_unknown: bool,
    /// Whether it opens an address of the model's own on a host that the user did not name.
    #[serde(skip)]
    pub leaves_for_unnamed_host: bool,
    /// For a `shell` action, how to run it.
    #[serde(skip)]
    pub conduct: Option<Conduct>,
}

/// What a person's reply to a question means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// Do it.
    Yes,
    /// Do it, and allow `unknown` clicks in this app for the rest of the task. This is a plain
    /// yes unless the verdict offered that.
    YesForTask,
    /// Don't.
    No,
    /// Don't; do this instead.
    Correction(String),
    /// Neither a yes nor a no.
    Unclear,
    /// Say the question again.
    Repeat,
    /// Give the details.
    Details,
    /// Spell the recipient or path.
    Spell,
}
