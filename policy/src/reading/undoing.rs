//! Whether an action can be taken back, for its question.

use super::{Part, Reader, Reading};
use crate::{Action, Changes, Context, Effect, Facts};

/// What a command changes, if it starts in this home folder.
pub fn changes_of(command: &str, home: &str) -> Changes {
    let facts = Facts {
        home: Some(home.to_owned()),
        ..Facts::default()
    };
    let reading = Reader::read(&Action::shell(command), &Context::default(), &facts, &[]);
    let are_all = changing(&reading).all(|part| part.is_kept);
    Changes {
        are_all,
        targets: reading.changed,
    }
}

fn changing(reading: &Reading) -> impl Iterator<Item = &Part> {
    reading
        .parts
        .iter()
        .filter(|part| part.effect.is_some_and(|effect| effect != Effect::Disclose))
}

pub(super) fn sentence(action: &Action, reading: &Reading, facts: &Facts) -> Option<&'static str> {
    let effects = || reading.parts.iter().filter_map(|part| part.effect);
    let leaves =
        effects().any(|effect| matches!(effect, Effect::Send | Effect::Pay | Effect::Share));
    let is_kept = match action {
        Action::Shell { .. } => changing(reading).all(|part| part.is_kept),
        Action::Tool(call) => call.can_be_undone && !leaves,
        _ => false,
    };
    Some(match changing(reading).next() {
        // What is revealed is plainly not taken back, and saying so each time is noise.
        None => return None,
        _ if is_kept && facts.too_much_to_keep => {
            "This can't be undone, since it is too much to keep or can't be copied."
        }
        _ if is_kept => "This can be undone.",
        _ if leaves || matches!(action, Action::Shell { .. } | Action::Tool(_)) => {
            "This can't be undone."
        }
        // The app may have a Trash or an Undo of its own.
        _ => "This can't be undone from here.",
    })
}
