//! What a Mac's records mean. It is built on every system, so that recordings test it.
//!
//! The records come from a [`Server`]: the Mac itself, or a recording.

pub(crate) mod ax;
#[cfg(any(target_os = "macos", test))]
pub(crate) mod keys;
pub(crate) mod node;
#[cfg(any(target_os = "macos", test))]
pub(crate) mod operating;
mod roots;
pub(crate) mod scene;
pub(crate) mod tape;
#[cfg(test)]
mod tests;

use self::ax::Ax;
use self::node::Handle;
use self::scene::Scene;
use crate::platform::{Node, Process, Reach, Sight};
use crate::{Area, Result, Window, WindowId};

/// Where a Mac's records come from.
pub(crate) trait Server {
    type Element: Ax;

    fn scene(&self) -> Result<Scene>;
    fn running(&self) -> Result<Vec<Process>>;
    /// An app's own element, or `None` if it has no tree.
    fn app(&self, pid: u32) -> Result<Option<Self::Element>>;
    /// True the first time that it is asked about a live app, which may then still be building its tree.
    fn is_new(&self, pid: u32) -> bool;
}

impl<S: Server> Sight for S {
    type Handle = Handle<S::Element>;

    fn windows(&self) -> Result<Vec<Window>> {
        Ok(self.scene()?.windows())
    }

    fn active(&self) -> Result<Option<WindowId>> {
        Ok(self.scene()?.active())
    }

    fn processes(&self) -> Result<Vec<Process>> {
        self.running()
    }

    fn monitors(&self) -> Result<Vec<Area>> {
        Ok(self.scene()?.displays)
    }

    fn root(&self, window: &Window) -> Result<Option<Self::Handle>> {
        roots::of(self, window)
    }

    fn describe(
        &self,
        handles: &[Self::Handle],
        reach: Reach,
    ) -> Result<Vec<Option<Node<Self::Handle>>>> {
        handles.iter().map(|handle| handle.node(reach)).collect()
    }

    fn landmarks(&self, _: &Self::Handle) -> Result<Option<Vec<Self::Handle>>> {
        Ok(None)
    }

    fn selected(&self, list: &Self::Handle) -> Result<Vec<Self::Handle>> {
        list.selected()
    }

    fn lines(&self, handles: &[Self::Handle]) -> Vec<Vec<(String, Area)>> {
        handles
            .iter()
            .map(|handle| handle.lines().unwrap_or_default())
            .collect()
    }
}
