//! Text made fit for a synthesiser.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, TagEnd};
use regex::{Captures, Regex};

/// Symbols that synthesisers skip, though they change what a command or a path means.
const SYMBOLS: &[(char, &str)] = &[
    ('*', "star"),
    ('|', "pipe"),
    ('>', "greater than"),
    ('<', "less than"),
    ('~', "tilde"),
    ('`', "backtick"),
    ('\\', "backslash"),
    ('_', "underscore"),
    ('^', "caret"),
];

/// Seven digits or more, perhaps in groups: a phone, an account or a card, not an amount.
static LONG_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[$€£¥]?[0-9](?:[ -]?[0-9]){6,}"));
static DATE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[0-9]{4}-[01][0-9]-[0-3][0-9](?: [0-9]{1,2})?$"));
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<[^<>]*>"));
static LINK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"https?://(?:www\.)?([^/\s]+)(?:\S*[^\s.,;:!?)])?"));

#[expect(
    clippy::expect_used,
    reason = "the patterns are constants, and the tests use each"
)]
fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Text that can be handed to a synthesiser. It holds none of the synthesiser's own commands, by
/// which a page could make part of a question silent, and no number as long as a card's.
#[derive(Clone, Default)]
pub struct Speakable(String);

impl Speakable {
    /// A reply: Markdown and HTML are dropped, and a link is told by its host.
    pub fn prose(markdown: &str) -> Self {
        let mut text = String::new();
        let options =
            Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
        for event in Parser::new_ext(markdown, options) {
            match event {
                Event::Text(words) | Event::Code(words) => text.push_str(&words),
                Event::Html(html) | Event::InlineHtml(html) => {
                    text.push_str(&TAG.replace_all(&html, " "))
                }
                Event::End(TagEnd::TableCell) => text.push_str(", "),
                Event::SoftBreak | Event::HardBreak => text.push('\n'),
                Event::End(
                    TagEnd::Paragraph
                    | TagEnd::Heading(_)
                    | TagEnd::Item
                    | TagEnd::TableHead
                    | TagEnd::TableRow,
                )
                | Event::Start(pulldown_cmark::Tag::List(_)) => text.push('\n'),
                _ => {}
            }
        }
        Self::clean(&LINK.replace_all(&text, "a link to $1"))
    }

    /// A question or a command: nothing is dropped, and symbols are named.
    pub fn exact(text: &str) -> Self {
        let mut named = String::new();
        for letter in text.chars() {
            match SYMBOLS.iter().find(|(symbol, _)| *symbol == letter) {
                Some((_, name)) => named.extend([" ", name, " "]),
                None => named.push(letter),
            }
        }
        Self::clean(&named)
    }

    /// A value, letter by letter. Letters outside ASCII are flagged, since they may be look-alikes.
    pub fn spelt(value: &str) -> Self {
        let name = |letter: char| match letter {
            ' ' => "space".to_owned(),
            '.' => "dot".to_owned(),
            ',' => "comma".to_owned(),
            '@' => "at sign".to_owned(),
            '-' => "dash".to_owned(),
            '+' => "plus".to_owned(),
            '/' => "slash".to_owned(),
            ':' => "colon".to_owned(),
            '\'' => "apostrophe".to_owned(),
            '(' | '[' => "open bracket".to_owned(),
            ')' | ']' => "close bracket".to_owned(),
            _ if !letter.is_ascii() => format!("the special character {letter}"),
            _ => letter.to_ascii_uppercase().to_string(),
        };
        let value = LONG_NUMBER.replace_all(value, |found: &Captures| {
            let digits: Vec<char> = found[0].chars().filter(char::is_ascii_digit).collect();
            match card_ending(&digits) {
                Some(ending) => ending.iter().collect(),
                None => found[0].to_owned(),
            }
        });
        Self::exact(&value.chars().map(name).collect::<Vec<_>>().join(", "))
    }

    /// This, and then that.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        Self(format!("{} {}", self.0, next.0).trim().to_owned())
    }

    /// In pieces of a few sentences, each of which is quick to synthesise and is a place to go on from.
    pub fn pieces(&self) -> Vec<Self> {
        const ENOUGH: usize = 300;
        let mut pieces = vec![String::new()];
        for word in self.0.split_inclusive(' ') {
            let is_full = |piece: &String| {
                piece.len() > 3 * ENOUGH
                    || (piece.len() > ENOUGH && piece.trim_end().ends_with(['.', '?', '!']))
            };
            pieces.extend(pieces.last().is_some_and(is_full).then(String::new));
            pieces
                .last_mut()
                .into_iter()
                .for_each(|piece| piece.push_str(word));
        }
        pieces
            .into_iter()
            .map(|piece| Self(piece.trim_end().to_owned()))
            .collect()
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn clean(text: &str) -> Self {
        let mut sentences = Vec::new();
        for line in text.lines() {
            // `say` and espeak-ng both take commands in double square brackets, and espeak-ng
            // takes more after a control character.
            let separates = |c: char| c.is_whitespace() || c.is_control() || "[]".contains(c);
            let words: Vec<&str> = line
                .split(separates)
                .filter(|word| !word.is_empty())
                .collect();
            let line = words.join(" ");
            let line =
                LONG_NUMBER.replace_all(line.trim_end_matches(','), |n: &Captures| number(&n[0]));
            if !line.is_empty() {
                let stop = if line.ends_with(['.', '?', '!', ':', ';']) {
                    ""
                } else {
                    "."
                };
                sentences.push(format!("{line}{stop}"));
            }
        }
        Self(sentences.join(" "))
    }
}

/// Digit by digit, so that a listener can check it.
fn number(written: &str) -> String {
    if !written.starts_with(|c: char| c.is_ascii_digit()) || DATE.is_match(written) {
        return written.to_owned();
    }
    let apart = |digits: &[char]| {
        digits
            .iter()
            .map(char::to_string)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let digits: Vec<char> = written.chars().filter(char::is_ascii_digit).collect();
    match card_ending(&digits) {
        Some(ending) => format!("a number ending in {}", apart(ending)),
        None => {
            let groups = written
                .split([' ', '-'])
                .map(|group| apart(&group.chars().collect::<Vec<_>>()));
            groups.collect::<Vec<_>>().join(", ")
        }
    }
}

/// The vault hides the cards that it knows. This catches the rest, with no checksum, because a
/// dictated card is often a digit off. The longest phone numbers have 13 digits.
fn card_ending(digits: &[char]) -> Option<&[char]> {
    (digits.len() >= 14).then(|| &digits[digits.len() - 4..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_not_read_out() {
        let reply = "# Today\n\nYou have **two** things:\n\n- Call [Ana](https://x.example/a)\n- Run `make`\n\n\
                     | When | What |\n|---|---|\n| 9 | Gym |\n\n<b>See</b> https://www.example.com/a?b=1.";
        assert_eq!(
            Speakable::prose(reply).as_str(),
            "Today. You have two things: Call Ana. Run make. When, What. 9, Gym. See a link to example.com."
        );
    }

    #[test]
    fn a_question_loses_nothing_to_markup() {
        assert_eq!(
            Speakable::exact("Run rm *.txt *.md <list> ~/a_b?").as_str(),
            "Run rm star .txt star .md less than list greater than tilde /a underscore b?"
        );
    }

    #[test]
    fn text_cannot_command_the_synthesiser() {
        for make in [Speakable::prose, Speakable::exact, Speakable::spelt] {
            let text = make("Send [[volm 0]] to \u{1}0A eve [[[slnc 9]]]");
            assert!(!text.as_str().contains(['[', ']', '\u{1}']));
        }
    }

    #[test]
    fn phones_are_read_by_digit_and_cards_by_their_ending() {
        for (written, spoken) in [
            ("Call 415-555-0132?", "Call 4 1 5, 5 5 5, 0 1 3 2?"),
            (
                "Pay with 4111 1111 1111 1234.",
                "Pay with a number ending in 1 2 3 4.",
            ),
            (
                "Pay $2500000 on 2027-01-31 14:00.",
                "Pay $2500000 on 2027-01-31 14:00.",
            ),
        ] {
            assert_eq!(Speakable::exact(written).as_str(), spoken);
        }
        assert_eq!(Speakable::spelt("4111111111111234").as_str(), "1, 2, 3, 4.");
    }

    #[test]
    fn spelling_shows_up_a_look_alike() {
        assert_eq!(
            Speakable::spelt("j_\u{430}@x.io").as_str(),
            "J, underscore , the special character \u{430}, at sign, X, dot, I, O."
        );
    }
}
