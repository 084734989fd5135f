//! Numbers, lengths of time and times of day, as people say them and Whisper writes them.

use std::sync::LazyLock;

use regex::Regex;

const SMALL_NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve \
    thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth";

/// A whole number, also as an ordinal, or as a word that sounds like it.
pub(crate) fn whole(text: &str) -> Option<u32> {
    let digits = text
        .strip_suffix(['t', 'd', 'h'])
        .and_then(|it| it.strip_suffix(['s', 'n', 'r', 't']))
        .and_then(|it| it.parse().ok());
    let ordinal = || {
        ORDINALS
            .split(' ')
            .position(|it| it == text)
            .map(|at| at as u32 + 1)
    };
    let alike = || {
        [("won", 1), ("to", 2), ("too", 2), ("for", 4), ("ate", 8)]
            .into_iter()
            .find(|(it, _)| *it == text)
            .map(|(_, it)| it)
    };
    let plain = || {
        number(text)
            .filter(|it| it.fract() == 0.0 && !["a", "an"].contains(&text))
            .map(|it| it as u32)
    };
    digits.or_else(ordinal).or_else(alike).or_else(plain)
}

/// As 14:30. With no "am" or "pm", it is the one in the working day.
pub(super) fn time_of_day(text: &str) -> Option<String> {
    static TIME: LazyLock<Regex> = pattern!(
        r"^(?:(half|quarter) (past|to) )?(\d{1,2}|[a-z]+)(?:[:. ]?(\d\d)| (?:oh )?([a-z]+(?: [a-z]+)?)??)??(?: o ?clock)?(?: ?([ap])\.? ?m| (?:in the|at) (morning|afternoon|evening|night))?$"
    );
    let found = TIME.captures(if text == "noon" || text == "midday" {
        "12"
    } else {
        text
    })?;
    let part = |at| found.get(at).map(|it| it.as_str());
    let hour = number(part(3)?)? as u32;
    let minute = part(4).or(part(5)).map_or(Some(0.0), number)? as u32;
    let is_late = match part(6).or(part(7)) {
        Some(half) => !["a", "morning"].contains(&half),
        None => hour == 12 || (hour < 7 && !part(3)?.starts_with('0')),
    };
    let shift = match (part(1), part(2)) {
        (Some("half"), _) => 30,
        (Some(_), Some("past")) => 15,
        (Some(_), _) => 24 * 60 - 15,
        (None, _) => 0,
    };
    let minutes = ((if hour > 12 {
        hour
    } else {
        hour % 12 + 12 * u32::from(is_late)
    }) * 60
        + minute
        + shift)
        % (24 * 60);
    (hour < 24 && minute < 60).then(|| format!("{:02}:{:02}", minutes / 60, minutes % 60))
}

/// Reads "an hour and a half", "two and a half minutes", "1 hour 20 minutes" and "90s".
pub(super) fn seconds(time: &str) -> Option<u32> {
    static AMOUNT: LazyLock<Regex> = pattern!(
        r"^(?:and )?(.*?(?:[0-9] ?| ))(h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)( and a half)?(?: |$)"
    );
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
pub(super) fn number(text: &str) -> Option<f64> {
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
