//! Which characters "the last two words" or a phrase stands for.

use std::ops::Range;

use hushgate_desktop::Caret;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unit {
    Character,
    Word,
    Sentence,
    Line,
    Paragraph,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Which {
    Previous,
    Next,
    This,
    First,
    All,
    /// The selection, or else what was last dictated.
    That,
    /// Only the caret, at the selection's end.
    None,
    /// Where the caret was before an edit.
    Back,
}

fn is_in_a_word(text: &[char], at: usize) -> bool {
    let is_letter = |at: usize| text.get(at).is_some_and(|it| it.is_alphanumeric());
    is_letter(at)
        || ("'’-.@_".contains(text[at]) && is_letter(at.wrapping_sub(1)) && is_letter(at + 1))
}

/// Each unit of the text, without the space around it.
fn units(text: &[char], unit: Unit) -> Vec<Range<usize>> {
    let ends_a_sentence = |at: usize| {
        let stop = text[..=at].iter().rposition(|it| !"\"”’')".contains(*it));
        let word = |stop: usize| {
            String::from_iter(
                text[..stop]
                    .iter()
                    .rev()
                    .take_while(|it| it.is_alphabetic()),
            )
            .to_lowercase()
        };
        // Mr, Mrs, Ms, Dr, St and an initial, backwards.
        let is_short = |stop| {
            text[stop] == '.'
                && (["rm", "srm", "sm", "rd", "ts"].contains(&&*word(stop))
                    || (word(stop).len() == 1 && text[stop - 1].is_uppercase()))
        };
        stop.is_some_and(|stop| ".?!".contains(text[stop]) && !is_short(stop))
            && text.get(at + 1).is_none_or(|it| it.is_whitespace())
    };
    let (mut all, mut start) = (Vec::new(), None);
    for at in 0..text.len() {
        let is_inside = match unit {
            Unit::Character => true,
            Unit::Word => is_in_a_word(text, at),
            _ => text[at] != '\n' && (start.is_some() || !text[at].is_whitespace()),
        };
        if is_inside {
            start = start.or(Some(at));
        }
        if !is_inside || unit == Unit::Character || (unit == Unit::Sentence && ends_a_sentence(at))
        {
            all.extend(start.take().map(|start| start..at + usize::from(is_inside)));
        }
    }
    all.extend(start.map(|start| start..text.len()));
    all
}

pub(super) fn of_units(
    caret: &Caret,
    which: Which,
    unit: Unit,
    count: usize,
) -> Option<Range<usize>> {
    let (all, at) = (units(&caret.text, unit), &caret.selection);
    let before = all.partition_point(|it| it.start < at.start);
    let (first, last) = match which {
        Which::First => (0, count),
        Which::Next => {
            let next = all.partition_point(|it| it.start < at.end);
            (next, next + count)
        }
        Which::This
            if unit != Unit::Character
                && all.get(before).is_some_and(|it| it.start == at.start) =>
        {
            (before, before + count)
        }
        _ => (before.saturating_sub(count), before),
    };
    let chosen = all.get(first..last.min(all.len()))?;
    Some(chosen.first()?.start..chosen.last()?.end)
}

/// The nearest place before the caret that has these words, or else the first after it.
pub(super) fn of_phrase(caret: &Caret, phrase: &str) -> Option<Range<usize>> {
    let plain = |text: &[char], word: &Range<usize>| {
        String::from_iter(&text[word.clone()])
            .to_lowercase()
            .replace('’', "'")
    };
    let phrase: Vec<_> = phrase.chars().collect();
    let wanted: Vec<_> = units(&phrase, Unit::Word)
        .iter()
        .map(|word| plain(&phrase, word))
        .collect();
    let words = units(&caret.text, Unit::Word);
    let places = words.windows(wanted.len().max(1)).filter(|run| {
        run.iter()
            .map(|word| plain(&caret.text, word))
            .eq(wanted.iter().cloned())
    });
    let (before, after): (Vec<_>, Vec<_>) = places
        .map(|run| run[0].start..run[run.len() - 1].end)
        .partition(|it| it.start < caret.selection.end);
    before.last().or(after.first()).cloned()
}

/// With the space that deleting it would leave over.
pub(super) fn with_gap(text: &[char], span: Range<usize>) -> Range<usize> {
    let (before, after) = (
        span.start.checked_sub(1).map(|at| text[at]),
        text.get(span.end),
    );
    match (before, after) {
        (Some(' '), after) if after.is_none_or(|it| !it.is_alphanumeric()) => {
            span.start - 1..span.end
        }
        (None | Some('\n'), Some(' ')) => span.start..span.end + 1,
        _ => span,
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// `|` is the caret.
    pub(crate) fn caret(text: &str) -> Caret {
        let at = text.chars().position(|it| it == '|').unwrap();
        Caret {
            text: text.chars().filter(|it| *it != '|').collect(),
            selection: at..at,
        }
    }

    #[test]
    fn units_and_phrases_are_found_from_the_caret() {
        let caret = caret("Dr. Núñez can't come. It's the 2.5 hour| one, at the hall!\nThe end");
        let text = |span: Option<Range<usize>>| {
            span.map(|span| String::from_iter(&caret.text[span]))
                .unwrap_or_default()
        };
        for (which, unit, count, wanted) in [
            (Which::Previous, Unit::Word, 2, "2.5 hour"),
            (Which::Next, Unit::Word, 1, "one"),
            (Which::Previous, Unit::Character, 3, "our"),
            (Which::First, Unit::Sentence, 1, "Dr. Núñez can't come."),
            (
                Which::This,
                Unit::Sentence,
                1,
                "It's the 2.5 hour one, at the hall!",
            ),
            (Which::Next, Unit::Paragraph, 9, "The end"),
        ] {
            assert_eq!(text(of_units(&caret, which, unit, count)), wanted);
        }
        assert_eq!(of_phrase(&caret, "The"), Some(27..30));
        assert_eq!(
            text(of_phrase(&caret, "one at").map(|it| with_gap(&caret.text, it))),
            " one, at"
        );
        assert_eq!(
            [of_phrase(&caret, "hal"), of_phrase(&caret, "?")],
            [None, None]
        );
    }
}
