//! `"lastName": "Rivers"`, `zip=97214`, `Surname: Rivers`, `Surname - Rivers` and `<zip>97214</zip>`.

use std::ops::Range;

use super::Labelled;
use crate::labels::{Field, is_a_full_name, is_certain, meant};
use crate::lexicon::Class;
use crate::name_words::is_code;
use crate::text::{Gap, Text, before};

const LONGEST_KEY: usize = 7;
const LONGEST_VALUE: usize = 24;
/// In tokens, how far off the next key of a record may be.
const NEAR: usize = 12;

/// Where an arrow or a row of dots that ends at `mark` begins. Three dots are prose.
fn start_of_marks(text: &Text, mark: usize) -> Option<usize> {
    if !text.is_mark(mark, ".") {
        let is_arrow = text.is_mark(mark, ">") && text.is_mark(before(mark, 1), "=");
        return Some(mark - usize::from(is_arrow));
    }
    if text.is_mark(mark + 1, ".") {
        return None;
    }
    let dots = (0..=mark)
        .rev()
        .take_while(|at| text.is_mark(*at, "."))
        .count();
    (dots > 3).then(|| mark + 1 - dots)
}

/// The last token of the key that the mark at `mark` follows, if it follows one.
pub(super) fn end_of_key(text: &Text, mark: usize) -> usize {
    // `"zip":`, `user[zip]=`, `**Zip**:`, `Zip *:`.
    let marks = (1..=3).take_while(|back| text.is_mark(before(mark, *back), "\"']*"));
    let last = before(mark, 1 + marks.count());
    // `Last name (as on passport):`, `First name(s):`.
    let is_a_remark = |open: &usize| {
        let is_a_call = text.glued(*open) && !text.is(open + 1, &["s"]);
        *open < last && !is_a_call && !text.is(open + 1, &["str", "string", "int"])
    };
    (text.other_bracket(last).filter(is_a_remark)).map_or(last, |open| before(open, 1))
}

/// The words before the mark at `mark`, without their quotes.
pub(super) fn key_before(text: &Text, mark: usize) -> Option<Range<usize>> {
    let last = end_of_key(text, mark);
    let in_key = |at: &usize| {
        (text.at(*at).is_alphanumeric()
            || text.is_mark(*at, "_-") && text.glued(at + 1)
            || text.joins(*at, "'"))
            && text.at(at + 1).gap <= Gap::Space
    };
    text.at(last).is_alphanumeric().then(|| {
        let earlier = (last.saturating_sub(LONGEST_KEY)..last).rev();
        earlier.take_while(in_key).last().unwrap_or(last)..last + 1
    })
}

/// `name.last` or `name][last`, for the key `last`.
fn with_outer_key(text: &Text, key: Range<usize>) -> Option<Range<usize>> {
    let is_link = |at: &usize| text.is_mark(*at, ".[]") || text.at(*at).is_digits();
    let mut earlier = (key.start.saturating_sub(LONGEST_KEY)..key.start).rev();
    let outer = earlier.find(|at| !is_link(at) || !text.glued(at + 1))?;
    (outer + 1 < key.start && text.glued(outer + 1)).then_some(outer..key.end)
}

/// `displayName`, in `<user displayName="…">`.
fn attribute(text: &Text, words: Range<usize>) -> Option<Range<usize>> {
    let start = words.clone().skip(1).rfind(|at| !text.glued(*at))?;
    let is_set = text.is_mark(words.end, "=") && text.glued(words.end);
    (is_set && text.is_mark(before(words.start, 1), "<")).then_some(start..words.end)
}

/// What stands between the quote at `open` and its match.
pub(super) fn quoted(text: &Text, open: usize) -> Option<Range<usize>> {
    let closes = |at: &usize| text.word(*at) == text.word(open) && !text.joins(*at, "'");
    // The text may be cut short, or be one leaf of JSON.
    let ends = || {
        within(text, open + 1)
            .last()
            .filter(|last| last + 1 == text.len())
    };
    Some(
        open + 1
            ..within(text, open + 1)
                .find(closes)
                .or_else(|| ends().map(|last| last + 1))?,
    )
}

/// The tokens from `start` that one value may take up.
fn within<'t>(text: &'t Text, start: usize) -> impl Iterator<Item = usize> + 't {
    (start..start + LONGEST_VALUE)
        .take_while(move |at| *at == start || text.at(*at).gap <= Gap::Space)
}

/// The value after the mark at `mark`, if the key before it is a known one.
pub(super) fn value_after(text: &Text, mark: usize) -> Option<Labelled> {
    if text.at(mark + 1).gap >= Gap::Line || text.is_mark(mark + 1, ":=/") {
        return None;
    }
    let first_mark = start_of_marks(text, mark)?;
    let key = key_before(text, first_mark)?;
    let (key_start, last) = (key.start, text.at(key.end - 1));
    let is_element = text.is_mark(first_mark, ">");
    if last.is_digits() && last.len() > 1 || is_element && !text.is_mark(before(key.start, 1), "<")
    {
        return None;
    }
    let joined = || Field::after_joined_key(text.word(end_of_key(text, first_mark)));
    let field = match is_element {
        true => {
            key_element_before(text, key.start - 1).or_else(|| Field::after_key(text.written(key)))
        }
        false => Field::after_key(among_its_neighbours(text, key.clone())).or_else(|| {
            let other = with_outer_key(text, key.clone()).or_else(|| attribute(text, key))?;
            Field::after_key(text.written(other))
        }),
    }
    .or_else(joined)?;

    let start = mark + 1;
    let tokens = if is_element {
        // A command's help has `<address> [--depth <n>]`.
        let end = within(text, start).find(|at| text.is_mark(*at, "<"))?;
        (text.is_mark(end + 1, "/") || text.glued(end)).then_some(start..end)?
    } else if text.is_mark(start, "\"'") {
        quoted(text, start)?
    } else if field.is_street() && field.is_certain() && text.is_mark(mark, ":") {
        house_name(text, start)?
    } else {
        // With spaces around it, an equals sign is a program's, and a street is the address finder's.
        let is_assignment = text.is_mark(first_mark, "=")
            && !(first_mark == mark && text.glued(mark) && text.glued(start))
            && !(text.at(start).is_digits() && text.at(start).len() > 3);
        if is_assignment
            || field.needs_bounds()
            || text.glued(start + 1) && text.is_mark(start + 1, "(<[")
        {
            return None;
        }
        // `user.name=Ana Pond`. A login has no capital.
        let is_a_name = is_a_full_name(text.written(start..start + 2))
            && text.at(start + 2).gap >= Gap::Line
            && !text.is_plain_word(start);
        let is_one_word = field.is_one_word() && !is_a_name;
        let carries_on = |at: &usize| {
            let token = text.at(*at);
            let is_next_key = text.is_mark(at + 1, ":=");
            text.joins(*at, "-'./_")
                || token.is_alphanumeric()
                    && (text.glued(*at)
                        || !is_one_word
                            && !is_next_key
                            && (token.is_capitalised() || token.has_digit()))
        };
        let end = within(text, start)
            .skip(1)
            .take_while(carries_on)
            .last()
            .unwrap_or(start)
            + 1;
        let is_variable = !field.is_one_word()
            && !text.at(start).has_digit()
            && (is_code(text, start)
                || !text.at(start).is_capitalised() && text.is_plain_word(start));
        let is_a_type = text.is_mark(end, "=") && text.at(end).gap == Gap::Space;
        (text.at(start).is_alphanumeric() && !is_variable && !is_a_type).then_some(start..end)?
    };
    // A dash parts other things too, so it counts only with the line to themselves. An answer ends its line.
    let is_a_line = text.at(key_start).gap >= Gap::Line && text.at(tokens.end).gap >= Gap::Line;
    let is_an_answer = text.at(tokens.end).gap >= Gap::Line && !text.has(start, Class::FUNCTION);
    if text.is_mark(mark, "-") && !is_a_line || text.is_mark(mark, "?") && !is_an_answer {
        return None;
    }
    // A translation has a label for its value.
    let value = text.written(tokens.clone());
    (!value.is_empty() && (!is_certain(value) || field.takes_as_surname(value)))
        .then_some((field, tokens))
}

/// `Rose Cottage`, to the end of its line. With a number, it is the address finder's.
fn house_name(text: &Text, start: usize) -> Option<Range<usize>> {
    let tokens = start..within(text, start).last()? + 1;
    let is_inside = |at: usize| text.at(at).is_word() || text.joins(at, "-'");
    (text.at(start).is_capitalised() && tokens.clone().all(is_inside)).then_some(tokens)
}

/// What a key stands for among the keys just before and after it: `Nom` above `Prénom`.
fn among_its_neighbours<'t>(text: &'t Text, key: Range<usize>) -> &'t str {
    let own = text.written(key.clone());
    if key.len() > 1 || !text.has(key.start, Class::GLOSSED | Class::PERSON_LABEL) {
        return own;
    }
    let is_a_mark = |at: &usize| text.is_mark(*at, ":=");
    let above = (key.start.saturating_sub(NEAR)..key.start).rfind(is_a_mark);
    let below = (key.end..key.end + NEAR).filter(is_a_mark).nth(1);
    // The value before a key on one line may be taken as part of it, so its last word is tried too.
    let keys = [above, below]
        .into_iter()
        .flatten()
        .filter_map(|mark| key_before(text, mark));
    let keys = keys.flat_map(|it| [text.written(it.end - 1..it.end), text.written(it)]);
    meant(own, &Vec::from_iter(keys))
}

/// A property list has `<key>ZIP</key>` before the element that opens at `open`.
fn key_element_before(text: &Text, open: usize) -> Option<Field> {
    let end = open.checked_sub(4)?;
    if !text.is(end + 2, &["key"]) || !text.is_mark(end + 1, "/") {
        return None;
    }
    Field::after_key(text.written(key_before(text, end)?))
}
