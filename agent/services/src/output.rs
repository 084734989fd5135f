//! Short ways to say who wrote a result.

use hushgate_gateway::hub::Card;
use hushgate_gateway::toolset::{Author, Output, Piece};

pub(crate) trait Written: Sized {
    fn by(author: Author, text: impl Into<String>) -> Self;

    /// Text that a model may have written unasked, as in a task or a draft.
    fn by_anyone(text: impl Into<String>) -> Self {
        Self::by(Author::Anyone, text)
    }

    fn by_others(text: impl Into<String>) -> Self {
        Self::by(Author::Others, text)
    }

    /// A line a piece, or these words if there is none.
    fn lines_or(pieces: impl IntoIterator<Item = Piece>, none: &str) -> Self;
}

impl Written for Output {
    fn by(author: Author, text: impl Into<String>) -> Self {
        Piece::new(author, text).into()
    }

    fn lines_or(pieces: impl IntoIterator<Item = Piece>, none: &str) -> Self {
        match Vec::from_iter(pieces) {
            pieces if pieces.is_empty() => Self::by(Author::User, none),
            pieces => Self {
                pieces,
                ..Self::default()
            },
        }
    }
}

/// Who wrote something that was stored with its origin.
pub(crate) fn author(is_users_own: bool) -> Author {
    if is_users_own {
        Author::User
    } else {
        Author::Anyone
    }
}

pub(crate) fn texts(pieces: Vec<Piece>) -> Vec<String> {
    pieces.into_iter().map(|piece| piece.text).collect()
}

pub(crate) fn card(title: String, lines: Vec<String>) -> Card {
    Card {
        title: title.into(),
        lines: lines.into_iter().map(Into::into).collect(),
    }
}
