//! Reading records back.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, Row, params_from_iter};

use crate::filter::has;
use crate::record::Facet;
use crate::sealed::{Opened, Part};
use crate::{Archive, Error, Event, Filter, Keys, Record, Result, schema};

impl Archive {
    /// The newest `limit` records that match, newest first.
    pub fn page(&self, filter: &Filter, limit: usize) -> Result<Vec<Record>> {
        let db = self.snapshot()?;
        let selection = Selection::new(&db, &self.keys, filter)?;
        // With a limit, SQLite leaves each facet's part of the index as soon as it has enough.
        let most = if filter.needs_the_record() {
            -1
        } else {
            i64::try_from(limit).unwrap_or(-1)
        };
        let sql = format!(
            "{} ORDER BY time DESC, seq DESC LIMIT {most}",
            selection.sql
        );
        let mut statement = db.prepare(&sql)?;
        let mut rows = statement.query(params_from_iter(&selection.values))?;
        let mut records = Vec::new();
        while records.len() < limit
            && let Some(row) = rows.next()?
        {
            let record = (db.prepare_cached(&format!("{} WHERE seq = ?", stored()))?)
                .query_row([row.get::<_, i64>(0)?], Stored::from_row)?
                .open(&self.keys)?;
            if selection.admits(&record) {
                records.push(record);
            }
        }
        Ok(records)
    }

    /// Calls `visit` with every record that matches, in the chain's order and in constant memory.
    pub fn each<E: From<Error>>(
        &self,
        filter: &Filter,
        mut visit: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        scan(&self.snapshot()?, &self.keys, filter, |_, record| {
            visit(record)
        })
    }

    /// One task's records, in order.
    pub fn timeline(&self, task: &str) -> Result<Vec<Record>> {
        timeline(&self.snapshot()?, &self.keys, task)
    }

    /// Calls `visit` with each of these tasks' records.
    pub fn timelines<'a>(
        &self,
        tasks: impl IntoIterator<Item = &'a str>,
        mut visit: impl FnMut(Vec<Record>),
    ) -> Result<()> {
        let db = self.snapshot()?;
        tasks
            .into_iter()
            .try_for_each(|task| timeline(&db, &self.keys, task).map(&mut visit))
    }

    /// The id of the task that `name` means: an id, the start of just one id, or `last`.
    pub fn find_task(&self, name: &str) -> Result<String> {
        let missing = || Error::NoSuchTask(name.to_owned());
        if name == "last" {
            let requests = Filter {
                event: Some(Event::Request),
                ..Filter::default()
            };
            // By the chain's order, which no wrong clock upsets.
            let db = self.snapshot()?;
            let Selection { sql, values, .. } = Selection::new(&db, &self.keys, &requests)?;
            let sql =
                format!("SELECT task FROM records WHERE seq = (SELECT max(seq) FROM ({sql}))");
            return db
                .query_row(&sql, params_from_iter(values), |row| row.get(0))
                .optional()?
                .ok_or_else(missing);
        }
        let db = self.snapshot()?;
        let mut found: Vec<String> = db
            .prepare("SELECT DISTINCT task FROM records WHERE task >= ? ORDER BY task LIMIT 2")?
            .query_map([name], |row| row.get(0))?
            .collect::<rusqlite::Result<_>>()?;
        found.retain(|task| !name.is_empty() && task.starts_with(name));
        match found.as_slice() {
            [] => Err(missing()),
            [first, second] if first != name => Err(Error::Invalid(format!(
                "more than one task starts with {name:?}, such as {first} and {second}"
            ))),
            [first, ..] => Ok(first.clone()),
        }
    }

    /// The redacted screenshot recorded with record `seq`, unless it had none or that is erased.
    pub fn screenshot(&self, seq: u64) -> Result<Option<Vec<u8>>> {
        let opened = open_part(&self.snapshot()?, &self.keys, Part::Screenshot, seq)?;
        Ok(opened.map(|opened| opened.content().to_vec()))
    }

    /// Whether [`Archive::screenshot`] would find one.
    pub fn has_screenshot(&self, seq: u64) -> Result<bool> {
        let db = self.snapshot()?;
        let mut statement = db.prepare("SELECT 1 FROM sealed_screenshot WHERE seq = ?")?;
        Ok(statement.exists([seq.cast_signed()])?)
    }
}

/// The query for [`Stored`] rows.
pub(crate) fn stored() -> String {
    format!(
        "SELECT seq, body, hash, data, {} FROM records LEFT JOIN sealed_text USING (seq) LEFT JOIN pieced USING (seq)",
        crate::pieces::OF_ROW
    )
}

/// A record as the database has it.
pub(crate) struct Stored {
    pub(crate) seq: u64,
    pub(crate) body: String,
    pub(crate) hash: String,
    text: Option<Vec<u8>>,
    pieces: Option<String>,
}

impl Stored {
    pub(crate) fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            seq: schema::seq(row, 0)?,
            body: row.get(1)?,
            hash: row.get(2)?,
            text: row.get(3)?,
            pieces: row.get(4)?,
        })
    }

    pub(crate) fn parse(&self) -> Result<Record> {
        parse(self.seq, self.body.as_bytes())
    }

    fn open(&self, keys: &Keys) -> Result<Record> {
        let mut record = self.parse()?;
        record.hash.clone_from(&self.hash);
        if let Some(opened) = self.text(keys, &record)? {
            record.take_text(opened.content())?;
        }
        Ok(record)
    }

    pub(crate) fn text(&self, keys: &Keys, record: &Record) -> Result<Option<Opened>> {
        let open = |sealed| {
            Part::Text.open(
                keys,
                self.seq,
                record.sealed.of(Part::Text),
                sealed,
                self.pieces.as_deref(),
            )
        };
        self.text.as_deref().map(open).transpose()
    }
}

pub(crate) fn parse(seq: u64, body: &[u8]) -> Result<Record> {
    std::str::from_utf8(body)
        .ok()
        .and_then(|body| serde_json::from_str(body).ok())
        .ok_or_else(|| Error::at(seq, "was edited, and can no longer be read"))
}

pub(crate) fn scan<E: From<Error>>(
    db: &Connection,
    keys: &Keys,
    filter: &Filter,
    mut visit: impl FnMut(&Stored, Record) -> Result<(), E>,
) -> Result<(), E> {
    let selection = Selection::new(db, keys, filter)?;
    let sql = if selection.is_everything {
        format!("{} ORDER BY seq", stored())
    } else {
        format!("{} WHERE seq IN ({}) ORDER BY seq", stored(), selection.sql)
    };
    let mut statement = db.prepare(&sql).map_err(Error::from)?;
    let rows = statement.query_map(params_from_iter(&selection.values), Stored::from_row);
    for stored in rows.map_err(Error::from)? {
        let stored = stored.map_err(Error::from)?;
        let record = stored.open(keys)?;
        if selection.admits(&record) {
            visit(&stored, record)?;
        }
    }
    Ok(())
}

pub(crate) fn timeline(db: &Connection, keys: &Keys, task: &str) -> Result<Vec<Record>> {
    db.prepare_cached(&format!("{} WHERE task = ? ORDER BY seq", stored()))?
        .query_map([task], Stored::from_row)?
        .map(|stored| stored?.open(keys))
        .collect()
}

pub(crate) fn open_part(
    db: &Connection,
    keys: &Keys,
    part: Part,
    seq: u64,
) -> Result<Option<Opened>> {
    let table = part.table();
    let sql = format!("SELECT body, data FROM records JOIN {table} USING (seq) WHERE seq = ?");
    let found: Option<(String, Vec<u8>)> = (db.prepare_cached(&sql)?)
        .query_row([seq.cast_signed()], |row| Ok((row.get(0)?, row.get(1)?)))
        .optional()?;
    found
        .map(|(body, sealed)| parse(seq, body.as_bytes())?.open(keys, part, &sealed))
        .transpose()
}

/// The facets by id. One that can't be read is left out, which `verify` reports at its records.
pub(crate) fn facets(db: &Connection) -> Result<HashMap<i64, Facet>> {
    let mut statement = db.prepare("SELECT id, CAST(body AS BLOB) FROM facets")?;
    let mut facets = HashMap::new();
    for row in statement.query_map([], |row| Ok((row.get(0)?, row.get::<_, Vec<u8>>(1)?)))? {
        let (id, body) = row?;
        if let Ok(facet) = serde_json::from_slice(&body) {
            facets.insert(id, facet);
        }
    }
    Ok(facets)
}

/// A filter as a query for sequence numbers, and what is left to check once they are unsealed.
pub(crate) struct Selection {
    pub(crate) sql: String,
    pub(crate) values: Vec<Value>,
    is_everything: bool,
    filter: Filter,
}

impl Selection {
    pub(crate) fn new(db: &Connection, keys: &Keys, filter: &Filter) -> Result<Self> {
        let mut conditions = String::new();
        let mut values = Vec::new();
        let mut require = |condition: &str, value: Option<Value>| {
            if let Some(value) = value {
                conditions += condition;
                values.push(value);
            }
        };
        let millis = |time: DateTime<Utc>| Value::from(time.timestamp_millis());
        let facets = Self::matching_facets(db, keys, filter)?;
        let index = match (&filter.task, &facets) {
            (Some(_), _) => "records_by_task",
            (None, _) if filter.tasks.is_some() => "records_by_task",
            (None, Some(_)) => "records_by_facet",
            (None, None) => "records_by_time",
        };
        require(" AND facet IN (SELECT value FROM json_each(?))", facets);
        require(" AND task = ?", filter.task.clone().map(Value::from));
        require(
            " AND task IN (SELECT value FROM json_each(?))",
            filter
                .tasks
                .as_ref()
                .map(serde_json::to_string)
                .transpose()?
                .map(Value::from),
        );
        require(" AND time >= ?", filter.since.map(millis));
        require(" AND time < ?", filter.until.map(millis));
        require(
            " AND (time, seq) < (SELECT time, seq FROM records WHERE seq = ?)",
            filter.before.map(|seq| seq.cast_signed().into()),
        );
        Ok(Self {
            sql: format!("SELECT seq FROM records INDEXED BY {index} WHERE true{conditions}"),
            is_everything: values.is_empty(),
            values,
            filter: filter.clone(),
        })
    }

    /// Their ids as a JSON array, or `None` if the filter says nothing about facets.
    fn matching_facets(db: &Connection, keys: &Keys, filter: &Filter) -> Result<Option<Value>> {
        let Filter {
            event,
            decision,
            effect,
            rule,
            app,
            ..
        } = filter;
        if event.is_none() && decision.is_none() && [effect, rule, app] == [&None; 3] {
            return Ok(None);
        }
        let tags = keys.tags(app.as_deref().unwrap_or_default());
        let ids: Vec<i64> = (facets(db)?.into_iter())
            .filter(|(_, facet)| {
                event.is_none_or(|event| facet.event == event)
                    && (decision.is_none() || facet.decision == *decision)
                    && has(&facet.effects, effect)
                    && has(&facet.rules, rule)
                    && tags.iter().all(|tag| facet.app_tags.contains(tag))
            })
            .map(|(id, _)| id)
            .collect();
        Ok(Some(serde_json::to_string(&ids)?.into()))
    }

    fn admits(&self, record: &Record) -> bool {
        self.filter.admits_content(record)
    }
}
