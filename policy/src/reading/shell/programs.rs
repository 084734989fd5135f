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
    pub query_programs: Names,
    pub not_query_programs: Names,
    pub query_verbs: Names,
    pub query_flags: Names,
    pub doing_words: Names,
    reads: Vec<Reader>,
    pub looks: Vec<Looker>,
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
    never: Names,
    never_operands: Names,
    pub trusts_folder: bool,
    pub output: Output,
    shown: Option<Names>,
}

/// What a read-only program prints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Output {
    #[default]
    Computed,
    Nothing,
    Listing,
    Lines,
    Order,
    Matches,
}

/// A program that is meant only to look, which the sandbox then holds it to.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Looker {
    commands: Names,
    with: Names,
    unless: Names,
    unless_text: Option<Expression>,
    most_operands: Option<usize>,
    pub here: bool,
}

#[derive(Deserialize)]
#[serde(from = "String")]
struct Expression(String, OnceLock<Regex>);

impl From<String> for Expression {
    fn from(source: String) -> Self {
        Self(source, OnceLock::new())
    }
}

impl Expression {
    fn is_in(&self, arguments: &[&Word]) -> bool {
        let regex = self.1.get_or_init(|| crate::expression(&self.0));
        arguments.iter().any(|word| regex.is_match(&word.text))
    }
}

/// Whether one of the arguments is this word or flag, alone or in a cluster such as `-rf`.
fn has(arguments: &[&Word], wanted: &str) -> bool {
    let letter = wanted.strip_prefix('-').filter(|letter| letter.len() == 1);
    arguments.iter().any(|word| {
        let in_cluster = word.is_flag()
            && !word.text.starts_with("--")
            && letter.is_some_and(|letter| word.text.contains(letter));
        in_cluster || word.text.split('=').next() == Some(wanted)
    })
}

impl Looker {
    /// `None` if the entry is about another command.
    pub(super) fn fits(&self, program: &str, arguments: &[&Word]) -> Option<bool> {
        let rest = self
            .commands
            .0
            .iter()
            .find_map(|command| after(command, program, arguments))?;
        let has_any = |names: &Names| names.0.iter().any(|name| has(rest, name));
        let operands = rest.iter().filter(|word| !word.is_flag()).count();
        Some(
            (self.with.0.is_empty() || has_any(&self.with))
                && !has_any(&self.unless)
                && !self.unless_text.as_ref().is_some_and(|it| it.is_in(rest))
                && operands <= self.most_operands.unwrap_or(usize::MAX),
        )
    }
}

impl Actor {
    /// Whether its operands are all that it changes, with these arguments.
    pub(super) fn can_be_undone(&self, arguments: &[&Word]) -> bool {
        let Some(flags) = &self.undo else {
            return false;
        };
        let is_listed = |word: &&Word| {
            flags.has(&word.text)
                || word
                    .text
                    .chars()
                    .skip(1)
                    .all(|letter| flags.has(&format!("-{letter}")))
        };
        let mut given = arguments
            .iter()
            .take_while(|word| word.text != "--")
            .filter(|word| word.is_flag());
        given.all(is_listed)
            && !self
                .no_undo_text
                .as_ref()
                .is_some_and(|it| it.is_in(arguments))
    }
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
    pub undo: Option<Names>,
    no_undo_text: Option<Expression>,
    #[serde(default)]
    pub unlinks: bool,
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

/// Where a program looks for its flags. A command is read both ways.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flags {
    /// As GNU's programs do.
    Anywhere,
    /// Only before the first operand, as a Mac's do.
    First,
}

/// A command that was found to be read-only.
pub(super) struct Read<'a> {
    pub entry: &'static Reader,
    pub patterns: Vec<&'a str>,
    pub operands: Vec<&'a Word>,
    /// Flags and their values that a BSD program takes for more operands.
    pub late_operands: Vec<&'a Word>,
    pub is_deep: bool,
    pub slices: bool,
    pub flags: Vec<String>,
    /// Whether its flags leave its output what the entry says.
    pub is_plain: bool,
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
            entry.commands.0.iter().find_map(|command| {
                let arguments = after(command, program, arguments)?;
                let mut read = entry.accept(arguments, Flags::Anywhere)?;
                // Programs with subcommands or whole-word flags read their own arguments, alike everywhere.
                if !command.contains(' ') && !entry.whole_flags {
                    let mut late = entry.accept(arguments, Flags::First)?.operands;
                    late.retain(|word| {
                        !read
                            .operands
                            .iter()
                            .any(|known| std::ptr::eq(*known, *word))
                    });
                    read.late_operands = late;
                }
                Some(read)
            })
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
        let fitting = self.acts.iter().filter_map(|entry| {
            let rest = entry
                .commands
                .0
                .iter()
                .find_map(|command| after(command, program, &operands))?;
            (entry.with.0.is_empty() || entry.with.0.iter().any(|it| has(arguments, it)))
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
    fn accept<'a>(&'static self, arguments: &[&'a Word], place: Flags) -> Option<Read<'a>> {
        let (mut flags, mut operands, mut patterns) = (Vec::new(), Vec::new(), Vec::new());
        let mut rest = arguments.iter().copied();
        while let Some(word) = rest.next() {
            let text = word.text.as_str();
            if text == "--" && !self.whole_flags {
                operands.extend(rest.by_ref());
            } else if !word.is_flag() {
                operands.push(word);
                if place == Flags::First {
                    operands.extend(rest.by_ref());
                }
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
            && !flags.iter().any(|flag| self.never.has(flag))
            && !operands
                .iter()
                .any(|word| self.never_operands.has(&word.text))
            && self.script.as_ref().is_none_or(is_safe_script);
        fits.then(|| Read {
            entry: self,
            is_deep: is_given(&self.deep),
            slices: is_given(&self.slices),
            is_plain: !is_given(&self.slices)
                && self
                    .shown
                    .as_ref()
                    .is_none_or(|shown| flags.iter().all(|flag| shown.has(flag))),
            flags: flags.clone(),
            patterns,
            operands,
            late_operands: Vec::new(),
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

    pub(super) fn script_is_a_search(&self) -> bool {
        self.pattern && self.script.is_none()
    }

    /// Whether an unexpected flag could make it do harm.
    pub(super) fn has_unsafe_flags(&self) -> bool {
        !self.flags.0.iter().any(|flag| flag == "*")
    }
}
