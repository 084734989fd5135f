//! The database's tables, their migrations, and connections to it.

use std::path::Path;

use rusqlite::{Connection, OpenFlags, Row};

use crate::{Error, Result, files};

/// Step `n` takes the schema from version `n` to `n + 1`. A released step is never edited, and no
/// step may rewrite a record's `body`, whose bytes are hashed.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE records (
        seq INTEGER PRIMARY KEY,
        time INTEGER NOT NULL,
        task TEXT NOT NULL,
        facet INTEGER NOT NULL,
        hash TEXT NOT NULL,
        body TEXT NOT NULL
    ) STRICT;
    CREATE INDEX records_by_time ON records (time);
    CREATE INDEX records_by_task ON records (task);
    CREATE INDEX records_by_facet ON records (facet, time);
    CREATE TABLE facets (id INTEGER PRIMARY KEY, body TEXT NOT NULL UNIQUE) STRICT;
    CREATE TABLE checkpoints (
        seq INTEGER PRIMARY KEY,
        log TEXT NOT NULL,
        hash TEXT NOT NULL,
        signature TEXT NOT NULL
    ) STRICT;
    CREATE TABLE sealed_text (seq INTEGER PRIMARY KEY, data BLOB NOT NULL) STRICT;
    CREATE TABLE sealed_values (seq INTEGER PRIMARY KEY, data BLOB NOT NULL) STRICT;
    CREATE TABLE sealed_screenshot (seq INTEGER PRIMARY KEY, data BLOB NOT NULL) STRICT;
", "
    CREATE TABLE sealed_tags (seq INTEGER PRIMARY KEY, data BLOB NOT NULL) STRICT;
    CREATE TABLE pieces (id INTEGER PRIMARY KEY, tag BLOB NOT NULL UNIQUE, data BLOB NOT NULL) STRICT;
    CREATE TABLE pieced (seq INTEGER PRIMARY KEY, runs TEXT NOT NULL) STRICT;
"];

/// Connects to a database that exists.
pub(crate) fn connect(folder: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let path = folder.join(files::DATABASE);
    if !path.exists() {
        return Err(Error::broken("audit.db is missing"));
    }
    let db = Connection::open_with_flags(path, flags)?;
    db.busy_timeout(files::PATIENCE)?;
    // A commit must outlive a power cut, which on macOS takes F_FULLFSYNC, and what is deleted
    // must be overwritten.
    db.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
         PRAGMA journal_size_limit = 16777216; PRAGMA trusted_schema = OFF;",
    )?;
    Ok(db)
}

/// How many migrations the database has had. Zero is a database that was never set up.
pub(crate) fn version(db: &Connection) -> Result<usize> {
    let version: i64 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    usize::try_from(version)
        .ok()
        .filter(|version| *version <= MIGRATIONS.len())
        .ok_or(Error::TooNew(version))
}

/// Brings the schema up to date. The caller holds a transaction.
pub(crate) fn migrate(db: &Connection) -> Result<()> {
    for (step, done) in MIGRATIONS.iter().zip(1_i64..).skip(version(db)?) {
        db.execute_batch(step)?;
        db.pragma_update(None, "user_version", done)?;
    }
    Ok(())
}

/// Lets a reader that must change nothing take an older log for a current one.
pub(crate) fn stand_in_for_migrations(db: &Connection) -> Result<()> {
    let missing = MIGRATIONS.iter().skip(version(db)?.max(1));
    Ok(missing
        .map(|step| step.replace("CREATE TABLE", "CREATE TEMP TABLE"))
        .try_for_each(|step| db.execute_batch(&step))?)
}

/// An added trigger or a changed index could hide records, so the schema must be exactly ours.
pub(crate) fn check(db: &Connection) -> Result<()> {
    let describe = |db: &Connection| -> rusqlite::Result<Vec<String>> {
        db.prepare("SELECT sql FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*' ORDER BY name")?
            .query_map([], |row| row.get(0))?
            .collect()
    };
    let version = version(db)?;
    let expected = Connection::open_in_memory()?;
    expected.execute_batch(&MIGRATIONS[..version].concat())?;
    if version == 0 || describe(db)? != describe(&expected)? {
        return Err(Error::broken(
            "audit.db was replaced, or its tables were altered",
        ));
    }
    Ok(())
}

/// SQLite's integers are signed. A negative sequence number becomes one that no record has.
pub(crate) fn seq(row: &Row<'_>, column: usize) -> rusqlite::Result<u64> {
    row.get(column).map(i64::cast_unsigned)
}
