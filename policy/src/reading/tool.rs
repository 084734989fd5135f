//! The assistant's own tools, whose code declares what they do.

use serde_json::Value;

use super::window::domains;
use super::{Fact, Part, Reader, general_deed, host_of};
use crate::path::{self, Access, Path};
use crate::text::{caseless, listed, quoted};
use crate::{Effect, ToolCall};

pub(super) fn changes_files(effects: &[Effect]) -> bool {
    effects
        .iter()
        .any(|effect| matches!(effect, Effect::Delete | Effect::Overwrite))
}

impl Reader<'_> {
    pub(super) fn tool(&mut self, call: &ToolCall) {
        self.reading.means = if call.summary.is_empty() {
            format!("use the tool {}", call.name)
        } else {
            call.summary.clone()
        };
        self.reading.app = Fact::of((!call.place.is_empty()).then(|| caseless(&call.place)));
        self.reading.site = Fact::of(
            call.outbound
                .as_deref()
                .and_then(host_of)
                .filter(|host| host.contains('.')),
        );
        for field in &call.details {
            self.detail(&field.label, &field.value);
        }
        let changes = changes_files(&call.effects);
        let access = if changes {
            Access::Change
        } else {
            Access::Read
        };
        let locate = |text: &String| path::locate(text, Some(path::home(self.facts)), self.facts);
        let paths = Fact::of(
            call.paths
                .iter()
                .map(|text| Path::new(locate(text), false, access, changes, self.facts)),
        );
        if call.urls.is_empty() || !call.effects.is_empty() || !paths.is_absent() {
            self.declared(&call.effects, paths, &call.recipients);
        }
        if let Some(words) = &call.remembers
            && self.facts.read_outside
            && !self.facts.are_users_own(words)
        {
            let deed = format!(
                "keep {} for later tasks, which the model wrote after reading outside content",
                quoted(words)
            );
            self.add(Part::new(Effect::Settings, deed));
        }
        for url in &call.urls {
            self.detail("Address", url);
            self.visit(url);
        }
        if call
            .effects
            .iter()
            .any(|it| matches!(it, Effect::Execute | Effect::Unknown))
        {
            strings_in(&call.arguments)
                .into_iter()
                .for_each(|text| self.guard_text(text));
        }
    }

    /// Adds the parts of a call whose effects, paths and recipients are given.
    pub(super) fn declared(
        &mut self,
        effects: &[Effect],
        paths: Fact<Path>,
        recipients: &[String],
    ) {
        let files = listed(
            &paths
                .known
                .iter()
                .map(|path| path.describe(self.facts))
                .collect::<Vec<_>>(),
        );
        let people = listed(recipients);
        let domains = if recipients.is_empty() {
            Fact::default()
        } else {
            domains(recipients)
        };
        let base = Part {
            paths,
            domains,
            ..Part::default()
        };
        self.read_secrets(&base);
        if effects.is_empty() {
            self.add(base.clone());
        }
        for effect in effects {
            let mut part = Part {
                effect: Some(*effect),
                ..base.clone()
            };
            let what = if files.is_empty() { "this" } else { &files };
            part.deed = match effect {
                Effect::Send | Effect::Share | Effect::Pay if people.is_empty() => {
                    part.domains.unreadable = true;
                    self.note("I couldn't read who will get it.");
                    general_deed(*effect).to_owned()
                }
                Effect::Send => format!("send {what} to {people}"),
                Effect::Share => format!("share {what} with {people}"),
                Effect::Pay => format!("pay {people}"),
                Effect::Delete if !files.is_empty() => format!("delete {files}"),
                Effect::Overwrite if !files.is_empty() => format!("overwrite {files}"),
                Effect::Execute if !files.is_empty() => {
                    format!("run {files}, which can do anything that you can")
                }
                _ if !people.is_empty() => {
                    format!("{}, which reaches {people}", general_deed(*effect))
                }
                // The tool's own summary says it better.
                Effect::Delete | Effect::Overwrite => String::new(),
                _ => general_deed(*effect).to_owned(),
            };
            self.add(part);
        }
    }
}

/// Every string in a JSON value.
pub(super) fn strings_in(value: &Value) -> Vec<&str> {
    let (mut strings, mut waiting) = (Vec::new(), vec![value]);
    while let Some(value) = waiting.pop() {
        match value {
            Value::String(text) => strings.push(text.as_str()),
            Value::Array(items) => waiting.extend(items.iter().rev()),
            Value::Object(members) => waiting.extend(members.values().rev()),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
    strings
}
