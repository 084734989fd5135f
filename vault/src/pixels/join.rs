//! Joins OCR with accessibility text. The tree knows the exact spelling but only an element's
//! bounds; OCR knows where each word is. Aligning the two gives both.

use std::ops::Range;

use super::{Frame, Line, PixelRect, ShownText, Word};

/// Alignment takes the product of the two lengths. A text past this counts as not found.
const MAX_CELLS: usize = 8_000_000;

/// What became of the frame's accessibility text.
pub(super) struct Joined<'a> {
    pub(super) texts: Vec<Located<'a>>,
    /// The words that no accessibility text confirmed.
    pub(super) unconfirmed: Vec<PixelRect>,
}

/// One accessibility text, and which of it was found in the pixels.
pub(super) struct Located<'a> {
    pub(super) shown: &'a ShownText,
    /// The offsets of the characters that were not found, in order.
    missing: Vec<usize>,
    /// The line in which it starts.
    pub(super) line: Option<usize>,
}

impl Located<'_> {
    pub(super) fn lacks_any_of(&self, bytes: &Range<usize>) -> bool {
        let next = self.missing.partition_point(|&offset| offset < bytes.start);
        self.missing
            .get(next)
            .is_some_and(|offset| bytes.contains(offset))
    }
}

/// A character other than a space.
#[derive(Clone, Copy)]
struct Letter {
    value: char,
    after_space: bool,
    /// For accessibility text, its offset. For OCR, the number of its word.
    at: usize,
}

/// One column of an alignment: the index of an accessibility letter, of an OCR letter, or of both.
type Pair = (Option<usize>, Option<usize>);

/// Respells the words in `lines` as the frame's accessibility text has them.
pub(super) fn correct<'a>(lines: &mut [Line], frame: &'a Frame) -> Joined<'a> {
    let mut confirmed: Vec<_> = lines
        .iter()
        .map(|line| vec![false; line.words.len()])
        .collect();
    let is_visible = |shown: &&ShownText| {
        let visible = shown.rect.intersection(frame.bounds());
        visible.is_some_and(|rect| {
            !frame
                .withheld()
                .any(|area| area.shared_area(rect) == rect.area())
        })
    };
    let mut texts = Vec::new();
    for shown in frame.texts.iter().filter(is_visible) {
        let places = words_in(lines, shown.rect);
        let mut words: Vec<Word> = places
            .iter()
            .map(|&(line, word)| lines[line].words[word].clone())
            .collect();
        let (missing, respelled) = respell(&shown.text, &mut words);
        for &index in &respelled {
            let (line, word) = places[index];
            lines[line].words[word] = words[index].clone();
            confirmed[line][word] = true;
        }
        texts.push(Located {
            shown,
            missing,
            line: respelled.first().map(|&index| places[index].0),
        });
    }
    let mut unconfirmed = Vec::new();
    for (line, confirmed) in lines.iter_mut().zip(confirmed) {
        let words = line.words.iter().zip(confirmed);
        unconfirmed.extend(
            words
                .filter(|(_, confirmed)| !confirmed)
                .map(|(word, _)| word.rect),
        );
        merge_emptied(&mut line.words);
        line.text = Line::spell(&line.words);
    }
    Joined { texts, unconfirmed }
}

/// A word that the app does not have was a part of the nearer word beside it.
fn merge_emptied(words: &mut Vec<Word>) {
    while let Some(at) = words
        .iter()
        .position(|word| word.text.expose().is_empty())
        .filter(|_| words.len() > 1)
    {
        let part = words.remove(at).rect;
        if let Some(nearest) = words
            .iter_mut()
            .min_by_key(|word| word.rect.gap_across(part))
        {
            nearest.rect = nearest.rect.union(part);
        }
    }
}

/// The line and word numbers of the words that reach into `rect`, in reading order.
fn words_in(lines: &[Line], rect: PixelRect) -> Vec<(usize, usize)> {
    let reaches = |other: PixelRect| other.shared_area(rect) > 0 && other.is_level_with(rect);
    let mut inside: Vec<_> = (0..lines.len())
        .filter(|&line| reaches(lines[line].rect))
        .collect();
    for row in inside.chunk_by_mut(|&a, &b| lines[a].rect.is_level_with(lines[b].rect)) {
        row.sort_by_key(|&line| lines[line].rect.x);
    }
    let words = |line: usize| (0..lines[line].words.len()).map(move |word| (line, word));
    inside
        .into_iter()
        .flat_map(words)
        .filter(|&(line, word)| reaches(lines[line].words[word].rect))
        .collect()
}

fn letters(text: &str) -> impl Iterator<Item = Letter> {
    let mut after_space = true;
    text.char_indices().filter_map(move |(at, value)| {
        let after_space = std::mem::replace(&mut after_space, value.is_whitespace());
        (!value.is_whitespace()).then_some(Letter {
            value,
            after_space,
            at,
        })
    })
}

/// Returns the offsets in `text` that no word shows, and the numbers of the words that were
/// confirmed. A word that differs much is left as OCR read it: it may be something else.
fn respell(text: &str, words: &mut [Word]) -> (Vec<usize>, Vec<usize>) {
    let exact: Vec<_> = letters(text).collect();
    let numbered = words.iter().enumerate();
    let read: Vec<_> = numbered
        .flat_map(|(at, word)| {
            letters(word.text.expose()).map(move |letter| Letter { at, ..letter })
        })
        .collect();
    let mut shares = vec![Vec::<Pair>::new(); words.len()];
    let (mut current, mut waiting) = (None, Vec::new());
    let pairs = align(&exact, &read);
    let mut matched = pairs.iter().filter_map(|pair| pair.0.and(pair.1));
    let first = matched.next().unwrap_or(read.len());
    let within = first..=matched.next_back().unwrap_or(first);
    for &pair in &pairs {
        match (pair, current) {
            ((_, Some(seen)), _) => {
                current = Some(read[seen].at);
                shares[read[seen].at].extend(waiting.drain(..).chain([pair]));
            }
            // A letter that OCR missed goes to the word before it, unless a space comes between.
            ((Some(missed), None), Some(word)) if !exact[missed].after_space => {
                shares[word].push(pair)
            }
            ((Some(missed), None), _) => {
                if exact[missed].after_space {
                    waiting.clear();
                }
                current = None;
                waiting.push(pair);
            }
            ((None, None), _) => {}
        }
    }

    let (mut found, mut respelled) = (vec![false; exact.len()], Vec::new());
    for (index, (word, share)) in words.iter_mut().zip(shares).enumerate() {
        let agrees = |pair: &&Pair| matches!(**pair, (Some(a), Some(b)) if is_like(exact[a].value, read[b].value));
        let (agreed, seen) = (
            share.iter().filter(agrees).count(),
            share.iter().filter(|pair| pair.1.is_some()).count(),
        );
        // Letters before and after the text belong to a neighbouring element, as in `KEY=value`.
        let is_outside = |pair: &&Pair| pair.1.is_some_and(|seen| !within.contains(&seen));
        let before = share.iter().take_while(is_outside).count();
        let after = share[before..].iter().rev().take_while(is_outside).count();
        let own = seen - before - after;
        let is_alike = agreed * 10 >= own * 6 && (own == seen || agreed >= exact.len().min(3));
        // A word of a letter or two is vouched for by the words around it.
        if own == 0 || !(is_alike || (seen <= 2 && own == seen)) {
            continue;
        }
        let mut spelling = String::new();
        for (position, pair) in share.iter().enumerate() {
            let letter = match *pair {
                (Some(index), _) => {
                    found[index] = true;
                    // The text's first letter says nothing about what comes before it.
                    Letter {
                        after_space: exact[index].after_space && index > 0,
                        ..exact[index]
                    }
                }
                (None, Some(index)) if position < before || position >= share.len() - after => {
                    read[index]
                }
                (None, _) => continue,
            };
            if letter.after_space && !spelling.is_empty() {
                spelling.push(' ');
            }
            spelling.push(letter.value);
        }
        word.text = spelling.into();
        word.sure |= before + after <= 2;
        word.glued |= share[0]
            .0
            .is_some_and(|first| !exact[first].after_space && found[first - 1]);
        respelled.push(index);
    }
    let missing = exact.iter().zip(found).filter(|(_, found)| !found);
    (missing.map(|(letter, _)| letter.at).collect(), respelled)
}

fn is_like(a: char, b: char) -> bool {
    let shape = |letter: char| match letter.to_ascii_lowercase() {
        'i' | '1' | '|' => 'l',
        '0' => 'o',
        '5' | '§' => 's',
        other => other,
    };
    shape(a) == shape(b)
}

/// The best alignment in which either text may run past the other for free, as text is cut off on
/// screen and words straddle elements. Empty if the two have too little in common.
fn align(exact: &[Letter], read: &[Letter]) -> Vec<Pair> {
    const GAP: i32 = -2;
    let width = read.len() + 1;
    if exact.is_empty() || read.is_empty() || (exact.len() + 1) * width > MAX_CELLS {
        return Vec::new();
    }
    let worth = |a: usize, b: usize| {
        if is_like(exact[a - 1].value, read[b - 1].value) {
            2
        } else {
            -1
        }
    };
    let mut scores = vec![0; (exact.len() + 1) * width];
    for a in 1..=exact.len() {
        for b in 1..width {
            let cell = a * width + b;
            let skipped = scores[cell - 1].max(scores[cell - width]) + GAP;
            scores[cell] = skipped.max(scores[cell - width - 1] + worth(a, b));
        }
    }
    let score = |(a, b): (usize, usize)| scores[a * width + b];
    let ends = (1..=exact.len())
        .map(|a| (a, read.len()))
        .chain((1..width).map(|b| (exact.len(), b)));
    let least = exact.len().min(read.len()).min(12) as i32;
    let Some((mut a, mut b)) = ends
        .max_by_key(|&end| score(end))
        .filter(|&end| score(end) >= least)
    else {
        return Vec::new();
    };
    let only_exact = |index| (Some(index), None);
    let only_read = |index| (None, Some(index));
    let mut pairs: Vec<Pair> = (a..exact.len())
        .map(only_exact)
        .chain((b..read.len()).map(only_read))
        .rev()
        .collect();
    while a > 0 || b > 0 {
        let pair = if a > 0 && b > 0 && score((a, b)) == score((a - 1, b - 1)) + worth(a, b) {
            (Some(a - 1), Some(b - 1))
        } else if a > 0 && (b == 0 || score((a, b)) == score((a - 1, b)) + GAP) {
            only_exact(a - 1)
        } else {
            only_read(b - 1)
        };
        (a, b) = (pair.0.unwrap_or(a), pair.1.unwrap_or(b));
        pairs.push(pair);
    }
    pairs.reverse();
    pairs
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The corrected line, and the letters of `shown` that were not found in it.
    fn joined(shown: &str, read: &str) -> (String, String) {
        let word = |text: &str| Word::new(text.to_owned(), PixelRect::default(), false);
        let mut words: Vec<_> = read.split(' ').map(word).collect();
        let (missing, _) = respell(shown, &mut words);
        merge_emptied(&mut words);
        let missing = shown.char_indices().filter(|(at, _)| missing.contains(at));
        (
            Line::spell(&words).expose().to_owned(),
            missing.map(|(_, letter)| letter).collect(),
        )
    }

    #[test]
    fn misread_letters_and_spaces_are_corrected() {
        for (shown, read) in [
            ("lena@example.com", "Iena@example. com"),
            ("531-45-5556", "§31-45-5556"),
            ("Card 4111 1171 1214 2054", "Card 4111 11711214 2O54"),
            ("Zoë Müller", "Zoe Muller"),
            ("Write to lena@example.com", "Write to | lena@example.com"),
            ("warner@example.org", "wamer@example.org"),
        ] {
            assert_eq!(joined(shown, read), (shown.to_owned(), String::new()));
        }
    }

    #[test]
    fn letters_of_a_neighbouring_element_stay() {
        assert_eq!(
            joined("lena@example.com", "<Iena@example.com>").0,
            "<lena@example.com>"
        );
        assert_eq!(joined("x0Pq7lmZ", "TOKEN=xOPq71mZ").0, "TOKEN=x0Pq7lmZ");
    }

    #[test]
    fn a_word_that_is_cut_off_is_completed() {
        let expected = ("To lena@example.com".to_owned(), "today".to_owned());
        assert_eq!(
            joined("To lena@example.com today", "To lena@exa..."),
            expected
        );
    }

    #[test]
    fn other_text_in_the_same_place_is_not_overwritten() {
        assert_eq!(
            joined("Settings", "415-555-0100"),
            ("415-555-0100".into(), "Settings".into())
        );
        assert_eq!(
            joined("Please call me", "Please call 4155550100").0,
            "Please call 4155550100"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn only_a_stray_letter_or_two_is_ever_dropped(shown in "[ab1 é\n]{0,20}", read in "[abl é]{0,20}") {
            let word = |text: &str| Word::new(text.to_owned(), PixelRect::default(), true);
            let mut words: Vec<_> = read.split_whitespace().map(word).collect();
            respell(&shown, &mut words);
            for (word, before) in words.iter().zip(read.split_whitespace()) {
                prop_assert!(!word.text.expose().is_empty() || before.chars().count() <= 2);
            }
        }
    }
}
