//! `config.toml`: the user's settings. Every key is optional, and an unknown one is an error.

use std::io;
use std::path::{Path, PathBuf};

use hushgate_gateway::model::ModelConfig;
use hushgate_gateway::{Home, Limits, MaskingConfig};
use serde::Deserialize;

use crate::exit::misuse;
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
    pub(crate) tools: tools::Settings,
    pub(crate) voice: speech::Settings,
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
        let fault = |cause: &dyn std::fmt::Display| misuse(format!("{}: {cause}", path.display()));
        let text = match read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            text => text.map_err(|error| fault(&error))?,
        };
        let mut config: Self = toml::from_str(&text).map_err(|error| fault(&error))?;
        for path in [&mut config.masking.name_model, &mut config.masking.contacts]
            .into_iter()
            .flatten()
        {
            *path = resolve(path, home);
        }
        Ok(config)
    }
}

fn read(path: &Path) -> io::Result<String> {
    if path.metadata()?.len() > LARGEST {
        return Err(io::Error::other("the file is over the limit of 1 MB"));
    }
    std::fs::read_to_string(path)
}

/// A path as people write it in a config file: under `~`, or beside the file.
pub(crate) fn resolve(path: &Path, home: &Home) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(user_home)) => user_home.join(rest),
        _ => home.folder().join(path),
    }
}
