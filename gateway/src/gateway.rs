//! What all tasks share: the rules, the log and the detector.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use hushgate_audit::{Archive, Entry, Event, Keys, Log};
use hushgate_meaning::Interpreter;
use hushgate_policy::{Masking, Policy};
use hushgate_vault::Detector;
use hushgate_vault::relay::Replies;

use crate::hub::{self, Channels, Hub, Utterance};
use crate::rulebook::Rulebook;
use crate::{Halt, Home, Limits, MaskingConfig, blocking, locked};

/// The task id of records that belong to no task.
pub const NO_TASK: &str = "-";

/// The enforcing core of one process. Work goes through it as a [`Task`](crate::Task).
///
/// Its holder can't answer a question, nor write to the log:
///
/// ```compile_fail,E0599
/// use hushgate_gateway::{Gateway, hub::Channel};
/// fn answer(gateway: &Gateway) {
///     gateway.hub().attend(Channel::Terminal);
/// }
/// ```
///
/// ```compile_fail,E0599
/// fn write(gateway: &hushgate_gateway::Gateway, entry: hushgate_audit::Entry) {
///     gateway.archive().append(entry);
/// }
/// ```
pub struct Gateway {
    home: Home,
    keys: Keys,
    log: Log,
    rulebook: Rulebook,
    hub: Arc<Hub>,
    pub(crate) masking: MaskingConfig,
    pub(crate) limits: Limits,
    pub(crate) replies: Replies,
    /// The standing looks that are on record, each with the hash of the rules that allowed it.
    pub(crate) glances: Mutex<Vec<(String, String)>>,
    pub(crate) name_model: OnceLock<Interpreter>,
    /// It follows the rules, so it is kept with what it was built from.
    detector: Mutex<Option<(Masking, Arc<Detector>)>>,
}

impl Gateway {
    /// Reads the rules and opens the log. It uses no network. The channels are for people alone.
    pub fn open(
        home: Home,
        masking: MaskingConfig,
        limits: Limits,
    ) -> Result<(Arc<Self>, Channels), Halt> {
        let rulebook = Rulebook::open(&home).map_err(|error| Halt::Rules(error.to_string()))?;
        home.create()
            .map_err(|error| Halt::Log(format!("{}: {error}", home.folder().display())))?;
        let keys = Keys::open(home.folder(), home.key_store()).map_err(Halt::log)?;
        let channels = Channels::new(Duration::from_secs(limits.answer_seconds.get().into()));
        let gateway = Arc::new(Self {
            log: Log::open(home.folder(), &keys).map_err(Halt::log)?,
            hub: channels.hub(),
            home,
            keys,
            rulebook,
            masking,
            limits,
            replies: Replies::default(),
            glances: Mutex::default(),
            name_model: OnceLock::new(),
            detector: Mutex::default(),
        });
        gateway.policy()?;
        Ok((gateway, channels))
    }

    /// Where this user's files are.
    pub fn home(&self) -> &Home {
        &self.home
    }

    /// The owner's keys, for sealing what is stored.
    pub fn keys(&self) -> &Keys {
        &self.keys
    }

    /// The audit log, for reading.
    pub fn archive(&self) -> &Archive {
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
        policy.map_err(|error| Halt::Rules(error.to_string()))
    }

    /// The most steps and US dollars that a task may take, by the config and these rules.
    pub fn caps(&self, policy: &Policy) -> (u32, f64) {
        let (steps, spend, ruled) = (
            self.limits.steps.get(),
            self.limits.spend.0,
            policy.settings(),
        );
        (
            steps.min(ruled.max_steps.unwrap_or(steps)),
            spend.min(ruled.max_spend.unwrap_or(spend)),
        )
    }

    /// Whether the config or these rules forbid sending images.
    pub fn text_only(&self, policy: &Policy) -> bool {
        self.masking.text_only || policy.settings().text_only
    }

    /// Finds names and reads controls with the model in this folder. Until this is called, nothing is
    /// sent to a model, unless the config turns names off.
    pub fn use_name_model(&self, folder: PathBuf) {
        if self.name_model.set(Interpreter::new(folder)).is_ok() {
            *locked(&self.detector) = None;
        }
    }

    /// The detector for the rules in force.
    pub fn detector(&self) -> Result<Arc<Detector>, Halt> {
        self.detector_for(&*self.policy()?)
    }

    pub(crate) fn detector_for(&self, policy: &Policy) -> Result<Arc<Detector>, Halt> {
        let lists = &policy.settings().masking;
        let mut kept = locked(&self.detector);
        if let Some((_, detector)) = kept.as_ref().filter(|(from, _)| from == lists) {
            return Ok(Arc::clone(detector));
        }
        let name_model = self.name_model.get().map(|it| it.folder().clone());
        let detector = self.masking.detector(policy, name_model, &|news| {
            self.hub.publish(hub::Event::Notice(Utterance::open(news)))
        })?;
        *kept = Some((lists.clone(), Arc::clone(&detector)));
        Ok(detector)
    }

    /// Whether masking is as strong as the config asks.
    pub(crate) fn ready_to_send(&self, policy: &Policy) -> Result<(), Halt> {
        // The config was read before this admin's file came.
        if let Some(lock) = self.masking.clone().hold_to(policy).pop() {
            return Err(Halt::Rules(format!("{lock} Start Hushgate again.")));
        }
        if self.masking.names && self.name_model.get().is_none() {
            return Err(Halt::NoNameModel);
        }
        blocking(|| Ok(self.detector_for(policy)?.warm_up()?))
    }

    /// Commits the entries together.
    pub(crate) fn record(&self, entries: Vec<Entry>) -> Result<(), Halt> {
        for entry in &entries {
            tracing::debug!(task = entry.task, event = %entry.event, action = entry.action, millis = entry.millis);
        }
        blocking(|| self.log.append_all(entries)).map_err(Halt::log)?;
        Ok(())
    }
}
