//! A recording of windows and nodes, which is what X11 and AT-SPI give.

use std::cell::RefCell;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::platform::{Layout, Node, Process, Reach, Sight, cell_place};
use crate::{Area, Result, Window, WindowId, elements, stack};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Records {
    monitors: Vec<Area>,
    windows: Vec<Window>,
    active: Option<WindowId>,
    roots: Vec<(WindowId, usize)>,
    /// Each is known by its place here.
    elements: Vec<Entry>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    in_view: Option<Node<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    whole: Option<Node<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    landmarks: Option<Vec<usize>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    selected: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lines: Vec<(String, Area)>,
}

/// Reads the window, and keeps each answer that the system gave.
pub(crate) fn record<S: Sight>(sight: &S, window: Option<&Window>) -> Result<Records> {
    let records = Records {
        monitors: sight.monitors()?,
        windows: stack::list(sight)?,
        active: sight.active()?,
        ..Records::default()
    };
    let recorder = Recorder {
        sight,
        handles: RefCell::default(),
        records: RefCell::new(records),
    };
    window
        .map(|window| elements::read(&recorder, window))
        .transpose()?;
    Ok(recorder.records.into_inner())
}

impl Records {
    pub(super) fn texts(&mut self) -> Vec<&mut String> {
        let mut texts: Vec<_> = self
            .windows
            .iter_mut()
            .map(|window| &mut window.title)
            .collect();
        let nodes = self
            .elements
            .iter()
            .flat_map(|it| it.in_view.iter().chain(&it.whole));
        let cells: HashSet<usize> = nodes
            .filter(|it| it.layout == Layout::Sheet)
            .flat_map(|it| it.children.clone())
            .collect();
        for (
            number,
            Entry {
                in_view,
                whole,
                lines,
                ..
            },
        ) in self.elements.iter_mut().enumerate()
        {
            texts.extend(lines.iter_mut().map(|(text, _)| text));
            for node in in_view.iter_mut().chain(whole) {
                // A cell's name, such as B2, is its place.
                let is_place = cells.contains(&number)
                    && node.name.split(' ').count() <= 2
                    && cell_place(&node.name).is_some();
                texts.extend((!is_place).then_some(&mut node.name));
                texts.extend([&mut node.value, &mut node.identifier]);
                texts.extend(node.url.iter_mut().chain(&mut node.tokens));
                texts.extend(node.headers.iter_mut().map(|(text, _)| text));
            }
        }
        texts
    }

    pub(super) fn apps(&mut self) -> Vec<&mut String> {
        let windows = self.windows.iter_mut();
        windows
            .flat_map(|window| window.bundle_id.iter_mut().chain([&mut window.app]))
            .collect()
    }
}

impl Sight for Records {
    type Handle = usize;

    fn windows(&self) -> Result<Vec<Window>> {
        Ok(self.windows.clone())
    }

    fn active(&self) -> Result<Option<WindowId>> {
        Ok(self.active)
    }

    fn processes(&self) -> Result<Vec<Process>> {
        Ok(Vec::new())
    }

    fn monitors(&self) -> Result<Vec<Area>> {
        Ok(self.monitors.clone())
    }

    fn root(&self, window: &Window) -> Result<Option<usize>> {
        Ok(self
            .roots
            .iter()
            .find(|(id, _)| *id == window.id)
            .map(|(_, root)| *root))
    }

    fn describe(&self, handles: &[usize], reach: Reach) -> Result<Vec<Option<Node<usize>>>> {
        let node = |entry: &Entry| {
            if reach.is_in_view() {
                entry.in_view.clone()
            } else {
                entry.whole.clone()
            }
        };
        Ok(handles
            .iter()
            .map(|at| node(self.elements.get(*at)?))
            .collect())
    }

    fn landmarks(&self, root: &usize) -> Result<Option<Vec<usize>>> {
        Ok(self
            .elements
            .get(*root)
            .and_then(|entry| entry.landmarks.clone()))
    }

    fn selected(&self, list: &usize) -> Result<Vec<usize>> {
        Ok(self
            .elements
            .get(*list)
            .map(|entry| entry.selected.clone())
            .unwrap_or_default())
    }

    fn lines(&self, handles: &[usize]) -> Vec<Vec<(String, Area)>> {
        let lines = |at: &usize| self.elements.get(*at).map(|entry| entry.lines.clone());
        handles
            .iter()
            .map(|at| lines(at).unwrap_or_default())
            .collect()
    }
}

struct Recorder<'a, S: Sight> {
    sight: &'a S,
    handles: RefCell<Vec<S::Handle>>,
    records: RefCell<Records>,
}

impl<S: Sight> Recorder<'_, S> {
    fn number(&self, handle: &S::Handle) -> usize {
        let mut handles = self.handles.borrow_mut();
        handles
            .iter()
            .position(|known| known == handle)
            .unwrap_or_else(|| {
                handles.push(handle.clone());
                self.records.borrow_mut().elements.push(Entry::default());
                handles.len() - 1
            })
    }

    fn numbers(&self, handles: &[S::Handle]) -> Vec<usize> {
        handles.iter().map(|handle| self.number(handle)).collect()
    }

    fn keep(&self, handle: &S::Handle, change: impl FnOnce(&mut Entry)) {
        let number = self.number(handle);
        change(&mut self.records.borrow_mut().elements[number]);
    }
}

impl<S: Sight> Sight for Recorder<'_, S> {
    type Handle = S::Handle;

    fn windows(&self) -> Result<Vec<Window>> {
        self.records.borrow().windows()
    }

    fn active(&self) -> Result<Option<WindowId>> {
        self.records.borrow().active()
    }

    fn processes(&self) -> Result<Vec<Process>> {
        self.sight.processes()
    }

    fn monitors(&self) -> Result<Vec<Area>> {
        self.records.borrow().monitors()
    }

    fn root(&self, window: &Window) -> Result<Option<S::Handle>> {
        let root = self.sight.root(window)?;
        let kept = root.as_ref().map(|root| (window.id, self.number(root)));
        self.records.borrow_mut().roots.extend(kept);
        Ok(root)
    }

    fn describe(
        &self,
        handles: &[S::Handle],
        reach: Reach,
    ) -> Result<Vec<Option<Node<S::Handle>>>> {
        let nodes = self.sight.describe(handles, reach)?;
        for (handle, node) in handles.iter().zip(&nodes) {
            let node = node
                .as_ref()
                .map(|node| node.clone().with_children(self.numbers(&node.children)));
            self.keep(handle, |entry| {
                *(if reach.is_in_view() {
                    &mut entry.in_view
                } else {
                    &mut entry.whole
                }) = node
            });
        }
        Ok(nodes)
    }

    fn landmarks(&self, root: &S::Handle) -> Result<Option<Vec<S::Handle>>> {
        let landmarks = self.sight.landmarks(root)?;
        let numbers = landmarks.as_deref().map(|all| self.numbers(all));
        self.keep(root, |entry| entry.landmarks = numbers);
        Ok(landmarks)
    }

    fn selected(&self, list: &S::Handle) -> Result<Vec<S::Handle>> {
        let selected = self.sight.selected(list)?;
        let numbers = self.numbers(&selected);
        self.keep(list, |entry| entry.selected = numbers);
        Ok(selected)
    }

    fn lines(&self, handles: &[S::Handle]) -> Vec<Vec<(String, Area)>> {
        let all = self.sight.lines(handles);
        for (handle, lines) in handles.iter().zip(&all) {
            self.keep(handle, |entry| entry.lines.clone_from(lines));
        }
        all
    }
}
