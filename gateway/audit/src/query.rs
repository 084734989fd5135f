//! Reading records back.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, Row, params_from_iter};

use crate::record::Facet;
use crate::sealed::{Opened, Part};
use crate::{Archive, Decision, Error, Event, Keys, Record, Result, schema};

/// Which records to read. A record must meet every condition that is set.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filter {
    /// At or after this time.
    pub since: Option<DateTime<Utc>>,
    /// Before this time.
    pub until: Option<DateTime<Utc>>,
    /// Earlier than the record with this sequence number, for paging.
    pub before: Option<u64>,
    /// Of this task.
    pub task: Option<String>,
    /// Of this kind.
    pub event: Option<Event>,
    /// In an app whose name has these words, in any case.
    pub app: Option<String>,
    /// With this effect.
    pub effect: Option<String>,
    /// With this verdict.
    pub decision: Option<Decision>,
    /// Matched by the rule with this id.
    pub rule: Option<String>,
    /// With this in its masked text or its labels, in any case. It has to unseal every record that
    /// the other conditions leave.
    pub text: Option<String>,
}

impl Archive {
    /// The newest `limit` records that match, newest first.
    pub fn page(&self, filter: &Filter, limit: usize) -> Result<Vec<Record>> {
        let db = self.snapshot()?;
        let selection = Selection::new(&db, &self.keys, filter)?;
        // With a limit, SQLite leaves each facet's part of the index as soon as it has enough.
        let most = match filter.text {
            Some(_) => -1,
            None => i64::try_from(limit).unwrap_or(-1),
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
            let record = (db.prepare_cached(&format!("{STORED} WHERE seq = ?"))?)
                .query_row([row.get::<_, i64>(0)?], Stored::from_row)?
                .open(&self.keys)?;
            if selection.finds_text_in(&record) {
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
            let newest = self.page(&requests, 1)?.pop();
            return newest.map(|record| record.task).ok_or_else(missing);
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

pub(crate) const STORED: &str =
    "SELECT seq, body, hash, data FROM records LEFT JOIN sealed_text USING (seq)";

/// A record as the database has it.
pub(crate) struct Stored {
    pub(crate) seq: u64,
    pub(crate) body: String,
    pub(crate) hash: String,
    pub(crate) text: Option<Vec<u8>>,
}

impl Stored {
    pub(crate) fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            seq: schema::seq(row, 0)?,
            body: row.get(1)?,
            hash: row.get(2)?,
            text: row.get(3)?,
        })
    }

    pub(crate) fn parse(&self) -> Result<Record> {
        parse(self.seq, self.body.as_bytes())
    }

    fn open(&self, keys: &Keys) -> Result<Record> {
        let mut record = self.parse()?;
        record.hash.clone_from(&self.hash);
        if let Some(sealed) = &self.text {
            record.open_text(keys, sealed)?;
        }
        Ok(record)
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
        format!("{STORED} ORDER BY seq")
    } else {
        format!("{STORED} WHERE seq IN ({}) ORDER BY seq", selection.sql)
    };
    let mut statement = db.prepare(&sql).map_err(Error::from)?;
    let rows = statement.query_map(params_from_iter(&selection.values), Stored::from_row);
    for stored in rows.map_err(Error::from)? {
        let stored = stored.map_err(Error::from)?;
        let record = stored.open(keys)?;
        if selection.finds_text_in(&record) {
            visit(&stored, record)?;
        }
    }
    Ok(())
}

pub(crate) fn timeline(db: &Connection, keys: &Keys, task: &str) -> Result<Vec<Record>> {
    db.prepare_cached(&format!("{STORED} WHERE task = ? ORDER BY seq"))?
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

/// A filter as a query for sequence numbers, and the text to look for once they are unsealed.
pub(crate) struct Selection {
    pub(crate) sql: String,
    pub(crate) values: Vec<Value>,
    is_everything: bool,
    needle: Option<String>,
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
            (None, Some(_)) => "records_by_facet",
            (None, None) => "records_by_time",
        };
        require(" AND facet IN (SELECT value FROM json_each(?))", facets);
        require(" AND task = ?", filter.task.clone().map(Value::from));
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
            needle: filter.text.as_deref().map(str::to_lowercase),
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
        let has = |names: &[String], wanted: &Option<String>| {
            wanted.as_ref().is_none_or(|wanted| {
                (names.iter()).any(|name| name.eq_ignore_ascii_case(wanted.trim()))
            })
        };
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

    fn finds_text_in(&self, record: &Record) -> bool {
        let Some(needle) = &self.needle else {
            return true;
        };
        let labels = [
            &record.app,
            &record.route,
            &record.model,
            &record.action,
            &record.outcome,
        ];
        (record.text.values().chain(labels.into_iter().flatten()))
            .any(|text| text.to_lowercase().contains(needle))
    }
}
