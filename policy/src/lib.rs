//! The gate's judgement: names an action's effects, applies rules, words the question and
//! reads the reply.
//!
//! Everything here is a pure function of its arguments. A [`Policy`] is built from the text of
//! its rules files. [`Policy::judge`] takes an [`Action`], the [`Context`] that it lands in and
//! whatever other [`Facts`] are known, and gives a [`Verdict`]. [`read_reply`] says what a
//! person's answer to the verdict's question means.
//!
//! ```
//! use hushgate_policy::{Action, Context, Decision, Effect, Facts, Policy};
//!
//! let action = Action::shell("ls && rm -r drafts");
//! let verdict = Policy::shipped().judge(&action, &Context::default(), &Facts::default());
//! assert_eq!(verdict.decision, Decision::Confirm);
//! assert_eq!(verdict.effects, [Effect::Delete]);
//! ```

#![forbid(unsafe_code)]

mod action;
mod address;
mod apps;
mod conduct;
mod context;
mod effect;
mod facts;
mod keys;
mod layer;
mod locks;
mod mapping;
mod meaning;
mod path;
mod policy;
mod question;
mod reading;
mod reply;
mod rules;
mod text;
mod verdict;
mod vocabulary;

pub use action::{Action, Arrangement, Button, Choice, Direction, ToolCall};
pub use conduct::{Changed, Changes, Conduct, Operand, Sandbox, Search, Showing, Within};
pub use context::{Context, Field, Focused, Role, Target};
pub use effect::Effect;
pub use facts::{Facts, PathFacts, PathQuery, ResolvedPath, ValueUse};
pub use hushgate_rules::EXAMPLES;
pub use keys::{Key, Keys, KeysError, Modifiers};
pub use layer::Layer;
pub use mapping::ToolMapping;
pub use meaning::{Meaning, Meanings, Phrase, Wording};
pub use path::usual_path;
pub use policy::Policy;
pub use reading::changes_of;
pub use reading::tool_name::ToolName;
pub use reply::{challenge_word, read_reply};
pub use rules::value::AREAS;
pub use rules::{
    Collector, MAX_RULES_BYTES, MaskPattern, Masking, NeverCapture, Retention, Rule, RulesError,
    Settings, Source, json_schema,
};
pub use text::{printable, wildcard_matches};
pub use verdict::{Decision, Judge, Reply, Verdict};

/// Parses data that is compiled in.
#[expect(
    clippy::panic,
    reason = "every test loads the same data, so a fault cannot ship"
)]
fn embedded<T: serde::de::DeserializeOwned>(text: &str) -> T {
    toml::from_str(text).unwrap_or_else(|error| panic!("the shipped data is broken: {error}"))
}

/// Compiles an expression that is compiled in.
#[expect(
    clippy::expect_used,
    reason = "the expression is a constant that tests exercise"
)]
fn expression(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a shipped expression is valid")
}
