//! Signed statements of where the chain stood, and the copy kept outside the database.

use std::os::unix::fs::FileExt;
use std::path::Path;

use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};

use crate::record::NO_HASH;
use crate::{Error, Keys, PublicKey, Result, files, schema};

/// Besides the latest, the database keeps the checkpoint of every thousandth record. They narrow
/// down where a rewritten chain begins.
pub(crate) const INTERVAL: u64 = 1000;

/// The head is padded to one disk sector and overwritten in place: a crash leaves the old one or
/// the new one, and a full disk can't refuse it.
const HEAD_SIZE: usize = 512;

/// The owner's signature on the hash of one record, and so on every record before it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The format's version.
    pub version: u32,
    /// The random id that the log got when it was created.
    pub log: String,
    /// The record.
    pub seq: u64,
    /// Its hash.
    pub hash: String,
    /// Ed25519, over `hushgate checkpoint VERSION LOG SEQ HASH`.
    pub signature: String,
}

impl Checkpoint {
    pub(crate) fn sign(keys: &Keys, log: &str, seq: u64, hash: &str) -> Self {
        let mut checkpoint = Self {
            version: 1,
            log: log.to_owned(),
            seq,
            hash: hash.to_owned(),
            signature: String::new(),
        };
        checkpoint.signature = keys.sign(&checkpoint.message());
        checkpoint
    }

    /// Whether the holder of `key` made it.
    pub fn is_signed_by(&self, key: &PublicKey) -> bool {
        key.signed(&self.message(), &self.signature)
    }

    fn message(&self) -> String {
        let Self {
            version,
            log,
            seq,
            hash,
            ..
        } = self;
        format!("hushgate checkpoint {version} {log} {seq} {hash}")
    }

    pub(crate) fn insert(&self, db: &Connection) -> Result<()> {
        db.prepare_cached("INSERT INTO checkpoints VALUES (?, ?, ?, ?)")?
            .execute(params![
                self.seq.cast_signed(),
                self.log,
                self.hash,
                self.signature
            ])?;
        Ok(())
    }

    pub(crate) fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            version: 1,
            seq: schema::seq(row, 0)?,
            log: row.get(1)?,
            hash: row.get(2)?,
            signature: row.get(3)?,
        })
    }

    /// The database's latest checkpoint, not yet checked.
    pub(crate) fn latest(db: &Connection) -> Result<Self> {
        db.prepare_cached("SELECT * FROM checkpoints ORDER BY seq DESC LIMIT 1")?
            .query_row([], Self::from_row)
            .optional()?
            .ok_or_else(|| Error::broken("the checkpoints were removed"))
    }

    pub(crate) fn read_head(folder: &Path) -> Result<Option<Self>> {
        files::read_if_present(&folder.join(files::HEAD))?
            .map(|bytes| serde_json::from_slice(&bytes))
            .transpose()
            .map_err(|_| Error::broken("audit.head is damaged"))
    }

    pub(crate) fn create_head(&self, folder: &Path) -> Result<()> {
        files::replace(folder, files::HEAD, &self.padded()?)
    }

    /// Follows the commit and is not synced, so the head may lag the database but never leads it.
    pub(crate) fn update_head(&self, folder: &Path) -> Result<()> {
        let path = folder.join(files::HEAD);
        files::open_private(&path)?
            .write_all_at(&self.padded()?, 0)
            .map_err(Error::file(&path))
    }

    fn padded(&self) -> Result<Vec<u8>> {
        let mut bytes = serde_json::to_vec(self)?;
        bytes.resize(HEAD_SIZE - 1, b' ');
        bytes.push(b'\n');
        Ok(bytes)
    }
}

/// Checks that the database ends where its latest checkpoint and the head say, and returns that
/// checkpoint. A signature equal to `known` is not checked again.
pub(crate) fn check_end(
    db: &Connection,
    head: Option<&Checkpoint>,
    key: &PublicKey,
    known: Option<&Checkpoint>,
) -> Result<Checkpoint> {
    let genuine = |checkpoint| Some(checkpoint) == known || checkpoint.is_signed_by(key);
    let latest = Checkpoint::latest(db)?;
    let (last, last_hash) = db
        .prepare_cached("SELECT seq, hash FROM records ORDER BY seq DESC LIMIT 1")?
        .query_row([], |row| Ok((schema::seq(row, 0)?, row.get(1)?)))
        .optional()?
        .unwrap_or((0, NO_HASH.to_owned()));

    let signed_through = match head {
        Some(head) if !genuine(head) => {
            return Err(Error::broken("audit.head is not signed by the owner's key"));
        }
        Some(head) if head.log != latest.log => {
            return Err(Error::broken("audit.db was replaced by another log"));
        }
        Some(head) => head.seq.max(latest.seq),
        // The process that created the log died before it wrote the head.
        None if latest.seq == 0 => 0,
        None => return Err(Error::broken("audit.head is missing")),
    };
    if last < signed_through {
        return Err(Error::at(
            last + 1,
            format!("is missing: the log was cut, and had reached record {signed_through}"),
        ));
    }
    if last > latest.seq {
        return Err(Error::at(latest.seq + 1, "is covered by no checkpoint"));
    }
    if last_hash != latest.hash || !genuine(&latest) {
        return Err(Error::at(last, "does not match its signed checkpoint"));
    }
    if let Some(head) = head.filter(|head| head.seq > 0 && **head != latest) {
        // Retention may have pruned a lagging head's record; `verify` accounts for what is gone.
        let hash: Option<String> = db
            .prepare_cached("SELECT hash FROM records WHERE seq = ?")?
            .query_row([head.seq.cast_signed()], |row| row.get(0))
            .optional()?;
        if hash.is_some_and(|hash| hash != head.hash) {
            return Err(Error::at(head.seq, "is not the one that audit.head names"));
        }
    }
    Ok(latest)
}
