//! Doing a tool's work so that it can be undone.

use std::path::PathBuf;

use crate::Services;
use crate::error::{Result, blocking};
use crate::kept::files::Root;
use crate::kept::journal::Change;
use crate::kept::{Keeping, Thing};
use crate::store::{Number, Shelves, Stored};

/// A thing's value, or `None` if it is not there.
pub(crate) type Reading = Result<Option<String>>;

impl Services {
    /// Does work that changes a thing, whose value is kept first.
    pub(crate) async fn keeping<T, R: Future<Output = Reading>>(
        &self,
        thing: Thing,
        read: impl Fn() -> R,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let change = Change::from(read().await?, thing);
        let keeping = self.journal.keep(&self.step, vec![change])?;
        let done = work.await?;
        finish(keeping, [read().await]);
        Ok(done)
    }

    /// [`keeping`](Self::keeping) for stored items.
    pub(crate) fn keeping_rows<T: Stored>(
        &self,
        numbers: &[Number],
        work: impl FnOnce(&Shelves<'_>) -> Result<()>,
    ) -> Result<()> {
        if numbers.is_empty() {
            return Ok(());
        }
        let before = |number: &Number| Ok(Change::from(self.row::<T>(*number)?, row::<T>(*number)));
        let changes = numbers.iter().map(before).collect::<Result<_>>()?;
        let keeping = self.journal.keep(&self.step, changes)?;
        self.store.change(work)?;
        finish(keeping, numbers.iter().map(|it| self.row::<T>(*it)));
        Ok(())
    }

    /// [`keeping`](Self::keeping) for files and folders, with all that is under them.
    pub(crate) async fn keeping_files<T: Send + 'static>(
        &self,
        paths: Vec<PathBuf>,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (journal, step) = (self.journal.clone(), self.step.clone());
        blocking(move || {
            // A tool unlinks or replaces a file, and never writes into one.
            let keeping = journal.keep_roots(&step, Root::all(&paths), true, true)?;
            let done = work();
            keeping.into_iter().for_each(Keeping::finish);
            done
        })
        .await
    }

    /// Notes something that has just been made. That stands even if it can't be noted.
    pub(crate) fn made(&self, thing: Thing, value: Reading) {
        let change = Change::from(None, thing);
        if let Ok(keeping) = self.journal.keep(&self.step, vec![change]) {
            finish(keeping, [value]);
        }
    }

    pub(crate) fn made_row<T: Stored>(&self, number: Number) {
        self.made(row::<T>(number), self.row::<T>(number));
    }

    fn row<T: Stored>(&self, number: Number) -> Reading {
        self.store.change(|shelves| shelves.json(T::SHELF, number))
    }
}

fn row<T: Stored>(number: Number) -> Thing {
    Thing::Row {
        shelf: T::SHELF.into(),
        number,
    }
}

/// The work is done either way. With no value after it, undoing it asks first.
fn finish(mut keeping: Keeping, values: impl IntoIterator<Item = Reading>) {
    for (change, value) in keeping.list.changes.iter_mut().zip(values) {
        let Ok(after) = value else { return };
        change.after = after;
    }
    keeping.finish();
}
