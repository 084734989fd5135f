//! What a tool gives back, in real text. The core decides what of it a model sees.

use hushgate_policy::{Context, ToolCall};

use crate::model::Part;

/// A call's result.
#[derive(Default)]
pub struct Output {
    /// Its text, each piece on lines of its own.
    pub pieces: Vec<Piece>,
    /// How many of the pieces that are [`About`] something to show at most.
    pub most: Option<usize>,
    /// A view that was laid out with the [`Masker`](crate::masking::Masker).
    pub view: Vec<Part>,
    /// What was done, for the user alone.
    pub progress: Option<String>,
    /// News for the user, of which a model learns nothing.
    pub notice: Option<String>,
    /// Why the call counts as failed, though it gave a result.
    pub failure: Option<String>,
    /// Whether its text can't be masked, so that only the user may read it.
    pub is_withheld: bool,
    /// Whether it is held for an API client, who gets it only if the task ends well.
    pub is_held: bool,
}

/// Text from one source.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    /// The text.
    pub text: String,
    /// Who may have written it.
    pub author: Author,
    /// The host or the store that it came from, if that is not where the call acts.
    pub place: Option<String>,
    /// What it tells of. It is left out if the rules keep that from a model.
    pub about: Option<About>,
}

/// Who may have written a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// The user, or Hushgate, with no outside content behind it.
    User,
    /// Other people. Its links may be followed, since no model can have put words in them.
    Others,
    /// Anyone, a model too.
    Anyone,
    /// The user asked for these steps to be followed.
    Steps {
        /// Whether no outside content can have shaped them.
        are_users_own: bool,
    },
}

/// Something that the rules may keep from a model.
#[derive(Clone, Debug, PartialEq)]
pub enum About {
    /// A window or a tab.
    Window(Context),
    /// What this call would read.
    Reading(ToolCall),
}

/// Why a permitted action did not succeed.
#[derive(Debug)]
pub enum Failure {
    /// The model is told the cause, and may go on.
    Failed(String),
    /// It may have happened.
    Unclear(String),
}

impl Piece {
    /// A text from where the call acts.
    pub fn new(author: Author, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            author,
            place: None,
            about: None,
        }
    }
}

impl From<Piece> for Output {
    fn from(piece: Piece) -> Self {
        Self {
            pieces: vec![piece],
            ..Self::default()
        }
    }
}
