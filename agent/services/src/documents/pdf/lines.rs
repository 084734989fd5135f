//! From words to lines. Where a gap is wider than a space, a line ends and another cell's begins.

use hayro_interpret::kurbo::Rect;
use unicode_bidi::ParagraphBidiInfo;
use unicode_normalization::UnicodeNormalization;

use super::ink::{Layer, Letter, Rules};
use super::words::{self, LEAST_GUTTER, Word, joined, runs_leftward};

/// In ems: what justification may add to a space that is drawn.
const WIDEST_SPACE: f64 = 5.0;

#[derive(Clone)]
pub(super) struct Line {
    pub text: String,
    /// Its bottom is the baseline, and its height the size of the type.
    pub area: Rect,
    /// Whether a space is drawn after its last word.
    pub ends_in_space: bool,
}

impl Line {
    pub(super) fn size(&self) -> f64 {
        self.area.height()
    }

    pub(super) fn letter_width(&self) -> f64 {
        self.area.width() / self.text.chars().count() as f64
    }
}

pub(super) fn of(Layer { letters, rules }: &Layer) -> Vec<Line> {
    let is_level = |one: &Letter, next: &Letter| {
        (one.baseline - next.baseline).abs() < 0.6 * one.size.max(next.size)
    };
    let levels = letters.chunk_by(is_level).map(|it| words::of(it, rules));
    let levels = Vec::from_iter(levels.filter(|it| !it.is_empty()));
    let is_walled = |one: &Word, next: &Word| {
        // A form has a box for each letter of a number.
        let is_comb =
            [one, next].iter().all(|it| it.text.chars().count() == 1) && gap(one, next) < 1.3;
        next.area.x0 < one.area.x1 - one.area.height() / 2.0
            || (has_wall(one, next, rules) && !is_comb)
    };
    let stretches = levels.iter().enumerate().flat_map(|(at, level)| {
        let stretches = level.chunk_by(|one, next| !is_walled(one, next));
        stretches.map(move |stretch| (at, stretch))
    });
    let (level_of, stretches): (Vec<_>, Vec<_>) = stretches.unzip();
    let mut lines = Vec::new();
    for (at, stretch) in stretches.iter().enumerate() {
        let is_spread = is_justified(stretch, around(&stretches, at));
        let is_a_space = |one: &Word, next: &Word| {
            let is_widened = one.spaces > 0 && !next.starts_run && gap(one, next) < WIDEST_SPACE;
            // TeX leaves more room after a sentence.
            let stops = if one.text.ends_with(['.', '?', '!']) {
                2.0
            } else {
                1.0
            };
            (is_list_mark(&one.text) && next.text.contains(char::is_alphabetic))
                || ((is_widened || is_spread || gap(one, next) <= stops * LEAST_GUTTER)
                    && !is_between_columns(one, next, around(&levels, level_of[at])))
        };
        lines.extend(
            stretch
                .chunk_by(is_a_space)
                .filter_map(|words| line(words, rules)),
        );
    }
    lines
}

/// An item and its two neighbours.
fn around<T>(items: &[T], at: usize) -> &[T] {
    &items[at.saturating_sub(1)..items.len().min(at + 2)]
}

/// Whether the line above or below has a wide gap that begins or ends just where this one does.
fn is_between_columns(one: &Word, next: &Word, near: &[Vec<Word>]) -> bool {
    let shares_an_edge = |pair: &[Word]| {
        let (start, end) = (
            pair[0].area.x1 - one.area.x1,
            pair[1].area.x0 - next.area.x0,
        );
        (pair[0].area.y1 - one.area.y1).abs() > one.area.height() / 2.0
            && gap(&pair[0], &pair[1]) > LEAST_GUTTER
            && start.abs().min(end.abs()) < 0.1
    };
    gap(one, next) > LEAST_GUTTER / 2.0
        && near.iter().flat_map(|it| it.windows(2)).any(shares_an_edge)
}

fn gap(one: &Word, next: &Word) -> f64 {
    (next.area.x0 - one.end) / one.area.height().max(next.area.height())
}

/// The edge of a highlight touches a letter or a space, and a cell's wall does not.
fn has_wall(one: &Word, next: &Word, rules: &Rules) -> bool {
    let (size, middle) = (one.area.height(), one.area.center().y);
    let between = Rect::new(one.area.x1, middle, next.area.x0, one.area.y1);
    let touches = one.spaces > 0 && gap(one, next).abs() < 0.05;
    !touches && between.width() > size / 8.0 && rules.run_down(between.inflate(-size / 30.0, 0.0))
}

/// Justified text has gaps as wide as a table's, but all alike, or the margins of a line of prose.
fn is_justified(level: &[Word], near: &[&[Word]]) -> bool {
    let gaps = |level: &[Word]| Vec::from_iter(level.windows(2).map(|it| gap(&it[0], &it[1])));
    let ends = |level: &[Word]| Some((level.first()?.area.x0, level.last()?.area.x1));
    let is_prose_as_wide = |other: &&[Word]| {
        let same =
            |(one, two): ((f64, f64), (f64, f64))| (one.0 - two.0).hypot(one.1 - two.1) < 1.0;
        ends(level).zip(ends(other)).is_some_and(same)
            && gaps(other).iter().all(|it| *it <= LEAST_GUTTER)
    };
    let own = gaps(level);
    let are_alike = own.iter().all(|it| (it - own[0]).abs() < 0.03);
    are_alike && (own.len() > 1 || near.iter().any(is_prose_as_wide))
}

fn is_list_mark(word: &str) -> bool {
    let is_bullet = word.chars().count() == 1 && !word.starts_with(char::is_alphanumeric);
    is_bullet || (word.len() <= 4 && word.ends_with(['.', ')']) && !word.starts_with('('))
}

fn line(words: &[Word], rules: &Rules) -> Option<Line> {
    let area = words.iter().map(|it| it.area).reduce(joined)?;
    let is_struck = |word: &Word| {
        let (Rect { x0, x1, y1, .. }, size) = (word.area, word.area.height());
        let waist = Rect::new(
            x0 + size / 5.0,
            y1 - 0.45 * size,
            x1 - size / 5.0,
            y1 - 0.2 * size,
        );
        // A longer line is a border that the text happens to cross.
        let is_own = |rule: &Rect| rule.x0 > area.x0 - size / 2.0 && rule.x1 < area.x1 + size / 2.0;
        waist.width() > 0.0 && rules.across(waist).any(is_own)
    };
    let mut text = String::new();
    for run in words.chunk_by(|one, next| is_struck(one) == is_struck(next)) {
        let spaced = |word: &Word| word.text.clone() + &" ".repeat(word.spaces.max(1));
        let run_text = String::from_iter(run.iter().map(spaced));
        text += &match is_struck(&run[0]) {
            true => format!("(struck out: {}) ", run_text.trim_end()),
            false => run_text,
        };
    }
    Some(Line {
        text: as_typed(text.trim_end()),
        area,
        ends_in_space: words.last()?.spaces > 0,
    })
}

/// In the order of reading, with accents on their letters and ligatures taken apart.
fn as_typed(shown: &str) -> String {
    let ordered = match runs_leftward(shown) {
        true => ParagraphBidiInfo::new(shown, None).reorder_line(0..shown.len()),
        false => shown.into(),
    };
    let mut text = String::new();
    for letter in ordered.nfc().filter(|it| !it.is_control()) {
        match letter {
            'ﬀ'..='ﬆ' => text.extend(letter.nfkd()),
            _ => text.push(letter),
        }
    }
    text
}
