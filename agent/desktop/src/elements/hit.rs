//! The element that a click at a point would operate.

use std::time::Duration;

use hushgate_policy::Role;

use super::tree::{Entry, Tree};
use super::{Element, is_control};
use crate::platform::{Layout, Node, Platform, Reach};
use crate::{Area, Point, Result, Window, stack};

/// Chromium answers a hit test with a guess, and has the real answer a moment later.
const SECOND_OPINION: Duration = Duration::from_millis(25);
const MAX_OPINIONS: usize = 6;
/// Bounds are rounded, so a point this far outside them may still be on the element.
const SLACK: f64 = 2.0;

pub(crate) fn at<P: Platform>(
    platform: &P,
    window: &Window,
    point: Point,
) -> Result<Option<Element>> {
    match in_own_tree(platform, window, point)? {
        None if window.is_popup() => in_owners_tree(platform, window, point),
        found => Ok(found),
    }
}

/// GTK keeps the items of a menu bar's menus under the bar, where no hit test looks for them.
fn in_owners_tree<P: Platform>(
    platform: &P,
    menu: &Window,
    point: Point,
) -> Result<Option<Element>> {
    let owner = stack::owner(platform, menu)?;
    let Some(root) = owner
        .map(|owner| platform.root(&owner))
        .transpose()?
        .flatten()
    else {
        return Ok(None);
    };
    let tree = Tree::walk(platform, vec![root], menu.area, Reach::At(point), |entry| {
        !entry.node.out_of_view && entry.node.role != Role::List
    })?;
    let mut items = (0..tree.entries.len()).filter_map(|index| tree.element(index));
    Ok(items.rfind(|item| {
        matches!(item.role, Role::MenuItem | Role::Menu) && item.area.contains(point)
    }))
}

fn in_own_tree<P: Platform>(
    platform: &P,
    window: &Window,
    point: Point,
) -> Result<Option<Element>> {
    let Some(root) = platform.root(window)? else {
        return Ok(None);
    };
    let Some(handles) = settled_hit(platform, &root, point)? else {
        return Ok(None);
    };
    let nodes: Option<Vec<_>> = platform
        .describe(&handles, Reach::All)?
        .into_iter()
        .collect();
    let Some(nodes) = nodes else {
        return Ok(None);
    };
    // A bare cell's row is known only from the table around it.
    let holder = nodes
        .iter()
        .position(|node| matches!(node.role, Role::Row | Role::List));
    if let Some(table) = holder.filter(|at| nodes[*at].role == Role::List)
        && nodes[..table]
            .iter()
            .any(|node| node.layout == Layout::Cell)
    {
        return control_around(platform, window, handles[table].clone(), point);
    }
    let Some(chosen) = choose(platform, &handles, &nodes) else {
        // A page may lay anything over anything. The app's own surroundings are taken at face value.
        return match nodes.iter().any(is_boundary) {
            true => text_beside(platform, window, &nodes[0], point),
            false => control_around(platform, window, root, point),
        };
    };
    let tree = Tree::walk(
        platform,
        vec![chosen.clone()],
        window.area,
        Reach::All,
        |entry| !matches!(entry.node.role, Role::Document | Role::List),
    )?;
    Ok(tree
        .element(0)
        .filter(|element| element.area.inset(-SLACK).contains(point))
        .filter(|element| element.role != Role::Other || !element.label.is_empty()))
}

fn settled_hit<P: Platform>(
    platform: &P,
    root: &P::Handle,
    point: Point,
) -> Result<Option<Vec<P::Handle>>> {
    let mut last = platform.hit(root, point)?;
    for _ in 1..MAX_OPINIONS {
        std::thread::sleep(SECOND_OPINION);
        let next = platform.hit(root, point)?;
        if next == last {
            return Ok(Some(next));
        }
        last = next;
    }
    Ok(None)
}

/// A hit test finds the leaf, such as the icon in a button. The click goes to the control above.
fn choose<'a, P: Platform>(
    platform: &P,
    handles: &'a [P::Handle],
    nodes: &[Node<P::Handle>],
) -> Option<&'a P::Handle> {
    let mut within = nodes.iter().take_while(|node| !is_boundary(node));
    match within.position(|node| is_control(node.role)) {
        // A row may hold a "Delete" that has a click handler and no role.
        Some(row) if nodes[row].role == Role::Row => {
            let mut inside = handles.iter().take(row);
            inside.find(|h| platform.clickable(h)).or(handles.get(row))
        }
        Some(control) => handles.get(control),
        // An unnamed box says nothing about what a click on it does, whatever text it holds.
        None => {
            let leaf = nodes.first()?;
            let known = leaf.role != Role::Other || !leaf.name.is_empty();
            handles.first().filter(|_| known && nodes.len() > 1)
        }
    }
}

fn is_boundary<H>(node: &Node<H>) -> bool {
    node.dialog || node.role == Role::Document
}

/// Between two lines of a paragraph, a hit test finds the paragraph and not its text.
fn text_beside<P: Platform>(
    platform: &P,
    window: &Window,
    leaf: &Node<P::Handle>,
    point: Point,
) -> Result<Option<Element>> {
    let tree = Tree::walk(
        platform,
        leaf.children.clone(),
        window.area,
        Reach::All,
        |_| false,
    )?;
    let mut children = (0..tree.entries.len()).filter_map(|index| tree.element(index));
    Ok(children.find(|child| child.role == Role::Text && child.area.contains(point)))
}

/// By bounds alone. Chromium's tabs and window buttons lie under a clear pane that catches hit tests
/// and no clicks, and LibreOffice's hit test is wrong.
fn control_around<P: Platform>(
    platform: &P,
    window: &Window,
    root: P::Handle,
    point: Point,
) -> Result<Option<Element>> {
    let holds = |entry: &Entry<_>| entry.shown.is_some_and(|area| area.contains(point));
    let tree = Tree::walk(
        platform,
        vec![root],
        window.area,
        Reach::At(point),
        |entry| {
            let is_level = |area: Area| (area.y..area.bottom()).contains(&point.y);
            let is_in_the_row =
                entry.node.layout == Layout::Cell && entry.node.area.is_some_and(is_level);
            (holds(entry) || entry.is_unsized() || is_in_the_row) && !is_boundary(&entry.node)
        },
    )?;
    let mut around = tree.entries.iter().filter(|entry| holds(entry));
    if around.any(|entry| is_boundary(&entry.node)) {
        return Ok(None);
    }
    let mut inward = tree.in_order(0, |_| false).into_iter();
    let innermost = inward.rfind(|index| {
        let entry = &tree.entries[*index];
        holds(entry) && is_control(entry.node.role)
    });
    Ok(innermost.and_then(|index| tree.element(index)))
}
