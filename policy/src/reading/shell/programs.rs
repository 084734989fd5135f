//! The table of known programs. `rules/shell.toml` explains its keys.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde::Deserialize;

use super::word::Word;
use crate::Effect;
use crate::apps::Names;

pub(super) static PROGRAMS: LazyLock<Programs> =
    LazyLock::new(|| crate::embedded(hushgate_rules::SHELL));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Programs {
    pub secrets: Names,
    pub not_secrets: Names,
    pub secret_words: Names,
    pub plain_variables: Names,
    pub system_folders: Names,
    pub wrappers: Names,
    pub shells: Names,
    pub injectors: Names,
    pub copiers: Names,
    pub networked: Names,
    reads: Vec<Reader>,
    acts: Vec<Actor>,
}

/// A way of running a program that changes nothing.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Reader {
    commands: Names,
    pub operands: Operands,
    most_operands: Option<usize>,
    flags: Names,
    valued: Names,
    needs: Names,
    whole_flags: bool,
    pattern: bool,
    pattern_flags: Names,
    script: Option<String>,
    #[serde(skip)]
    compiled_script: OnceLock<Regex>,
    deep: Names,
    slices: Names,
    pub encodes: bool,
    pub here: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Operands {
    #[default]
    Text,
    Names,
    Contents,
    Hosts,
    Opened,
}

/// A way of running a program that has known effects.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Actor {
    commands: Names,
    #[serde(default)]
    with: Names,
    pub effects: Vec<Effect>,
    pub deed: Option<String>,
    #[serde(default)]
    pub paths: Paths,
}

/// Which of a program's operands are the files that it changes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Paths {
    #[default]
    None,
    All,
    Each,
    AfterFirst,
    Last,
    Leading,
    Here,
}

/// A command that was found to be read-only.
pub(super) struct Read<'a> {
    pub entry: &'static Reader,
    pub patterns: Vec<&'a str>,
    pub operands: Vec<&'a Word>,
    pub is_deep: bool,
    pub slices: bool,
}

/// The arguments after the command, if `program` and its first arguments spell `command`.
fn after<'a, 'w>(
    command: &str,
    program: &str,
    arguments: &'a [&'w Word],
) -> Option<&'a [&'w Word]> {
    let mut wanted = command.split(' ');
    if wanted.next() != Some(program) {
        return None;
    }
    wanted.try_fold(arguments, |rest, word| {
        rest.split_first()
            .filter(|(first, _)| first.text == word)
            .map(|(_, rest)| rest)
    })
}

impl Programs {
    pub(super) fn read_only<'a>(
        &'static self,
        program: &str,
        arguments: &[&'a Word],
    ) -> Option<Read<'a>> {
        self.reads.iter().find_map(|entry| {
            entry
                .commands
                .0
                .iter()
                .find_map(|command| entry.accept(after(command, program, arguments)?))
        })
    }

    /// Each entry that fits, with the operands that follow its command.
    pub(super) fn acting<'a>(
        &'static self,
        program: &str,
        arguments: &[&'a Word],
    ) -> Vec<(&'static Actor, Vec<&'a Word>)> {
        let end_of_flags = arguments
            .iter()
            .position(|word| word.text == "--")
            .unwrap_or(arguments.len());
        let is_operand = |(at, word): &(usize, &&Word)| *at > end_of_flags || !word.is_flag();
        let operands: Vec<_> = arguments
            .iter()
            .enumerate()
            .filter(is_operand)
            .map(|(_, word)| *word)
            .collect();
        let has = |wanted: &String| {
            let letter = wanted.strip_prefix('-').filter(|letter| letter.len() == 1);
            arguments.iter().any(|word| {
                let in_cluster = word.is_flag()
                    && !word.text.starts_with("--")
                    && letter.is_some_and(|letter| word.text.contains(letter));
                in_cluster || word.text.split('=').next() == Some(wanted)
            })
        };
        let fitting = self.acts.iter().filter_map(|entry| {
            let rest = entry
                .commands
                .0
                .iter()
                .find_map(|command| after(command, program, &operands))?;
            (entry.with.0.is_empty() || entry.with.0.iter().any(has))
                .then(|| (entry, rest.to_vec()))
        });
        fitting.collect()
    }

    pub(super) fn knows(&self, program: &str) -> bool {
        let commands = self
            .acts
            .iter()
            .map(|entry| &entry.commands)
            .chain(self.reads.iter().map(|entry| &entry.commands));
        let mut commands = commands
            .chain([&self.wrappers, &self.shells, &self.injectors])
            .flat_map(|names| &names.0);
        program == "hushgate" || commands.any(|command| command.split(' ').next() == Some(program))
    }
}

impl Reader {
    /// Reads the arguments as `getopt` would, and gives up at the first that isn't known to be safe.
    fn accept<'a>(&'static self, arguments: &[&'a Word]) -> Option<Read<'a>> {
        let (mut flags, mut operands, mut patterns) = (Vec::new(), Vec::new(), Vec::new());
        let mut rest = arguments.iter().copied();
        while let Some(word) = rest.next() {
            let text = word.text.as_str();
            if text == "--" && !self.whole_flags {
                operands.extend(rest.by_ref());
            } else if !word.is_flag() {
                operands.push(word);
            } else {
                for (flag, attached) in self.flags_in(text) {
                    if self.valued.has(&flag) || self.pattern_flags.has(&flag) {
                        let value =
                            attached.or_else(|| rest.next().map(|value| value.text.as_str()))?;
                        patterns.extend(self.pattern_flags.has(&flag).then_some(value));
                        flags.push(flag);
                        break;
                    }
                    if !self.flags.has(&flag) && !self.needs.has(&flag) {
                        return None;
                    }
                    flags.push(flag);
                }
            }
        }
        if self.pattern && patterns.is_empty() && !operands.is_empty() {
            // A wildcard there becomes the pattern and then more files.
            patterns.push(operands[0].text.as_str());
            if !operands[0].has_wildcards {
                operands.remove(0);
            }
        }
        let is_given = |names: &Names| {
            names.0.iter().any(|name| name == "*") || flags.iter().any(|flag| names.has(flag))
        };
        let is_safe_script = |source: &String| {
            let script = self
                .compiled_script
                .get_or_init(|| crate::expression(&format!("^(?:{source})$")));
            patterns.iter().all(|pattern| script.is_match(pattern))
        };
        let fits = operands.len() <= self.most_operands.unwrap_or(usize::MAX)
            && (self.needs.0.is_empty() || is_given(&self.needs))
            && self.script.as_ref().is_none_or(is_safe_script);
        fits.then(|| Read {
            entry: self,
            is_deep: is_given(&self.deep),
            slices: is_given(&self.slices),
            patterns,
            operands,
        })
    }

    /// The flags in one word, each with the text that would be its value. `-20` is `-#`.
    fn flags_in<'a>(&self, text: &'a str) -> Vec<(String, Option<&'a str>)> {
        if text.starts_with("--") || self.whole_flags {
            let (flag, value) = text
                .split_once('=')
                .map_or((text, None), |(flag, value)| (flag, Some(value)));
            return vec![(flag.to_owned(), value)];
        }
        let flag = |(at, letter): (usize, char)| {
            let name = if letter.is_ascii_digit() { '#' } else { letter };
            (
                format!("-{name}"),
                text.get(at + letter.len_utf8()..)
                    .filter(|rest| !rest.is_empty()),
            )
        };
        text.char_indices().skip(1).map(flag).collect()
    }

    /// Whether an unexpected flag could make it do harm.
    pub(super) fn has_unsafe_flags(&self) -> bool {
        !self.flags.0.iter().any(|flag| flag == "*")
    }
}
