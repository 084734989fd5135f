//! Paths in a config file.

use std::path::{Path, PathBuf};

use hushgate_gateway::Home;

/// A path as people write it in a config file: under `~`, or beside the file.
pub(crate) fn resolve(path: &Path, home: &Home) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(user_home)) => user_home.join(rest),
        _ => home.folder().join(path),
    }
}
