//! `tools.db`: tasks, memories and accounts, each sealed by itself.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hushgate_audit::{Keys, private};
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use zeroize::Zeroizing;

use crate::error::{Attempt, Result, failed};

const VERSION: i64 = 1;
const USE: &str = "use tools.db";

/// Something that is kept. `SHELF` is part of the stored format.
pub(crate) trait Stored: Serialize + DeserializeOwned {
    const SHELF: &'static str;
}

/// An item's number on its shelf. It is never given to another item.
pub(crate) type Number = u32;

pub(crate) struct Store {
    connection: Mutex<Connection>,
    keys: Keys,
}

impl Store {
    pub(crate) fn open(folder: &Path, keys: Keys) -> Result<Self> {
        let path = folder.join("tools.db");
        let attempt = format!("open {}", path.display());
        private::create_folder(folder).could_not(&attempt)?;
        if !path.exists() {
            // SQLite would create it readable by all.
            private::open(&path).could_not(&attempt)?;
        }
        let connection = Connection::open(&path).could_not(&attempt)?;
        match Self::set_up(&connection).could_not(&attempt)? {
            VERSION => Ok(Self {
                connection: Mutex::new(connection),
                keys,
            }),
            version => Err(failed(format!(
                "{} has format {version}, from a newer Hushgate; update this one",
                path.display()
            ))),
        }
    }

    /// Returns the format's version.
    fn set_up(connection: &Connection) -> rusqlite::Result<i64> {
        connection.busy_timeout(Duration::from_secs(10))?;
        connection.pragma_update(None, "secure_delete", true)?;
        let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if version != 0 {
            return Ok(version);
        }
        connection.execute_batch(&format!(
            "BEGIN IMMEDIATE;
             CREATE TABLE IF NOT EXISTS shelves (shelf TEXT PRIMARY KEY, last INTEGER NOT NULL);
             CREATE TABLE IF NOT EXISTS items (
                 shelf TEXT, number INTEGER, sealed BLOB NOT NULL, PRIMARY KEY (shelf, number));
             PRAGMA user_version = {VERSION};
             COMMIT;"
        ))?;
        Ok(VERSION)
    }

    /// Reads and writes as one step, which no other process can come between.
    pub(crate) fn change<R>(&self, work: impl FnOnce(&Shelves) -> Result<R>) -> Result<R> {
        self.transact(TransactionBehavior::Immediate, work)
    }

    /// Oldest first.
    pub(crate) fn all<T: Stored>(&self) -> Result<Vec<(Number, T)>> {
        self.transact(TransactionBehavior::Deferred, |shelves| shelves.all())
    }

    pub(crate) fn get<T: Stored>(&self, number: Number) -> Result<Option<T>> {
        let found = self.all()?.into_iter().find(|(known, _)| *known == number);
        Ok(found.map(|(_, item)| item))
    }

    /// The item of a shelf that holds one, such as the mail account.
    pub(crate) fn only<T: Stored>(&self) -> Result<Option<T>> {
        Ok(self.all()?.pop().map(|(_, item)| item))
    }

    /// Sets or clears the item of a shelf that holds one, and says whether there was one.
    pub(crate) fn replace<T: Stored>(&self, item: Option<&T>) -> Result<bool> {
        self.change(|shelves| {
            let had = shelves.clear::<T>()?;
            item.map(|item| shelves.add(item)).transpose()?;
            Ok(had)
        })
    }

    fn transact<R>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Shelves) -> Result<R>,
    ) -> Result<R> {
        let connection = self.connection.lock();
        let mut connection = connection.unwrap_or_else(PoisonError::into_inner);
        let transaction = connection.transaction_with_behavior(behavior);
        let shelves = Shelves {
            transaction: transaction.could_not(USE)?,
            keys: &self.keys,
        };
        let result = work(&shelves)?;
        shelves.transaction.commit().could_not(USE)?;
        Ok(result)
    }
}

/// The store, inside a transaction.
pub(crate) struct Shelves<'a> {
    transaction: Transaction<'a>,
    keys: &'a Keys,
}

impl Shelves<'_> {
    pub(crate) fn all<T: Stored>(&self) -> Result<Vec<(Number, T)>> {
        let query = "SELECT number, sealed FROM items WHERE shelf = ?1 ORDER BY number";
        let mut statement = self.transaction.prepare(query).could_not(USE)?;
        let rows = statement.query_map([T::SHELF], |row| Ok((row.get(0)?, row.get(1)?)));
        let unseal = |row: rusqlite::Result<(Number, Vec<u8>)>| {
            let (number, sealed) = row.could_not(USE)?;
            let attempt = format!("read {} {number} in tools.db", T::SHELF);
            let json = self.keys.unseal(&purpose(T::SHELF, number), &sealed);
            let item = serde_json::from_slice(&json.could_not(&attempt)?);
            Ok((number, item.could_not(&attempt)?))
        };
        rows.could_not(USE)?.map(unseal).collect()
    }

    pub(crate) fn add<T: Stored>(&self, item: &T) -> Result<Number> {
        let next = "INSERT INTO shelves VALUES (?1, 1)
                    ON CONFLICT DO UPDATE SET last = last + 1 RETURNING last";
        let number = self
            .transaction
            .query_row(next, [T::SHELF], |row| row.get(0));
        let number = number.could_not(USE)?;
        self.put(number, item)?;
        Ok(number)
    }

    pub(crate) fn put<T: Stored>(&self, number: Number, item: &T) -> Result<()> {
        let json = Zeroizing::new(serde_json::to_string(item).could_not(USE)?);
        self.set_json(T::SHELF, number, Some(&json))
    }

    pub(crate) fn remove<T: Stored>(&self, number: Number) -> Result<()> {
        self.set_json(T::SHELF, number, None)
    }

    /// An item as it is stored, whatever its type.
    pub(crate) fn json(&self, shelf: &str, number: Number) -> Result<Option<String>> {
        let query = "SELECT sealed FROM items WHERE shelf = ?1 AND number = ?2";
        let sealed = self
            .transaction
            .query_row(query, params![shelf, number], |row| {
                row.get::<_, Vec<u8>>(0)
            });
        let open = |sealed: Vec<u8>| {
            let json = self
                .keys
                .unseal(&purpose(shelf, number), &sealed)
                .could_not(USE)?;
            String::from_utf8(json.to_vec()).could_not(USE)
        };
        sealed.optional().could_not(USE)?.map(open).transpose()
    }

    pub(crate) fn set_json(&self, shelf: &str, number: Number, json: Option<&str>) -> Result<()> {
        let done = match json {
            Some(json) => {
                let sealed = self
                    .keys
                    .seal(&purpose(shelf, number), json.as_bytes())
                    .could_not(USE)?;
                let put = "INSERT OR REPLACE INTO items VALUES (?1, ?2, ?3)";
                self.transaction
                    .execute(put, params![shelf, number, sealed])
            }
            None => self.transaction.execute(
                "DELETE FROM items WHERE shelf = ?1 AND number = ?2",
                params![shelf, number],
            ),
        };
        done.map(drop).could_not(USE)
    }

    /// Says whether the shelf held anything.
    pub(crate) fn clear<T: Stored>(&self) -> Result<bool> {
        let clear = "DELETE FROM items WHERE shelf = ?1";
        Ok(self.transaction.execute(clear, [T::SHELF]).could_not(USE)? > 0)
    }
}

/// Binds a sealed item to its row, so that rows cannot be swapped.
fn purpose(shelf: &str, number: Number) -> String {
    format!("tools/{shelf}/{number}")
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use serde::Deserialize;

    use super::*;
    use crate::testing::keys;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Slip(String);

    impl Stored for Slip {
        const SHELF: &'static str = "slip";
    }

    fn open(folder: &Path) -> Result<Store> {
        Store::open(folder, keys(folder))
    }

    #[test]
    fn items_are_sealed_survive_a_restart_and_keep_their_numbers() {
        let folder = tempfile::tempdir().unwrap();
        let slip = || Slip("call the plumber".into());
        let change = |shelves: &Shelves| {
            shelves.remove::<Slip>(shelves.add(&slip())?)?;
            shelves.add(&slip())
        };
        open(folder.path()).unwrap().change(change).unwrap();
        assert_eq!(open(folder.path()).unwrap().all().unwrap(), [(2, slip())]);

        let file = folder.path().join("tools.db");
        assert!(!String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains("plumber"));
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn a_moved_row_and_a_newer_format_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        let store = open(folder.path()).unwrap();
        store.replace(Some(&Slip("a".into()))).unwrap();
        let raw = Connection::open(folder.path().join("tools.db")).unwrap();
        raw.execute_batch("UPDATE items SET number = 9; PRAGMA user_version = 2")
            .unwrap();
        let moved = store.all::<Slip>().unwrap_err().to_string();
        assert!(moved.contains("could not read slip 9"), "{moved}");
        let newer = open(folder.path()).err().unwrap().to_string();
        assert!(newer.contains("format 2, from a newer Hushgate"), "{newer}");
    }
}
