//! Checking a whole log, on every core and in constant memory.

mod erased;
mod records;

use std::num::NonZero;
use std::path::Path;
use std::{panic, thread};

use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;

use self::records::{Checker, INDEXES};
use crate::checkpoint::{self, Checkpoint, INTERVAL};
use crate::files::{self, Lock};
use crate::{Archive, Error, Keys, Result, schema};

/// Beyond this, the disk sets the pace.
const MOST_WORKERS: usize = 8;

/// A log that is whole.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// How many records it holds.
    pub records: u64,
    /// How many older ones retention has removed.
    pub pruned: u64,
    /// Its signed end.
    pub checkpoint: Checkpoint,
}

/// Checks every record, sealed part, checkpoint and index of the log in `folder`. It creates and
/// mends nothing. The first fault comes back as [`Error::Broken`].
pub fn verify(folder: &Path, keys: &Keys) -> Result<Verified> {
    verified_snapshot(folder, keys).map(|(_, verified)| verified)
}

impl Archive {
    /// Runs [`verify`] on this log.
    pub fn verify(&self) -> Result<Verified> {
        verify(&self.folder, &self.keys)
    }

    /// It differs once any of the log's files has been written to, by whatever means.
    pub fn stamp(&self) -> Vec<Option<[i64; 4]>> {
        use std::os::unix::fs::MetadataExt;
        let stamp = |name| {
            self.folder.join(name).metadata().ok().map(|it| {
                [
                    it.ino().cast_signed(),
                    it.len().cast_signed(),
                    it.ctime(),
                    it.ctime_nsec(),
                ]
            })
        };
        [files::DATABASE, files::WRITE_AHEAD, files::HEAD, files::KEY]
            .map(stamp)
            .into()
    }

    /// Checks that the log still holds what a checkpoint kept elsewhere vouches for. This finds
    /// what no local check can: the whole folder put back to an earlier state.
    pub fn verify_holds(&self, kept: &Checkpoint) -> Result<()> {
        if !kept.is_signed_by(&self.keys.public()) {
            return Err(Error::broken(
                "the checkpoint is not signed by this owner's key",
            ));
        }
        let db = self.snapshot()?;
        let latest = Checkpoint::latest(&db)?;
        if latest.log != kept.log {
            return Err(Error::broken(
                "this is not the log that the checkpoint names",
            ));
        }
        if latest.seq < kept.seq {
            let problem = format!("is missing: the log had reached record {}", kept.seq);
            return Err(Error::at(latest.seq + 1, problem));
        }
        let sql = "SELECT hash FROM records WHERE seq = ?";
        let found: Option<String> = db
            .query_row(sql, [kept.seq.cast_signed()], |row| row.get(0))
            .optional()?;
        match found {
            Some(hash) if hash == kept.hash => Ok(()),
            Some(_) => Err(Error::at(
                kept.seq,
                "is not the one that the checkpoint names",
            )),
            None => Err(Error::Invalid(format!(
                "retention has removed record {}; use a later checkpoint",
                kept.seq
            ))),
        }
    }
}

pub(crate) fn verified_snapshot(folder: &Path, keys: &Keys) -> Result<(Connection, Verified)> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    // With the snapshot's own connection, that is at least one for each index.
    let mut snapshot = Snapshot::take(folder, cores.clamp(2, MOST_WORKERS))?;
    let checker = Checker::new(&snapshot.db, keys)?;

    let stretches = checker.stretches(snapshot.workers.len()).into_iter();
    let sums = snapshot.share(stretches, |db, stretch| checker.walk(db, stretch))?;
    let checkpoint = snapshot.check_end(keys)?;
    snapshot.share(0..INDEXES.len(), |db, index| {
        let expected = sums
            .iter()
            .fold(0, |sum, more| more[index].wrapping_add(sum));
        checker.check_index(db, index, expected)
    })?;

    let pruned = checker.pruned();
    let verified = Verified {
        records: checkpoint.seq.saturating_sub(pruned),
        pruned,
        checkpoint,
    };
    Ok((snapshot.db, verified))
}

/// Checks the oldest records, as far as the first checkpoint at or after `seq`.
pub(crate) fn verify_through(folder: &Path, keys: &Keys, seq: u64) -> Result<()> {
    let snapshot = Snapshot::take(folder, 0)?;
    let end = seq.next_multiple_of(INTERVAL).cast_signed();
    Checker::new(&snapshot.db, keys)?.walk(&snapshot.db, i64::MIN..=end)?;
    snapshot.check_end(keys).map(drop)
}

/// The head, and connections that all see the database as it was at the same moment.
struct Snapshot {
    head: Option<Checkpoint>,
    db: Connection,
    workers: Vec<Connection>,
}

impl Snapshot {
    fn take(folder: &Path, workers: usize) -> Result<Self> {
        let begin = || -> Result<Connection> {
            let db = schema::connect(folder)?;
            schema::stand_in_for_migrations(&db)?;
            // A transaction's view is fixed by its first read.
            db.execute_batch("BEGIN")?;
            schema::version(&db)?;
            Ok(db)
        };
        let no_commits = Lock::take(folder, files::WRITE_LOCK)?;
        let snapshot = Self {
            head: Checkpoint::read_head(folder)?,
            db: begin()?,
            workers: (0..workers).map(|_| begin()).collect::<Result<_>>()?,
        };
        drop(no_commits);
        schema::check(&snapshot.db)?;
        Ok(snapshot)
    }

    fn check_end(&self, keys: &Keys) -> Result<Checkpoint> {
        checkpoint::check_end(&self.db, self.head.as_ref(), &keys.public(), None)
    }

    /// Gives each job a connection and a thread, and returns the results or the earliest failure.
    fn share<Job: Send, T: Send>(
        &mut self,
        jobs: impl Iterator<Item = Job>,
        work: impl Fn(&Connection, Job) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let work = &work;
        thread::scope(|scope| {
            let connections = self.workers.iter_mut().chain([&mut self.db]);
            let running: Vec<_> = (connections.zip(jobs))
                .map(|(db, job)| scope.spawn(move || work(db, job)))
                .collect();
            (running.into_iter())
                .map(|thread| {
                    thread
                        .join()
                        .unwrap_or_else(|cause| panic::resume_unwind(cause))
                })
                .collect()
        })
    }
}
