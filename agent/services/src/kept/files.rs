//! Files and folders: which an action may change, their copies, and putting them back.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hushgate_policy::{Changes, Operand, wildcard_matches};
use serde::{Deserialize, Serialize};

use crate::error::{Attempt, Result};

/// For all that is kept together, and so for one action too.
pub(crate) const MOST_BYTES: u64 = 1 << 30;
const MOST_FILES: usize = 50_000;
/// A file comes back under this name first, so that a kill leaves none half written.
const DRAFT: &str = ".hushgate-undo";

/// A real path that may change.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Root {
    pub(crate) path: OsString,
    is_deep: bool,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) enum State {
    File {
        bytes: u64,
        modified: SystemTime,
        mode: u32,
    },
    Folder {
        mode: u32,
    },
    Link(OsString),
    /// A socket or a pipe, which holds nothing, or a device.
    Special,
}

/// A file's content in an action's folder.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Copy {
    number: usize,
    /// Whether it is the file itself, under a second name.
    is_link: bool,
}

impl Root {
    pub(crate) fn all(paths: &[PathBuf]) -> Vec<Self> {
        paths.iter().map(|path| Self::at(path, true)).collect()
    }

    pub(crate) fn of(changes: &Changes) -> Vec<Self> {
        let mut roots = Vec::new();
        for target in &changes.targets {
            for path in expand(&target.path) {
                let mut changed = vec![path.clone()];
                if !target.sources.is_empty() && path.is_dir() {
                    changed = target
                        .sources
                        .iter()
                        .flat_map(names_of)
                        .map(|name| path.join(name))
                        .collect();
                    roots.extend(path.is_symlink().then(|| Self::at(&path, false)));
                } else if target.path.text.ends_with(['/', '.']) {
                    changed.extend(path.canonicalize());
                }
                for path in changed {
                    // A write goes through a link, to a file that may not be there yet.
                    let behind = path
                        .canonicalize()
                        .or_else(|_| fs::read_link(&path).map(|to| path.with_file_name(to)));
                    roots.extend(
                        behind
                            .ok()
                            .filter(|_| !target.only_unlinks)
                            .map(|it| Self::at(&it, target.is_deep)),
                    );
                    roots.push(Self::at(&path, target.is_deep));
                }
            }
        }
        roots
    }

    /// The entry itself, even if it is a link. Where its folder is missing too, that folder.
    fn at(path: &Path, is_deep: bool) -> Self {
        let (path, is_deep) = match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => match folder.canonicalize() {
                Ok(folder) => (
                    folder.join(name),
                    is_deep || path.symlink_metadata().is_err(),
                ),
                Err(_) => return Self::at(folder, true),
            },
            _ => (
                path.canonicalize().unwrap_or_else(|_| path.to_owned()),
                is_deep,
            ),
        };
        Self {
            path: path.into(),
            is_deep,
        }
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// What the shell makes of an operand, or more.
fn expand(operand: &Operand) -> Vec<PathBuf> {
    let mut paths = vec![PathBuf::from("/")];
    for step in operand.text.split('/').filter(|step| !step.is_empty()) {
        let fits = |entry: &fs::DirEntry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            (step.starts_with('.') || !name.starts_with('.')) && wildcard_matches(step, &name)
        };
        let is_wild = operand.has_wildcards && step.contains(['*', '?']);
        let matches = paths
            .iter()
            .filter(|_| is_wild)
            .flat_map(|folder| entries(folder));
        let matches: Vec<_> = matches.filter(fits).map(|entry| entry.path()).collect();
        paths = if matches.is_empty() {
            paths.iter().map(|path| path.join(step)).collect()
        } else {
            matches
        };
    }
    paths
}

/// The names that a source gets in the folder that it goes to. `a/.` stands for all that is in `a`.
fn names_of(source: &Operand) -> Vec<OsString> {
    let spills = source.text.ends_with(['/', '.']);
    let names = expand(source).into_iter().flat_map(|path| {
        let inside = entries(&path)
            .filter(move |_| spills)
            .map(|entry| entry.file_name());
        inside.chain(path.file_name().map(OsString::from))
    });
    names.collect()
}

impl State {
    pub(crate) fn of(path: &Path) -> io::Result<Option<Self>> {
        let found = match path.symlink_metadata() {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                return Ok(None);
            }
            found => found?,
        };
        let mode = found.permissions().mode() & 0o7777;
        Ok(Some(match found.file_type() {
            kind if kind.is_file() => Self::File {
                bytes: found.len(),
                modified: found.modified()?,
                mode,
            },
            kind if kind.is_dir() => Self::Folder { mode },
            kind if kind.is_symlink() => Self::Link(fs::read_link(path)?.into()),
            _ => Self::Special,
        }))
    }

    pub(crate) fn value(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub(crate) fn value_at(path: &Path) -> Result<Option<String>> {
        Ok(Self::of(path).could_not("read it")?.map(|it| it.value()))
    }

    pub(crate) fn parse(value: Option<&str>) -> Option<Self> {
        serde_json::from_str(value?).ok()
    }

    pub(crate) fn is_file(&self) -> bool {
        matches!(self, Self::File { .. })
    }
}

/// All that is at the roots, and its size. `None` if that is too much to keep, or can't be read.
pub(crate) fn survey(roots: &[Root]) -> Option<(BTreeMap<PathBuf, State>, u64)> {
    let is_a_device = |root: &Root| {
        ["/dev", "/proc", "/sys"]
            .iter()
            .any(|it| Path::new(&root.path).starts_with(it))
    };
    let found = scan(roots).filter(|_| !roots.iter().any(is_a_device))?;
    let sizes = found.values().map(|state| {
        if let State::File { bytes, .. } = state {
            *bytes
        } else {
            0
        }
    });
    let bytes = sizes.fold(0, u64::saturating_add);
    (bytes <= MOST_BYTES).then_some((found, bytes))
}

pub(crate) fn scan(roots: &[Root]) -> Option<BTreeMap<PathBuf, State>> {
    let mut waiting: Vec<_> = roots
        .iter()
        .map(|root| (PathBuf::from(&root.path), root.is_deep))
        .collect();
    let mut found = BTreeMap::new();
    while let Some((path, is_deep)) = waiting.pop() {
        match State::of(&path).ok()? {
            None | Some(State::Special) => continue,
            Some(state) => {
                if is_deep && matches!(state, State::Folder { .. }) {
                    for entry in fs::read_dir(&path).ok()? {
                        waiting.push((entry.ok()?.path(), true));
                    }
                }
                found.insert(path, state);
            }
        }
        if found.len() > MOST_FILES {
            return None;
        }
    }
    Some(found)
}

impl Copy {
    /// A clone where the file system can, else a link where that keeps the content, else a copy.
    pub(crate) fn make(
        file: &Path,
        folder: &Path,
        number: usize,
        may_link: bool,
    ) -> io::Result<Self> {
        let copy = Self {
            number,
            is_link: false,
        };
        let to = copy.path(folder);
        if reflink_copy::reflink(file, &to).is_err() {
            if may_link && fs::hard_link(file, &to).is_ok() {
                return Ok(Self {
                    is_link: true,
                    ..copy
                });
            }
            fs::copy(file, &to)?;
        }
        fs::set_permissions(&to, Permissions::from_mode(0o600))?;
        File::open(&to)?.sync_all().map(|()| copy)
    }

    pub(crate) fn path(self, folder: &Path) -> PathBuf {
        folder.join(self.number.to_string())
    }
}

/// A folder goes only if it is empty, so nothing that came later goes with it.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match State::of(path)? {
        None => Ok(()),
        Some(State::Folder { .. }) => fs::remove_dir(path),
        Some(_) => fs::remove_file(path),
    }
}

/// A folder gets its mode from [`seal_folder`], once its files are back.
pub(crate) fn put_back(
    path: &Path,
    state: &State,
    copy: Option<Copy>,
    kept: &Path,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    if folder.canonicalize()? != folder {
        return Err(io::Error::other("its folder has become a link to another"));
    }
    let is_folder = matches!(State::of(path)?, Some(State::Folder { .. }));
    let draft = folder.join(DRAFT);
    remove(&draft)?;
    match (state, copy) {
        (State::Folder { .. }, _) if is_folder => return Ok(()),
        (State::Folder { .. }, _) => {
            return remove(path).and_then(|()| hushgate_audit::private::create_folder(path));
        }
        (State::Link(target), _) => symlink(target, &draft)?,
        (State::File { .. }, Some(copy))
            if copy.is_link && fs::hard_link(copy.path(kept), &draft).is_ok() => {}
        (State::File { modified, mode, .. }, Some(copy)) => {
            reflink_copy::reflink_or_copy(copy.path(kept), &draft)?;
            let file = File::open(&draft)?;
            file.set_modified(*modified)?;
            file.set_permissions(Permissions::from_mode(*mode))?;
            file.sync_all()?;
        }
        _ => return Err(io::Error::other("no copy was kept")),
    }
    if is_folder {
        remove(path)?;
    }
    fs::rename(&draft, path)?;
    // Renaming one name of a file to another does nothing.
    remove(&draft)
}

pub(crate) fn seal_folder(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))?;
    File::open(path)?.sync_all()
}

/// Takes a file that has been put back out of the Trash, where the system lets a program list that.
#[cfg(not(target_os = "macos"))]
pub(crate) fn leave_trash(path: &Path, kept: &Path) {
    use trash::os_limited::{list, purge_all};
    let seconds = |time: SystemTime| {
        time.duration_since(SystemTime::UNIX_EPOCH)
            .map_or(0, |it| it.as_secs())
    };
    let Ok(finished) = kept.metadata().and_then(|it| it.modified()).map(seconds) else {
        return;
    };
    let is_it = |item: &trash::TrashItem| {
        item.original_path() == path && item.time_deleted.unsigned_abs().abs_diff(finished) <= 2
    };
    if let [item] = Vec::from_iter(list().into_iter().flatten().filter(is_it)).as_slice() {
        // The file is back. A second one in the Trash does no harm.
        let _ = purge_all([item]);
    }
}
