//! Where an action lands, as the operating system reports it.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};

/// The window that an action lands in. A field is `None` or empty if it could not be read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Context {
    /// The app's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app: Option<String>,
    /// The app's bundle id on macOS, or its window class on X11.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bundle_id: Option<String>,
    /// The window's labelled fields, from which a question takes recipients and amounts.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "or_default")]
    pub fields: Vec<Field>,
    /// The window's title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<String>,
    /// The address of the page, in a browser.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The text of the frontmost sheet or alert.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<String>,
    /// The selected items of the list that a command would act on.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "or_default")]
    pub selection: Vec<String>,
    /// The element that keys go to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focused: Option<Focused>,
    /// The label of the menu item that has the action's keys as its shortcut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub menu_item: Option<String>,
    /// The label of the button that Return presses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_button: Option<String>,
    /// In a launcher, whether what the action would run is the name of an installed app.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub launches_app: Option<bool>,
}

impl Context {
    /// Where this window's values count as seen: its site, or else its app.
    pub fn place(&self) -> Option<String> {
        let site = self
            .url
            .as_deref()
            .and_then(|url| url::Url::parse(url).ok());
        let host = site.as_ref().and_then(url::Url::host_str);
        host.or(self.app.as_deref()).map(String::from)
    }

    /// Whether this text is pasted here, and not typed key by key.
    ///
    /// Editors indent and close brackets as keys arrive, and leave pasted text alone. In a terminal
    /// or a one-line field, Return and Tab are meant as keys.
    pub fn takes_as_paste(&self, text: &str) -> bool {
        let role = self.focused.as_ref().map(|focused| focused.role);
        matches!(role, Some(Role::TextArea | Role::Document) | None)
            && text.trim_end_matches(['\r', '\n']).contains(['\r', '\n'])
    }
}

/// A labelled value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Field {
    /// The label, such as "To".
    #[serde(deserialize_with = "or_default")]
    pub label: String,
    /// The value.
    #[serde(deserialize_with = "or_default")]
    pub value: String,
}

impl Field {
    /// A field with this label and value.
    pub fn new(label: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            value: value.into(),
        }
    }
}

/// The element that has the keyboard focus.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Focused {
    /// What kind of element it is.
    #[serde(deserialize_with = "or_default")]
    pub role: Role,
    /// Its label or placeholder.
    #[serde(deserialize_with = "or_default")]
    pub label: String,
    /// The text already in it: a terminal's line up to the cursor, or a list's selected item.
    #[serde(deserialize_with = "or_default")]
    pub value: String,
}

/// The element that a click or a drag lands on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Target {
    /// What kind of element it is.
    #[serde(deserialize_with = "or_default")]
    pub role: Role,
    /// Its label.
    #[serde(deserialize_with = "or_default")]
    pub label: String,
}

impl Target {
    /// A target with this role and label.
    pub fn new(role: Role, label: impl Into<String>) -> Self {
        Self {
            role,
            label: label.into(),
        }
    }
}

/// What kind of element something is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// A push button.
    Button,
    /// A link.
    Link,
    /// An item of a list, table or tree.
    #[serde(alias = "cell", alias = "list_item")]
    Row,
    /// A title that only opens a menu.
    #[serde(alias = "menu_bar_item")]
    Menu,
    /// A command in a menu.
    MenuItem,
    /// A tab.
    Tab,
    /// A switch or toggle button.
    #[serde(alias = "toggle")]
    Switch,
    /// A check box.
    #[serde(alias = "check_box")]
    Checkbox,
    /// A radio button.
    #[serde(alias = "radio_button")]
    Radio,
    /// A pop-up button or drop-down list.
    ComboBox,
    /// A slider.
    Slider,
    /// A list, table or tree.
    #[serde(alias = "table", alias = "outline")]
    List,
    /// A one-line text field.
    TextField,
    /// A text field of several lines.
    TextArea,
    /// A search field or address bar.
    SearchField,
    /// A password field.
    SecureField,
    /// A terminal.
    Terminal,
    /// The body of a page or document.
    #[serde(alias = "web_area")]
    Document,
    /// Static text, or text read by OCR, which may be any control.
    #[serde(alias = "static_text")]
    Text,
    /// A picture or icon.
    Image,
    /// Anything else.
    #[default]
    #[serde(other)]
    Other,
}

impl Role {
    /// The role's name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Button => "button",
            Self::Link => "link",
            Self::Row => "row",
            Self::Menu => "menu",
            Self::MenuItem => "menu_item",
            Self::Tab => "tab",
            Self::Switch => "switch",
            Self::Checkbox => "checkbox",
            Self::Radio => "radio",
            Self::ComboBox => "combo_box",
            Self::Slider => "slider",
            Self::List => "list",
            Self::TextField => "text_field",
            Self::TextArea => "text_area",
            Self::SearchField => "search_field",
            Self::SecureField => "secure_field",
            Self::Terminal => "terminal",
            Self::Document => "document",
            Self::Text => "text",
            Self::Image => "image",
            Self::Other => "other",
        }
    }

    /// Whether keys typed here become text.
    pub fn takes_text(self) -> bool {
        matches!(
            self,
            Self::TextField
                | Self::TextArea
                | Self::SearchField
                | Self::SecureField
                | Self::ComboBox
        )
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Reads `null` as a missing value.
fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}
