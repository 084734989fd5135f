//! The checks on each record. They run a million times, so they borrow from SQLite's pages.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::ops::RangeInclusive;

use chrono::DateTime;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension, Row};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::erased::Erased;
use crate::checkpoint::{Checkpoint, INTERVAL};
use crate::hash::has_hash;
use crate::record::NO_HASH;
use crate::sealed::{Commitments, Part};
use crate::{Error, Keys, Result, schema};

/// Each index, and its columns as a pair. The sum of the rows' keyed hashes is the same in any
/// order, so it shows whether an index still lists exactly the table's rows.
pub(super) const INDEXES: [(&str, &str); 3] = [
    ("records_by_time", "time, 0"),
    ("records_by_task", "task, 0"),
    ("records_by_facet", "facet, time"),
];

pub(super) struct Checker<'a> {
    keys: &'a Keys,
    latest: Checkpoint,
    /// Each facet's fields, as the JSON that a record must have for them.
    facets: HashMap<i64, [String; 5]>,
    erased: Erased,
    mixer: RandomState,
}

/// The part of a record that the rest of its row must agree with.
#[derive(Deserialize)]
struct Body<'a> {
    seq: u64,
    time: &'a str,
    task: &'a str,
    event: &'a RawValue,
    decision: Option<&'a RawValue>,
    effects: Option<&'a RawValue>,
    rules: Option<&'a RawValue>,
    app_tags: Option<&'a RawValue>,
    #[serde(default)]
    sealed: Commitments<&'a str>,
    prev: &'a str,
}

impl Body<'_> {
    fn facet(&self) -> [&str; 5] {
        [
            self.event.get(),
            self.decision.map_or("null", RawValue::get),
            self.effects.map_or("[]", RawValue::get),
            self.rules.map_or("[]", RawValue::get),
            self.app_tags.map_or("[]", RawValue::get),
        ]
    }
}

struct Stored<'a> {
    seq: u64,
    time: i64,
    task: &'a [u8],
    facet: i64,
    hash: &'a [u8],
    body: &'a [u8],
    parts: [Option<&'a [u8]>; 4],
    pieces: Option<&'a str>,
}

/// The record that the next one must follow.
struct Previous {
    seq: u64,
    /// `None` if retention removed it.
    hash: Option<Vec<u8>>,
}

impl<'a> Checker<'a> {
    pub(super) fn new(db: &Connection, keys: &'a Keys) -> Result<Self> {
        let mut facets = HashMap::new();
        for (id, facet) in crate::query::facets(db)? {
            let fields = serde_json::to_value(facet)?;
            let names = ["event", "decision", "effects", "rules", "app_tags"];
            facets.insert(id, names.map(|name| fields[name].to_string()));
        }
        Ok(Self {
            keys,
            latest: Checkpoint::latest(db)?,
            facets,
            erased: Erased::read(db, keys)?,
            mixer: RandomState::new(),
        })
    }

    pub(super) fn pruned(&self) -> u64 {
        self.erased.records()
    }

    /// Splits every number that a row could have into stretches with equal shares of the records.
    pub(super) fn stretches(&self, count: usize) -> Vec<RangeInclusive<i64>> {
        let share = self.latest.seq.saturating_sub(self.pruned()) / count as u64;
        let ends = (1..count as u64).map(|n| i64::try_from(self.pruned() + n * share));
        let mut start = i64::MIN;
        (ends.flatten().chain([i64::MAX]))
            .map(|end| std::mem::replace(&mut start, end.saturating_add(1))..=end)
            .collect()
    }

    /// Checks the records in a stretch, and returns what they add to each index's sum.
    pub(super) fn walk(&self, db: &Connection, stretch: RangeInclusive<i64>) -> Result<[u64; 3]> {
        let sql = "SELECT seq, CAST(hash AS BLOB) FROM records WHERE seq < ? ORDER BY seq DESC";
        let before = db.query_row(sql, [stretch.start()], |row| {
            Ok(Previous {
                seq: schema::seq(row, 0)?,
                hash: row.get(1)?,
            })
        });
        let mut previous = before.optional()?.unwrap_or(Previous {
            seq: self.pruned(),
            hash: (self.pruned() == 0).then(|| NO_HASH.into()),
        });
        let mut statement = db.prepare(&format!(
            "SELECT seq, time, task, facet, hash, body, t.data, v.data, s.data, g.data, {}
             FROM records LEFT JOIN sealed_text t USING (seq)
             LEFT JOIN sealed_values v USING (seq) LEFT JOIN sealed_screenshot s USING (seq)
             LEFT JOIN sealed_tags g USING (seq) LEFT JOIN pieced USING (seq)
             WHERE seq BETWEEN ? AND ? ORDER BY seq",
            crate::pieces::OF_ROW
        ))?;
        let mut rows = statement.query([stretch.start(), stretch.end()])?;
        let mut sums = [0_u64; 3];
        while let Some(row) = rows.next()? {
            let row = Stored::from_row(row)?;
            self.check(&row, &previous)?;
            if row.seq.is_multiple_of(INTERVAL) || row.seq == self.latest.seq {
                self.check_checkpoint(db, &row)?;
            }
            let indexed = [
                self.mix(row.seq, ValueRef::Integer(row.time), 0),
                self.mix(row.seq, ValueRef::Text(row.task), 0),
                self.mix(row.seq, ValueRef::Integer(row.facet), row.time),
            ];
            for (sum, more) in sums.iter_mut().zip(indexed) {
                *sum = sum.wrapping_add(more);
            }
            previous.seq = row.seq;
            row.hash.clone_into(previous.hash.get_or_insert_default());
        }
        Ok(sums)
    }

    fn check(&self, row: &Stored<'_>, previous: &Previous) -> Result<()> {
        let fault = |problem: &str| Err(Error::at(row.seq, problem));
        let expected = previous.seq.wrapping_add(1);
        if row.seq.cast_signed() < expected.cast_signed() {
            return Err(Error::at(expected, "has a record inserted before it"));
        }
        if row.seq > expected {
            return Err(Error::at(expected, "is missing"));
        }
        let body = std::str::from_utf8(row.body)
            .ok()
            .filter(|_| has_hash(row.body, row.hash));
        let Some(body) = body.and_then(|body| serde_json::from_str::<Body<'_>>(body).ok()) else {
            return fault("was edited: it does not match its hash");
        };
        if body.seq != row.seq {
            return fault(&format!(
                "is out of order: it was written as record {}",
                body.seq
            ));
        }
        if (previous.hash.as_ref()).is_some_and(|hash| hash != body.prev.as_bytes()) {
            let problem = "was edited or replaced: the next record does not follow from it";
            return Err(Error::at(previous.seq.max(1), problem));
        }
        for (part, sealed) in Part::ALL.into_iter().zip(row.parts) {
            match (sealed, body.sealed.of(part)) {
                (Some(sealed), hash) => drop(part.open(
                    self.keys,
                    row.seq,
                    hash,
                    sealed,
                    row.pieces.filter(|_| part == Part::Text),
                )?),
                (None, Some(_)) if !self.erased.covers(row.seq, body.task, part) => {
                    return fault(&format!("had its sealed {} removed", part.name()));
                }
                (None, _) => {}
            }
        }
        let time = DateTime::parse_from_rfc3339(body.time);
        if !time.is_ok_and(|time| time.timestamp_millis() == row.time)
            || body.task.as_bytes() != row.task
            || self
                .facets
                .get(&row.facet)
                .is_none_or(|facet| *facet != body.facet())
        {
            return fault("was edited: the columns that filters use do not match it");
        }
        Ok(())
    }

    fn check_checkpoint(&self, db: &Connection, row: &Stored<'_>) -> Result<()> {
        let checkpoint = (db.prepare_cached("SELECT * FROM checkpoints WHERE seq = ?")?)
            .query_row([row.seq.cast_signed()], Checkpoint::from_row)
            .map_err(|_| Error::at(row.seq, "had its checkpoint removed"))?;
        if checkpoint.hash.as_bytes() == row.hash
            && checkpoint.log == self.latest.log
            && checkpoint.is_signed_by(&self.keys.public())
        {
            return Ok(());
        }
        let first = (row.seq.saturating_sub(1) / INTERVAL * INTERVAL).max(self.pruned()) + 1;
        let problem = format!(
            "or one after it was rewritten: the checkpoint at record {} does not match",
            row.seq
        );
        Err(Error::at(first, problem))
    }

    pub(super) fn check_index(&self, db: &Connection, index: usize, expected: u64) -> Result<()> {
        let (name, columns) = INDEXES[index];
        let sql = format!("SELECT seq, {columns} FROM records INDEXED BY {name}");
        let mut statement = db.prepare(&sql)?;
        let mut rows = statement.query([])?;
        let mut sum = 0_u64;
        while let Some(row) = rows.next()? {
            sum = sum.wrapping_add(self.mix(schema::seq(row, 0)?, row.get_ref(1)?, row.get(2)?));
        }
        if sum != expected {
            return Err(Error::broken(format!(
                "the index {name} does not match the records, so filters would miss some"
            )));
        }
        Ok(())
    }

    fn mix(&self, seq: u64, first: ValueRef<'_>, second: i64) -> u64 {
        match first {
            ValueRef::Integer(first) => self.mixer.hash_one([seq.cast_signed(), first, second]),
            other => self.mixer.hash_one((seq, other.as_bytes().ok())),
        }
    }
}

impl<'a> Stored<'a> {
    fn from_row(row: &'a Row<'_>) -> rusqlite::Result<Self> {
        // As bytes, since an edit need not leave valid UTF-8.
        let bytes = |column| {
            row.get_ref(column)
                .map(|value| value.as_bytes_or_null().unwrap_or(Some(&[])))
        };
        Ok(Self {
            seq: schema::seq(row, 0)?,
            time: row.get(1)?,
            task: bytes(2)?.unwrap_or_default(),
            facet: row.get(3)?,
            hash: bytes(4)?.unwrap_or_default(),
            body: bytes(5)?.unwrap_or_default(),
            parts: [bytes(6)?, bytes(7)?, bytes(8)?, bytes(9)?],
            pieces: row.get_ref(10)?.as_str_or_null().unwrap_or_default(),
        })
    }
}
