//! The controls and text that a window has in view.

use hushgate_policy::{Context, Role};

use super::tree::{EMBEDDED, Tree, tidy};
use super::{Element, Reading, TextLine, context, is_control};
use crate::platform::Platform;
use crate::{Area, Result, Window};

/// Characters are wider than this share of a line's height, so denser text has wrapped.
const NARROWEST_CHARACTER: f64 = 0.3;

/// How much of a [`Reading`] to fill in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    Elements,
    WithTexts,
}

pub(crate) fn read<P: Platform>(platform: &P, window: &Window) -> Result<Reading> {
    let mut reading = with_menus(platform, window, Detail::WithTexts)?;
    reading.context = context(platform, window)?;
    Ok(reading)
}

pub(crate) fn controls<P: Platform>(platform: &P, window: &Window) -> Result<Vec<Element>> {
    let mut elements = with_menus(platform, window, Detail::Elements)?.elements;
    elements.retain(Element::is_control);
    Ok(elements)
}

fn with_menus<P: Platform>(platform: &P, window: &Window, detail: Detail) -> Result<Reading> {
    let mut reading = contents(platform, window, detail)?;
    let windows = platform.windows()?;
    let above = windows.iter().take_while(|other| other.id != window.id);
    let popups: Vec<_> = above
        .filter(|w| (w.popup || w.chrome) && w.same_app(window))
        .collect();
    for popup in popups.into_iter().rev() {
        let menu = contents(platform, popup, detail)?;
        // Some toolkits put a menu's items in the window's tree, and then give the menu none.
        if !menu.elements.is_empty() {
            let hidden = |area: Area| popup.area.contains(area.center());
            reading.elements.retain(|element| !hidden(element.area));
        }
        reading.elements.splice(..0, menu.elements);
        reading.texts.extend(menu.texts);
    }
    Ok(reading)
}

fn contents<P: Platform>(platform: &P, window: &Window, detail: Detail) -> Result<Reading> {
    let Some(root) = platform.root(window)? else {
        return Ok(Reading::default());
    };
    let tree = Tree::in_view(platform, root, window.area)?;
    let order = tree.in_order(0, |_| false);
    Ok(Reading {
        context: Context::default(),
        elements: order.iter().filter_map(|i| listed(&tree, *i)).collect(),
        texts: match detail {
            Detail::Elements => Vec::new(),
            Detail::WithTexts => texts(platform, &tree, &order),
        },
        complete: tree.complete,
    })
}

/// The element, if it is worth a model's attention. Text in a control is already in its label.
fn listed<H: Clone>(tree: &Tree<H>, index: usize) -> Option<Element> {
    let role = tree.entries[index].node.role;
    if is_control(role) {
        return tree.element(index);
    }
    let loose = matches!(role, Role::Text | Role::Image)
        && !tree.ancestors(index).any(|node| is_control(node.role));
    let element = loose.then(|| tree.element(index))??;
    (!element.label.is_empty()).then_some(element)
}

fn texts<P: Platform>(platform: &P, tree: &Tree<P::Handle>, order: &[usize]) -> Vec<TextLine> {
    let blocks: Vec<_> = order
        .iter()
        .filter_map(|index| Some((&tree.entries[*index], block(tree, *index)?)))
        .collect();
    // A field's text fills only part of it, and wrapped text has no one box.
    let needs_layout = |role: Role, block: &TextLine| {
        let Area { width, height, .. } = block.area;
        let dense = width < block.text.chars().count() as f64 * height * NARROWEST_CHARACTER;
        role.takes_text() || role == Role::Terminal || (role == Role::Text && dense)
    };
    let handles: Vec<_> = blocks
        .iter()
        .filter(|(entry, block)| needs_layout(entry.node.role, block))
        .map(|(entry, _)| entry.handle.clone())
        .collect();
    let mut layouts = platform.lines(&handles).into_iter();

    let mut texts = Vec::new();
    for (entry, block) in blocks {
        let layout = needs_layout(entry.node.role, &block).then(|| layouts.next());
        let lines = layout.flatten().unwrap_or_default();
        let lines: Vec<_> = lines
            .into_iter()
            .filter(|(text, _)| !tidy(text).is_empty())
            .filter_map(|(text, area)| {
                Some(TextLine {
                    text: text.replace(EMBEDDED, " ").trim_end().to_owned(),
                    area: area.intersect(block.area)?,
                    label: block.label.clone(),
                })
            })
            .collect();
        if !lines.is_empty() {
            texts.extend(lines);
        } else if !block.text.trim().is_empty() {
            texts.push(block);
        }
    }
    texts
}

/// The text that an element itself draws, in one piece.
fn block<H: Clone>(tree: &Tree<H>, index: usize) -> Option<TextLine> {
    let entry = &tree.entries[index];
    let (node, area) = (&entry.node, entry.shown?);
    let draws_through_children = || {
        let inside = tree.in_order(index, |_| false).into_iter().skip(1);
        inside
            .map(|part| tree.entries[part].node.role)
            .any(|role| role == Role::Text || role == Role::Row)
    };
    let (text, label) = match node.role {
        Role::SecureField => return None,
        Role::Text => (node.name.clone(), None),
        Role::Terminal => (String::new(), None),
        role if !is_control(role) || draws_through_children() => return None,
        role if role.takes_text() => (tree.value(index), Some(tree.label(index))),
        _ => (tidy(&node.name), None),
    };
    (!text.trim().is_empty() || node.role == Role::Terminal).then(|| TextLine {
        text,
        area,
        label: label.filter(|label| !label.is_empty()),
    })
}
