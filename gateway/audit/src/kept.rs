//! The folders that hold what actions destroyed. They are erased with the sealed parts.

use std::path::{Path, PathBuf};
use std::{fs, io};

use chrono::{DateTime, Utc};

use crate::{Error, private};

const FOLDER: &str = "undo";

/// One action's folder, `undo/TIME-TASK-STEP`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kept {
    /// Where it is.
    pub folder: PathBuf,
    /// The task's id.
    pub task: String,
    /// Which of the task's intents it is for, from 1.
    pub step: u32,
    pub(crate) time: DateTime<Utc>,
}

impl Kept {
    /// An empty, owner-only folder.
    pub fn create(home: &Path, task: &str, step: u32) -> io::Result<Self> {
        let time = Utc::now();
        let folder = home
            .join(FOLDER)
            .join(format!("{}-{task}-{step}", time.timestamp_millis()));
        private::create_folder(&folder)?;
        Ok(Self {
            folder,
            task: task.to_owned(),
            step,
            time,
        })
    }

    /// Oldest first.
    pub fn all(home: &Path) -> Vec<Self> {
        let read = |entry: fs::DirEntry| {
            let name = entry.file_name();
            let [time, task, step] = Vec::from_iter(name.to_str()?.split('-')).try_into().ok()?;
            let time = DateTime::from_timestamp_millis(time.parse().ok()?)?;
            Some(Self {
                folder: entry.path(),
                task: task.to_owned(),
                step: step.parse().ok()?,
                time,
            })
        };
        let entries = fs::read_dir(home.join(FOLDER))
            .into_iter()
            .flatten()
            .flatten();
        let mut all: Vec<_> = entries.filter_map(read).collect();
        all.sort_by_key(|kept| (kept.time, kept.step));
        all
    }

    /// The sealed list of what it holds. It is written last, so a folder without one holds nothing.
    pub fn list(&self) -> PathBuf {
        self.folder.join("list")
    }

    /// Whether it has yet to be put back.
    pub fn is_pending(&self) -> bool {
        self.list().exists()
    }

    /// Whether it has been put back.
    pub fn is_undone(&self) -> bool {
        self.folder.join("undone").exists()
    }

    /// Drops what it holds, and remembers that this was put back.
    pub fn mark_undone(&self) -> io::Result<()> {
        let mark = self.folder.join("undone");
        private::replace(&mark, b"")?;
        fs::remove_file(self.list())?;
        let files = fs::read_dir(&self.folder)?
            .flatten()
            .map(|file| file.path());
        files
            .filter(|file| *file != mark)
            .try_for_each(fs::remove_file)
    }

    /// Removes the folder.
    pub fn erase(&self) -> io::Result<()> {
        // The list first, so that a kill leaves none that names a missing copy.
        let removed = [
            fs::remove_file(self.list()),
            fs::remove_dir_all(&self.folder),
        ];
        let mut faults = removed.into_iter().filter_map(Result::err);
        faults
            .find(|error| error.kind() != io::ErrorKind::NotFound)
            .map_or(Ok(()), Err)
    }

    pub(crate) fn erase_where(home: &Path, test: impl Fn(&Self) -> bool) -> crate::Result<usize> {
        let chosen: Vec<_> = Self::all(home).into_iter().filter(test).collect();
        let erased = chosen.iter().try_for_each(Self::erase);
        erased
            .map(|()| chosen.len())
            .map_err(Error::file(&home.join(FOLDER)))
    }
}
