//! The kinds of slot that take more than a list.

use std::sync::LazyLock;

use hushgate_policy::{Key, Keys};
use regex::Regex;
use serde_json::Value;

use super::numbers;
use super::words::{Words, unquoted};

/// Words that make a name a description, which takes a model to work out.
const DESCRIBING: &str = "and then if when that which where who whose about whatever something every each all any last latest newest cheapest best";
/// An app's name has none of these either.
const JOINING: &str = "a an the my me i it this your to for of in on at from with by up off out is are some new next other tab tabs";
const WEEK: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub most_words: usize,
    pub read: fn(Words<'_>) -> Option<Value>,
}

impl Slot {
    pub(super) fn named(name: &str) -> Option<Self> {
        let (most_words, read): (usize, fn(Words<'_>) -> Option<Value>) = match name {
            "text" => (usize::MAX, text),
            "phrase" | "other" => (12, |it| phrase(it, "then")),
            "word" | "new" => (1, |it| phrase(it, JOINING)),
            "name" => (8, name_of),
            "label" => (3, |it| {
                phrase(it, "and then a an the my all").map(|_| it.plain().join(" ").into())
            }),
            "app" => (3, app),
            // Whisper gives an app's name its capital, and "sleep" or "work" none.
            "proper" => (3, |it| {
                app(it).filter(|_| it.written().starts_with(char::is_uppercase))
            }),
            "deed" => (14, |it| {
                phrase(
                    it,
                    "and then every each if when it that this next tomorrow tonight today",
                )
                .filter(|_| !it.written().contains([',', ';']))
                // "Add a task from plan.txt" says where to find one.
                .filter(|_| {
                    ![
                        "from", "for", "about", "with", "using", "based", "out", "per", "which",
                    ]
                    .contains(&it.plain()[0])
                })
            }),
            // Only what is surely a request, or "I swim every Monday at two" would be scheduled.
            "request" => (40, |it| {
                (it.plain()[0] == "run"
                    || super::parse(it.written(), super::Mode::Scheduled).is_some())
                .then(|| it.written().into())
            }),
            "address" => (12, address),
            "keys" => (5, |it| keys(it).map(|keys| keys.to_string().into())),
            "chord" => (4, |it| {
                keys(it)
                    .filter(|keys| {
                        !matches!(keys.key, Key::Char(_))
                            || keys.modifiers.cmd
                            || keys.modifiers.ctrl
                    })
                    .map(|it| it.to_string().into())
            }),
            "number" => (2, |it| {
                numbers::whole(&it.plain().join(" ")).map(Value::from)
            }),
            "digit" => (1, |it| {
                numbers::whole(it.plain()[0])
                    .filter(|it| (1..9).contains(it))
                    .map(Value::from)
            }),
            "times" => (4, times),
            "percent" => (3, |it| {
                numbers::number(it.plain().join(" ").trim_end_matches(" percent"))
                    .map(|it| (it.round() as u32).into())
            }),
            "seconds" => (9, |it| {
                numbers::seconds(&it.plain().join(" ")).map(Value::from)
            }),
            "minutes" => (9, |it| {
                numbers::seconds(&it.plain().join(" "))
                    .filter(|it| *it > 0 && it % 60 == 0)
                    .map(|it| (it / 60).into())
            }),
            "time" => (7, |it| {
                numbers::time_of_day(&it.plain().join(" ")).map(Value::from)
            }),
            "days" => (8, days),
            "mondays" => (8, |it| {
                days(it).filter(|_| {
                    it.plain()
                        .iter()
                        .all(|word| word.ends_with('s') || *word == "and")
                })
            }),
            _ => return None,
        };
        Some(Self { most_words, read })
    }
}

fn phrase(words: Words<'_>, without: &str) -> Option<Value> {
    let is_quoted = unquoted(words.literal().trim_end_matches(['.', ','])).is_some();
    (is_quoted
        || !words
            .plain()
            .iter()
            .any(|word| without.split(' ').any(|it| it == *word)))
    .then(|| words.written().into())
}

/// A control's name may be any short words, such as "Reply all".
fn name_of(words: Words<'_>) -> Option<Value> {
    phrase(words, if words.len() <= 3 { "then" } else { DESCRIBING })
}

fn app(words: Words<'_>) -> Option<Value> {
    let is_someones = words.written().contains(['\'', '’']);
    phrase(words, DESCRIBING)
        .and(phrase(words, JOINING))
        .filter(|_| !is_someones)
}

fn text(words: Words<'_>) -> Option<Value> {
    // "Type my address" and "type up a reply" describe the text without giving it.
    let describes =
        words.len() > 1 && ["a", "an", "my", "up", "out"].contains(&words.words[0].plain.as_str());
    unquoted(words.literal())
        .or((!describes).then(|| words.literal()))
        .map(Value::from)
}

fn times(words: Words<'_>) -> Option<Value> {
    match words.plain().as_slice() {
        ["once"] => Some(1),
        ["twice"] | ["a", "couple", "of", "times"] | ["a", "couple", "times"] => Some(2),
        ["thrice"] | ["a", "few", "times"] => Some(3),
        [count @ .., "more", "times" | "time"] | [count @ .., "times" | "time"] => {
            numbers::whole(&count.join(" "))
        }
        _ => None,
    }
    .map(Value::from)
}

fn days(words: Words<'_>) -> Option<Value> {
    let mut days = Vec::new();
    for word in words
        .plain()
        .join(" ")
        .replace("week day", "weekday")
        .replace("work day", "weekday")
        .split(' ')
    {
        days.extend(match word.trim_end_matches('s') {
            "and" => &[],
            "day" | "morning" => &WEEK[..],
            "weekday" | "workday" => &WEEK[..5],
            "weekend" => &WEEK[5..],
            day => std::slice::from_ref(WEEK.iter().find(|it| **it == day)?),
        });
    }
    (!days.is_empty()).then(|| days.into_iter().copied().collect::<Vec<&str>>().into())
}

/// Reads `cmd+shift+t`, and also "command shift T" as it is dictated.
fn keys(words: Words<'_>) -> Option<Keys> {
    let said = words
        .written()
        .to_lowercase()
        .replace(" plus ", " ")
        .replace(", ", " ")
        .replace("space bar", "space");
    let said = if said.ends_with('-') {
        said
    } else {
        said.replace('-', " ")
    };
    (0..=said.matches(' ').count().min(4))
        .find_map(|joined| said.replacen(' ', "+", joined).parse().ok())
}

fn address(words: Words<'_>) -> Option<Value> {
    static WITH_SCHEME: LazyLock<Regex> =
        pattern!(r"(?i)^(?:[a-z][a-z0-9+.-]*://|[a-z][a-z0-9+.-]*:[^\s\d])\S*$");
    static LOCAL: LazyLock<Regex> = pattern!(r"(?i)^(?:localhost|127\.0\.0\.1)(?::\d+)?(?:/\S*)?$");
    static SITE: LazyLock<Regex> =
        pattern!(r"(?i)^(?:[a-z0-9-]+\.)+([a-z]{2,12})(?::\d+)?(?:[/?#]\S*)?$");
    // Endings that are far more often a file's than a site's.
    const FILES: &str = "app csv doc docx gif html jpeg jpg json key log md mov numbers pages pdf png ppt pptx py rs rtf sh toml txt xls xlsx zip";

    let written = words.written();
    let address = written.replace(" dot ", ".").replace(" slash ", "/");
    let is_site = SITE.captures(&address).is_some_and(|found| {
        !FILES
            .split(' ')
            .any(|it| it.eq_ignore_ascii_case(&found[1]))
    });
    match () {
        () if WITH_SCHEME.is_match(written) => Some(written.into()),
        () if LOCAL.is_match(&address) => Some(format!("http://{address}").into()),
        () => is_site.then(|| format!("https://{address}").into()),
    }
}
