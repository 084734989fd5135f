//! Commands that are not known to be read-only: what they do, as far as can be told.

use super::programs::{Actor, PROGRAMS, Paths};
use super::word::{Word, inner_words};
use super::{Call, here};
use crate::Effect;
use crate::path::{self, Access};
use crate::reading::guard::Bar;
use crate::reading::{Fact, Part, Reader, general_deed, host_of};
use crate::text::caseless;

impl Reader<'_> {
    pub(super) fn acting(
        &mut self,
        call: &Call<'_>,
        name: &str,
        arguments: &[&Word],
        is_genuine: bool,
    ) {
        self.guard_program(name, arguments);
        let entries = PROGRAMS.acting(name, arguments);
        let base = Part {
            hosts: hosts_in(name, arguments),
            ..call.part()
        };
        // Any argument may be a file that it reads, or for an unknown program, anything else.
        let values = self.possible_paths(arguments);
        let values: Vec<_> = values.iter().collect();
        let copies_folders = PROGRAMS.copiers.has(name);
        let mentioned = Part {
            paths: self.paths(&values, call, Access::Read, false),
            ..base.clone()
        };
        if !entries.iter().any(|(entry, _)| entry.paths != Paths::None)
            || copies_folders
            || name == "sed"
        {
            self.read_secrets(&mentioned);
        }
        for (entry, operands) in &entries {
            let is_kept = entry.undo.is_some()
                && self.keep(call, entry, operands, name)
                && entry.can_be_undone(arguments);
            self.known_act(
                call,
                entry,
                operands,
                &Part {
                    is_kept,
                    ..mentioned.clone()
                },
            );
        }
        // These would pass content on, or pick files by it.
        if entries.iter().any(|(entry, _)| entry.undo.is_some())
            && !["cp", "find", "sed", "tee"].contains(&name)
            || is_plain_copy(name, arguments)
        {
            self.reading.flow.change(call.words);
        } else {
            self.reading.flow.compute();
        }
        if copies_folders {
            // The last operand is where the copy goes, and `.` after `tar -C` is not this folder.
            let is_archive = ["tar", "zip", "7z"].contains(&name);
            let sources = if is_archive {
                &values[..]
            } else {
                values.split_last().map_or(&[][..], |(_, sources)| sources)
            };
            let extracts = name == "tar"
                && arguments
                    .first()
                    .is_some_and(|mode| mode.text.contains('x'));
            let copied = Part {
                paths: self.paths(sources, call, Access::Read, !extracts),
                ..base
            };
            self.read_secrets(&copied);
            self.add(copied);
        }
        let wraps = self.wrapped(call, name);
        if entries.is_empty() || !is_genuine || wraps {
            let deed = format!(
                "run {}, which can do anything that you can",
                call.words[0].text
            );
            let mut part = Part {
                effect: Some(Effect::Execute),
                deed,
                ..mentioned
            };
            if call.words[0].text.contains('/') {
                part.paths
                    .include(self.paths(&[&call.words[0]], call, Access::Read, false));
            }
            self.add(part);
        } else {
            // So that no file escapes the guard by being in an unexpected position.
            self.add(mentioned);
        }
    }

    pub(super) fn guard_program(&mut self, name: &str, arguments: &[&Word]) {
        let line: Vec<_> = arguments.iter().map(|word| word.text.as_str()).collect();
        let line = line.join(" ");
        // Quoting can hide a name in the command's text, but not in its words.
        self.guard_text(&line);
        let line = caseless(&line);
        let keeps_keys = ["security", "secret-tool", "keyring"].contains(&name);
        if name == "hushgate" {
            self.bar(Bar::OwnWindow);
        } else if keeps_keys && line.contains("hushgate") {
            self.bar(Bar::OwnFiles);
        }
        let injects = |injector: &String| {
            let (program, words) = injector.split_once(' ').unwrap_or((injector, ""));
            program == name && line.contains(words)
        };
        if PROGRAMS.injectors.0.iter().any(injects) {
            self.bar(Bar::OwnInput);
        }
    }

    /// Operands, and the values in `--output=FILE`, `of=FILE` and `@FILE`.
    pub(super) fn possible_paths(&self, arguments: &[&Word]) -> Vec<Word> {
        let value = |word: &&Word| {
            let text = match word.text.split_once('=') {
                Some((name, value)) if !name.contains(['/', ' ']) => value,
                _ if word.is_flag() => word.text.get(word.text.find(['/', '~', '@'])?..)?,
                _ => &word.text,
            };
            let text = text.trim_start_matches('@').trim_start_matches("file://");
            (!text.is_empty() && !text.contains("://")).then(|| Word {
                text: path::locate(text, None, self.facts),
                ..(*word).clone()
            })
        };
        arguments.iter().filter_map(value).collect()
    }

    /// Notes the operands that an act changes. Says whether each could be located.
    fn keep(&mut self, call: &Call<'_>, entry: &Actor, operands: &[&Word], name: &str) -> bool {
        let (here, leading) = (here(), leading(call));
        let how = [entry.paths != Paths::Each, entry.unlinks];
        let (whole, into) = match (name, operands.split_last()) {
            ("find", _) if leading.is_empty() => (&[&here][..], None),
            ("find", _) => (&leading[..], None),
            ("mv", Some((last, sources))) => (sources, Some((last, sources))),
            (_, Some(into)) if entry.paths == Paths::Last => (&[][..], Some(into)),
            _ => (operands, None),
        };
        let mut located: Vec<_> = whole
            .iter()
            .map(|word| self.will_change(word, &[], call, how))
            .collect();
        // A wildcard in the last place is the sources too.
        located.extend(into.map(|(last, sources)| {
            self.will_change(last, sources, call, how) && !last.has_wildcards && !sources.is_empty()
        }));
        !located.is_empty() && !located.contains(&false)
    }

    fn known_act(&mut self, call: &Call<'_>, entry: &Actor, operands: &[&Word], mentioned: &Part) {
        let here = here();
        let leading = leading(call);
        let changed = match entry.paths {
            Paths::None => &[][..],
            Paths::All | Paths::Each => operands,
            Paths::AfterFirst => operands.get(1..).unwrap_or_default(),
            Paths::Last => operands
                .last()
                .map(std::slice::from_ref)
                .unwrap_or_default(),
            Paths::Leading if !leading.is_empty() => &leading,
            Paths::Leading | Paths::Here => &[&here],
        };
        // A copy or a move goes into its last operand, and leaves the rest of that folder alone.
        let (whole, into) = match (entry.paths, changed.split_last()) {
            (Paths::Last | Paths::Each, _) => (&[][..], changed),
            (Paths::All, Some((last, rest)))
                if mentioned
                    .program
                    .known
                    .iter()
                    .any(|words| caseless(&words[0]).ends_with("mv")) =>
            {
                (rest, std::slice::from_ref(last))
            }
            _ => (changed, &[][..]),
        };
        let mut paths = self.paths(whole, call, Access::Change, entry.paths != Paths::Here);
        paths.include(self.paths(into, call, Access::Change, false));
        paths.unreadable |=
            (entry.paths != Paths::None && changed.is_empty()) || entry.paths == Paths::Here;
        for (index, effect) in entry.effects.iter().enumerate() {
            let mut part = Part {
                effect: Some(*effect),
                ..mentioned.clone()
            };
            part.deed = match entry.deed.as_ref().filter(|_| index == 0) {
                Some(deed) if deed.contains("{paths}") => {
                    deed.replace("{paths}", &self.describe(&paths))
                }
                Some(deed) => deed.clone(),
                None => general_deed(*effect).to_owned(),
            };
            if entry.paths != Paths::None {
                part.paths = paths.clone();
            } else if matches!(effect, Effect::Delete | Effect::Overwrite) && part.paths.is_absent()
            {
                part.paths = Fact::unreadable();
            }
            if matches!(effect, Effect::Send | Effect::Share) {
                part.hosts.unreadable |= part.hosts.is_absent();
                part.domains = Fact::unreadable();
            }
            self.add(part);
        }
    }

    /// Judges the command that this one runs, if it runs one. Returns whether it does.
    fn wrapped(&mut self, call: &Call<'_>, name: &str) -> bool {
        let arguments = &call.words[1..];
        if PROGRAMS.shells.has(name) {
            let texts: Vec<_> = arguments
                .iter()
                .filter(|word| !word.is_flag())
                .map(|word| word.text.as_str())
                .collect();
            let script = if ["eval", "watch"].contains(&name) {
                texts.join(" ")
            } else {
                texts.join("\n")
            };
            if call.depth < super::DEEPEST_WRAPPING {
                self.script(&script, call.folders, call.depth + 1);
            } else {
                self.bar(Bar::TooLarge);
            }
            return true;
        }
        // A wrapper's own options aren't known, so the command is taken to start at the first
        // word that is a known program, or else at the first that could be one.
        let is_known = |word: &Word| {
            PROGRAMS.knows(&caseless(word.text.rsplit('/').next().unwrap_or_default()))
        };
        let could_be = |word: &Word| {
            !word.is_flag()
                && !word.text.contains(['=', '{'])
                && !word.text.starts_with(|c: char| c.is_ascii_digit())
        };
        let starts: Vec<_> = if PROGRAMS.wrappers.has(name) {
            arguments
                .iter()
                .position(is_known)
                .or_else(|| arguments.iter().position(could_be))
                .into_iter()
                .collect()
        } else {
            let runs_next = |word: &Word| {
                ["find", "fd"].contains(&name)
                    && ["-exec", "-execdir", "-ok", "-okdir", "--exec", "-x", "-X"]
                        .contains(&word.text.as_str())
            };
            arguments
                .iter()
                .enumerate()
                .filter(|(_, word)| runs_next(word))
                .map(|(at, _)| at + 1)
                .take(2)
                .collect()
        };
        for start in &starts {
            let mut words = inner_words(&arguments[*start..]);
            if name == "xargs" {
                words.push(Word {
                    text: "its input".to_owned(),
                    is_computed: true,
                    has_wildcards: false,
                });
            }
            self.inner_call(call, &words);
        }
        !starts.is_empty()
    }
}

/// The operands before `find`'s first test.
fn leading<'a>(call: &Call<'a>) -> Vec<&'a Word> {
    let words = call.words[1..]
        .iter()
        .skip_while(|word| ["-L", "-H", "-P"].contains(&word.text.as_str()));
    words
        .take_while(|word| !word.is_flag() && !"(!".contains(&word.text))
        .collect()
}

fn is_plain_copy(name: &str, arguments: &[&Word]) -> bool {
    name == "cp"
        && !arguments
            .iter()
            .any(|word| word.text.contains("/dev/") || word.text.contains("/proc/"))
}

/// The hosts that a command names. A network program always has one, readable or not.
fn hosts_in(name: &str, arguments: &[&Word]) -> Fact<String> {
    let urls = arguments.iter().filter(|word| word.text.contains("://"));
    let mut hosts = Fact::of(urls.filter_map(|word| host_of(&word.text)));
    if PROGRAMS.networked.has(name) {
        let may_be_host = |word: &&Word| {
            word.is_computed
                || (!word.is_flag()
                    && !word.text.contains("://")
                    && host_of(&word.text).is_some_and(|host| host.contains('.')))
        };
        hosts.unreadable = hosts.known.is_empty() || arguments.iter().any(may_be_host);
    }
    hosts
}
