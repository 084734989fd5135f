//! A copy of part of an accessibility tree, read a level at a time so that calls can overlap.

use std::ops::Range;
use std::time::{Duration, Instant};

use hushgate_policy::Role;

use super::{Element, is_control};
use crate::platform::{Node, Platform, Reach};
use crate::{Area, Result};

const MAX_NODES: usize = 6000;
const MAX_DEPTH: usize = 100;
const TIME_LIMIT: Duration = Duration::from_secs(8);
const BATCH: usize = 256;
const MAX_LABEL: usize = 500;
const MAX_VALUE: usize = 4000;

/// Stands in an element's text for one of its children, such as a recipient's token.
pub(super) const EMBEDDED: char = '\u{fffc}';

pub(super) struct Tree<H> {
    /// Parents come before their children.
    pub entries: Vec<Entry<H>>,
    pub complete: bool,
}

pub(super) struct Entry<H> {
    pub handle: H,
    pub node: Node<H>,
    pub parent: Option<usize>,
    /// The part of the node that its window and scrolling ancestors leave in view.
    pub shown: Option<Area>,
    children: Range<usize>,
    /// What the node's children are cut off at.
    clip: Area,
}

impl<H> Entry<H> {
    /// A wrapper with no size of its own may still hold things that are in view.
    fn may_show_children(&self) -> bool {
        let sized = self
            .node
            .area
            .is_some_and(|area| area.width * area.height > 0.0);
        !self.node.out_of_view && (self.shown.is_some() || !sized)
    }
}

impl<H: Clone> Tree<H> {
    /// Reads `roots`, and the children of each entry for which `descend` holds.
    pub(super) fn walk<P: Platform<Handle = H>>(
        platform: &P,
        roots: Vec<H>,
        window: Area,
        descend: impl Fn(&Entry<H>) -> bool,
    ) -> Result<Self> {
        Self::read(platform, roots, window, Reach::All, descend)
    }

    /// Reads what is in view under `root`.
    pub(super) fn in_view<P: Platform<Handle = H>>(
        platform: &P,
        root: H,
        window: Area,
    ) -> Result<Self> {
        Self::read(
            platform,
            vec![root],
            window,
            Reach::InView,
            Entry::may_show_children,
        )
    }

    fn read<P: Platform<Handle = H>>(
        platform: &P,
        roots: Vec<H>,
        window: Area,
        reach: Reach,
        descend: impl Fn(&Entry<H>) -> bool,
    ) -> Result<Self> {
        let deadline = Instant::now() + TIME_LIMIT;
        let mut tree = Self {
            entries: Vec::new(),
            complete: true,
        };
        let mut level: Vec<_> = roots.into_iter().map(|root| (None, root)).collect();
        for _ in 0..MAX_DEPTH {
            let first = tree.entries.len();
            for batch in level.chunks(BATCH) {
                if tree.entries.len() >= MAX_NODES || Instant::now() > deadline {
                    tree.complete = false;
                    return Ok(tree);
                }
                let handles: Vec<H> = batch.iter().map(|(_, handle)| handle.clone()).collect();
                for ((parent, handle), node) in
                    batch.iter().zip(platform.describe(&handles, reach)?)
                {
                    if let Some(node) = node {
                        tree.push(*parent, handle.clone(), node, window);
                    }
                }
            }
            let added = tree.entries.iter().enumerate().skip(first);
            level = added
                .filter(|(_, entry)| descend(entry))
                .flat_map(|(index, entry)| {
                    let children = entry.node.children.iter();
                    children.map(move |child| (Some(index), child.clone()))
                })
                .collect();
            if level.is_empty() {
                return Ok(tree);
            }
        }
        tree.complete = false;
        Ok(tree)
    }

    /// Reads one element and all that it holds.
    pub(super) fn under<P: Platform<Handle = H>>(
        platform: &P,
        handle: &H,
        window: Area,
    ) -> Result<Self> {
        Self::walk(platform, vec![handle.clone()], window, |_| true)
    }

    fn push(&mut self, parent: Option<usize>, handle: H, node: Node<H>, window: Area) {
        let index = self.entries.len();
        let mut clip = window;
        if let Some(parent) = parent {
            let parent = &mut self.entries[parent];
            if parent.children.is_empty() {
                parent.children.start = index;
            }
            parent.children.end = index + 1;
            clip = parent.clip;
        }
        let shown = node.area.filter(|_| !node.out_of_view);
        let shown = shown.and_then(|area| area.intersect(clip));
        self.entries.push(Entry {
            handle,
            parent,
            shown,
            children: 0..0,
            clip: shown.filter(|_| node.clips).unwrap_or(clip),
            node,
        });
    }

    /// `from` and its descendants in reading order, without what lies under a `closed` one.
    pub(super) fn in_order(&self, from: usize, closed: impl Fn(&Node<H>) -> bool) -> Vec<usize> {
        let mut order = Vec::new();
        let mut pending = vec![from];
        while let Some(index) = pending.pop() {
            let Some(entry) = self.entries.get(index) else {
                continue;
            };
            order.push(index);
            if index == from || !closed(&entry.node) {
                pending.extend(entry.children.clone().rev());
            }
        }
        order
    }

    pub(super) fn ancestors(&self, index: usize) -> impl Iterator<Item = &Node<H>> {
        std::iter::successors(self.entries[index].parent, |i| self.entries[*i].parent)
            .map(|index| &self.entries[index].node)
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
        let mut label = tidy(&node.name);
        if label.is_empty() && !node.role.takes_text() && node.role != Role::Terminal {
            label = self.text_inside(index);
        }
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
            _ if node.value.contains(EMBEDDED) => {
                // Tokens are buttons in some apps, so every leaf counts here.
                let leaves = self.in_order(index, |_| false).into_iter().skip(1);
                let words = leaves
                    .map(|part| &self.entries[part])
                    .filter(|entry| entry.children.is_empty())
                    .map(|entry| tidy(&format!("{} {}", entry.node.name, entry.node.value)));
                let mut parts: Vec<String> = words.filter(|word| !word.is_empty()).collect();
                let inside = parts.join(" ");
                let own = node.value.split(EMBEDDED).map(tidy);
                parts.extend(own.filter(|text| !inside.contains(text)));
                parts.join(" ")
            }
            _ => node.value.clone(),
        }
    }

    pub(super) fn element(&self, index: usize) -> Option<Element> {
        let Entry { node, shown, .. } = self.entries.get(index)?;
        Some(Element {
            role: node.role,
            area: (*shown)?,
            label: self.label(index),
            value: shorten(self.value(index), MAX_VALUE),
            url: node.url.clone().filter(|_| node.role == Role::Link),
        })
    }
}

/// Controls whose text reads as part of the sentence or list around them.
fn is_wording(role: Role) -> bool {
    matches!(role, Role::Link | Role::Row)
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
