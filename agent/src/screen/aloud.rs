//! The screen in words for its user: from the accessibility tree, or else by OCR. No model sees them.

use anyhow::Context as _;
use hushgate_desktop::Window;
use hushgate_gateway::toolset::{About, Author, Output, Piece};
use hushgate_policy::{Context, Role};
use serde::Deserialize;
use serde_json::Value;

use super::Screen;
use super::marks::{Marks, named};
use super::text::Span;

/// About ten minutes of speech, and within what a result may hold.
const PART: usize = 10_000;
const MOST_CONTROLS: usize = 60;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum What {
    Place,
    Controls,
    Selection,
    Text,
    Page,
    Window,
    This,
    Windows,
    Rest,
    Notices,
}

fn about(window: &Context, text: String) -> Piece {
    Piece {
        about: Some(About::Window(window.clone())),
        ..Piece::new(Author::Anyone, text)
    }
}

impl Screen {
    pub(super) fn read_aloud(&mut self, asked: &Value) -> anyhow::Result<Output> {
        let (context, text) = match What::deserialize(&asked["what"])? {
            What::Windows => return self.list_aloud(),
            What::Notices => return self.read_notices(),
            What::Rest => self
                .unread
                .take()
                .context("there is nothing more to read")?,
            what => {
                let window = self.front_window()?;
                let context = self.desktop.context(&window)?;
                let text = self.words_for(what, asked, &window, &context)?;
                (context, text)
            }
        };
        let end = match text
            .get(..text.floor_char_boundary(PART))
            .filter(|_| text.len() > PART)
        {
            Some(start) => start
                .rfind('\n')
                .or(start.rfind(". "))
                .map_or(start.len(), |at| at + 1),
            None => text.len(),
        };
        let (now, later) = text.split_at(end);
        let mut output = Output::from(about(
            &context,
            Some(now.trim())
                .filter(|it| !it.is_empty())
                .unwrap_or("There is no text.")
                .to_owned(),
        ));
        self.unread = (!later.trim().is_empty()).then(|| (context, later.to_owned()));
        output.pieces.extend(
            self.unread
                .as_ref()
                .map(|_| Piece::new(Author::User, "Say go on for more.")),
        );
        Ok(output)
    }

    fn words_for(
        &mut self,
        what: What,
        asked: &Value,
        window: &Window,
        context: &Context,
    ) -> anyhow::Result<String> {
        let is_editing = context
            .focused
            .as_ref()
            .is_some_and(|it| it.role.takes_text());
        let caret = self.desktop.caret(window)?;
        let selected = caret.as_ref().filter(|it| !it.selection.is_empty());
        match what {
            What::Place => return Ok(place(context)),
            What::Controls => {
                let mut elements = self.clickable(window)?;
                let more = elements.split_off(elements.len().min(MOST_CONTROLS)).len();
                let lines = (1..)
                    .zip(&elements)
                    .map(|(number, it)| format!("{number}. {}.", named(it)));
                let text =
                    Vec::from_iter(lines.chain((more > 0).then(|| format!("And {more} more."))))
                        .join("\n");
                return self
                    .show(Marks::Numbers(window.clone(), elements))
                    .map(|()| text);
            }
            What::Text => {
                return self.editor.words(
                    Some(&Span::deserialize(asked)?),
                    &caret.context("no text that I can read has the focus")?,
                );
            }
            What::Selection if selected.is_none() => {
                return Ok(Some(context.selection.join("\n"))
                    .filter(|it| !it.is_empty())
                    .unwrap_or("Nothing is selected.".into()));
            }
            What::Selection | What::This => {
                // The field has all of its paragraphs, where the caret has only its own.
                let field = context
                    .focused
                    .as_ref()
                    .filter(|_| is_editing && selected.is_none())
                    .map(|it| it.value.clone());
                let words = selected
                    .map(|caret| self.editor.words(None, caret))
                    .transpose()?;
                if let Some(words) = words
                    .or(field)
                    .filter(|it| !it.trim().is_empty())
                    .or(context.dialog.clone())
                {
                    return Ok(words);
                }
            }
            What::Page | What::Window | What::Windows | What::Rest | What::Notices => {}
        }
        if !matches!(what, What::Window) {
            let whole = caret
                .filter(|_| is_editing)
                .map(|it| String::from_iter(it.text));
            if let Some(text) = self
                .desktop
                .whole_page(window)?
                .map(|page| page.text.replace(" | ", ", ").replace('|', ""))
                .or(whole)
            {
                return Ok(text);
            }
        }
        Ok(self.lines_of(window)?.join("\n"))
    }

    /// What a window shows, a line at a time.
    fn lines_of(&mut self, window: &Window) -> anyhow::Result<Vec<String>> {
        let lines = self
            .desktop
            .read(window)?
            .texts
            .into_iter()
            .filter(|line| !line.is_name && !line.text.trim().is_empty());
        match Vec::from_iter(lines.map(|line| line.text)) {
            none if none.is_empty() => Ok(self
                .read_pixels(window)?
                .into_iter()
                .map(|(text, _)| text)
                .collect()),
            lines => Ok(lines),
        }
    }

    fn read_notices(&mut self) -> anyhow::Result<Output> {
        let mut pieces = Vec::new();
        for window in self.desktop.notices()? {
            let context = Context {
                app: Some(window.app.clone()),
                ..Context::default()
            };
            let lines = self.lines_of(&window)?;
            pieces.extend((!lines.is_empty()).then(|| about(&context, lines.join("\n"))));
        }
        pieces.extend(
            pieces
                .is_empty()
                .then(|| Piece::new(Author::User, "No notification is on the screen.")),
        );
        Ok(Output {
            pieces,
            ..Output::default()
        })
    }

    fn list_aloud(&mut self) -> anyhow::Result<Output> {
        let mut windows = self.desktop.windows()?;
        windows.retain(|it| it.is_an_apps() && !it.own);
        let line = |(number, window): (usize, &Window)| {
            let context = self.desktop.context(window).unwrap_or_else(|_| Context {
                app: Some(window.app.clone()),
                ..Context::default()
            });
            about(
                &context,
                format!("{number}. {}: {}", window.app, window.title),
            )
        };
        let mut pieces: Vec<_> = (1..).zip(&windows).map(line).collect();
        pieces.extend(
            windows
                .is_empty()
                .then(|| Piece::new(Author::User, "No window is open.")),
        );
        self.told = windows.iter().map(|window| window.id).collect();
        Ok(Output {
            pieces,
            ..Output::default()
        })
    }
}

fn place(context: &Context) -> String {
    let focus = context.focused.as_ref().filter(|it| it.role != Role::Other);
    let parts = [
        context.app.as_ref().map(|app| format!("You are in {app}.")),
        context
            .window
            .as_ref()
            .map(|title| format!("The window is {title}.")),
        context
            .url
            .as_ref()
            .and(context.place())
            .filter(|it| Some(it) != context.app.as_ref())
            .map(|site| format!("The site is {site}.")),
        context
            .dialog
            .as_ref()
            .map(|dialog| format!("A dialog says: {dialog}")),
        focus.map(|it| {
            format!(
                "The focus is on the {}.",
                format!("{} {}", it.label, it.role.as_str().replace('_', " ")).trim()
            )
        }),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" ")
}
