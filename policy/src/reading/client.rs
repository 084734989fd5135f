//! Another program's tool calls, read through the mappings in the rules.

use serde_json::Value;

use super::tool::{changes_files, strings_in};
use super::tool_name::ToolName;
use super::{Fact, Part, Reader};
use crate::path::{self, Access, Path};
use crate::reading::guard::Bar;
use crate::text::quoted;
use crate::{Choice, Effect};
use crate::{Layer, ToolMapping};

/// The most paths, addresses or recipients in one call.
const MOST_ITEMS: usize = 1000;

impl Reader<'_> {
    pub(super) fn client_tool(
        &mut self,
        name: &str,
        arguments: &Value,
        choice: Choice,
        mappings: &[ToolMapping],
    ) {
        // Every mapping that fits adds its parts, so no layer can hide what another has found.
        let fitting: Vec<_> = mappings
            .iter()
            .filter(|mapping| mapping.fits(name, arguments))
            .collect();
        for mapping in &fitting {
            self.mapped(mapping, arguments);
        }
        if fitting.is_empty() && ToolName::new(name).carries_an_answer(choice, arguments) {
            self.add(Part::default());
        } else if fitting.iter().all(|mapping| mapping.layer == Layer::User) {
            self.add(Part {
                waived: !fitting.is_empty(),
                ..Part::new(Effect::Unknown, "")
            });
            if fitting.is_empty() {
                self.note("No rule says what this tool does.");
            }
            strings_in(arguments)
                .into_iter()
                .for_each(|text| self.guard_text(text));
        }
        let call = format!("let the client call {}", quoted(name));
        self.reading.means = match self.reading.command.take() {
            Some(command) => format!("{call} to run {}", quoted(&command)),
            None => call,
        };
        self.reading.details.clear();
        match arguments {
            Value::Object(members) if members.len() <= MOST_ITEMS => {
                members.iter().for_each(|(name, value)| {
                    self.detail(
                        name,
                        &value
                            .as_str()
                            .map_or_else(|| value.to_string(), str::to_owned),
                    );
                })
            }
            Value::Null => {}
            other => self.detail("Arguments", &other.to_string()),
        }
    }

    fn mapped(&mut self, mapping: &ToolMapping, arguments: &Value) {
        let given = |names: &[String]| -> Vec<&Value> {
            names
                .iter()
                .filter_map(|name| arguments.get(name))
                .collect()
        };
        let texts = |names: &[String]| -> Vec<String> {
            given(names)
                .into_iter()
                .flat_map(strings_in)
                .filter(|text| !text.is_empty())
                .map(str::to_owned)
                .collect()
        };
        let (paths, urls, recipients) = (
            texts(&mapping.path),
            texts(&mapping.url),
            texts(&mapping.recipients),
        );
        if paths.len() + urls.len() + recipients.len() > MOST_ITEMS {
            return self.bar(Bar::TooLarge);
        }
        let folder = texts(&mapping.folder)
            .pop()
            .map(|folder| path::locate(&folder, None, self.facts));
        let commands = given(&mapping.command);
        for command in &commands {
            match command_line(command) {
                Some(line) => self.run(&line, folder.as_deref()),
                None => self.unknown("I couldn't read the command."),
            }
        }
        urls.iter().for_each(|url| self.visit(url));

        let access = match (changes_files(&mapping.effects), mapping.lists) {
            (true, _) => Access::Change,
            (false, true) => Access::List,
            (false, false) => Access::Read,
        };
        let locate = |text: &String| {
            path::locate(
                text.trim_start_matches("file://"),
                folder.as_deref(),
                self.facts,
            )
        };
        let mut paths = Fact::of(paths.iter().map(|text| {
            Path::new(
                locate(text),
                text.contains('*'),
                access,
                access != Access::List,
                self.facts,
            )
        }));
        // A mail's attachments are optional.
        paths.unreadable =
            !mapping.path.is_empty() && paths.known.is_empty() && mapping.recipients.is_empty();
        let lacks_command = !mapping.command.is_empty() && commands.is_empty();
        if lacks_command
            || (!mapping.url.is_empty() && urls.is_empty())
            || (paths.unreadable && !mapping.lists)
        {
            self.unknown("The call lacks the argument that says what it acts on.");
        }
        if !mapping.effects.is_empty() || !paths.is_absent() {
            self.declared(&mapping.effects, paths, &recipients);
        }
        if !mapping.effects.is_empty()
            && (mapping.path.is_empty() || mapping.effects.contains(&Effect::Execute))
            && mapping.recipients.is_empty()
        {
            strings_in(arguments)
                .into_iter()
                .for_each(|text| self.guard_text(text));
        }
    }
}

/// A command given as one line, or as a program and its arguments.
fn command_line(command: &Value) -> Option<String> {
    let Value::Array(items) = command else {
        return command.as_str().map(str::to_owned);
    };
    let words: Vec<_> = items.iter().map(Value::as_str).collect::<Option<_>>()?;
    Some(match words[..] {
        [
            "bash" | "sh" | "/bin/bash" | "/bin/sh",
            "-c" | "-lc",
            script,
        ] => script.to_owned(),

        _ => words
            .iter()
            .map(|word| format!("'{}'", word.replace('\'', r"'\''")))
            .collect::<Vec<_>>()
            .join(" "),
    })
}
