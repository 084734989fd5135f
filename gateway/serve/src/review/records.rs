//! This machine's log and an office's logs, read in the same way.

use std::path::PathBuf;

use hushgate_audit::{Archive, Filter, Office, Record, Result};

use super::words;

/// Records to review.
pub trait Records {
    /// Calls `visit` with each that matches, oldest first.
    fn visit(&self, filter: &Filter, visit: &mut dyn FnMut(&Record) -> Result<()>) -> Result<()>;

    /// Whether the records can be believed, in sentences.
    fn standing(&self) -> Vec<String>;

    /// The id of the task that `name` means: an id, the start of just one id, or `last`.
    fn task_named(&self, name: &str) -> Result<String>;
}

impl Records for Archive {
    fn visit(&self, filter: &Filter, visit: &mut dyn FnMut(&Record) -> Result<()>) -> Result<()> {
        self.each(filter, |record| visit(&record))
    }

    fn standing(&self) -> Vec<String> {
        vec![self.verify().map_or_else(
            |error| format!("Not whole: {error}."),
            |it| format!("The log is whole: {}.", words::count(it.records, "record")),
        )]
    }

    fn task_named(&self, name: &str) -> Result<String> {
        self.find_task(name)
    }
}

impl Records for Office {
    fn visit(&self, filter: &Filter, visit: &mut dyn FnMut(&Record) -> Result<()>) -> Result<()> {
        self.matching(filter).try_for_each(visit)
    }

    fn standing(&self) -> Vec<String> {
        let machines = self.machines.iter().map(|it| {
            let state = Some(words::faults(it).join("; "))
                .filter(|it| !it.is_empty())
                .unwrap_or("verified".into());
            format!(
                "{}, log {}: {}, {state}.",
                words::who(&it.user, &it.device),
                it.log,
                words::count(it.records, "record")
            )
        });
        let unheard = self
            .unheard
            .iter()
            .map(|key| format!("Silent: nothing here is from the key in {key}."));
        machines
            .chain(unheard)
            .chain(
                self.skipped
                    .iter()
                    .map(|file| format!("{file} holds no record and no key.")),
            )
            .collect()
    }

    fn task_named(&self, name: &str) -> Result<String> {
        self.find_task(name)
    }
}

/// Where other machines' logs and keys are.
#[derive(Clone, Debug)]
pub struct Sources {
    /// A folder of exports, or a collector's file.
    pub from: PathBuf,
    /// Files of public keys, or folders of them.
    pub keys: Vec<PathBuf>,
}

impl Sources {
    /// Reads them as they are now.
    pub fn read(&self) -> Result<Office> {
        Office::read(&self.from, &self.keys, chrono::Utc::now())
    }
}
