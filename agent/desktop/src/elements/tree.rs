//! A copy of part of an accessibility tree, read in batches so that calls can overlap, and within
//! a budget of nodes and time.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use hushgate_policy::Role;

use crate::platform::{Layout, Node, Reach, Sight};
use crate::{Area, Result};

const MAX_DEPTH: usize = 100;
const BATCH: usize = 256;
const BUDGET: (usize, Duration) = (6000, Duration::from_secs(8));
const WHOLE_PAGE_BUDGET: (usize, Duration) = (40_000, Duration::from_secs(25));

pub(super) struct Tree<H> {
    pub entries: Vec<Entry<H>>,
    pub complete: bool,
}

pub(super) struct Entry<H> {
    pub handle: H,
    pub node: Node<H>,
    pub parent: Option<usize>,
    /// The part of the node that its window and scrolling ancestors leave in view.
    pub shown: Option<Area>,
    pub children: Vec<usize>,
    /// What the node's children are cut off at.
    clip: Area,
}

impl<H> Entry<H> {
    /// A wrapper with no size of its own may still hold things that are in view.
    pub(super) fn is_unsized(&self) -> bool {
        self.node
            .area
            .is_none_or(|area| area.width <= 0.0 || area.height <= 0.0)
    }

    pub(super) fn may_show_children(&self) -> bool {
        !self.node.out_of_view && (self.shown.is_some() || self.is_unsized())
    }
}

impl<H: Clone> Tree<H> {
    /// Reads `roots`, and the children of each entry for which `descend` holds.
    pub(super) fn walk<P: Sight<Handle = H>>(
        platform: &P,
        roots: Vec<H>,
        bounds: Area,
        reach: Reach,
        descend: impl Fn(&Entry<H>) -> bool,
    ) -> Result<Self> {
        let is_page = reach == Reach::Whole;
        let (most_nodes, time) = if is_page { WHOLE_PAGE_BUDGET } else { BUDGET };
        let deadline = Instant::now() + time;
        let mut tree = Self {
            entries: Vec::new(),
            complete: true,
        };
        let mut waiting: VecDeque<_> = roots.into_iter().map(|root| (None, 0, root)).collect();
        while !waiting.is_empty() {
            if tree.entries.len() >= most_nodes || Instant::now() > deadline {
                tree.complete = false;
                break;
            }
            let batch: Vec<_> = waiting.drain(..waiting.len().min(BATCH)).collect();
            let handles: Vec<H> = batch.iter().map(|(.., handle)| handle.clone()).collect();
            let mut next = Vec::new();
            for ((parent, depth, handle), node) in
                batch.into_iter().zip(platform.describe(&handles, reach)?)
            {
                let Some(node) = node else { continue };
                let index = tree.push(parent, handle, node, bounds);
                let entry = &tree.entries[index];
                if depth == MAX_DEPTH {
                    tree.complete = false;
                } else if descend(entry) {
                    let children = entry.node.children.iter().cloned();
                    next.extend(children.map(|child| (Some(index), depth + 1, child)));
                }
            }
            // Where the budget runs out, a page loses its end and a window its finest detail.
            match is_page {
                true => next.into_iter().rev().for_each(|it| waiting.push_front(it)),
                false => waiting.extend(next),
            }
        }
        (0..tree.entries.len()).for_each(|index| tree.gather_rows(index));
        Ok(tree)
    }

    /// Reads what is in view under `root`.
    pub(super) fn in_view<P: Sight<Handle = H>>(
        platform: &P,
        root: H,
        bounds: Area,
    ) -> Result<Self> {
        Self::walk(
            platform,
            vec![root],
            bounds,
            Reach::InView,
            Entry::may_show_children,
        )
    }

    /// Reads these elements and all that they hold.
    pub(super) fn under<P: Sight<Handle = H>>(
        platform: &P,
        roots: Vec<H>,
        bounds: Area,
    ) -> Result<Self> {
        Self::walk(platform, roots, bounds, Reach::All, |_| true)
    }

    fn push(&mut self, parent: Option<usize>, handle: H, node: Node<H>, bounds: Area) -> usize {
        let index = self.entries.len();
        let mut clip = bounds;
        if let Some(parent) = parent {
            let parent = &mut self.entries[parent];
            parent.children.push(index);
            if node.layout != Layout::Floating {
                clip = parent.clip;
            }
        }
        let shown = node.area.filter(|_| !node.out_of_view);
        let shown = shown.and_then(|area| area.intersect(clip));
        self.entries.push(Entry {
            handle,
            parent,
            shown,
            children: Vec::new(),
            clip: shown.filter(|_| node.clips).unwrap_or(clip),
            node,
        });
        index
    }

    /// GTK's tables have cells and no rows, so cells that lie side by side are given one.
    fn gather_rows(&mut self, table: usize) {
        let Entry { node, clip, .. } = &self.entries[table];
        if node.role != Role::List || node.layout == Layout::Sheet {
            return;
        }
        let clip = *clip;
        let children = std::mem::take(&mut self.entries[table].children);
        let side_by_side = |one: &usize, two: &usize| self.are_cells_of_a_row(*one, *two);
        let runs: Vec<_> = children
            .chunk_by(side_by_side)
            .map(<[usize]>::to_vec)
            .collect();
        for run in runs {
            let first = &self.entries[run[0]];
            if first.node.layout != Layout::Cell {
                self.entries[table].children.extend(run);
                continue;
            }
            let cells = || run.iter().map(|cell| &self.entries[*cell]);
            let row = Node {
                area: cells().filter_map(|cell| cell.shown).reduce(Area::union),
                selected: cells().any(|cell| cell.node.selected),
                ..Node::new(Role::Row)
            };
            let row = self.push(Some(table), first.handle.clone(), row, clip);
            run.iter()
                .for_each(|cell| self.entries[*cell].parent = Some(row));
            self.entries[row].children = run;
        }
    }

    pub(super) fn are_cells_of_a_row(&self, one: usize, two: usize) -> bool {
        let [one, two] = [one, two].map(|index| {
            let node = &self.entries[index].node;
            node.area.filter(|_| node.layout == Layout::Cell)
        });
        one.zip(two)
            .is_some_and(|(one, two)| (one.y..one.bottom()).contains(&two.center().y))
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
                pending.extend(entry.children.iter().rev());
            }
        }
        order
    }

    pub(super) fn descendants(&self, index: usize) -> impl Iterator<Item = &Entry<H>> {
        let inside = self.in_order(index, |_| false).into_iter().skip(1);
        inside.map(|part| &self.entries[part])
    }

    /// The nearest first.
    pub(super) fn ancestors(&self, index: usize) -> impl Iterator<Item = &Entry<H>> {
        std::iter::successors(self.entries[index].parent, |i| self.entries[*i].parent)
            .map(|index| &self.entries[index])
    }
}
