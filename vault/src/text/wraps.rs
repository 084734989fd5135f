//! Line breaks that only the width of a page, a mail or a column explains. One may fall inside a value.

use zeroize::Zeroizing;

use super::layer::{Role, Swap};
use super::{Marks, Source, has_byte, margins, slice, up_to};
use crate::lexicon::dictionary;

/// In letters. Shorter lines are a list's or a signature's, except on a screen.
const NARROWEST: usize = 28;
/// The lines on each side of a break that show how wide the text is set.
const NEAR: usize = 3;
/// In bytes: an email address.
const LONGEST_WORD: usize = 254;
/// In words, with its number.
const LONGEST_STREET: usize = 4;
/// A phone's number has at most this many digits, with no country's code.
const LONGEST_NUMBER: usize = 11;
const USUAL_DOMAINS: [&str; 5] = ["com", "org", "net", "edu", "gov"];

struct Line<'a> {
    /// Without its margin and the space around it.
    text: &'a str,
    start: usize,
    /// Whether it has a margin that a program needs back, unlike a quoted mail's.
    is_numbered: bool,
}

pub(super) fn find(text: &str, marks: Marks, source: Source, swaps: &mut Vec<Swap>) {
    if !text.trim_end().contains('\n') {
        return;
    }
    if marks.has_any(":") {
        unfold(text, swaps);
    }
    let lines = lines(text);
    // A word may have begun lines earlier.
    let mut tail = Zeroizing::new(String::with_capacity(NARROWEST));
    for (index, pair) in lines.windows(2).enumerate() {
        let [above, below] = pair else { continue };
        let space = above.text.bytes().rposition(|it| it == b' ');
        if space.is_some() || tail.len() > LONGEST_WORD {
            tail.clear();
        }
        tail.push_str(slice(
            above.text,
            space.map_or(0, |at| at + 1)..above.text.len(),
        ));
        let at = Break {
            above: above.text,
            below: below.text,
            tail: &tail,
            head: up_to(below.text, |it| it == b' '),
            near: &lines[index.saturating_sub(NEAR)..lines.len().min(index + 2 + NEAR)],
            has_at_sign: marks.has_any("@"),
            source,
        };
        let reading = at.reading();
        if let Some((dropped, read)) = reading {
            let role = match below.is_numbered {
                true => Role::Markup,
                false => Role::Escape,
            };
            let end = above.start + above.text.len();
            swaps.push(Swap::new(end - dropped..below.start, read, role));
        }
        if reading != Some((0, "")) {
            tail.clear();
        }
    }
}

/// A vCard or a calendar's file breaks a line at any letter, and starts the next with a space.
fn unfold(text: &str, swaps: &mut Vec<Swap>) {
    if !text.contains("BEGIN:V") && !text.contains("END:V") {
        return;
    }
    // A mail may hold the file, and a part of a long one may lack its start or its end.
    let [begin, end] = [
        ["BEGIN:VCARD", "BEGIN:VCALENDAR"],
        ["END:VCARD", "END:VCALENDAR"],
    ];
    let start = begin.iter().filter_map(|it| text.find(it)).min();
    let file = start.unwrap_or(0)
        ..end
            .iter()
            .filter_map(|it| text.rfind(it))
            .max()
            .unwrap_or(text.len());
    for (at, _) in text.match_indices('\n').filter(|(at, _)| file.contains(at)) {
        if matches!(text.as_bytes().get(at + 1), Some(b' ' | b'\t')) {
            let start = at - usize::from(slice(text, 0..at).ends_with('\r'));
            swaps.push(Swap::new(start..at + 2, "", Role::Escape));
        }
    }
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let mut start = 0;
    let line = |line: &'_ str| {
        let margin = slice(line, 0..margins::len(line));
        let words = slice(line, margin.len()..line.len()).trim_start_matches([' ', '>']);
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
            || tail.ends_with('.') && USUAL_DOMAINS.contains(&ending))
}

/// The place between two lines.
struct Break<'a> {
    above: &'a str,
    below: &'a str,
    /// The words on either side of it.
    tail: &'a str,
    head: &'a str,
    near: &'a [Line<'a>],
    /// Whether the text has one anywhere.
    has_at_sign: bool,
    source: Source,
}

impl Break<'_> {
    /// How many bytes before it are dropped, and what it is read as. `None` if it stays.
    fn reading(&self) -> Option<(usize, &'static str)> {
        if self.has_at_sign && self.is_in_email()
            || self.is_after_hyphen()
            || is_a_card(self.tail, self.head)
        {
            Some((0, ""))
        } else if self.is_in_name() {
            Some(("-".len(), ""))
        } else {
            let is_a_space = match self.above.contains(char::is_alphabetic) {
                true => self.may_be_in_value() && self.is_forced() || self.is_in_number(),
                false => self.is_in_number() || self.is_in_street(),
            };
            is_a_space.then_some((0, " "))
        }
    }

    fn is_in_email(&self) -> bool {
        let Self { tail, head, .. } = *self;
        if let Some((_, domain)) = tail.split_once('@') {
            let (_, start) = domain.rsplit_once('.').unwrap_or_default();
            let rest = head.trim_end_matches(|it: char| !it.is_alphanumeric());
            let completes = |it: &&str| !rest.is_empty() && it.strip_prefix(start) == Some(rest);
            return splits_email(tail, head)
                || !start.is_empty() && USUAL_DOMAINS.iter().any(completes);
        }
        if head.starts_with('@') {
            // In text, that is a mention or a decorator.
            return self.source == Source::Ocr && splits_email(tail, head);
        }
        // In a signature, a phone or a site stands above an email address.
        let starts_a_user = || {
            let ending = tail.rsplit('.').next().unwrap_or_default();
            tail.starts_with(char::is_lowercase)
                && tail
                    .chars()
                    .all(|it| it.is_alphanumeric() || "._+".contains(it))
                && !(tail.starts_with("www.")
                    || USUAL_DOMAINS.contains(&ending)
                    || head.contains(tail))
                && !dictionary::contains(tail)
        };
        // A prompt has a host with no dot, and goes on after it.
        let ends_an_email = (head.split_once('@'))
            .is_some_and(|(_, host)| host.contains('.') || head == self.below);
        // Only a line that has no room for one more letter is cut inside a word.
        ends_an_email && starts_a_user() && self.fills(self.above.chars().count() + 1, |_| true)
    }

    /// `555-` and `0132`, `Smith-` and `Jones`, `ana-` and `lee@example.com`.
    fn is_after_hyphen(&self) -> bool {
        self.tail.strip_suffix('-').is_some_and(|tail| {
            tail.ends_with(char::is_alphanumeric)
                && (self
                    .head
                    .starts_with(|it: char| it.is_ascii_digit() || it.is_uppercase())
                    || tail.contains('@')
                    || self.head.contains('@'))
        })
    }

    /// `Soko-` and `lov`, where the hyphen is the printer's.
    fn is_in_name(&self) -> bool {
        self.tail.strip_suffix('-').is_some_and(|tail| {
            is_capitalised(tail)
                && tail.ends_with(char::is_lowercase)
                && self.head.starts_with(char::is_lowercase)
        })
    }

    /// Only such a break is worth a second reading of the text.
    fn may_be_in_value(&self) -> bool {
        let Self { tail, head, .. } = *self;
        let is_ended =
            tail.ends_with([':', ';', '!', '?']) || tail.ends_with('.') && tail.len() > 4;
        // "2." starts a list's next entry.
        let is_an_entry = head.len() <= 3 && head.ends_with(['.', ')']) && digits(tail) == 0;
        let mut around = self.above.rsplit([' ']).take(LONGEST_STREET).chain([head]);
        !is_ended
            && !is_an_entry
            && (is_capitalised(tail) && is_capitalised(head) || around.any(|it| digits(it) > 0))
    }

    /// Whether the next word would hardly have fitted on the line.
    fn is_forced(&self) -> bool {
        let length = self.above.chars().count();
        let needed = length + 1 + self.head.chars().count();
        match self.source {
            // A link or an email address that can't be broken may stick out of its column.
            Source::Ocr if length < NARROWEST => self.fills(needed, |it| it.contains(' ')),
            _ => needed >= NARROWEST && is_prose(self.above) && self.fills(needed, is_prose),
        }
    }

    /// Whether so many letters are about as wide as the lines nearby. On a screen, letters differ in width.
    fn fills(&self, letters: usize, counts: impl Fn(&str) -> bool) -> bool {
        let mut near = self.near.iter().filter(|it| counts(it.text));
        near.all(|it| letters * 20 >= it.text.chars().count() * 17)
    }

    /// `020 7946` over `0321`, as in a narrow cell. In a column of numbers, the lines are alike.
    fn is_in_number(&self) -> bool {
        let Self { above, below, .. } = *self;
        let is_of_a_number = |it: char| it.is_ascii_digit() || " ()".contains(it);
        if !below.chars().all(is_of_a_number) {
            return false;
        }
        let start = above.trim_end_matches(is_of_a_number).len();
        let first = slice(above, start..above.len()).trim_start();
        let total = digits(first) + digits(below);
        let is_a_phone =
            first.contains(' ') && first.starts_with(['0', '(']) && total <= LONGEST_NUMBER;
        (2..digits(first)).contains(&digits(below)) && is_a_phone
    }

    /// A house number with a line of a narrow cell to itself.
    fn is_in_street(&self) -> bool {
        self.source == Source::Ocr && is_house_number(self.above) && is_capitalised(self.head)
    }
}

/// Shorter numbers are more often days of the month.
pub(crate) fn is_house_number(line: &str) -> bool {
    (3..=5).contains(&line.len()) && digits(line) == line.len()
}

/// Whether the end of one line and the start of the next are a card's number between them.
pub(crate) fn is_a_card(above: &str, below: &str) -> bool {
    if !below.starts_with(|it: char| it.is_ascii_digit()) {
        return false;
    }
    let tail = above.rsplit([' ']).next().unwrap_or_default();
    let head = below.split([' ', ',', '.']).next().unwrap_or_default();
    // Two numbers of a column pass the checksum one time in ten, but are about as long as each other.
    if !(15..=16).contains(&(tail.len() + head.len())) || tail.len().abs_diff(head.len()) < 2 {
        return false;
    }
    let number = Zeroizing::new([tail, head].concat());
    !tail.is_empty() && digits(&number) == number.len() && luhn::valid(&number)
}

fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

fn is_capitalised(word: &str) -> bool {
    word.trim_start_matches(['(', '"', '\''])
        .starts_with(char::is_uppercase)
}

fn is_prose(line: &str) -> bool {
    let is_a_word = |word: &&str| word.len() > 1 && word.chars().all(char::is_lowercase);
    line.split([' ']).filter(is_a_word).nth(1).is_some()
        && !has_byte(line.as_bytes(), |it| {
            matches!(it, b'\t' | b'|' | b'=' | b'{')
        })
        && !line.contains("   ")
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
