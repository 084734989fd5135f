//! Follows content through a command, to tell a file's own lines from what is worked out of them.

use super::programs::{Operands, Output, PROGRAMS, Read};
use super::read_only::SECRETS;
use super::word::Word;
use crate::path::{self, Access, PathPattern};
use crate::reading::Reading;
use crate::{Effect, Facts, Sandbox, Search, Showing, Within};

/// A command's programs, in order.
#[derive(Debug, Default)]
pub(crate) struct Flow {
    /// Whether Hushgate runs it, and so decides what a model sees of its output.
    pub(super) is_ours: bool,
    /// Whether a program gets operands that are only known as it runs.
    pub(super) is_indirect: bool,
    /// Whether all that is asked about is that it leaves the sandbox.
    pub(super) is_only_outside: bool,
    pub(super) repositories: Vec<String>,
    /// The parts that only list their paths.
    pub(super) listing_parts: Vec<usize>,
    stages: Vec<Stage>,
}

#[derive(Debug, Default)]
struct Stage {
    output: Output,
    search: Option<Search>,
    files: usize,
    /// Whether a restored value in it can only be a path or a pattern.
    takes_values: bool,
    pipes_on: bool,
}

impl Flow {
    /// Adds a program whose output may be anything.
    pub(super) fn compute(&mut self) {
        self.stages.push(Stage::default());
    }

    pub(super) fn read(&mut self, program: &str, read: &Read<'_>, words: &[Word]) {
        let is_blind_word =
            |word: &Word| !word.is_computed && (!word.has_wildcards || is_blind(&word.text));
        let mut output = if read.is_plain && words.iter().all(is_blind_word) {
            read.entry.output
        } else {
            Output::Computed
        };
        let mut search = None;
        let seeks_names = output == Output::Listing && !read.patterns.iter().all(|it| is_blind(it));
        if output == Output::Matches || seeks_names {
            search = if seeks_names {
                names_sought(read)
            } else {
                lines_sought(read)
            };
            output = search
                .as_ref()
                .map_or(Output::Computed, |_| Output::Matches);
        }
        let files = read
            .operands
            .iter()
            .map(|word| 1 + usize::from(word.has_wildcards));
        self.stages.push(Stage {
            output,
            search,
            files: if read.entry.operands == Operands::Contents {
                files.sum()
            } else {
                0
            },
            takes_values: ["cat", "cd", "find", "grep", "ls"].contains(&program),
            pipes_on: false,
        });
    }

    /// A file is a program's input.
    pub(super) fn redirect_in(&mut self) {
        self.stages.push(Stage {
            output: Output::Lines,
            files: 2,
            takes_values: true,
            pipes_on: true,
            search: None,
        });
    }

    /// Adds a program that changes files, and prints at most their names.
    pub(super) fn change(&mut self, words: &[Word]) {
        let is_blind = words
            .iter()
            .all(|word| !word.is_computed && (!word.has_wildcards || is_blind(&word.text)));
        let output = if is_blind {
            Output::Listing
        } else {
            Output::Computed
        };
        self.stages.push(Stage {
            output,
            takes_values: true,
            ..Stage::default()
        });
    }

    /// The latest program's output is the next one's input.
    pub(super) fn pipe_on(&mut self) {
        self.stages
            .last_mut()
            .into_iter()
            .for_each(|stage| stage.pipes_on = true);
    }

    fn showing(&self, has_values: bool) -> Showing {
        let stages: Vec<_> = self
            .stages
            .iter()
            .filter(|it| it.output != Output::Nothing)
            .collect();
        let any = |output| stages.iter().any(|it| it.output == output);
        let is_one_pipe = stages.iter().rev().skip(1).all(|it| it.pipes_on);
        let files: usize = stages.iter().map(|it| it.files).sum();
        let has_lines = files > 0 || stages.first().is_some_and(|it| it.output == Output::Lines);
        let searches: Vec<_> = stages.iter().filter_map(|it| it.search.as_ref()).collect();
        let is_computed = any(Output::Computed)
            || (has_values && !self.stages.iter().all(|it| it.takes_values))
            // Where a line of the model's own falls among a file's is a comparison.
            || (any(Output::Order) && (has_lines || !is_one_pipe));
        match (searches.as_slice(), stages.last()) {
            _ if is_computed => Showing::Withheld,
            ([], _) => Showing::Text {
                is_one_file: stages.len() == 1 && files == 1,
                with_errors: !has_values,
            },
            // After a search, even `head` would show how many of its lines were left out.
            ([search], Some(last)) if is_one_pipe && last.search.is_some() => {
                Showing::Found((*search).clone())
            }
            _ => Showing::Withheld,
        }
    }
}

/// Whether a pattern can't pick names by a piece of a value: each of its steps is a whole name, `*` or `*.ext`.
fn is_blind(pattern: &str) -> bool {
    let is_extension = |it: &str| {
        it.len() <= 5 && it.contains(char::is_alphabetic) && it.chars().all(char::is_alphanumeric)
    };
    pattern.split('/').all(|step| {
        !step.contains(['*', '?', '['])
            || ["*", ".*", "*.*"].contains(&step)
            || step.strip_prefix("*.").is_some_and(is_extension)
    })
}

fn lines_sought(read: &Read<'_>) -> Option<Search> {
    let [pattern] = read.patterns[..] else {
        return None;
    };
    let has = |flags: &[&str]| read.flags.iter().any(|flag| flags.contains(&flag.as_str()));
    // A dot is taken for itself, as in an address, which finds no more than `grep` does.
    let is_literal =
        has(&["-F", "--fixed-strings"]) || !pattern.contains(|c| r"\^$*+?()[]{}|".contains(c));
    (is_literal && !pattern.contains('\n')).then(|| Search {
        pieces: vec![String::new(), pattern.to_owned(), String::new()],
        ignores_case: has(&["-i", "--ignore-case"]),
        within: if has(&["-n", "--line-number"]) {
            Within::NumberedLine
        } else {
            Within::Line
        },
    })
}

fn names_sought(read: &Read<'_>) -> Option<Search> {
    let [pattern] = read.patterns[..] else {
        return None;
    };
    let has = |flags: &[&str]| read.flags.iter().any(|flag| flags.contains(&flag.as_str()));
    let is_turned = has(&["-not", "-o", "-or", "-prune", "-ls", "-path", "-ipath"])
        || read.operands.iter().any(|word| word.text == "!");
    (!is_turned && !pattern.contains(['?', '[', '\\'])).then(|| Search {
        pieces: pattern.split('*').map(str::to_owned).collect(),
        ignores_case: has(&["-iname"]),
        within: Within::FileName,
    })
}

impl Reading {
    pub(crate) fn showing(&self, facts: &Facts) -> Showing {
        let effects = || {
            self.parts
                .iter()
                .filter(|part| !part.is_kept)
                .filter_map(|part| part.effect)
        };
        let runs_anything =
            effects().any(|effect| matches!(effect, Effect::Execute | Effect::Unknown));
        match self.flow.showing(!facts.values.is_empty()) {
            // A person has been told that it can do anything, and a model needs to see how it went.
            Showing::Withheld if runs_anything && !self.flow.is_only_outside => Showing::Text {
                is_one_file: false,
                with_errors: true,
            },
            showing => showing,
        }
    }

    pub(crate) fn sandbox(&self, restricted: Vec<PathPattern>, facts: &Facts) -> Sandbox {
        let parts = self.parts.iter().enumerate();
        let reading = parts
            .filter(|(index, _)| self.flow.is_indirect || !self.flow.listing_parts.contains(index));
        let paths = reading
            .flat_map(|(_, part)| &part.paths.known)
            .filter(|path| path.access != Access::Change);
        Sandbox {
            reads: paths.flat_map(|path| path.real_paths(facts)).collect(),
            repositories: self.flow.repositories.clone(),
            secrets: SECRETS.clone(),
            not_secrets: PROGRAMS.not_secrets.0.clone(),
            restricted,
            links: facts
                .links
                .iter()
                .map(|(link, target)| [path::names(link), path::names(target)])
                .collect(),
            home: path::names(path::home(facts)),
        }
    }
}
