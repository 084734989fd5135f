//! AX elements as nodes.

use std::rc::Rc;

use hushgate_policy::Role;
use objc2_core_foundation::{CFBoolean, CFNumber};

use super::ax::{self, Element, Value};
use super::windows::{self, MENU_BAR_TITLE, SAME_FRAME};
use crate::platform::{Layout, MOST_SELECTED, Node, Reach};
use crate::{Area, Point, Result, Window};

/// More lines than a screen shows.
const MAX_LINES: usize = 200;

/// What the elements of one reading share.
struct App {
    element: Element,
    /// Asked of the app, since `AXFocused` is true for every cell of a focused table.
    focused: Option<Element>,
}

#[derive(Clone)]
pub(crate) struct Handle {
    app: Rc<App>,
    element: Element,
}

impl PartialEq for Handle {
    fn eq(&self, other: &Self) -> bool {
        self.element == other.element
    }
}

impl Handle {
    pub(super) fn root(window: &Window) -> Result<Option<Self>> {
        let Some(app) = window.pid.map(Element::app) else {
            return Ok(None);
        };
        // Chrome builds its tree once it has been asked this.
        if !app.has_tree()? {
            return Ok(None);
        }
        // Electron builds its tree on this. `AXEnhancedUserInterface` would also upset window moves.
        app.switch_on("AXManualAccessibility");

        let mut root = match window.chrome && window.title == MENU_BAR_TITLE {
            true => app.get("AXMenuBar")?.element(),
            false => windows::element_for(&app, window)?,
        };
        if root.is_none() {
            // Menus, sheets and popovers are in no list, but can be found from the inside.
            let fits = |element: &Element| {
                let area = element.area().ok().flatten();
                area.is_some_and(|area| area.likeness(window.area) > SAME_FRAME / 2.0)
                    && element
                        .get("AXRole")
                        .is_ok_and(|role| is_surface(&role.text()))
            };
            let inside = app.at(window.area.center())?;
            root = inside.and_then(|inside| inside.lineage().find(fits));
        }
        // The Dock, the desktop and status items hang from the app itself.
        let root = root.or_else(|| window.chrome.then(|| app.clone()));
        let app = Rc::new(App {
            focused: app.get("AXFocusedUIElement")?.element(),
            element: app,
        });
        Ok(root.map(|element| Self { app, element }))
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
        let mut node = Node {
            name: first_text([&title, &description]),
            url: Some(url.text()).filter(|url| !url.is_empty()),
            dialog: native == "AXSheet" || subrole.ends_with("Dialog"),
            modal: native == "AXSheet" || modal.is_true(),
            focused: self.app.focused.as_ref() == Some(&self.element),
            selected: selected.is_true(),
            // A closed menu keeps its items, and has no size.
            out_of_view: native == "AXMenu" && area.is_none_or(|area| area.width == 0.0),
            clips: native == "AXScrollArea",
            disabled: enabled
                .as_type::<CFBoolean>()
                .is_some_and(|it| !it.as_bool()),
            layout: layout(&native),
            area,
            ..Node::new(role(&native, &subrole))
        };
        match node.role {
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
        if node.role != Role::Text && !node.out_of_view {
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
        if id.text() == "WEB_BROWSER_ADDRESS_AND_SEARCH_FIELD"
            || classes
                .items()
                .iter()
                .any(|class| class.text().starts_with("Omnibox"))
        {
            node.role = Role::SearchField;
        }
        if node.name.is_empty() {
            let label = label
                .element()
                .map(|label| label.get("AXValue"))
                .transpose()?;
            node.name = first_text([&label.unwrap_or_default(), &placeholder, &help]);
        }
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
            let name = first_text([&header.get("AXTitle")?, &text.unwrap_or_default()]);
            named.extend(header.area()?.map(|area| (name, area)));
        }
        Ok(named)
    }

    /// The elements of the first of these attributes that has any.
    fn first_of(&self, attributes: impl IntoIterator<Item = &'static str>) -> Result<Vec<Element>> {
        for attribute in attributes {
            let elements = self.element.get(attribute)?.elements();
            if !elements.is_empty() {
                return Ok(elements);
            }
        }
        Ok(Vec::new())
    }

    pub(super) fn hit(&self, point: Point) -> Result<Vec<Self>> {
        let leaf = self.app.element.at(point)?;
        let mut chain = Vec::new();
        for element in leaf.into_iter().flat_map(Element::lineage) {
            chain.push(self.at(element));
            if chain.last() == Some(self) {
                return Ok(chain);
            }
        }
        Ok(Vec::new())
    }

    pub(super) fn clickable(&self) -> bool {
        self.element.actions().iter().any(|name| name == "AXPress")
    }

    pub(super) fn lines(&self) -> Option<Vec<(String, Area)>> {
        let element = &self.element;
        let in_view = element.get("AXVisibleCharacterRange").ok()?.range()?;
        let start = CFNumber::new_isize(in_view.location);
        let first = element.ask("AXLineForIndex", &start).number()? as isize;
        let mut lines = Vec::new();
        for number in (first..).take(MAX_LINES) {
            let range = element
                .ask("AXRangeForLine", &CFNumber::new_isize(number))
                .range();
            let end = in_view.location.saturating_add(in_view.length);
            let Some(range) = range.filter(|range| range.length > 0 && range.location < end) else {
                break;
            };
            let range = ax::range_value(range)?;
            let text = element.ask("AXStringForRange", &range).text();
            lines.push((text, element.ask("AXBoundsForRange", &range).area()?));
        }
        Some(lines)
    }

    fn at(&self, element: Element) -> Self {
        Self {
            app: self.app.clone(),
            element,
        }
    }
}

fn first_text<const N: usize>(values: [&Value; N]) -> String {
    let mut texts = values.into_iter().map(Value::text);
    texts.find(|text| !text.is_empty()).unwrap_or_default()
}

/// Roles that the window server draws as a window.
fn is_surface(native: &str) -> bool {
    matches!(native, "AXMenu" | "AXSheet" | "AXPopover" | "AXWindow")
}

fn is_pressable(role: Role) -> bool {
    matches!(
        role,
        Role::Button | Role::Switch | Role::Checkbox | Role::Radio | Role::Slider
    )
}

fn layout(native: &str) -> Layout {
    match native {
        "AXStaticText" | "AXLink" | "AXImage" => Layout::Inline,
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
        ("AXStaticText", _) => Role::Text,
        ("AXImage", _) => Role::Image,
        _ => Role::Other,
    }
}
