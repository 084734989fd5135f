//! Reads a shell command: every part of it, with only known read-only uses left unasked.

mod acting;
mod expand;
mod flow;
mod looking;
mod parse;
mod programs;
mod read_only;
mod word;

use crate::path::{self, Access, Path};
use crate::reading::guard::Bar;
use crate::reading::{Fact, Part, Reader};
use crate::text::caseless;
use crate::{Changed, Effect, Operand};
pub(crate) use flow::Flow;
use parse::{Command, Direction, Folders};
use programs::PROGRAMS;
pub(crate) use read_only::{is_secret, secret_paths};
use word::Word;

/// How many programs deep `sudo env bash -c …` is followed.
const DEEPEST_WRAPPING: usize = 6;

/// Writing to these changes no file.
const SINKS: [&str; 3] = ["/dev/null", "/dev/stdout", "/dev/stderr"];

/// One program with its arguments, and where it runs.
struct Call<'a> {
    words: &'a [Word],
    folders: &'a Folders,
    source: &'a str,
    depth: usize,
}

impl Call<'_> {
    fn part(&self) -> Part {
        let is_computed = self
            .words
            .first()
            .is_some_and(|program| program.is_computed || program.has_wildcards);
        let words: Vec<_> = self.words.iter().map(|word| word.text.clone()).collect();
        Part {
            source: Some(self.source.to_owned()),
            program: Fact {
                unreadable: is_computed,
                ..Fact::of((!words.is_empty()).then_some(words))
            },
            ..Part::default()
        }
    }
}

impl Reader<'_> {
    /// A `shell` action, which Hushgate itself runs.
    pub(crate) fn own_command(&mut self, command: &str) {
        self.reading.flow.is_ours = true;
        let facts = self.facts;
        self.run(
            command,
            Some(facts.cwd.as_deref().unwrap_or(path::home(facts))),
        );
        if self.reading.is_contained && self.reading.flow.is_indirect {
            // What one program lists, another may read.
            for mut part in self.reading.parts.clone() {
                part.paths
                    .known
                    .iter_mut()
                    .for_each(|path| path.access = Access::Read);
                self.read_secrets(&part);
            }
        }
    }

    pub(crate) fn leave_sandbox(&mut self) {
        self.reading.flow.is_only_outside = true;
        let mut part = Part::new(
            Effect::Execute,
            "run a command outside the sandbox, where it can do anything that you can",
        );
        self.reading
            .parts
            .iter()
            .for_each(|other| part.program.include(other.program.clone()));
        self.add(part);
    }

    /// Runs a command line in `folder`, or in one that isn't known.
    pub(crate) fn run(&mut self, command: &str, folder: Option<&str>) {
        self.script(command, &vec![folder.map(str::to_owned)], 0);
        if !self.reading.bars.contains(&Bar::TooLarge) {
            self.detail("Command", command);
            self.reading.command = Some(command.to_owned());
        }
    }

    fn script(&mut self, source: &str, folders: &Folders, depth: usize) {
        let Ok(script) = parse::parse(source, folders, self.facts) else {
            return self.bar(Bar::TooLarge);
        };
        self.guard_text(source);
        let anything = Part {
            program: Fact::unreadable(),
            paths: Fact::unreadable(),
            ..Part::default()
        };
        if script.is_doubtful {
            self.note("I couldn't read all of the command, so it could do anything.");
            self.add(Part {
                effect: Some(Effect::Unknown),
                hosts: Fact::unreadable(),
                ..anything
            });
        } else if script.is_program && (script.is_unbounded || !self.reading.is_contained) {
            self.note(
                "It works out part of itself as it runs, so it could do anything that you can.",
            );
            self.add(Part::new(Effect::Execute, ""));
        }
        if script.is_program || script.is_doubtful {
            self.reading.flow.compute();
        }
        for name in script
            .variables
            .iter()
            .filter(|name| !PROGRAMS.plain_variables.has(name))
        {
            if PROGRAMS.secret_words.has(&caseless(name)) {
                self.add(Part::new(
                    Effect::Disclose,
                    format!("reveal the variable {name}"),
                ));
            } else if !script.is_program && !self.reading.is_contained {
                self.unknown(format!("I can't tell what ${name} holds."));
            }
        }
        // Which output feeds which input isn't followed: any content is taken to reach any slicer.
        let mut has_content = !self.facts.values.is_empty();
        for command in &script.commands {
            let call = Call {
                words: &command.words,
                folders: &command.folders,
                source: &command.source,
                depth,
            };
            self.redirects(command, &call, &mut has_content);
            self.reading.flow.is_indirect |= command.words.iter().any(|word| word.is_computed);
            self.call(&call, &mut has_content);
            if command.pipes_on {
                self.reading.flow.pipe_on();
            }
        }
    }

    fn redirects(&mut self, command: &Command, call: &Call<'_>, has_content: &mut bool) {
        for (direction, target) in command
            .redirects
            .iter()
            .filter(|(_, target)| !SINKS.contains(&target.text.as_str()))
        {
            let access = if *direction == Direction::Read {
                Access::Read
            } else {
                Access::Change
            };
            if target.has_wildcards {
                self.reading.flow.compute();
            }
            let part = Part {
                is_kept: access == Access::Change
                    && self.will_change(target, &[], call, [false; 2]),
                paths: self.paths(&[target], call, access, false),
                ..call.part()
            };
            let files = self.describe(&part.paths);
            let socket = ["/dev/tcp/", "/dev/udp/"]
                .iter()
                .find_map(|start| target.text.strip_prefix(start));
            match (direction, socket) {
                (_, Some(address)) => {
                    let deed = format!("connect to {address}");
                    self.add(Part {
                        effect: Some(Effect::Send),
                        deed,
                        is_kept: false,
                        hosts: Fact::unreadable(),
                        domains: Fact::unreadable(),
                        ..part
                    });
                }
                (Direction::Read, None) => {
                    *has_content = true;
                    self.reading.flow.redirect_in();
                    self.read_secrets(&part);
                    self.add(Part {
                        effect: target.is_computed.then_some(Effect::Unknown),
                        ..part
                    });
                }
                (Direction::Write, None) => self.add(Part {
                    effect: Some(Effect::Overwrite),
                    deed: format!("overwrite {files}"),
                    ..part
                }),
                (Direction::Append, None) => self.add(Part {
                    effect: Some(Effect::Overwrite),
                    deed: format!("add to {files}"),
                    ..part
                }),
            }
        }
    }

    /// A command that another one runs.
    fn inner_call(&mut self, outer: &Call<'_>, words: &[Word]) {
        self.call(
            &Call {
                words,
                depth: outer.depth + 1,
                ..*outer
            },
            &mut true,
        );
    }

    fn call(&mut self, call: &Call<'_>, has_content: &mut bool) {
        let Some((program, arguments)) = call.words.split_first() else {
            return;
        };
        if call.depth > DEEPEST_WRAPPING {
            return self.bar(Bar::TooLarge);
        }
        let (folder, name) = program
            .text
            .rsplit_once('/')
            .map_or((None, program.text.as_str()), |(folder, name)| {
                (Some(folder), name)
            });
        // `./ls` is whatever someone put there.
        let is_genuine =
            !program.is_computed && folder.is_none_or(|folder| PROGRAMS.system_folders.has(folder));
        let mut arguments: Vec<_> = arguments.iter().collect();
        let mut folders = call.folders.clone();
        loop {
            match arguments[..] {
                _ if name != "git" => break,
                [flag, ..] if ["--no-pager", "-P"].contains(&flag.text.as_str()) => {
                    _ = arguments.remove(0)
                }
                [flag, to, ..] if flag.text == "-C" && !to.is_computed && !to.has_wildcards => {
                    folders
                        .iter_mut()
                        .for_each(|from| *from = Some(path::join(from.as_deref(), &to.text)));
                    arguments.drain(..2);
                }
                _ => break,
            }
        }
        let call = Call {
            folders: &folders,
            ..*call
        };
        if name == "git" {
            self.reading
                .flow
                .repositories
                .extend(folders.iter().flatten().cloned());
        }
        match PROGRAMS.read_only(name, &arguments).filter(|_| is_genuine) {
            Some(read) => {
                self.reading.flow.read(name, &read, call.words);
                self.read_only(&call, &read, has_content);
            }
            None if self.reading.is_contained
                && is_genuine
                && self.looking(&call, &caseless(name), &arguments) => {}
            None => {
                *has_content = true;
                // A Mac finds `RM` as readily as `rm`.
                self.acting(&call, &caseless(name), &arguments, is_genuine);
            }
        }
    }

    fn paths(&self, words: &[&Word], call: &Call<'_>, access: Access, deep: bool) -> Fact<Path> {
        // The sandbox keeps a command from what it must not read, wherever that turns out to be.
        let is_held = self.reading.is_contained && access != Access::Change;
        let deep = deep && !is_held;
        let mut paths = Fact::default();
        for word in words.iter().filter(|word| !(is_held && word.is_computed)) {
            paths.unreadable |= word.is_computed;
            let folders = if word.text.starts_with('/') || word.is_computed {
                &[None][..]
            } else {
                call.folders
            };
            for folder in folders {
                let has_wildcards = word.has_wildcards
                    || folder
                        .as_ref()
                        .is_some_and(|folder| folder.contains(['*', '?', '[']));
                paths.known.push(Path::new(
                    path::join(folder.as_deref(), &word.text),
                    has_wildcards,
                    access,
                    deep,
                    self.facts,
                ));
            }
        }
        paths
    }

    /// Notes an operand whose files are to be kept. Says whether it could be located.
    fn will_change(
        &mut self,
        word: &Word,
        sources: &[&Word],
        call: &Call<'_>,
        [is_deep, only_unlinks]: [bool; 2],
    ) -> bool {
        let mut is_located = true;
        for folder in call.folders {
            let locate = |word: &Word| {
                let text = path::join(folder.as_deref(), &word.text);
                let has_wildcards = word.has_wildcards
                    || folder
                        .as_ref()
                        .is_some_and(|it| it.contains(['*', '?', '[']));
                (text.starts_with('/')
                    && !word.is_computed
                    && !(has_wildcards && text.contains('[')))
                .then_some(Operand {
                    text,
                    has_wildcards,
                })
            };
            match locate(word).zip(sources.iter().map(|word| locate(word)).collect()) {
                Some((path, sources)) => self.reading.changed.push(Changed {
                    path,
                    sources,
                    is_deep,
                    only_unlinks,
                }),
                None => is_located = false,
            }
        }
        is_located
    }

    fn describe(&mut self, paths: &Fact<Path>) -> String {
        if paths.unreadable {
            self.note("Some of its paths are only known when it runs.");
        }
        match paths
            .known
            .iter()
            .map(|path| path.describe(self.facts))
            .collect::<Vec<_>>()
            .as_slice()
        {
            [] => "files".to_owned(),
            all => crate::text::listed(all),
        }
    }
}

/// The working folder, as an operand.
fn here() -> Word {
    Word {
        text: ".".to_owned(),
        ..Word::default()
    }
}
