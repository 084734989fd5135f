//! The log, for those who only read it.

use std::path::PathBuf;

use rusqlite::Connection;

use crate::{Keys, PublicKey, Result, schema};

/// Reads and verifies a [`Log`](crate::Log). It can neither write a record nor reveal a value.
#[derive(Clone)]
pub struct Archive {
    pub(crate) folder: PathBuf,
    pub(crate) keys: Keys,
}

impl Archive {
    /// The key that checks this log's checkpoints and exports.
    pub fn public_key(&self) -> PublicKey {
        self.keys.public()
    }

    /// A connection that sees the log as it stands at its first query, and holds up no writer.
    pub(crate) fn snapshot(&self) -> Result<Connection> {
        let db = schema::connect(&self.folder)?;
        db.execute_batch("BEGIN")?;
        Ok(db)
    }
}
