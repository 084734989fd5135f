//! What the gateway knows that the action and its window don't say.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::text::words;
use crate::{Action, Button, Effect, Key, Meanings};

/// Facts gathered for one decision. The default is "nothing known", which is enough to judge.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// The user's home folder, which `~` stands for.
    pub home: Option<String>,
    /// The folder in which a `shell` action starts. The home folder if `None`.
    pub cwd: Option<String>,
    /// What the file system says of each path that the policy asked about.
    pub paths: BTreeMap<String, PathFacts>,
    /// Where the folders that rules name really are, for those that are links.
    pub links: BTreeMap<String, String>,
    /// Hushgate's own files and folders, which no action may touch.
    pub protected: Vec<String>,
    /// Whether the action lands in a Hushgate terminal or console.
    pub own_window: bool,
    /// The loopback ports on which a Hushgate console listens.
    pub console_ports: Vec<u16>,
    /// The clipboard's text, which is what a paste types.
    pub clipboard: Option<String>,
    /// What the agent has typed in this window since it last pressed Return. It stands in for
    /// a terminal's line where that cannot be read. [`Facts::typed_after`] keeps it up.
    pub typed: String,
    /// The values that were restored into the action.
    pub values: Vec<ValueUse>,
    /// The user's request, as they gave it.
    pub request: String,
    /// Whether the model has been sent anything that the user did not write, a window's title included.
    pub read_outside: bool,
    /// Whether the model has opened an address of its own on a host that the user did not name.
    pub wandered: bool,
    /// Whether what the action destroys is more than can be kept.
    pub too_much_to_keep: bool,
    /// The links that the task was shown.
    pub shown_links: Vec<String>,
    /// The apps in which the user has allowed `unknown` clicks for this task.
    pub unknown_allowed_in: Vec<String>,
    /// The effects of the previous action, if it was in this app and the user approved it with
    /// [`Verdict::covers_dialog`](crate::Verdict::covers_dialog) set, or it was a send whose fields are
    /// still there, unchanged.
    pub covered: Vec<Effect>,
    /// What a classifier makes of the control and the dialog. With none, the vocabulary is alone.
    pub meanings: Meanings,
}

impl Facts {
    /// Whether these words are how the request ends, so that nothing else can have shaped them.
    pub fn are_users_own(&self, text: &str) -> bool {
        let text = words(text);
        !text.is_empty() && words(&self.request).ends_with(&text)
    }

    /// What [`Facts::typed`] becomes once `action` has been done in the same window.
    ///
    /// After a key that recalls, completes or edits the line, its text is no longer known. That
    /// is marked with U+FFFD, which the gate never reads as a harmless command.
    pub fn typed_after(typed: &str, action: &Action) -> String {
        let lost = || format!("{typed}{}", char::REPLACEMENT_CHARACTER);
        match action {
            Action::TypeText { text } => match text.rsplit_once(['\n', '\r']) {
                Some((_, line)) => line.to_owned(),
                None => format!("{typed}{text}"),
            },
            Action::Key { keys } => match keys.key {
                Key::Return => String::new(),
                Key::Char('c') if keys.modifiers.ctrl && !keys.modifiers.shift => String::new(),
                Key::PageUp | Key::PageDown => typed.to_owned(),
                _ => keys
                    .character()
                    .map_or_else(lost, |key| format!("{typed}{key}")),
            },
            Action::Drag { .. }
            | Action::Click {
                button: Button::Middle,
                ..
            } => lost(),
            _ => typed.to_owned(),
        }
    }
}

/// A path that the policy wants looked up. The answer goes in [`Facts::paths`], under `path`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathQuery {
    /// An absolute path, with any `..` still in it.
    pub path: String,
    /// Whether a shell will expand the wildcards in it.
    pub wildcards: bool,
    /// Whether the question needs the number of files under it.
    pub count: bool,
}

/// What a path, or a pattern, names on disk.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PathFacts {
    /// Each match, with links followed and in its real letter case. A path that does not exist
    /// is resolved as far as it does.
    pub matches: Vec<ResolvedPath>,
    /// How many files are at or under the matches.
    pub files: u64,
    /// Whether the search stopped early, so that there may be more.
    pub cut_short: bool,
}

/// One real path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ResolvedPath {
    /// The absolute path.
    pub path: String,
    /// Whether something is there.
    pub exists: bool,
    /// Whether it is a folder.
    pub folder: bool,
}

/// A masked value that an action puts back.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ValueUse {
    /// Its kind, such as `EMAIL`.
    pub kind: String,
    /// Whether it is a card, IBAN, SSN, id or secret.
    pub sensitive: bool,
    /// Whether the user gave it in a request.
    pub from_user: bool,
    /// The apps, hosts and tools' places in which it was seen.
    pub seen_in: Vec<String>,
}
