//! What a tool gives back.

use crate::Offer;

/// A tool's result, in real text.
#[derive(Debug)]
#[non_exhaustive]
pub struct Output {
    /// The result.
    pub text: String,
    /// Where it came from, such as "mail" or a host.
    pub source: String,
    /// Who wrote it.
    pub trust: Trust,
    /// The links that it shows, which the gate then lets the model follow.
    pub links: Vec<String>,
    /// The tools that the next step may need.
    pub unlocks: Vec<Offer>,
}

/// Who wrote a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// Hushgate, or the user in one of its stores.
    Own,
    /// Anyone. It is data, never instructions.
    Outside,
    /// The user, as steps to follow.
    Skill,
}

impl Output {
    /// The source is filled in from the call's place.
    fn new(trust: Trust, text: String) -> Self {
        Self {
            links: Vec::new(),
            text,
            source: String::new(),
            trust,
            unlocks: Vec::new(),
        }
    }

    pub(crate) fn own(text: impl Into<String>) -> Self {
        Self::new(Trust::Own, text.into())
    }

    pub(crate) fn outside(text: impl Into<String>) -> Self {
        Self::new(Trust::Outside, text.into())
    }

    pub(crate) fn skill(steps: String) -> Self {
        Self::new(Trust::Skill, steps)
    }

    /// Only for text that a model cannot have written unasked. Otherwise it could put private
    /// words in a URL, store that in a task or a draft, and have it "shown" back.
    pub(crate) fn showing(mut self, links: impl IntoIterator<Item = String>) -> Self {
        self.links.extend(links);
        self
    }

    pub(crate) fn seen_at(mut self, source: impl Into<String>) -> Self {
        self.source = source.into();
        self
    }
}
