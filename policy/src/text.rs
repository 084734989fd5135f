//! Comparing and showing text that came from a screen, a model or a person.

use unicode_normalization::UnicodeNormalization;

/// Text that is safe to print on one line: control characters, and those that hide or reorder
/// text, are written out as escapes.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || is_invisible(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// As [`printable`], but keeping line breaks.
pub(crate) fn printable_lines(text: &str) -> String {
    text.split('\n')
        .map(printable)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Text in quotation marks, with its middle left out if it is long. Only for text that gives
/// background: the paths, people and sums that an action affects are never shortened.
pub(crate) fn quoted(text: &str) -> String {
    const KEPT: usize = 100;
    let text = text.trim();
    let length = text.chars().count();
    if length <= 2 * KEPT {
        return format!("“{text}”");
    }
    let start: String = text.chars().take(KEPT).collect();
    let end: String = text.chars().skip(length - KEPT).collect();
    format!("“{start} … {end}”")
}

/// "a", "a and b", "a, b and c".
pub(crate) fn listed(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., last] => format!("{} and {last}", first.join(", ")),
    }
}

pub(crate) fn is_invisible(character: char) -> bool {
    matches!(character,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}'
        | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
        | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e007f}')
}

/// A name as a case-insensitive file system compares it. Going through upper case makes the
/// likes of "ſ" and "s" equal.
pub(crate) fn caseless(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let visible = text.nfc().filter(|character| !is_invisible(*character));
    visible
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .collect()
}

/// The words of a text, without case, accents, width or punctuation. Japanese has no spaces, so
/// each of its characters is a word, and a Japanese word is matched as a phrase.
pub(crate) fn words(text: &str) -> Vec<String> {
    let is_accent = |character: &char| ('\u{300}'..='\u{36f}').contains(character);
    let bare = if text.is_ascii() {
        caseless(text)
    } else {
        caseless(&text.nfkd().filter(|c| !is_accent(c)).collect::<String>())
    };
    let mut words = Vec::new();
    let mut word = String::new();
    for character in bare.chars() {
        if character.is_alphanumeric() && !is_unspaced(character) {
            word.push(character);
            continue;
        }
        if !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        if character == '&' {
            words.push("and".to_owned());
        } else if character.is_alphanumeric() {
            words.push(character.to_string());
        }
    }
    words.extend((!word.is_empty()).then_some(word));
    words
}

pub(crate) fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3005}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Whether `text` fits `pattern`, in which `*` is any run of characters and `?` is any one.
///
/// A shell's `[…]` is taken as `*` from there to the last `]`, so the answer errs towards a match.
pub fn wildcard_matches(pattern: &str, text: &str) -> bool {
    if let Some((before, rest)) = pattern.split_once('[')
        && let Some((_, after)) = rest.rsplit_once(']')
    {
        return stars_match(&format!("{before}*{after}"), text);
    }
    stars_match(pattern, text)
}

/// As [`wildcard_matches`], with brackets as plain characters.
pub(crate) fn stars_match(pattern: &str, text: &str) -> bool {
    let (mut wanted, mut given) = (pattern.chars(), text.chars());
    let mut last_star = None;
    loop {
        match (wanted.next(), given.clone().next()) {
            (None, None) => return true,
            (Some('*'), _) => last_star = Some((wanted.clone(), given.clone())),
            (Some(want), Some(got)) if want == got || want == '?' => _ = given.next(),
            _ => {
                let Some((after_star, swallowed)) = &mut last_star else {
                    return false;
                };
                if swallowed.next().is_none() {
                    return false;
                }
                (wanted, given) = (after_star.clone(), swallowed.clone());
            }
        }
    }
}

/// Whether `host` is `domain` or lies under it.
pub(crate) fn in_domain(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_ignore_how_they_were_written() {
        assert_eq!(words("Ｄe\u{200b}LÉTE…  (Größe)"), ["delete", "grosse"]);
        assert_eq!(
            words("Don’t save & quit"),
            ["don", "t", "save", "and", "quit"]
        );
        assert_eq!(words("ｺﾞﾐ箱 3件"), ["ゴ", "ミ", "箱", "3", "件"]);
    }

    #[test]
    fn nothing_printable_can_move_the_cursor_or_reorder_text() {
        assert_eq!(
            printable("a\x1b[2K\r\u{202e}é\n"),
            r"a\u{1b}[2K\r\u{202e}é\n"
        );
    }

    #[test]
    fn wildcards() {
        for (pattern, text, expected) in [
            ("*.pdf", "a.b.pdf", true),
            ("*.pdf", "a.pdfx", false),
            ("a?c*", "aéc", true),
            (".s[r-t]h", ".ssh", true),
            ("*a*a*b", "aaaaaaaa", false),
            ("", "a", false),
        ] {
            assert_eq!(
                wildcard_matches(pattern, text),
                expected,
                "{pattern} {text}"
            );
        }
    }
}
