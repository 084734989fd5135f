//! Finding and reading the rules files, and refusing an admin's file that can't be trusted.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use hushgate_policy::{MAX_RULES_BYTES, Policy, RulesError, Source};
use rustix::fs::{Mode, OFlags};

use crate::Home;

/// The system's admin layer, which nothing turns off: a Mac's managed preference, and then a file.
pub(super) const ADMIN_RULES: [&str; 2] = [
    "/Library/Managed Preferences/app.hushgate.Hushgate.plist",
    if cfg!(target_os = "macos") {
        "/Library/Application Support/Hushgate/rules.toml"
    } else {
        "/etc/hushgate/rules.toml"
    },
];
/// The write permissions of the group and of everyone.
const OTHERS_WRITE: u32 = 0o022;

/// Where the admin's and the user's layers are read from.
#[derive(Clone, Debug)]
pub struct Files {
    /// The first of these that exists is the admin's layer.
    admin: Vec<(PathBuf, Origin)>,
    user: Option<(PathBuf, Origin)>,
}

/// How a file came to be named, which decides what is demanded of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// The system's admin layer: optional, and root's alone.
    System,
    /// `HUSHGATE_ADMIN_RULES`: it must exist, and be root's or this user's alone.
    Trial,
    /// The user's layer: optional.
    Home,
    /// Named on the command line to be examined, never enforced: it must exist.
    Draft,
}

/// The layers as they were read.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Texts {
    admin: Option<Source>,
    user: Option<Source>,
}

impl Texts {
    pub(super) fn policy(&self) -> Result<Policy, RulesError> {
        Policy::new(self.admin.clone(), self.user.clone())
    }
}

impl Files {
    /// The files in force for this home.
    pub fn of(home: &Home) -> Self {
        let system = ADMIN_RULES
            .into_iter()
            .skip(usize::from(!cfg!(target_os = "macos")));
        let trial = home
            .trial_admin_rules()
            .map(|path| (path.to_owned(), Origin::Trial));
        Self {
            admin: system
                .map(|path| (path.into(), Origin::System))
                .chain(trial)
                .collect(),
            user: Some((home.user_rules(), Origin::Home)),
        }
    }

    /// No files: the shipped rules alone.
    pub fn none() -> Self {
        Self {
            admin: Vec::new(),
            user: None,
        }
    }

    /// With a draft as the admin's layer, whoever owns it.
    #[must_use]
    pub fn with_admin_draft(self, path: &Path) -> Self {
        Self {
            admin: vec![(path.to_owned(), Origin::Draft)],
            ..self
        }
    }

    /// With a draft as the user's layer.
    #[must_use]
    pub fn with_user_draft(self, path: &Path) -> Self {
        Self {
            user: Some((path.to_owned(), Origin::Draft)),
            ..self
        }
    }

    /// The policy that the files make.
    pub fn load(&self) -> Result<Policy, RulesError> {
        self.read()?.policy()
    }

    pub(super) fn read(&self) -> Result<Texts, RulesError> {
        let layer = |(path, origin): &(PathBuf, Origin)| read(path, *origin).transpose();
        Ok(Texts {
            admin: self.admin.iter().find_map(layer).transpose()?,
            user: self.user.iter().find_map(layer).transpose()?,
        })
    }
}

fn read(path: &Path, origin: Origin) -> Result<Option<Source>, RulesError> {
    let fault = |message: String| RulesError::new(path.display(), message);
    let unreadable = |error: io::Error| fault(format!("can't be read: {error}"));
    // A link to nothing is a fault: the rules that it stood for are missing.
    let is_absent = fs::symlink_metadata(path).is_err_and(|error| {
        matches!(
            error.kind(),
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
        )
    });
    if is_absent && matches!(origin, Origin::System | Origin::Home) {
        return Ok(None);
    }
    // Without NONBLOCK, a pipe in the file's place would hang the gate. A draft may be a pipe.
    let waits = if origin == Origin::Draft {
        OFlags::empty()
    } else {
        OFlags::NONBLOCK
    };
    let opened = rustix::fs::open(
        path,
        OFlags::RDONLY | OFlags::CLOEXEC | waits,
        Mode::empty(),
    );
    let file = File::from(opened.map_err(|error| unreadable(error.into()))?);
    let metadata = file.metadata().map_err(unreadable)?;
    if !metadata.is_file() && origin != Origin::Draft {
        return Err(fault("is not a plain file".to_owned()));
    }
    check_owner(&metadata, origin).map_err(|why| fault(format!("the admin's file {why}")))?;
    if origin == Origin::System
        && let Some(folder) = path.parent()
    {
        // Whoever can write to the folder can remove the file.
        check_owner(&fs::metadata(folder).map_err(unreadable)?, origin)
            .map_err(|why| fault(format!("its folder {why}")))?;
    }
    let mut bytes = Vec::new();
    file.take(MAX_RULES_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    Source::read(path.display().to_string(), bytes).map(Some)
}

fn check_owner(metadata: &Metadata, origin: Origin) -> Result<(), &'static str> {
    trusted(
        metadata.uid(),
        metadata.mode(),
        origin,
        rustix::process::geteuid().as_raw(),
    )
}

pub(super) fn trusted(
    owner: u32,
    mode: u32,
    origin: Origin,
    user: u32,
) -> Result<(), &'static str> {
    match origin {
        Origin::Home | Origin::Draft => Ok(()),
        _ if owner != 0 && !(origin == Origin::Trial && owner == user) => {
            Err("must be owned by root; use `sudo chown root`")
        }
        _ if mode & OTHERS_WRITE != 0 => Err("must not be writable by others; use `chmod go-w`"),
        _ => Ok(()),
    }
}
