//! One AT-SPI object as a node, with as few calls as its role allows.

use std::collections::HashMap;

use atspi::{Role as Native, State};
use hushgate_policy::Role;

use super::{ACCESSIBLE, Extents, Handle, Toolkit};
use crate::Result;
use crate::platform::{Layout, Node, Reach};

/// The roles that a context is made from.
pub(super) const LANDMARK_ROLES: &[Native] = &[
    Native::Alert,
    Native::ComboBox,
    Native::Dialog,
    Native::DocumentWeb,
    Native::Entry,
    Native::FileChooser,
    Native::PasswordText,
    Native::SpinButton,
    Native::Text,
];

/// The roles that have a selection.
pub(super) const SELECTING_ROLES: &[Native] = &[
    Native::ListBox,
    Native::Table,
    Native::Tree,
    Native::TreeTable,
];

/// Listing more children than this keeps an app from its user.
const TOO_MANY_CHILDREN: i32 = 300;
/// Past this, one call that picks the children in view is cheaper than asking each.
const MANY_CHILDREN: usize = 24;

/// Kept as bits, because the library's own set refuses a state that is newer than it is.
#[derive(Clone, Copy)]
pub(super) struct States(u64);

impl States {
    pub(super) fn has(self, state: State) -> bool {
        self.0 & state as u64 != 0
    }
}

impl Handle {
    pub(super) async fn node(&self, reach: Reach) -> Result<Option<Node<Self>>> {
        let (native, states) = futures::try_join!(self.role(), self.states())?;
        let Some(native) = native.filter(|_| !states.has(State::Defunct)) else {
            return Ok(None);
        };
        let toolkit = self.app.toolkit;
        // Gecko calls some wrappers off screen while it shows what they hold. Their bounds tell.
        let is_wrapper = toolkit == Toolkit::Gecko
            && matches!(native, Native::Section | Native::Landmark | Native::Form)
            && states.has(State::Visible);
        let mut node = Node {
            dialog: matches!(native, Native::Dialog | Native::Alert | Native::FileChooser)
                || (native == Native::Frame && states.has(State::Modal)),
            is_default: states.has(State::IsDefault),
            modal: states.has(State::Modal),
            focused: states.has(State::Focused),
            selected: states.has(State::Selected),
            disabled: !states.has(State::Sensitive) && !states.has(State::Enabled),
            out_of_view: !states.has(State::Showing) && !is_wrapper,
            clips: matches!(
                native,
                Native::DocumentWeb | Native::DocumentText | Native::ScrollPane | Native::Viewport
            ),
            layout: layout(native, states, toolkit),
            ..Node::new(role(native, states, toolkit))
        };
        // An app's hidden panes call their children visible, where a browser's do not.
        let is_hidden = !states.has(State::Visible) || (toolkit == Toolkit::Office && !self.wanted);
        if node.out_of_view && !self.wanted && (reach.is_in_view() || is_hidden) {
            return Ok(None);
        }

        let mut this = self.clone();
        this.in_page |= native == Native::DocumentWeb;
        // Only LibreOffice needs a parent's extents before it is asked for the children.
        if toolkit == Toolkit::Office {
            this.around = self.extents().await?;
            this.shift = self.true_shift(native, this.around).await?;
        }
        let children = this.children(native, states, reach);
        let area = async {
            match this.around {
                Some(own) => Ok(Some(this.in_pixels(own))),
                None => this.area().await,
            }
        };
        (node.name, node.area, node.children) = futures::try_join!(this.name(), area, children)?;
        // LibreOffice keeps a flattened copy of its menu bar.
        if native == Native::MenuBar && node.area.is_some_and(|area| area.height == 0.0) {
            return Ok(None);
        }
        this.add_details(&mut node, native, states).await?;
        if matches!(native, Native::Table | Native::TreeTable)
            && reach == Reach::InView
            && node.layout != Layout::Sheet
        {
            node.headers = this.headers().await?;
        }
        Ok(Some(node))
    }

    /// LibreOffice's own widgets count from the top of the window, and leave out its menu bar.
    async fn true_shift(&self, native: Native, own: Option<Extents>) -> Result<(i32, i32)> {
        if native == Native::RootPane
            && let (Some(own), Some(around)) = (own, self.around)
            && (own.2, own.3) == (around.2, around.3)
        {
            return Ok((around.0 - own.0, around.1 - own.1));
        }
        // GTK's widgets among them always start with a panel.
        let may_be_gtk = self.shift != (0, 0) && native == Native::Panel;
        Ok(
            match may_be_gtk && self.attributes().await?.contains_key("toolkit") {
                true => (0, 0),
                false => self.shift,
            },
        )
    }

    async fn children(&self, native: Native, states: States, reach: Reach) -> Result<Vec<Self>> {
        let toolkit = self.app.toolkit;
        // Chromium's text leaves have children only for its own layout.
        if native == Native::Static && toolkit == Toolkit::Chromium {
            return Ok(Vec::new());
        }
        if !toolkit.is_browser() {
            let count: i32 = self
                .property((ACCESSIBLE, "ChildCount"))
                .await?
                .unwrap_or(0);
            let is_table = matches!(native, Native::Table | Native::TreeTable);
            let is_closed = native == Native::Menu
                && states.has(State::Selectable)
                && !states.has(State::Selected);
            if count == 0 || is_closed || (is_table && !reach.is_in_view()) {
                return Ok(Vec::new());
            }
            // A count that has overflowed is negative.
            if !(0..=TOO_MANY_CHILDREN).contains(&count) {
                return self
                    .children_by_probing(reach, is_sheet(native, states, toolkit))
                    .await;
            }
        }
        let all = self.listed_children().await?;
        if reach.is_in_view()
            && all.len() > MANY_CHILDREN
            && let Some(shown) = self.matches(&[State::Showing], &[], false).await?
        {
            return Ok(shown.into_iter().map(|address| self.at(address)).collect());
        }
        Ok(all)
    }

    async fn add_details(
        &self,
        node: &mut Node<Self>,
        native: Native,
        states: States,
    ) -> Result<()> {
        let is_chromium = self.app.toolkit == Toolkit::Chromium;
        match node.role {
            Role::Link => {
                node.url = self
                    .call(("org.a11y.atspi.Hyperlink", "GetURI"), &0_i32)
                    .await?;
            }
            Role::Document => {
                let method = ("org.a11y.atspi.Document", "GetAttributes");
                let attributes: Option<HashMap<String, String>> = self.call(method, &()).await?;
                let mut attributes = attributes.unwrap_or_default();
                // A mail's address is where it is stored, and no site.
                let is_a_mail = |url: &String| {
                    ["mailbox:", "imap:", "news:"]
                        .iter()
                        .any(|it| url.starts_with(it))
                };
                node.url = attributes
                    .remove("URI")
                    .or(attributes.remove("DocURL"))
                    .filter(|url| !is_a_mail(url));
            }
            Role::Switch | Role::Checkbox | Role::Radio => {
                let on = states.has(State::Checked) || states.has(State::Pressed);
                node.value = if on { "on" } else { "off" }.into();
            }
            Role::Terminal => node.value = self.text_before_caret().await?,
            role if role.takes_text() => self.add_field_details(node).await?,
            // A sheet's cell is named by its place.
            Role::Row if native == Native::TableCell => node.value = self.text().await?,
            // Chromium has a leaf for each piece of text. Others keep it in the block around it.
            Role::Row if !is_chromium && node.name.is_empty() && native == Native::ListItem => {
                node.name = self.text().await?;
            }
            Role::Other | Role::Text if !is_chromium && holds_text(native) => {
                let text = self.text().await?;
                if text.contains(|c: char| !c.is_whitespace() && c != '\u{fffc}') {
                    (node.role, node.name) = (Role::Text, text);
                }
            }
            // There a label is only a wrapper, around leaves and often a field.
            Role::Text if is_chromium && !node.children.is_empty() => node.role = Role::Other,
            _ => {}
        }
        if node.name.is_empty() && matches!(node.role, Role::Button | Role::Switch | Role::Checkbox)
        {
            node.name = self.other_name().await?;
            if node.name.is_empty() {
                let (own, attributes) = futures::try_join!(
                    self.property::<String>((ACCESSIBLE, "AccessibleId")),
                    self.attributes()
                )?;
                node.identifier = own
                    .filter(|it| !it.is_empty())
                    .or(attributes.get("id").cloned())
                    .unwrap_or_default();
            }
        }
        Ok(())
    }

    pub(super) async fn role(&self) -> Result<Option<Native>> {
        const SWITCH: u32 = 130;
        let number: Option<u32> = self.call((ACCESSIBLE, "GetRole"), &()).await?;
        Ok(number.map(|number| match number {
            SWITCH => Native::ToggleButton,
            _ => Native::try_from(number).unwrap_or(Native::Unknown),
        }))
    }

    pub(super) async fn states(&self) -> Result<States> {
        let words: Option<Vec<u32>> = self.call((ACCESSIBLE, "GetState"), &()).await?;
        let words = words.into_iter().flatten().take(2).enumerate();
        Ok(States(
            words.map(|(i, word)| u64::from(word) << (32 * i)).sum(),
        ))
    }

    pub(super) async fn name(&self) -> Result<String> {
        Ok(self
            .property((ACCESSIBLE, "Name"))
            .await?
            .unwrap_or_default())
    }
}

fn holds_text(native: Native) -> bool {
    matches!(
        native,
        Native::Paragraph
            | Native::Section
            | Native::Heading
            | Native::TableCell
            | Native::ColumnHeader
            | Native::RowHeader
            | Native::BlockQuote
            | Native::Caption
            | Native::DescriptionTerm
            | Native::DescriptionValue
            | Native::Article
            | Native::Landmark
            | Native::Form
            | Native::Footer
            | Native::Static
            | Native::Label
    )
}

fn is_sheet(native: Native, states: States, toolkit: Toolkit) -> bool {
    toolkit == Toolkit::Office
        && native == Native::Table
        && states.has(State::Editable)
        && states.has(State::ManagesDescendants)
}

fn layout(native: Native, states: States, toolkit: Toolkit) -> Layout {
    match native {
        _ if is_sheet(native, states, toolkit) => Layout::Sheet,
        Native::Static
        | Native::Link
        | Native::Image
        | Native::Subscript
        | Native::Superscript
        | Native::Mark => Layout::Inline,
        Native::TableCell | Native::ColumnHeader | Native::RowHeader => Layout::Cell,
        Native::ToolBar | Native::MenuBar => Layout::Bar,
        Native::StatusBar => Layout::Status,
        Native::Menu | Native::PopupMenu => Layout::Floating,
        Native::DirectoryPane => Layout::Drawn,
        Native::FileChooser => Layout::Chooser,
        _ => Layout::Block,
    }
}

fn role(native: Native, states: States, toolkit: Toolkit) -> Role {
    let editable = states.has(State::Editable) && states.has(State::Focusable);
    match native {
        Native::Button | Native::PushButtonMenu | Native::TableColumnHeader => Role::Button,
        Native::Link => Role::Link,
        Native::ListItem | Native::TableRow | Native::TreeItem => Role::Row,
        Native::Icon if states.has(State::Selectable) => Role::Row,
        // Each of a sheet's cells is a thing to click.
        Native::TableCell
            if toolkit == Toolkit::Office
                && states.has(State::Editable)
                && states.has(State::Transient) =>
        {
            Role::Row
        }
        Native::DocumentText => Role::TextArea,
        Native::DocumentWeb if editable => Role::TextArea,
        // These are parts of an editor, and not editors themselves.
        Native::Paragraph | Native::Heading | Native::TableCell if !toolkit.is_browser() => {
            Role::Other
        }
        Native::DirectoryPane => Role::List,
        Native::Menu if states.has(State::Selectable) => Role::Menu,
        Native::MenuItem | Native::CheckMenuItem | Native::RadioMenuItem => Role::MenuItem,
        Native::PageTab => Role::Tab,
        Native::ToggleButton => Role::Switch,
        Native::CheckBox => Role::Checkbox,
        Native::RadioButton => Role::Radio,
        Native::ComboBox => Role::ComboBox,
        Native::Slider => Role::Slider,
        Native::List | Native::ListBox | Native::Table | Native::Tree | Native::TreeTable => {
            Role::List
        }
        Native::PasswordText => Role::SecureField,
        Native::Terminal => Role::Terminal,
        Native::DocumentWeb => Role::Document,
        Native::Label | Native::Static => Role::Text,
        Native::Image | Native::Icon => Role::Image,
        Native::Entry | Native::Text | Native::SpinButton if !states.has(State::MultiLine) => {
            Role::TextField
        }
        Native::Entry | Native::Text => Role::TextArea,
        _ if editable => Role::TextArea,
        _ => Role::Other,
    }
}
