//! Installed apps. One that merely sits in Downloads is not among them, though `open -a` finds it.
#![expect(
    clippy::disallowed_methods,
    reason = "apps and links are opened by a program"
)]

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::{Result, launch};

const FOLDERS: [&str; 4] = [
    "/Applications",
    "/System/Applications",
    "/System/Cryptexes/App/System/Applications",
    "/System/Library/CoreServices/Applications",
];
const FINDER: &str = "/System/Library/CoreServices/Finder.app";

/// The app with this name, or else with this word in its name, such as "Chrome".
pub(super) fn named(name: &str) -> Option<(String, PathBuf)> {
    let own = std::env::home_dir().map(|home| home.join("Applications"));
    let mut bundles = vec![PathBuf::from(FINDER)];
    for entry in FOLDERS
        .map(PathBuf::from)
        .iter()
        .chain(&own)
        .flat_map(|f| entries(f))
    {
        // Some sit one folder down, as in Utilities.
        match entry.extension() {
            Some(extension) if extension == "app" => bundles.push(entry),
            _ => bundles.extend(entries(&entry)),
        }
    }
    let name = name.to_lowercase();
    let matches = bundles.into_iter().filter_map(|bundle| {
        let full = bundle.file_name()?.to_str()?.strip_suffix(".app")?;
        let lower = full.to_lowercase();
        let fits = lower == name || lower.split_whitespace().any(|word| word == name);
        fits.then(|| (full.to_owned(), bundle.clone()))
    });
    matches.min_by_key(|(full, _)| full.len())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

pub(super) fn open(arguments: &[&OsStr]) -> Result<()> {
    let mut command = Command::new("/usr/bin/open");
    command.args(arguments);
    launch::start(command, Duration::from_secs(10))
}
