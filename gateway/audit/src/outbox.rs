//! The records that a collector has yet to receive, a checkpoint's worth at a time.

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use crate::checkpoint::INTERVAL;
use crate::files::{self, Lock};
use crate::query::{self, Stored};
use crate::{Archive, Checkpoint, Record, Result, Text, export};

/// How far a collector has received a log.
#[derive(Serialize, Deserialize)]
struct Cursor {
    version: u32,
    collector: String,
    log: String,
    seq: u64,
}

/// Records in a row, and the checkpoint that vouches for them.
#[non_exhaustive]
pub struct Batch {
    /// Each record, with its line as it was asked for and its line without text.
    pub records: Vec<(Record, [String; 2])>,
    /// It is signed over the last of them.
    pub checkpoint: Checkpoint,
}

impl Archive {
    /// How many records the collector at this URL has yet to receive.
    pub fn waiting_for(&self, collector: &str) -> Result<u64> {
        let db = self.snapshot()?;
        let received = self.received(collector, &db)?.cast_signed();
        let sql = "SELECT count(*) FROM records WHERE seq > ?";
        Ok(db.query_row(sql, [received], |row| crate::schema::seq(row, 0))?)
    }

    /// Hands `deliver` the next batch, which then counts as received. Returns how many records it held.
    pub fn hand_over(
        &self,
        collector: &str,
        text: Text,
        deliver: impl FnOnce(&Batch) -> Result<()>,
    ) -> Result<u64> {
        let _in_order = Lock::take(&self.folder, files::FORWARD_LOCK)?;
        let db = self.snapshot()?;
        let received = self.received(collector, &db)?;
        let checkpoint = db
            .prepare("SELECT * FROM checkpoints WHERE seq > ? ORDER BY seq LIMIT 1")?
            .query_map([received.cast_signed()], Checkpoint::from_row)?
            .next()
            .transpose()?;
        let Some(checkpoint) = checkpoint else {
            return Ok(0);
        };

        let mut records = Vec::new();
        let sql = format!(
            "{} WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT {INTERVAL}",
            query::stored()
        );
        let range = [received, checkpoint.seq].map(u64::cast_signed);
        for stored in db.prepare(&sql)?.query_map(range, Stored::from_row)? {
            let stored = stored?;
            let line = |text| export::line(&stored, &self.keys, text);
            records.push((stored.parse()?, [line(text)?, line(Text::LeftOut)?]));
        }
        drop(db);
        let batch = Batch {
            records,
            checkpoint,
        };
        deliver(&batch)?;
        let Checkpoint { log, seq, .. } = batch.checkpoint;
        let cursor = Cursor {
            version: 1,
            collector: collector.to_owned(),
            log,
            seq,
        };
        files::replace(
            &self.folder,
            files::FORWARDED,
            &serde_json::to_vec(&cursor)?,
        )?;
        Ok(batch.records.len() as u64)
    }

    /// The last record that a collector is known to have. Without a cursor that fits, everything is sent.
    pub(crate) fn received(&self, collector: &str, db: &Connection) -> Result<u64> {
        let latest = Checkpoint::latest(db)?;
        Ok(files::read_if_present(&self.folder.join(files::FORWARDED))?
            .and_then(|bytes| serde_json::from_slice::<Cursor>(&bytes).ok())
            .filter(|cursor| cursor.collector == collector && cursor.log == latest.log)
            .filter(|cursor| cursor.seq <= latest.seq)
            .map_or(0, |cursor| cursor.seq))
    }
}
