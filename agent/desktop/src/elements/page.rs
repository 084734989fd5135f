//! All of a web page, whatever part of it is in view.

use hushgate_policy::Role;

use super::tree::Tree;
use crate::platform::{Reach, Sight};
use crate::{Result, Window};

/// A page's text and links, unmasked.
#[derive(Default)]
#[non_exhaustive]
pub struct WholePage {
    /// A line for each block, and `| a | b |` for a table's row.
    pub text: String,
    /// Each link's words and address.
    pub links: Vec<(String, String)>,
    /// False if the page is too large to read in time, so that its end is missing.
    pub complete: bool,
}

pub(crate) fn whole_page<P: Sight>(platform: &P, window: &Window) -> Result<Option<WholePage>> {
    let Some(root) = platform.root(window)? else {
        return Ok(None);
    };
    let frame = Tree::walk(platform, vec![root], window.area, Reach::InView, |entry| {
        entry.may_show_children() && entry.node.role != Role::Document
    })?;
    let pages = frame
        .entries
        .iter()
        .filter(|entry| entry.node.role == Role::Document);
    let size = |area: crate::Area| area.width * area.height;
    let pages = pages.filter_map(|entry| Some((size(entry.shown?), &entry.handle)));
    let Some((_, page)) = pages.max_by(|one, two| one.0.total_cmp(&two.0)) else {
        return Ok(None);
    };
    let tree = Tree::walk(
        platform,
        vec![page.clone()],
        window.area,
        Reach::Whole,
        |_| true,
    )?;
    if tree.entries.is_empty() {
        return Ok(None);
    }
    let links = tree.in_order(0, |_| false).into_iter().filter_map(|index| {
        let node = &tree.entries[index].node;
        let url = node.url.clone().filter(|_| node.role == Role::Link)?;
        Some((tree.label(index), url))
    });
    Ok(Some(WholePage {
        links: links.collect(),
        text: tree.prose(0),
        complete: tree.complete,
    }))
}
