//! What all tasks share: the rules, the log, the detector and the models.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use hushgate_audit::{Duties, Entry, Event, Keys, Log, Upkeep};
use hushgate_policy::{Masking, Policy};
use hushgate_vault::Detector;

use crate::console::Invitation;
use crate::hub::{self, Hub, Utterance};
use crate::model::{ModelConfig, Models, Pins};
use crate::rulebook::Rulebook;
use crate::{Halt, Home, Limits, MaskingConfig, blocking, locked};

/// The task id of records that belong to no task.
pub(crate) const NO_TASK: &str = "-";

/// The trusted core of one process. Work goes through it as a [`Task`](crate::Task).
pub struct Gateway {
    home: Home,
    keys: Keys,
    log: Arc<Log>,
    /// What the rules ask of the log. `None` while they are broken, so that nothing is pruned.
    duties: Arc<Mutex<Option<Duties>>>,
    _upkeep: Upkeep,
    rulebook: Rulebook,
    hub: Arc<Hub>,
    pub(crate) model_config: ModelConfig,
    pub(crate) masking: MaskingConfig,
    pub(crate) limits: Limits,
    name_model: OnceLock<PathBuf>,
    // Both follow the rules, so each is kept with what it was built from.
    detector: Mutex<Option<(Masking, Arc<Detector>)>>,
    models: tokio::sync::Mutex<Option<(Pins, Option<Arc<Models>>)>>,
    console_ports: Mutex<BTreeSet<u16>>,
}

impl Gateway {
    /// Reads the rules and opens the log. It uses no network.
    pub fn open(
        home: Home,
        model_config: ModelConfig,
        masking: MaskingConfig,
        limits: Limits,
    ) -> Result<Arc<Self>, Halt> {
        let rulebook = Rulebook::open(&home).map_err(|error| Halt::Rules(error.to_string()))?;
        home.create()
            .map_err(|error| Halt::Log(format!("{}: {error}", home.folder().display())))?;
        let keys = Keys::open(home.folder(), home.key_store()).map_err(Halt::log)?;
        let log = Arc::new(Log::open(home.folder(), &keys).map_err(Halt::log)?);
        let duties = Arc::<Mutex<Option<Duties>>>::default();
        let current_duties = Arc::clone(&duties);
        let gateway = Arc::new(Self {
            _upkeep: Upkeep::start(Arc::clone(&log), move || locked(&current_duties).clone()),
            duties,
            hub: Hub::new(Duration::from_secs(limits.answer_seconds.get().into())),
            home,
            keys,
            log,
            rulebook,
            model_config,
            masking,
            limits,
            name_model: OnceLock::new(),
            detector: Mutex::default(),
            models: tokio::sync::Mutex::default(),
            console_ports: Mutex::default(),
        });
        gateway.policy()?;
        Ok(gateway)
    }

    /// Where this user's files are.
    pub fn home(&self) -> &Home {
        &self.home
    }

    /// The owner's keys, for sealing what is stored.
    pub fn keys(&self) -> &Keys {
        &self.keys
    }

    /// The audit log.
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// Where requests, news and questions meet people.
    pub fn hub(&self) -> &Arc<Hub> {
        &self.hub
    }

    /// The rules in force now. An edit since the last call is recorded and announced first.
    pub fn policy(&self) -> Result<Arc<Policy>, Halt> {
        let (policy, change) = self.rulebook.current();
        if let Some(change) = change {
            let news = change.to_string();
            let mut entry = Entry::new(NO_TASK, Event::Rules);
            entry.rules_hash = policy.as_ref().ok().map(|policy| policy.hash().to_owned());
            entry.text.insert("detail".into(), news.clone());
            self.hub.publish(hub::Event::Notice(Utterance::open(news)));
            self.record(vec![entry])?;
        }
        let mut duties = locked(&self.duties);
        *duties = None;
        let policy = policy.map_err(|error| Halt::Rules(error.to_string()))?;
        *duties = Some(crate::duties(&policy).map_err(|error| Halt::Rules(error.to_string()))?);
        Ok(policy)
    }

    /// Finds names with the model in this folder from now on. Until this is called, nothing is
    /// sent to a model, unless the config turns names off.
    pub fn use_name_model(&self, folder: PathBuf) {
        if self.name_model.set(folder).is_ok() {
            *locked(&self.detector) = None;
        }
    }

    /// The detector for the rules in force.
    pub fn detector(&self) -> Result<Arc<Detector>, Halt> {
        self.detector_for(&*self.policy()?)
    }

    /// Whether requests can go to a model.
    pub async fn has_model(&self) -> Result<bool, Halt> {
        Ok(self.models().await?.is_some())
    }

    /// Uses the named model from now on, and gives its id. "Default" undoes it, and gives `None`.
    pub async fn switch_model(&self, name: &str) -> Result<Option<String>, Halt> {
        let models = self.models().await?.ok_or(Halt::NoModel)?;
        Ok(models.switch(name)?.map(str::to_owned))
    }

    pub(crate) fn detector_for(&self, policy: &Policy) -> Result<Arc<Detector>, Halt> {
        let lists = &policy.settings().masking;
        let mut kept = locked(&self.detector);
        if let Some((_, detector)) = kept.as_ref().filter(|(from, _)| from == lists) {
            return Ok(Arc::clone(detector));
        }
        let name_model = self.name_model.get().cloned();
        let detector = self.masking.detector(policy, name_model)?;
        *kept = Some((lists.clone(), Arc::clone(&detector)));
        Ok(detector)
    }

    /// Whether masking is as strong as the config asks.
    pub(crate) fn ready_to_send(&self) -> Result<(), Halt> {
        if self.masking.names && self.name_model.get().is_none() {
            return Err(Halt::NoNameModel);
        }
        Ok(())
    }

    /// The model clients, under the admin's endpoint and region as they are now.
    pub(crate) async fn models(&self) -> Result<Option<Arc<Models>>, Halt> {
        let policy = self.policy()?;
        let pins = Pins {
            endpoint: policy.settings().endpoint.clone(),
            region: policy.settings().region.clone(),
        };
        let mut kept = self.models.lock().await;
        if let Some((_, models)) = kept.as_ref().filter(|(under, _)| *under == pins) {
            return Ok(models.clone());
        }
        let models = Models::connect(&self.model_config, &pins, self.stored_model_key())
            .await?
            .map(Arc::new);
        *kept = Some((pins, models.clone()));
        Ok(models)
    }

    /// Commits the entries together.
    pub(crate) fn record(&self, entries: Vec<Entry>) -> Result<(), Halt> {
        for entry in &entries {
            tracing::debug!(task = entry.task, event = %entry.event, action = entry.action, millis = entry.millis);
        }
        blocking(|| self.log.append_all(entries)).map_err(Halt::log)?;
        Ok(())
    }

    /// Puts this port out of the agent's reach.
    pub(crate) fn guard_console_port(&self, port: u16) {
        locked(&self.console_ports).insert(port);
    }

    pub(crate) fn console_ports(&self) -> Vec<u16> {
        // `hushgate do` has no console, but another process of this user's may.
        let mut ports = Invitation::running_ports(&self.home).unwrap_or_default();
        ports.extend(locked(&self.console_ports).iter());
        ports
    }
}
