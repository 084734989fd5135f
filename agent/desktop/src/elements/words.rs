//! What an element says: its label, its value, and the running text under it.

use hushgate_policy::{Field, Role};

use super::tree::{Entry, Tree};
use super::{Element, is_control};
use crate::Area;
use crate::platform::{Layout, Node};

const MAX_LABEL: usize = 500;
const MAX_VALUE: usize = 4000;

/// Stands in an element's text for one of its children, such as a link or a recipient's token.
pub(super) const EMBEDDED: char = '\u{fffc}';

impl<H: Clone> Tree<H> {
    pub(super) fn element(&self, index: usize) -> Option<Element> {
        let Entry { node, shown, .. } = self.entries.get(index)?;
        let area = match node.role {
            Role::Row => self.above_inner_rows(index, (*shown)?)?,
            _ => (*shown)?,
        };
        let cells = self.entries[index].children.iter().copied();
        let cells = cells.filter(|cell| node.role == Role::Row && self.is_drawn_cell(*cell));
        let cells = cells.map(|cell| {
            Field::new(
                self.header_of(cell),
                shorten(self.cell_text(cell), MAX_LABEL),
            )
        });
        Some(Element {
            role: node.role,
            area,
            label: self.label(index),
            value: shorten(self.value(index), MAX_VALUE),
            url: node.url.clone().filter(|_| node.role == Role::Link),
            cells: cells.collect(),
        })
    }

    /// A folder's row reaches down over the folders in it, and a click there is one on them.
    fn above_inner_rows(&self, index: usize, area: Area) -> Option<Area> {
        let rows = self
            .descendants(index)
            .filter(|it| it.node.role == Role::Row);
        let Some(top) = rows
            .filter_map(|row| row.shown)
            .map(|it| it.y)
            .reduce(f64::min)
        else {
            return Some(area);
        };
        let is_a_tree = !self.entries[index].node.name.is_empty() || top <= area.y;
        let height = if is_a_tree { top - area.y } else { area.height };
        (height > 0.0).then_some(Area { height, ..area })
    }

    fn is_drawn_cell(&self, index: usize) -> bool {
        let cell = &self.entries[index];
        cell.node.layout == Layout::Cell && cell.shown.is_some()
    }

    /// The header of the column that an element lies in, or nothing.
    pub(super) fn header_of(&self, index: usize) -> &str {
        let mut lineage = std::iter::once(&self.entries[index]).chain(self.ancestors(index));
        let cell = lineage.find(|it| it.node.layout == Layout::Cell && !it.is_unsized());
        let table = lineage.find(|it| it.node.role == Role::List);
        let found = cell.zip(table).and_then(|(cell, table)| {
            let middle = cell.node.area?.center();
            let is_over = |header: &Area| (header.x..header.right()).contains(&middle.x);
            table.node.headers.iter().find(|(_, area)| is_over(area))
        });
        found.map_or("", |(header, _)| header)
    }

    fn cell_text(&self, index: usize) -> String {
        match self.entries[index].node.name.contains(EMBEDDED) {
            true => tidy(&self.prose(index)),
            false => Some(self.text_inside(index))
                .filter(|inside| !inside.is_empty() && self.entries[index].node.role != Role::Text)
                .unwrap_or_else(|| tidy(&self.entries[index].node.name)),
        }
    }

    /// The words inside an element, without those of the buttons and fields in it.
    pub(super) fn text_inside(&self, index: usize) -> String {
        let is_prose = |node: &Node<H>| !is_control(node.role) || is_wording(node.role);
        let parts = self.in_order(index, |node| !is_prose(node));
        let words = parts.iter().skip(1).filter_map(|part| {
            let Entry { node, children, .. } = &self.entries[*part];
            (is_prose(node) && (node.role == Role::Text || children.is_empty()))
                .then_some(node.name.as_str())
        });
        tidy(&words.collect::<Vec<_>>().join(" "))
    }

    pub(super) fn label(&self, index: usize) -> String {
        let node = &self.entries[index].node;
        let label = match tidy(&node.name) {
            _ if node.role == Role::Row && node.name.contains(EMBEDDED) => tidy(&self.prose(index)),
            name if name.is_empty() && !node.role.takes_text() && node.role != Role::Terminal => {
                Some(self.text_inside(index))
                    .filter(|text| !text.is_empty())
                    .unwrap_or_else(|| in_words(&node.identifier))
            }
            name => name,
        };
        match node.role {
            Role::Text => label,
            _ => shorten(label, MAX_LABEL),
        }
    }

    pub(super) fn value(&self, index: usize) -> String {
        let node = &self.entries[index].node;
        match node.role {
            Role::SecureField => String::new(),
            Role::Terminal => node.value.rsplit('\n').next().unwrap_or("").to_owned(),
            Role::Row | Role::Tab if node.selected => "selected".to_owned(),
            Role::TextArea if node.keeps_text_in_children() => self.prose(index),
            _ if node.value.contains(EMBEDDED) => {
                // Tokens are buttons in some apps, so every leaf counts here.
                let leaves = self.descendants(index).filter(|it| it.children.is_empty());
                let words = leaves.map(|it| tidy(&format!("{} {}", it.node.name, it.node.value)));
                let mut parts: Vec<String> = words.filter(|word| !word.is_empty()).collect();
                let inside = parts.join(" ");
                let own = node.value.split(EMBEDDED).map(tidy);
                parts.extend(own.filter(|text| !inside.contains(text)));
                parts.join(" ")
            }
            _ => node.own_value(),
        }
    }

    /// All the text under an element: a line for each block, and `| a | b |` for a table's row.
    pub(super) fn prose(&self, index: usize) -> String {
        let mut text = String::new();
        self.write_inside(index, &mut text);
        let lines = text.lines().map(str::trim_end);
        lines.collect::<Vec<_>>().join("\n").trim().to_owned()
    }

    fn write(&self, index: usize, text: &mut String) {
        let Entry { node, children, .. } = &self.entries[index];
        let start_line = |text: &mut String| {
            text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
        };
        let cells = children
            .iter()
            .filter(|it| self.entries[**it].node.layout == Layout::Cell);
        let cells = cells.map(|cell| tidy(&self.prose(*cell)).replace('|', "¦"));
        if node.layout != Layout::Inline {
            start_line(text);
        }
        match node.role {
            Role::SecureField => {}
            Role::Row if cells.clone().nth(1).is_some() => {
                *text += &format!("| {} |", cells.collect::<Vec<_>>().join(" | "));
            }
            role if role.takes_text() => {
                *text += &format!("{}: {}", tidy(&node.name), self.value(index))
            }
            _ => self.write_inside(index, text),
        }
        if node.layout != Layout::Inline {
            start_line(text);
        }
    }

    fn write_inside(&self, index: usize, text: &mut String) {
        let Entry { node, children, .. } = &self.entries[index];
        let is_own_text = node.role == Role::Text || node.name.contains(EMBEDDED);
        let own = match node.role {
            Role::TextArea => &node.value,
            _ if is_own_text || children.is_empty() => &node.name,
            _ => "",
        };
        // Where the children hold all of the text, the parent's copy of it has gaps for only some.
        let gaps = own.matches(EMBEDDED).count();
        let own = if gaps < children.len() && node.role == Role::TextArea {
            ""
        } else {
            own
        };
        let mut children = children.iter().copied();
        for (number, piece) in own.split(EMBEDDED).enumerate() {
            if let Some(child) = (number > 0).then(|| children.next()).flatten() {
                self.write(child, text);
            }
            *text += piece;
        }
        if own.is_empty() {
            children.for_each(|child| self.write(child, text));
        }
    }
}

impl<H> Node<H> {
    /// Whether this is an editor whose paragraphs are elements of their own.
    pub(super) fn keeps_text_in_children(&self) -> bool {
        self.value.contains(EMBEDDED) || (self.value.is_empty() && !self.children.is_empty())
    }

    pub(super) fn own_value(&self) -> String {
        let typed = Some(&self.value).filter(|typed| !typed.is_empty());
        let all: Vec<_> = self
            .tokens
            .iter()
            .chain(typed)
            .map(String::as_str)
            .collect();
        all.join(", ")
    }
}

/// Controls whose text reads as part of the sentence or list around them.
fn is_wording(role: Role) -> bool {
    matches!(role, Role::Link | Role::Row)
}

/// "send message" for `btnSendMessage`, and nothing for an identifier that says only what it is.
fn in_words(identifier: &str) -> String {
    const EMPTY: [&str; 14] = [
        "button",
        "btn",
        "icon",
        "image",
        "action",
        "primary",
        "secondary",
        "main",
        "default",
        "tool",
        "toolbar",
        "item",
        "control",
        "view",
    ];
    let letters: Vec<_> = identifier.chars().collect();
    let runs = letters.chunk_by(|a, b| a.is_alphabetic() && b.is_lowercase());
    let words = runs.map(|run| String::from_iter(run).to_lowercase());
    // A generated one has digits, and any word in it is chance.
    let is_telling = |word: &String| {
        word.len() > 2
            && !EMPTY.contains(&word.as_str())
            && !letters.iter().any(char::is_ascii_digit)
    };
    words.filter(is_telling).collect::<Vec<_>>().join(" ")
}

/// One line, with single spaces.
pub(super) fn tidy(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c == EMBEDDED);
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

/// Cuts after a line or a plain word. Half an address or card number would no longer be
/// recognised and masked.
fn shorten(mut text: String, limit: usize) -> String {
    if text.len() > limit {
        let bytes = text.as_bytes();
        let is_gap = |at: &usize| {
            bytes[*at] == b'\n' || (bytes[*at] == b' ' && bytes[*at - 1].is_ascii_lowercase())
        };
        let cut = (1..=limit).rfind(is_gap);
        text.truncate(cut.unwrap_or(text.len()));
    }
    text
}
