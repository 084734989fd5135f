//! From the letters on one level to words. Many files draw no spaces.

use hayro_interpret::kurbo::Rect;
use unicode_bidi::{BidiClass, bidi_class};
use unicode_normalization::UnicodeNormalization;

use super::ink::{Letter, Rules};

/// In ems, as every distance here is. Kerning is less.
const LEAST_SPACE: f64 = 0.14;
/// With no rule in it, a gap of less is a space.
pub(super) const LEAST_GUTTER: f64 = 0.9;

pub(super) struct Word {
    pub text: String,
    pub area: Rect,
    /// How many spaces are drawn after it, and where they end.
    pub spaces: usize,
    pub end: f64,
    pub starts_run: bool,
}

impl From<&Letter> for Word {
    fn from(letter: &Letter) -> Self {
        let Letter {
            left,
            right,
            baseline,
            size,
            starts_run,
            ..
        } = *letter;
        // The whole line is turned round later.
        let text = match runs_leftward(&letter.text) {
            true => Vec::from_iter(letter.text.nfkc()).iter().rev().collect(),
            false => letter.text.clone(),
        };
        Self {
            text,
            area: Rect::new(left, baseline - size, right, baseline),
            spaces: 0,
            end: right,
            starts_run,
        }
    }
}

impl Word {
    fn add(&mut self, letter: &Letter) {
        let Self { text, area, .. } = letter.into();
        let is_under = area.x0 < self.end - letter.size / 5.0;
        // A footnote's number or a power is no further digit.
        let is_raised =
            area.y1 < self.area.y1 - letter.size / 4.0 && letter.size < self.area.height();
        let raised = text
            .parse()
            .ok()
            .and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit));
        if let Some(mark) = self
            .text
            .chars()
            .next_back()
            .and_then(accent)
            .filter(|_| is_under)
        {
            self.text.pop();
            self.text.extend(text.chars().chain([mark]));
        } else if let Some(digit) = raised.filter(|_| is_raised) {
            self.text.push(digit);
        } else {
            self.text += &text;
        }
        self.area = joined(self.area, area);
        self.end = self.area.x1;
    }
}

pub(super) fn of(letters: &[Letter], rules: &Rules) -> Vec<Word> {
    let mut letters = letters.to_vec();
    // Some programs draw Hebrew and Arabic from the right, and some from the left.
    if letters.iter().any(|it| runs_leftward(&it.text)) {
        letters.sort_by(|one, two| one.left.total_cmp(&two.left));
    }
    let least_space = LEAST_SPACE + tracking(&letters);
    let mut words = Vec::<Word>::new();
    for letter in letters.iter().filter(|it| !it.text.is_empty()) {
        let is_space = letter.text.trim().is_empty();
        let apart = words.last().map(|it| (letter.left - it.end) / letter.size);
        match words.last_mut().zip(apart) {
            Some((word, apart)) if is_space && apart.abs() < LEAST_GUTTER => {
                (word.spaces, word.end) = (word.spaces + 1, letter.right);
            }
            _ if is_space => {}
            Some((word, apart)) if word.spaces == 0 && (-0.8..least_space).contains(&apart) => {
                word.add(letter);
            }
            Some((word, _)) if word.spaces == 0 && has_underscore(word, letter, rules) => {
                word.text.push('_');
                word.add(letter);
            }
            _ => words.push(letter.into()),
        }
    }
    words
}

/// TeX draws an underscore as a rule.
fn has_underscore(word: &Word, next: &Letter, rules: &Rules) -> bool {
    let slack = next.size / 8.0;
    let gap = Rect::new(word.end, next.baseline, next.left, next.baseline);
    let is_inside = |rule: &Rect| rule.x0 >= gap.x0 && rule.x1 <= gap.x1 + slack;
    (2.0 * slack..next.size).contains(&gap.width())
        && rules.across(gap.inflate(-slack, slack)).any(is_inside)
}

/// How far apart the letters of a spaced-out line stand.
fn tracking(letters: &[Letter]) -> f64 {
    let is_alphabetic = |it: &Letter| it.text.starts_with(char::is_alphabetic);
    let pairs = letters.windows(2).filter(|it| it.iter().all(is_alphabetic));
    let mut gaps = Vec::from_iter(pairs.map(|it| (it[1].left - it[0].right) / it[1].size));
    gaps.sort_by(f64::total_cmp);
    let usual = gaps.get(gaps.len() / 3).filter(|_| gaps.len() >= 4);
    usual
        .copied()
        .filter(|it| (0.0..LEAST_GUTTER).contains(it))
        .unwrap_or(0.0)
}

/// TeX draws an accent, and then its letter under it.
fn accent(drawn: char) -> Option<char> {
    match drawn {
        '`' => Some('\u{300}'),
        'ˆ' => Some('\u{302}'),
        'ˇ' => Some('\u{30c}'),
        _ => drawn
            .nfkd()
            .nth(1)
            .filter(|_| drawn.nfkd().next() == Some(' ')),
    }
}

pub(super) fn runs_leftward(text: &str) -> bool {
    (text.chars()).any(|it| matches!(bidi_class(it), BidiClass::R | BidiClass::AL))
}

/// A raised or lowered letter widens a word, and leaves its baseline.
pub(super) fn joined(one: Rect, two: Rect) -> Rect {
    let larger = if two.height() > one.height() {
        two
    } else {
        one
    };
    Rect::new(one.x0.min(two.x0), larger.y0, one.x1.max(two.x1), larger.y1)
}
