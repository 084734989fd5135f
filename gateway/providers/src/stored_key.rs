//! The API key that `hushgate setup` keeps, for a login service that has no variables.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use hushgate_audit::{Keys, private};
use hushgate_gateway::Gateway;
use zeroize::Zeroizing;

use crate::ModelConfig;

pub(crate) struct StoredKey<'a> {
    keys: &'a Keys,
    file: PathBuf,
    /// Editing the config must not hand one service's key to another.
    purpose: String,
}

impl<'a> StoredKey<'a> {
    pub(crate) fn new(gateway: &'a Gateway, config: &ModelConfig) -> Self {
        let endpoint = config.endpoint.as_deref().unwrap_or_default();
        Self {
            keys: gateway.keys(),
            file: gateway.home().folder().join("model-key"),
            purpose: format!("model key 1 for {} at {endpoint}", config.provider.name()),
        }
    }

    pub(crate) fn write(&self, key: Option<&str>) -> io::Result<()> {
        let Some(key) = key.map(str::trim) else {
            return fs::remove_file(&self.file).or_else(|error| match error.kind() {
                ErrorKind::NotFound => Ok(()),
                _ => Err(error),
            });
        };
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(io::Error::other(
                "an API key is one word of ASCII characters",
            ));
        }
        let sealed = self.keys.seal(&self.purpose, key.as_bytes());
        private::replace(&self.file, &sealed.map_err(io::Error::other)?)
    }

    /// `None` unless there is one that opens for the service now in the config.
    pub(crate) fn read(&self) -> Option<Zeroizing<String>> {
        let key = self
            .keys
            .unseal(&self.purpose, &fs::read(&self.file).ok()?)
            .ok()?;
        Some(Zeroizing::new(str::from_utf8(&key).ok()?.to_owned()))
    }
}
