//! The tools' shared state, and the only way to run one.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use hushgate_audit::Keys;
use hushgate_gateway::Permit;
use hushgate_policy::{Action, ToolCall};
use serde_json::Value;

use crate::error::{Result, invalid};
use crate::handles::Handles;
use crate::http::Http;
use crate::programs::Programs;
use crate::store::Store;
use crate::{Error, Host, Output, Settings, Trust, browser, calendar, mail, memory, skills};

/// The paths that the tools work with.
#[derive(Clone, Debug)]
pub struct Places {
    /// Hushgate's own folder, for the store and the skills.
    pub state: PathBuf,
    /// The user's home, which `~` stands for.
    pub user: PathBuf,
    /// Hushgate's own binary, which reads documents.
    pub program: PathBuf,
}

/// Every tool, for one user.
pub struct Services {
    pub(crate) settings: Settings,
    pub(crate) places: Places,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) store: Store,
    pub(crate) http: Http,
    pub(crate) programs: Programs,
    /// The area of the latest call, for a follow-up such as "no, say ten minutes".
    pub(crate) latest_area: Mutex<Option<(&'static str, Instant)>>,
    pub(crate) embedder: memory::Embedder,
    pub(crate) google_token: calendar::google::TokenCache,
    pub(crate) mails: Handles<mail::MailRef>,
    pub(crate) events: Handles<calendar::EventRef>,
    pub(crate) tabs: Handles<browser::Tab>,
    pub(crate) links: Handles<String>,
    pub(crate) notes: Handles<String>,
}

impl Services {
    /// Opens the store. It uses no network and loads no model.
    pub fn open(
        settings: Settings,
        places: Places,
        keys: Keys,
        host: Arc<dyn Host>,
    ) -> Result<Self> {
        Ok(Self {
            store: Store::open(&places.state, keys)?,
            settings,
            places,
            host,
            http: Http::default(),
            latest_area: Mutex::default(),
            programs: Programs::of_this_system(),
            embedder: memory::Embedder::default(),
            google_token: calendar::google::TokenCache::default(),
            mails: Handles::new('m', "mail_search"),
            events: Handles::new('e', "calendar_list"),
            tabs: Handles::new('t', "tab_list"),
            links: Handles::new('l', "page_links"),
            notes: Handles::new('n', "note_search"),
        })
    }

    /// Resolves a model's arguments into the exact call that would run. It changes nothing.
    pub async fn prepare(&self, name: &str, arguments: &Value) -> Result<ToolCall> {
        let (area, tool) = self.find_ready(name)?;
        self.note_use_of(area);
        let mut call = (tool.prepare)(self, arguments.clone()).await?;
        if call.place.is_empty() {
            call.place = area.name.to_owned();
        }
        Ok(call)
    }

    /// Carries out the call that the permit holds.
    pub async fn run(&self, permit: Permit) -> Result<Output> {
        let approved = permit.spend().map_err(|_| Error::Stopped)?;
        let Action::Tool(call) = approved.action() else {
            return Err(invalid("the permit is not for a tool"));
        };
        tokio::select! {
            biased;
            output = self.perform(call) => output,
            () = approved.until_stopped() => Err(if call.effects.is_empty() {
                Error::Stopped
            } else {
                Error::Unclear(format!("stopped while trying to {}", call.summary))
            }),
        }
    }

    pub(crate) async fn perform(&self, call: &ToolCall) -> Result<Output> {
        let (area, tool) = self.find_ready(&call.name)?;
        let mut output = (tool.run)(self, call.arguments.clone()).await?;
        if output.source.is_empty() {
            output.source.clone_from(&call.place);
        }
        output.unlocks.extend(self.ready_in(area));
        // Outside text never widens the offer. Only the user's own steps do.
        if output.trust == Trust::Skill {
            output.unlocks.extend(self.offer(&output.text));
        }
        Ok(output)
    }

    /// What a model should know beside a request: the time, the skills' names, memories that
    /// bear on it, and the latest tasks if it refers back.
    pub async fn background(&self, request: &str) -> Vec<String> {
        let mut lines = vec![format!("It is now {}.", self.zone().now_in_words())];
        if self.has(&skills::AREA) {
            lines.extend(skills::background(self));
        }
        if self.has(&memory::AREA) {
            match memory::background(self, request).await {
                Ok(remembered) => lines.extend(remembered),
                Err(error) => lines.push(format!("The memory is not available: {error}")),
            }
        }
        lines
    }

    /// Keeps a finished task for a day, so that a later request can refer to it.
    pub fn finished(&self, request: &str, reply: &str) -> Result<()> {
        if self.has(&memory::AREA) {
            memory::keep_recent(self, request, reply)?;
        }
        Ok(())
    }
}
