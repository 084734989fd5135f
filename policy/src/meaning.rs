//! What a classifier says that a control or a dialog means. The gate is handed this, and runs no model.

use serde::{Deserialize, Serialize};

use crate::address::host_of;
use crate::apps::{APPS, Kind};
use crate::{Action, Context, Effect, Key, Role};

/// No label or question is longer, in characters.
const LONGEST: usize = 600;

/// What one phrase means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    /// It only looks, moves about or edits undoably.
    Harmless,
    /// It agrees with whatever was asked, as "OK" does.
    Affirms,
    /// It goes on, as "Next" does.
    Advances,
    /// It backs out, as "Cancel" does.
    Declines,
    /// It is a plain "No".
    Negative,
    /// It asks whether to save, so that "No" loses work.
    OffersToSave,
    /// The classifier can't tell, or failed.
    Unsure,
    /// It has this effect.
    #[serde(untagged)]
    Acts(Effect),
}

/// The meanings that one decision needs. They hold none of the words, so the log can keep them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Meanings {
    /// Of the control that is clicked, or that the keys press.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control: Option<Meaning>,
    /// Of the button that Return presses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_button: Option<Meaning>,
    /// Of the dialog.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<Meaning>,
}

/// Words for a classifier to read.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Phrase {
    /// What carries them.
    pub wording: Wording,
    /// The kind of app, as `rules/apps.toml` names it, or nothing.
    pub kind: &'static str,
    /// Whether a dialog is open.
    pub is_in_dialog: bool,
    /// The words.
    pub text: String,
}

/// What carries a phrase.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Wording {
    /// A button, a menu item or a switch.
    Command,
    /// A link, which may be a title.
    Link,
    /// A dialog.
    Dialog,
}

impl Meanings {
    /// Asks `read` about each phrase that bears on an action.
    pub fn of(action: &Action, context: &Context, mut read: impl FnMut(Phrase) -> Meaning) -> Self {
        if !action.is_input()
            || matches!(
                action,
                Action::Scroll { .. } | Action::Select { .. } | Action::Arrange { .. }
            )
        {
            return Self::default();
        }
        let mut read = |wording, text: &str| {
            let text: String = text.trim().chars().take(LONGEST).collect();
            let kind = kind_of(context);
            text.contains(char::is_alphabetic).then(|| {
                read(Phrase {
                    wording,
                    kind,
                    is_in_dialog: context.dialog.is_some(),
                    text,
                })
            })
        };
        let wording = |role, label: &str| match role {
            Role::Button | Role::MenuItem | Role::Switch => Some(Wording::Command),
            Role::Text | Role::Image | Role::Other if label.split_whitespace().count() <= 2 => {
                Some(Wording::Command)
            }
            Role::Link | Role::Text | Role::Image | Role::Other => Some(Wording::Link),
            _ => None,
        };
        let returns = match action {
            Action::Key { keys } => keys.key == Key::Return,
            Action::TypeText { text } => text.contains(['\n', '\r']),
            _ => false,
        };
        Self {
            control: control(action, context)
                .and_then(|(role, label)| read(wording(role, label)?, label)),
            default_button: (context.default_button.as_ref().filter(|_| returns))
                .and_then(|label| read(Wording::Command, label)),
            dialog: (context.dialog.as_deref().and_then(gist))
                .and_then(|it| read(Wording::Dialog, it)),
        }
    }

    /// Whether no classifier has read anything.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// The role and the label of the control that [`Meanings::control`] is about.
pub(crate) fn control<'a>(action: &'a Action, context: &'a Context) -> Option<(Role, &'a str)> {
    match (action, &context.menu_item) {
        (Action::Click { target, .. } | Action::Drag { to: target, .. }, _) => {
            target.as_ref().map(|it| (it.role, it.label.as_str()))
        }
        (Action::Key { .. }, Some(item)) => Some((Role::MenuItem, item)),
        _ => context
            .focused
            .as_ref()
            .filter(|it| it.role != Role::Other)
            .map(|it| (it.role, it.label.as_str())),
    }
}

/// A dialog up to the end of its question, and a sentence more. A long one with none is a form.
fn gist(dialog: &str) -> Option<&str> {
    const SHORT: usize = 200;
    match dialog
        .char_indices()
        .find(|(_, it)| matches!(it, '?' | '？'))
    {
        _ if dialog.chars().count() <= SHORT => Some(dialog),
        Some((at, mark)) => {
            let end = at + mark.len_utf8();
            let sentence = dialog.get(end..)?.find(['.', '。']).unwrap_or(0);
            dialog.get(..end + sentence)
        }
        None => None,
    }
}

fn kind_of(context: &Context) -> &'static str {
    let host = context.url.as_deref().and_then(host_of);
    let name = |kind| match kind {
        Kind::Passwords => Some("passwords"),
        Kind::Money => Some("money"),
        Kind::Mail => Some("mail"),
        Kind::Chat => Some("chat"),
        Kind::Editor | Kind::Sheet => Some("editor"),
        Kind::Code | Kind::Versions => Some("code"),
        Kind::Files => Some("files"),
        Kind::Library => Some("library"),
        Kind::Settings => Some("settings"),
        Kind::Browser => Some("browser"),
        Kind::Terminal | Kind::Forum | Kind::Launcher | Kind::Search | Kind::Viewer => None,
    };
    // A site's kind comes after its browser's.
    let kinds = APPS.kinds_of(context, host.as_deref());
    kinds.into_iter().rev().find_map(name).unwrap_or_default()
}
