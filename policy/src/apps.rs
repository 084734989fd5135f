//! What kind of app or site an action lands in, and what its shortcuts do there.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::text::{caseless, in_domain, stars_match};
use crate::{Action, Context, Effect, Key, Keys};

pub(crate) static APPS: LazyLock<Apps> = LazyLock::new(|| crate::embedded(hushgate_rules::APPS));

/// A family of apps and sites that treat keys alike. `rules/apps.toml` explains each one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Browser,
    Terminal,
    Mail,
    Chat,
    Forum,
    Editor,
    Sheet,
    Code,
    Versions,
    Files,
    Library,
    Settings,
    Money,
    Passwords,
    Launcher,
    Search,
    Viewer,
}

/// Names that a data file gives as one string, separated by commas or line breaks.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Names(pub Vec<String>);

impl From<String> for Names {
    fn from(list: String) -> Self {
        Self(
            list.split([',', '\n'])
                .map(str::trim)
                .filter(|name| !name.is_empty())
                .map(str::to_owned)
                .collect(),
        )
    }
}

impl Names {
    /// Whether one of the names, in which `*` is a wildcard, is this one.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.iter().any(|known| stars_match(known, name))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Apps {
    kinds: BTreeMap<Kind, Members>,
    shortcuts: Vec<Shortcut>,
    pub harmless_keys: Vec<Keys>,
    pub harmless_letters: String,
    pub files: FileTypes,
    pub schemes: Schemes,
    /// The hosts that people name with one word.
    pub sites: BTreeMap<String, Names>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Members {
    apps: Names,
    hosts: Names,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Shortcut {
    keys: Vec<Keys>,
    /// Empty for a shortcut that works everywhere.
    #[serde(default, rename = "in")]
    kinds: Vec<Kind>,
    /// Whether it only edits text while a text field has the focus.
    #[serde(default)]
    outside_text: bool,
    /// `None` for a shortcut that is harmless in these apps.
    pub effect: Option<Effect>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FileTypes {
    programs: Names,
    installers: Names,
    documents: Names,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Schemes {
    pub harmless: Names,
    acting: BTreeMap<Effect, Names>,
}

impl Apps {
    pub(crate) fn kinds_of(&self, context: &Context, host: Option<&str>) -> Vec<Kind> {
        let names = names_of(context);
        let is_member = |members: &Members| {
            names.iter().any(|name| members.apps.has(name))
                || host.is_some_and(|host| {
                    members.hosts.has(host)
                        || members.hosts.0.iter().any(|site| in_domain(host, site))
                })
        };
        self.kinds
            .iter()
            .filter(|(_, members)| is_member(members))
            .map(|(kind, _)| *kind)
            .collect()
    }

    /// Whether the tables have an app of exactly this name.
    pub(crate) fn lists(&self, name: &str) -> bool {
        let name = caseless(name.trim());
        self.kinds
            .values()
            .flat_map(|members| &members.apps.0)
            .any(|known| known.trim_matches('*') == name)
    }

    /// The first entry for these keys that applies.
    pub(crate) fn shortcut(&self, keys: Keys, kinds: &[Kind], in_text: bool) -> Option<&Shortcut> {
        self.shortcuts.iter().find(|shortcut| {
            shortcut.keys.contains(&keys)
                && !(shortcut.outside_text && in_text)
                && (shortcut.kinds.is_empty()
                    || shortcut.kinds.iter().any(|kind| kinds.contains(kind)))
        })
    }
}

impl Schemes {
    pub(crate) fn effect_of(&self, scheme: &str) -> Option<Effect> {
        self.acting
            .iter()
            .find(|(_, schemes)| schemes.has(scheme))
            .map(|(effect, _)| *effect)
    }
}

impl FileTypes {
    /// What opening a file of this name does, if it does more than show it.
    pub(crate) fn opening(&self, name: &str) -> Option<Effect> {
        let extension = extension(name)?;
        if self.installers.has(&extension) {
            return Some(Effect::Install);
        }
        self.programs.has(&extension).then_some(Effect::Execute)
    }

    pub(crate) fn is_document(&self, name: &str) -> bool {
        extension(name).is_some_and(|extension| self.documents.has(&extension))
    }
}

fn extension(name: &str) -> Option<String> {
    let (_, extension) = name.trim().trim_end_matches('/').rsplit_once('.')?;
    // A row's label may go on to give the file's size or date.
    extension.split([' ', ',']).next().map(caseless)
}

impl Context {
    /// Whether the app is a web browser.
    pub fn is_in_browser(&self) -> bool {
        APPS.kinds_of(self, None).contains(&Kind::Browser)
    }

    /// The name of what this action would run, if it lands in a launcher such as Spotlight and runs anything.
    pub fn to_launch(&self, action: &Action) -> Option<String> {
        APPS.kinds_of(self, None)
            .contains(&Kind::Launcher)
            .then_some(())?;
        let line = self.focused.as_ref().map_or("", |focused| &focused.value);
        let hit = || {
            self.selection
                .first()
                .map_or(line, String::as_str)
                .to_owned()
        };
        match action {
            Action::TypeText { text } => match text.split_once(['\n', '\r'])? {
                ("", "") => Some(hit()),
                (typed, "") => Some(format!("{line}{typed}")),
                _ => Some(format!("{line}{text}")),
            },
            Action::Key { keys } if keys.key == Key::Return => Some(hit()),
            // Command and a digit runs that hit.
            Action::Key { keys } => {
                (keys.modifiers.cmd && matches!(keys.key, Key::Char('0'..='9'))).then(String::new)
            }
            Action::Click { target, .. } => target
                .as_ref()
                .filter(|it| !it.role.takes_text())
                .map(|it| it.label.clone()),
            _ => None,
        }
    }
}

/// The app's name and bundle id, as rules and tables write them.
pub(crate) fn names_of(context: &Context) -> Vec<String> {
    let names = [&context.app, &context.bundle_id].into_iter().flatten();
    names
        .map(|name| caseless(name.trim()))
        .filter(|name| !name.is_empty())
        .collect()
}
