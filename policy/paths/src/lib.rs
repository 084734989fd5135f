//! What the file system says about the paths in an action.

#![forbid(unsafe_code)]

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use hushgate_policy::{
    Action, Context, Facts, PathFacts, PathQuery, Policy, ResolvedPath, usual_path,
    wildcard_matches,
};

/// The most directory entries that are looked at for one decision.
const MOST_ENTRIES: usize = 50_000;

/// The most matches of one pattern that are resolved.
const MOST_MATCHES: usize = 2000;

/// The most links that are followed in one path, as in the kernel.
const MOST_LINKS: usize = 40;

/// Fills in the home folder, Hushgate's `own` files, and every path that the policy asks about.
pub fn path_facts(
    policy: &Policy,
    action: &Action,
    context: &Context,
    own: &[PathBuf],
    facts: &mut Facts,
) {
    if facts.home.is_none() {
        facts.home = dirs::home_dir().map(|folder| text(&resolve(&folder)));
    }
    for path in own {
        for spelling in [text(path), text(&resolve(path))] {
            if !facts.protected.contains(&spelling) {
                facts.protected.push(spelling);
            }
        }
    }
    let queries = policy.paths_of(action, context, facts);
    if queries.is_empty() {
        return;
    }
    for folder in policy.folders_in_rules(facts) {
        let real = real_path(folder.as_ref()).map(|real| text(&real));
        facts.links.extend(
            real.ok()
                .filter(|real| real != &folder)
                .map(|real| (folder, real)),
        );
    }
    // Counting takes what is left, so that it never keeps a later pattern from being expanded.
    let mut search = Search {
        entries_left: MOST_ENTRIES,
    };
    let expanded: Vec<_> = queries.iter().map(|query| search.expand(query)).collect();
    for (query, (paths, cut_short)) in queries.iter().zip(expanded) {
        let mut found = PathFacts {
            cut_short,
            ..PathFacts::default()
        };
        for path in paths.iter().map(|path| resolve(path)) {
            let metadata = fs::metadata(&path);
            let folder = metadata.as_ref().is_ok_and(fs::Metadata::is_dir);
            if folder && query.count {
                search.count(&path, &mut found);
            }
            found.files += u64::from(metadata.is_ok() && !folder);
            found.matches.push(ResolvedPath {
                path: text(&path),
                exists: metadata.is_ok(),
                folder,
            });
        }
        facts.paths.insert(query.path.clone(), found);
    }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// The real path: links followed, and in the file system's own letter case. Unlike
/// `canonicalize`, it also gives the place where a path that doesn't exist would be created.
fn resolve(path: &Path) -> PathBuf {
    let mut links_left = MOST_LINKS;
    usual(&follow(&usual(path), &mut links_left))
}

/// The one name of a file that exists. `canonicalize` alone leaves a Mac's files with two.
pub fn real_path(path: &Path) -> std::io::Result<PathBuf> {
    let real = fs::canonicalize(path)?;
    let identity = |path: &Path| fs::metadata(path).map(|it| (it.dev(), it.ino())).ok();
    // The few files of the data volume that have no other name keep this one.
    Ok(Some(usual(&real))
        .filter(|usual| identity(usual) == identity(&real))
        .unwrap_or(real))
}

fn usual(path: &Path) -> PathBuf {
    path.to_str()
        .map_or(path, |text| Path::new(usual_path(text)))
        .to_owned()
}

fn follow(path: &Path, links_left: &mut usize) -> PathBuf {
    if let Ok(real) = fs::canonicalize(path) {
        return real;
    }
    let mut real = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            real.pop();
            continue;
        }
        let next = real.join(component);
        real = match fs::read_link(&next) {
            Ok(target) if *links_left > 0 => {
                *links_left -= 1;
                follow(&real.join(target), links_left)
            }
            _ => fs::canonicalize(&next).unwrap_or(next),
        };
    }
    real
}

struct Search {
    entries_left: usize,
}

impl Search {
    /// A folder's entries, or `None` once too many have been read.
    fn entries(&mut self, folder: &Path) -> Option<Vec<fs::DirEntry>> {
        let entries: Vec<_> = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .take(self.entries_left + 1)
            .collect();
        let left = self.entries_left.checked_sub(entries.len());
        self.entries_left = left.unwrap_or(0);
        left.map(|_| entries)
    }

    /// The paths that a shell would give the program, and whether there may be more.
    fn expand(&mut self, query: &PathQuery) -> (Vec<PathBuf>, bool) {
        let mut paths = vec![PathBuf::from("/")];
        let mut cut_short = false;
        for step in query.path.split('/').filter(|step| !step.is_empty()) {
            if !query.wildcards || !step.contains(['*', '?', '[']) {
                paths.iter_mut().for_each(|path| path.push(step));
                continue;
            }
            let mut matches = Vec::new();
            for folder in paths {
                let entries = self.entries(&folder);
                cut_short |= entries.is_none();
                let fits = |entry: &fs::DirEntry| {
                    let name = entry.file_name().to_string_lossy().into_owned();
                    (step.starts_with('.') || !name.starts_with('.'))
                        && wildcard_matches(step, &name)
                };
                matches.extend(
                    entries
                        .into_iter()
                        .flatten()
                        .filter(fits)
                        .map(|entry| entry.path()),
                );
            }
            matches.sort();
            cut_short |= matches.len() > MOST_MATCHES;
            matches.truncate(MOST_MATCHES);
            paths = matches;
        }
        paths.retain(|path| !query.wildcards || fs::symlink_metadata(path).is_ok());
        (paths, cut_short)
    }

    /// Counts the files under a folder. Links are counted, not followed.
    fn count(&mut self, folder: &Path, found: &mut PathFacts) {
        let mut waiting = vec![folder.to_owned()];
        while let Some(folder) = waiting.pop() {
            let Some(entries) = self.entries(&folder) else {
                found.cut_short = true;
                return;
            };
            for entry in entries {
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    waiting.push(entry.path());
                } else {
                    found.files += 1;
                }
            }
        }
    }
}
