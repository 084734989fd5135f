//! The tools' shared state, and how much of it one call may reach.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use hushgate_audit::Keys;
use hushgate_bert::Embedder;
use tokio::sync::OnceCell;

use crate::clock::Zone;
use crate::error::{Result, blocking, failed};
use crate::handles::Handles;
use crate::http::Http;
use crate::kept::{Journal, Step};
use crate::programs::Programs;
use crate::secret::Secret;
use crate::store::Store;
use crate::{Host, Settings};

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

/// Every tool, for one user. Clones share their state.
#[derive(Clone)]
pub struct Services {
    pub(crate) shared: Arc<Shared>,
    /// The areas that the gate has let this call read. Outside a call there is none.
    pub(crate) reach: Vec<&'static str>,
    /// Whether no outside content can have shaped what this call stores.
    pub(crate) is_users_own: bool,
    /// The call's place in the log, under which its changes are kept.
    pub(crate) step: Step,
    /// Whether the request is only a question, for which nothing is changed unasked.
    pub is_only_asked: bool,
}

/// What all calls share.
pub struct Shared {
    pub(crate) settings: Settings,
    pub(crate) places: Places,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) store: Store,
    /// What has been changed, and can be put back.
    pub journal: Journal,
    pub(crate) http: Http,
    pub(crate) programs: Programs,
    pub(crate) event_kit: Option<Arc<dyn hushgate_eventkit::Store>>,
    /// The area of the latest call, for a follow-up such as "no, say ten minutes".
    pub(crate) latest_area: Mutex<Option<(&'static str, Instant)>>,
    /// See [`Services::take_requests`].
    pub(crate) requests: Mutex<Vec<String>>,
    /// Loaded on first use.
    pub(crate) embedder: OnceCell<Arc<Embedder>>,
    /// A refresh token, and the access token that it last gave.
    pub(crate) google_token: tokio::sync::Mutex<Option<(Secret, Secret)>>,
    pub(crate) mails: Handles,
    pub(crate) events: Handles,
    pub(crate) tabs: Handles,
    pub(crate) links: Handles,
    pub(crate) notes: Handles,
    pub(crate) reminders: Handles,
}

impl Deref for Services {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.shared
    }
}

impl Services {
    /// Opens the store. It uses no network and loads no model.
    pub fn open(
        settings: Settings,
        places: Places,
        keys: Keys,
        host: Arc<dyn Host>,
    ) -> Result<Self> {
        let shared = Arc::new(Shared {
            store: Store::open(&places.state, keys.clone())?,
            journal: Journal {
                state: places.state.clone(),
                keys,
            },
            settings,
            places,
            host,
            http: Http::default(),
            latest_area: Mutex::default(),
            requests: Mutex::default(),
            programs: Programs::of_this_system(),
            event_kit: hushgate_eventkit::system(),
            embedder: OnceCell::new(),
            google_token: tokio::sync::Mutex::default(),
            mails: Handles::new('m', "mail_search"),
            events: Handles::new('e', "calendar_list"),
            tabs: Handles::new('t', "tab_list"),
            links: Handles::new('l', "page_links"),
            notes: Handles::new('n', "note_search"),
            reminders: Handles::new('r', "reminders_list"),
        });
        Ok(Self {
            shared,
            reach: Vec::new(),
            is_users_own: false,
            is_only_asked: false,
            step: Step::default(),
        })
    }

    /// Whatever fetches an area's data calls this first.
    pub(crate) fn may_read(&self, area: &str) -> Result<()> {
        self.reach
            .contains(&area)
            .then_some(())
            .ok_or_else(|| failed(format!("the rules keep the {area} from being read")))
    }

    /// The items whose text has the query's words, and not merely as pieces of a value.
    pub(crate) async fn matching<T: Send + 'static>(
        &self,
        items: Vec<(T, String)>,
        query: &str,
    ) -> Result<Vec<T>> {
        let (host, query) = (Arc::clone(&self.host), query.to_owned());
        let kept = move |(item, text): (T, String)| {
            host.matches(&text, &query)
                .map(|is_kept| is_kept.then_some(item))
                .map_err(failed)
                .transpose()
        };
        blocking(move || items.into_iter().filter_map(kept).collect()).await
    }

    /// Looked up each time, since a laptop travels while the listener runs.
    pub(crate) fn zone(&self) -> Zone {
        self.settings.time_zone.unwrap_or_else(Zone::of_system)
    }
}
