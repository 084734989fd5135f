//! A field's name and value, wherever its toolkit keeps them.

use atspi::{Role as Native, State};
use hushgate_policy::Role;

use super::{ACCESSIBLE, Handle, Toolkit};
use crate::Result;
use crate::native::bus::Address;
use crate::platform::Node;

impl Handle {
    pub(super) async fn add_field_details(&self, node: &mut Node<Self>) -> Result<()> {
        let attributes = self.attributes().await?;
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
        // Thunderbird names a field "To with one address", and keeps the address outside it.
        if self.app.toolkit == Toolkit::Gecko
            && !self.in_page
            && let Some(label) = self.label().await?
        {
            node.tokens = self.tokens_after(&label).await?;
            node.name = Some(label.name().await?)
                .filter(|name| !name.is_empty())
                .unwrap_or(node.name.clone());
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
    pub(super) async fn other_name(&self) -> Result<String> {
        match self.label().await? {
            Some(label) => label.name().await,
            None => Ok(self
                .property((ACCESSIBLE, "Description"))
                .await?
                .unwrap_or_default()),
        }
    }

    async fn label(&self) -> Result<Option<Self>> {
        const LABELLED_BY: u32 = 2;
        let relations = self.call::<Vec<(u32, Vec<Address>)>>((ACCESSIBLE, "GetRelationSet"), &());
        let mut relations = relations.await?.into_iter().flatten();
        let labels = relations.find(|(kind, _)| *kind == LABELLED_BY);
        Ok(self.real(labels.and_then(|(_, labels)| labels.into_iter().next())))
    }

    /// The words of what stands between the label and this field, and takes the focus.
    async fn tokens_after(&self, label: &Self) -> Result<Vec<String>> {
        let siblings = match self.parent().await? {
            Some(parent) => parent.listed_children().await?,
            None => Vec::new(),
        };
        let before = siblings.iter().take_while(|sibling| *sibling != self);
        let mut tokens = Vec::new();
        for sibling in before.skip_while(|sibling| *sibling != label).skip(1) {
            let (role, states) = futures::try_join!(sibling.role(), sibling.states())?;
            if role == Some(Native::Section) && states.has(State::Focusable) {
                let inside = sibling.listed_children().await?;
                tokens.push(inside.first().unwrap_or(sibling).name().await?);
            }
        }
        Ok(tokens)
    }
}
