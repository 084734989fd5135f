//! `mcp.json`, as other clients write it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hushgate_audit::private;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::error::{Attempt, Result, failed, invalid};
use crate::{Error, text};

pub(super) const FILE: &str = "mcp.json";
/// Claude Code keeps its history in the same file.
const LARGEST: u64 = 32 << 20;
/// Where clients keep their servers.
const KEYS: [&str; 3] = ["mcpServers", "servers", "context_servers"];
/// Other clients' files, under the user's home.
const CLIENTS: [&str; 10] = [
    "Library/Application Support/Claude/claude_desktop_config.json",
    ".config/Claude/claude_desktop_config.json",
    ".claude.json",
    ".cursor/mcp.json",
    ".gemini/settings.json",
    ".kiro/settings/mcp.json",
    ".lmstudio/mcp.json",
    "Library/Application Support/Code/User/mcp.json",
    ".config/Code/User/mcp.json",
    ".config/zed/settings.json",
];

/// One server's entry. Other clients' own keys are ignored, and so is their leave to skip questions.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(super) struct Server {
    pub command: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, Value>,
    pub cwd: Option<String>,
    #[serde(alias = "httpUrl", alias = "serverUrl")]
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
    timeout: Option<f64>,
    r#type: Option<String>,
}

impl Server {
    /// `None` if it is switched off.
    pub(super) fn read(entry: &Value) -> Result<Option<Self>> {
        if entry["disabled"] == true || entry["enabled"] == false {
            return Ok(None);
        }
        // Zed once nested the command.
        let nested = &entry["command"];
        let flat = nested.get("path").map(|path| json!({"command": path, "args": nested.get("args").unwrap_or(&json!([])), "env": nested.get("env").unwrap_or(&Value::Null)}));
        let server: Self = serde_json::from_value(expanded(flat.as_ref().unwrap_or(entry))?)
            .could_not("read its entry")?;
        match (&server.command, &server.url) {
            _ if server.r#type.as_deref() == Some("sse") => Err(invalid(
                "it uses the old SSE transport; use its streamable HTTP address",
            )),
            (Some(_), None) | (None, Some(_)) => Ok(Some(server)),
            _ => Err(invalid("it needs either `command` or `url`")),
        }
    }

    /// Its command line, or its URL.
    pub(super) fn words(&self) -> Vec<&str> {
        self.url
            .iter()
            .chain(&self.command)
            .chain(&self.args)
            .map(String::as_str)
            .collect()
    }

    /// Some clients count seconds, and some milliseconds.
    pub(super) fn patience(&self) -> std::time::Duration {
        let seconds = self
            .timeout
            .map_or(30.0, |it| if it >= 1000.0 { it / 1000.0 } else { it });
        std::time::Duration::try_from_secs_f64(seconds.clamp(1.0, 3600.0)).unwrap_or_default()
    }
}

/// With `${VAR}`, `${env:VAR}` and `${VAR:-default}` filled in, and without nulls.
fn expanded(value: &Value) -> Result<Value> {
    Ok(match value {
        Value::String(written) => {
            let mut missing = None;
            let filled = text::pattern(r"\$\{(?:env:)?([^}]*?)(?::-([^}]*))?\}").replace_all(
                written,
                |found: &regex::Captures| {
                    let value = std::env::var(if &found[1] == "userHome" {
                        "HOME"
                    } else {
                        &found[1]
                    })
                    .ok()
                    .filter(|it| !it.is_empty());
                    value
                        .or(found.get(2).map(|it| it.as_str().to_owned()))
                        .unwrap_or_else(|| missing.insert(found[0].to_owned()).clone())
                },
            );
            missing.map_or(Ok(filled.into()), |name| {
                Err(invalid(format!("{name} is not set")))
            })?
        }
        Value::Array(items) => items.iter().map(expanded).collect::<Result<_>>()?,
        Value::Object(members) => members
            .iter()
            .filter(|(_, it)| !it.is_null())
            .map(|(key, it)| Ok((key, expanded(it)?)))
            .collect::<Result<_>>()?,
        other => other.clone(),
    })
}

/// A file's JSON, which may have comments and trailing commas. One that is missing or empty has no members.
fn load(file: &Path) -> Result<Map<String, Value>> {
    let wrong = |why: String| failed(format!("{}: {why}", file.display()));
    let bytes = match file.metadata() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
        Ok(it) if it.len() > LARGEST || !it.is_file() => {
            return Err(wrong("it is not a file of up to 32 MB".into()));
        }
        _ => std::fs::read(file).map_err(|error| wrong(error.to_string()))?,
    };
    let written = text::decode(&bytes).map_err(|error| wrong(error.to_string()))?;
    let options = jsonc_parser::ParseOptions::default();
    match jsonc_parser::parse_to_serde_value(&written, &options)
        .map_err(|error| wrong(error.to_string()))?
    {
        None => Ok(Map::new()),
        Some(Value::Object(members)) => Ok(members),
        Some(_) => Err(wrong("it must be an object with `mcpServers` in it".into())),
    }
}

fn entries_in(root: &Map<String, Value>) -> Map<String, Value> {
    KEYS.iter()
        .filter_map(|key| root.get(*key)?.as_object())
        .flatten()
        .map(|(name, entry)| (name.clone(), entry.clone()))
        .collect()
}

/// The entries in Hushgate's own file.
pub(super) fn entries(home: &Path) -> Result<Map<String, Value>> {
    let root = load(&home.join(FILE))?;
    if !root.is_empty()
        && !KEYS
            .iter()
            .any(|key| root.get(*key).is_some_and(Value::is_object))
    {
        return Err(failed(format!("{FILE} has no object under `mcpServers`")));
    }
    Ok(entries_in(&root))
}

/// Another client's server that Hushgate does not have.
pub struct Importable {
    /// Its name.
    pub name: String,
    /// The file that has it.
    pub file: PathBuf,
    entry: Value,
}

impl Importable {
    /// The servers in this file, or else in all the usual clients' files under the user's home.
    pub fn find(home: &Path, user: &Path, file: Option<&Path>) -> Result<Vec<Self>, Error> {
        let (own, mut found) = (entries(home)?, Vec::<Self>::new());
        for path in file.map_or_else(
            || CLIENTS.map(|it| user.join(it)).into(),
            |file| vec![file.to_owned()],
        ) {
            // Another client's broken file is that client's matter, unless the user named it.
            let root = load(&path).or_else(|error| {
                if file.is_some() {
                    Err(error)
                } else {
                    Ok(Map::new())
                }
            })?;
            for (name, entry) in entries_in(&root) {
                if !own.contains_key(&name) && found.iter().all(|it| it.name != name) {
                    found.push(Self {
                        name,
                        file: path.clone(),
                        entry,
                    });
                }
            }
        }
        Ok(found)
    }

    /// What it runs or reaches, as its file has it.
    pub fn in_words(&self) -> String {
        let parts = ["url", "httpUrl", "serverUrl", "command"]
            .iter()
            .map(|key| &self.entry[key])
            .chain(self.entry["args"].as_array().into_iter().flatten());
        Vec::from_iter(parts.filter_map(|it| it.as_str().or(it["path"].as_str()))).join(" ")
    }

    /// Adds it to `mcp.json`, which keeps its other keys and its comments.
    pub fn import(self, home: &Path) -> Result<(), Error> {
        use jsonc_parser::cst::{CstInputValue, CstRootNode};
        fn input(value: Value) -> CstInputValue {
            match value {
                Value::Null => CstInputValue::Null,
                Value::Bool(flag) => CstInputValue::Bool(flag),
                Value::Number(number) => CstInputValue::Number(number.to_string()),
                Value::String(text) => CstInputValue::String(text),
                Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
                Value::Object(members) => CstInputValue::Object(
                    members
                        .into_iter()
                        .map(|(key, it)| (key, input(it)))
                        .collect(),
                ),
            }
        }
        const SAVE: &str = "save mcp.json";
        let file = home.join(FILE);
        let written = text::decode(&if file.exists() {
            std::fs::read(&file).could_not(SAVE)?
        } else {
            Vec::new()
        })?;
        let root = CstRootNode::parse(&written, &Default::default()).could_not(SAVE)?;
        root.object_value_or_set()
            .object_value_or_set(KEYS[0])
            .append(&self.name, input(self.entry));
        private::create_folder(home).could_not(SAVE)?;
        private::replace(&file, root.to_string().as_bytes()).could_not(SAVE)
    }
}
