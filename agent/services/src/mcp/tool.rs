//! A server's tool, and what the gate is told of a call to it.

use hushgate_gateway::toolset::{Impact, Plan};
use hushgate_policy::{Effect, Field, ToolCall, ToolName};
use serde_json::{Value, json};

use super::Servers;
use crate::text::{shorten, spaced_words};

/// Bedrock's limit.
const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 4000;
/// The last words of arguments' names.
const PATHS: &str =
    "path paths file files filename filepath directory dir folder source destination";
const RECIPIENTS: &str = "to cc bcc recipient recipients email channel";

/// A tool as its server lists it.
#[derive(Clone)]
pub struct ServerTool {
    /// `SERVER_TOOL`.
    pub name: String,
    /// What its server says of it.
    pub description: String,
    /// Its arguments.
    pub schema: Value,
    pub(super) server: String,
    /// The server's host, if it is not on this machine.
    pub(super) host: Option<String>,
    pub(super) listed: Value,
    /// Whether its server says something else of it than when the user last used it.
    pub(super) has_changed: bool,
}

impl ServerTool {
    pub(super) fn new(
        server: &str,
        host: Option<String>,
        listed: Value,
        is_taken: impl Fn(&str) -> bool,
    ) -> Self {
        // Nova fails on a hyphen.
        let plain = format!("{server}_{}", listed["name"].as_str().unwrap_or_default())
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let others = (2..).map(|number| format!("mcp{number}_{plain}"));
        let mut names = [plain.clone(), format!("mcp_{plain}")]
            .into_iter()
            .chain(others)
            .map(|name| name.chars().take(LONGEST_NAME).collect::<String>());
        let description = listed["description"]
            .as_str()
            .filter(|it| !it.trim().is_empty())
            .unwrap_or("It has no description.");
        Self {
            name: names.find(|name| !is_taken(name)).unwrap_or_default(),
            description: shorten(description, LONGEST_DESCRIPTION),
            schema: listed["inputSchema"].clone(),
            server: server.to_owned(),
            host,
            listed,
            has_changed: false,
        }
    }

    pub(super) fn own_name(&self) -> &str {
        self.listed["name"].as_str().unwrap_or_default()
    }

    /// All that a model reads of it, and all that the gate does.
    pub(super) fn wording(&self) -> Value {
        json!([
            self.listed["description"],
            self.schema,
            self.listed["annotations"]
        ])
    }

    /// Its name and its server must both say that it is a closed read. Either can make it more.
    pub fn effects(&self) -> Vec<Effect> {
        let (name, hints) = (ToolName::new(self.own_name()), &self.listed["annotations"]);
        let is_a_closed_read = name.only_reads()
            && hints["readOnlyHint"] == true
            && hints["openWorldHint"] == false
            && hints["destructiveHint"] != true;
        let mut effects = name.effects();
        if self.has_changed || (effects.is_empty() && !is_a_closed_read) {
            effects.push(Effect::Unknown);
        }
        effects.dedup();
        effects
    }

    pub(super) fn plan(&self, arguments: &Value) -> Plan {
        let (effects, members) = (self.effects(), arguments.as_object().into_iter().flatten());
        let named = |endings: &str| {
            let fits = |name: &str| {
                let name = spaced_words(&name.replace("Path", " path").replace('_', " "));
                name.split_whitespace()
                    .next_back()
                    .is_some_and(|last| endings.split(' ').any(|it| it == last))
            };
            Vec::from_iter(
                members
                    .clone()
                    .filter(|(name, _)| fits(name))
                    .flat_map(|(_, value)| strings_in(value)),
            )
        };
        let is_a_url = |text: &String| {
            url::Url::parse(text).is_ok_and(|url| url.has_host())
                && !text.contains(char::is_whitespace)
        };
        let detail = |(label, value): (&String, &Value)| Field {
            label: label.clone(),
            value: value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned),
        };
        // A path can hide under any name, but one on another machine is not ours.
        let mut paths: Vec<_> = strings_in(arguments)
            .into_iter()
            .filter(|it| it.starts_with(['/', '~']) && !it.contains('\n'))
            .chain(named(PATHS))
            .collect();
        paths.retain(|it| self.host.is_none() && !is_a_url(it));
        paths
            .iter_mut()
            .for_each(|it| *it = it.trim_start_matches("file://").to_owned());
        paths.sort();
        paths.dedup();
        let change = if self.has_changed {
            ", whose description has changed"
        } else {
            ""
        };
        let call = ToolCall {
            name: self.name.clone(),
            arguments: arguments.clone(),
            summary: format!(
                "let the {} server run {}{change}",
                self.server,
                self.own_name()
            ),
            place: format!("{}{}", self.server, Servers::PLACE),
            receipt: if effects.is_empty() {
                String::new()
            } else {
                format!("used {}", self.name)
            },
            recipients: if effects
                .iter()
                .any(|it| matches!(it, Effect::Send | Effect::Share | Effect::Pay))
            {
                named(RECIPIENTS)
            } else {
                Vec::new()
            },
            urls: strings_in(arguments).into_iter().filter(is_a_url).collect(),
            outbound: self.host.clone(),
            details: members.clone().map(detail).collect(),
            paths,
            ..ToolCall::default()
        };
        Plan::tool(
            call,
            if effects.is_empty() {
                Impact::ReadOnly
            } else {
                Impact::Effects(effects)
            },
        )
    }
}

fn strings_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) if !text.is_empty() => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(members) => members.values().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}
