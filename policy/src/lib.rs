//! Names an action's effects, applies rules, words the question and reads the reply.

mod action;
mod context;
mod effect;
mod facts;
mod keys;
mod verdict;

pub use action::{Action, Button, Direction, ToolCall};
pub use context::{Context, Field, Focused, Role, Target};
pub use effect::Effect;
pub use facts::{Facts, PathFacts, ResolvedPath, ValueUse};
pub use keys::{Key, Keys, KeysError, Modifiers};
pub use verdict::{Decision, Reply, Verdict};
