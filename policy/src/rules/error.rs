//! A fault in a rules file, with where it is and how to mend it.

use std::fmt;
use std::ops::Range;

use super::Source;
use crate::text::printable;

/// The most of a faulty line, or of a message that quotes one, that is shown.
const LONGEST_QUOTE: usize = 400;

/// Why a rules file was refused. It prints as `file:line: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RulesError {
    file: String,
    /// The line's number and text.
    line: Option<(usize, String)>,
    message: String,
    is_failed_example: bool,
}

impl RulesError {
    /// A fault in a file as a whole.
    pub fn new(file: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self {
            file: file.to_string(),
            line: None,
            message: message.to_string(),
            is_failed_example: false,
        }
    }

    /// Whether the file is well formed, and one of its rules disagrees with its own example.
    pub fn is_failed_example(&self) -> bool {
        self.is_failed_example
    }

    pub(super) fn of_example(self) -> Self {
        Self {
            is_failed_example: true,
            ..self
        }
    }

    pub(super) fn at(source: &Source, span: Range<usize>, message: impl fmt::Display) -> Self {
        let before = source
            .text
            .bytes()
            .take(span.start)
            .filter(|byte| *byte == b'\n')
            .count();
        let text = source
            .text
            .lines()
            .nth(before)
            .unwrap_or_default()
            .trim()
            .to_owned();
        Self {
            line: Some((before + 1, text)),
            ..Self::new(&source.name, message)
        }
    }

    pub(super) fn of_toml(source: &Source, error: &toml::de::Error) -> Self {
        let message = with_suggestion(error.message());
        match error.span() {
            Some(span) => Self::at(source, span, message),
            None => Self::new(&source.name, message),
        }
    }
}

/// Turns serde's "unknown field `a`, expected one of `b`, `c`" into a suggestion.
pub(super) fn with_suggestion(message: &str) -> String {
    let what = match message.split(" `").next() {
        Some("unknown field") => "key",
        Some("unknown variant") => "value",
        _ => return message.replace("missing field", "missing key"),
    };
    let mut names = message.split('`').skip(1).step_by(2);
    let given = names.next().unwrap_or_default();
    unknown(what, given, &names.collect::<Vec<_>>())
}

pub(super) fn unknown(what: &str, given: &str, known: &[&str]) -> String {
    let typed: String = given
        .chars()
        .take(40)
        .flat_map(char::to_lowercase)
        .collect();
    let likeness = |name: &&str| strsim::jaro_winkler(&typed, &name.to_lowercase());
    match known
        .iter()
        .copied()
        .filter(|name| likeness(name) > 0.8)
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    {
        Some(near) => format!("unknown {what} `{given}`; did you mean `{near}`?"),
        None => format!(
            "unknown {what} `{given}`; use one of `{}`",
            known.join("`, `")
        ),
    }
}

impl fmt::Display for RulesError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |text: &str| printable(&text.chars().take(LONGEST_QUOTE).collect::<String>());
        match &self.line {
            Some((number, text)) => write!(
                f,
                "{}:{number}: {}\n  line {number} | {}",
                self.file,
                shown(&self.message),
                shown(text)
            ),
            None => write!(f, "{}: {}", self.file, shown(&self.message)),
        }
    }
}

impl std::error::Error for RulesError {}
