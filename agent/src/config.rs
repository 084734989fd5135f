//! `config.toml`: the user's settings. Every key is optional, and an unknown one is an error.

use std::path::Path;
use std::{fs, io};

use anyhow::Context as _;
use hushgate_gateway::{Home, Limits, MaskingConfig};
use hushgate_providers::ModelConfig;
use serde::Deserialize;
use toml_edit::{DocumentMut, TableLike};

use crate::exit::misuse;
use crate::paths::resolve;
use crate::{speech, tools};

const FORMAT: u32 = 1;
const LARGEST: u64 = 1024 * 1024;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    #[serde(rename = "version")]
    _version: Version,
    pub(crate) model: ModelConfig,
    pub(crate) masking: MaskingConfig,
    pub(crate) limits: Limits,
    pub(crate) console: Console,
    pub(crate) mac: crate::mac::Settings,
    pub(crate) tools: tools::Settings,
    pub(crate) voice: speech::Settings,
    /// A sentence for each of the user's settings that the admin's rules outrank.
    #[serde(skip)]
    pub(crate) overruled: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Console {
    /// 0 takes any free port.
    pub(crate) port: u16,
}

#[derive(Default, Deserialize)]
#[serde(try_from = "u32")]
struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            FORMAT => Ok(Self),
            _ => Err(format!(
                "this Hushgate reads config version {FORMAT}; a later version needs a newer Hushgate"
            )),
        }
    }
}

impl Config {
    pub(crate) fn load(home: &Home) -> anyhow::Result<Self> {
        let path = home.config_file();
        let mut config: Self = toml::from_str(&read(&path)?).map_err(|e| fault(&path, e))?;
        for path in [&mut config.masking.name_model, &mut config.masking.contacts]
            .into_iter()
            .flatten()
        {
            *path = resolve(path, home);
        }
        // Broken rules stop each command that needs them, with their own message.
        if let Ok(policy) = hushgate_gateway::rulebook::Files::of(home).load() {
            config.overruled = [
                config.masking.hold_to(&policy),
                config.model.overruled(&policy),
                policy.overruled(),
            ]
            .concat();
        }
        Ok(config)
    }

    /// Changes one table of the file, and keeps its comments. A change that would not load is not saved.
    pub(crate) fn edit(
        home: &Home,
        table: &str,
        change: impl FnOnce(&mut dyn TableLike),
    ) -> anyhow::Result<()> {
        // Through a link, as from a folder of dotfiles, it is the target that changes.
        let path = fs::canonicalize(home.config_file()).unwrap_or_else(|_| home.config_file());
        let mut document: DocumentMut = read(&path)?.parse().map_err(|e| fault(&path, e))?;
        document
            .entry("version")
            .or_insert(toml_edit::value(i64::from(FORMAT)));
        let table = document.entry(table).or_insert(toml_edit::table());
        let table = table.as_table_like_mut();
        change(table.ok_or_else(|| fault(&path, "a table was expected"))?);
        let text = document.to_string();
        toml::from_str::<Self>(&text).map_err(|e| fault(&path, e))?;

        home.create()?;
        let draft = path.with_added_extension("new");
        fs::write(&draft, text)
            .and_then(|()| fs::rename(&draft, &path))
            .with_context(|| format!("{} can't be written", path.display()))
    }
}

/// A missing file is an empty one.
fn read(path: &Path) -> anyhow::Result<String> {
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        Ok(file) if file.len() > LARGEST => Err(fault(path, "the file is over the limit of 1 MB")),
        _ => fs::read_to_string(path).map_err(|error| fault(path, error)),
    }
}

fn fault(path: &Path, cause: impl std::fmt::Display) -> anyhow::Error {
    misuse(format!("{}: {cause}", path.display()))
}
