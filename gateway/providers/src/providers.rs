//! The connection to the models, which follows the admin's rules.

use std::sync::Arc;

use hushgate_gateway::{Gateway, Halt};
use tokio::sync::Mutex;

use crate::config::{Environment, Pins};
use crate::relay::{Anthropic, Dialect, Relay, Service};
use crate::stored_key::StoredKey;
use crate::{ModelConfig, Models};

/// The way to the configured models.
pub struct Providers {
    gateway: Arc<Gateway>,
    config: ModelConfig,
    connected: Mutex<Option<(Pins, Option<Arc<Models>>)>>,
    anthropic: Mutex<Option<(Pins, Arc<Anthropic>)>>,
}

impl Providers {
    /// Uses no network.
    pub fn new(gateway: Arc<Gateway>, config: ModelConfig) -> Arc<Self> {
        Arc::new(Self {
            gateway,
            config,
            connected: Mutex::default(),
            anthropic: Mutex::default(),
        })
    }

    /// The clients, under the admin's endpoint and region as they are now. `None` with no credentials.
    pub async fn models(&self) -> Result<Option<Arc<Models>>, Halt> {
        self.models_under(self.pins()?).await
    }

    async fn models_under(&self, pins: Pins) -> Result<Option<Arc<Models>>, Halt> {
        let mut kept = self.connected.lock().await;
        if let Some((_, models)) = kept.as_ref().filter(|(under, _)| *under == pins) {
            return Ok(models.clone());
        }
        let models = Models::connect(&self.config, &pins, self.stored_key().read())
            .await?
            .map(Arc::new);
        *kept = Some((pins, models.clone()));
        Ok(models)
    }

    fn pins(&self) -> Result<Pins, Halt> {
        let policy = self.gateway.policy()?;
        let settings = policy.settings();
        Ok(Pins {
            endpoint: settings.endpoint.clone(),
            region: settings.region.clone(),
            cross_region: settings.cross_region,
        })
    }

    /// The way to the service that speaks a dialect, if one is connected.
    pub async fn relay(&self, dialect: Dialect) -> Result<Option<Relay>, Halt> {
        let pins = self.pins()?;
        let service = if matches!(dialect, Dialect::Messages | Dialect::CountTokens) {
            let mut kept = self.anthropic.lock().await;
            if kept.as_ref().is_none_or(|(under, _)| *under != pins) {
                *kept = Anthropic::find(&pins, &Environment::of_process(None))?
                    .map(|it| (pins.clone(), Arc::new(it)));
            }
            kept.as_ref()
                .map(|(_, it)| Service::Anthropic(Arc::clone(it)))
        } else {
            self.models_under(pins.clone()).await?.map(Service::Models)
        };
        Ok(service.and_then(|service| Relay::to(service, dialect, pins, &self.config)))
    }

    /// The models that a client may name: as their service lists them, or else as the config does.
    pub async fn model_list(&self, dialect: Dialect) -> Result<Vec<serde_json::Value>, Halt> {
        let mut listed = match self.relay(dialect).await? {
            Some(relay) => relay.list().await.unwrap_or_default(),
            None => Vec::new(),
        };
        if let Some(models) = self
            .models()
            .await
            .ok()
            .flatten()
            .filter(|_| listed.is_empty() && dialect != Dialect::Messages)
        {
            listed.extend(models.catalog.ids().into_iter().map(|id| serde_json::json!({ "id": id, "object": "model", "created": 0, "owned_by": self.config.provider.name() })));
        }
        let pins = self.pins()?;
        listed.retain(|model| {
            model["id"]
                .as_str()
                .is_some_and(|id| pins.check_model(id).is_ok())
        });
        Ok(listed)
    }

    /// Whether requests can go to a model.
    pub async fn has_model(&self) -> Result<bool, Halt> {
        Ok(self.models().await?.is_some())
    }

    /// Keeps a key for the configured provider, sealed. `None` removes it.
    ///
    /// It is read on first connecting. A key in a variable outranks it.
    pub fn store_key(&self, key: Option<&str>) -> std::io::Result<()> {
        self.stored_key().write(key)
    }

    fn stored_key(&self) -> StoredKey<'_> {
        StoredKey::new(&self.gateway, &self.config)
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use hushgate_gateway::{Home, Limits, MaskingConfig};

    use super::*;

    #[tokio::test]
    async fn a_stored_key_is_sealed_and_serves_only_its_own_provider() {
        let folder = tempfile::tempdir().unwrap();
        let (gateway, _) = Gateway::open(
            Home::at(folder.path()),
            MaskingConfig::default(),
            Limits::default(),
        )
        .unwrap();
        let open =
            |config: &str| Providers::new(Arc::clone(&gateway), toml::from_str(config).unwrap());
        let nova = "provider = 'nova'\nkey_variable = 'HUSHGATE_NEVER_SET'";
        assert!(open(nova).has_model().await.is_err());
        open(nova).store_key(Some(" my-nova-key\n")).unwrap();
        assert!(open(nova).has_model().await.unwrap());
        assert_eq!(*open(nova).stored_key().read().unwrap(), "my-nova-key");

        let file = folder.path().join("model-key");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert!(!String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains("my-nova-key"));
        for other in [
            "provider = 'nebius'",
            "provider = 'nova'\nendpoint = 'https://other.example'",
        ] {
            assert!(open(other).stored_key().read().is_none());
        }
        open(nova).store_key(None).unwrap();
        assert!(!file.exists());
    }
}
