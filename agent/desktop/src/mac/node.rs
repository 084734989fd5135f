//! AX elements as nodes.

use std::cell::RefCell;
use std::rc::Rc;

use hushgate_policy::Role;

use super::ax::{Ax, Value};
use crate::platform::{Layout, MOST_SELECTED, Node, Reach};
use crate::{Area, Result};

/// More lines than a screen shows.
const MAX_LINES: usize = 200;
/// The identifier of Safari's address bar, and the start of a class of Chrome's.
pub(super) const ADDRESS_BARS: [&str; 2] = ["WEB_BROWSER_ADDRESS_AND_SEARCH_FIELD", "Omnibox"];

/// What the elements of one reading share.
pub(super) struct App<E> {
    #[cfg(any(target_os = "macos", test))]
    pub element: E,
    /// Asked of the app, since `AXFocused` is true for every cell of a focused table.
    pub focused: Option<E>,
    /// Those of the windows and sheets that have been read.
    default_buttons: RefCell<Vec<E>>,
}

#[derive(Clone)]
pub(crate) struct Handle<E> {
    pub(super) app: Rc<App<E>>,
    pub(crate) element: E,
}

impl<E: Ax> PartialEq for Handle<E> {
    fn eq(&self, other: &Self) -> bool {
        self.element == other.element
    }
}

impl<E: Ax> Handle<E> {
    pub(super) fn new(app: E, element: E) -> Result<Self> {
        let app = Rc::new(App {
            focused: app.get("AXFocusedUIElement")?.element(),
            #[cfg(any(target_os = "macos", test))]
            element: app,
            default_buttons: RefCell::default(),
        });
        Ok(Self { app, element })
    }

    pub(super) fn node(&self, reach: Reach) -> Result<Option<Node<Self>>> {
        let Some(values) = self.element.get_all([
            "AXRole",
            "AXSubrole",
            "AXTitle",
            "AXDescription",
            "AXValue",
            "AXPosition",
            "AXSize",
            "AXSelected",
            "AXModal",
            "AXURL",
            "AXEnabled",
        ])?
        else {
            return Ok(None);
        };
        let [
            native,
            subrole,
            title,
            description,
            value,
            position,
            size,
            selected,
            modal,
            url,
            enabled,
        ] = values;
        let (native, subrole) = (native.text(), subrole.text());
        let area = position.with_size(&size);
        let mut url = url.text();
        if matches!(&*native, "AXWindow" | "AXSheet")
            && let Some([button, document]) =
                self.element.get_all(["AXDefaultButton", "AXDocument"])?
        {
            self.app
                .default_buttons
                .borrow_mut()
                .extend(button.element());
            // An editor's file or a terminal's folder is no page.
            url = Some(document.text())
                .filter(|it| !it.starts_with("file:"))
                .unwrap_or(url);
        }
        let mut node = Node {
            is_default: self.app.default_buttons.borrow().contains(&self.element),
            name: first_text([&title, &description]),
            url: Some(url).filter(|url| !url.is_empty()),
            dialog: native == "AXSheet" || subrole.ends_with("Dialog"),
            modal: native == "AXSheet" || modal.is_true(),
            focused: self.app.focused.as_ref() == Some(&self.element),
            selected: selected.is_true(),
            // A closed menu keeps its items, and has no size.
            out_of_view: native == "AXMenu" && area.is_none_or(|area| area.width == 0.0),
            clips: native == "AXScrollArea",
            disabled: enabled.number() == Some(0.0),
            layout: layout(&native, &subrole),
            area,
            ..Node::new(role(&native, &subrole))
        };
        match node.role {
            // SwiftUI gives a whole row as one element, with its name and its value apart.
            Role::Text if native == "AXGenericElement" => {
                node.name = format!("{} {}", node.name, value.text()).trim().to_owned()
            }
            Role::Text => node.name = first_text([&value, &title, &description]),
            Role::Switch | Role::Checkbox | Role::Radio => {
                node.value = if value.is_true() { "on" } else { "off" }.into();
            }
            Role::SecureField => {}
            role if role.takes_text() => node.value = value.text(),
            _ => {}
        }
        if node.role.takes_text() || (node.name.is_empty() && is_pressable(node.role)) {
            self.add_details(&mut node)?;
        }
        if native == "AXHeading"
            && !node.name.is_empty()
            && self.children(&native, reach)?.is_empty()
        {
            node.role = Role::Text;
        }
        if (node.role != Role::Text || native == "AXGenericElement") && !node.out_of_view {
            node.children = self.children(&native, reach)?;
        }
        if matches!(&*native, "AXTable" | "AXOutline") && reach == Reach::InView {
            node.headers = self.headers()?;
        }
        Ok(Some(node))
    }

    fn add_details(&self, node: &mut Node<Self>) -> Result<()> {
        let Some([parent, label, placeholder, help, kind, id, classes]) =
            self.element.get_all([
                "AXParent",
                "AXTitleUIElement",
                "AXPlaceholderValue",
                "AXHelp",
                "AXRoleDescription",
                "AXIdentifier",
                "AXDOMClassList",
            ])?
        else {
            return Ok(());
        };
        // A file's name in Finder is a text field, but a double click on it opens the file.
        if node.role == Role::TextField
            && !node.focused
            && let Some(parent) = parent.element()
            && matches!(&*parent.get("AXRole")?.text(), "AXCell" | "AXRow")
            && !node.value.is_empty()
        {
            (node.role, node.name) = (Role::Text, std::mem::take(&mut node.value));
            return Ok(());
        }
        if classes
            .items()
            .iter()
            .chain([&id])
            .any(|it| ADDRESS_BARS.iter().any(|bar| it.text().starts_with(bar)))
        {
            node.role = Role::SearchField;
        }
        if node.name.is_empty() {
            let label = label
                .element()
                .map(|label| label.get("AXValue"))
                .transpose()?;
            node.name = first_text([&label.unwrap_or(Value::Missing), &placeholder, &help]);
        }
        node.identifier = id.text();
        // A window's own buttons have only a kind, such as "close button".
        if node.name.is_empty() && node.role == Role::Button && kind.text().contains(' ') {
            node.name = kind.text();
        }
        Ok(())
    }

    fn children(&self, native: &str, reach: Reach) -> Result<Vec<Self>> {
        // A table may have thousands of rows, and its columns hold every cell a second time.
        let fewer = match native {
            "AXColumn" => return Ok(Vec::new()),
            "AXTable" | "AXOutline" if reach == Reach::Whole => Some("AXRows"),
            "AXTable" | "AXOutline" => Some("AXVisibleRows"),
            "AXList" | "AXGrid" if reach.is_in_view() => Some("AXVisibleChildren"),
            _ => None,
        };
        let children = self.first_of(fewer.into_iter().chain(["AXChildren"]))?;
        Ok(children.into_iter().map(|child| self.at(child)).collect())
    }

    pub(super) fn selected(&self) -> Result<Vec<Self>> {
        let rows = self.first_of(["AXSelectedRows", "AXSelectedChildren"])?;
        Ok(rows
            .into_iter()
            .take(MOST_SELECTED)
            .map(|row| self.at(row))
            .collect())
    }

    /// A page's table lists its headers, and an app's has a group of buttons.
    fn headers(&self) -> Result<Vec<(String, Area)>> {
        let mut headers = self.element.get("AXColumnHeaderUIElements")?.elements();
        if let Some(group) = self
            .element
            .get("AXHeader")?
            .element()
            .filter(|_| headers.is_empty())
        {
            headers = group.get("AXChildren")?.elements();
        }
        let mut named = Vec::new();
        for header in headers {
            let inside = header.get("AXChildren")?.elements();
            let text = inside.first().map(|text| text.get("AXValue")).transpose()?;
            let name = first_text([&header.get("AXTitle")?, &text.unwrap_or(Value::Missing)]);
            named.extend(header.area()?.map(|area| (name, area)));
        }
        Ok(named)
    }

    /// The elements of the first of these attributes that has any.
    fn first_of(&self, attributes: impl IntoIterator<Item = &'static str>) -> Result<Vec<E>> {
        for attribute in attributes {
            let elements = self.element.get(attribute)?.elements();
            if !elements.is_empty() {
                return Ok(elements);
            }
        }
        Ok(Vec::new())
    }

    pub(super) fn lines(&self) -> Option<Vec<(String, Area)>> {
        let element = &self.element;
        let Value::Range(start, length) = element.get("AXVisibleCharacterRange").ok()? else {
            return None;
        };
        let first = element
            .ask("AXLineForIndex", &Value::Number(start as f64))
            .number()? as usize;
        let mut lines = Vec::new();
        for number in first..first.saturating_add(MAX_LINES) {
            let range = element.ask("AXRangeForLine", &Value::Number(number as f64));
            if !matches!(range, Value::Range(from, 1..) if from < start.saturating_add(length)) {
                break;
            }
            let Value::Rect(area) = element.ask("AXBoundsForRange", &range) else {
                return None;
            };
            lines.push((element.ask("AXStringForRange", &range).text(), area));
        }
        Some(lines)
    }

    pub(super) fn at(&self, element: E) -> Self {
        Self {
            app: self.app.clone(),
            element,
        }
    }
}

fn first_text<E: Ax, const N: usize>(values: [&Value<E>; N]) -> String {
    let mut texts = values.into_iter().map(Value::text);
    texts.find(|text| !text.is_empty()).unwrap_or_default()
}

fn is_pressable(role: Role) -> bool {
    matches!(
        role,
        Role::Button | Role::Switch | Role::Checkbox | Role::Radio | Role::Slider
    )
}

fn layout(native: &str, subrole: &str) -> Layout {
    match native {
        "AXWindow" if subrole != "AXStandardWindow" => Layout::Panel,
        "AXStaticText" | "AXGenericElement" | "AXLink" | "AXImage" => Layout::Inline,
        "AXCell" => Layout::Cell,
        "AXToolbar" | "AXMenuBar" => Layout::Bar,
        "AXMenu" => Layout::Floating,
        _ => Layout::Block,
    }
}

fn role(native: &str, subrole: &str) -> Role {
    match (native, subrole) {
        (_, "AXSecureTextField") => Role::SecureField,
        (_, "AXSearchField") => Role::SearchField,
        (_, "AXTabButton") => Role::Tab,
        (_, "AXSwitch" | "AXToggle") => Role::Switch,
        ("AXButton" | "AXMenuButton" | "AXDisclosureTriangle" | "AXDockItem", _) => Role::Button,
        ("AXLink", _) => Role::Link,
        ("AXRow", _) => Role::Row,
        ("AXMenuBarItem", _) => Role::Menu,
        ("AXMenuItem", _) => Role::MenuItem,
        ("AXCheckBox", _) => Role::Checkbox,
        ("AXRadioButton", _) => Role::Radio,
        ("AXPopUpButton" | "AXComboBox", _) => Role::ComboBox,
        ("AXSlider", _) => Role::Slider,
        ("AXList" | "AXTable" | "AXOutline" | "AXBrowser" | "AXGrid", _) => Role::List,
        ("AXTextField" | "AXDateField", _) => Role::TextField,
        ("AXTextArea", _) => Role::TextArea,
        ("AXWebArea", _) => Role::Document,
        ("AXStaticText" | "AXGenericElement", _) => Role::Text,
        ("AXImage", _) => Role::Image,
        _ => Role::Other,
    }
}
