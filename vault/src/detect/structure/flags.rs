//! A command's flag labels its argument: `--last-name Rivers`, `-PostalCode 97214`.

use super::Labelled;
use super::keys::quoted;
use crate::labels::Field;
use crate::text::{Gap, Shape, Text};

/// In tokens.
const LONGEST: usize = 9;
/// After these, a word is as often a package's or a file's name: `pip install --user numpy`.
const SWITCHES: &[&str] = &["user", "login", "handle", "zip"];

/// The argument of the flag that starts at `dash`.
pub(super) fn argument(text: &Text, dash: usize) -> Option<Labelled> {
    let first = dash + 1 + usize::from(text.is_mark(dash + 1, "-"));
    let end_of = |start: usize| (start + 1..=start + LONGEST).find(|at| !text.glued(*at));
    let start = end_of(dash).filter(|it| *it > first && text.at(first).is_word())?;
    // A program's help sets its remarks further off.
    let space = text
        .at(start)
        .range()
        .start
        .checked_sub(text.at(start - 1).range().end);
    if space != Some(1) || text.at(start).gap != Gap::Space || !text.at(start - 1).is_alphanumeric()
    {
        return None;
    }
    let key = text.written(first..start);
    let field = Field::after_key(key).or_else(|| Field::after_joined_key(key))?;
    if text.is_mark(start, "\"'") {
        return Some((field, quoted(text, start)?));
    }
    let end = (start + 1..end_of(start)?)
        .find(|at| !text.at(*at).is_alphanumeric() && !text.joins(*at, "-'./_"));
    let tokens = start..end.or(end_of(start))?;
    // Help has `--surname NAME`, and prose "with --surname and".
    let is_a_value = match text.at(start).shape {
        Shape::Title | Shape::Digits | Shape::Mixed => true,
        Shape::Lower => !text.is_plain_word(start),
        _ => false,
    };
    let is_a_switch = start == first + 1 && text.is(first, SWITCHES) && !text.at(start).is_digits();
    (is_a_value && !is_a_switch && !field.needs_bounds()).then_some((field, tokens))
}
