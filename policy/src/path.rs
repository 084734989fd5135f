//! Paths as actions write them, as they really are, and as rules name them.

use crate::text::{caseless, stars_match, wildcard_matches};
use crate::{Facts, PathQuery};

/// Stands in for the home folder where none was given.
const SOME_HOME: &str = "/home/~";

/// The most matches of one pattern that a question names.
const MATCHES_NAMED: usize = 5;

/// How far an action goes into a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    /// It sees names and sizes.
    List,
    /// It reads the content.
    Read,
    /// It may do anything.
    Change,
}

/// A path that an action names.
#[derive(Clone, Debug)]
pub(crate) struct Path {
    /// As written, made absolute if the working folder is known.
    text: String,
    wildcards: bool,
    pub access: Access,
    /// Whether the action reaches everything under it.
    pub deep: bool,
    written: Names,
    /// For each real path that it leads to, the ways in which a rule may spell that path.
    real: Vec<Vec<Names>>,
    /// Whether it may lead to more than `real` holds.
    unsure: bool,
}

/// The case-folded names along a path.
type Names = Vec<String>;

pub(crate) fn home(facts: &Facts) -> &str {
    facts
        .home
        .as_deref()
        .map_or(SOME_HOME, |home| home.trim_end_matches('/'))
}

/// `text` with `~` expanded and, if it is relative, `folder` before it.
pub(crate) fn locate(text: &str, folder: Option<&str>, facts: &Facts) -> String {
    match (text.strip_prefix('~'), folder) {
        (Some(rest), _) if rest.is_empty() || rest.starts_with('/') => {
            format!("{}{rest}", home(facts))
        }
        _ => join(folder, text),
    }
}

pub(crate) fn join(folder: Option<&str>, text: &str) -> String {
    match folder {
        Some(folder) if !text.starts_with('/') => {
            format!("{}/{text}", folder.trim_end_matches('/'))
        }
        _ => text.to_owned(),
    }
}

/// The parts of a path, with `.` and `..` worked out.
fn steps(path: &str) -> Vec<&str> {
    let mut steps = Vec::new();
    for step in path.split('/') {
        match step {
            "" | "." => {}
            ".." if steps.last().is_some_and(|last| *last != "..") => _ = steps.pop(),
            ".." if path.starts_with('/') => {}
            _ => steps.push(step),
        }
    }
    steps
}

pub(crate) fn names(path: &str) -> Names {
    let path = if path.starts_with('/') {
        format!("/{}", steps(path).join("/"))
    } else {
        path.to_owned()
    };
    steps(usual_path(&path)).into_iter().map(caseless).collect()
}

/// A path without the beginnings by which macOS gives every file a second name.
pub fn usual_path(mut path: &str) -> &str {
    static DETOUR: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        crate::expression(r"(?i)^/+(?:system/+volumes/+data|\.nofollow|\.resolve/+\d+)(/|$)")
    });
    while let Some(slash) = DETOUR.captures(path).and_then(|found| found.get(1)) {
        path = path
            .get(slash.start()..)
            .filter(|rest| !rest.is_empty())
            .unwrap_or("/");
    }
    path
}

/// A path as a person would write it.
fn tidy(path: &str, facts: &Facts) -> String {
    let (steps, home) = (steps(path), steps(home(facts)));
    match steps.strip_prefix(home.as_slice()) {
        _ if !path.starts_with('/') => path.to_owned(),
        Some(rest) if !home.is_empty() => [&["~"], rest].concat().join("/"),
        _ => format!("/{}", steps.join("/")),
    }
}

impl Path {
    /// `text` has been through [`locate`].
    pub(crate) fn new(
        text: String,
        wildcards: bool,
        access: Access,
        deep: bool,
        facts: &Facts,
    ) -> Self {
        let found = facts.paths.get(&text);
        let spellings = |path: &str| {
            let real = names(path);
            let through_links = facts.links.iter().filter_map(|(link, target)| {
                Some([&names(link), real.strip_prefix(names(target).as_slice())?].concat())
            });
            through_links.chain([real.clone()]).collect()
        };
        let matches = found.iter().flat_map(|found| &found.matches);
        Self {
            written: names(&text),
            real: matches.map(|resolved| spellings(&resolved.path)).collect(),
            unsure: wildcards && found.is_some_and(|found| found.cut_short),
            text,
            wildcards,
            access,
            deep,
        }
    }

    /// False for a path that is relative to a folder that the gate can't see.
    pub(crate) fn is_located(&self) -> bool {
        self.text.starts_with('/')
    }

    pub(crate) fn names(&self) -> &[String] {
        &self.written
    }

    /// Whether it is a folder, by the facts or else by how it is written.
    pub(crate) fn is_folder(&self, facts: &Facts) -> bool {
        match facts
            .paths
            .get(&self.text)
            .filter(|found| found.matches.iter().any(|real| real.exists))
        {
            Some(found) => found.matches.iter().all(|real| real.folder),
            None => self.text.ends_with(['/', '.']),
        }
    }

    /// Each thing that it leads to, or itself where nothing is known.
    pub(crate) fn real_paths(&self, facts: &Facts) -> Vec<String> {
        match facts.paths.get(&self.text) {
            Some(found) => found
                .matches
                .iter()
                .filter(|it| it.exists)
                .map(|it| it.path.clone())
                .collect(),
            None => Vec::from_iter(self.is_located().then(|| self.text.clone())),
        }
    }

    fn is_counted(&self) -> bool {
        self.deep && self.access == Access::Change
    }

    pub(crate) fn query(&self) -> Option<PathQuery> {
        self.is_located().then(|| PathQuery {
            path: self.text.clone(),
            wildcards: self.wildcards,
            count: self.is_counted(),
        })
    }

    /// The last name of each thing that it leads to, itself included.
    pub(crate) fn file_names(&self) -> impl Iterator<Item = &String> {
        self.real
            .iter()
            .flatten()
            .chain([&self.written])
            .filter_map(|names| names.last())
    }

    /// Whether the action may touch anything that the pattern names.
    pub(crate) fn may_touch(&self, pattern: &PathPattern, home: &[String]) -> bool {
        let reach = Reach {
            wildcards: self.wildcards,
            deep: self.deep,
        };
        let as_written = (self.is_located() || pattern.root == Root::Anywhere)
            && pattern.meets(&self.written, reach, home);
        let exact = Reach {
            wildcards: false,
            ..reach
        };
        as_written
            || self
                .real
                .iter()
                .flatten()
                .any(|names| pattern.meets(names, exact, home))
    }

    /// Whether all that the action touches is surely named by one of the patterns.
    pub(crate) fn lies_within(&self, patterns: &[&PathPattern], home: &[String]) -> bool {
        let exact = Reach {
            wildcards: false,
            deep: false,
        };
        let within = |names: &Names| {
            patterns
                .iter()
                .any(|pattern| pattern.meets(names, exact, home))
        };
        match self.real.as_slice() {
            _ if self.unsure || !self.is_located() => false,
            [] => within(&self.written),
            real => real.iter().all(|spellings| spellings.iter().any(within)),
        }
    }

    /// The path for a question: where it really leads, and how many files are there.
    pub(crate) fn describe(&self, facts: &Facts) -> String {
        let written = tidy(&self.text, facts);
        let Some(found) = facts.paths.get(&self.text) else {
            return if self.is_counted() {
                format!("{written} (files not counted)")
            } else {
                written
            };
        };
        let real: Vec<_> = found
            .matches
            .iter()
            .map(|resolved| tidy(&resolved.path, facts))
            .collect();
        let shown = match real.as_slice() {
            [only] if caseless(only) == caseless(&written) => only.clone(),
            few if (1..=MATCHES_NAMED).contains(&few.len()) => {
                format!("{written}, which is {}", few.join(", "))
            }
            _ => written,
        };
        if !found.matches.iter().any(|resolved| resolved.exists) && !found.cut_short {
            format!("{shown} (not there now)")
        } else if self.is_counted() {
            let bound = if found.cut_short { "at least " } else { "" };
            format!(
                "{shown} ({bound}{} file{})",
                found.files,
                if found.files == 1 { "" } else { "s" }
            )
        } else {
            shown
        }
    }
}

#[derive(Clone, Copy)]
struct Reach {
    wildcards: bool,
    deep: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Root {
    Top,
    Home,
    Anywhere,
}

/// A path in a rule. It names what it matches and everything under that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PathPattern {
    root: Root,
    names: Names,
}

impl PathPattern {
    /// Takes `/…`, `~/…` or `**/…`, with at most one `**` further in.
    pub(crate) fn parse(source: &str) -> Option<Self> {
        let (root, rest) = match source.split_once('/').unwrap_or((source, "")) {
            _ if source.is_empty() => return None,
            ("", _) => (Root::Top, source),
            ("~", rest) => (Root::Home, rest),
            ("**", rest) => (Root::Anywhere, rest),
            _ => return None,
        };
        let mut names = names(rest);
        names.pop_if(|last| last == "**");
        let any_depth = names.iter().filter(|name| *name == "**").count();
        (any_depth <= 1 && !names.iter().any(|name| name == "..")).then_some(Self { root, names })
    }

    /// Whether it names this exact path, or a folder above it.
    pub(crate) fn covers(&self, path: &[String], home: &[String]) -> bool {
        self.meets(
            path,
            Reach {
                wildcards: false,
                deep: false,
            },
            home,
        )
    }

    /// Whether it leads from the top or the home folder to somewhere under this path.
    pub(crate) fn lies_under(&self, path: &[String], home: &[String]) -> bool {
        self.root != Root::Anywhere
            && self.meets(
                path,
                Reach {
                    wildcards: false,
                    deep: true,
                },
                home,
            )
    }

    pub(crate) fn may_end_at(&self, path: &[String]) -> bool {
        self.names
            .last()
            .zip(path.last())
            .is_none_or(|(wanted, name)| stars_match(wanted, name))
    }

    fn meets(&self, path: &[String], reach: Reach, home: &[String]) -> bool {
        match self.root {
            Root::Top => walk(&self.names, path, reach),
            Root::Home => {
                let (start, rest) = path.split_at(home.len().min(path.len()));
                let is_home = home
                    .iter()
                    .zip(start)
                    .all(|(wanted, name)| may_be(name, wanted, reach.wildcards));
                is_home
                    && if start.len() < home.len() {
                        reach.deep
                    } else {
                        walk(&self.names, rest, reach)
                    }
            }
            Root::Anywhere => anywhere(&self.names, path, reach),
        }
    }
}

fn walk(pattern: &[String], path: &[String], reach: Reach) -> bool {
    match (pattern.split_first(), path.split_first()) {
        (None, _) => true,
        (Some(_), None) => reach.deep,
        (Some((wanted, rest)), Some(_)) if wanted == "**" => {
            reach.deep || anywhere(rest, path, reach)
        }
        (Some((wanted, pattern)), Some((name, path))) => {
            may_be(name, wanted, reach.wildcards) && walk(pattern, path, reach)
        }
    }
}

/// Any folder might hold, and any `*` might be, a file of some name. Guessing so would match
/// every action, so here only what the path spells out counts.
fn anywhere(pattern: &[String], path: &[String], reach: Reach) -> bool {
    let Some(first) = pattern.first() else {
        return true;
    };
    path.iter().enumerate().any(|(at, name)| {
        let wildcards = reach.wildcards && !name.starts_with('*') && !first.starts_with('*');
        walk(
            pattern,
            &path[at..],
            Reach {
                wildcards,
                deep: false,
            },
        )
    })
}

/// Whether a name in an action, which a shell may expand, can be one that a rule wants.
fn may_be(name: &str, wanted: &str, wildcards: bool) -> bool {
    const WILD: [char; 3] = ['*', '?', '['];
    fn ends(text: &str) -> (&str, &str) {
        (
            text.split(WILD).next().unwrap_or_default(),
            text.rsplit(['*', '?', ']']).next().unwrap_or_default(),
        )
    }
    if stars_match(wanted, name) {
        return true;
    }
    // A shell's wildcards don't match a leading dot.
    if !wildcards || !name.contains(WILD) || (wanted.starts_with('.') && !name.starts_with('.')) {
        return false;
    }
    if !wanted.contains(WILD) {
        return wildcard_matches(name, wanted);
    }
    let ((start, end), (wanted_start, wanted_end)) = (ends(name), ends(wanted));
    (start.starts_with(wanted_start) || wanted_start.starts_with(start))
        && (end.ends_with(wanted_end) || wanted_end.ends_with(end))
}
