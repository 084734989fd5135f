//! The few things that the voice channel understands by itself, with no model.

use std::sync::LazyLock;

use hushgate_voice::sounds_like_stop;
use regex::Regex;

const AROUND_STOP: &[&str] = &[
    "please",
    "it",
    "that",
    "this",
    "now",
    "right",
    "there",
    "no",
    "ok",
    "okay",
    "just",
    "wait",
    "hey",
    "oh",
    "talking",
    "speaking",
    "reading",
    "typing",
    "everything",
];
/// "You" is what Whisper writes for a breath.
const DISMISSALS: &[&str] = &[
    "thanks",
    "thank you",
    "ok thanks",
    "okay thanks",
    "okay thank you",
    "no thanks",
    "no thank you",
    "never mind",
    "nevermind",
    "nothing",
    "forget it",
    "that's all",
    "that's it",
    "bye",
    "goodbye",
    "you",
];

static VALUE: LazyLock<Regex> =
    pattern!(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|[+(]?[0-9](?:[ ().-]{0,2}[0-9]){4,}");

fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace('’', "'");
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'');
    words
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Whether a whole utterance means stop. "Stop the timer" is a request.
pub(super) fn is_stop(text: &str) -> bool {
    let words = words(text);
    words.iter().any(|word| word == "stop")
        && words
            .iter()
            .all(|word| word == "stop" || AROUND_STOP.contains(&word.as_str()))
}

/// Whether a scrap of sound holds a "stop" that is not the echo of the assistant's `own` words.
pub(super) fn holds_stop(scrap: &str, own: &str) -> bool {
    let (heard, own) = (words(scrap), words(own));
    let around = |words: &[String], at: usize| {
        let before = at.checked_sub(1).and_then(|index| words.get(index));
        (before.cloned(), words.get(at + 1).cloned())
    };
    let own_stops: Vec<_> = (0..own.len())
        .filter(|&at| sounds_like_stop(&own[at]))
        .map(|at| around(&own, at))
        .collect();
    (0..heard.len())
        .filter(|&at| heard[at] == "stop")
        .any(|at| {
            let (before, after) = around(&heard, at);
            let is_echo = own_stops.iter().any(|(own_before, own_after)| {
                own.len() == 1
                    || (before.is_some() && before == *own_before)
                    || (after.is_some() && after == *own_after)
            });
            !is_echo && before.as_deref() != Some("don't")
        })
}

/// Whether a scrap has a word that Whisper may have written for "stop", and the assistant did not say.
pub(super) fn holds_bent_stop(scrap: &str, own: &str) -> bool {
    let own = words(own);
    let is_own = |word: &str| own.iter().any(|it| it.get(..4) == word.get(..4));
    let is_bent = |word: &String| sounds_like_stop(word) && word != "stop" && !is_own(word);
    words(scrap).iter().any(is_bent)
}

pub(super) fn holds(text: &str, phrase: &str) -> bool {
    let phrase = words(phrase);
    words(text)
        .windows(phrase.len().max(1))
        .any(|it| it == phrase)
}

/// Whether most of a scrap is in the assistant's `own` words, in their order.
pub(super) fn echoes(scrap: &str, own: &str) -> bool {
    let scrap = words(scrap);
    scrap.len() > 1
        && scrap
            .windows(2)
            .filter(|two| holds(own, &two.join(" ")))
            .count()
            * 2
            >= scrap.len()
}

pub(super) fn is_pause(text: &str) -> bool {
    [
        "pause",
        "paws",
        "pause reading",
        "pause it",
        "pause please",
        "wait",
        "hold on",
    ]
    .contains(&words(text).join(" ").as_str())
}

pub(super) fn is_go_on(text: &str) -> bool {
    crate::grammar::parse(text, crate::grammar::Mode::Asked)
        .is_some_and(|it| it.iter().all(|it| it.arguments["what"] == "rest"))
        || words(text) == ["resume"]
}

pub(super) fn is_dismissal(text: &str) -> bool {
    DISMISSALS.contains(&words(text).join(" ").as_str())
}

/// The numbers and addresses in an action's `details` that came from the dictated `request`, and
/// that the `question` leaves out. Whisper often gets these wrong, so they are read back.
pub(super) fn dictated<'a>(details: &'a str, request: &str, question: &str) -> Vec<&'a str> {
    let compact = |text: &str| {
        let mut words = words(&text.replace('_', " "));
        words.retain(|word| !["dot", "at", "dash", "underscore", "plus"].contains(&word.as_str()));
        words.concat()
    };
    let (request, mut told) = (compact(request), compact(question));
    let values = VALUE.find_iter(details).map(|value| value.as_str());
    values
        .filter(|value| {
            let value = compact(value);
            let is_new = request.contains(&value) && !told.contains(&value);
            told.extend([" ", &value]);
            is_new
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stop_with_an_object_is_a_request() {
        assert!(
            ["Stop.", "No, stop it, stop!", "Please stop talking"]
                .into_iter()
                .all(is_stop)
        );
        assert!(
            !["Stop the timer", "Don't stop", "Please", ""]
                .into_iter()
                .any(is_stop)
        );
    }

    #[test]
    fn the_assistants_own_stop_is_told_from_the_users() {
        let own = "The next bus stop is Elm Street, in four minutes.";
        assert!(!holds_stop("the next bus stop", own));
        assert!(!holds_stop("Stop is Elm", own));
        assert!(holds_stop("Elm Street. Stop! Four minutes", own));
        assert!(holds_stop("Stop.", own));
        assert!(!holds_stop("Stop.", "Stopped."));
        assert!(!holds_stop("A stop market rose", "The stock market rose."));
        assert!(!holds_stop("Don't stop.", ""));
        assert!(!holds_stop("A stopwatch", ""));
    }

    #[test]
    fn only_dictated_values_that_the_question_omits_are_read_back() {
        let request = "mail jane dot doe at example dot com to call 415 555 0132 or 020-7946-0018";
        let details = "To: jane.doe@example.com\nBody: call (415) 555-0132, I said 415-555-0132, \
                       or 020-7946-0018. Order 99887766";
        assert_eq!(
            dictated(details, request, "Send it about 02079460018?"),
            ["jane.doe@example.com", "(415) 555-0132"]
        );
    }
}
