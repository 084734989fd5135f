//! How one of the assistant's own commands must be run, and what of its output a model may read.

use crate::path::{self, PathPattern};

/// The terms of a permit for a command.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conduct {
    /// `None` for a command with effects, which a person or a rule has allowed.
    pub sandbox: Option<Sandbox>,
    /// What a model may read.
    pub showing: Showing,
}

/// What a model may read of a command's output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Showing {
    /// All of it, masked: it is files' own lines, or a listing.
    Text {
        /// Whether it is from just one file, whose byte-order mark then holds for all of it.
        is_one_file: bool,
        /// False where a message could quote a restored value, changed past recognition.
        with_errors: bool,
    },
    /// The lines that a search would also find in masked text.
    Found(Search),
    /// None of it, since it is worked out from content.
    Withheld,
}

/// What `grep` or `find` looks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    /// The pattern's texts, in order. Anything may stand between two of them, and nothing around them.
    pub pieces: Vec<String>,
    /// Whether letter case counts for nothing.
    pub ignores_case: bool,
    /// What it is matched against.
    pub within: Within,
}

/// The part of an output line that was searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Within {
    /// All that follows the file's name.
    Line,
    /// All that follows the file's name and the line's number.
    NumberedLine,
    /// The last name of a path.
    FileName,
}

/// What a contained command may read, besides the system's own programs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sandbox {
    /// The files and folders that it names.
    pub reads: Vec<String>,
    /// The folders in which it runs git.
    pub repositories: Vec<String>,
    pub(crate) secrets: Vec<PathPattern>,
    /// The names of files that are no secret, wherever they are.
    pub(crate) not_secrets: Vec<String>,
    /// Hushgate's own files, and what the rules restrict.
    pub(crate) restricted: Vec<PathPattern>,
    /// Each link that a pattern names, and its target.
    pub(crate) links: Vec<[Vec<String>; 2]>,
    pub(crate) home: Vec<String>,
}

impl Sandbox {
    /// Whether a real path must stay unread.
    pub fn bars(&self, real: &str) -> bool {
        self.any(real, |pattern, names| pattern.covers(names, &self.home))
    }

    /// The same, and quicker, for an entry of a folder that is not barred.
    pub fn bars_entry(&self, real: &str) -> bool {
        self.any(real, |pattern, names| {
            pattern.may_end_at(names) && pattern.covers(names, &self.home)
        })
    }

    /// Whether a pattern spells out the way to something under this folder.
    pub fn bars_something_in(&self, real: &str) -> bool {
        let names = path::names(real);
        self.links
            .iter()
            .any(|[_, target]| target.starts_with(&names))
            || self.any(real, |pattern, names| pattern.lies_under(names, &self.home))
    }

    fn any(&self, real: &str, test: impl Fn(&PathPattern, &[String]) -> bool) -> bool {
        let names = path::names(real);
        let is_public = |name: &String| {
            self.not_secrets
                .iter()
                .any(|it| crate::wildcard_matches(it, name))
        };
        let secrets = if names.last().is_some_and(is_public) {
            &[][..]
        } else {
            &self.secrets
        };
        let through_links = self.links.iter().filter_map(|[link, target]| {
            Some([link, names.strip_prefix(target.as_slice())?].concat())
        });
        let mut spellings = through_links.chain([names.clone()]);
        spellings.any(|names| {
            secrets
                .iter()
                .chain(&self.restricted)
                .any(|pattern| test(pattern, &names))
        })
    }
}

/// The files that a command changes, as far as its words tell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// Each of them.
    pub targets: Vec<Changed>,
    /// Whether it changes nothing else, so that putting these back undoes it.
    pub are_all: bool,
}

/// One operand that a command changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Changed {
    /// The operand.
    pub path: Operand,
    /// What is copied or moved there. If `path` is a folder, only those names in it change.
    pub sources: Vec<Operand>,
    /// Whether all that is under it may change too.
    pub is_deep: bool,
    /// Whether it is only removed or renamed, so that another link to it keeps its content.
    pub only_unlinks: bool,
}

/// An absolute path in a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    /// As written, with any `..` still in it.
    pub text: String,
    /// Whether the shell will expand the wildcards in it.
    pub has_wildcards: bool,
}
