//! From a path as a model writes it to the one real path that the gate judges.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use hushgate_paths::real_path;

use crate::Services;
use crate::error::{Attempt, Result, failed, invalid};

/// What a viewer shows without running anything. All else counts as a program.
const DOCUMENTS: &str = "aac aiff avi bmp csv docx epub flac gif heic jpeg jpg key log m4a m4v md \
    mkv mov mp3 mp4 numbers odp ods odt ogg pages pdf png pptx rtf tif tiff tsv txt wav webm webp xlsx";
/// A process's environment and memory are there, this one's keys among them. The first two
/// reach a Mac's files by number.
const NOT_FILES: [&str; 5] = ["/.file", "/.vol", "/dev", "/proc", "/sys"];

/// A path with no link in it. A relative one is under the user's home.
pub(crate) fn resolve(services: &Services, written: &str) -> Result<String> {
    let real = real_path(&absolute(services, written));
    named(&real.could_not(&format!("find {written}"))?)
}

/// As [`resolve`], but a link at the end is meant itself.
pub(super) fn resolve_entry(services: &Services, written: &str) -> Result<String> {
    let (path, attempt) = (absolute(services, written), format!("find {written}"));
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        return resolve(services, written);
    };
    let entry = real_path(folder).could_not(&attempt)?.join(name);
    if entry.is_symlink() {
        return named(&entry);
    }
    resolve(services, written)
}

/// Fails if a link has been put in the path's way since the gate judged it.
pub(crate) fn unchanged(services: &Services, judged: &str) -> Result<PathBuf> {
    if resolve(services, judged)? != judged {
        return Err(moved());
    }
    Ok(judged.into())
}

pub(super) fn moved() -> crate::Error {
    failed("the path leads somewhere else now, so nothing was done")
}

fn absolute(services: &Services, written: &str) -> PathBuf {
    let written = Path::new(written);
    services
        .places
        .user
        .join(written.strip_prefix("~").unwrap_or(written))
}

fn named(real: &Path) -> Result<String> {
    if NOT_FILES.iter().any(|folder| real.starts_with(folder)) {
        return Err(invalid("that is a device or a process, and not a file"));
    }
    let name = real
        .to_str()
        .ok_or_else(|| invalid("that path is not valid UTF-8"))?;
    Ok(name.to_owned())
}

/// With `~` for the home, which also keeps the user's name out of it.
pub(crate) fn in_words(home: &Path, path: &Path) -> String {
    match path.strip_prefix(home) {
        Ok(rest) => Path::new("~").join(rest).display().to_string(),
        Err(_) => path.display().to_string(),
    }
}

/// Whether opening it may run code.
pub(super) fn is_program(path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else {
        return true;
    };
    if metadata.is_dir() {
        // A Mac's apps, plug-ins and installers are folders.
        return path.extension().is_some() || path.join("Contents").exists();
    }
    let extension = path.extension().unwrap_or_default();
    let is_document = DOCUMENTS
        .split_whitespace()
        .any(|it| extension.eq_ignore_ascii_case(it));
    let is_executable = metadata.permissions().mode() & 0o111 != 0;
    !metadata.is_file() || !is_document || is_executable || is_finder_alias(path)
}

/// An alias opens its target, whatever its own name says.
fn is_finder_alias(path: &Path) -> bool {
    let mut start = [0; 12];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *b"book\0\0\0\0mark"
}
