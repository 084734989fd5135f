//! Line breaks that only the width of a page, a mail or a column explains. One may fall inside a value.

use super::layer::{Role, Swap};
use super::{margins, slice};

/// In letters. Shorter lines are a list's or a signature's.
const NARROWEST: usize = 28;
/// The lines on each side of a break that show how wide the text is set.
const NEAR: usize = 3;
/// In words, with its number.
const LONGEST_STREET: usize = 4;
/// A phone's number has at most this many digits, with no country's code.
const LONGEST_NUMBER: usize = 11;

struct Line<'a> {
    /// Without its margin and the space around it.
    text: &'a str,
    start: usize,
    /// Whether it has a margin that a program needs back, unlike a quoted mail's.
    is_numbered: bool,
}

pub(super) fn find(text: &str, swaps: &mut Vec<Swap>) {
    if !text.trim_end().contains('\n') {
        return;
    }
    let lines = lines(text);
    for (index, pair) in lines.windows(2).enumerate() {
        let [above, below] = pair else { continue };
        let tail = above.text.rsplit(' ').next().unwrap_or_default();
        let head = below.text.split(' ').next().unwrap_or_default();
        let near = &lines[index.saturating_sub(NEAR)..lines.len().min(index + 2 + NEAR)];
        let (dropped, read) =
            if tail.contains('@') && splits_email(tail, head) || splits_at_hyphen(tail, head) {
                (0, "")
            } else if splits_name(tail, head) {
                ("-".len(), "")
            } else if may_be_one_value(above.text, tail, head) && is_full(above.text, head, near)
                || splits_number(above.text, below.text)
            {
                (0, " ")
            } else {
                continue;
            };
        let role = match below.is_numbered {
            true => Role::Markup,
            false => Role::Escape,
        };
        let end = above.start + above.text.len();
        swaps.push(Swap::new(end - dropped..below.start, read, role));
    }
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let mut start = 0;
    let line = |line: &'_ str| {
        let margin = slice(line, 0..margins::len(line));
        let words = line[margin.len()..].trim_start_matches([' ', '>']);
        let first = start + line.len() - words.len();
        start += line.len();
        Line {
            text: slice(text, first..first + words.trim_end().len()),
            start: first,
            is_numbered: margin.contains(|it| !matches!(it, ' ' | '>')),
        }
    };
    text.split_inclusive('\n').map(line).collect()
}

/// Whether an email address runs on from the end of one word into the next.
pub(crate) fn splits_email(tail: &str, head: &str) -> bool {
    let Some((user, domain)) = tail.split_once('@').filter(|_| !head.contains('@')) else {
        return head.starts_with('@') && head.contains('.');
    };
    let ending = head.trim_end_matches(|letter: char| !letter.is_alphanumeric());
    let lacks_dot = !domain.trim_end_matches('.').contains('.') && !domain.ends_with("..");
    !user.is_empty()
        && (lacks_dot && (ending.contains('.') || tail.ends_with('.'))
            || tail.ends_with('.') && ["com", "org", "net", "edu", "gov"].contains(&ending))
}

/// `555-` and `0132`, `Smith-` and `Jones`, `ana-` and `lee@example.com`.
fn splits_at_hyphen(tail: &str, head: &str) -> bool {
    tail.strip_suffix('-').is_some_and(|tail| {
        tail.ends_with(char::is_alphanumeric)
            && (head.starts_with(|it: char| it.is_ascii_digit() || it.is_uppercase())
                || tail.contains('@')
                || head.contains('@'))
    })
}

/// `Soko-` and `lov`, where the hyphen is the printer's.
fn splits_name(tail: &str, head: &str) -> bool {
    tail.strip_suffix('-').is_some_and(|tail| {
        is_capitalised(tail)
            && tail.ends_with(char::is_lowercase)
            && head.starts_with(char::is_lowercase)
    })
}

/// Only such a break is worth a second reading of the text.
fn may_be_one_value(line: &str, tail: &str, head: &str) -> bool {
    let has_digit = |word: &str| word.contains(|it: char| it.is_ascii_digit());
    let is_ended = tail.ends_with([':', ';', '!', '?']) || tail.ends_with('.') && tail.len() > 4;
    // "2." starts a list's next entry.
    let is_an_entry = head.len() <= 3 && head.ends_with(['.', ')']) && !has_digit(tail);
    let has_number = line
        .rsplit(' ')
        .take(LONGEST_STREET)
        .chain([head])
        .any(has_digit);
    (has_number || is_capitalised(tail) && is_capitalised(head)) && !is_ended && !is_an_entry
}

fn is_capitalised(word: &str) -> bool {
    word.trim_start_matches(['(', '"', '\''])
        .starts_with(char::is_uppercase)
}

/// Whether the next word would hardly have fitted on the line. Letters differ in width on a screen.
fn is_full(line: &str, next: &str, near: &[Line]) -> bool {
    let needed = line.chars().count() + 1 + next.chars().count();
    let prose = near.iter().filter(|it| is_prose(it.text));
    needed >= NARROWEST
        && is_prose(line)
        && prose
            .into_iter()
            .all(|it| needed * 20 >= it.text.chars().count() * 17)
}

fn is_prose(line: &str) -> bool {
    let is_a_word = |word: &&str| word.len() > 1 && word.chars().all(char::is_lowercase);
    line.split(' ').filter(is_a_word).nth(1).is_some()
        && !line.contains(['\t', '|', '=', '{'])
        && !line.contains("   ")
}

/// `020 7946` over `0321`, as in a narrow cell. In a column of numbers, the lines are alike.
fn splits_number(above: &str, below: &str) -> bool {
    let is_of_a_number = |it: char| it.is_ascii_digit() || " ()".contains(it);
    let digits = |part: &str| part.bytes().filter(u8::is_ascii_digit).count();
    if below.len() > 5 || !below.chars().all(is_of_a_number) {
        return false;
    }
    let first = above[above.trim_end_matches(is_of_a_number).len()..].trim_start();
    first.contains(' ')
        && (2..digits(first)).contains(&digits(below))
        && digits(first) + digits(below) <= LONGEST_NUMBER
        && first.starts_with(['0', '('])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_email_is_joined_only_while_it_is_unfinished() {
        for (tail, head) in [
            ("ann@", "example.org"),
            ("ann", "@example.org"),
            ("ann@example", ".de"),
            ("<ann@mail.example.", "com>"),
        ] {
            assert!(splits_email(tail, head), "{tail} {head}");
        }
        for (tail, head) in [
            ("ann@example.org.", "Then"),
            ("ann@example.org", "today."),
            ("ann@exa...", "Monday"),
            ("@ann", "v1.2"),
        ] {
            assert!(!splits_email(tail, head), "{tail} {head}");
        }
    }
}
