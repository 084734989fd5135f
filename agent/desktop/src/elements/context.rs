//! The facts about a window that the gate judges by.

use hushgate_policy::{Context, Field, Focused, Role};

use super::Survey;
use super::tree::{Entry, Tree};
use super::words::tidy;
use crate::platform::{Layout, Node, Reach, Sight};
use crate::{Area, Error, Result, Window, stack};

/// Terminal apps, by a word of their name. Many have no tree, or call their screen a text area.
const TERMINALS: &[&str] = &[
    "alacritty",
    "console",
    "foot",
    "ghostty",
    "guake",
    "hyper",
    "iterm",
    "iterm2",
    "kgx",
    "kitty",
    "konsole",
    "lxterminal",
    "ptyxis",
    "qterminal",
    "rxvt",
    "sakura",
    "st",
    "tabby",
    "terminal",
    "terminator",
    "terminology",
    "tilda",
    "tilix",
    "urxvt",
    "uxterm",
    "warp",
    "wezterm",
    "xterm",
    "yakuake",
];

pub(crate) fn context<P: Sight>(platform: &P, window: &Window) -> Result<Context> {
    Ok(survey(platform, window)?.context)
}

pub(crate) fn survey<P: Sight>(platform: &P, window: &Window) -> Result<Survey> {
    // A command in a menu acts on the window behind it, with that window's recipients and site.
    let Some(owner) = stack::owner(platform, window)? else {
        let mut survey = of_window(platform, window)?;
        // "Are you sure?" is about the mail or the files in the window behind it.
        // A browser's find bar or file dialog is about the page there.
        let lacks_fields = survey.is_dialog && survey.context.fields.is_empty();
        let lacks_url = (survey.is_dialog || survey.is_panel)
            && survey.context.url.is_none()
            && survey.context.is_in_browser();
        if (lacks_fields || lacks_url)
            && let Some(owner) = stack::behind(platform, window)?
        {
            let behind = of_window(platform, &owner).unwrap_or_default().context;
            if lacks_fields {
                survey.context.fields = behind.fields;
            }
            if lacks_url && (survey.is_dialog || owner.area.holds(window.area)) {
                survey.context.url = behind.url;
            }
        }
        return Ok(survey);
    };
    let mut survey = of_window(platform, &owner)?;
    if window.is_popup() && survey.context.dialog.is_none() {
        survey.context.dialog = of_window(platform, window)?.context.dialog;
    }
    Ok(survey)
}

/// The innermost element that has the focus, unless it holds a password.
pub(super) fn focused_handle<P: Sight>(platform: &P, window: &Window) -> Result<Option<P::Handle>> {
    let Some(root) = platform.root(window)? else {
        return Ok(None);
    };
    let landmarks = Landmarks::find(platform, window, root, true)?;
    let focus = landmarks
        .matching(|node| node.focused)
        .min_by_key(|entry| !entry.node.role.takes_text());
    Ok(focus
        .filter(|entry| entry.node.role != Role::SecureField)
        .map(|entry| entry.handle.clone()))
}

fn of_window<P: Sight>(platform: &P, window: &Window) -> Result<Survey> {
    let present = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let mut survey = Survey::default();
    let context = &mut survey.context;
    context.app = present(&window.app);
    context.bundle_id.clone_from(&window.bundle_id);
    context.window = present(&window.title);
    if let Some(root) = platform.root(window)? {
        let landmarks = Landmarks::find(platform, window, root, false)?;
        landmarks.fill(context)?;
        let root = landmarks.tree.entries.first().map(|root| &root.node);
        survey.is_dialog = root.is_some_and(|root| root.dialog);
        survey.is_panel = root.is_some_and(|root| root.layout == Layout::Panel);
        (survey.unlisted, survey.status) = (landmarks.unlisted(), landmarks.status());
    }
    let app = window.app.to_lowercase();
    let mut words = app.split(|c: char| !c.is_alphanumeric());
    if words.any(|word| TERMINALS.contains(&word)) {
        let focused = context.focused.get_or_insert_default();
        if matches!(focused.role, Role::Other | Role::TextArea) {
            focused.role = Role::Terminal;
            let mut lines = focused.value.trim_end_matches('\n').rsplit('\n');
            focused.value = lines.next().unwrap_or("").to_owned();
            context.fields.clear();
        }
    }
    Ok(survey)
}

fn is_a_host(word: &str) -> bool {
    let name = word.split(':').next().unwrap_or_default();
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    name == "localhost" || (name.contains('.') && name.split('.').all(is_label))
}

/// The few elements that a context is made from, in reading order.
struct Landmarks<'a, P: Sight> {
    platform: &'a P,
    window: &'a Window,
    tree: Tree<P::Handle>,
    order: Vec<usize>,
    /// If not, none is given: naming some of a mail's recipients is worse than naming none.
    all_fields: bool,
}

impl<'a, P: Sight> Landmarks<'a, P> {
    fn find(
        platform: &'a P,
        window: &'a Window,
        root: P::Handle,
        into_editors: bool,
    ) -> Result<Self> {
        let listed = platform.landmarks(&root)?;
        let flat = listed.is_some();
        let roots: Vec<_> = std::iter::once(root.clone())
            .chain(listed.into_iter().flatten())
            .collect();
        // Rows are the bulk of a window, and those out of view hold nothing that is needed.
        let mut tree = Tree::walk(platform, roots, window.area, Reach::All, |entry| {
            let node = &entry.node;
            !flat
                && match node.role {
                    Role::TextArea => node.value.is_empty() || (into_editors && !node.focused),
                    Role::Row => entry.shown.is_some(),
                    role => !role.takes_text(),
                }
        })?;
        let all_fields = tree.complete;
        if !tree.complete && !flat {
            tree = Tree::in_view(platform, root, window.area)?;
        }
        if !tree.complete {
            return Err(Error::Unresponsive);
        }
        let order = match flat {
            true => (0..tree.entries.len()).collect(),
            false => tree.in_order(0, |_| false),
        };
        Ok(Self {
            platform,
            window,
            tree,
            order,
            all_fields,
        })
    }

    fn fill(&self, context: &mut Context) -> Result<()> {
        context.url = self
            .matching(|node| node.role == Role::Document && !node.out_of_view)
            // Chrome's window names its page before it has built a tree for it.
            .chain(self.tree.entries.first())
            .find_map(|entry| entry.node.url.clone().filter(|url| !url.is_empty()));

        for entry in
            self.matching(|node| self.all_fields && node.role.takes_text() && !node.name.is_empty())
        {
            let (label, value) = self.label_and_value(entry)?;
            context
                .fields
                .push(Field::new(label.trim_end_matches(':'), value));
        }

        // A page claims the focus along with the element in it, so the most specific claim wins.
        let claims = self
            .order
            .iter()
            .filter(|it| self.tree.entries[**it].node.focused);
        let claims = claims.map(|index| {
            let mut around = self.tree.ancestors(*index);
            let editor = around.find(|it| it.node.role == Role::TextArea);
            editor.unwrap_or(&self.tree.entries[*index])
        });
        let vagueness = |entry: &&Entry<_>| match entry.node.role {
            Role::Document | Role::Other => 2,
            Role::List => 1,
            _ => 0,
        };
        let focus = claims.min_by_key(vagueness);
        context.selection = self.selection(focus)?;
        if let Some(entry) = focus {
            let (label, value) = self.label_and_value(entry)?;
            context.focused = Some(match entry.node.role {
                // Keys go into a sheet's current cell, as into a one-line field.
                _ if entry.node.layout == Layout::Sheet => Focused {
                    role: Role::TextField,
                    label,
                    value,
                },
                role @ Role::List => Focused {
                    role,
                    label,
                    value: self.selected_in(entry)?.join(", "),
                },
                role => Focused { role, label, value },
            });
        }

        // A sheet comes after the window that it blocks.
        let default = self
            .matching(|it| it.is_default && !it.disabled && !it.out_of_view)
            .last();
        context.default_button = default.map(|it| tidy(&it.node.name));

        // A modal dialog is the only one that takes input. Without one, any in view may.
        let dialogs: Vec<_> = self.matching(|n| n.dialog && !n.out_of_view).collect();
        let modal = dialogs.iter().rfind(|entry| entry.node.modal);
        let mut texts = Vec::new();
        for entry in modal.map_or(&dialogs[..], std::slice::from_ref) {
            let inside = match entry.node.layout {
                Layout::Chooser => String::new(),
                _ => self.under(entry)?.text_inside(0),
            };
            let title = tidy(&entry.node.name);
            texts.extend((!inside.contains(&title)).then_some(title));
            texts.push(inside);
        }
        context.dialog = (!dialogs.is_empty()).then(|| tidy(&texts.join(" ")));
        // Chrome hides the page behind a script's alert, and titles the alert with the page's host.
        if context.url.is_none() && context.is_in_browser() {
            let mut words = dialogs
                .iter()
                .flat_map(|it| it.node.name.split_whitespace());
            context.url = words.find(|word| is_a_host(word)).map(str::to_owned);
        }
        Ok(())
    }

    fn matching(
        &self,
        wanted: impl Fn(&Node<P::Handle>) -> bool,
    ) -> impl Iterator<Item = &Entry<P::Handle>> {
        let entries = self.order.iter().map(|index| &self.tree.entries[*index]);
        entries.filter(move |entry| wanted(&entry.node))
    }

    fn under(&self, entry: &Entry<P::Handle>) -> Result<Tree<P::Handle>> {
        Tree::under(self.platform, vec![entry.handle.clone()], self.window.area)
    }

    fn label_and_value(&self, entry: &Entry<P::Handle>) -> Result<(String, String)> {
        let node = &entry.node;
        let label = tidy(&node.name);
        match node.role {
            Role::Document | Role::Other | Role::List | Role::SecureField => {
                Ok((label, String::new()))
            }
            role if role.takes_text() && !node.keeps_text_in_children() => {
                Ok((label, node.own_value()))
            }
            _ => self.read_whole(entry),
        }
    }

    fn read_whole(&self, entry: &Entry<P::Handle>) -> Result<(String, String)> {
        let tree = self.under(entry)?;
        if tree.entries.is_empty() {
            return Ok(Default::default());
        }
        Ok((tree.label(0), tree.value(0)))
    }

    /// What a command such as Delete would act on: the selection of the list that has the focus,
    /// or else of the largest that has one.
    fn selection(&self, focus: Option<&Entry<P::Handle>>) -> Result<Vec<String>> {
        let lists = self.matching(|node| {
            node.role == Role::List && !matches!(node.layout, Layout::Sheet | Layout::Drawn)
        });
        let mut lists: Vec<_> = lists.filter_map(|list| Some((list, list.shown?))).collect();
        let size = |area: &Area| area.width * area.height;
        lists.sort_by(|(_, one), (_, two)| size(two).total_cmp(&size(one)));
        let focus = focus.filter(|it| {
            matches!(it.node.role, Role::List | Role::Row) || it.node.layout == Layout::Cell
        });
        match focus.and_then(|focus| focus.shown) {
            Some(focus) => lists.retain(|(_, area)| area.contains(focus.center())),
            // The other lists there are the places beside the files.
            None if self.unlisted().is_some() => lists.clear(),
            None => {}
        }
        for (list, _) in lists {
            let selected = self.selected_in(list)?;
            if !selected.is_empty() {
                return Ok(selected);
            }
        }
        Ok(Vec::new())
    }

    fn selected_in(&self, list: &Entry<P::Handle>) -> Result<Vec<String>> {
        if matches!(list.node.layout, Layout::Sheet | Layout::Drawn) {
            return Ok(Vec::new());
        }
        let selected = self.platform.selected(&list.handle)?;
        let tree = Tree::under(self.platform, selected, self.window.area)?;
        let roots = (0..tree.entries.len()).filter(|index| tree.entries[*index].parent.is_none());
        let roots: Vec<_> = roots.collect();
        let rows = roots
            .chunk_by(|one, two| tree.are_cells_of_a_row(*one, *two))
            .map(|row| {
                let labels = row
                    .iter()
                    .map(|part| tree.label(*part))
                    .filter(|it| !it.is_empty());
                labels.collect::<Vec<_>>().join(", ")
            });
        Ok(rows.filter(|row| !row.is_empty()).collect())
    }

    fn unlisted(&self) -> Option<Area> {
        let lists_nothing = |index: &&usize| {
            let mut inside = self.tree.descendants(**index);
            self.tree.entries[**index].node.layout == Layout::Drawn
                && !inside.any(|it| matches!(it.node.role, Role::List | Role::Row))
        };
        self.order
            .iter()
            .filter(lists_nothing)
            .find_map(|index| self.tree.entries[*index].shown)
    }

    fn status(&self) -> String {
        let mut bars = self
            .order
            .iter()
            .filter(|it| self.tree.entries[**it].node.layout == Layout::Status);
        bars.next()
            .map(|bar| self.tree.label(*bar))
            .unwrap_or_default()
    }
}
