//! The controls and text that a window has in view.

use hushgate_policy::Role;

use super::tree::Tree;
use super::words::{EMBEDDED, tidy};
use super::{Element, Reading, Sheet, TextLine, is_control, survey};
use crate::platform::{Layout, Sight};
use crate::{Area, Result, Window};

/// Characters are wider than this share of a line's height, so denser text has wrapped.
const NARROWEST_CHARACTER: f64 = 0.3;

/// How much of a [`Reading`] to fill in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    Elements,
    WithTexts,
}

pub(crate) fn read<P: Sight>(platform: &P, window: &Window) -> Result<Reading> {
    let mut reading = with_menus(platform, window, Detail::WithTexts)?;
    let survey = survey(platform, window)?;
    (reading.context, reading.unlisted) = (survey.context, survey.unlisted);
    Ok(reading)
}

pub(crate) fn controls<P: Sight>(platform: &P, window: &Window) -> Result<Vec<Element>> {
    let mut elements = with_menus(platform, window, Detail::Elements)?.elements;
    elements.retain(Element::is_control);
    Ok(elements)
}

/// What matters most to someone who is about to act comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Menu,
    Dialog,
    Content,
    Bar,
}

fn with_menus<P: Sight>(platform: &P, window: &Window, detail: Detail) -> Result<Reading> {
    let windows = platform.windows()?;
    let above = windows.iter().take_while(|other| other.id != window.id);
    let popups: Vec<_> = above
        .filter(|w| (w.is_popup() || w.is_chrome()) && w.same_app(window))
        .collect();
    let covers: Vec<_> = popups
        .iter()
        .filter(|it| it.is_popup())
        .map(|it| it.area)
        .collect();
    let mut reading = contents(platform, window, &covers, detail)?;
    for popup in popups.into_iter().rev() {
        let menu = contents(platform, popup, &[], detail)?;
        // Some toolkits put a menu's items in the window's tree, and then give the menu none.
        if !menu.elements.is_empty() {
            let hidden = |area: Area| popup.area.contains(area.center());
            reading.elements.retain(|element| !hidden(element.area));
        }
        let place = if popup.is_popup() {
            0
        } else {
            reading.elements.len()
        };
        reading.elements.splice(place..place, menu.elements);
        reading.texts.extend(menu.texts);
    }
    Ok(reading)
}

/// `popups` are where the window's own menus lie over it.
fn contents<P: Sight>(
    platform: &P,
    window: &Window,
    popups: &[Area],
    detail: Detail,
) -> Result<Reading> {
    let Some(root) = platform.root(window)? else {
        return Ok(Reading::default());
    };
    let bounds = popups.iter().copied().fold(window.area, Area::union);
    let tree = Tree::in_view(platform, root, bounds)?;
    let mut order = tree.in_order(0, |node| node.layout == Layout::Sheet);
    let is_sheet = |index: &&usize| tree.entries[**index].node.layout == Layout::Sheet;
    let sheets = order
        .iter()
        .filter(is_sheet)
        .map(|it| Sheet::read(&tree, *it))
        .collect();
    let floats = |index: usize| {
        tree.ancestors(index)
            .any(|it| it.node.layout == Layout::Floating)
    };
    order.retain(|index| {
        let is_covered = |area| {
            popups
                .iter()
                .any(|popup| popup.intersect(area) == Some(area))
        };
        floats(*index) || !tree.entries[*index].shown.is_some_and(is_covered)
    });
    let rank = |index: usize| {
        let within = |layout| tree.ancestors(index).any(|it| it.node.layout == layout);
        if floats(index) {
            Rank::Menu
        } else if tree
            .ancestors(index)
            .any(|it| it.node.dialog && it.parent.is_some())
        {
            Rank::Dialog
        } else if (within(Layout::Bar) || within(Layout::Status))
            && !tree.entries[index].node.role.takes_text()
        {
            Rank::Bar
        } else {
            Rank::Content
        }
    };
    let listed = order
        .iter()
        .filter_map(|index| Some((rank(*index), listed(&tree, *index)?)));
    let mut listed: Vec<_> = listed.collect();
    listed.retain(|(rank, element)| {
        *rank == Rank::Menu
            || !popups
                .iter()
                .any(|popup| popup.contains(element.area.center()))
    });
    listed.sort_by_key(|(rank, _)| *rank);
    Ok(Reading {
        elements: listed.into_iter().map(|(_, element)| element).collect(),
        texts: match detail {
            Detail::Elements => Vec::new(),
            Detail::WithTexts => texts(platform, &tree, &order),
        },
        sheets,
        complete: tree.complete,
        ..Reading::default()
    })
}

/// The element, if it is worth a model's attention. Text in a control is already in its label.
fn listed<H: Clone>(tree: &Tree<H>, index: usize) -> Option<Element> {
    let node = &tree.entries[index].node;
    if node.disabled
        && matches!(
            node.role,
            Role::Button | Role::MenuItem | Role::Menu | Role::Switch
        )
    {
        return None;
    }
    let element = if is_control(node.role) {
        tree.element(index)?
    } else {
        let loose = matches!(node.role, Role::Text | Role::Image)
            && !tree.ancestors(index).any(|it| is_control(it.node.role));
        loose.then(|| tree.element(index))??
    };
    let needs_words = matches!(node.role, Role::Text | Role::Image | Role::Row);
    let is_the_headers =
        element.cells.len() > 1 && element.cells.iter().all(|cell| cell.label == cell.value);
    ((!needs_words || !element.label.is_empty()) && !is_the_headers).then_some(element)
}

fn texts<P: Sight>(platform: &P, tree: &Tree<P::Handle>, order: &[usize]) -> Vec<TextLine> {
    let blocks: Vec<_> = order
        .iter()
        .filter_map(|index| Some((&tree.entries[*index], block(tree, *index)?)))
        .collect();
    // A field's text fills only part of it, and wrapped text has no one box.
    let needs_layout = |role: Role, block: &TextLine| {
        let Area { width, height, .. } = block.area;
        let dense = block.text.trim().contains('\n')
            || width < block.text.chars().count() as f64 * height * NARROWEST_CHARACTER;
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
                    is_name: false,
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
    let node = &entry.node;
    // GTK gives the text in a cell no width of its own.
    let cell = || {
        tree.ancestors(index)
            .next()
            .filter(|it| it.node.layout == Layout::Cell)?
            .shown
    };
    let area = entry
        .shown
        .or_else(|| entry.is_unsized().then(cell).flatten())?;
    let draws_through_children = || {
        let mut inside = tree.descendants(index);
        inside.any(|it| matches!(it.node.role, Role::Text | Role::Row))
    };
    let (text, label) = match node.role {
        Role::SecureField => return None,
        Role::Text => {
            let in_editor = tree.ancestors(index).any(|it| it.node.role.takes_text());
            let header = Some(tree.header_of(index))
                .filter(|it| *it != node.name.trim())
                .unwrap_or("");
            (
                node.name.clone(),
                (in_editor || !header.is_empty()).then(|| header.to_owned()),
            )
        }
        Role::Terminal => (String::new(), None),
        role if !is_control(role) || draws_through_children() => return None,
        role if role.takes_text() => (node.value.replace(EMBEDDED, " "), Some(tree.label(index))),
        _ => (tidy(&node.name), None),
    };
    (!text.trim().is_empty() || node.role == Role::Terminal).then(|| TextLine {
        is_name: is_control(node.role) && label.is_none(),
        text,
        area,
        label,
    })
}
