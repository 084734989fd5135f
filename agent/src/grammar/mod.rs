//! Reads the requests that need no model, by the intents in table.toml.
//!
//! A request is direct only if all of it is understood. Anything else goes to the router.

mod numbers;
mod phrasing;
mod slots;
#[cfg(test)]
mod tests;
mod words;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use hushgate_services::Command;
use serde::Deserialize;
use serde_json::{Map, Value};

use self::phrasing::{Part, Values};
use self::slots::Slot;
use self::words::Words;

/// With more joints than this, a request is read only as a whole.
const MOST_JOINTS: usize = 10;
/// No opening or closing has more words.
const LONGEST_COURTESY: usize = 6;
/// More than any task's cap on steps.
const MOST_TIMES: u64 = 1000;

#[expect(
    clippy::expect_used,
    reason = "every test reads the same table, so a fault cannot ship"
)]
static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::read(include_str!("table.toml")).expect("a valid table"));

/// How a request came.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Asked,
    /// During dictation, when only edits are commands.
    Dictating,
    /// By the clock.
    Scheduled,
}

/// The steps that a request spells out, if it is made of direct commands only.
pub(crate) fn parse(request: &str, mode: Mode) -> Option<Vec<Command>> {
    let words = words::split(request);
    GRAMMAR.chain(
        Words {
            request,
            words: &words,
            end: request.len(),
        },
        mode,
    )
}

/// Reads the table now, so that the first request does not wait for it.
pub(crate) fn warm_up() {
    parse(
        "set a timer for five minutes and open example.com at 8",
        Mode::Asked,
    );
}

/// The number in an answer such as "the second one".
pub(crate) fn number_in(answer: &str) -> Option<u32> {
    let mut words = words::split(answer);
    words.retain(|word| !["the", "number", "click", "please"].contains(&word.plain.as_str()));
    words.first().and_then(|word| numbers::whole(&word.plain))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    openings: String,
    closings: String,
    intents: Vec<Intent>,
    shorthands: BTreeMap<String, String>,
    lists: BTreeMap<String, BTreeMap<String, String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Intent {
    say: String,
    r#do: String,
    linux: Option<String>,
    edits: bool,
    only_edits: bool,
    is_scheduled: bool,
}

struct Grammar {
    openings: Part,
    closings: Part,
    intents: Vec<(Part, Intent)>,
}

impl Grammar {
    fn read(text: &str) -> Result<Self, String> {
        let table: Table = toml::from_str(text).map_err(|error| error.to_string())?;
        let parse = |text: &str, known: &BTreeMap<(char, &str), Part>| {
            let slot = |name: &str| Some(Part::Slot(name.to_owned(), Slot::named(name)?));
            Part::parse(text, &|sign, name| {
                known.get(&(sign, name)).cloned().or_else(|| slot(name))
            })
            .ok_or_else(|| format!("{text:?} can't be read"))
        };
        let mut known = BTreeMap::new();
        for (name, text) in &table.shorthands {
            known.insert(('<', name.as_str()), parse(text, &known)?);
        }
        for (name, list) in &table.lists {
            let option = |(value, text): (&String, &String)| {
                Ok(vec![
                    parse(text, &known)?,
                    Part::Set(name.clone(), value.as_str().into()),
                ])
            };
            known.insert(
                ('{', name.as_str()),
                Part::Choice(list.iter().map(option).collect::<Result<_, String>>()?),
            );
        }
        Ok(Self {
            openings: parse(&table.openings, &known)?,
            closings: parse(&table.closings, &known)?,
            intents: table
                .intents
                .into_iter()
                .map(|it| Ok((parse(&it.say, &known)?, it)))
                .collect::<Result<_, String>>()?,
        })
    }

    /// Commands that are joined by "and" or "then".
    fn chain(&self, words: Words<'_>, mode: Mode) -> Option<Vec<Command>> {
        let (plain, whole) = (words.plain(), self.command(words, mode));
        let joints: Vec<_> = (1..plain.len().saturating_sub(1))
            .filter(|at| {
                ["and", "then"].contains(&plain[*at])
                    && words
                        .part(0..*at)
                        .literal()
                        .matches(['"', '“', '”'])
                        .count()
                        .is_multiple_of(2)
            })
            .collect();
        let is_quoted = whole.iter().flatten().any(|it| {
            it.arguments["text"]
                .as_str()
                .is_some_and(|text| !words.literal().ends_with(text) && it.tool == "type_text")
        });
        if mode == Mode::Dictating
            || joints.len() > MOST_JOINTS
            || is_quoted
            || whole.iter().flatten().any(|it| it.tool == "schedule_add")
        {
            return whole;
        }
        let split = |at: &usize| {
            let mut first = words.part(0..*at);
            first.end -= usize::from(first.literal().ends_with(','));
            let first = self.command(first, mode)?;
            // In "type I will eat and go back", the rest is more of the text.
            let is_text = first
                .iter()
                .any(|it| ["type_text", "dictate"].contains(&it.tool.as_str()));
            let goes_on =
                plain[*at] == "then" || ["then", "press", "hit", "click"].contains(&plain[at + 1]);
            (!is_text || goes_on).then_some(())?;
            Some([first, self.chain(words.part(at + 1..plain.len()), mode)?].concat())
        };
        joints.iter().find_map(split).or(whole)
    }

    fn command(&self, mut words: Words<'_>, mode: Mode) -> Option<Vec<Command>> {
        let lengths = |words: Words<'_>| (1..words.len().min(LONGEST_COURTESY + 1)).rev();
        // What is dictated may start or end with any of these.
        while mode != Mode::Dictating
            && let Some(length) =
                lengths(words).find(|it| self.openings.fit(words.part(0..*it)).is_some())
        {
            if let Some(steps) = self.bare(words, mode).filter(|_| words.len() <= 2) {
                return Some(steps);
            }
            words = words.part(length..words.len());
        }
        let mut shorter = words;
        while mode != Mode::Dictating
            && let Some(length) = lengths(shorter).find(|it| {
                self.closings
                    .fit(shorter.part(shorter.len() - it..shorter.len()))
                    .is_some()
            })
        {
            // "Click Buy now" ends in no courtesy.
            if shorter.plain().last() == Some(&"now")
                && self
                    .bare(shorter, mode)
                    .is_some_and(|it| it[0].tool == "click")
            {
                break;
            }
            shorter.words = &shorter.words[..shorter.len() - length];
        }
        self.bare(shorter, mode).or_else(|| {
            self.bare(words, mode)
                .filter(|_| shorter.len() < words.len())
        })
    }

    fn bare(&self, words: Words<'_>, mode: Mode) -> Option<Vec<Command>> {
        let applies = |intent: &Intent| match mode {
            Mode::Dictating => intent.edits,
            Mode::Asked => !intent.only_edits && !intent.is_scheduled,
            Mode::Scheduled => !intent.only_edits,
        };
        self.intents
            .iter()
            .filter(|(_, intent)| applies(intent))
            .find_map(|(phrasing, intent)| intent.steps(&phrasing.fit(words)?))
    }
}

impl Intent {
    fn steps(&self, values: &Values) -> Option<Vec<Command>> {
        let written = self
            .linux
            .as_ref()
            .filter(|_| cfg!(target_os = "linux"))
            .unwrap_or(&self.r#do);
        let step = |text: &str| {
            let mut parts = text.split_whitespace();
            let tool = parts.next()?.to_owned();
            let arguments = parts
                .filter_map(|it| it.split_once('='))
                .filter_map(|(name, value)| Some((name.to_owned(), filled(value, values)?)));
            Some(Command {
                tool,
                arguments: arguments.collect::<Map<_, _>>().into(),
            })
        };
        let steps: Vec<_> = written.split(';').map(step).collect::<Option<_>>()?;
        // A number that no step takes says how often.
        let times = values.get("times").or(values
            .get("number")
            .filter(|_| !written.contains("$number")));
        let times = times
            .and_then(Value::as_u64)
            .unwrap_or(1)
            .clamp(1, MOST_TIMES);
        Some((0..times).flat_map(|_| steps.clone()).collect())
    }
}

/// An argument's value. `None` if it is a slot that the request left out.
fn filled(written: &str, values: &Values) -> Option<Value> {
    static SLOT: LazyLock<regex::Regex> = pattern!(r"\$([a-z]+)");
    match SLOT.captures(written) {
        None => Some(written.parse().unwrap_or_else(|_| written.into())),
        Some(slot) if slot[0].len() == written.len() => values.get(&slot[1]).cloned(),
        Some(_) => {
            let text = |slot: &regex::Captures| {
                values
                    .get(&slot[1])
                    .map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned))
                    .unwrap_or_default()
            };
            Some(SLOT.replace_all(written, text).into())
        }
    }
}
