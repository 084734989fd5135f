//! Checking a whole log, in constant memory.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use rayon::prelude::*;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension, Row};
use serde::Serialize;

use crate::checkpoint::{self, Checkpoint, INTERVAL};
use crate::erase::Erased;
use crate::files::{self, Lock};
use crate::record::{Facet, NO_HASH, hash};
use crate::sealed::Part;
use crate::{Error, Keys, Log, Result, query, schema};

/// Rows are read in batches of about this many bytes, which all cores then check.
const BATCH_BYTES: usize = 2 << 20;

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

impl Log {
    /// Runs [`verify`] on this log.
    pub fn verify(&self) -> Result<Verified> {
        verify(&self.folder, &self.keys)
    }

    /// Checks only that the log ends where it was last signed, as every commit does.
    pub fn verify_end(&self) -> Result<Checkpoint> {
        let (db, head) = open(&self.folder)?;
        checkpoint::check_end(&db, head.as_ref(), &self.keys.public(), None)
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
    let (db, head) = open(folder)?;
    let checker = Checker::new(&db, keys)?;
    let indexed = checker.walk(&db, u64::MAX)?;
    let checkpoint = checkpoint::check_end(&db, head.as_ref(), &keys.public(), None)?;
    checker.check_indexes(&db, indexed)?;
    let pruned = checker.erased.records();
    let verified = Verified {
        records: checkpoint.seq.saturating_sub(pruned),
        pruned,
        checkpoint,
    };
    Ok((db, verified))
}

/// Checks the oldest records, as far as the first checkpoint at or after `seq`.
pub(crate) fn verify_through(folder: &Path, keys: &Keys, seq: u64) -> Result<()> {
    let (db, head) = open(folder)?;
    Checker::new(&db, keys)?.walk(&db, seq.next_multiple_of(INTERVAL))?;
    checkpoint::check_end(&db, head.as_ref(), &keys.public(), None).map(drop)
}

/// The head is read before the snapshot begins, so a writer can only put the database ahead of it.
fn open(folder: &Path) -> Result<(Connection, Option<Checkpoint>)> {
    let head = {
        let _no_half_written_head = Lock::take(folder, files::WRITE_LOCK)?;
        Checkpoint::read_head(folder)?
    };
    let db = schema::connect(folder)?;
    db.execute_batch("BEGIN")?;
    schema::check(&db)?;
    Ok((db, head))
}

struct Checker<'a> {
    keys: &'a Keys,
    log: String,
    facets: HashMap<i64, Facet>,
    erased: Erased,
    mixer: RandomState,
}

/// The columns that each index holds. The sum of their keyed hashes is the same in any order, so
/// it shows whether an index still lists exactly the table's rows.
const INDEXES: [(&str, &str); 3] = [
    ("records_by_time", "time, ''"),
    ("records_by_task", "0, task"),
    ("records_by_facet", "time + (facet << 44), ''"),
];

struct Stored {
    seq: u64,
    time: i64,
    task: Vec<u8>,
    facet: i64,
    hash: Vec<u8>,
    body: Vec<u8>,
    parts: [Option<Vec<u8>>; 3],
    checkpoint: Option<Checkpoint>,
    /// The sequence number and stored hash of the row before.
    after: (u64, Option<Vec<u8>>),
}

impl<'a> Checker<'a> {
    fn new(db: &Connection, keys: &'a Keys) -> Result<Self> {
        Ok(Self {
            keys,
            log: Checkpoint::latest(db)?.log,
            facets: query::facets(db)?,
            erased: Erased::read(db, keys)?,
            mixer: RandomState::new(),
        })
    }

    /// Checks the records up to `through`, and returns what each index should sum to.
    fn walk(&self, db: &Connection, through: u64) -> Result<[u64; 3]> {
        let mut statement = db.prepare(
            "SELECT seq, c.log, c.hash, c.signature, time, task, facet, r.hash, body,
                    t.data, v.data, s.data
             FROM records r LEFT JOIN checkpoints c USING (seq) LEFT JOIN sealed_text t USING (seq)
             LEFT JOIN sealed_values v USING (seq) LEFT JOIN sealed_screenshot s USING (seq)
             WHERE seq <= ? ORDER BY seq",
        )?;
        let mut rows = statement.query([i64::try_from(through).unwrap_or(i64::MAX)])?;
        let pruned = self.erased.records();
        let mut after = (pruned, (pruned == 0).then(|| NO_HASH.as_bytes().to_vec()));
        let mut read_batch = || -> Result<Vec<Stored>> {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while bytes < BATCH_BYTES
                && let Some(row) = rows.next()?
            {
                let mut stored = Stored::from_row(row)?;
                stored.after =
                    std::mem::replace(&mut after, (stored.seq, Some(stored.hash.clone())));
                bytes +=
                    stored.body.len() + stored.parts.iter().flatten().map(Vec::len).sum::<usize>();
                batch.push(stored);
            }
            Ok(batch)
        };

        let mut sums = [0_u64; 3];
        let mut batch = read_batch()?;
        while !batch.is_empty() {
            // The pool checks one batch while this thread reads the next.
            let mut fault = None;
            let next = rayon::in_place_scope(|scope| {
                scope.spawn(|_| {
                    fault = batch.par_iter().find_map_first(|row| self.check(row).err())
                });
                for row in &batch {
                    let keys: [(i64, &[u8]); 3] = [
                        (row.time, b""),
                        (0, &row.task),
                        (row.time.wrapping_add(row.facet << 44), b""),
                    ];
                    for (sum, key) in sums.iter_mut().zip(keys) {
                        *sum = sum.wrapping_add(self.mixer.hash_one((row.seq, key)));
                    }
                }
                read_batch()
            });
            if let Some(fault) = fault {
                return Err(fault);
            }
            batch = next?;
        }
        Ok(sums)
    }

    fn check(&self, row: &Stored) -> Result<()> {
        let fault = |problem: &str| Err(Error::at(row.seq, problem));
        let (seq_before, hash_before) = &row.after;
        let expected = seq_before.wrapping_add(1);
        if row.seq.cast_signed() < expected.cast_signed() {
            return Err(Error::at(expected, "has a record inserted before it"));
        }
        if row.seq > expected {
            return Err(Error::at(expected, "is missing"));
        }
        let own_hash = hash(&row.body);
        if own_hash.as_bytes() != row.hash {
            return fault("was edited: it does not match its hash");
        }
        let record = query::parse(row.seq, &row.body)?;
        if record.seq != row.seq {
            return fault(&format!(
                "is out of order: it was written as record {}",
                record.seq
            ));
        }
        if (hash_before.as_ref()).is_some_and(|hash| hash != record.prev.as_bytes()) {
            let problem = "was edited or replaced: the next record does not follow from it";
            return Err(Error::at((*seq_before).max(1), problem));
        }
        for (part, sealed) in Part::ALL.into_iter().zip(&row.parts) {
            match sealed {
                Some(sealed) => drop(part.open(self.keys, &record, sealed)?),
                None if record.sealed.of(part).is_none() || self.erased.covers(&record, part) => {}
                None => return fault(&format!("had its sealed {} removed", part.name())),
            }
        }
        if record.time.timestamp_millis() != row.time
            || record.task.as_bytes() != row.task
            || self.facets.get(&row.facet) != Some(&record.into())
        {
            return fault("was edited: the columns that filters use do not match it");
        }
        match &row.checkpoint {
            None if row.seq.is_multiple_of(INTERVAL) => fault("had its checkpoint removed"),
            Some(checkpoint)
                if checkpoint.hash != own_hash
                    || checkpoint.log != self.log
                    || !checkpoint.is_signed_by(&self.keys.public()) =>
            {
                let first = ((row.seq - 1) / INTERVAL * INTERVAL).max(self.erased.records()) + 1;
                let problem = format!(
                    "or one after it was rewritten: the checkpoint at record {} does not match",
                    row.seq
                );
                Err(Error::at(first, problem))
            }
            _ => Ok(()),
        }
    }

    fn check_indexes(&self, db: &Connection, expected: [u64; 3]) -> Result<()> {
        for ((index, columns), expected) in INDEXES.into_iter().zip(expected) {
            let mut statement = db.prepare(&format!(
                "SELECT seq, {columns} FROM records INDEXED BY {index}"
            ))?;
            let mut rows = statement.query([])?;
            let mut sum = 0_u64;
            while let Some(row) = rows.next()? {
                let key = (row.get::<_, i64>(1)?, bytes(row, 2)?.unwrap_or_default());
                sum = sum.wrapping_add(self.mixer.hash_one((schema::seq(row, 0)?, key)));
            }
            if sum != expected {
                return Err(Error::broken(format!(
                    "the index {index} does not match the records, so filters would miss some"
                )));
            }
        }
        Ok(())
    }
}

impl Stored {
    fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        let owned = |column| Ok::<_, rusqlite::Error>(bytes(row, column)?.map(<[u8]>::to_vec));
        Ok(Self {
            seq: schema::seq(row, 0)?,
            checkpoint: bytes(row, 1)?.and_then(|_| Checkpoint::from_row(row).ok()),
            time: row.get(4)?,
            task: owned(5)?.unwrap_or_default(),
            facet: row.get(6)?,
            hash: owned(7)?.unwrap_or_default(),
            body: owned(8)?.unwrap_or_default(),
            parts: [owned(9)?, owned(10)?, owned(11)?],
            after: (0, None),
        })
    }
}

/// A column's bytes as they are, since an edit need not leave valid UTF-8.
fn bytes<'r>(row: &'r Row<'_>, column: usize) -> rusqlite::Result<Option<&'r [u8]>> {
    Ok(match row.get_ref(column)? {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(bytes),
        ValueRef::Null | ValueRef::Integer(_) | ValueRef::Real(_) => None,
    })
}
