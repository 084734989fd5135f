//! The gaps that the log's own records account for.

use std::collections::HashMap;

use rusqlite::{Connection, params_from_iter};

use crate::query::{self, Selection};
use crate::sealed::Part;
use crate::{Erasure, Event, Filter, Keys, Result, schema};

/// Everything that the log's own records say was erased.
#[derive(Default)]
pub(crate) struct Erased {
    everywhere: Erasure,
    tasks: HashMap<String, u64>,
}

impl Erased {
    /// A forged record could claim anything here, but the same pass of `verify` then rejects it.
    pub(crate) fn read(db: &Connection, keys: &Keys) -> Result<Self> {
        let mut all = Self::default();
        for event in [Event::Forget, Event::Prune] {
            let filter = Filter {
                event: Some(event),
                ..Filter::default()
            };
            let Selection { sql, values, .. } = Selection::new(db, keys, &filter)?;
            let mut statement = db.prepare(&format!(
                "SELECT seq, CAST(body AS BLOB) FROM records WHERE seq IN ({sql})"
            ))?;
            let mut rows = statement.query(params_from_iter(values))?;
            while let Some(row) = rows.next()? {
                let record = query::parse(schema::seq(row, 0)?, &row.get::<_, Vec<u8>>(1)?)?;
                let seq = schema::seq(row, 0)?;
                let erased = record.erased.filter(|erased| erased.records < seq);
                all.add(erased.unwrap_or_default());
            }
        }
        Ok(all)
    }

    fn add(&mut self, erasure: Erasure) {
        if let Some(task) = erasure.task {
            let through = self.tasks.entry(task).or_default();
            *through = erasure.text.max(*through);
        } else {
            let all = &mut self.everywhere;
            all.records = all.records.max(erasure.records);
            all.text = all.text.max(erasure.text);
            all.screenshots = all.screenshots.max(erasure.screenshots);
        }
    }

    /// The last record that retention removed.
    pub(crate) fn records(&self) -> u64 {
        self.everywhere.records
    }

    pub(crate) fn covers(&self, seq: u64, task: &str, part: Part) -> bool {
        seq <= self.everywhere.through(part)
            || self.tasks.get(task).is_some_and(|through| seq <= *through)
    }
}
