//! The facts about a window that the gate judges by.

use hushgate_policy::{Context, Field, Focused, Role};

use super::tree::{EMBEDDED, Entry, Tree, tidy};
use crate::platform::{Node, Platform};
use crate::{Error, Result, Window, window};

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

pub(crate) fn context<P: Platform>(platform: &P, window: &Window) -> Result<Context> {
    // A command in a menu acts on the window behind it, with that window's recipients and site.
    let Some(owner) = window::owner(platform, window)? else {
        return of_window(platform, window);
    };
    let mut context = of_window(platform, &owner)?;
    if window.popup && context.dialog.is_none() {
        context.dialog = of_window(platform, window)?.dialog;
    }
    Ok(context)
}

fn of_window<P: Platform>(platform: &P, window: &Window) -> Result<Context> {
    let present = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let mut context = Context {
        app: present(&window.app),
        bundle_id: window.bundle_id.clone(),
        window: present(&window.title),
        ..Context::default()
    };
    if let Some(root) = platform.root(window)? {
        Landmarks::find(platform, window, root)?.fill(&mut context)?;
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
    Ok(context)
}

/// The few elements that a context is made from, in reading order.
struct Landmarks<'a, P: Platform> {
    platform: &'a P,
    window: &'a Window,
    tree: Tree<P::Handle>,
    order: Vec<usize>,
    /// If not, none is given: naming some of a mail's recipients is worse than naming none.
    all_fields: bool,
}

impl<'a, P: Platform> Landmarks<'a, P> {
    fn find(platform: &'a P, window: &'a Window, root: P::Handle) -> Result<Self> {
        let listed = platform.landmarks(&root)?;
        let flat = listed.is_some();
        let roots: Vec<_> = std::iter::once(root.clone())
            .chain(listed.into_iter().flatten())
            .collect();
        // Rows are the bulk of a window, and those out of view hold nothing that is needed.
        let mut tree = Tree::walk(platform, roots, window.area, |entry| {
            let role = entry.node.role;
            !flat && !role.takes_text() && (role != Role::Row || entry.shown.is_some())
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
        let claims = self.matching(|node| node.focused);
        let vague = |role| matches!(role, Role::Document | Role::Other | Role::List);
        if let Some(entry) = claims.min_by_key(|entry| vague(entry.node.role)) {
            let role = entry.node.role;
            let (label, value) = self.label_and_value(entry)?;
            context.focused = Some(Focused { role, label, value });
        }

        // A modal dialog is the only one that takes input. Without one, any in view may.
        let dialogs: Vec<_> = self.matching(|n| n.dialog && !n.out_of_view).collect();
        let modal = dialogs.iter().rfind(|entry| entry.node.modal);
        let mut texts = Vec::new();
        for entry in modal.map_or(&dialogs[..], std::slice::from_ref) {
            let inside = self.under(entry)?.text_inside(0);
            let title = tidy(&entry.node.name);
            texts.extend((!inside.contains(&title)).then_some(title));
            texts.push(inside);
        }
        context.dialog = (!dialogs.is_empty()).then(|| tidy(&texts.join(" ")));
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
        Tree::under(self.platform, &entry.handle, self.window.area)
    }

    fn label_and_value(&self, entry: &Entry<P::Handle>) -> Result<(String, String)> {
        let node = &entry.node;
        let label = tidy(&node.name);
        match node.role {
            Role::Document | Role::Other => Ok((label, String::new())),
            Role::List => Ok((label, self.selection(entry)?)),
            role if role.takes_text() && role != Role::SecureField => {
                if !node.value.contains(EMBEDDED) {
                    return Ok((label, node.value.clone()));
                }
                self.read_whole(entry)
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

    /// What a key such as Delete would act on in a list.
    fn selection(&self, list: &Entry<P::Handle>) -> Result<String> {
        let roots = vec![list.handle.clone()];
        let tree = Tree::walk(self.platform, roots, self.window.area, |entry| {
            entry.node.role != Role::Row || entry.node.selected
        })?;
        let rows = (1..tree.entries.len()).filter(|index| {
            let node = &tree.entries[*index].node;
            node.role == Role::Row && node.selected
        });
        let labels: Vec<String> = rows.map(|row| tree.label(row)).collect();
        Ok(labels.join(", "))
    }
}
