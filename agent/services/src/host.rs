//! What the tools need from the program around them.

use std::path::PathBuf;

use hushgate_policy::ToolCall;

/// The program around the tools. Any method may block. An error is a message for the user.
pub trait Host: Send + Sync {
    /// The folder of the embedding model, downloaded first if need be.
    fn embedding_model(&self) -> Result<PathBuf, String>;

    /// Whether there is a desktop to open things on and read pages from.
    fn has_desktop(&self) -> bool;

    /// The page in the frontmost browser window, if the rules let it be read.
    fn front_page(&self) -> Result<Page, String>;

    /// Whether the rules let a model see this page's title and address.
    fn may_show(&self, app: &str, title: &str, url: &str) -> bool;

    /// Whether this app holds a Hushgate terminal or console.
    fn is_own_app(&self, name: &str) -> bool;

    /// Whether the rules would deny this call. A listing leaves out what could not be read.
    fn denies(&self, call: ToolCall) -> bool;

    /// Uses another model from now on, and returns its id.
    fn switch_model(&self, name: &str) -> Result<String, String>;

    /// Speaks with another voice from now on.
    fn switch_voice(&self, name: &str);

    /// Shows a card in the console.
    fn show(&self, card: Card);
}

/// A titled list for the console.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Card {
    /// The heading.
    pub title: String,
    /// The items below it.
    pub lines: Vec<String>,
}

/// A web page as the browser shows it.
#[derive(Clone, Debug, Default)]
pub struct Page {
    /// The window's title.
    pub title: String,
    /// The page's address.
    pub url: String,
    /// All of its text.
    pub text: String,
    /// All of its links.
    pub links: Vec<Link>,
}

/// A link on a page.
#[derive(Clone, Debug)]
pub struct Link {
    /// Its words.
    pub label: String,
    /// Where it leads.
    pub url: String,
}
