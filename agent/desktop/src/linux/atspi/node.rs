//! One AT-SPI object as a node, with as few calls as its role allows.

use std::collections::HashMap;

use atspi::{Role as Native, State};
use hushgate_policy::Role;

use super::{ACCESSIBLE, Handle};
use crate::Result;
use crate::native::bus::Address;
use crate::platform::{Node, Reach};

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
        let mut node = Node {
            dialog: matches!(native, Native::Dialog | Native::Alert | Native::FileChooser),
            modal: states.has(State::Modal),
            focused: states.has(State::Focused),
            selected: states.has(State::Selected),
            out_of_view: !states.has(State::Showing),
            clips: matches!(
                native,
                Native::DocumentWeb | Native::ScrollPane | Native::Viewport
            ),
            ..Node::new(role(native, states))
        };
        if node.out_of_view && (reach == Reach::InView || !states.has(State::Visible)) {
            return Ok(None);
        }

        let this = Self {
            in_page: self.in_page || native == Native::DocumentWeb,
            ..self.clone()
        };
        // Chromium's text leaves have children only for its own layout.
        let is_leaf = native == Native::Static && self.app.chromium;
        let children = async {
            match is_leaf {
                true => Ok(None),
                false => this.children(reach).await,
            }
        };
        let (name, area, children) = futures::try_join!(this.name(), this.area(), children)?;
        let children = children.into_iter().flatten();
        node.children = children
            .filter_map(|child| this.real(Some(child)))
            .collect();
        (node.name, node.area) = (name, area);
        this.add_details(&mut node, native, states).await?;
        Ok(Some(node))
    }

    async fn children(&self, reach: Reach) -> Result<Option<Vec<Address>>> {
        let all: Option<Vec<Address>> = self.call((ACCESSIBLE, "GetChildren"), &()).await?;
        if reach == Reach::InView && all.as_ref().is_some_and(|all| all.len() > MANY_CHILDREN) {
            return Ok(self.matches(&[State::Showing], &[], false).await?.or(all));
        }
        Ok(all)
    }

    async fn add_details(
        &self,
        node: &mut Node<Self>,
        native: Native,
        states: States,
    ) -> Result<()> {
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
                node.url = attributes.remove("URI").or(attributes.remove("DocURL"));
            }
            Role::Switch | Role::Checkbox | Role::Radio => {
                let on = states.has(State::Checked) || states.has(State::Pressed);
                node.value = if on { "on" } else { "off" }.into();
            }
            Role::Terminal => node.value = self.text_before_caret().await?,
            role if role.takes_text() => self.add_field_details(node).await?,
            // Chromium has a leaf for each piece of text. Others keep it in the block around it.
            Role::Other if !self.app.chromium && is_block(native) => {
                let text = self.text().await?;
                if text.contains(char::is_alphanumeric) {
                    (node.role, node.name) = (Role::Text, text);
                }
            }
            // There a label is only a wrapper, around leaves and often a field.
            Role::Text if self.app.chromium && !node.children.is_empty() => node.role = Role::Other,
            _ => {}
        }
        if node.name.is_empty() && matches!(node.role, Role::Button | Role::Switch | Role::Checkbox)
        {
            node.name = self.other_name().await?;
        }
        Ok(())
    }

    async fn add_field_details(&self, node: &mut Node<Self>) -> Result<()> {
        let attributes = self.call::<HashMap<String, String>>((ACCESSIBLE, "GetAttributes"), &());
        let attributes = attributes.await?.unwrap_or_default();
        let attribute = |name| attributes.get(name).map_or("", String::as_str);
        if attribute("class").starts_with("Omnibox")
            || attribute("id") == "urlbar-input"
            || attribute("text-input-type") == "search"
            || attribute("xml-roles") == "searchbox"
        {
            node.role = Role::SearchField;
        }
        if node.role != Role::SecureField {
            node.value = self.text().await?;
        }
        if node.name.is_empty() {
            node.name = self.other_name().await?;
        }
        if node.name.is_empty() {
            node.name = [attribute("placeholder"), attribute("placeholder-text")].concat();
        }
        Ok(())
    }

    /// GTK leaves a field's name to the label beside it, and an icon's to its tooltip.
    async fn other_name(&self) -> Result<String> {
        const LABELLED_BY: u32 = 2;
        let relations = self.call::<Vec<(u32, Vec<Address>)>>((ACCESSIBLE, "GetRelationSet"), &());
        let mut relations = relations.await?.into_iter().flatten();
        let labels = relations.find(|(kind, _)| *kind == LABELLED_BY);
        match self.real(labels.and_then(|(_, labels)| labels.into_iter().next())) {
            Some(label) => label.name().await,
            None => Ok(self
                .property((ACCESSIBLE, "Description"))
                .await?
                .unwrap_or_default()),
        }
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

fn is_block(native: Native) -> bool {
    matches!(
        native,
        Native::Paragraph | Native::Section | Native::Heading | Native::TableCell
    )
}

fn role(native: Native, states: States) -> Role {
    let editable = states.has(State::Editable) && states.has(State::Focusable);
    match native {
        Native::Button | Native::PushButtonMenu => Role::Button,
        Native::Link => Role::Link,
        Native::ListItem | Native::TableRow | Native::TreeItem => Role::Row,
        // GTK's lists have cells and no rows.
        Native::TableCell | Native::Icon if states.has(State::Selectable) => Role::Row,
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
