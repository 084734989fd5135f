//! The files that a contained command can read: the system's, and those that it names, less what is barred.

use std::fs;
use std::path::{Path, PathBuf};

use hushgate_policy::Sandbox;

/// Programs and libraries, which are too many to search for key files.
const SYSTEM: [&str; 16] = [
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/usr",
    "/nix/store",
    "/opt/homebrew",
    "/var/lib/dpkg",
    "/var/cache/man",
    "/run/utmp",
    "/System/Library",
    "/System/Cryptexes",
    "/Library/Developer",
    "/Applications/Xcode.app",
    "/var/db/timezone",
];
/// Settings, among which are keys.
const SETTINGS: [&str; 3] = ["/etc", "/usr/local/etc", "/opt/homebrew/etc"];
const GIT_SETTINGS: [&str; 3] = [".gitconfig", ".config/git", ".gitignore_global"];
/// These hold devices and other processes. On a Mac, the last is every file again by another path.
const NOT_FILES: [&str; 4] = ["/dev", "/proc", "/sys", "/System/Volumes"];
/// A folder that is not searched within this many entries is barred.
const MOST_ENTRIES: usize = 300_000;

/// The same reach in two forms, since Landlock only grants and Seatbelt can't take a long list.
#[derive(Default)]
pub(super) struct Reach {
    /// All that is under each of these can be read.
    pub(super) granted: Vec<PathBuf>,
    /// All that is under these can be read, but for what is under `barred`.
    pub(super) roots: Vec<PathBuf>,
    pub(super) barred: Vec<PathBuf>,
}

struct Walk<'a> {
    sandbox: &'a Sandbox,
    /// The folders that are searched whole.
    named: &'a [PathBuf],
    entries_left: usize,
    reach: Reach,
}

impl Reach {
    pub(super) fn of(sandbox: &Sandbox, home: &Path) -> Self {
        let real = |path: PathBuf| path.canonicalize().ok();
        let repository = |folder: PathBuf| {
            folder
                .ancestors()
                .find(|it| it.join(".git").exists())
                .map(Path::to_owned)
        };
        let repositories = sandbox
            .repositories
            .iter()
            .map(PathBuf::from)
            .filter_map(real)
            .filter_map(repository);
        let git_settings = GIT_SETTINGS
            .iter()
            .filter(|_| !sandbox.repositories.is_empty())
            .map(|name| home.join(name));
        let named = SETTINGS
            .map(PathBuf::from)
            .into_iter()
            .chain(git_settings)
            .chain(repositories)
            .chain(sandbox.reads.iter().map(PathBuf::from));
        let named: Vec<_> = named.filter_map(real).collect();
        let system = SYSTEM.map(PathBuf::from).into_iter().filter_map(real);

        let mut walk = Walk {
            sandbox,
            named: &named,
            entries_left: MOST_ENTRIES,
            reach: Self::default(),
        };
        let all: Vec<_> = system.chain(named.iter().cloned()).collect();
        let mut roots = all.clone();
        roots.sort();
        roots.dedup_by(|inner, outer| inner.starts_with(outer));
        // In the order given, so that a large folder can't use up the entries before the system is reached.
        roots.sort_by_key(|root| all.iter().position(|it| it == root));
        for root in roots {
            if !sandbox.bars(&root.to_string_lossy())
                && !NOT_FILES.iter().any(|it| root.starts_with(it))
            {
                if !root.is_dir() || walk.is_clear(&root, false) {
                    walk.reach.granted.push(root.clone());
                }
                walk.reach.roots.push(root);
            }
        }
        walk.reach
    }
}

impl Walk<'_> {
    /// Whether nothing under the folder is barred. Otherwise its other entries have been granted.
    fn is_clear(&mut self, folder: &Path, is_named: bool) -> bool {
        let is_system = SYSTEM.iter().any(|it| folder == Path::new(it));
        let is_named = (is_named && !is_system) || self.named.iter().any(|it| it == folder);
        let leads_on = || {
            self.named.iter().any(|it| it.starts_with(folder))
                || self.sandbox.bars_something_in(&folder.to_string_lossy())
        };
        if !is_named && !leads_on() {
            return true;
        }
        let mut entries: Vec<_> = match fs::read_dir(folder) {
            Ok(entries) if self.entries_left > 0 => entries.flatten().collect(),
            _ => {
                self.reach.barred.push(folder.to_owned());
                return false;
            }
        };
        self.entries_left = self.entries_left.saturating_sub(entries.len());
        // Caches and the like are hidden, and are the ones to go without.
        entries.sort_by_cached_key(|entry| {
            entry.file_name().as_encoded_bytes().starts_with(b".") || entry.file_name() == "Library"
        });
        let (mut clear, mut are_all) = (Vec::new(), true);
        for entry in entries {
            let (path, kind) = (entry.path(), entry.file_type());
            // The kernel judges a link by where it leads.
            if kind.as_ref().is_ok_and(fs::FileType::is_symlink) {
                continue;
            }
            if self.sandbox.bars_entry(&path.to_string_lossy())
                || NOT_FILES.iter().any(|it| path == Path::new(it))
            {
                self.reach.barred.push(path);
                are_all = false;
            } else if kind.is_ok_and(|kind| kind.is_file())
                || !path.is_dir()
                || self.is_clear(&path, is_named)
            {
                clear.push(path);
            } else {
                are_all = false;
            }
        }
        self.reach
            .granted
            .extend(clear.into_iter().filter(|_| !are_all));
        are_all
    }
}
