//! Text on its way to a model: plain, bounded, and never cut inside a value.

use std::sync::LazyLock;

use regex::Regex;

use crate::error::{Result, failed, invalid};

/// The most that one result gives of a mail, a file or a page, in bytes.
const PART: usize = 12_000;

#[expect(clippy::expect_used, reason = "every pattern is a tested constant")]
pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// One line, so that a subject or a title cannot pose as further entries of a list.
pub(crate) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

pub(crate) fn lines_or(lines: impl IntoIterator<Item = String>, otherwise: &str) -> String {
    let lines: Vec<_> = lines.into_iter().collect();
    if lines.is_empty() {
        return otherwise.to_owned();
    }
    lines.join("\n")
}

pub(crate) fn links(text: &str) -> Vec<String> {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"https?://[^\s<>"]*[^\s<>".,;:!?')\]]"#));
    LINK.find_iter(text)
        .map(|link| link.as_str().to_owned())
        .collect()
}

/// Lower-case words with a space on both sides of each.
pub(crate) fn spaced_words(text: &str) -> String {
    let words = text.to_lowercase().replace(['\'', '’'], "");
    let words = words.replace(|c: char| !c.is_alphanumeric(), " ");
    format!(" {} ", one_line(&words))
}

/// See [`Area::cues`](crate::tool::Area::cues). `words` comes from [`spaced_words`].
pub(crate) fn has_cue(words: &str, cues: &str) -> bool {
    cues.split(',')
        .any(|cue| words.contains(&format!(" {}", cue.trim().replace('$', " "))))
}

pub(crate) fn decode(bytes: &[u8]) -> Result<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed || text.contains('\0') {
        return Err(failed("it is not text in UTF-8"));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// One part of a long text, counted from 1.
///
/// Code chooses the cuts. A model that could choose them could have a value sent in pieces
/// that no detector knows.
pub(crate) fn part(text: &str, number: Option<u16>) -> Result<String> {
    let mut parts = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (part, after) = cut(rest, PART);
        parts.push(part);
        rest = after;
    }
    let (number, count) = (usize::from(number.unwrap_or(1)), parts.len());
    match parts.get(number.wrapping_sub(1)) {
        None if number == 1 => Ok("(no text)".to_owned()),
        None => Err(invalid(format!("the parts are 1 to {}", count.max(1)))),
        Some(part) if count == 1 => Ok((*part).to_owned()),
        Some(part) => {
            let before = text
                .trim()
                .get(..parts[..number - 1].iter().map(|it| it.len()).sum());
            let headers = headers_above(before.unwrap_or_default(), part);
            Ok(format!(
                "{headers}{}\n(part {number} of {count})",
                part.trim()
            ))
        }
    }
}

/// The first rows of a table that a cut has parted. Its headers tell the vault what the cells hold.
fn headers_above(before: &str, part: &str) -> String {
    const ROWS: usize = 3;
    let Some(first) = part.strip_prefix('\n').and_then(|it| it.lines().next()) else {
        return String::new();
    };
    let is_barred = first.starts_with("| ");
    let in_table = |line: &&str| match is_barred {
        true => line.starts_with(['|', '+']),
        false => !line.trim().is_empty(),
    };
    let mut rows = Vec::from_iter(before.lines().rev().take_while(in_table));
    rows.reverse();
    if !is_barred {
        let headers = headers_of(first, &rows);
        return headers.map_or(String::new(), |it| format!("{it}\n"));
    }
    // A title above the headers fills one cell.
    let is_title = |row: &&&str| {
        row.split('|')
            .filter(|cell| !cell.trim().is_empty())
            .count()
            < 2
    };
    let titles = rows.iter().take_while(is_title).count().min(ROWS - 1);
    rows.iter()
        .take(titles + 1)
        .map(|row| format!("{row}\n"))
        .collect()
}

/// The first of the lines `above` that has as many cells as `row`, if it is of words alone.
fn headers_of<'a>(row: &str, above: &[&'a str]) -> Option<&'a str> {
    let cells = |line: &str, separator: &str| {
        let unquoted = String::from_iter(line.split('"').step_by(2));
        let cells = unquoted.split(separator);
        cells
            .filter(|it| separator != "  " || !it.is_empty())
            .count()
    };
    let by = |separator: &str| {
        let count = Some(cells(row, separator)).filter(|it| *it > 1)?;
        // A row may have empty cells, which spaces do not show.
        let fits = |line: &&&str| match separator {
            "  " => cells(line, separator) >= count,
            _ => cells(line, separator) == count,
        };
        let headers = above.iter().find(fits)?;
        let is_a_number = |word: &str| word.starts_with(char::is_numeric) && word.len() != 4;
        let is_prose = separator == "," && headers.contains(", ") && headers.contains(". ");
        (!is_prose
            && !headers
                .split(|it: char| !it.is_alphanumeric())
                .any(is_a_number))
        .then_some(*headers)
    };
    ["\t", "|", "│", ";", ",", "  "].into_iter().find_map(by)
}

pub(crate) fn shorten(text: &str, limit: usize) -> String {
    match cut(text.trim(), limit) {
        (whole, "") => whole.to_owned(),
        (start, _) => format!("{} …", start.trim_end()),
    }
}

/// Splits within `limit` bytes, where a value is least likely to go on.
fn cut(text: &str, limit: usize) -> (&str, &str) {
    if text.len() <= limit {
        return (text, "");
    }
    let (head, _) = text.split_at(text.floor_char_boundary(limit));
    let between_plain_words = || {
        head.rmatch_indices(' ').map(|(at, _)| at).find(|&at| {
            let (before, after) = text.split_at(at);
            before.ends_with(char::is_lowercase)
                && after.trim_start().starts_with(char::is_lowercase)
        })
    };
    let late = |at: &usize| *at > limit / 4;
    let at = (head.rfind("\n\n").filter(late))
        .or_else(|| head.rfind('\n').filter(late))
        .or_else(|| between_plain_words().filter(late))
        .or_else(|| head.rfind([',', ';', '。']).filter(late))
        .or_else(|| head.rfind(char::is_whitespace).filter(late));
    text.split_at(at.unwrap_or(head.len()))
}

/// Each line that has one of the words, after the line before it, which may hold its label.
pub(crate) fn lines_with(text: &str, words: &str) -> String {
    let (words, lines) = (words.to_lowercase(), Vec::from_iter(text.lines()));
    let has_one = |line: &&str| {
        words
            .split_whitespace()
            .any(|word| line.to_lowercase().contains(word))
    };
    let kept = (0..lines.len()).filter(|at| lines[*at..].iter().take(2).any(has_one));
    kept.map(|at| lines[at]).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cut_falls_inside_a_value() {
        for value in ["4111 1111 1111 1111", "Priya Patel", "ana@example.com"] {
            for lead in PART - 30..PART + 5 {
                let padding = "and so ".repeat(lead / 7) + &"a".repeat(lead % 7);
                let text = format!("{padding} {value} and so on, and so forth");
                let (first, second) = cut(&text, PART);
                assert!(first.contains(value) || second.contains(value), "{lead}");
            }
        }
    }

    #[test]
    fn parts_lose_nothing_and_say_where_they_are() {
        let text = "é".repeat(PART + 1);
        let parts = [1, 2, 3].map(|number| part(&text, Some(number)).unwrap());
        assert_eq!(parts.concat().matches('é').count(), PART + 1);
        assert!(parts[2].ends_with("(part 3 of 3)"));
        for number in [0, 4] {
            let error = part(&text, Some(number)).unwrap_err();
            assert_eq!(error.to_string(), "the parts are 1 to 3");
        }
    }

    #[test]
    fn a_table_keeps_its_headers_in_every_part() {
        let headers = "| Members |  |\n| Town | Dues |\n";
        let text = format!("Notes\n\n{headers}{}", "| Ludlow | 12 |\n".repeat(2000));
        for number in [2, 3] {
            let part = part(&text, Some(number)).unwrap();
            assert!(
                part.starts_with(&format!("{headers}| Ludlow")),
                "{part:.80}"
            );
        }
    }

    #[test]
    fn a_table_in_plain_text_keeps_its_headers_too() {
        for (headers, row) in [
            ("Town\tBorn", "Ludlow\t1980-02-03"),
            ("Town,Born", "\"Ludlow, Salop\",1980-02-03"),
            ("Town;Born", "Ludlow;03.02.1980"),
            ("Town     Born", "Ludlow   1980-02-03"),
            ("│ Town │ Born │", "│ Ludlow │ 1980-02-03 │"),
        ] {
            let rows = format!("{row}\n").repeat(2000);
            let second = |text: String| part(&text, Some(2)).unwrap();
            let with = second(format!("Members\n{headers}\n------\n{rows}"));
            assert!(
                with.starts_with(&format!("{headers}\n{row}\n")),
                "{with:.80}"
            );
            // With no headers, no row comes twice.
            let without = second(format!("{}\n{rows}", row.replace("Ludlow", "Frome")));
            assert!(without.starts_with(row), "{without:.80}");
        }
    }

    #[test]
    fn cues_match_from_the_start_of_a_word() {
        let words = spaced_words("What's my e-mail training plan?");
        assert!(has_cue(&words, "rain, whats my$"));
        assert!(has_cue(&words, "mail"));
        assert!(!has_cue(&words, "rain, train$"));
    }
}
