//! HTML's tags, Markdown's marks, a form's blanks and JSON's quotes, which part a value from the words that give it away.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::layer::{Layer, Swap};
use super::{Signs, slice};

/// Tags that leave a line unbroken.
const INLINE: &[&str] = &[
    "a", "abbr", "b", "bdi", "em", "font", "i", "mark", "small", "span", "strong", "sub", "sup",
    "u", "wbr",
];

#[expect(clippy::expect_used, reason = "the patterns are fixed")]
pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Sets each JSON string of several lines apart, so that a table in it starts with its header.
pub(super) fn strings(text: &str, signs: Signs) -> Option<Layer> {
    static STRING: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(?:[^"\\\n]|\\.)*""#));
    if !signs.marks.has_any("\\") {
        return None;
    }
    let long = STRING
        .find_iter(text)
        .filter(|it| it.as_str().contains("\\n"));
    let quotes = long.flat_map(|it| [it.start(), it.end() - 1]);
    Layer::of(
        text,
        quotes.map(|at| Swap::markup(at..at + 1, "\n\n")).collect(),
    )
}

pub(super) fn find(text: &str, swaps: &mut Vec<Swap>) {
    markdown(text, swaps);
    // `Vec<String>` is no HTML.
    if text.contains("</")
        || text.contains("<input")
        || text.contains("<br")
        || text.contains("<BR")
    {
        html(text, swaps);
    }
}

/// A form's blank that has been written in: `Postcode ___97301___`. Programs have `__init__` and `__LINE__`.
pub(super) fn blanks(text: &str, swaps: &mut Vec<Swap>) {
    static BLANK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?-u:\b)(_{2,}) ?([\p{L}\d+(][^_\n]{0,79}?) ?(_{2,})(?-u:\b)"));
    if !text.contains("__") {
        return;
    }
    for blank in BLANK.captures_iter(text) {
        let (Some(value), whole) = (blank.get(2), blank.get_match().range()) else {
            continue;
        };
        let has = |test: fn(char) -> bool| value.as_str().contains(test);
        let is_a_programs = blank[1].len() + blank[3].len() == 4
            && value.as_str().starts_with(char::is_alphabetic)
            && !(has(char::is_lowercase) && has(char::is_uppercase));
        if is_a_programs {
            continue;
        }
        // Such a label often has no colon, which the blank stands for.
        let label = slice(text, 0..whole.start).trim_end_matches(' ');
        let (start, sign) = match label.ends_with(char::is_alphabetic) {
            true => (label.len(), ": "),
            false => (whole.start, ""),
        };
        swaps.push(Swap::markup(start..value.start(), sign));
        // The next label may share the line.
        let is_last = !slice(text, whole.end..text.len()).starts_with(' ');
        swaps.push(Swap::markup(
            value.end()..whole.end,
            if is_last { "" } else { "\t" },
        ));
    }
}

/// What closes a label's emphasis, as a chat, a wiki and TeX have it: `*PIN:* 4821`. Also the states that a
/// browser's driver lists after a field's label: `textbox "PIN" [ref=e4]: 4821`.
pub(super) fn around_labels(text: &str, swaps: &mut Vec<Swap>) {
    static STATES: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#""((?: \[[a-z]+(?:=[a-z0-9]+)?\])+): "#));
    for (colon, _) in text.match_indices(':') {
        let rest = slice(text, colon + 1..text.len());
        let closing = ["* ", "_ ", "} ", "''' "]
            .iter()
            .find(|it| rest.starts_with(**it));
        if let Some(closing) =
            closing.filter(|_| slice(text, 0..colon).ends_with(char::is_alphabetic))
        {
            swaps.push(Swap::markup(colon + 1..colon + closing.len(), ""));
        }
    }
    if text.contains("]: ") {
        let states = STATES.captures_iter(text).filter_map(|it| it.get(1));
        swaps.extend(states.map(|it| Swap::markup(it.range(), "")));
    }
}

fn markdown(text: &str, swaps: &mut Vec<Swap>) {
    static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[[^\[\]]*\]\([^()\s]*\)"));
    let mut drop = |range| swaps.push(Swap::markup(range, ""));
    text.match_indices("**")
        .for_each(|(at, _)| drop(at..at + 2));
    if text.contains("](") {
        for link in LINK.find_iter(text) {
            drop(link.start()..link.start() + 1);
            drop(link.start() + link.as_str().find(']').unwrap_or_default()..link.end());
        }
    }
}

fn html(text: &str, swaps: &mut Vec<Swap>) {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(\s*)<(/?)([A-Za-z][A-Za-z0-9:-]*)(?:\s[^<>]*|/)?>(\s*)"));
    static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\svalue="([^"]+)""#));
    let mut run = None::<(Range<usize>, Spacing)>;
    // `<code>` stays, since it says that a strange word is no one's name.
    for tag in TAG.captures_iter(text).filter(|tag| &tag[3] != "code") {
        let (whole, (_, [before, slash, name, after])) = (tag.get_match().range(), tag.extract());
        let ended = run.take_if(|(range, _)| range.end < whole.start);
        swaps.extend(ended.map(|(range, spacing)| Swap::markup(range, spacing.shown())));
        let (range, spacing) = run.get_or_insert((whole.clone(), Spacing::default()));
        range.end = whole.end;
        spacing.has_space |= !(before.is_empty() && after.is_empty());
        match name.to_ascii_lowercase().as_str() {
            "tr" => (spacing.starts_row, spacing.cells) = (true, 0),
            "td" | "th" => spacing.cells += slash.len(),
            name => spacing.has_block |= !INLINE.contains(&name),
        }
        // A field shows its value.
        if let Some(value) = (name == "input")
            .then(|| VALUE.captures(&tag[0])?.get(1))
            .flatten()
        {
            let before = range.start..whole.start + value.start();
            swaps.push(Swap::markup(before, spacing.shown()));
            *range = whole.start + value.end()..whole.end;
            *spacing = Spacing {
                has_block: true,
                ..Spacing::default()
            };
        }
    }
    swaps.extend(run.map(|(range, spacing)| Swap::markup(range, spacing.shown())));
}

/// What some tags in a row do to the text on either side of them.
#[derive(Default)]
struct Spacing {
    starts_row: bool,
    /// How many cells they close, in the row that they end in.
    cells: usize,
    has_block: bool,
    has_space: bool,
}

impl Spacing {
    fn shown(&self) -> String {
        match self {
            _ if self.starts_row => format!("\n{}", "\t".repeat(self.cells)),
            _ if self.cells > 0 => "\t".repeat(self.cells),
            _ if self.has_block => "\n".to_owned(),
            _ if self.has_space => " ".to_owned(),
            _ => String::new(),
        }
    }
}
