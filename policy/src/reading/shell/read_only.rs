//! Commands that change nothing, but may still reveal what the vault can't mask.

use std::sync::LazyLock;

use super::programs::{Operands, Output, PROGRAMS, Read};
use super::word::Word;
use super::{Call, here};
use crate::path::{self, Access, Path, PathPattern};
use crate::reading::{Fact, Part, Reader};
use crate::text::caseless;
use crate::{Effect, Facts};

pub(super) static SECRETS: LazyLock<Vec<PathPattern>> =
    LazyLock::new(|| secret_paths().filter_map(PathPattern::parse).collect());

pub(crate) fn secret_paths<'a>() -> impl Iterator<Item = &'a str> {
    PROGRAMS.secrets.0.iter().map(String::as_str)
}

/// Whether reading the path may show a key or a password.
pub(crate) fn is_secret(path: &Path, facts: &Facts) -> bool {
    let home = path::names(path::home(facts));
    !path.file_names().all(|name| PROGRAMS.not_secrets.has(name))
        && SECRETS.iter().any(|secret| path.may_touch(secret, &home))
}

impl Reader<'_> {
    /// Adds a disclosure for each of the part's paths that holds credentials.
    pub(crate) fn read_secrets(&mut self, part: &Part) {
        for path in part
            .paths
            .known
            .iter()
            .filter(|path| path.access == Access::Read && is_secret(path, self.facts))
        {
            let deed = format!(
                "read {}, which may hold keys or passwords",
                path.describe(self.facts)
            );
            let secret = Part {
                source: part.source.clone(),
                program: part.program.clone(),
                paths: Fact::of([path.clone()]),
                ..Part::new(Effect::Disclose, deed)
            };
            self.add(secret);
        }
    }

    pub(super) fn read_only(&mut self, call: &Call<'_>, read: &Read<'_>, has_content: &mut bool) {
        let (entry, here) = (read.entry, here());
        let program = &call.words[0].text;
        let reads_here = read.operands.is_empty()
            && entry.here
            && (entry.operands == Operands::Names || read.is_deep);
        let mut operands = if reads_here {
            vec![&here]
        } else {
            read.operands.clone()
        };
        let is_a_name = |word: &&&Word| !word.is_flag() || word.text.contains('/');
        operands.extend(
            read.late_operands
                .iter()
                .filter(is_a_name)
                .filter(|_| matches!(entry.operands, Operands::Names | Operands::Contents)),
        );
        let mut part = call.part();
        match entry.operands {
            Operands::Text => {}
            Operands::Names => part.paths = self.paths(&operands, call, Access::List, false),
            Operands::Contents => {
                // In `git show HEAD:.env`, the file follows the colon.
                let in_commit = |word: &&Word| {
                    Some(Word {
                        text: word.text.split_once(':')?.1.to_owned(),
                        ..(*word).clone()
                    })
                };
                let in_commits: Vec<_> = operands
                    .iter()
                    .filter(|_| program == "git")
                    .filter_map(in_commit)
                    .collect();
                part.paths = self.paths(
                    &[operands, in_commits.iter().collect()].concat(),
                    call,
                    Access::Read,
                    read.is_deep,
                );
                *has_content |= !part.paths.is_absent() || program == "git";
                self.read_secrets(&part);
            }
            Operands::Hosts => operands.iter().for_each(|host| self.visit(&host.text)),
            Operands::Opened => operands
                .iter()
                .for_each(|word| self.open_operand(word, call)),
        }

        let is_careful = entry.operands != Operands::Text || entry.has_unsafe_flags();
        // A file called `-delete` turns `find *` into something else.
        let may_be_flag = |word: &Word| {
            let names_flag = |path: &Path| path.file_names().any(|name| name.starts_with('-'));
            word.has_wildcards
                && entry.has_unsafe_flags()
                && self
                    .paths(&[word], call, Access::List, false)
                    .known
                    .iter()
                    .any(names_flag)
        };
        let seeks_secrets = read.is_deep
            && read
                .patterns
                .iter()
                .any(|pattern| PROGRAMS.secret_words.has(&caseless(pattern)));
        let is_contained = self.reading.is_contained;
        // A terminal or a client shows the model whatever is printed.
        let is_shown = !self.reading.flow.is_ours;
        let probes = entry.operands == Operands::Contents
            && entry.script_is_a_search()
            && read.patterns.iter().any(|it| picks_digits(it));
        if is_careful
            && !is_contained
            && call
                .words
                .iter()
                .any(|word| word.is_computed || may_be_flag(word))
        {
            self.note(format!("I can't tell what {program} will be given."));
            part.effect = Some(Effect::Unknown);
        } else if is_shown && probes && *has_content {
            part.effect = Some(Effect::Disclose);
            part.deed = "search for digits, which could work out a masked value".to_owned();
        } else if is_shown && (entry.encodes || (read.slices && *has_content)) {
            let what = if part.paths.is_absent() {
                "text".to_owned()
            } else {
                self.describe(&part.paths)
            };
            part.effect = Some(Effect::Disclose);
            part.deed = format!(
                "re-encode or slice {what}, so that private data in it may reach the model unmasked"
            );
        } else if seeks_secrets {
            part.effect = Some(Effect::Disclose);
            part.deed = format!(
                "search {} for keys or passwords",
                self.describe(&part.paths)
            );
        }
        if entry.trusts_folder && !is_contained {
            let deed = format!(
                "run {program}, which starts any program that the folder's own settings name"
            );
            self.add(Part {
                effect: Some(Effect::Execute),
                deed,
                ..call.part()
            });
        }
        if entry.operands == Operands::Names
            && matches!(entry.output, Output::Listing | Output::Nothing)
        {
            self.reading
                .flow
                .listing_parts
                .push(self.reading.parts.len());
        }
        self.add(part);
    }

    fn open_operand(&mut self, word: &Word, call: &Call<'_>) {
        if url::Url::parse(&word.text).is_ok() {
            return self.visit(&word.text);
        }
        for path in self.paths(&[word], call, Access::Read, false).known {
            self.open_file(path);
        }
    }
}

/// Whether a pattern has a number that is no part of a word, as `SSN: 5` has and `utf8` has not.
fn picks_digits(pattern: &str) -> bool {
    let mut words = pattern.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.any(|word| !word.is_empty() && word.chars().all(|c| c.is_ascii_digit()))
}
