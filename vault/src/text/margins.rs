//! What programs put before each line: its number, a diff's sign, or the mark of a comment or a quote.
//! It cuts an address in two, and hides a table's header.

use std::ops::Range;

use super::layer::Swap;
use super::{Marks, slice};

/// In bytes.
const LONGEST_HEADER: usize = 2048;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Margin {
    Number(u32),
    Mark,
}

impl Margin {
    /// One line alone has no margin, so that a date or a time is not taken for one.
    fn continues(self, above: Self) -> bool {
        match (above, self) {
            (Self::Number(above), Self::Number(number)) => number.checked_sub(above) == Some(1),
            _ => above == self,
        }
    }
}

/// Each ends in a mark, a tab or an arrow.
pub(super) fn may_be_in(text: &str, marks: Marks) -> bool {
    marks.has_any("+>#/:|") || text.contains('\t') || text.contains('→')
}

pub(super) fn find(text: &str, swaps: &mut Vec<Swap>) {
    let mut start = 0;
    let mut above = None::<(Range<usize>, Margin)>;
    let mut header = "";
    for line in text
        .split_inclusive('\n')
        .filter(|it| it.len() < text.len())
    {
        let found = margin(line);
        header = found.map_or(line, |_| header);
        let found = found.filter(|(len, _)| !is_a_column(line, *len, header));
        let here = found.map(|(len, margin)| (start..start + len, margin));
        if let (Some((first, above)), Some((second, margin))) = (above, &here)
            && margin.continues(above)
        {
            swaps.extend([first, second.clone()].map(|it| Swap::markup(it, "")));
        }
        (above, start) = (here, start + line.len());
    }
}

/// Rows are numbered too, but then the line above them has a header for the numbers.
fn is_a_column(line: &str, margin: usize, header: &str) -> bool {
    let separator = slice(line, 0..margin).chars().next_back();
    let is_headed = |it| (2..=header.matches(it).count()).contains(&line.matches(it).count());
    header.len() <= LONGEST_HEADER
        && separator.is_some_and(|it| matches!(it, '\t' | '|') && is_headed(it))
}

/// The length of what could be this line's margin.
pub(super) fn len(line: &str) -> usize {
    margin(line).map_or(0, |(len, _)| len)
}

/// The length and the sort of what could be a margin.
fn margin(line: &str) -> Option<(usize, Margin)> {
    let indented = line.trim_start_matches(' ');
    let rest = indented.trim_start_matches(['+', '>', '#', '/']);
    let (rest, margin) = match rest.len() < indented.len() {
        true => (rest, Margin::Mark),
        false => numbered(indented).or_else(|| numbered(after_file(indented)?))?,
    };
    Some((line.len() - rest.len(), margin))
}

/// As `cat -n` and `grep -n` write it, and the tools that show a model a file.
fn numbered(line: &str) -> Option<(&str, Margin)> {
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let (number, rest) = line.split_at_checked(digits)?;
    let margin = Margin::Number(number.parse().ok()?);
    let rest = rest.trim_start_matches(' ');
    Some((rest.strip_prefix(['\t', ':', '|', '→'])?, margin))
}

/// What follows the `notes.txt:` of a search through several files.
fn after_file(line: &str) -> Option<&str> {
    let end = line.bytes().position(|byte| matches!(byte, b':' | b' '))?;
    slice(line, end..line.len()).strip_prefix(':')
}
