//! Keeps the agent away from whatever could answer its own questions. No rule lifts these.

use crate::address::{decoded, is_own_ipv6, is_this_machine, parse_address};
use crate::path::{self, Access, Path, PathPattern};
use crate::reading::Reader;
use crate::text::{caseless, wildcard_matches};
use crate::{Action, Facts};

/// Where the admin's rules and a user's state usually are. They are out of bounds even before
/// they exist, and even to a Hushgate that keeps its own state elsewhere.
const USUAL_FOLDERS: [&str; 5] = [
    "/etc/hushgate",
    "/private/etc/hushgate",
    "/Library/Application Support/Hushgate",
    "~/.local/share/hushgate",
    "~/Library/Application Support/Hushgate",
];

/// A denial that comes from no rules file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bar {
    OwnWindow,
    OwnFiles,
    OwnConsole,
    OwnInput,
    TooLarge,
}

impl Bar {
    pub(crate) fn id(self) -> &'static str {
        match self {
            Self::OwnWindow => "builtin.own-window",
            Self::OwnFiles => "builtin.own-files",
            Self::OwnConsole => "builtin.own-console",
            Self::OwnInput => "builtin.own-input",
            Self::TooLarge => "builtin.too-large",
        }
    }

    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::OwnWindow => "Hushgate never operates its own terminal, console or commands.",
            Self::OwnFiles => {
                "Hushgate never touches its own rules, keys or log, nor a whole folder that holds them."
            }
            Self::OwnConsole => "Hushgate never opens or calls its own console.",
            Self::OwnInput => {
                "This could press keys or write to a terminal, and so answer a question in your place."
            }
            Self::TooLarge => "This is too long or too deeply nested to judge.",
        }
    }
}

fn protected(facts: &Facts) -> impl Iterator<Item = String> {
    let all = USUAL_FOLDERS
        .into_iter()
        .chain(facts.protected.iter().map(String::as_str));
    all.map(|path| path::locate(path, None, facts))
}

impl Reader<'_> {
    /// Bars input to Hushgate's own windows, and any path that leads to its files.
    pub(crate) fn guard(&mut self, action: &Action) {
        if action.is_input() {
            let url = self.context.url.as_deref().unwrap_or_default();
            if self.facts.own_window || self.is_console(url) {
                self.bar(Bar::OwnWindow);
            }
            let title = self.context.window.as_deref().unwrap_or_default();
            if self.names_own_files(title)
                || (url.starts_with("file:") && self.names_own_files(&decoded(url)))
            {
                self.bar(Bar::OwnFiles);
            }
        }
        let paths: Vec<_> = self
            .reading
            .parts
            .iter()
            .flat_map(|part| &part.paths.known)
            .collect();
        if paths.is_empty() {
            return;
        }
        let home = path::names(path::home(self.facts));
        let is_touched = |own: String| {
            let (pattern, names) = (PathPattern::parse(&own), path::names(&own));
            paths.iter().any(|path| {
                // `ls ~/*/*` may show the names of Hushgate's files, which are no secret.
                let reaches = |pattern: &PathPattern| match path.access {
                    Access::List => path.names().starts_with(&names),
                    _ => path.may_touch(pattern, &home),
                };
                pattern.as_ref().is_some_and(reaches) || may_enter(path, &names)
            })
        };
        let own_files = protected(self.facts).any(is_touched);
        let own_input = paths.iter().any(|path| is_way_in(path));
        if own_files {
            self.bar(Bar::OwnFiles);
        }
        if own_input {
            self.bar(Bar::OwnInput);
        }
    }

    /// Bars text that runs, such as a script, if it so much as names the console or the files.
    pub(crate) fn guard_text(&mut self, text: &str) {
        if self.names_own_files(text) {
            self.bar(Bar::OwnFiles);
        }
        if self.names_console(text) {
            self.bar(Bar::OwnConsole);
        }
    }

    fn names_own_files(&self, text: &str) -> bool {
        if !text.contains(['/', '_']) {
            return false;
        }
        let text = caseless(text).replace(['\\', '"', '\''], "");
        let home = caseless(path::home(self.facts));
        let goes_on = |c: char| c.is_alphanumeric() || "-_".contains(c);
        let is_named = |name: &str| {
            text.split(name)
                .skip(1)
                .any(|after| !after.starts_with(goes_on))
        };
        ["hushgate_home", "hushgate_admin_rules"]
            .into_iter()
            .any(is_named)
            || protected(self.facts).map(|own| caseless(&own)).any(|own| {
                let in_home = own.strip_prefix(&home).filter(|rest| rest.starts_with('/'));
                is_named(&own)
                    || in_home.is_some_and(|rest| {
                        ["~", "$home", "${home}"]
                            .iter()
                            .any(|home| is_named(&format!("{home}{rest}")))
                    })
            })
    }

    pub(crate) fn is_console(&self, address: &str) -> bool {
        parse_address(address).is_some_and(|url| {
            url.port_or_known_default()
                .is_some_and(|port| self.facts.console_ports.contains(&port))
                && url.host_str().is_some_and(is_this_machine)
        })
    }

    /// Programs take a host and a port in too many ways to parse, so both anywhere is enough.
    fn names_console(&self, text: &str) -> bool {
        let text = decoded(text).replace(['\\', '"', '\''], "");
        let mut numbers = text
            .split(|c: char| !c.is_ascii_digit())
            .filter_map(|digits| digits.parse().ok());
        let in_name = |c: char| c.is_alphanumeric() || ".-".contains(c);
        numbers.any(|port| self.facts.console_ports.contains(&port))
            && (text.split(|c| !in_name(c)).any(is_this_machine)
                || text
                    .split(|c| !in_name(c) && c != ':')
                    .any(|word| word.parse().is_ok_and(is_own_ipv6))
                || text.split_whitespace().any(|word| word.starts_with(':')))
    }
}

/// Terminals, and another process's descriptors, memory and folders.
fn is_way_in(path: &Path) -> bool {
    let names: Vec<_> = path.names().iter().map(String::as_str).collect();
    let is_terminal = |name: &str| {
        ["tty", "pts", "console", "uinput"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    path.access > Access::List
        && (matches!(names[..], ["dev", name, ..] if is_terminal(name))
            || matches!(names[..], ["proc", _, "fd" | "mem" | "root" | "cwd", ..]))
}

/// Whether a path from an unseen folder may lead into `own`, as `share/hushgate/key` may.
fn may_enter(path: &Path, own: &[String]) -> bool {
    let names: Vec<_> = path
        .names()
        .iter()
        .skip_while(|name| *name == "..")
        .collect();
    !path.is_located()
        && own.last().is_some_and(|last| last.contains("hushgate"))
        && (1..=own.len().min(names.len())).any(|length| {
            !names[length - 1].starts_with('*')
                && own[own.len() - length..]
                    .iter()
                    .zip(&names)
                    .all(|(own, name)| wildcard_matches(name, own))
        })
}
