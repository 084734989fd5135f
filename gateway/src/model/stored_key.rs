//! The API key that `hushgate setup` keeps, for a login service that has no variables.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use zeroize::Zeroizing;

use crate::Gateway;

impl Gateway {
    /// Keeps a key for the configured provider, sealed. `None` removes it.
    ///
    /// It is read when a gateway first connects to its models. A key in a variable outranks it.
    pub fn store_model_key(&self, key: Option<&str>) -> io::Result<()> {
        let path = self.model_key_file();
        let Some(key) = key.map(str::trim) else {
            return fs::remove_file(path).or_else(|error| match error.kind() {
                ErrorKind::NotFound => Ok(()),
                _ => Err(error),
            });
        };
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(io::Error::other(
                "an API key is one word of ASCII characters",
            ));
        }
        let sealed = self.keys().seal(&self.model_key_purpose(), key.as_bytes());
        let sealed = sealed.map_err(io::Error::other)?;
        let draft = path.with_extension("new");
        let mut file = OpenOptions::new()
            .write(true)
            .create(true)
            .truncate(true)
            .mode(0o600)
            .open(&draft)?;
        file.write_all(&sealed)?;
        file.sync_all()?;
        fs::rename(draft, path)
    }

    /// The stored key, unless there is none that opens for the service now in the config.
    pub(crate) fn stored_model_key(&self) -> Option<Zeroizing<String>> {
        let sealed = fs::read(self.model_key_file()).ok()?;
        let key = self
            .keys()
            .unseal(&self.model_key_purpose(), &sealed)
            .ok()?;
        Some(Zeroizing::new(str::from_utf8(&key).ok()?.to_owned()))
    }

    fn model_key_file(&self) -> PathBuf {
        self.home().folder().join("model-key")
    }

    /// Editing the config must not hand one service's key to another.
    fn model_key_purpose(&self) -> String {
        let endpoint = self.model_config.endpoint.as_deref().unwrap_or_default();
        format!(
            "model key 1 for {} at {endpoint}",
            self.model_config.provider.name()
        )
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;
    use crate::{Home, Limits, MaskingConfig};

    #[tokio::test]
    async fn a_stored_key_is_sealed_and_serves_only_its_own_provider() {
        let folder = tempfile::tempdir().unwrap();
        let open = |config: &str| {
            let (home, config) = (Home::at(folder.path()), toml::from_str(config).unwrap());
            Gateway::open(home, config, MaskingConfig::default(), Limits::default()).unwrap()
        };
        let nova = "provider = 'nova'\nkey_variable = 'HUSHGATE_NEVER_SET'";
        assert!(open(nova).has_model().await.is_err());
        open(nova).store_model_key(Some(" my-nova-key\n")).unwrap();
        assert!(open(nova).has_model().await.unwrap());
        assert_eq!(*open(nova).stored_model_key().unwrap(), "my-nova-key");

        let file = open(nova).model_key_file();
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains("my-nova-key"));
        for other in [
            "provider = 'nebius'",
            "provider = 'nova'\nendpoint = 'https://other.example'",
        ] {
            assert!(open(other).stored_model_key().is_none());
        }
        open(nova).store_model_key(None).unwrap();
        assert!(!file.exists());
    }
}
