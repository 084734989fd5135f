//! Requests that say exactly what to do, and so need no model.

use std::sync::LazyLock;

use hushgate_policy::{Button, Direction, Keys};
use regex::Regex;

use crate::screen::{Place, Step};

/// The steps that a request spells out, if it is made of direct commands only.
pub(super) fn parse(request: &str) -> Option<Vec<Step>> {
    static JOINT: LazyLock<Regex> = pattern!(r"(?i),? (?:and then|then|and) ");
    let request = without_politeness(request);
    if let Some(text) = after(request, &["type"]).and_then(unquoted) {
        return Some(vec![Step::Type(text.to_owned())]);
    }
    let parts: Option<Vec<_>> = JOINT.split(request).map(command).collect();
    parts.or_else(|| command(request).map(|step| vec![step]))
}

fn command(words: &str) -> Option<Step> {
    // Punctuation belongs to typed text. Anywhere else it is how dictation ends a sentence.
    if let Some(text) = after(words, &["type"]) {
        return typing(text);
    }
    let words = words.trim_end_matches(['.', '!']);
    let words = words.strip_suffix(" please").unwrap_or(words);
    let words = words.trim_end_matches(',');
    if let Some(way) = after(words, &["scroll"]) {
        return direction(way).map(Step::Scroll);
    }
    if let Some(what) = after(words, &["open", "launch", "go to", "switch to", "visit"]) {
        return Some(opening(what));
    }
    if let Some(keys) = after(words, &["press", "hit"]).and_then(chord) {
        return Some(Step::Key(keys));
    }
    let clicks: [(&[&str], _, _); 3] = [
        (&["double click", "double-click"], Button::Left, 2),
        (&["right click", "right-click"], Button::Right, 1),
        (&["click", "tap", "press"], Button::Left, 1),
    ];
    clicks.into_iter().find_map(|(verbs, button, count)| {
        let name = after(words, verbs)?;
        let name = after(name, &["on"]).unwrap_or(name);
        Some(Step::Click {
            place: Place::Named(unquoted(name).unwrap_or(name).to_owned()),
            button,
            count,
        })
    })
}

fn typing(text: &str) -> Option<Step> {
    match unquoted(text) {
        Some(text) => Some(Step::Type(text.to_owned())),
        // "Type my address" and "type up a reply" describe the text without giving it.
        None if after(text, &["a", "an", "my", "up", "out"]).is_some() => None,
        None => Some(Step::Type(text.to_owned())),
    }
}

fn opening(what: &str) -> Step {
    static WITH_SCHEME: LazyLock<Regex> =
        pattern!(r"(?i)^(?:[a-z][a-z0-9+.-]*://|[a-z][a-z0-9+.-]*:[^\s\d])\S*$");
    static LOCAL: LazyLock<Regex> = pattern!(r"(?i)^(?:localhost|127\.0\.0\.1)(?::\d+)?(?:/\S*)?$");
    static SITE: LazyLock<Regex> =
        pattern!(r"(?i)^(?:[a-z0-9-]+\.)+([a-z]{2,12})(?::\d+)?(?:[/?#]\S*)?$");
    // Endings that are far more often a file's than a site's.
    const FILES: &str = "app csv doc docx gif html jpeg jpg json key log md mov numbers pages pdf png ppt pptx py rs rtf sh toml txt xls xlsx zip";

    let what = unquoted(what).unwrap_or(what);
    let address = what.replace(" dot ", ".").replace(" slash ", "/");
    let is_site = SITE
        .captures(&address)
        .is_some_and(|found| !FILES.split(' ').any(|e| e.eq_ignore_ascii_case(&found[1])));
    if WITH_SCHEME.is_match(what) {
        Step::OpenUrl(what.to_owned())
    } else if LOCAL.is_match(&address) {
        Step::OpenUrl(format!("http://{address}"))
    } else if is_site {
        Step::OpenUrl(format!("https://{address}"))
    } else {
        let name = after(what, &["the"]).unwrap_or(what);
        Step::OpenApp(name.strip_suffix(" app").unwrap_or(name).to_owned())
    }
}

fn direction(way: &str) -> Option<Direction> {
    let way = way.to_lowercase();
    let way = way.strip_prefix("to the ").unwrap_or(&way);
    match way.trim_end_matches(" a bit").trim_end_matches(" more") {
        "up" => Some(Direction::Up),
        "down" => Some(Direction::Down),
        "left" => Some(Direction::Left),
        "right" => Some(Direction::Right),
        _ => None,
    }
}

/// Reads `cmd+shift+t`, and also "command shift T" as it is dictated.
fn chord(words: &str) -> Option<Keys> {
    let words = after(words, &["the"]).unwrap_or(words);
    let words = words.strip_suffix(" key").unwrap_or(words);
    let count = words.matches(' ').count();
    (0..=count.min(4)).find_map(|joined| words.replacen(' ', "+", joined).parse().ok())
}

fn without_politeness(request: &str) -> &str {
    let request = request.trim();
    after(request, &["please", "please,"]).unwrap_or(request)
}

/// What follows the first of these openings that the text starts with, as whole words in any case.
pub(super) fn after<'a>(text: &'a str, openings: &[&str]) -> Option<&'a str> {
    openings.iter().find_map(|opening| {
        let (start, rest) = text.split_at_checked(opening.len())?;
        let rest = rest.strip_prefix(char::is_whitespace)?.trim_start();
        (start.eq_ignore_ascii_case(opening) && !rest.is_empty()).then_some(rest)
    })
}

fn unquoted(text: &str) -> Option<&str> {
    [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')]
        .into_iter()
        .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(keys: &str) -> Step {
        Step::Key(keys.parse().unwrap())
    }

    fn click(name: &str, button: Button, count: u8) -> Step {
        let place = Place::Named(name.into());
        Step::Click {
            place,
            button,
            count,
        }
    }

    #[test]
    fn reads_commands_as_typed_and_as_dictated() {
        let url = |url: &str| Step::OpenUrl(url.into());
        let cases = [
            ("Open Notes.", Step::OpenApp("Notes".into())),
            ("please launch the Mail app", Step::OpenApp("Mail".into())),
            ("open report.pdf", Step::OpenApp("report.pdf".into())),
            ("go to example dot com", url("https://example.com")),
            ("open example.org/a?b=1", url("https://example.org/a?b=1")),
            ("open localhost:8080", url("http://localhost:8080")),
            ("open file:///tmp/a.html", url("file:///tmp/a.html")),
            ("open javascript:alert(1)", url("javascript:alert(1)")),
            ("Click on Send, please.", click("Send", Button::Left, 1)),
            ("press Reply all", click("Reply all", Button::Left, 1)),
            ("double-click “a.txt”", click("a.txt", Button::Left, 2)),
            ("right click Inbox", click("Inbox", Button::Right, 1)),
            ("press Command Shift T", key("cmd+shift+t")),
            ("hit the enter key", key("return")),
            ("press shift page down", key("shift+pagedown")),
            ("Scroll down a bit.", Step::Scroll(Direction::Down)),
            (
                "type Salt and pepper!",
                Step::Type("Salt and pepper!".into()),
            ),
            (
                "type \"a b and click c\"",
                Step::Type("a b and click c".into()),
            ),
        ];
        for (request, step) in cases {
            assert_eq!(parse(request), Some(vec![step]), "{request}");
        }
    }

    #[test]
    fn joins_commands() {
        let steps = vec![Step::Type("On my way".into()), key("return")];
        assert_eq!(parse("type On my way, then press enter"), Some(steps));
    }

    #[test]
    fn leaves_the_rest_to_a_model() {
        for request in [
            "reply to the last mail and say I'll be late",
            "type my address",
            "scroll to the part about fees",
            "typewriters are nice",
            "open",
            "öpen Notes",
            "",
        ] {
            assert_eq!(parse(request), None, "{request}");
        }
    }
}
