//! Spoken words as the text to type: with their punctuation, and fitted to what is around the caret.

use hushgate_desktop::Caret;
use hushgate_gateway::masking::is_ordinary_word;

/// How a piece sits beside its neighbours.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Apart,
    Closes,
    Opens,
    Joins,
}

const MARKS: &[(&str, &str, Side)] = &[
    ("new paragraph", "\n\n", Side::Joins),
    ("new line", "\n", Side::Joins),
    ("newline", "\n", Side::Joins),
    ("period", ".", Side::Closes),
    ("full stop", ".", Side::Closes),
    ("comma", ",", Side::Closes),
    ("question mark", "?", Side::Closes),
    ("exclamation mark", "!", Side::Closes),
    ("exclamation point", "!", Side::Closes),
    ("colon", ":", Side::Closes),
    ("semicolon", ";", Side::Closes),
    ("semi colon", ";", Side::Closes),
    ("ellipsis", "…", Side::Closes),
    ("open quote", "\"", Side::Opens),
    ("close quote", "\"", Side::Closes),
    ("end quote", "\"", Side::Closes),
    ("open parenthesis", "(", Side::Opens),
    ("open bracket", "(", Side::Opens),
    ("open paren", "(", Side::Opens),
    ("close parenthesis", ")", Side::Closes),
    ("close bracket", ")", Side::Closes),
    ("close paren", ")", Side::Closes),
    ("hyphen", "-", Side::Joins),
    ("dash", "–", Side::Apart),
    ("slash", "/", Side::Joins),
    ("at sign", "@", Side::Joins),
    ("ampersand", "&", Side::Apart),
    ("percent sign", "%", Side::Closes),
    ("dollar sign", "$", Side::Opens),
];
/// After one of these, a mark's name is a noun.
const DETERMINERS: [&str; 9] = [
    "a", "an", "the", "this", "each", "every", "trial", "grace", "notice",
];
/// Capitalised only because they open a sentence. The dictionary lacks the short ones, and those that can be names.
const SMALL_WORDS: &str = "a an as at be by do he if in is it me my no of on or so to up us we and the but for not you she her his our can will may see with from then that this";
const STOPS: [char; 6] = ['.', ',', '?', '!', ':', ';'];

fn pieces(spoken: &str) -> Vec<(String, Side)> {
    let words: Vec<_> = spoken.split(' ').filter(|word| !word.is_empty()).collect();
    let plain: Vec<_> = words
        .iter()
        .map(|word| word.trim_matches(STOPS).to_lowercase())
        .collect();
    let (mut pieces, mut at, mut is_spoken) = (Vec::<(String, Side)>::new(), 0, false);
    while at < words.len() {
        let mark_at = |at: usize| {
            MARKS.iter().find(|(name, ..)| {
                plain
                    .get(at..at + name.split(' ').count())
                    .is_some_and(|it| it.join(" ") == *name)
            })
        };
        let is_noun = at > 0
            && (plain[at - 1] == "literal"
                || DETERMINERS.contains(&&*words[at - 1].to_lowercase()));
        match mark_at(at).filter(|_| !is_noun) {
            _ if plain[at] == "literal" && mark_at(at + 1).is_some() => at += 1,
            Some((name, mark, side)) => {
                // Whisper puts its own punctuation around a spoken one.
                if let Some((last, _)) = pieces.last_mut().filter(|_| !is_spoken) {
                    let own: &[char] = if mark.starts_with('\n') {
                        &[]
                    } else if mark.starts_with(STOPS) {
                        &STOPS
                    } else {
                        &[',']
                    };
                    last.truncate(last.trim_end_matches(own).len());
                }
                pieces.push(((*mark).to_owned(), *side));
                (at, is_spoken) = (at + name.split(' ').count(), true);
            }
            None => {
                pieces.push((
                    words[at].to_owned(),
                    if plain[at].is_empty() {
                        Side::Closes
                    } else {
                        Side::Apart
                    },
                ));
                (at, is_spoken) = (at + 1, false);
            }
        }
    }
    pieces
}

fn starts_a_sentence(before: &[char]) -> bool {
    before
        .iter()
        .rfind(|it| !" \t\"“”()".contains(**it))
        .is_none_or(|last| ".?!\n".contains(*last))
}

pub(super) fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

/// `caret` is `None` where the app does not tell its text.
pub(super) fn fitted(spoken: &str, caret: Option<&Caret>) -> String {
    let (before, after) = caret.map_or((&[][..], &[][..]), |it| {
        (&it.text[..it.selection.start], &it.text[it.selection.end..])
    });
    let mut text = before[before.len().saturating_sub(40)..].to_vec();
    let (start, pieces) = (text.len(), pieces(spoken));
    let is_quote_open = before
        .iter()
        .rev()
        .take_while(|it| **it != '\n')
        .filter(|it| **it == '"')
        .count()
        % 2
        == 1;
    let mut is_joined = text.last().is_none_or(|last| {
        last.is_whitespace() || "(“/-@$".contains(*last) || (*last == '"' && is_quote_open)
    });
    let mut follows_a_mark = true;
    for (word, side) in &pieces {
        let (lower, bare) = (
            word.to_lowercase(),
            word.trim_end_matches(STOPS).to_lowercase(),
        );
        let is_ordinary = capitalised(&lower) == *word
            && (is_ordinary_word(&bare) || SMALL_WORDS.split(' ').any(|it| it == bare));
        let word = match starts_a_sentence(&text) {
            true if *word == lower && !word.contains(['@', '/']) => capitalised(word),
            false if follows_a_mark && is_ordinary => lower,
            _ => word.clone(),
        };
        text.extend((!is_joined && matches!(side, Side::Apart | Side::Opens)).then_some(' '));
        text.extend(word.chars());
        (is_joined, follows_a_mark) = (
            matches!(side, Side::Opens | Side::Joins),
            *side != Side::Apart,
        );
    }
    // Whisper ends all that it hears with a full stop, also in the middle of the user's sentence.
    let goes_on = after
        .iter()
        .find(|it| **it != ' ')
        .is_some_and(|next| next.is_lowercase() || STOPS.contains(next));
    if goes_on
        && pieces
            .last()
            .is_some_and(|(word, side)| *side == Side::Apart && word.ends_with('.'))
    {
        text.pop();
    }
    text.extend(
        (!is_joined && (caret.is_none() || after.first().is_some_and(|it| it.is_alphanumeric())))
            .then_some(' '),
    );
    text[start..].iter().collect()
}

#[cfg(test)]
mod tests {
    use super::super::spans::tests::caret;
    use super::*;

    #[test]
    fn what_is_said_fits_the_text_around_it() {
        for (around, spoken, typed) in [
            (
                "|",
                "dear Ana comma new line thanks for the plan period",
                "Dear Ana,\nThanks for the plan.",
            ),
            ("|", "Hello, comma, World. Question mark.", "Hello, World?"),
            ("It rained.|", "we stayed in", " We stayed in"),
            (
                "I think|",
                "The trial period ends with Maria.",
                " the trial period ends with Maria.",
            ),
            ("Ask|", "Maria about it", " Maria about it"),
            ("We meet |at noon", "Tomorrow.", "tomorrow "),
            (
                "He said|",
                "open quote not yet close quote period New paragraph. then left",
                " \"not yet\".\n\nThen left",
            ),
            ("Done|", "Exclamation mark.", "!"),
            ("Add|", "one literal comma", " one comma"),
        ] {
            assert_eq!(fitted(spoken, Some(&caret(around))), typed);
        }
        assert_eq!(fitted("hello period", None), "Hello. ");
    }
}
