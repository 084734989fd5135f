//! The log's handle, and appends that share a disk sync.

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread::{self, JoinHandle};

use chrono::Utc;

use crate::files::{self, Lock};
use crate::record::Draft;
use crate::writer::Writer;
use crate::{Archive, Entry, Error, Event, KeyStore, Keys, Result};

/// The audit log in one folder. Any number of threads and processes may use it at once.
pub struct Log {
    archive: Archive,
    queue: Option<Sender<Append>>,
    appender: Option<JoinHandle<()>>,
}

struct Append {
    drafts: Vec<Draft>,
    done: SyncSender<Result<u64>>,
}

impl Log {
    /// The task of records about the log itself.
    pub const OWN_TASK: &str = "log";

    /// Opens the log in `folder`, creating or migrating it as needed.
    ///
    /// A log whose records were tampered with still opens, so that it can be read.
    pub fn open(folder: &Path, keys: &Keys) -> Result<Self> {
        let writer = Writer::open(folder, keys).map_err(Error::closing)?;
        let (queue, appends) = mpsc::channel();
        let appender = thread::Builder::new()
            .name("audit".into())
            .spawn(move || commit_in_groups(writer, &appends))
            .map_err(Error::file(folder))?;
        Ok(Self {
            archive: Archive {
                folder: folder.to_owned(),
                keys: keys.clone(),
            },
            queue: Some(queue),
            appender: Some(appender),
        })
    }

    /// Opens the log in `folder` if there is one, and creates none.
    pub fn find(folder: &Path, keys: &Keys) -> Result<Option<Self>> {
        let exists = |name| folder.join(name).exists();
        (exists(files::DATABASE) || exists(files::HEAD))
            .then(|| Self::open(folder, keys))
            .transpose()
    }

    /// Moves a damaged log into a dated folder beside it, and begins a new one whose first record
    /// says so. Returns that folder.
    pub fn restart(folder: &Path, store: KeyStore, reason: &str) -> Result<PathBuf> {
        let name = Utc::now().format("audit-%Y%m%d-%H%M%S%.3f").to_string();
        let aside = folder.join(&name);
        files::create_folder(&aside)?;
        let lock = Lock::take(folder, files::WRITE_LOCK)?;
        for name in [
            files::WRITE_AHEAD,
            files::SHARED_MEMORY,
            files::DATABASE,
            files::HEAD,
        ] {
            let path = folder.join(name);
            if path.exists() {
                fs::rename(&path, aside.join(name)).map_err(Error::file(&path))?;
            }
        }
        drop(lock);
        let entry = Entry::new(Self::OWN_TASK, Event::Restart)
            .with_text("reason", reason)
            .with_text("detail", format!("the old log is in {name}"));
        Self::open(folder, &Keys::open(folder, store)?)?.append(entry)?;
        Ok(aside)
    }

    /// Commits one record and returns its sequence number. It is on disk when this returns.
    pub fn append(&self, entry: Entry) -> Result<u64> {
        self.append_all(vec![entry])
    }

    /// Commits the records in a row, all or none, and returns the last one's sequence number.
    pub fn append_all(&self, entries: Vec<Entry>) -> Result<u64> {
        let drafts = (entries.into_iter())
            .map(|entry| Draft::new(entry, &self.keys))
            .collect::<Result<_>>()?;
        let (done, committed) = mpsc::sync_channel(1);
        (self.queue.as_ref())
            .and_then(|queue| queue.send(Append { drafts, done }).ok())
            .and_then(|()| committed.recv().ok())
            .unwrap_or_else(|| Err(Error::Database("its writer has stopped".into())))
    }
}

impl Deref for Log {
    type Target = Archive;

    fn deref(&self) -> &Archive {
        &self.archive
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        // Closing the database folds its write-ahead file in, which leaves one file to copy.
        self.queue = None;
        if let Some(appender) = self.appender.take() {
            let _ = appender.join();
        }
    }
}

/// Whatever arrives during one disk sync goes into the next commit together.
fn commit_in_groups(mut writer: Writer, appends: &Receiver<Append>) {
    while let Ok(first) = appends.recv() {
        let (groups, waiting): (Vec<_>, Vec<_>) = std::iter::once(first)
            .chain(appends.try_iter())
            .map(|append| (append.drafts, append.done))
            .unzip();
        let committed = writer.commit(|commit| {
            let mut last_of_each = Vec::with_capacity(groups.len());
            for drafts in groups {
                for draft in drafts {
                    commit.push(draft)?;
                }
                last_of_each.push(commit.seq);
            }
            Ok(last_of_each)
        });
        for (index, done) in waiting.into_iter().enumerate() {
            let result = committed.as_ref().map(|seqs| seqs[index]);
            let _ = done.send(result.map_err(Error::clone));
        }
    }
}
