//! The log's handle, and appends that share a disk sync.

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use chrono::Utc;

use crate::files::{self, Lock};
use crate::record::Draft;
use crate::writer::Writer;
use crate::{Archive, Entry, Error, Event, KeyStore, Keys, Result};

/// The audit log in one folder. Any number of threads and processes may use it at once.
pub struct Log {
    archive: Archive,
    writer: Arc<Mutex<Writer>>,
    /// For appends that find the writer busy.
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
        let writer = Arc::new(Mutex::new(writer));
        let (shared, (queue, appends)) = (Arc::clone(&writer), mpsc::channel());
        let appender = thread::Builder::new()
            .name("audit".into())
            .spawn(move || commit_in_groups(&shared, &appends))
            .map_err(Error::file(folder))?;
        Ok(Self {
            archive: Archive {
                folder: folder.to_owned(),
                keys: keys.clone(),
            },
            writer,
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
        // Waking another thread, and being woken by it, takes as long as the commit.
        if let Ok(mut writer) = self.writer.try_lock() {
            return writer.commit(|commit| commit.push_all(drafts));
        }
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
fn commit_in_groups(writer: &Mutex<Writer>, appends: &Receiver<Append>) {
    while let Ok(first) = appends.recv()
        && let Ok(mut writer) = writer.lock()
    {
        let (groups, waiting): (Vec<_>, Vec<_>) = std::iter::once(first)
            .chain(appends.try_iter())
            .map(|append| (append.drafts, append.done))
            .unzip();
        let committed = writer.commit(|commit| {
            let last_of_each = groups.into_iter().map(|drafts| commit.push_all(drafts));
            last_of_each.collect::<Result<Vec<_>>>()
        });
        for (index, done) in waiting.into_iter().enumerate() {
            let result = committed.as_ref().map(|seqs| seqs[index]);
            let _ = done.send(result.map_err(Error::clone));
        }
    }
}
