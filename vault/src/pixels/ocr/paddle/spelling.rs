//! From the reader's scores, for each class at each step along a line, to its letters.

/// The class for no letter.
const NOTHING: usize = 0;
/// So many times the usual distance between two letters leaves room for one that was skipped.
const HOLE: f32 = 2.2;
/// With a lower score for every letter, the room is a wide letter's own.
const GLIMPSED: f32 = 0.01;

#[derive(Clone, Copy)]
pub(super) struct Letter {
    pub(super) step: usize,
    pub(super) class: usize,
    pub(super) score: f32,
}

/// The last of the classes is the space.
pub(super) fn letters(scores: &[f32], classes: usize) -> Vec<Letter> {
    let likeliest = |step: usize, from: usize| {
        let scores = &scores[step * classes..][from..classes];
        // A step's scores add up to one, so the search through 18,000 classes mostly ends early.
        let best = (scores.iter().position(|it| *it > 0.5))
            .or_else(|| (0..scores.len()).min_by(|a, b| scores[*b].total_cmp(&scores[*a])));
        let best = best.unwrap_or(0);
        Letter {
            step,
            class: from + best,
            score: scores[best],
        }
    };
    let path = Vec::from_iter((0..scores.len() / classes).map(|step| likeliest(step, NOTHING)));
    // A letter lasts for one step or several.
    let one = |same: &[Letter]| Letter {
        score: same.iter().map(|it| it.score).fold(0.0, f32::max),
        ..same[0]
    };
    let letters = path.chunk_by(|a, b| a.class == b.class).map(one);
    let mut letters = Vec::from_iter(letters.filter(|it| it.class != NOTHING));

    // It can be sure of every letter of a word, and have passed over an at sign, or one of four fives.
    let is_a_space = |letter: &Letter| letter.class + 1 == classes;
    let in_words = (letters.windows(2)).filter(|pair| !pair.iter().any(is_a_space));
    let gaps = Vec::from_iter(in_words.map(|pair| pair[0].step..pair[1].step));
    let usual = gaps.iter().map(|it| it.len()).sum::<usize>() as f32 / gaps.len() as f32;
    let holes = gaps.iter().filter(|it| it.len() as f32 >= HOLE * usual);
    letters.extend(holes.filter_map(|hole| {
        let inside = (hole.start + 2..hole.end - 1).map(|step| likeliest(step, NOTHING + 1));
        // A wrong space would cut a value in two.
        let letters = inside.filter(|it| it.score >= GLIMPSED && !is_a_space(it));
        letters.max_by(|a, b| a.score.total_cmp(&b.score))
    }));
    letters.sort_by_key(|it| it.step);
    letters
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLASSES: &str = "_ab@ ";

    /// Each step is sure of its class. At a `?` it sees nothing, or perhaps an at sign.
    fn spelt(path: &str) -> String {
        let score = |step: char, class: char| match (step, class) {
            ('?', '_') => 0.95,
            ('?', '@') => 0.05,
            _ => f32::from(step == class),
        };
        let steps = path
            .chars()
            .flat_map(|step| CLASSES.chars().map(move |it| score(step, it)));
        let letters = letters(&Vec::from_iter(steps), CLASSES.len());
        letters
            .iter()
            .filter_map(|it| CLASSES.chars().nth(it.class))
            .collect()
    }

    #[test]
    fn a_letter_is_doubled_only_across_a_blank() {
        assert_eq!(spelt("_aab_b_ a_"), "abb a");
        assert_eq!(spelt("___"), "");
    }

    #[test]
    fn a_hole_in_a_word_gets_its_likeliest_letter() {
        assert_eq!(spelt("a_b_a___?__b_a_b_a"), "aba@baba");
        assert_eq!(spelt("a_b_a______b_a_b_a"), "abababa");
        assert_eq!(spelt("a_b_a?b_a_b_a"), "abababa");
        assert_eq!(spelt("a_b_a _?___b_a_b_a"), "aba baba");
    }
}
