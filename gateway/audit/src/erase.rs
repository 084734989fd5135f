//! The owner's powers over sealed data (reveal and forget), and retention. Each leaves a record,
//! and `verify` accepts a gap only where such a record accounts for it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use chrono::{DateTime, TimeDelta, Utc};
use rusqlite::{Connection, OptionalExtension, params};
use zeroize::Zeroizing;

use crate::query;
use crate::record::Draft;
use crate::sealed::Part;
use crate::writer::{Commit, Writer};
use crate::{Entry, Erasure, Error, Event, Kept, Keys, Log, Now, Result, files, schema, verify};

/// Pruning commits this many records at a time, so that other writers get their turn.
const PRUNE_BATCH: u64 = 20_000;
const BRIEF: Duration = Duration::from_millis(20);

/// Whose sealed data to erase.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Forget {
    /// Every record's.
    Everything,
    /// One task's.
    Task(String),
    /// That of the records before this time.
    Before(DateTime<Utc>),
}

/// How long things are kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Retention {
    /// Whole records.
    pub records_days: u32,
    /// Screenshots and the placeholders' values.
    pub screenshots_days: u32,
}

impl Retention {
    /// Where a period is not given, it is a year for records and a week for screenshots.
    pub fn new(records_days: Option<u32>, screenshots_days: Option<u32>) -> Self {
        let records_days = records_days.unwrap_or(365);
        Self {
            records_days,
            screenshots_days: screenshots_days.unwrap_or(7).min(records_days),
        }
    }
}

impl Default for Retention {
    fn default() -> Self {
        Self::new(None, None)
    }
}

impl Erasure {
    /// Deletes what it names and, if that was anything, records it. Returns the rows deleted.
    fn apply(self, commit: &mut Commit<'_>, keys: &Keys, event: Event) -> Result<usize> {
        let mut deleted = 0;
        for part in Part::ALL {
            let (table, through) = (part.table(), self.through(part).cast_signed());
            deleted += match &self.task {
                None => (commit.db)
                    .execute(&format!("DELETE FROM {table} WHERE seq <= ?"), [through])?,
                Some(task) => commit.db.execute(
                    &format!(
                        "DELETE FROM {table} WHERE seq IN
                         (SELECT seq FROM records WHERE task = ? AND seq <= ?)"
                    ),
                    params![task, through],
                )?,
            };
        }
        crate::pieces::sweep(commit.db)?;
        if self.records > 0 {
            let through = [self.records.cast_signed()];
            deleted += (commit.db).execute("DELETE FROM records WHERE seq <= ?", through)?;
            (commit.db).execute("DELETE FROM checkpoints WHERE seq <= ?", through)?;
        }
        if deleted > 0 {
            let task = self.task.as_deref().unwrap_or(Log::OWN_TASK);
            let mut draft = Draft::new(Entry::new(task, event), keys)?;
            draft.record.erased = Some(self);
            commit.push(draft)?;
        }
        Ok(deleted)
    }
}

impl Log {
    /// The real values behind a task's placeholders. The look is recorded before they are returned.
    pub fn reveal(&self, task: &str) -> Result<BTreeMap<String, Zeroizing<String>>> {
        let db = self.snapshot()?;
        let records = query::timeline(&db, &self.keys, task)?;
        if records.is_empty() {
            return Err(Error::NoSuchTask(task.to_owned()));
        }
        self.append(Entry::new(task, Event::Reveal))?;
        let mut values = BTreeMap::new();
        for record in records {
            if let Some(opened) = query::open_part(&db, &self.keys, Part::Values, record.seq)? {
                let stored: BTreeMap<String, String> = serde_json::from_slice(opened.content())?;
                values.extend(stored.into_iter().map(|(name, value)| (name, value.into())));
            }
        }
        Ok(values)
    }

    /// Erases free text, screenshots, values, their tags and kept copies for good, and returns how many such parts there
    /// were. The records stay, and the chain still verifies.
    pub fn forget(&self, whose: &Forget) -> Result<usize> {
        let erased = Writer::open(&self.folder, &self.keys)?.commit(|commit| {
            let (through, task) = match whose {
                Forget::Everything => (commit.seq, None),
                Forget::Task(task) => (commit.seq, Some(task.clone())),
                Forget::Before(time) => (last_before(commit.db, *time)?, None),
            };
            let erasure = Erasure {
                records: 0,
                text: through,
                screenshots: through,
                task,
            };
            erasure.apply(commit, &self.keys, Event::Forget)
        })?;
        let copies = Kept::erase_where(&self.folder, |kept| match whose {
            Forget::Everything => true,
            Forget::Task(task) => kept.task == *task,
            Forget::Before(time) => kept.time < *time,
        })?;
        self.overwrite_old_pages()?;
        Ok(erased + copies)
    }

    /// Removes what `retention` no longer keeps, by time that has surely passed, and says how far that reaches. Records
    /// that the collector at this URL has yet to receive stay, and so do records that do not verify.
    pub fn prune(
        &self,
        retention: Retention,
        collector: Option<&str>,
        now: &Now,
    ) -> Result<Erasure> {
        let age = self.age(now)?;
        let db = self.snapshot()?;
        let first = |sql: &str| db.query_row(sql, [], |row| row.get::<_, Option<i64>>(0));
        let short_lived = age.older_than(retention.screenshots_days);
        if let Some(time) = first(&format!(
            "SELECT max(time) FROM records WHERE seq = {short_lived}"
        ))?
        .and_then(DateTime::from_timestamp_millis)
        {
            let by_wall = now
                .wall
                .checked_sub_signed(TimeDelta::days(retention.screenshots_days.into()));
            Kept::erase_where(&self.folder, |kept| {
                kept.time <= time && Some(kept.time) < by_wall
            })?;
        }
        let mut pruned = Erasure::default();
        let first_short_lived = first("SELECT min(seq) FROM sealed_values")?
            .into_iter()
            .chain(first("SELECT min(seq) FROM sealed_screenshot")?)
            .min();
        if first_short_lived.is_some_and(|first| short_lived.cast_signed() >= first) {
            pruned.screenshots = short_lived;
        }
        let first_record = first("SELECT min(seq) FROM records")?.unwrap_or(1);
        let mut through = age.older_than(retention.records_days);
        if let Some(collector) = collector {
            through = through.min(self.received(collector, &db)?);
        }
        let has_old_records = through.cast_signed() >= first_record;
        drop(db);
        if pruned.screenshots == 0 && !has_old_records {
            return Ok(pruned);
        }

        let mut writer = Writer::open(&self.folder, &self.keys)?;
        let mut remove = |erasure: Erasure| {
            writer.commit(|commit| erasure.apply(commit, &self.keys, Event::Prune))
        };
        remove(pruned.clone())?;
        if has_old_records {
            // Otherwise an edited time, or any other damage, would be swept away with the evidence.
            verify::verify_through(&self.folder, &self.keys, through)?;
            pruned.records = first_record.cast_unsigned() - 1;
            while pruned.records < through {
                pruned.records = through.min(pruned.records + PRUNE_BATCH);
                remove(Erasure {
                    records: pruned.records,
                    ..Erasure::default()
                })?;
            }
        }
        self.overwrite_old_pages()?;
        Ok(pruned)
    }

    /// Until the write-ahead file is folded in and emptied, both files still hold the old pages.
    fn overwrite_old_pages(&self) -> Result<()> {
        // Appends wait while this does, so it tries briefly and often.
        let (db, started) = (schema::connect(&self.folder)?, Instant::now());
        db.busy_timeout(BRIEF)?;
        while db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
            if started.elapsed() > files::PATIENCE {
                return Err(Error::StillRead);
            }
            std::thread::sleep(BRIEF);
        }
        Ok(())
    }
}

/// The end of the first run of records that are all older than `time`. It goes by the
/// chain's order, so a clock that was once set back can't make later records look old.
fn last_before(db: &Connection, time: DateTime<Utc>) -> Result<u64> {
    let first_kept = db
        .query_row(
            "SELECT seq FROM records NOT INDEXED WHERE time >= ? ORDER BY seq LIMIT 1",
            [time.timestamp_millis()],
            |row| schema::seq(row, 0),
        )
        .optional()?;
    match first_kept {
        Some(seq) => Ok(seq.saturating_sub(1)),
        None => Ok(
            db.query_row("SELECT coalesce(max(seq), 0) FROM records", [], |row| {
                schema::seq(row, 0)
            })?,
        ),
    }
}
