//! What a task did, as the log has it. The user hears this from code, whatever the model says.

use hushgate_audit::{Event, Record};
use hushgate_gateway::hub::Utterance;
use serde_json::Value;

const NOTHING: &str = "Nothing was changed.";
/// A listener gets no more than this many deeds.
const MOST_SPOKEN: usize = 2;

/// Each effect that changes something, as what was done. The gravest comes first.
const EFFECTS: [(&str, &str); 11] = [
    ("pay", "made a payment"),
    ("send", "sent something"),
    ("delete", "deleted something"),
    ("share", "shared something"),
    ("overwrite", "replaced something"),
    ("install", "changed what is installed"),
    ("settings", "changed a setting"),
    ("account", "changed an account"),
    ("discard", "discarded unsaved work"),
    ("execute", "ran a program"),
    ("unknown", "did something that you approved"),
];

/// One action that was permitted.
#[derive(Clone, Debug, Default)]
pub(super) struct Deed {
    /// A tool's name, or an action's type.
    pub(super) action: String,
    pub(super) effects: Vec<String>,
    /// What it changed, such as "added a task". Empty if it only looked.
    pub(super) words: String,
    pub(super) app: Option<String>,
    pub(super) succeeded: bool,
    is_a_servers: bool,
    /// Which of its task's intents it is, from 1.
    pub(super) step: u32,
}

/// Stands for a look at the screen, which needs no permit.
const LOOK: &str = "screen";

impl Deed {
    pub(super) fn all_in(timeline: &[Record]) -> Vec<Self> {
        let mut deeds: Vec<Self> = Vec::new();
        let mut step = 0;
        for record in timeline {
            match (record.event, deeds.last_mut()) {
                (Event::Intent, _) => {
                    step += 1;
                    deeds.push(Self {
                        step,
                        ..Self::intended(record)
                    });
                }
                (Event::Outcome, Some(deed)) => {
                    deed.succeeded |= record.outcome.as_deref() == Some("done")
                }
                (Event::Route, _) if record.route.as_deref() == Some("vision") => {
                    deeds.push(Self {
                        action: LOOK.into(),
                        succeeded: true,
                        ..Self::default()
                    })
                }
                _ => {}
            }
        }
        deeds
    }

    fn intended(record: &Record) -> Self {
        let json = record
            .text("action")
            .and_then(|json| serde_json::from_str(json).ok());
        let json: Value = json.unwrap_or_default();
        let action = record.action.clone().unwrap_or_default();
        let mut effects = EFFECTS
            .iter()
            .filter(|(effect, _)| record.effects.iter().any(|it| it == effect));
        let words = match (action.as_str(), effects.next()) {
            _ if record.is_forgotten() => "did something whose record has been erased",
            _ if json["type"] == "tool" => json["receipt"].as_str().unwrap_or_default(),
            ("shell", Some(("execute" | "unknown", _))) => "ran a command",
            (_, Some((_, words))) => words,
            ("type_text", _) => "typed",
            ("click", _) => "clicked",
            ("drag", _) => "dragged",
            ("key", _) => "pressed keys",
            ("open_app", _) => "opened an app",
            ("open_url", _) => "opened a page",
            _ => "",
        };
        Self {
            words: words.to_owned(),
            effects: record.effects.clone(),
            app: record.app.clone(),
            is_a_servers: json["place"]
                .as_str()
                .is_some_and(|it| it.ends_with(hushgate_services::Servers::PLACE)),
            succeeded: false,
            step: 0,
            action,
        }
    }

    pub(super) fn changed_something(&self) -> bool {
        self.succeeded && !self.words.is_empty()
    }

    /// Whether it is input or a command, either of which could have been about anything.
    pub(super) fn is_general(&self) -> bool {
        self.is_input()
            || self.is_a_servers
            || matches!(
                &*self.action,
                LOOK | "shell" | "open_app" | "open_url" | "shortcut_run" | "applescript_run"
            )
    }

    pub(super) fn is_input(&self) -> bool {
        matches!(
            &*self.action,
            "click" | "drag" | "key" | "type_text" | "scroll"
        )
    }

    /// Whether "undo that" is about it.
    pub(super) fn calls_for_undoing(&self) -> bool {
        (self.changed_something() || self.is_in_doubt()) && self.is_weighty()
    }

    /// Whether it is more than finding one's way about.
    fn is_weighty(&self) -> bool {
        let only_moves = matches!(&*self.action, "click" | "key" | "open_app" | "open_url");
        !only_moves || self.effects.iter().any(|effect| effect != "disclose")
    }

    /// Input or a command that broke off may have done part of its work. A tool says so itself.
    fn is_in_doubt(&self) -> bool {
        !self.succeeded
            && !self.words.is_empty()
            && (self.action == "shell" || !self.effects.is_empty() && self.is_input())
    }
}

/// Nothing for a plain answer. `was_for_a_deed` is whether the user asked for something to be done.
pub(super) fn receipt(deeds: &[Deed], was_for_a_deed: bool) -> Option<Utterance> {
    let mut told: Vec<_> = deeds
        .iter()
        .filter(|it| it.changed_something() || it.is_in_doubt())
        .collect();
    if !was_for_a_deed && !told.iter().any(|deed| deed.is_weighty()) {
        return None;
    }
    // The clicks that led up to something are not news.
    if told
        .iter()
        .any(|deed| deed.is_weighty() && !deed.effects.is_empty())
    {
        told.retain(|deed| deed.is_weighty());
    }
    if told.is_empty() {
        return Some(Utterance::open(NOTHING));
    }
    let shown = phrases(&told, true);
    told.sort_by_key(|deed| (deed.effects.is_empty(), !deed.is_weighty()));
    let mut spoken = phrases(&told, false);
    if spoken.len() > MOST_SPOKEN {
        spoken.splice(MOST_SPOKEN.., ["and more".to_owned()]);
    }
    Some(Utterance {
        shown: format!("On record: {}.", shown.join("; ")).into(),
        spoken: format!("On record: {}.", spoken.join(", ")).into(),
    })
}

/// Each kind of deed once. With `apps`, those in one app share a phrase that names it.
fn phrases(deeds: &[&Deed], apps: bool) -> Vec<String> {
    let mut places: Vec<(Option<&str>, Vec<String>)> = Vec::new();
    for deed in deeds {
        let same = deeds
            .iter()
            .filter(|other| other.words == deed.words && other.succeeded);
        let words = match same.count() {
            _ if !deed.succeeded => format!("may have {}, and then failed", deed.words),
            count if count > 1 && !(deed.is_general() && deed.effects.is_empty()) => {
                format!("{} ({count} times)", deed.words)
            }
            _ => deed.words.clone(),
        };
        let app = deed.app.as_deref().filter(|_| apps);
        match places
            .iter_mut()
            .find(|(place, all)| *place == app && (app.is_some() || all.contains(&words)))
        {
            Some((_, all)) if all.contains(&words) => {}
            Some((_, all)) => all.push(words),
            None => places.push((app, vec![words])),
        }
    }
    let phrase = |(app, all): (Option<&str>, Vec<String>)| match app {
        Some(app) => format!("{} in {app}", all.join(", ")),
        None => all.concat(),
    };
    places.into_iter().map(phrase).collect()
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub(in crate::assistant) fn deed(action: &str, words: &str, effect: Option<&str>) -> Deed {
        let mut deed = Deed {
            is_a_servers: false,
            action: action.into(),
            effects: effect.into_iter().map(String::from).collect(),
            words: words.into(),
            app: None,
            succeeded: true,
            step: 0,
        };
        deed.app = deed.is_input().then(|| "Mail".into());
        deed
    }

    fn told(deeds: &[Deed], was_for_a_deed: bool) -> Option<(String, String)> {
        let words = receipt(deeds, was_for_a_deed)?;
        Some((words.shown.expose().into(), words.spoken.expose().into()))
    }

    #[test]
    fn an_answer_gets_no_receipt_and_an_undone_deed_does() {
        let looked = [deed("task_list", "", None), deed("click", "clicked", None)];
        assert_eq!(told(&looked, false), None);
        assert_eq!(told(&looked[..1], true).unwrap().0, "Nothing was changed.");
    }

    #[test]
    fn a_listener_hears_the_gravest_deeds_and_a_reader_sees_all() {
        let task = deed("task_add", "added a task", None);
        let deeds = [
            task.clone(),
            deed("click", "clicked", None),
            deed("type_text", "typed", None),
            deed("click", "sent something", Some("send")),
            task,
        ];
        let (shown, spoken) = told(&deeds, false).unwrap();
        assert_eq!(
            shown,
            "On record: added a task (2 times); typed, sent something in Mail."
        );
        assert_eq!(
            spoken,
            "On record: sent something, added a task (2 times), and more."
        );
    }

    #[test]
    fn a_command_that_failed_is_never_said_to_have_changed_nothing() {
        let failed = Deed {
            succeeded: false,
            ..deed("shell", "deleted something", Some("delete"))
        };
        let shown = told(&[failed], true).unwrap().0;
        assert_eq!(
            shown,
            "On record: may have deleted something, and then failed."
        );
    }
}
