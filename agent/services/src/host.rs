//! What the tools need from the program around them.

use std::path::PathBuf;

use hushgate_gateway::hub::Card;
use hushgate_policy::{Context, Focused, Layer};

/// The program around the tools. Any method may block. An error is a message for the user.
pub trait Host: Send + Sync {
    /// The folder of the embedding model, downloaded first if need be.
    fn embedding_model(&self) -> Result<PathBuf, String>;

    /// Whether there is a desktop to open things on and read pages from.
    fn has_desktop(&self) -> bool;

    /// Whose rules switch this area off, if any do.
    fn switched_off_by(&self, area: &str) -> Option<Layer>;

    /// The page in the frontmost browser window.
    fn front_page(&self) -> Result<Page, String>;

    /// The field that has the focus, if this window is the one at work.
    fn focused_field(&self, window: u64) -> Option<Focused>;

    /// Whether a text has each word of a query, other than as a piece of a personal value.
    fn matches(&self, text: &str, query: &str) -> Result<bool, String>;

    /// Whether this app holds a Hushgate terminal or console.
    fn is_own_app(&self, name: &str) -> bool;

    /// Uses another model from now on, and returns its id.
    fn switch_model(&self, name: &str) -> Result<String, String>;

    /// Speaks with another voice from now on.
    fn switch_voice(&self, name: &str);

    /// Shows a card in the console.
    fn show(&self, card: Card);
}

/// A web page as the browser shows it.
#[derive(Clone, Default)]
pub struct Page {
    /// Its app, title and address.
    pub window: Context,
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
