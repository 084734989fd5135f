//! Words the question from the action itself, never from the model's account of it.

use std::collections::HashSet;

use crate::reading::{Part, Reading};
use crate::text::{listed, printable};

/// A longer command is too much to say aloud. The question then gives the parts that are asked
/// about, and the details give it all.
const LONGEST_SPOKEN_COMMAND: usize = 240;

/// What will happen comes first, and the question itself last, where the answer follows.
pub(crate) fn word(
    reading: &Reading,
    asked: &[&Part],
    reason: Option<&str>,
    covers_dialog: bool,
) -> String {
    let mut sentences = Vec::new();
    let deeds = distinct(
        asked
            .iter()
            .map(|part| part.deed.clone())
            .filter(|deed| !deed.is_empty()),
    );
    for (index, deed) in deeds.iter().enumerate() {
        sentences.push(format!(
            "{} {deed}.",
            if index == 0 {
                "This will"
            } else {
                "It will also"
            }
        ));
    }
    sentences.extend(reading.notes.iter().cloned());
    sentences.extend(reason.map(|reason| format!("{}.", reason.trim().trim_end_matches('.'))));
    sentences.extend(reading.undoing.map(str::to_owned));
    if covers_dialog {
        sentences.push("A yes also covers the app's own confirmation.".to_owned());
    }
    sentences.push(match &reading.command {
        Some(command) if command.chars().count() <= LONGEST_SPOKEN_COMMAND => {
            format!("Shall I run `{}`?", command.trim())
        }
        Some(_) => match distinct(
            asked
                .iter()
                .filter_map(|part| part.source.as_ref())
                .map(|source| format!("`{source}`")),
        )
        .as_slice()
        {
            [] => "Shall I run the long command in the details?".to_owned(),
            pieces => format!(
                "Shall I run the long command in the details, which includes {}?",
                listed(pieces)
            ),
        },
        None => format!("Shall I {}?", reading.means),
    });
    printable(&sentences.join(" "))
}

pub(crate) fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    items.filter(|item| seen.insert(item.clone())).collect()
}
