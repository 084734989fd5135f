//! What only a Mac has. No value of these types can exist here.

use std::sync::Arc;

use crate::Menu;

pub(crate) enum MenuBarItem {}

impl MenuBarItem {
    pub(crate) fn add(_: Arc<dyn Fn(usize) + Send + Sync>) -> Option<Self> {
        None
    }

    pub(crate) fn show(&self, _: &Menu) {
        match *self {}
    }
}

pub(crate) enum Sensor {}

impl Sensor {
    pub(crate) fn is_ready() -> bool {
        false
    }

    pub(crate) fn prompt(_: &str, _: Box<dyn Fn(bool) + Send + Sync>) -> Option<Self> {
        None
    }
}
