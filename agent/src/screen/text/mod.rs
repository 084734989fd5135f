//! Dictation and editing by voice, worked out from the text around the caret.

mod dictation;
mod spans;

use std::ops::Range;

use anyhow::{Context as _, ensure};
use hushgate_desktop::{Caret, Desktop, Window};
use hushgate_policy::Action;
use serde::Deserialize;

use self::spans::{Unit, Which};

const UNTOLD: &str = "no text that I can read has the focus";
/// How many times in a row "scratch that" works.
const MOST_SCRATCHED: usize = 20;

/// Some of the text, as a person names it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct Span {
    which: Option<Which>,
    unit: Option<Unit>,
    count: Option<usize>,
    phrase: Option<String>,
    /// With the space that deleting it would leave over.
    gap: bool,
    /// Only the caret, at this end.
    edge: Option<Edge>,
    /// Nothing but what was last dictated will do.
    dictated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Edge {
    Start,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Case {
    Title,
    Upper,
    Lower,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Edit {
    Dictate(String),
    Select(Span),
    Recase(Case),
}

/// What one edit has to know of those before it.
#[derive(Default)]
pub(super) struct Editor {
    /// The latest last.
    typed: Vec<String>,
    /// The caret before the latest selection: from the start, or else from the end, whichever the edit leaves alone.
    place: Option<Result<usize, usize>>,
}

impl Editor {
    pub(super) fn has_typed(&self) -> bool {
        !self.typed.is_empty()
    }

    pub(super) fn note_typing(&mut self, text: &str) {
        self.typed.push(text.to_owned());
        self.typed
            .drain(..self.typed.len().saturating_sub(MOST_SCRATCHED));
    }

    pub(super) fn action(
        &mut self,
        edit: &Edit,
        desktop: &Desktop,
        window: &Window,
    ) -> anyhow::Result<Action> {
        let caret = desktop.caret(window)?;
        let span = match edit {
            Edit::Dictate(spoken) => {
                return Ok(Action::TypeText {
                    text: dictation::fitted(spoken, caret.as_ref()),
                });
            }
            Edit::Recase(case) => {
                return Ok(Action::TypeText {
                    text: recased(&caret.context(UNTOLD)?, *case)?,
                });
            }
            Edit::Select(span) => span,
        };
        let caret = caret.context(UNTOLD)?;
        let Range { start, end } = self.find(span, &caret)?;
        if span.which != Some(Which::Back) {
            let at = caret.selection.end;
            self.place = Some(if at <= start {
                Ok(at)
            } else {
                Err(caret.text.len() - at.max(end))
            });
        }
        Ok(Action::Select { start, end })
    }

    /// The words that a span stands for. With no span, the selection or else all the text.
    pub(super) fn words(&self, span: Option<&Span>, caret: &Caret) -> anyhow::Result<String> {
        let all = || {
            Some(caret.selection.clone())
                .filter(|it| !it.is_empty())
                .unwrap_or(0..caret.text.len())
        };
        Ok(String::from_iter(
            &caret.text[span.map_or_else(|| Ok(all()), |span| self.find(span, caret))?],
        )
        .replace('\u{fffc}', " "))
    }

    fn find(&self, span: &Span, caret: &Caret) -> anyhow::Result<Range<usize>> {
        let (length, at) = (caret.text.len(), caret.selection.end);
        let last_typed = || {
            let mut typed = self
                .typed
                .iter()
                .rev()
                .map(|text| Vec::from_iter(text.chars()));
            typed
                .find(|text| caret.text[..at].ends_with(text))
                .map(|text| at - text.len()..at)
        };
        let found = match (&span.phrase, span.which) {
            _ if span.dictated => {
                last_typed().context("what was last dictated is no longer before the caret")?
            }
            (Some(phrase), _) => spans::of_phrase(caret, phrase)
                .with_context(|| format!("the text does not have \"{phrase}\""))?,
            (_, Some(Which::All)) => 0..length,
            (_, Some(Which::None)) => at..at,
            (_, Some(Which::Back)) => {
                let at = self.place.map_or(at, |place| {
                    place.map_or_else(
                        |from_end| length.saturating_sub(from_end),
                        |at| at.min(length),
                    )
                });
                at..at
            }
            (_, Some(Which::That)) if !caret.selection.is_empty() => {
                return Ok(caret.selection.clone());
            }
            (_, Some(Which::That)) => {
                let typed = last_typed().map(|it| {
                    it.start + usize::from(caret.text.get(it.start) == Some(&' '))..it.end
                });
                typed
                    .or_else(|| spans::of_units(caret, Which::Previous, Unit::Word, 1))
                    .context("nothing is selected")?
            }
            (_, which) => {
                let found = spans::of_units(
                    caret,
                    which.unwrap_or(Which::This),
                    span.unit.unwrap_or(Unit::Word),
                    span.count.unwrap_or(1).min(length),
                );
                found.context("the text has nothing there")?
            }
        };
        Ok(match span.edge {
            Some(Edge::Start) => found.start..found.start,
            Some(Edge::End) => found.end..found.end,
            None if span.gap && span.unit != Some(Unit::Character) => {
                spans::with_gap(&caret.text, found)
            }
            None => found,
        })
    }
}

fn recased(caret: &Caret, case: Case) -> anyhow::Result<String> {
    let text = String::from_iter(&caret.text[caret.selection.clone()]);
    ensure!(!text.is_empty(), "nothing is selected");
    ensure!(
        !text.contains('\u{fffc}'),
        "the selection holds more than text, which typing it again would lose"
    );
    Ok(match case {
        Case::Title => text
            .split_inclusive(char::is_whitespace)
            .map(dictation::capitalised)
            .collect(),
        Case::Upper => text.to_uppercase(),
        Case::Lower => text.to_lowercase(),
    })
}
