//! What a person's reply means. Only a reply that is approval from end to end is a yes.

use unicode_normalization::UnicodeNormalization;

use crate::text::words;
use crate::vocabulary::{List, VOCABULARY};
use crate::{Effect, Reply};

/// Nobody approves, or corrects, at greater length.
const LONGEST_REPLY: usize = 2000;

/// Common words that sound like neither each other nor any reply.
const CHALLENGE_WORDS: [&str; 48] = [
    "apple",
    "balloon",
    "banana",
    "bicycle",
    "blanket",
    "butterfly",
    "cactus",
    "camera",
    "candle",
    "castle",
    "chicken",
    "chocolate",
    "coconut",
    "compass",
    "crocodile",
    "diamond",
    "dinosaur",
    "dolphin",
    "elephant",
    "feather",
    "forest",
    "garden",
    "giraffe",
    "guitar",
    "hammer",
    "helicopter",
    "hospital",
    "island",
    "jacket",
    "kangaroo",
    "magnet",
    "monkey",
    "mountain",
    "octopus",
    "orange",
    "pencil",
    "penguin",
    "planet",
    "pumpkin",
    "rabbit",
    "rainbow",
    "river",
    "sandwich",
    "spider",
    "tiger",
    "tomato",
    "umbrella",
    "volcano",
];

/// The challenge word that a random number picks.
pub fn challenge_word(random: u32) -> &'static str {
    CHALLENGE_WORDS[random as usize % CHALLENGE_WORDS.len()]
}

/// Reads a reply to a question about an action with these `effects`.
///
/// "Send it" approves a send and nothing else. With a `challenge`, only that word approves.
pub fn read_reply(reply: &str, effects: &[Effect], challenge: Option<&str>) -> Reply {
    if reply.len() > LONGEST_REPLY {
        return Reply::Unclear;
    }
    let said = words(reply);
    let is_only = |list| consists_of(&said, &|at| ends(list, &said, at), &[List::Filler]);
    for (list, meaning) in [
        (List::Repeat, Reply::Repeat),
        (List::Details, Reply::Details),
        (List::Spell, Reply::Spell),
        (List::No, Reply::No),
    ] {
        if is_only(list) {
            return meaning;
        }
    }
    let approves = match challenge.map(words) {
        Some(word) => {
            let at_word = |at: usize| {
                Vec::from_iter(
                    (!word.is_empty() && said[at..].starts_with(&word)).then_some(at + word.len()),
                )
            };
            consists_of(&said, &at_word, &[List::Filler, List::Yes])
        }
        None => is_approval(&said, effects),
    };
    if approves {
        return if sounds_sure(reply) {
            Reply::Yes
        } else {
            Reply::Unclear
        };
    }
    let for_task = |at| ends(List::YesForTask, &said, at);
    if challenge.is_none()
        && sounds_sure(reply)
        && consists_of(&said, &for_task, &[List::Filler, List::Yes])
    {
        return Reply::YesForTask;
    }
    refusal(reply, &said, effects).unwrap_or(Reply::Unclear)
}

fn is_approval(said: &[String], effects: &[Effect]) -> bool {
    let approval = |at| {
        let fitting = VOCABULARY
            .approvals
            .find_at(said, at)
            .filter(|found| effects.contains(&found.meaning));
        fitting
            .map(|found| found.span.end)
            .chain(ends(List::Yes, said, at))
            .collect()
    };
    consists_of(said, &approval, &[List::Filler])
}

/// A no with more words after it, which may say what to do instead.
fn refusal(reply: &str, said: &[String], effects: &[Effect]) -> Option<Reply> {
    let mut rest = said;
    while let Some(after) = VOCABULARY.list(List::Negative).strip_from(rest) {
        rest = after;
    }
    let opens_with_no = rest.len() < said.len();
    if reply.contains(['?', '？']) || (opens_with_no && is_approval(rest, effects)) {
        return None;
    }
    let is_negated = VOCABULARY.list(List::Negation).strip_from(rest).is_some();
    if opens_with_no && !is_negated && VOCABULARY.list(List::Corrects).occurs_in(rest) {
        let mut tails = reply
            .char_indices()
            .filter(|(_, c)| c.is_alphanumeric())
            .filter_map(|(at, _)| reply.get(at..));
        let instead = tails.find(|tail| words(tail) == rest).unwrap_or(reply);
        return Some(Reply::Correction(instead.trim().to_owned()));
    }
    VOCABULARY
        .list(List::No)
        .strip_from(said)
        .map(|_| Reply::No)
}

/// "Yes?", "yes…" and "yes 👎" have the words of a yes, but are not one.
fn sounds_sure(reply: &str) -> bool {
    let plain: String = reply.nfkc().collect();
    let is_neutral = |c: char| {
        c.is_alphanumeric() || c.is_whitespace() || ".,!¡'’‘\"“”-–—;。、\u{feff}".contains(c)
    };
    plain.chars().all(is_neutral)
        && !plain.contains("..")
        && !plain.trim_end().ends_with([',', '-', '–', '—'])
}

/// Where the list's phrases that start at `at` end.
fn ends(list: List, said: &[String], at: usize) -> Vec<usize> {
    VOCABULARY
        .list(list)
        .find_at(said, at)
        .map(|found| found.span.end)
        .collect()
}

/// Whether the words divide wholly into `core` phrases, at least one, and those of `padding`.
fn consists_of(said: &[String], core: &dyn Fn(usize) -> Vec<usize>, padding: &[List]) -> bool {
    // For each position: whether it can be reached and, if so, whether through a core phrase.
    let mut reached = vec![None; said.len() + 1];
    reached[0] = Some(false);
    for at in 0..said.len() {
        let Some(had_core) = reached[at] else {
            continue;
        };
        let padded = padding
            .iter()
            .flat_map(|list| ends(*list, said, at))
            .map(|end| (end, had_core));
        for (end, has_core) in padded.chain(core(at).into_iter().map(|end| (end, true))) {
            reached[end] = reached[end].max(Some(has_core));
        }
    }
    reached[said.len()] == Some(true)
}
