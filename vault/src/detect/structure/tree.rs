//! What lies inside what, by brackets, by indentation or by tags. A screen shows a part of a file, and
//! a mail has one among prose, so nothing here needs a text to be well formed.

use std::ops::Range;

use super::cells::line_end;
use super::keys::{key_before, quoted};
use crate::text::{Gap, Shape, Text, before, slice};

/// In tokens.
const LONGEST_BARE: usize = 24;
/// How many open elements a closing tag may skip, as HTML's do.
const MOST_UNCLOSED: usize = 8;

/// A list, an object, an element, or one of their members.
pub(super) struct Node {
    /// It comes earlier.
    pub(super) parent: Option<usize>,
    pub(super) key: Option<Range<usize>>,
    pub(super) value: Option<Range<usize>>,
}

struct Tree<'t> {
    text: &'t Text<'t>,
    nodes: Vec<Node>,
}

pub(super) fn read(text: &Text) -> Vec<Node> {
    let nodes = Vec::new();
    let mut tree = Tree { text, nodes };
    if text.has_any_mark("[{") {
        tree.read_brackets();
    }
    if text.has_any_mark(":") && (text.has_lines || text.is_mark(0, "-")) {
        tree.read_indentation();
    }
    if text.has_any_mark("<") {
        tree.read_tags();
    }
    tree.nodes
}

impl Tree<'_> {
    fn add(
        &mut self,
        parent: Option<usize>,
        key: Option<Range<usize>>,
        value: Option<Range<usize>>,
    ) -> usize {
        self.nodes.push(Node { parent, key, value });
        self.nodes.len() - 1
    }

    /// JSON, and most languages' literals. Brackets in strings count too, since JSON may be in one.
    fn read_brackets(&mut self) {
        let text = self.text;
        let (mut open, mut value_end) = (Vec::<(usize, u8)>::new(), 0);
        for (index, token) in text.tokens().iter().enumerate() {
            let Shape::Mark(mark) = token.shape else {
                continue;
            };
            if matches!(mark, b'[' | b'{') {
                let lead = before(index, 1);
                let key = text.is_mark(lead, ":=>").then(|| key_before(text, lead));
                let parent = open.last().map(|(node, _)| *node);
                open.push((self.add(parent, key.flatten(), None), mark));
            } else if matches!(mark, b']' | b'}') {
                open.pop();
            }
            let (parent, key) = match (mark, open.last()) {
                _ if index < value_end => continue,
                (b'[' | b',', Some(&(list, b'['))) => (list, None),
                (b':', Some(&(object, b'{'))) if let Some(key) = key_before(text, index) => {
                    (object, Some(key))
                }
                _ => continue,
            };
            // Here a bare word is a variable.
            if (text.is_mark(index + 1, "\"'") || text.at(index + 1).is_digits())
                && let Some(value) = scalar(text, index)
            {
                value_end = value.end;
                self.add(Some(parent), key, Some(value));
            }
        }
    }

    /// YAML, and whatever else sets its parts further in.
    fn read_indentation(&mut self) {
        let text = self.text;
        // Each line that later ones may lie in, with its depth. What lies in code or prose has no parent.
        let mut open = Vec::<(Option<usize>, usize)>::new();
        for first in (0..text.len()).filter(|at| text.at(*at).gap >= Gap::Line) {
            let above = slice(text.as_str(), 0..text.at(first).range().start);
            let margin = above.trim_end_matches([' ', '\t']).len();
            let column = |at: usize| text.at(at).range().start - margin;
            let is_item = text.is_mark(first, "-") && text.at(first + 1).gap != Gap::None;
            // A list may stand as far out as its key.
            let depth = column(first) + usize::from(is_item);
            open.truncate(open.partition_point(|(_, outer)| *outer < depth));
            let mut parent = open.last().and_then(|(node, _)| *node);
            let line = first + usize::from(is_item)..line_end(text, first);
            let colon = (line.clone()).find(|at| text.is_mark(*at, ":") && !text.glued(at + 1));
            if is_item {
                let value = (colon.is_none() && !line.is_empty()).then(|| scalar(text, first));
                parent = Some(self.add(parent, None, value.flatten()));
                open.push((parent, depth));
            }
            let mut opened = None;
            if let Some(colon) = colon
                && let Some(key) = key_before(text, colon)
            {
                if colon + 1 == line.end {
                    opened = Some(self.add(parent, Some(key), None));
                } else if parent.is_some() && !text.is_mark(colon + 1, "[{") {
                    self.add(parent, Some(key), scalar(text, colon));
                }
            }
            if !line.is_empty() {
                open.push((opened, column(line.start)));
            }
        }
    }

    /// XML. An attribute is a member of its element.
    fn read_tags(&mut self) {
        let text = self.text;
        let (mut open, mut is_in_tag) = (Vec::<(usize, u64)>::new(), false);
        for (index, token) in text.tokens().iter().enumerate() {
            let parent = open.last().map(|(node, _)| *node);
            match token.shape {
                Shape::Mark(b'<') if text.is_mark(index + 1, "/") => {
                    let name = element_name(text, index + 2).map(|it| text.at(it.start).hash);
                    let mut near = open.iter().rev().take(MOST_UNCLOSED);
                    let closed = near.position(|(_, it)| Some(*it) == name);
                    open.truncate(open.len() - closed.map_or(0, |it| it + 1));
                }
                Shape::Mark(b'<') if let Some(name) = element_name(text, index + 1) => {
                    let hash = text.at(name.start).hash;
                    open.push((self.add(parent, Some(name), None), hash));
                    is_in_tag = true;
                }
                Shape::Mark(b'=') if is_in_tag && text.is_mark(index + 1, "\"'") => {
                    self.add(parent, Some(index - 1..index), quoted(text, index + 1));
                }
                Shape::Mark(b'>') if std::mem::take(&mut is_in_tag) => {
                    if text.is_mark(index - 1, "/") {
                        open.pop();
                    } else if let Some(element) = parent {
                        let end =
                            (index + 1..index + LONGEST_BARE).find(|at| text.is_mark(*at, "<"));
                        let end = end.filter(|it| *it > index + 1 && text.is_mark(it + 1, "/"));
                        self.nodes[element].value = end.map(|end| index + 1..end);
                    }
                }
                _ => {}
            }
        }
    }
}

/// Without its namespace.
fn element_name(text: &Text, first: usize) -> Option<Range<usize>> {
    let start = first + 2 * usize::from(text.joins(first + 1, ":"));
    let words = (start + 1..)
        .step_by(2)
        .take_while(|at| text.joins(*at, "_-"));
    (text.glued(first) && text.at(start).is_alphanumeric())
        .then(|| start..start + 1 + 2 * words.count())
}

/// The string or the number after the token `lead`, without its quotes.
pub(super) fn scalar(text: &Text, lead: usize) -> Option<Range<usize>> {
    let start = Some(lead + 1).filter(|it| *it < text.len())?;
    if text.is_mark(start, "\"'") {
        return quoted(text, start);
    }
    let rest = start + 1..start + LONGEST_BARE;
    let end = rest.clone().find(|at| text.at(*at).gap >= Gap::Line);
    // In YAML, a value has the rest of its line. Anywhere else, a bare word is a variable.
    let is_yaml =
        text.is_mark(lead, ":-") && !text.glued(start) && !text.is_mark(before(lead, 1), "\"'");
    let end = match end.filter(|end| is_yaml && !text.is_mark(end - 1, ",;{}()")) {
        Some(end) => end,
        None => (rest
            .into_iter()
            .find(|at| text.is_mark(*at, ",]}") || !text.glued(*at)))
        .filter(|_| text.at(start).is_digits())?,
    };
    Some(start..end)
}
