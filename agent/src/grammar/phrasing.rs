//! The table's phrasings, and how they are matched. table.toml explains the notation.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::slots::Slot;
use super::words::Words;

pub(super) type Values = BTreeMap<String, Value>;
/// What a name in angle brackets or braces stands for.
pub(super) type Names<'a> = &'a dyn Fn(char, &str) -> Option<Part>;

#[derive(Clone)]
pub(super) enum Part {
    Word(String),
    Choice(Arc<[Vec<Part>]>),
    Slot(String, Slot),
    /// Takes no word, and gives a slot this value.
    Set(String, Value),
}

impl Part {
    /// `None` if brackets don't pair, or a name is unknown.
    pub(super) fn parse(text: &str, names: Names<'_>) -> Option<Self> {
        let text = text.trim().replace([';', '\n'], "|");
        choice(&mut text.as_str(), None, names)
    }

    /// The slots' values, if it fits all of the words.
    pub(super) fn fit(&self, words: Words<'_>) -> Option<Values> {
        walk(std::slice::from_ref(self), words, 0, &|at| {
            (at == words.len()).then(Values::new)
        })
    }
}

fn choice(rest: &mut &str, closer: Option<char>, names: Names<'_>) -> Option<Part> {
    let mut options = vec![Vec::new()];
    loop {
        let (plain, after) =
            rest.split_at(rest.find(|c| "|()[]<{".contains(c)).unwrap_or(rest.len()));
        options.last_mut()?.extend(
            plain
                .split_whitespace()
                .map(|word| Part::Word(word.to_owned())),
        );
        let mut letters = after.chars();
        let sign = letters.next();
        *rest = letters.as_str();
        let part = match sign {
            _ if sign == closer => break,
            Some('|') => {
                options.push(Vec::new());
                continue;
            }
            Some('(') => choice(rest, Some(')'), names)?,
            Some('[') => choice(rest, Some(']'), names)?,
            Some(opener @ ('<' | '{')) => {
                let name;
                (name, *rest) = rest.split_once(['>', '}'])?;
                names(opener, name)?
            }
            _ => return None,
        };
        options.last_mut()?.push(part);
    }
    // In "(show|show me) {name}", the slot would otherwise take "me".
    if closer.is_some() {
        options.sort_by_key(|option| {
            std::cmp::Reverse(
                option
                    .iter()
                    .take_while(|it| matches!(it, Part::Word(_)))
                    .count(),
            )
        });
    }
    options.extend((closer == Some(']')).then(Vec::new));
    Some(Part::Choice(options.into()))
}

/// Tries each way in which `parts` can start at `at`, until `then` accepts where one ends.
fn walk(
    parts: &[Part],
    words: Words<'_>,
    at: usize,
    then: &dyn Fn(usize) -> Option<Values>,
) -> Option<Values> {
    let Some((first, rest)) = parts.split_first() else {
        return then(at);
    };
    let go_on = |at| walk(rest, words, at, then);
    let with = |mut values: Values, name: &String, value| {
        values.insert(name.clone(), value);
        values
    };
    match first {
        Part::Word(word) => words
            .words
            .get(at)
            .filter(|it| it.plain == *word)
            .and_then(|_| go_on(at + 1)),
        Part::Choice(options) => options
            .iter()
            .find_map(|option| walk(option, words, at, &go_on)),
        Part::Set(name, value) => Some(with(go_on(at)?, name, value.clone())),
        Part::Slot(name, slot) => (at + 1..=words.len().min(at.saturating_add(slot.most_words)))
            .find_map(|end| {
                let values = go_on(end)?;
                Some(with(values, name, (slot.read)(words.part(at..end))?))
            }),
    }
}
