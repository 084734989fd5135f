//! What the name of another program's tool says of it.

use serde_json::Value;

use super::label::Label;
use crate::{Choice, Effect};

/// The verbs of programmers. The vocabulary has those of people.
const VERBS: [(Effect, &str); 7] = [
    (
        Effect::Delete,
        "delete remove drop destroy wipe erase purge truncate clear trash prune rm unlink",
    ),
    (
        Effect::Overwrite,
        "write edit update replace overwrite move rename reset revert patch set modify put upsert restore merge rebase",
    ),
    (Effect::Send, "send post reply forward publish notify tweet"),
    (
        Effect::Pay,
        "pay buy purchase charge transfer wire refund withdraw sell",
    ),
    (
        Effect::Execute,
        "run exec execute eval launch start spawn invoke trigger shell bash deploy",
    ),
    (
        Effect::Disclose,
        "env environment secret secrets password passwords credential credentials token tokens",
    ),
    (
        Effect::Unknown,
        "create add insert make book place submit cancel close kill stop call commit push checkout upload save store grant revoke approve \
        enable disable toggle turn lock unlock open schedule do apply mark archive change assign invite restart shutdown terminate fire sync click",
    ),
];
const READS: &str = "get list read search find show describe query lookup look view count status log diff tree info stat echo";
/// What client libraries call the tool through which a model gives structured output.
const LIBRARIES: [&str; 6] = [
    "final result",
    "json tool call",
    "json",
    "structured output",
    "format final json response",
    "final answer",
];
const ANSWERING: &str =
    "extract print return respond answer output format summarize summarise classify parse";
const ANSWERS: &str = "result answer output response schema json summary info details data analysis extraction entities";
/// Arguments that hold something to be run.
const PROGRAMS: [&str; 6] = ["command", "cmd", "script", "sql", "shell", "commands"];

/// A tool's name, in words.
pub struct ToolName {
    words: Vec<String>,
    /// Whether it is written as a type is, such as `ContactCard`.
    is_a_type: bool,
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

impl ToolName {
    /// Reads `delete_customer`, `delete-customer` and `deleteCustomer` alike.
    pub fn new(name: &str) -> Self {
        let letters: Vec<_> = name.chars().collect();
        let runs = letters.chunk_by(|one, two| one.is_uppercase() || !two.is_uppercase());
        let spaced = Vec::from_iter(runs.map(String::from_iter))
            .join(" ")
            .to_lowercase();
        Self {
            words: spaced
                .split(|c: char| !c.is_alphabetic())
                .filter(|it| !it.is_empty())
                .map(str::to_owned)
                .collect(),
            is_a_type: name.starts_with(char::is_uppercase)
                && name.chars().all(char::is_alphanumeric),
        }
    }

    /// The effects that any of its words name.
    pub fn effects(&self) -> Vec<Effect> {
        let mut effects: Vec<_> = VERBS
            .iter()
            .filter(|(_, verbs)| self.words.iter().any(|word| is_in(verbs, word)))
            .map(|(effect, _)| *effect)
            .collect();
        if effects.is_empty()
            && !self
                .words
                .first()
                .is_some_and(|it| is_in(READS, it) || is_in(ANSWERING, it))
        {
            effects = Label::of_words(&self.words).as_command();
        }
        effects
    }

    /// Whether it says that it reads, and nothing else.
    pub fn only_reads(&self) -> bool {
        self.words.iter().any(|word| is_in(READS, word)) && self.effects().is_empty()
    }

    /// Whether a call only hands the client data, as words in the reply would.
    ///
    /// The model must have had no choice, and the name must be one for data. A library's own name needs neither.
    pub(super) fn carries_an_answer(&self, choice: Choice, arguments: &Value) -> bool {
        let (Some(first), Some(last), name) =
            (self.words.first(), self.words.last(), self.words.join(" "))
        else {
            return false;
        };
        // In "BlogPost" only the first word can be a verb, but "CacheWipe" still wipes.
        let is_grave = self
            .effects()
            .iter()
            .any(|it| matches!(it, Effect::Delete | Effect::Execute));
        let acts = is_grave
            || VERBS.iter().any(|(_, verbs)| is_in(verbs, first))
            || (!self.is_a_type && !self.effects().is_empty());
        let is_data = is_in(ANSWERING, first) || is_in(ANSWERS, last);
        let is_plain = !acts && PROGRAMS.iter().all(|it| arguments.get(it).is_none());
        // pydantic-ai adds each type's name where there are several.
        LIBRARIES.contains(&name.as_str())
            || (name.starts_with("final result ") && choice != Choice::Free)
            || match choice {
                Choice::Free => false,
                Choice::Any => is_plain && self.is_a_type && is_in(ANSWERS, last),
                Choice::Only => {
                    is_plain
                        && (is_data
                            || ((self.is_a_type || self.words.len() == 1)
                                && Label::of_words(&self.words).as_command().is_empty()))
                }
            }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_forced_tool_that_is_named_for_data_carries_an_answer() {
        let carries =
            |name, choice| ToolName::new(name).carries_an_answer(choice, &json!({"name": "Ana"}));
        for name in [
            "Person",
            "contact",
            "UserInfo",
            "BlogPost",
            "Invoice",
            "extract_contact",
            "record_summary",
            "final_result",
            "json_tool_call",
        ] {
            assert!(carries(name, Choice::Only), "{name}");
        }
        for name in [
            "DeleteCustomer",
            "WireFunds",
            "CacheWipe",
            "SendSummary",
            "wire_funds",
            "frobnicate_widget",
            "format_and_send",
            "Unsubscribe",
            "reset",
            "",
        ] {
            assert!(!carries(name, Choice::Only), "{name}");
        }
        assert_eq!(
            [Choice::Free, Choice::Any].map(|choice| carries("Person", choice)),
            [false; 2]
        );
        assert!(
            !ToolName::new("Plan").carries_an_answer(Choice::Only, &json!({"command": "rm -r ~"}))
        );
    }

    #[test]
    fn a_name_reads_only_if_no_word_in_it_acts() {
        for (name, reads) in [
            ("git_status", true),
            ("listAllowedDirectories", true),
            ("get-sum", true),
            ("get-env", false),
            ("get_and_delete", false),
            ("customer", false),
        ] {
            assert_eq!(ToolName::new(name).only_reads(), reads, "{name}");
        }
    }
}
