//! Where Hushgate keeps its files.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use hushgate_audit::{KeyStore, private};

const FOLDER_NAME: &str = if cfg!(target_os = "macos") {
    "Hushgate"
} else {
    "hushgate"
};

/// The folder that holds one user's config, rules, keys and log.
#[derive(Clone, Debug)]
pub struct Home {
    folder: PathBuf,
    chosen: bool,
    trial_admin_rules: Option<PathBuf>,
}

impl Home {
    /// `HUSHGATE_HOME`, or else the system's per-user data folder. Creates nothing.
    pub fn locate() -> io::Result<Self> {
        let chosen = path_variable("HUSHGATE_HOME");
        let folder = match &chosen {
            Some(folder) => std::path::absolute(folder)?,
            None => per_user(dirs::data_dir(), "HUSHGATE_HOME")?,
        };
        Ok(Self {
            folder,
            chosen: chosen.is_some(),
            trial_admin_rules: path_variable("HUSHGATE_ADMIN_RULES"),
        })
    }

    /// A home in the given folder, with its key in a file there.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            chosen: true,
            trial_admin_rules: None,
        }
    }

    /// `HUSHGATE_MODELS`, or else the system's per-user cache folder.
    pub fn models_folder() -> io::Result<PathBuf> {
        match path_variable("HUSHGATE_MODELS") {
            Some(folder) => Ok(folder),
            None => Ok(per_user(dirs::cache_dir(), "HUSHGATE_MODELS")?.join("models")),
        }
    }

    /// Creates the folder for its owner alone, if it is missing.
    pub fn create(&self) -> io::Result<()> {
        private::create_folder(&self.folder)
    }

    /// The folder itself.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where the owner's key is kept.
    pub fn key_store(&self) -> KeyStore {
        if self.chosen || !cfg!(target_os = "macos") {
            KeyStore::File
        } else {
            KeyStore::System
        }
    }

    /// The user's settings. The file need not exist.
    pub fn config_file(&self) -> PathBuf {
        self.folder.join("config.toml")
    }

    /// The user's layer of rules. The file need not exist.
    pub fn user_rules(&self) -> PathBuf {
        self.folder.join("rules.toml")
    }

    /// Where each running console holds a lock on a file called `PORT.port`.
    pub fn consoles_folder(&self) -> PathBuf {
        self.folder.join("console")
    }

    /// The ports of this user's running consoles, the newest first.
    pub fn console_ports(&self) -> Vec<u16> {
        let files = fs::read_dir(self.consoles_folder())
            .into_iter()
            .flatten()
            .flatten();
        let running = files.filter_map(|file| {
            let port = file
                .file_name()
                .to_str()?
                .strip_suffix(".port")?
                .parse()
                .ok()?;
            let opened = File::open(file.path()).ok()?;
            // A port whose console has died may be anyone's by now, and must get no ticket.
            let is_held = matches!(opened.try_lock_shared(), Err(TryLockError::WouldBlock));
            is_held.then(|| (opened.metadata().and_then(|it| it.modified()).ok(), port))
        });
        let mut running: Vec<_> = running.collect();
        running.sort();
        running.into_iter().rev().map(|(_, port)| port).collect()
    }

    /// The file that `HUSHGATE_ADMIN_RULES` names. It counts only where the system has no admin layer.
    pub(crate) fn trial_admin_rules(&self) -> Option<&Path> {
        self.trial_admin_rules.as_deref()
    }
}

fn path_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

fn per_user(base: Option<PathBuf>, variable: &str) -> io::Result<PathBuf> {
    base.map(|base| base.join(FOLDER_NAME)).ok_or_else(|| {
        io::Error::other(format!(
            "this user has no home folder; set {variable} to a folder"
        ))
    })
}
