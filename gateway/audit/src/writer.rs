//! Commits: the only code that extends the chain.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use chrono::{SubsecRound, Utc};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use crate::checkpoint::{self, Checkpoint, INTERVAL};
use crate::files::{self, Lock};
use crate::hash::hash;
use crate::keys::random;
use crate::record::{Draft, Facet, NO_HASH};
use crate::{Error, Keys, Result, schema};

pub(crate) struct Writer {
    db: Connection,
    folder: PathBuf,
    keys: Keys,
    /// SQLite would go on writing to files that were deleted or replaced under it.
    inodes: [Option<u64>; 2],
    /// The checkpoint last written here, whose signature needs no second look.
    known: Option<Checkpoint>,
}

impl Writer {
    pub(crate) fn open(folder: &Path, keys: &Keys) -> Result<Self> {
        files::create_folder(folder)?;
        let _lock = Lock::take(folder, files::WRITE_LOCK)?;
        let path = folder.join(files::DATABASE);
        let has_head = folder.join(files::HEAD).exists();
        if !has_head && !path.exists() {
            // SQLite gives its side files the mode of this one.
            files::open_private(&path)?;
        }
        let mut db = schema::connect(folder)?;
        let is_new = !has_head && schema::version(&db)? == 0;
        if is_new {
            db.pragma_update(None, "journal_mode", "WAL")?;
        } else {
            schema::check(&db)?;
        }
        let setup = db.transaction()?;
        schema::migrate(&setup)?;
        if is_new {
            Checkpoint::sign(keys, &hex::encode(random::<8>()?), 0, NO_HASH).insert(&setup)?;
        }
        setup.commit()?;
        let latest = Checkpoint::latest(&db)?;
        if !has_head && latest.seq == 0 {
            latest.create_head(folder)?;
        }
        Ok(Self {
            db,
            folder: folder.to_owned(),
            keys: keys.clone(),
            inodes: inodes(folder),
            known: None,
        })
    }

    /// Runs `work` in one transaction, signs the chain's new end and syncs it to disk. It refuses a
    /// log whose end was tampered with, because a fresh signature would vouch for the damage.
    pub(crate) fn commit<T>(
        &mut self,
        work: impl FnOnce(&mut Commit<'_>) -> Result<T>,
    ) -> Result<T> {
        let _lock = Lock::take(&self.folder, files::WRITE_LOCK)?;
        if inodes(&self.folder) != self.inodes {
            return Err(Error::broken("audit.db was removed or replaced while in use").closing());
        }
        let transaction = (self.db).transaction_with_behavior(TransactionBehavior::Immediate)?;
        let head = Checkpoint::read_head(&self.folder).map_err(Error::closing)?;
        let (key, known) = (self.keys.public(), self.known.as_ref());
        let start = checkpoint::check_end(&transaction, head.as_ref(), &key, known)
            .map_err(Error::closing)?;

        let mut commit = Commit {
            db: &transaction,
            keys: &self.keys,
            log: &start.log,
            seq: start.seq,
            hash: start.hash.clone(),
        };
        let result = work(&mut commit)?;
        if commit.seq == start.seq {
            return Ok(result);
        }
        let end = Checkpoint::sign(&self.keys, &start.log, commit.seq, &commit.hash);
        if start.seq == 0 || !start.seq.is_multiple_of(INTERVAL) {
            transaction
                .prepare_cached("DELETE FROM checkpoints WHERE seq = ?")?
                .execute([start.seq.cast_signed()])?;
        }
        if !end.seq.is_multiple_of(INTERVAL) {
            end.insert(&transaction)?;
        }
        transaction.commit()?;
        end.update_head(&self.folder)?;
        self.known = Some(end);
        Ok(result)
    }
}

fn inodes(folder: &Path) -> [Option<u64>; 2] {
    [files::DATABASE, files::WRITE_AHEAD]
        .map(|name| fs::metadata(folder.join(name)).ok().map(|file| file.ino()))
}

/// An open transaction, and the end of the chain within it.
pub(crate) struct Commit<'a> {
    pub(crate) db: &'a Connection,
    keys: &'a Keys,
    log: &'a str,
    pub(crate) seq: u64,
    hash: String,
}

impl Commit<'_> {
    pub(crate) fn push(
        &mut self,
        Draft {
            mut record,
            parts,
            long_text,
        }: Draft,
    ) -> Result<u64> {
        self.seq += 1;
        record.seq = self.seq;
        record.time = Utc::now().trunc_subsecs(3);
        record.prev = std::mem::take(&mut self.hash);
        let body = serde_json::to_string(&record)?;
        self.hash = hash(body.as_bytes());

        let seq = self.seq.cast_signed();
        let (time, task) = (record.time.timestamp_millis(), record.task.clone());
        let facet = self.facet_id(&record.into())?;
        self.db
            .prepare_cached("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)")?
            .execute(params![seq, time, task, facet, self.hash, body])?;
        for (part, sealed) in parts {
            self.db
                .prepare_cached(&format!("INSERT INTO {} VALUES (?, ?)", part.table()))?
                .execute(params![seq, sealed])?;
        }
        long_text
            .map(|text| crate::pieces::store(self.db, self.keys, seq, &text))
            .transpose()?;
        if self.seq.is_multiple_of(INTERVAL) {
            Checkpoint::sign(self.keys, self.log, self.seq, &self.hash).insert(self.db)?;
        }
        Ok(self.seq)
    }

    /// Returns the last one's sequence number.
    pub(crate) fn push_all(&mut self, drafts: Vec<Draft>) -> Result<u64> {
        (drafts.into_iter()).try_fold(self.seq, |_, draft| self.push(draft))
    }

    fn facet_id(&self, facet: &Facet) -> Result<i64> {
        let body = serde_json::to_string(facet)?;
        let known = (self.db)
            .prepare_cached("SELECT id FROM facets WHERE body = ?")?
            .query_row([&body], |row| row.get(0))
            .optional()?;
        match known {
            Some(id) => Ok(id),
            None => Ok((self.db)
                .prepare_cached("INSERT INTO facets (body) VALUES (?)")?
                .insert([&body])?),
        }
    }
}
