//! Timers, reminders, volume and media keys, read without a model.
//!
//! A request is direct only if all of it is understood. Anything else goes to the router.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde_json::{Value, json};

use crate::text::{one_line, pattern};

const LONGEST_REQUEST: usize = 200;
const SMALL_NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve \
    thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

/// Parts that several phrases share.
const SHORTHANDS: [(&str, &str); 4] = [
    ("THE ", "(?:(?:the|my|this) )?"),
    (
        "SET ",
        "(?:(?:set|start|create|make|put on) )?(?:me )?(?:an? )?",
    ),
    ("MUSIC", "(?:music|song|track|playback|podcast)"),
    ("SOUND", "(?:volume|sound|music|audio)"),
];

/// A phrase, its tool and its action. The first that can be read wins.
const PHRASES: &[(&str, &str, &str)] = &[
    (
        "SET timer (?:for |of )?(?<time>.+?)(?: (?:for|called|named) THE (?<label>.+))?",
        "timer_start",
        "",
    ),
    (
        "SET (?<time>.+?) timer(?: (?:for|called|named) THE (?<label>.+))?",
        "timer_start",
        "",
    ),
    (
        "SET (?<label>\\w+) timer for (?<time>.+)",
        "timer_start",
        "",
    ),
    (
        "(?:cancel|stop|clear|delete) (?:all )?(?:of )?THE (?<all>timers)",
        "timer_cancel",
        "",
    ),
    (
        "(?:cancel|stop|clear|delete) THE (?:(?<label>[a-z]+) )?timer",
        "timer_cancel",
        "",
    ),
    (
        "how (?:long|much time|much longer)(?: is)?(?: left)? on THE timers?",
        "timer_list",
        "",
    ),
    (
        "how (?:long|much time)(?: is)? left|(?:list|show|check) THE timers?",
        "timer_list",
        "",
    ),
    (
        "(?:(?:set|turn|put|change) )?THE volume (?:(?:up |down )?to |at )?(?<percent>.+)",
        "volume",
        "set",
    ),
    (
        "(?:turn )?THE SOUND up(?: by (?<percent>.+))?|turn it up|louder",
        "volume",
        "up",
    ),
    (
        "(?:turn up|increase|raise) THE SOUND(?: by (?<percent>.+))?",
        "volume",
        "up",
    ),
    (
        "(?:turn )?THE SOUND down(?: by (?<percent>.+))?|turn it down|quieter|softer",
        "volume",
        "down",
    ),
    (
        "(?:turn down|decrease|lower|reduce) THE SOUND(?: by (?<percent>.+))?",
        "volume",
        "down",
    ),
    ("mute(?: THE SOUND)?", "volume", "mute"),
    ("unmute(?: THE SOUND)?", "volume", "unmute"),
    ("what(?:s| is) THE volume", "volume", "status"),
    ("pause|(?:pause|stop) THE MUSIC", "media", "pause"),
    ("(?:play|resume|unpause)(?: THE MUSIC)?", "media", "play"),
    (
        "(?:play )?THE next (?:song|track)|skip THE (?:song|track)",
        "media",
        "next",
    ),
    (
        "(?:play )?THE (?:previous|last) (?:song|track)",
        "media",
        "previous",
    ),
    (
        "what(?:s| is) playing|what song is (?:this|playing)",
        "media",
        "status",
    ),
];

/// The tool and the arguments for a request that needs no model.
pub fn direct(request: &str) -> Option<(&'static str, Value)> {
    static PATTERNS: [OnceLock<Regex>; PHRASES.len()] = [const { OnceLock::new() }; PHRASES.len()];
    if let Some(arguments) = reminder(request) {
        return Some(("task_add", arguments));
    }
    let words = normalised(request)?;
    let mut phrases = PHRASES.iter().zip(&PATTERNS);
    phrases.find_map(|((phrase, tool, action), compiled)| {
        let found = compiled.get_or_init(|| compile(phrase)).captures(&words)?;
        let mut arguments = json!({});
        if !action.is_empty() {
            arguments["action"] = (*action).into();
        }
        if let Some(time) = found.name("time") {
            arguments["seconds"] = seconds(time.as_str())?.into();
        }
        if let Some(percent) = found.name("percent") {
            let percent = number(percent.as_str().trim_end_matches(" percent"))?;
            arguments["percent"] = (percent.round() as u32).into();
        }
        if let Some(label) = found.name("label") {
            // "…for the pasta and mail Sam" is two requests.
            if label
                .as_str()
                .split(' ')
                .any(|word| ["and", "then"].contains(&word))
            {
                return None;
            }
            arguments["label"] = label.as_str().into();
        }
        if found.name("all").is_some() {
            arguments["all"] = true.into();
        }
        Some((*tool, arguments))
    })
}

/// "Remind me to … in two hours", in either order. Models get such sums wrong.
fn reminder(request: &str) -> Option<Value> {
    static ASKS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)^(?:(?:can|could|would) you )?(?:please,? )?remind me (?:to (?<text>.+) in (?<time>.+?)|in (?<time2>.+?),? to (?<text2>.+?))(?:,? please)?[.!?]?$",
        )
    });
    // Another request, or a time of its own.
    static MORE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)[.;,] |\b(?:and|then|every|if|it|that|this|tomorrow|tonight)\b")
    });
    if request.len() > LONGEST_REQUEST {
        return None;
    }
    let found = ASKS.captures(request.trim())?;
    let part = |one, other| Some(found.name(one).or(found.name(other))?.as_str());
    let text = part("text", "text2").filter(|text| !MORE.is_match(text))?;
    let seconds = seconds(&part("time", "time2")?.to_lowercase().replace('-', " "))?;
    (seconds > 0 && seconds % 60 == 0).then(|| json!({"text": text, "in_minutes": seconds / 60}))
}

fn compile(phrase: &str) -> Regex {
    let expand = |phrase: String, (name, meaning): &(&str, &str)| phrase.replace(name, meaning);
    let phrase = SHORTHANDS.iter().fold(phrase.to_owned(), expand);
    pattern(&format!(
        "^(?:(?:can|could|would) you )?(?:please )?(?:{phrase})(?: please)?$"
    ))
}

/// `None` for a request that no phrase can match, which saves compiling them.
fn normalised(request: &str) -> Option<String> {
    const TELLING: &str = "time long left volume sound music audio song track podcast play pause \
                           resume mute turn louder quieter softer";
    if request.len() > LONGEST_REQUEST {
        return None;
    }
    let words = request
        .to_lowercase()
        .replace(['\'', '’'], "")
        .replace('%', " percent");
    let words = one_line(&words.replace(['-', '!', '?'], " ").replace(", ", " "));
    let telling = TELLING.split_whitespace().any(|word| words.contains(word));
    telling.then(|| words.trim_end_matches('.').to_owned())
}

/// Reads "an hour and a half", "two and a half minutes", "1 hour 20 minutes" and "90s".
fn seconds(time: &str) -> Option<u32> {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(?:and )?(.*?(?:[0-9] ?| ))(h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)( and a half)?(?: |$)",
        )
    });
    let (mut rest, mut total) = (time, 0.0);
    while !rest.is_empty() {
        let found = AMOUNT.captures(rest)?;
        let unit = match found[2].chars().next()? {
            'h' => 3600.0,
            'm' => 60.0,
            _ => 1.0,
        };
        let half = found.get(3).map_or(0.0, |_| 0.5);
        total += (number(found[1].trim())? + half) * unit;
        rest = rest.get(found[0].len()..)?;
    }
    Some(total.round() as u32)
}

/// Digits, or words up to a hundred, with halves and quarters.
fn number(text: &str) -> Option<f64> {
    let position = |list: &str, word| list.split_whitespace().position(|it| it == word);
    let small = |word| position(SMALL_NUMBERS, word).map(|value| value as f64);
    let tens = |word| position(TENS, word).map(|index| 20.0 + 10.0 * index as f64);
    match *text.split(' ').collect::<Vec<_>>() {
        ["a" | "an"] => Some(1.0),
        ["half"] | ["half", "a" | "an"] | ["a", "half"] => Some(0.5),
        ["a", "quarter", "of", "an"] | ["quarter", "of", "an"] => Some(0.25),
        ["a" | "one", "hundred"] => Some(100.0),
        [ref whole @ .., "and", "a", "half"] => Some(number(&whole.join(" "))? + 0.5),
        [word] if word.chars().all(|c| c.is_ascii_digit() || c == '.') => word.parse().ok(),
        [word] => small(word).or_else(|| tens(word)),
        [ten, one] => Some(tens(ten)? + small(one).filter(|one| *one < 10.0)?),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timers_are_read_as_people_say_them() {
        for (request, seconds) in [
            ("Set a timer for 5 minutes.", 300),
            ("timer 90s", 90),
            ("start a twenty-five minute timer", 1500),
            ("set a 10-second timer, please", 10),
            ("Could you set a timer for half an hour?", 1800),
            ("set a timer for an hour and a half", 5400),
            ("set a timer for two and a half minutes", 150),
            ("set a timer for 1 hour and 20 minutes", 4800),
            ("set a timer for 1.5 hours", 5400),
            ("set a timer for a quarter of an hour", 900),
            ("set an eight minute timer", 480),
        ] {
            assert_eq!(
                direct(request),
                Some(("timer_start", json!({"seconds": seconds}))),
                "{request}"
            );
        }
        for request in [
            "set a pasta timer for nine minutes",
            "set a timer for 9 min for the pasta",
        ] {
            let expected = json!({"seconds": 540, "label": "pasta"});
            assert_eq!(
                direct(request),
                Some(("timer_start", expected)),
                "{request}"
            );
        }
    }

    #[test]
    fn a_reminder_after_a_delay_keeps_its_words_as_they_are() {
        for (request, text, minutes) in [
            (
                "Remind me to ring Ana's vet in two hours.",
                "ring Ana's vet",
                120,
            ),
            (
                "remind me in 5 min to check in online",
                "check in online",
                5,
            ),
            ("remind me to log in in half an hour, please", "log in", 30),
        ] {
            let arguments = json!({"text": text, "in_minutes": minutes});
            assert_eq!(direct(request), Some(("task_add", arguments)), "{request}");
        }
    }

    #[test]
    fn controls_need_no_model() {
        for (request, tool, arguments) in [
            ("cancel the timer", "timer_cancel", json!({})),
            (
                "stop the pasta timer",
                "timer_cancel",
                json!({"label": "pasta"}),
            ),
            ("cancel all my timers", "timer_cancel", json!({"all": true})),
            ("How long is left on the timer?", "timer_list", json!({})),
            (
                "set the volume to 40%",
                "volume",
                json!({"action": "set", "percent": 40}),
            ),
            (
                "Volume thirty five",
                "volume",
                json!({"action": "set", "percent": 35}),
            ),
            ("volume up", "volume", json!({"action": "up"})),
            (
                "turn the volume down by 20",
                "volume",
                json!({"action": "down", "percent": 20}),
            ),
            ("Mute.", "volume", json!({"action": "mute"})),
            ("pause the music", "media", json!({"action": "pause"})),
            ("next track", "media", json!({"action": "next"})),
            ("What’s playing?", "media", json!({"action": "status"})),
        ] {
            assert_eq!(direct(request), Some((tool, arguments)), "{request}");
        }
    }

    #[test]
    fn what_is_not_wholly_understood_goes_to_the_router() {
        for request in [
            "set a timer for 5 minutes and mail Sam",
            "set a timer for 5 minutes for the pasta and then mail Sam",
            "set a timer for when the meeting ends",
            "set a timer for 5",
            "set a timer for 1,000 seconds",
            "remind me to buy bread in town",
            "remind me in an hour to stretch and mail Sam",
            "remind me to do that in 5 minutes",
            "play some jazz",
            "mute the Zoom call",
            "volume two of the encyclopedia",
            "don't pause the music",
            "type set a timer for 5 minutes",
            "stop",
        ] {
            assert_eq!(direct(request), None, "{request}");
        }
    }
}
