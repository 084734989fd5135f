//! A desktop in memory, for testing the shared code.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use hushgate_policy::{Arrangement, Key, Role};
use image::RgbaImage;

use crate::platform::{Input, Node, Patch, Platform, Process, Reach, Shortcut, Sight};
use crate::{Area, Level, Point, Result, Window, WindowId};

pub(crate) struct Fake {
    pub windows: Vec<Window>,
    pub active: Cell<WindowId>,
    /// The first is the root of every window.
    pub nodes: RefCell<Vec<Node<usize>>>,
    pub clickable: Vec<usize>,
    /// What a hit test answers, leaf first.
    pub hit: Vec<usize>,
    pub modifier_held: Cell<bool>,
    pub sent: RefCell<Vec<Input>>,
    clipboard: RefCell<Option<String>>,
}

/// A window whose id is its process's.
pub(crate) fn window(pid: u32, title: &str) -> Window {
    Window {
        id: WindowId(pid.into()),
        app: "Mail".into(),
        bundle_id: None,
        title: title.into(),
        pid: Some(pid),
        area: Area::new(0, 0, 800, 600),
        level: Level::Ordinary,
        own: false,
    }
}

impl Default for Fake {
    fn default() -> Self {
        Self {
            windows: vec![window(1, "Inbox")],
            active: Cell::new(WindowId(1)),
            nodes: RefCell::default(),
            clickable: Vec::new(),
            hit: Vec::new(),
            modifier_held: Cell::new(false),
            sent: RefCell::default(),
            clipboard: RefCell::default(),
        }
    }
}

impl Fake {
    pub(crate) fn add(&self, parent: Option<usize>, role: Role, name: &str) -> usize {
        let mut nodes = self.nodes.borrow_mut();
        let index = nodes.len();
        nodes.push(Node {
            name: name.into(),
            area: Some(Area::new(0, 0, 400, 20)),
            ..Node::new(role)
        });
        if let Some(parent) = parent {
            nodes[parent].children.push(index);
        }
        index
    }

    pub(crate) fn edit(&self, index: usize, change: impl FnOnce(&mut Node<usize>)) {
        change(&mut self.nodes.borrow_mut()[index]);
    }
}

impl Sight for Fake {
    type Handle = usize;

    fn windows(&self) -> Result<Vec<Window>> {
        Ok(self.windows.clone())
    }

    fn active(&self) -> Result<Option<WindowId>> {
        Ok(Some(self.active.get()))
    }

    fn processes(&self) -> Result<Vec<Process>> {
        Ok(Vec::new())
    }

    fn monitors(&self) -> Result<Vec<Area>> {
        Ok(Vec::new())
    }

    fn root(&self, _: &Window) -> Result<Option<usize>> {
        Ok((!self.nodes.borrow().is_empty()).then_some(0))
    }

    fn describe(&self, handles: &[usize], _: Reach) -> Result<Vec<Option<Node<usize>>>> {
        let nodes = self.nodes.borrow();
        Ok(handles.iter().map(|i| nodes.get(*i).cloned()).collect())
    }

    fn landmarks(&self, _: &usize) -> Result<Option<Vec<usize>>> {
        Ok(None)
    }

    fn selected(&self, list: &usize) -> Result<Vec<usize>> {
        let nodes = self.nodes.borrow();
        let rows = nodes[*list].children.iter().copied();
        Ok(rows.filter(|row| nodes[*row].selected).collect())
    }

    fn lines(&self, handles: &[usize]) -> Vec<Vec<(String, Area)>> {
        vec![Vec::new(); handles.len()]
    }
}

impl Platform for Fake {
    type Clipping = Option<String>;

    fn under(&self, point: Point) -> Result<Option<WindowId>> {
        let top = self.windows.iter().find(|w| w.area.contains(point));
        Ok(top.map(|window| window.id))
    }

    fn activate(&self, window: &Window) -> Result<()> {
        self.active.set(window.id);
        Ok(())
    }

    fn capture(&self, _: Area) -> Result<(RgbaImage, Option<f32>)> {
        Ok((RgbaImage::new(1, 1), None))
    }

    fn set_border(&self, _: &[Area]) -> Result<()> {
        Ok(())
    }

    fn shortcuts(&self, _: &usize) -> Result<Vec<Shortcut>> {
        Ok(Vec::new())
    }

    fn hit(&self, _: &usize, _: Point) -> Result<Vec<usize>> {
        Ok(self.hit.clone())
    }

    fn clickable(&self, handle: &usize) -> bool {
        self.clickable.contains(handle)
    }

    fn caret(&self, _: &usize) -> Result<Option<(String, Range<usize>)>> {
        Ok(None)
    }

    fn select(&self, _: &usize, _: Range<usize>) -> Result<()> {
        Ok(())
    }

    fn arrange(&self, _: &Window, _: Arrangement, _: &dyn Fn(Area) -> Option<Area>) -> Result<()> {
        Ok(())
    }

    fn notices(&self) -> Result<Vec<Window>> {
        Ok(Vec::new())
    }

    fn set_patches(&self, _: &[Patch]) -> Result<()> {
        Ok(())
    }

    fn modifier_held(&self) -> Result<bool> {
        Ok(self.modifier_held.get())
    }

    fn send(&self, input: Input) -> Result<()> {
        if matches!(input, Input::Chord(keys) if keys.key == Key::Char('v')) {
            for node in self.nodes.borrow_mut().iter_mut().filter(|n| n.focused) {
                node.value.extend(self.clipboard());
            }
        }
        self.sent.borrow_mut().push(input);
        Ok(())
    }

    fn clipboard(&self) -> Option<String> {
        self.clipboard.borrow().clone()
    }

    fn clipping(&self) -> Result<Option<String>> {
        Ok(self.clipboard())
    }

    fn set_clipboard(&self, text: &str) -> Result<()> {
        self.return_clipboard(Some(text.into()))
    }

    fn return_clipboard(&self, clipping: Option<String>) -> Result<()> {
        self.clipboard.replace(clipping);
        Ok(())
    }

    fn installed_app(&self, _: &str) -> Option<String> {
        None
    }

    fn open_app(&self, _: &str) -> Result<()> {
        Ok(())
    }

    fn open_url(&self, _: &str) -> Result<()> {
        Ok(())
    }
}
