//! Lines that are drawn one under the other: a paragraph, or a cell.

use hayro_interpret::kurbo::Rect;

use super::ink::Rules;
use super::lines::Line;

/// From one baseline to the next, in ems.
const USUAL_LEADING: f64 = 1.9;
const DOUBLE_LEADING: f64 = 2.7;
/// In letters.
const NARROW: usize = 32;

#[derive(Clone)]
pub(super) struct Block {
    /// There is at least one.
    pub lines: Vec<Line>,
    pub area: Rect,
}

impl Block {
    pub(super) fn new(lines: &[Line]) -> Option<Self> {
        let areas = lines.iter().map(|it| it.area);
        Some(Self {
            area: areas.reduce(|one, two| one.union(two))?,
            lines: lines.to_vec(),
        })
    }

    pub(super) fn size(&self) -> f64 {
        self.lines[0].size()
    }

    /// The vault finds a value that wraps in a wide column, but takes a narrow one for a list.
    pub(super) fn as_prose(&self) -> String {
        let texts = Vec::from_iter(self.lines.iter().map(|it| it.text.as_str()));
        let is_a_word = |word: &&str| word.len() > 1 && word.chars().all(char::is_lowercase);
        let is_prose = |text: &&str| text.split(' ').filter(is_a_word).count() > 1;
        let is_one_sentence = texts.iter().any(is_prose)
            && texts.last().is_some_and(|it| it.ends_with(['.', '?', '!']));
        let goes_on = |text: &&str| text.starts_with(char::is_lowercase) && text.contains(' ');
        let is_narrow_prose = (is_one_sentence || texts.iter().skip(1).any(goes_on))
            && (texts.iter()).all(|it| it.chars().count() < NARROW && !it.contains(['=', '{']));
        match is_narrow_prose {
            true => self.as_cell(self.area.width(), false),
            false => texts.join("\n"),
        }
    }

    /// On one line, with the words made whole that a column of this width broke. `draws_spaces`
    /// says that the file has a space wherever it wraps a line between words.
    pub(super) fn as_cell(&self, width: f64, draws_spaces: bool) -> String {
        let may_be_cut = |line: &Line, next: &Line| {
            let is_full = line.area.width() + 1.1 * line.size().max(next.letter_width()) > width;
            let starts_word = next.text.starts_with(char::is_uppercase)
                && line.text.ends_with(char::is_lowercase);
            !line.ends_in_space
                && (is_full || next.text.starts_with('@'))
                && !starts_word
                && line.text.len() >= 6
                && !line.text.contains(' ')
                && !line.text.ends_with([',', ';', ':'])
        };
        let mut text = String::new();
        for run in self.lines.chunk_by(may_be_cut) {
            let texts = Vec::from_iter(run.iter().map(|it| it.text.as_str()));
            let whole = texts.concat();
            let word = whole.split(' ').next().unwrap_or_default();
            let word = word.trim_end_matches(['.', ',']);
            // Two words or two amounts may merely fill their lines.
            let is_one = word.matches('@').count() == 1
                || word.contains("://")
                || (draws_spaces && word.chars().all(char::is_alphabetic))
                || is_long_number(word, texts[0]);
            let joint = text.strip_suffix(['-', '/', '@']);
            if !text.is_empty() && !joint.is_some_and(|it| it.ends_with(char::is_alphanumeric)) {
                text.push(' ');
            }
            text += &if is_one || texts[0].ends_with('-') {
                whole
            } else {
                texts.join(" ")
            };
        }
        text
    }
}

/// A card's or an account's, and not two of one length.
fn is_long_number(word: &str, first_line: &str) -> bool {
    word.bytes()
        .all(|it| it.is_ascii_digit() || it.is_ascii_uppercase())
        && word.contains(char::is_numeric)
        && word.len() != 2 * first_line.len()
}

pub(super) fn of(lines: Vec<Line>, rules: &Rules) -> Vec<Block> {
    let goes_on = |upper: &Line, lower: &Line| {
        let (size, both) = (upper.size(), upper.area.union(lower.area));
        // An underline is nearer to its text than a border is, and no wider.
        let (top, bottom) = (upper.area.y1 + size / 8.0, lower.area.y1 - size / 2.0);
        let between = Rect::new(both.x0 - size / 10.0, top, both.x1, bottom);
        let is_walled = || rules.run_down(Rect::new(both.x0 - size, top, both.x0, bottom));
        let is_mid_sentence =
            || upper.text.split(' ').count() > 3 && !upper.text.ends_with(['.', ':', '?', '!']);
        let leading = (lower.area.y1 - upper.area.y1) / size;
        (0.0..DOUBLE_LEADING).contains(&leading)
            && (leading < USUAL_LEADING || is_walled() || is_mid_sentence())
            && (lower.size() - size).abs() < size / 8.0
            && shared_width(upper.area, lower.area) > 0.0
            && are_aligned(upper, lower, 4.0 * size)
            && rules.across(between).next().is_none()
    };
    lines.chunk_by(goes_on).filter_map(Block::new).collect()
}

/// At the left but for an `indent`, in the middle, or at the right.
pub(super) fn are_aligned(upper: &Line, lower: &Line, indent: f64) -> bool {
    let (left, right) = (upper.area.x0 - lower.area.x0, upper.area.x1 - lower.area.x1);
    let slack = upper.size() / 3.0;
    left.abs() < indent + slack || right.abs() < slack || (left + right).abs() < slack
}

/// It is negative by the gap between two that share none.
pub(super) fn shared_width(one: Rect, two: Rect) -> f64 {
    one.x1.min(two.x1) - one.x0.max(two.x0)
}

pub(super) fn shared_height(one: Rect, two: Rect) -> f64 {
    one.y1.min(two.y1) - one.y0.max(two.y0)
}
