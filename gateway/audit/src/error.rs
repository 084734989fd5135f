//! What can go wrong, worded for the person who has to mend it.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// The result of this crate's operations.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation on the log or its keys failed. It is `Clone` because one failed commit fails
/// every append that shared it.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The log, or an export of it, is not what was written.
    #[error("the audit log does not verify: {0}")]
    Broken(Fault),
    /// The log's end is not what was written, and adding to it would cover that up.
    #[error(
        "the audit log does not verify, so nothing can be recorded or done: {0}. \
         Restore it, or run `hushgate audit restart` to set it aside and begin a new one"
    )]
    Closed(Fault),
    /// There is no room for a record.
    #[error("the disk is full, so the audit log can't be written; free some space and try again")]
    DiskFull,
    /// Another process kept the log locked.
    #[error("another Hushgate process has locked the audit log and is not letting go")]
    Busy,
    /// Data was erased, and a reader keeps its old bytes from being overwritten.
    #[error(
        "the data is erased from the log, but not yet overwritten on disk, because another \
         program is reading the log; close that and run this again"
    )]
    StillRead,
    /// A file could not be read or written.
    #[error("can't use {}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: String,
    },
    /// SQLite refused.
    #[error("can't use the audit log: {0}")]
    Database(String),
    /// A later version of Hushgate wrote the log.
    #[error("the audit log has format {0}, which needs a newer version of Hushgate")]
    TooNew(i64),
    /// The owner's key could not be had.
    #[error("can't get the owner's key: {0}")]
    Key(String),
    /// The folder has a log, and the key that signed it is gone.
    #[error(
        "the owner's key is missing, though {0} holds an audit log that was signed with it. \
         Restore it, or run `hushgate audit restart` to begin a new log"
    )]
    KeyLost(PathBuf),
    /// Sealed data did not open.
    #[error("sealed data is damaged, or was sealed under another key")]
    Unseal,
    /// No record belongs to this task.
    #[error("the audit log has no task {0:?}; `hushgate audit list` shows the tasks")]
    NoSuchTask(String),
    /// An argument makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// The syslog collector did not take the records.
    #[error("can't forward to {collector}: {cause}; the records wait in the log")]
    Forward {
        /// The collector's URL.
        collector: String,
        /// What went wrong.
        cause: String,
    },
    /// The stream that an export goes to or comes from failed.
    #[error("can't transfer the export: {1}")]
    Stream(io::ErrorKind, String),
}

impl Error {
    pub(crate) fn file(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull,
            _ => Self::File {
                path: path.to_owned(),
                cause: error.to_string(),
            },
        }
    }

    /// An export could not be written or read.
    pub fn stream(error: io::Error) -> Self {
        Self::Stream(error.kind(), error.to_string())
    }

    pub(crate) fn at(seq: u64, problem: impl Into<String>) -> Self {
        Self::Broken(Fault {
            seq: Some(seq),
            problem: problem.into(),
        })
    }

    pub(crate) fn broken(problem: impl Into<String>) -> Self {
        Self::Broken(Fault {
            seq: None,
            problem: problem.into(),
        })
    }

    /// The same error, as a writer reports it.
    pub(crate) fn closing(self) -> Self {
        match self {
            Self::Broken(fault) => Self::Closed(fault),
            other => other,
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::{ErrorCode, ffi};
        match error.sqlite_error() {
            Some(cause) if cause.extended_code.get() == ffi::SQLITE_IOERR_SHMSIZE => Self::DiskFull,
            Some(cause) => match cause.code {
                ErrorCode::DiskFull => Self::DiskFull,
                ErrorCode::DatabaseBusy => Self::Busy,
                ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase => {
                    Self::broken(format!("audit.db is damaged or was replaced ({error})"))
                }
                _ => Self::Database(error.to_string()),
            },
            None => Self::Database(error.to_string()),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Database(format!("a record is not valid JSON ({error})"))
    }
}

/// The first thing found wrong with a log or an export.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Fault {
    /// The first record that can't be trusted, unless the fault is in a file as a whole.
    pub seq: Option<u64>,
    /// What is wrong.
    pub problem: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seq {
            Some(seq) => write!(f, "record {seq} {}", self.problem),
            None => f.write_str(&self.problem),
        }
    }
}
