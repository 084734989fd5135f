//! Puts lines back together as a reader would, so that a value that wraps is seen whole.

use std::ops::Range;

use zeroize::Zeroizing;

use super::cover::Found;
use super::grid::Grid;
use super::label::is_for_a_field;
use super::token::is_random;
use super::{Line, PixelRect, ShownText};
use crate::lexicon::{Class, class_of};
use crate::scan::Input;
use crate::text::{is_a_card, is_house_number, slice, word_hash};
use crate::{Place, Span, labels};

/// The words before a line break that tell what it is in.
const RECENT_WORDS: usize = 8;
/// In bytes. The entries of a menu or a list are mostly shorter.
const LONG_LINE: usize = 24;

/// Text for the detectors: a label, if any, and then lines that continue each other.
pub(super) struct Passage {
    text: Zeroizing<String>,
    /// The length of the label.
    pub(super) label: usize,
    /// The number of each line, and its bytes in the text.
    lines: Vec<(usize, Range<usize>)>,
    /// Where it is, if it is one cell of a table.
    place: Option<Place>,
}

impl Passage {
    pub(super) fn new(label: Option<&str>) -> Self {
        let label = label
            .map(|label| label.trim().trim_end_matches([':', '*', ' ']))
            .filter(|label| !label.is_empty());
        let text = label.map(|label| format!("{label}: ")).unwrap_or_default();
        Self {
            label: text.len(),
            text: text.into(),
            lines: Vec::new(),
            place: None,
        }
    }

    /// A text as an app gives it, with the label of its field.
    pub(super) fn of(shown: &ShownText) -> Self {
        let heading = labels::heading(shown.label.as_deref().unwrap_or_default(), &shown.text);
        Self {
            label: heading.len(),
            text: (heading + &shown.text).into(),
            lines: Vec::new(),
            place: None,
        }
    }

    /// Gives each of its lines the spans that lie on it.
    pub(super) fn share_out(&self, spans: &[Span], by_line: &mut [Found]) {
        for (line, bytes) in &self.lines {
            let within = |offset: usize| offset.clamp(bytes.start, bytes.end) - bytes.start;
            let inside = spans
                .iter()
                .filter(|span| within(span.range.start) < within(span.range.end));
            let moved = |span: &Span| Span {
                range: within(span.range.start)..within(span.range.end),
                ..span.clone()
            };
            by_line[*line] = Found {
                continues: inside.clone().any(|span| span.range.start < bytes.start),
                spans: inside.map(moved).collect(),
            };
        }
    }

    pub(super) fn as_field(&self) -> Input<'_> {
        Input::field(&self.text, self.label)
    }

    fn is_field(&self) -> bool {
        is_for_a_field(slice(&self.text, 0..self.label).trim_end_matches([':', ' ']))
    }

    pub(super) fn input(&self) -> Input<'_> {
        let mut input = match self.is_field() {
            true => self.as_field(),
            false => Input::new(&self.text, self.label),
        };
        input.place = self.place;
        input
    }

    fn push(&mut self, separator: &str, number: usize, line: &Line) {
        self.text.push_str(separator);
        let start = self.text.len();
        self.text.push_str(line.text.expose());
        self.lines.push((number, start..self.text.len()));
    }
}

/// Lines side by side that read as one.
struct Row {
    lines: Vec<usize>,
    rect: PixelRect,
}

/// Every line is in exactly one passage. `lines` run from the top, and each may have a label.
pub(super) fn gather(lines: &[Line], labels: &[Option<&str>], grid: &Grid) -> Vec<Passage> {
    let mut passages = Vec::<Passage>::new();
    // The last row of each passage that a later row could still be near.
    let mut open = Vec::<(usize, PixelRect, usize)>::new();
    for row in rows(lines, labels, grid) {
        open.retain(|(_, above, _)| above.gap_down(row.rect) <= 3 * above.height);
        let first = &lines[row.lines[0]];
        let continued = open.iter().position(|&(passage, above, last)| {
            // All of a field is masked, so it takes in a wrapped line, and never the next row's cell.
            let is_next_cell = passages[passage].is_field() && grid.is_cell(row.lines[0]);
            labels[row.lines[0]].is_none()
                && is_just_below(above, row.rect, lines[last].text.expose())
                && !is_next_cell
                && !grid.parts_rows(last, row.lines[0])
                && may_continue(
                    &passages[passage],
                    lines[last].text.expose(),
                    first.text.expose(),
                )
        });
        let (index, mut separator) = match continued.map(|at| open.remove(at)) {
            Some((index, _, last)) => (
                index,
                line_break(lines[last].text.expose(), first.text.expose()),
            ),
            None => {
                passages.push(Passage::new(labels[row.lines[0]]));
                (passages.len() - 1, "")
            }
        };
        for &line in &row.lines {
            passages[index].push(std::mem::replace(&mut separator, " "), line, &lines[line]);
        }
        open.extend(row.lines.last().map(|&last| (index, row.rect, last)));
    }
    let places = grid.places();
    for passage in &mut passages {
        if let [(line, _)] = passage.lines.as_slice() {
            passage.place = places[*line];
        }
    }
    passages
}

fn rows(lines: &[Line], labels: &[Option<&str>], grid: &Grid) -> Vec<Row> {
    let mut order: Vec<_> = (0..lines.len()).collect();
    order.sort_by_key(|&line| lines[line].rect.x);
    let mut rows = Vec::<Row>::new();
    for number in order {
        let line = &lines[number];
        let joins = |row: &&mut Row| {
            let (gap, height) = (
                row.rect.gap_across(line.rect),
                row.rect.height.max(line.rect.height),
            );
            // Cards and codes are shown in widely spaced groups, or a box for each digit.
            let are_groups = || {
                is_digit_group(line) && row.lines.iter().all(|&other| is_digit_group(&lines[other]))
            };
            let is_another_cell = || {
                labels[row.lines[0]].is_some_and(is_for_a_field)
                    || (row.lines.last()).is_some_and(|last| grid.parts_columns(*last, number))
            };
            row.rect.is_level_with(line.rect)
                && height <= 2 * row.rect.height.min(line.rect.height)
                && ((gap * 10 <= height * 13 && !is_another_cell())
                    || (gap <= 3 * height && are_groups()))
        };
        match rows
            .iter_mut()
            .rev()
            .find(joins)
            .filter(|_| labels[number].is_none())
        {
            Some(row) => {
                row.lines.push(number);
                row.rect = row.rect.union(line.rect);
            }
            None => rows.push(Row {
                lines: vec![number],
                rect: line.rect,
            }),
        }
    }
    rows.sort_by_key(|row| (row.rect.y, row.rect.x));
    rows
}

fn is_digit_group(line: &Line) -> bool {
    let text = line.text.expose();
    (1..=6).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_just_below(above: PixelRect, below: PixelRect, text_above: &str) -> bool {
    // A document may be double-spaced. So may a list, whose entries are no unfinished sentences.
    let is_unfinished = text_above.len() >= LONG_LINE
        && above.x.abs_diff(below.x) <= above.height / 2
        && is_in_a_sentence(text_above)
        && !text_above.ends_with(['.', '!', '?', ':']);
    let tenths = if is_unfinished { 24 } else { 12 };
    let height = above.height.max(below.height);
    !above.is_level_with(below)
        && above.gap_across(below) == 0
        && above.gap_down(below) * 10 <= height * tenths
        && height <= 2 * above.height.min(below.height)
}

/// False for entries of a list, which would otherwise run together into one long name or number.
fn may_continue(passage: &Passage, above: &str, below: &str) -> bool {
    let has_digit = |text: &str| text.contains(|letter: char| letter.is_ascii_digit());
    let is_one_number = !above.contains(|letter: char| letter.is_alphabetic() || letter == ' ');
    let so_far = slice(&passage.text, passage.label..passage.text.len());
    let is_in_an_address = || {
        let mut words = so_far.split_whitespace();
        words.next().is_some_and(is_house_number)
            && words.nth(RECENT_WORDS).is_none()
            && below.starts_with(char::is_uppercase)
    };
    above.ends_with([',', '-', '@', ':'])
        || above.len() >= LONG_LINE
        || below.starts_with(|letter: char| letter.is_lowercase() || letter == '@')
        || above.contains('@') && below.starts_with('.')
        || (!is_one_number && (has_digit(above) || has_digit(below)))
        || is_a_card(above, below)
        || passage.lines.len() > 1 && is_in_a_sentence(so_far)
        || is_in_an_address()
}

fn is_in_a_sentence(text: &str) -> bool {
    let mut words = text.split_whitespace().rev().take(RECENT_WORDS);
    words.any(|it| {
        it.chars().all(char::is_lowercase) && class_of(word_hash(it)).has(Class::FUNCTION)
    })
}

/// Nothing, where the line was broken inside a key.
fn line_break(above: &str, below: &str) -> &'static str {
    let tail = above.rsplit(' ').next().unwrap_or_default();
    let head = below.split(' ').next().unwrap_or_default();
    let is_split_key =
        tail.len() >= 12 && is_random(tail) && is_random(head) && !head.contains(['=', ':']);
    if is_split_key { "" } else { "\n" }
}
