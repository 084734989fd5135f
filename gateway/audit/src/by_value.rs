//! Finds the tasks that met a real value.

use std::collections::{BTreeMap, BTreeSet};

use crate::sealed::Part;
use crate::spelling::{Tags, sought, stored};
use crate::{Entry, Error, Event, Log, Result, query, schema};

impl Log {
    /// The tasks in which a value was masked, in any spelling. The search is recorded, without the value.
    pub fn tasks_with(&self, value: &str) -> Result<BTreeSet<String>> {
        let wanted = sought(&self.keys, value);
        if wanted.is_empty() {
            return Err(Error::Invalid(
                "a value to look for needs a letter or a digit".into(),
            ));
        }
        let (db, mut tasks) = (self.snapshot()?, BTreeSet::new());
        // A task from before there were tags can be found for as long as its values are kept.
        let untagged =
            "AND task NOT IN (SELECT task FROM sealed_tags CROSS JOIN records USING (seq))";
        for (part, condition) in [(Part::Tags, ""), (Part::Values, untagged)] {
            let mut statement = db.prepare(&format!("SELECT seq, body, data FROM {} CROSS JOIN records USING (seq) WHERE true {condition}", part.table()))?;
            let mut rows = statement.query([])?;
            while let Some(row) = rows.next()? {
                let record =
                    query::parse(schema::seq(row, 0)?, row.get::<_, String>(1)?.as_bytes())?;
                let opened = record.open(&self.keys, part, &row.get::<_, Vec<u8>>(2)?)?;
                let known: Vec<Tags> = if part == Part::Tags {
                    serde_json::from_slice(opened.content())?
                } else {
                    let values: BTreeMap<String, String> =
                        serde_json::from_slice(opened.content())?;
                    values
                        .iter()
                        .flat_map(|(name, value)| {
                            stored(
                                &self.keys,
                                name.trim_start_matches('[')
                                    .split('_')
                                    .next()
                                    .unwrap_or_default(),
                                value,
                            )
                        })
                        .collect()
                };
                tasks.extend(
                    known
                        .iter()
                        .any(|known| wanted.iter().any(|it| it.is_subset(known)))
                        .then_some(record.task),
                );
            }
        }
        drop(db);
        self.append(
            Entry::new(Self::OWN_TASK, Event::Search)
                .with_text("detail", format!("tasks found: {}", tasks.len())),
        )?;
        Ok(tasks)
    }
}
